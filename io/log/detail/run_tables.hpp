// The tables that a workload adds to its runs. In HDF5, like the traces, each is one table for the
// whole job, with a column that gives each row's run.
#pragma once

#include <map>
#include <span>
#include <string>

#include "qapx/core/run_record.hpp"

namespace qapx::io::hdf5 {
class Group;
}

namespace qapx::io::detail {

using Tables = std::map<std::string, Columns>;

/// Adds those of `tables` that are new to `shapes`, without their rows. Throws
/// std::invalid_argument for a table that is ragged, or whose columns differ from its shape's.
void learn_shapes(const Tables& tables, Tables& shapes);

void write_tables(const hdf5::Group& group, std::span<const Tables* const> runs);

/// Gives every run every table. Throws hdf5::Error if a part is missing or of the wrong shape.
void read_tables(const hdf5::Group& group, std::span<Tables* const> runs);

}  // namespace qapx::io::detail
