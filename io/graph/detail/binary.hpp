// The HDF5 form of a graph, whose layout is in docs/formats.md. `read_hdf5` reads it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "qapx/core/graph/edge_list.hpp"
#include "qapx/io/detail/hdf5.hpp"
#include "qapx/io/file.hpp"

namespace qapx::io::detail {

class BinaryOutput {
 public:
  explicit BinaryOutput(const std::filesystem::path& path);

  void append(const graph::EdgeList& piece);
  /// `header` has the fields that all pieces share.
  void close(const graph::EdgeList& header);

 private:
  /// A dataset, and the values that wait to fill its next chunk.
  template <class T>
  struct Column {
    const char* name;
    std::vector<T> waiting{};
    std::uint64_t size = 0;
  };

  template <class T>
  void add(Column<T>& column, std::span<const T> values);
  template <class T>
  void flush(Column<T>& column);
  void reserve(std::uint64_t bytes);

  std::filesystem::path path_;
  Draft draft_;
  std::optional<hdf5::Group> root_;
  std::uint64_t reserved_ = 0;
  Column<graph::Id> sources_, targets_, vertices_;
  Column<double> weights_;
  Column<std::uint8_t> labels_;
  Column<std::uint64_t> pieces_;
};

}  // namespace qapx::io::detail
