#include "qapx/io/graph/detail/sample.hpp"

#include "qapx/io/graph/detail/literals.hpp"
#include "qapx/io/text/detail/separator.hpp"

namespace qapx::io::detail {
namespace {

/// Splits the row at `at`. The result has no cells if a quote is never closed.
Sampled split_row(const char* at, const char* end, const Layout& layout) {
  EdgeSplitter splitter(layout.separator, layout.literals);
  Sampled row{{}, at, splitter.take(at, end), splitter.dictionary()};
  if (row.next == nullptr) return row;
  for (const std::string_view cell : splitter.cells()) {
    if (layout.separator == kBlanks && row.width() >= 2 && cell.starts_with('#')) break;
    row.cells.emplace_back(cell);
  }
  return row;
}

}  // namespace

Sampled open_table(std::string_view head, Layout& layout) {
  const char* const end = head.data() + head.size();
  const std::optional<char> literal = literal_separator(head);
  layout.literals = literal.has_value();
  layout.body = head.data();
  if (const auto declared = declared_separator(head.substr(0, head.find_first_of("\r\n")))) {
    layout.separator = *declared;
    layout.body = next_line(layout.body);
  } else {
    layout.separator = literal ? *literal : edge_list_separator(head);
  }
  Sampled names;
  for (; layout.body < end && is_remark(layout.body); layout.body = next_line(layout.body)) {
    const std::string_view line = line_at(layout.body);
    if (line.empty()) continue;
    const bool is_row = line.starts_with('#') && line.find(' ') == std::string_view::npos;
    if (is_row && !layout.is_skipped(layout.body)) break;
    names = split_row(skip_spaces(line.data() + 1), end, layout);
  }
  return names;
}

std::vector<Sampled> sample_rows(std::string_view head, const Layout& layout) {
  constexpr std::size_t kSampleRows = 1000;
  const char* const end = head.data() + head.size();
  std::vector<Sampled> rows;
  for (const char* at = layout.body; at != nullptr && at < end && rows.size() < kSampleRows;) {
    if (layout.is_skipped(at)) {
      at = next_line(at);
      continue;
    }
    Sampled row = split_row(at, end, layout);
    at = row.next;
    if (row.width() > 0) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace qapx::io::detail
