// Matrix Market, as coordinates or as an array.
#include <algorithm>
#include <array>
#include <string>

#include "qapx/io/graph/detail/numbered.hpp"
#include "qapx/io/graph/detail/readers.hpp"

namespace qapx::io::detail {
namespace {

struct Banner {
  int values;  ///< How many numbers an entry has for its value.
  std::string symmetry;
};

Banner take_banner(std::string_view head, Part& part) {
  const char* const top = head.data();
  if (!is_matrix_market(head)) {
    throw BadLine(top,
                  "the banner '%%MatrixMarket' is missing; for an edge list use --format snap");
  }
  Words banner(top);
  banner.word();
  const auto take_one_of = [&](std::initializer_list<std::string_view> known, const char* list) {
    const std::string_view word = banner.word();
    std::string folded = fold_name(word);
    if (std::ranges::count(known, folded) == 0) {
      throw BadLine(top, "the banner has {} where a graph has {}", excerpt(word), list);
    }
    return folded;
  };
  take_one_of({"matrix"}, "'matrix'");
  take_one_of({"coordinate", "array"}, "coordinate or array");
  const std::string field = take_one_of({"pattern", "integer", "real", "double", "complex"},
                                        "pattern, integer, real or complex");
  std::string symmetry = take_one_of({"general", "symmetric", "skew_symmetric", "hermitian"},
                                     "general, symmetric, skew-symmetric or hermitian");
  const int values = field == "pattern" ? 0 : field == "complex" ? 2 : 1;
  part.offer_weights(values > 0);
  part.summary.undirected = symmetry != "general";
  if (part.summary.weighted && (field == "complex" || symmetry == "skew_symmetric")) {
    throw BadLine(top, "the values of a complex or skew-symmetric matrix cannot be weights");
  }
  return {values, std::move(symmetry)};
}

Id square_size(Words& size) {
  const Id rows = size.whole("the number of rows");
  if (const Id columns = size.whole("the number of columns"); columns != rows) {
    throw BadLine(size.at(), "the matrix is {} x {}, but a graph's is square", rows, columns);
  }
  return rows;
}

/// Rows, columns and entries, if the line starts with three whole numbers.
std::optional<std::array<Id, 3>> three_counts(Words words) {
  std::array<Id, 3> counts{};
  for (Id& count : counts) {
    const std::optional<Id> number = whole_number(words.word());
    if (!number) return std::nullopt;
    count = *number;
  }
  return counts;
}

/// Throws if the line `size` is rather the first entry.
void require_size_line(std::string_view head, const Words& size) {
  const char* comment = nullptr;
  for (const char* at = head.data(); at < size.at(); at = next_line(at)) {
    if (*at == '%' && three_counts(Words(at + 1))) comment = at;
  }
  if (const auto counts = three_counts(size)) {
    const auto [rows, columns, entries] = *counts;
    if (rows == columns && rows > 1 && comment == nullptr) return;
    bool fits = true;
    for (const char* at = next_line(size.at()); fits && at < head.data() + head.size();
         at = next_line(at)) {
      Words entry(at);
      fits = whole_number(entry.word()).value_or(0) <= rows &&
             whole_number(entry.word()).value_or(0) <= columns;
      fits = fits || is_remark(at);
    }
    if (fits && (rows == columns || comment == nullptr)) return;
  }
  throw BadLine(size.at(), "the size line 'rows columns entries' is missing above {}{}",
                excerpt(line_at(size.at())),
                comment == nullptr
                    ? ""
                    : fmt::format("; if it is {}, remove the %", excerpt(line_at(comment))));
}

}  // namespace

bool is_matrix_market(std::string_view head) {
  if (head.empty()) return false;
  const std::string banner = fold_name(Words(head.data()).word());
  return banner == "%%matrixmarket" || banner == "%matrixmarket";
}

bool is_dense_market(std::string_view head) {
  if (!is_matrix_market(head)) return false;
  Words banner(head.data());
  banner.word();
  banner.word();
  return fold_name(banner.word()) == "array";
}

void read_dense_market(std::string_view text, Part& part) {
  const auto [values, symmetry] = take_banner(text, part);
  Words size = numbered::header_line(text, "rows columns");
  const Id rows = square_size(size);
  const char* const end = text.data() + text.size();
  const char* at = size.finish();
  part.summary.first_declared = 1;
  part.summary.declared = rows;
  // Column by column, and of a symmetric matrix only the lower triangle.
  const Id skew = symmetry == "skew_symmetric" ? 1 : 0;
  for (Id column = 1; column <= rows; ++column) {
    for (Id row = symmetry == "general" ? 1 : column + skew; row <= rows; ++row) {
      at = numbered::first_content({at, end});
      if (at == end)
        throw BadLine(end - 1, "the {0} x {0} matrix lacks values; is it cut off?", rows);
      Words words(at);
      const double weight = part.summary.weighted ? words.weight() : 0;
      bool is_edge = weight != 0;
      for (int k = 0; k < std::max(values, 1) && !part.summary.weighted; ++k) {
        const std::string_view word = words.word();
        const std::optional<Number> value = parse_number(word);
        if (!value) throw BadLine(at, "the entry {}", why_not_a_number(word));
        is_edge = is_edge || to_double(*value) != 0;
      }
      at = words.finish();
      if (!is_edge) continue;
      part.edges.sources.push_back(row);
      part.edges.targets.push_back(column);
      if (part.summary.weighted) part.edges.weights.push_back(weight);
      ++part.summary.entries;
    }
    part.require_room(0);
  }
  if (at = numbered::first_content({at, end}); at < end)
    throw BadLine(at, "more values than a {0} x {0} matrix has", rows);
}

void read_matrix_market(TextShare& text, Part& part) {
  const int values = take_banner(text.head(), part).values;
  Words size = numbered::header_line(text.head(), "rows columns entries");
  require_size_line(text.head(), size);
  numbered::promise(text, size, square_size(size), PartSummary::Rule::entries, part);
  const auto take = [&](Words& words) {
    if (is_remark(words.at())) return false;
    numbered::take_entry(words, values, part);
    return true;
  };
  part.read(text, size.finish(), {numbered::each_line(take)});
}

}  // namespace qapx::io::detail
