# The installed tree, which holds no path to itself, and the Debian package made from it.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/qapx)
install(TARGETS qapx)
install(TARGETS qapx_core qapx_parallel qapx_io qapx_app qapx_main EXPORT qapxTargets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY core parallel io app DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/qapx
        FILES_MATCHING PATTERN *.hpp PATTERN api EXCLUDE PATTERN forward EXCLUDE
        PATTERN python EXCLUDE)
install(DIRECTORY parallel/api/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/qapx
        FILES_MATCHING PATTERN *.hpp)
foreach(layer core app)
  install(DIRECTORY ${layer}/compat/forward/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/qapx/${layer})
endforeach()

install(EXPORT qapxTargets NAMESPACE qapx:: DESTINATION ${package_dir})
configure_file(cmake/qapxConfig.cmake.in package/qapxConfig.cmake @ONLY)
write_basic_package_version_file(package/qapxConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/qapxConfig.cmake
              ${PROJECT_BINARY_DIR}/package/qapxConfigVersion.cmake cmake/KokkosTarget.cmake
              cmake/Program.cmake DESTINATION ${package_dir})

install(DIRECTORY jobs DESTINATION ${CMAKE_INSTALL_DATADIR}/qapx USE_SOURCE_PERMISSIONS
        PATTERN peers EXCLUDE PATTERN side_by_side EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN qapx.1 EXCLUDE)
install(FILES README.md CONTRIBUTING.md CITATION.cff TYPE DOC)
install(FILES docs/qapx.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES app/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME qapx)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The qapx maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "quadratic assignment, graphs and traffic on MPI ranks")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The program, its Slurm scripts and its C++ libraries. To build against the
libraries, install the suggested packages too.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libopenblas0-pthread")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3, libgdal32 | libgdal34t64 | libgdal36")
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS cmake g++ make libboost-program-options-dev libbz2-dev
       libcpp-httplib-dev libexpat1-dev libfmt-dev libhdf5-dev libicu-dev libopenmpi-dev
       libtrilinos-kokkos-dev nlohmann-json3-dev zlib1g-dev)
include(CPack)
