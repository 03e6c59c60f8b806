qapx_add_layer(io)
target_link_libraries(qapx_io PUBLIC qapx::core PRIVATE HDF5::HDF5 ZLIB::ZLIB Boost::headers
                                                        EXPAT::EXPAT nlohmann_json::nlohmann_json
                                                        ICU::i18n ICU::uc)

# The headers of a parallel HDF5 include mpi.h. This layer still calls no MPI: a build with a serial
# HDF5 would fail if it did.
if(HDF5_IS_PARALLEL)
  target_link_libraries(qapx_io PRIVATE MPI::MPI_CXX)
endif()

# The library's flags must match those that it was built with, and concern one file.
if(QAPX_VIEW AND HTTPLIB_FOUND)
  set_source_files_properties(view/server.cpp PROPERTIES COMPILE_OPTIONS "${HTTPLIB_CFLAGS}")
  target_compile_definitions(qapx_io PRIVATE QAPX_HAS_HTTPLIB)
  target_link_libraries(qapx_io PRIVATE ${HTTPLIB_LINK_LIBRARIES} Threads::Threads)
else()
  message(STATUS "Building without cpp-httplib, so --view will be refused")
endif()

if(QAPX_HAS_OSMIUM)
  target_compile_definitions(qapx_io PRIVATE QAPX_HAS_OSMIUM)
  target_include_directories(qapx_io SYSTEM PRIVATE ${OSMIUM_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR})
  target_link_libraries(qapx_io PRIVATE BZip2::BZip2 Threads::Threads)
else()
  message(STATUS "Building without libosmium, so OpenStreetMap files will be refused")
endif()
