# The package qapx. pip installs it, and any other build leaves it in python/ for the tests.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(qapx_python NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(qapx_python PRIVATE qapx::parallel qapx::io)
# Another module of the process may hold a Kokkos of its own.
target_link_options(qapx_python PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
qapx_enable_warnings(qapx_python)
qapx_group_by_folder(qapx_python ${sources})

set(package ${PROJECT_BINARY_DIR}/python/qapx)
set_target_properties(qapx_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                             INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  install(TARGETS qapx_python LIBRARY DESTINATION qapx)
  return()
endif()
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/qapx qapx/*.py)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/qapx/${module} ${package}/${module} SYMBOLIC)
endforeach()
