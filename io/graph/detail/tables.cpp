// The rows of edge lists and of lists of vertices.
#include <algorithm>

#include "qapx/io/graph/detail/layout.hpp"
#include "qapx/io/graph/detail/literals.hpp"

namespace qapx::io::detail {
namespace {

class TableReader {
 public:
  TableReader(Layout layout, Part& part)
      : layout_(std::move(layout)), part_(part), splitter_(layout_.separator, layout_.literals) {}

  void read_edges(TextShare& text) {
    const bool may_be_plain = layout_.from == 0 && layout_.to == 1 &&
                              layout_.weight.value_or(2) == 2 && !layout_.bipartite &&
                              !layout_.weight_key && !layout_.direction;
    read(text, [&](const char* at, const char* end) {
      const char* const next = may_be_plain ? take_plain_edge(at) : nullptr;
      return next != nullptr ? next : take_edge(at, end);
    });
  }

  void read_vertices(TextShare& text) {
    read(text, [&](const char* at, const char* end) {
      if (layout_.is_skipped(at)) return next_line(at);
      return take_vertex(at, end);
    });
  }

 private:
  template <class Take>
  void read(TextShare& text, const Take& take_row) {
    const Consume take = [&](const char* at, const char* stop, const char* end) {
      while (at < stop) at = take_row(at, end);
      return at;
    };
    // Only a quote can make a row longer than a line.
    const auto has_quote = [](std::string_view lines) { return lines.find('"') < lines.size(); };
    const Consume pass = [&](const char* at, const char* stop, const char* end) {
      if (!has_quote({at, end})) return next_line(stop - 1);
      while (at < stop) at = layout_.is_skipped(at) ? next_line(at) : split(at, end);
      return at;
    };
    const auto has_open_quote = [&](std::string_view lines) {
      if (!has_quote(lines)) return false;
      for (const char* at = lines.data(); at < lines.data() + lines.size(); at = next_line(at)) {
        if (!layout_.is_skipped(at) && splitter_.take(at, next_line(at)) == nullptr) return true;
      }
      return false;
    };
    part_.read(text, layout_.body, {take, pass, has_open_quote});
  }

  const char* split(const char* at, const char* end) {
    const char* const next = splitter_.take(at, end);
    if (next == nullptr) {
      throw BadLine(at, "a quote is not closed within {} KiB", kLongestRecord >> 10);
    }
    return next;
  }

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < splitter_.cells().size() ? splitter_.cells()[column] : std::string_view();
  }

  static bool take_plain_id(const char*& at, Id& id) {
    const char* const start = at;
    id = take_digits(at);
    return at - start == 1 || (at > start && at - start <= kSafeDigits && *start != '0');
  }

  bool take_separator(const char*& at) const {
    const bool found = *at == layout_.separator || (layout_.separator == kBlanks && *at == '\t');
    at += found ? 1 : 0;
    return found;
  }

  /// The short cut for a row of two ids and perhaps a value, all in plain digits. Returns the next
  /// row, or null without having taken anything.
  const char* take_plain_edge(const char* const row) {
    const char* at = row;
    Id from = 0;
    Id to = 0;
    if (!take_plain_id(at, from) || !take_separator(at) || !take_plain_id(at, to)) return nullptr;
    std::string_view value;
    if (layout_.max_width > 2 && take_separator(at)) {
      const char* const start = at;
      while (is_digit(*at) || *at == '.' || *at == 'e' || *at == '-' ||
             (*at == ',' && layout_.separator != ','))
        ++at;
      value = {start, at};
    }
    if (*at == '\r') ++at;
    if (*at != '\n') return nullptr;
    if (layout_.weight) part_.edges.weights.push_back(parse_weight(value, layout_.notation, row));
    part_.add(part_.edges.sources, from);
    part_.add(part_.edges.targets, to);
    ++part_.summary.entries;
    return at + 1;
  }

