# Finds HDF5, serial or parallel. H5Pset_file_locking came with 1.10.7 and, in the next series, 1.12.1.
find_package(HDF5 REQUIRED COMPONENTS C)
if(HDF5_VERSION VERSION_LESS 1.10.7 OR (HDF5_VERSION VERSION_GREATER_EQUAL 1.11
                                        AND HDF5_VERSION VERSION_LESS 1.12.1))
  message(FATAL_ERROR "HDF5 ${HDF5_VERSION} is too old: qapx needs 1.10.7 or later in the 1.10 "
                      "series, or else 1.12.1 or later. Name another with HDF5_ROOT.")
endif()
