// The formats whose ids are always numbers: Matrix Market, DIMACS, METIS and adjacency lists.
#include <algorithm>
#include <array>
#include <string>

#include "qapx/core/portable/random.hpp"
#include "qapx/io/graph/detail/readers.hpp"
#include "qapx/io/graph/detail/words.hpp"

namespace qapx::io::detail {
namespace {

using Rule = PartSummary::Rule;

bool is_dimacs_remark(const char* line) { return is_remark(line) || *skip_spaces(line) == 'c'; }

/// The first line of `head` that is not a remark, or the end of `head`.
const char* first_content(std::string_view head, bool (*is_skipped)(const char*) = is_remark) {
  const char* at = head.data();
  while (at < head.data() + head.size() && is_skipped(at)) at = next_line(at);
  return at;
}

/// The words of the first line that is not a remark, which should look like `shape`.
Words header_line(std::string_view head, const char* shape,
                  bool (*is_skipped)(const char*) = is_remark) {
  const char* const at = first_content(head, is_skipped);
  if (at == head.data() + head.size()) throw BadLine(at, "the header '{}' is missing", shape);
  return Words(at);
}

/// Notes a header that ends with the counts of vertices, which start at 1, and of entries.
void promise(const TextShare& text, Words& header, Id vertices, Rule rule, Part& part) {
  part.summary.rule = rule;
  part.summary.first_declared = 1;
  part.summary.declared = vertices;
  part.summary.promised = header.whole("the number of edges");
  part.summary.promise_line = text.line_of(header.at());
}

Id take_vertex(Words& words, const Part& part) {
  const Id id = words.whole("a vertex");
  if (id - 1 >= part.summary.declared) {
    throw BadLine(words.at(), "vertex {} is not from 1 to {}, as the header on line {} declares",
                  id, part.summary.declared, part.summary.promise_line);
  }
  return id;
}

void skip_values(Words& words, Id count, const char* what) {
  for (Id k = 0; k < count; ++k) {
    if (words.word().empty()) throw BadLine(words.at(), "{} is missing", what);
  }
}

/// Takes "source target" and then `values` numbers, of which the last is the weight.
void take_entry(Words& words, int values, Part& part) {
  part.edges.sources.push_back(take_vertex(words, part));
  part.edges.targets.push_back(take_vertex(words, part));
  skip_values(words, values - (part.summary.weighted ? 1 : 0), "the edge's value");
  if (part.summary.weighted) part.edges.weights.push_back(words.weight());
  ++part.summary.entries;
}

/// Has `take` consume the words of each line, or return false to skip it.
template <class Take>
Consume each_line(Take take) {
  return [take](const char* at, const char* stop, const char*) {
    while (at < stop) {
      Words words(at);
      at = take(words) ? words.finish() : next_line(words.at());
    }
    return at;
  };
}

void count_arc(Id from, Id to, PartSummary& summary) {
  ++summary.entries;
  summary.loops += from == to ? 1 : 0;
  const std::uint64_t hash = subkey(std::min(from, to), std::max(from, to));
  summary.asymmetry += hash * ((from < to ? 1 : 0) - (from > to ? 1 : 0));
}

struct Banner {
  int values;  ///< Of each entry.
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
  Words size = header_line(text, "rows columns");
  const Id rows = square_size(size);
  const char* const end = text.data() + text.size();
  const char* at = size.finish();
  part.summary.first_declared = 1;
  part.summary.declared = rows;
  // Column by column, and of a symmetric matrix only the lower triangle.
  const Id skew = symmetry == "skew_symmetric" ? 1 : 0;
  for (Id column = 1; column <= rows; ++column) {
    for (Id row = symmetry == "general" ? 1 : column + skew; row <= rows; ++row) {
      at = first_content({at, end});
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
  if (at = first_content({at, end}); at < end)
    throw BadLine(at, "more values than a {0} x {0} matrix has", rows);
}

void read_matrix_market(TextShare& text, Part& part) {
  const int values = take_banner(text.head(), part).values;
  Words size = header_line(text.head(), "rows columns entries");
  require_size_line(text.head(), size);
  promise(text, size, square_size(size), Rule::entries, part);
  const auto take = [&](Words& words) {
    if (is_remark(words.at())) return false;
    take_entry(words, values, part);
    return true;
  };
  part.read(text, size.finish(), {each_line(take)});
}

bool is_dimacs(std::string_view head) {
  const char* const at = first_content(head, is_dimacs_remark);
  if (at == head.data() + head.size()) return false;
  Words words(at);
  return words.word() == "p" && !is_digits(words.word()) && is_digits(words.word()) &&
         is_digits(words.word());
}

void read_dimacs(TextShare& text, Part& part) {
  constexpr const char* kShape = "p sp VERTICES ARCS";
  Words problem = header_line(text.head(), kShape, is_dimacs_remark);
  if (problem.word() != "p") throw BadLine(problem.at(), "the header '{}' is missing", kShape);
  const std::string_view kind = problem.word();
  const bool has_arcs = kind == "sp" || kind == "max" || kind == "min" || kind == "asn";
  if (!has_arcs && kind != "edge" && kind != "edges" && kind != "col") {
    throw BadLine(problem.at(), "the problem {} is not sp, max, min, asn, edge or col",
                  excerpt(kind));
  }
  promise(text, problem, problem.whole("the number of vertices"), Rule::entries, part);
  const char* const body = problem.finish();
  const std::string_view letter = has_arcs ? "a" : "e";

  // An undirected problem has weights if its first edge has one.
  int values = kind == "min" ? 3 : has_arcs ? 1 : 0;
  const char* const head_end = text.head().data() + text.head().size();
  for (const char* at = body; at < head_end && !has_arcs; at = next_line(at)) {
    Words words(at);
    if (words.word() != letter) continue;
    skip_values(words, 2, "a vertex");
    values = words.more() ? 1 : 0;
    break;
  }
  part.offer_weights(values > 0);
  part.summary.undirected = !has_arcs;

  const auto take = [&](Words& words) {
    if (is_dimacs_remark(words.at())) return false;
    const std::string_view first = words.word();
    if (first == "n") return false;
    if (first != letter) {
      throw BadLine(words.at(), "a line must start with {}, c or n, not {}", letter,
                    excerpt(first));
    }
    take_entry(words, values, part);
    return true;
  };
  part.read(text, body, {each_line(take)});
}

void read_metis(TextShare& text, Part& part) {
  Words header = header_line(text.head(), "VERTICES EDGES [FORMAT]");
  promise(text, header, header.whole("the number of vertices"), Rule::metis, part);
  const Id format = header.more() ? header.whole("the format") : 0;
  if (format > 111 || format % 10 > 1 || format / 10 % 10 > 1) {
    throw BadLine(header.at(), "the format {} is not up to three digits that are 0 or 1", format);
  }
  const Id constraints = header.more() ? header.whole("the number of vertex weights") : 1;
  const Id vertex_values = format / 100 + format / 10 % 10 * std::max<Id>(constraints, 1);
  const Id edge_values = format % 10;
  part.offer_weights(edge_values > 0);
  part.summary.undirected = true;

  Id vertex = 0;  // A line's place is its vertex, so the lines before the share must be counted.
  const auto is_vertex = [](const char* line) { return *skip_spaces(line) != '%'; };
  const Consume pass = [&](const char* at, const char* stop, const char* end) {
    for (; at < stop; at += std::string_view(at, end).find('\n') + 1) vertex += is_vertex(at);
    return at;
  };
  const auto take = [&](Words& words) {
    if (!is_vertex(words.at())) return false;
    if (++vertex > part.summary.declared && words.more()) {
      throw BadLine(words.at(),
                    "more lines than the {} vertices that the METIS header on line {} declares",
                    part.summary.declared, part.summary.promise_line);
    }
    if (words.more()) skip_values(words, vertex_values, "the vertex's weight");
    while (words.more()) {
      const Id neighbour = take_vertex(words, part);
      count_arc(vertex, neighbour, part.summary);
      const double weight = part.summary.weighted ? words.weight() : 0;
      if (!part.summary.weighted) skip_values(words, edge_values, "the edge's weight");
      if (neighbour < vertex && !part.source.directed) continue;
      part.edges.sources.push_back(vertex);
      part.edges.targets.push_back(neighbour);
      if (part.summary.weighted) part.edges.weights.push_back(weight);
    }
    return true;
  };
  part.read(text, header.finish(), {each_line(take), pass, [](std::string_view) { return true; }});
}

void read_adjacency(TextShare& text, Part& part) {
  part.offer_weights(false);
  part.summary.rule = Rule::adjacency;
  part.obey(statement_of(text.head(), part.source.path));
  const auto take = [&](Words& words) {
    if (is_remark(words.at())) return false;
    const Id vertex = words.whole("a vertex");
    if (!words.more()) part.edges.vertices.push_back(vertex);
    while (words.more()) {
      const Id neighbour = words.whole("a neighbour");
      count_arc(vertex, neighbour, part.summary);
      part.edges.sources.push_back(vertex);
      part.edges.targets.push_back(neighbour);
    }
    return true;
  };
  part.read(text, text.head().data(), {each_line(take)});
}

}  // namespace qapx::io::detail
