// The result of a graph algorithm as text between tabs or commas: a header, then a row for each
// vertex.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "qapx/core/graph/edge_list.hpp"

namespace qapx::io {

class TextOutput;

/// A file appears at `close`, and not at all without it. A pipe or a device is written directly.
class VertexValueWriter {
 public:
  using Ids = std::variant<std::span<const graph::Id>, std::span<const std::string>>;
  /// Row-major. Ids and labels are for columns that name a vertex.
  using Values = std::variant<std::span<const double>, std::span<const graph::Id>,
                              std::span<const std::string>>;

  /// With `as_float`, a fraction gets the fewest digits that read back as the same float. Up to
  /// `threads` turn the rows into text.
  VertexValueWriter(const std::filesystem::path& path, const std::vector<std::string>& columns,
                    bool as_float = false, char separator = '\t', int threads = 1);
  ~VertexValueWriter();

  /// Takes vectors as well as spans.
  void append(Ids ids, Values values);
  void close();

 private:
  std::unique_ptr<TextOutput> output_;
  std::vector<std::unique_ptr<TextOutput>> pieces_;  ///< In memory, one for each thread.
  std::size_t width_;
  bool as_float_;
  char separator_;
  int threads_;
};

}  // namespace qapx::io
