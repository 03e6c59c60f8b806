qapx_add_layer(core EXCLUDE "/(kernels|portable|simd)/[^/]+$")
target_link_libraries(qapx_core PUBLIC fmt::fmt Threads::Threads PRIVATE ${CMAKE_DL_LIBS}
                                                        $<BUILD_INTERFACE:Boost::headers>
                                                        $<BUILD_INTERFACE:Eigen3::Eigen>)
# Its hidden state has members of private types, which GCC accepts only in a main file.
set_source_files_properties(tune/gaussian_process.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
                                                   QAPX_VERSION="${PROJECT_VERSION}")

# Only these files see Kokkos, so only they pass through a GPU compiler.
file(GLOB kernel_sources CONFIGURE_DEPENDS portable/*.cpp */kernels/*.cpp)
add_library(qapx_kernels OBJECT ${kernel_sources})
target_include_directories(qapx_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(qapx_kernels PRIVATE qapx::kokkos)
qapx_enable_warnings(qapx_kernels)
target_compile_options(qapx_kernels PRIVATE $<TARGET_PROPERTY:qapx_core,INTERFACE_COMPILE_OPTIONS>)
if(QAPX_SANITIZE STREQUAL core)
  target_compile_options(qapx_kernels PRIVATE -fsanitize=alignment) # A GPU would fault.
  qapx_group_by_folder(qapx_kernels ${kernel_sources})
else()
  set_target_properties(qapx_kernels PROPERTIES UNITY_BUILD OFF) # It would change what is inlined.
endif()
target_sources(qapx_core PRIVATE $<TARGET_OBJECTS:qapx_kernels>)
target_link_libraries(qapx_core INTERFACE $<LINK_ONLY:qapx::kokkos>)

target_sources(qapx_core PRIVATE qap/simd/lanes.cpp sst/simd/loops.cpp)
set(vector_math -O2 -fno-math-errno -ffp-contract=fast) # As fast as -O3, and sooner built.
set_source_files_properties(sst/simd/loops.cpp PROPERTIES COMPILE_OPTIONS "${vector_math}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(qapx_core PRIVATE qap/simd/avx2.cpp qap/simd/avx512.cpp)
  set_source_files_properties(qap/simd/avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(qap/simd/avx512.cpp PROPERTIES COMPILE_OPTIONS
                                                             "-mavx512bw;-mavx512dq;-mavx512vl")
  target_sources(qapx_core PRIVATE sst/simd/avx2.cpp sst/simd/avx512.cpp)
  set_source_files_properties(sst/simd/avx2.cpp PROPERTIES COMPILE_OPTIONS
                                                           "${vector_math};-mavx2;-mfma")
  set_source_files_properties(sst/simd/avx512.cpp PROPERTIES COMPILE_OPTIONS
                              "${vector_math};-mavx512dq;-mavx512vl;-mfma")
endif()
