# What a user of release 0.1 builds against the installed package: its examples as they were, and
# sources that include every header which it installed outside detail/.
cmake_minimum_required(VERSION 3.22)
project(release LANGUAGES CXX)
add_subdirectory(examples)
find_package(qapx 0.1 REQUIRED)

# compile_headers(NAME HEADERS LIBRARY...)
function(compile_headers name headers)
  list(TRANSFORM headers REPLACE ".+" "#include <qapx/\\0>\n")
  file(WRITE ${PROJECT_BINARY_DIR}/${name}.cpp ${headers})
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

# The bodies of the CPU's vector loops are for the host compiler alone. With qapx::kokkos, a CUDA
# build would send them to nvcc, which refuses their vector types.
file(STRINGS headers.txt headers)
set(bodies ${headers})
list(FILTER bodies INCLUDE REGEX "_body.hpp$")
list(REMOVE_ITEM headers ${bodies})
compile_headers(headers "${headers}" qapx::app qapx::kokkos)
compile_headers(bodies "${bodies}" qapx::core)
