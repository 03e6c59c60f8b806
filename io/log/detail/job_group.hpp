// One job as an HDF5 group: its settings as attributes, and its runs as a table of columns.
#pragma once

#include <cstdint>

#include "qapx/io/detail/hdf5.hpp"
#include "qapx/io/log/detail/numbered_runs.hpp"

namespace qapx::io::detail {

void write_job(const hdf5::Group& group, const NumberedRuns& content);

/// Throws hdf5::Error if a part is missing, damaged or of the wrong shape.
NumberedRuns read_job(const hdf5::Group& group);

/// `read_job(group).end`, without reading the runs.
std::int64_t read_end(const hdf5::Group& group);

}  // namespace qapx::io::detail
