# What a user of release 0.1 builds against the installed package: its examples as they were, and a
# source that includes every header which it installed outside detail/.
cmake_minimum_required(VERSION 3.22)
project(release LANGUAGES CXX)
add_subdirectory(examples)
find_package(qapx 0.1 REQUIRED)

file(STRINGS headers.txt headers)
list(TRANSFORM headers REPLACE ".+" "#include <qapx/\\0>\n")
file(WRITE ${PROJECT_BINARY_DIR}/headers.cpp ${headers})
add_library(headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
target_link_libraries(headers PRIVATE qapx::app qapx::kokkos)
