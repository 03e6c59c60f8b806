// The two matrices of a placement: bytes between ranks, and distances in the machine.
#pragma once

#include <filesystem>
#include <span>

#include "qapx/core/qap/model/sparse_instance.hpp"
#include "qapx/io/qap/edge_table.hpp"

namespace qapx::io {

/// Reads the bytes that each rank sends to each other: from the last run of a log that recorded
/// them, a matrix, a graph, or the files of Open MPI's monitoring. Only monitoring files can be
/// several `paths`. Ranks count from 0, and silent ones are added until there are `ranks`. `weight`
/// names the column or attribute with a graph's bytes, and `note`, if set, is told how a graph was
/// read.
qap::SparseMatrix read_sparse_traffic(std::span<const std::filesystem::path> paths, int ranks,
                                      const Warn& warn,
                                      const std::optional<std::string>& weight = {},
                                      const Warn& note = {});

/// The same as a dense matrix.
qap::Values read_traffic(const std::filesystem::path& path, int ranks, const Warn& warn);

/// A square matrix without negative entries.
SquareMatrix read_distances(const Table& table);

/// A `size` x `size` matrix of zeros, into which row and column k of `values` are copied at
/// `places[k]`. Its diagonal is zero.
qap::Values rearranged(const qap::Values& values, std::span<const int> places, int size);

/// An error that names the first cell that holds `label`.
InputError error_at_label(const Table& table, std::string_view label, std::string_view message);

}  // namespace qapx::io
