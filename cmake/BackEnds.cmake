# Stops with advice, before anything is compiled, unless the Kokkos that was found suits this build.
set(QAPX_BACKEND "" CACHE STRING "The back end that Kokkos must run on, such as OPENMP or CUDA")

# qapx_refuse_kokkos(TEXT...) also forgets this Kokkos, since CMake would otherwise take it again
# whatever Kokkos_ROOT says the next time.
function(qapx_refuse_kokkos)
  set(found "${Kokkos_DIR}")
  foreach(name Kokkos_DIR Kokkos_COMPILE_LAUNCHER Kokkos_NVCC_WRAPPER)
    unset(${name} CACHE)
  endforeach()
  message(FATAL_ERROR ${ARGN} "\nThe Kokkos that was found is ${found}. "
                      "See \"GPUs and threads\" in docs/building.md.")
endfunction()

# The advice on how to get a Kokkos for BACKEND. CMake leaves indented lines as they are.
function(qapx_kokkos_advice backend result)
  set(version "")
  set(settings Kokkos_ENABLE_${backend}=ON Kokkos_ENABLE_SERIAL=ON CMAKE_CXX_STANDARD=20)
  if(backend MATCHES "CUDA|HIP|SYCL")
    set(version " of version 4.3 or later")
    list(APPEND settings "Kokkos_ARCH_<CARD>=ON")
  endif()
  if(backend STREQUAL "CUDA")
    list(TRANSFORM settings APPEND "   (HOPPER90 for an H100 or H200)" REGEX "ARCH")
    list(APPEND settings Kokkos_ENABLE_CUDA_CONSTEXPR=ON
         "CMAKE_CXX_COMPILER=<Kokkos's source>/bin/nvcc_wrapper")
  endif()
  list(APPEND settings "CMAKE_POSITION_INDEPENDENT_CODE=ON   (for the Python package)")
  list(REMOVE_DUPLICATES settings)
  list(JOIN settings "\n  -D" lines)
  set(${result} "\nSet Kokkos_ROOT to an installed Kokkos${version}, built with:\n  -D${lines}"
      PARENT_SCOPE)
endfunction()

# The back end of Kokkos's default execution space, on which all kernels run.
function(qapx_default_backend result)
  foreach(backend CUDA HIP SYCL OPENMP THREADS PTHREAD HPX SERIAL)
    if(backend IN_LIST Kokkos_DEVICES)
      set(${result} ${backend} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Whether the linker refuses to put a static Kokkos into a shared object. Kokkos's package does not
# record that, and the Python module would fail only at the very end of the build.
function(qapx_kokkos_lacks_pic result)
  set(errors "")
  if(TARGET Kokkos::kokkoscore)
    get_target_property(type Kokkos::kokkoscore TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
      get_target_property(archive Kokkos::kokkoscore LOCATION)
      set(probe ${CMAKE_CURRENT_BINARY_DIR}/kokkos_probe.so)
      execute_process(COMMAND ${CMAKE_CXX_COMPILER} -shared -o ${probe} -Wl,--whole-archive
                              ${archive} -Wl,--no-whole-archive OUTPUT_QUIET ERROR_VARIABLE errors)
      file(REMOVE ${probe})
    endif()
  endif()
  string(REGEX MATCH "-fPIC" complaint "${errors}")
  set(${result} "${complaint}" PARENT_SCOPE)
endfunction()

function(qapx_check_kokkos)
  qapx_default_backend(backend)
  set(QAPX_FOUND_BACKEND "${backend}" CACHE INTERNAL "setup.sh reads this")

  string(TOUPPER "${QAPX_BACKEND}" wanted)
  if(wanted AND NOT wanted STREQUAL backend)
    qapx_kokkos_advice(${wanted} advice)
    qapx_refuse_kokkos("This build is for ${wanted}, but this Kokkos runs on ${backend}." "${advice}")
  endif()

  set(untested ${Kokkos_DEVICES})
  list(REMOVE_ITEM untested SERIAL OPENMP THREADS PTHREAD HPX CUDA HIP)
  if(untested AND NOT QAPX_UNTESTED_BACKEND)
    qapx_refuse_kokkos("This Kokkos has the back end ${untested}, which qapx has never been compiled "
                       "for. Set Kokkos_ROOT to a Kokkos for Serial, OpenMP, CUDA or HIP, or try it "
                       "with -DQAPX_UNTESTED_BACKEND=ON and run the tests before you trust a result.")
  endif()

  # Kokkos itself insists on a host back end, on the card's architecture and on a fit compiler.
  set(missing "")
  if(backend MATCHES "CUDA|HIP|SYCL")
    if(Kokkos_VERSION VERSION_LESS 4.3)
      list(APPEND missing "version 4.3 (it is ${Kokkos_VERSION})")
    endif()
    if(Kokkos_CXX_STANDARD MATCHES "^1")
      list(APPEND missing "CMAKE_CXX_STANDARD=20")
    endif()
  endif()
  if(backend STREQUAL "CUDA" AND NOT "CUDA_CONSTEXPR" IN_LIST Kokkos_OPTIONS)
    list(APPEND missing "Kokkos_ENABLE_CUDA_CONSTEXPR=ON")
  endif()
  if(QAPX_PYTHON)
    qapx_kokkos_lacks_pic(lacks_pic)
    if(lacks_pic)
      list(APPEND missing "CMAKE_POSITION_INDEPENDENT_CODE=ON (needed only with QAPX_PYTHON=ON)")
    endif()
  endif()
  if(missing)
    list(JOIN missing ", " missing)
    qapx_kokkos_advice(${backend} advice)
    qapx_refuse_kokkos("This Kokkos lacks ${missing}." "${advice}")
  endif()
endfunction()

qapx_check_kokkos()