  const char* take_edge(const char* const row, const char* end) {
    if (layout_.is_skipped(row)) return next_line(row);
    if (layout_.lists_vertex(row)) return take_vertex(row + kVertexMark.size(), end);
    const char* const next = split(row, end);
    const std::size_t width = splitter_.cells().size();
    const std::string_view from = cell(layout_.from);
    const std::string_view to = cell(layout_.to);
    // Concatenated files repeat their header.
    if (width == 0 || (layout_.has_header && from == layout_.from_name && to == layout_.to_name)) {
      return next;
    }
    if (from.empty() || to.empty()) {
      throw BadLine(row, "{} lacks a {}; an edge needs two vertices", excerpt(line_at(row)),
                    from.empty() ? "source" : "target");
    }
    if (width > layout_.max_width) refuse_width(row);
    add_id(part_.edges.sources, from, row);
    layout_.bipartite ? add_right_id(to) : add_id(part_.edges.targets, to, row);
    if (layout_.direction) take_direction(cell(*layout_.direction), row);
    if (layout_.weight_key) take_attribute(*layout_.weight_key, row);
    if (layout_.weight) {
      part_.edges.weights.push_back(parse_weight(cell(*layout_.weight), layout_.notation, row));
    }
    ++part_.summary.entries;
    return next;
  }

  void add_right_id(std::string_view id) {
    part_.add(part_.edges.targets, std::string(kRightSide).append(id));
  }

  /// Without a value, Gephi takes an edge for directed.
  void take_direction(std::string_view word, const char* row) {
    const std::optional<bool> undirected = word.empty() ? false : says_undirected(word);
    if (!undirected)
      throw BadLine(row, "{} does not say if the edge is Directed or Undirected", excerpt(word));
    part_.add_direction(*undirected);
  }

  void take_attribute(std::string_view key, const char* row) {
    parse_attributes(splitter_.dictionary(), row, attributes_);
    const auto found = std::ranges::find(attributes_, key, &Attributes::value_type::first);
    const bool is_absent = found == attributes_.end();
    part_.summary.weightless += is_absent ? 1 : 0;
    part_.edges.weights.push_back(is_absent ? 1 : parse_weight(found->second, {}, row));
  }

  const char* take_vertex(const char* const row, const char* end) {
    const char* const next = split(row, end);
    if (splitter_.cells().empty()) return next;
    if (cell(layout_.from).empty()) throw BadLine(row, "the vertex's id is missing");
    add_id(part_.edges.vertices, cell(layout_.from), row);
    return next;
  }

  /// Throws unless the cells beyond the table's width are a comment.
  void refuse_width(const char* row) const {
    const auto& cells = splitter_.cells();
    const auto starts_comment = [](std::string_view text) { return text.starts_with('#'); };
    if (layout_.separator == kBlanks &&
        std::any_of(&cells[2], &cells[layout_.max_width] + 1, starts_comment)) {
      return;
    }
    if (!splitter_.dictionary().empty()) {
      throw BadLine(row,
                    "{} has {} words for two ids; if ids hold blanks, have NetworkX write another "
                    "delimiter",
                    excerpt(line_at(row)), cells.size());
    }
    if (layout_.has_header) {
      throw BadLine(row,
                    "{} cells, but the header has {}; put quotes around a cell that holds the "
                    "separator",
                    cells.size(), layout_.max_width);
    }
    throw BadLine(row,
                  "{} has {} cells, more than the first edge; if this is not an edge list, use "
                  "--format adjacency, metis or matrix",
                  excerpt(line_at(row)), cells.size());
  }

  void add_id(Part::Column& column, std::string_view id, const char* row) {
    if (layout_.real_ids) {
      if (const auto number = real_id(id)) return part_.add(column, *number);
    }
    if (layout_.only_numbers && !is_digits(id)) {
      throw BadLine(row,
                    "the id {} is not a whole number like the others; for ids that are text, "
                    "use --format labels",
                    excerpt(id));
    }
    if (id.front() == '\'') id = unguarded(id);
    if (id.find('\0') < id.size()) throw BadLine(row, "a zero byte: this is not a text file");
    part_.add(column, id);
  }

  Layout layout_;
  Part& part_;
  EdgeSplitter splitter_;
  Attributes attributes_;
};

}  // namespace

void read_edge_table(TextShare& text, ListKind kind, Part& part) {
  TableReader(edge_layout(text, kind, part), part).read_edges(text);
}

void read_vertex_table(TextShare& text, Part& part) {
  TableReader(vertex_layout(text, part), part).read_vertices(text);
}

}  // namespace qapx::io::detail
