cmake_minimum_required(VERSION 3.22)
project(qapx VERSION 0.1.0 LANGUAGES C CXX) # FindHDF5 probes with the C compiler.

option(QAPX_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(QAPX_VIEW "Build the live view, if cpp-httplib is found" ON)
option(QAPX_WERROR "Treat warnings in the product's sources as errors" OFF)
option(QAPX_UNTESTED_BACKEND "Allow a Kokkos back end that qapx has never been compiled for" OFF)
set(QAPX_SANITIZE "" CACHE STRING "A layer to build with sanitizers, with all that use it")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/BackEnds.cmake)
include(cmake/KokkosTarget.cmake)
include(cmake/Layer.cmake)
include(cmake/Program.cmake)

add_subdirectory(core)
add_subdirectory(parallel)
add_subdirectory(io)
add_subdirectory(app)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(QAPX_BUILD_TESTS)
  enable_testing()
  add_subdirectory(docs/examples)
  add_subdirectory(jobs/peers)
  add_subdirectory(tests)
endif()
