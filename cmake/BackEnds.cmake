# A GPU back end that qapx has never been compiled for must be asked for explicitly.
set(untested ${Kokkos_DEVICES})
list(REMOVE_ITEM untested SERIAL OPENMP THREADS PTHREAD HPX CUDA HIP)
if(untested AND NOT QAPX_UNTESTED_BACKEND)
  message(FATAL_ERROR "This Kokkos has the back end ${untested}, which qapx has never been compiled "
                      "for. Set Kokkos_ROOT to a Kokkos for Serial, OpenMP, CUDA or HIP, or try it "
                      "with -DQAPX_UNTESTED_BACKEND=ON and run the tests before you trust a result.")
endif()
unset(untested)
