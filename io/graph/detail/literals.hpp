// The Python literals in NetworkX's edge lists: "(0, 1) (1, 1) {'weight': 2}".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "qapx/io/graph/detail/words.hpp"

namespace qapx::io::detail {

/// The separator of a list that has tuples for ids, or dictionaries after them. Nothing for others.
std::optional<char> literal_separator(std::string_view head);

using Attributes = std::vector<std::pair<std::string_view, std::string_view>>;

/// Fills `attributes` with the keys and values of a dictionary, without quotes or a type's name
/// around them. Throws BadLine at `line` if it is none.
void parse_attributes(std::string_view dictionary, const char* line, Attributes& attributes);

/// Splits the rows of an edge list. With `literals`, a row is one line, a tuple is one cell, and a
/// final dictionary is none.
class EdgeSplitter {
 public:
  EdgeSplitter(char separator, bool literals)
      : splitter_(separator), separator_(separator), literals_(literals) {}

  /// As `split_record`.
  const char* take(const char* at, const char* end) {
    return literals_ ? take_literals(at) : split_record(splitter_, at, end);
  }

  [[nodiscard]] const std::vector<std::string_view>& cells() const { return splitter_.cells(); }
  [[nodiscard]] std::string_view dictionary() const { return dictionary_; }

 private:
  const char* take_literals(const char* at);

  RowSplitter splitter_;
  char separator_;
  bool literals_;
  std::string quoted_;  ///< The row, with its tuples in quotes.
  std::string_view dictionary_;
};

}  // namespace qapx::io::detail
