qapx_add_layer(parallel)
target_link_libraries(qapx_parallel PUBLIC qapx::core MPI::MPI_CXX)

# The front doors are included as "qapx/qap.hpp" and so on.
file(GLOB front_doors CONFIGURE_DEPENDS api/*.hpp)
foreach(header ${front_doors})
  cmake_path(GET header FILENAME name)
  file(CREATE_LINK ${header} ${CMAKE_CURRENT_BINARY_DIR}/include/qapx/${name} SYMBOLIC)
endforeach()
