// The headers and entries of the formats that number their vertices from 1.
#pragma once

#include <string_view>

#include "qapx/io/graph/detail/part.hpp"
#include "qapx/io/graph/detail/words.hpp"

namespace qapx::io::detail::numbered {

/// The first line of `head` that is not a remark, or the end of `head`.
inline const char* first_content(std::string_view head,
                                 bool (*is_skipped)(const char*) = is_remark) {
  const char* at = head.data();
  while (at < head.data() + head.size() && is_skipped(at)) at = next_line(at);
  return at;
}

/// The words of the first line that is not a remark, which should look like `shape`.
inline Words header_line(std::string_view head, const char* shape,
                         bool (*is_skipped)(const char*) = is_remark) {
  const char* const at = first_content(head, is_skipped);
  if (at == head.data() + head.size()) throw BadLine(at, "the header '{}' is missing", shape);
  return Words(at);
}

/// Records what a header declares: the vertices 1 to `vertices`, and the number of edges, which is
/// the next word of `header`.
inline void promise(const TextShare& text, Words& header, Id vertices, PartSummary::Rule rule,
                    Part& part) {
  part.summary.rule = rule;
  part.summary.first_declared = 1;
  part.summary.declared = vertices;
  part.summary.promised = header.whole("the number of edges");
  part.summary.promise_line = text.line_of(header.at());
}

inline Id take_vertex(Words& words, const Part& part) {
  const Id id = words.whole("a vertex");
  if (id - 1 >= part.summary.declared) {
    throw BadLine(words.at(), "vertex {} is not from 1 to {}, as the header on line {} declares",
                  id, part.summary.declared, part.summary.promise_line);
  }
  return id;
}

inline void skip_values(Words& words, Id count, const char* what) {
  for (Id k = 0; k < count; ++k) {
    if (words.word().empty()) throw BadLine(words.at(), "{} is missing", what);
  }
}

/// Takes "source target" and then `values` numbers, of which the last is the weight.
inline void take_entry(Words& words, int values, Part& part) {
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

}  // namespace qapx::io::detail::numbered
