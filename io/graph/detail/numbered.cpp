// Formats whose ids are always numbers: DIMACS, METIS and adjacency lists.
#include "qapx/io/graph/detail/numbered.hpp"

#include <algorithm>
#include <string>

#include "qapx/core/portable/random.hpp"
#include "qapx/io/graph/detail/readers.hpp"

namespace qapx::io::detail {
namespace {

using Rule = PartSummary::Rule;

bool is_dimacs_remark(const char* line) { return is_remark(line) || *skip_spaces(line) == 'c'; }

void count_arc(Id from, Id to, PartSummary& summary) {
  ++summary.entries;
  summary.loops += from == to ? 1 : 0;
  const std::uint64_t hash = subkey(std::min(from, to), std::max(from, to));
  summary.asymmetry += hash * ((from < to ? 1 : 0) - (from > to ? 1 : 0));
}

}  // namespace

bool is_dimacs(std::string_view head) {
  const char* const at = numbered::first_content(head, is_dimacs_remark);
  if (at == head.data() + head.size()) return false;
  Words words(at);
  return words.word() == "p" && !is_digits(words.word()) && is_digits(words.word()) &&
         is_digits(words.word());
}

void read_dimacs(TextShare& text, Part& part) {
  constexpr const char* kShape = "p sp VERTICES ARCS";
  Words problem = numbered::header_line(text.head(), kShape, is_dimacs_remark);
  if (problem.word() != "p") throw BadLine(problem.at(), "the header '{}' is missing", kShape);
  const std::string_view kind = problem.word();
  const bool has_arcs = kind == "sp" || kind == "max" || kind == "min" || kind == "asn";
  if (!has_arcs && kind != "edge" && kind != "edges" && kind != "col") {
    throw BadLine(problem.at(), "the problem {} is not sp, max, min, asn, edge or col",
                  excerpt(kind));
  }
  numbered::promise(text, problem, problem.whole("the number of vertices"), Rule::entries, part);
  const char* const body = problem.finish();
  const std::string_view letter = has_arcs ? "a" : "e";

  // An undirected problem has weights if its first edge has one.
  int values = kind == "min" ? 3 : has_arcs ? 1 : 0;
  const char* const head_end = text.head().data() + text.head().size();
  for (const char* at = body; at < head_end && !has_arcs; at = next_line(at)) {
    Words words(at);
    if (words.word() != letter) continue;
    numbered::skip_values(words, 2, "a vertex");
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
    numbered::take_entry(words, values, part);
    return true;
  };
  part.read(text, body, {numbered::each_line(take)});
}

void read_metis(TextShare& text, Part& part) {
  Words header = numbered::header_line(text.head(), "VERTICES EDGES [FORMAT]");
  numbered::promise(text, header, header.whole("the number of vertices"), Rule::metis, part);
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
    if (words.more()) numbered::skip_values(words, vertex_values, "the vertex's weight");
    while (words.more()) {
      const Id neighbour = numbered::take_vertex(words, part);
      count_arc(vertex, neighbour, part.summary);
      const double weight = part.summary.weighted ? words.weight() : 0;
      if (!part.summary.weighted) numbered::skip_values(words, edge_values, "the edge's weight");
      if (neighbour < vertex && !part.source.directed) continue;
      part.edges.sources.push_back(vertex);
      part.edges.targets.push_back(neighbour);
      if (part.summary.weighted) part.edges.weights.push_back(weight);
    }
    return true;
  };
  part.read(text, header.finish(),
            {numbered::each_line(take), pass, [](std::string_view) { return true; }});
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
  part.read(text, text.head().data(), {numbered::each_line(take)});
}

}  // namespace qapx::io::detail
