add_executable(test_shim ledger_test.cpp)
target_link_libraries(test_shim PRIVATE GTest::gtest_main)
add_test(NAME test_shim COMMAND test_shim)

# Earlier runtimes cannot list a kernel's arguments, and later ones launch through other functions.
if(NOT Kokkos_ENABLE_CUDA OR CUDAToolkit_VERSION VERSION_LESS 12.4
   OR CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
  return()
endif()

# It links no CUDA library, so that it can also be preloaded into mpirun.
add_library(cuda-shim MODULE cards.cpp launches.cpp)
target_include_directories(cuda-shim SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(cuda-shim PRIVATE QAPX_BUILDS_SHIM)
target_link_libraries(cuda-shim PRIVATE ${CMAKE_DL_LIBS})
qapx_enable_warnings(cuda-shim)

add_executable(cuda-misuse misuse.cpp)
target_link_libraries(cuda-misuse PRIVATE qapx::kokkos) # For its compiler and its runtime.
