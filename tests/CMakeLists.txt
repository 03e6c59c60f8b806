find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# qapx_add_tests(NAME FOLDER LIBRARY...) builds the sources in FOLDER as the program NAME.
function(qapx_add_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE QAPX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>) # Halves the build.
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock)
  qapx_group_by_folder(${name} ${sources})
endfunction()

qapx_add_tests(test_core_kernels core/kernels qapx::core)
add_test(NAME test_core_kernels COMMAND test_core_kernels)

foreach(folder core/map core/qap core/sst core/stats core/tune io/text io/qap io/graph io/log io/report
               io/traffic io/tune io/fuzz)
  string(REPLACE "/" "_" name test_${folder})
  string(REGEX MATCH "^[a-z]+" layer ${folder})
  qapx_add_tests(${name} ${folder} qapx::${layer} GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_link_libraries(test_io_graph PRIVATE ZLIB::ZLIB)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz-readers io/fuzz/readers.cpp)
  target_include_directories(fuzz-readers PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(fuzz-readers PRIVATE qapx::io -fsanitize=fuzzer)
endif()

qapx_add_tests(test_parallel parallel qapx::parallel)
# Open MPI 4 and 5 need leave to run as root and on too few cores. As variables, unlike flags, these
# mean nothing to another MPI. Open MPI also does not free all that it takes.
set(mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe ASAN_OPTIONS=detect_leaks=0)
# On 64 ranks one shape of graph, and one device a rank, keep the time short.
set(filter_64 --gtest_filter=Exchange.*/0:Graphs.*/4:Components.Cross*:Queues.Match*:Parts.Search*)
set(parallel_seconds 300)
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP)
  set(parallel_seconds 1800) # Ranks that share a GPU wait for their turns on it.
endif()
foreach(ranks 1 2 3 8 64)
  add_test(NAME test_parallel_${ranks}
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                   $<TARGET_FILE:test_parallel> ${MPIEXEC_POSTFLAGS} --gtest_brief=1
                   ${filter_${ranks}})
  set_tests_properties(test_parallel_${ranks} PROPERTIES TIMEOUT ${parallel_seconds} ENVIRONMENT
                                                         "${mpi_environment}")
endforeach()

qapx_add_tests(test_kokkos kokkos qapx::parallel qapx::kokkos)
add_test(NAME test_kokkos COMMAND test_kokkos)

qapx_add_tests(test_compat compat qapx::app qapx::kokkos)
add_test(NAME test_compat COMMAND test_compat)
set_tests_properties(test_compat PROPERTIES ENVIRONMENT "${mpi_environment}")

file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME e2e_${name} COMMAND ${Python3_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider
                                    ${script})
  set_tests_properties(e2e_${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
                       "QAPX=$<TARGET_FILE:qapx>;QAPX_EXAMPLE=$<TARGET_FILE:qapx-example>")
endforeach()

if(QAPX_PYTHON)
  add_test(NAME python COMMAND ${Python3_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider
                               ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(python PROPERTIES TIMEOUT 900 ENVIRONMENT
                       "PYTHONPATH=${PROJECT_BINARY_DIR}/python;QAPX=$<TARGET_FILE:qapx>")
endif()

add_subdirectory(warps)
add_subdirectory(shim)
