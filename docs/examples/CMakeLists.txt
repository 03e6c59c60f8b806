# This folder builds by itself against an installed qapx, and also as a part of qapx's own build.
cmake_minimum_required(VERSION 3.22)
project(qapx_examples LANGUAGES CXX)
if(NOT TARGET qapx::parallel)
  find_package(qapx 0.2 REQUIRED)
endif()
add_compile_options(-Wall -Wextra $<$<BOOL:${QAPX_WERROR}>:-Werror>)

add_executable(solve-qap solve_qap.cpp)
target_link_libraries(solve-qap PRIVATE qapx::parallel)

add_executable(kokkos-views kokkos_views.cpp)
target_link_libraries(kokkos-views PRIVATE qapx::parallel qapx::kokkos)

add_executable(qapx-svd-example batched_svd.cpp)
target_link_libraries(qapx-svd-example PRIVATE qapx::core)

qapx_add_program(qapx-example cascade.cpp fewest_links.cpp widest_path.cpp)
