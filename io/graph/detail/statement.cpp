#include "qapx/io/graph/detail/statement.hpp"

#include <algorithm>
#include <map>

#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/graph/detail/words.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/table.hpp"

namespace qapx::io::detail {
namespace {

const ColumnNames kKonectWeights{"unweighted", "positive",      "posweighted",
                                 "signed",     "multisigned",   "weighted",
                                 "dynamic",    "multiweighted", "multiposweighted"};

/// In lower case, and without punctuation.
std::vector<std::string> comment_words(std::string_view comment) {
  constexpr std::string_view kGaps = " \t\r#%,;:=.()\"";
  constexpr std::size_t kMostWords = 64;
  std::vector<std::string> words;
  for (std::size_t at = comment.find_first_not_of(kGaps);
       at < comment.size() && words.size() < kMostWords;) {
    const std::size_t end = comment.find_first_of(kGaps, at);
    words.push_back(fold_name(comment.substr(at, end - at)));
    at = comment.find_first_not_of(kGaps, end);
  }
  return words;
}

std::string quoted_line(const std::string& file, std::uint64_t line, std::string_view text) {
  return fmt::format("{}:{}: {}", file, line, excerpt(text));
}

/// Removes a line from `text`, and returns it trimmed.
std::string_view take_trimmed_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return trim(line);
}

struct Property {
  std::string_view value;
  std::string_view text;
  std::uint64_t line;
};
using Properties = std::map<std::string_view, Property, std::less<>>;

Properties parse_properties(std::string_view text) {
  Properties properties;
  for (std::uint64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_trimmed_line(text);
    const std::size_t sign = line.find_first_of("=:");
    if (sign == line.npos || line.starts_with('#') || line.starts_with('!')) continue;
    properties[trim(line.substr(0, sign))] = {trim(line.substr(sign + 1)), line, number};
  }
  return properties;
}

/// The start of the keys, "graph.NAME.", of the graph whose edges are in the file `edges`.
std::string graph_prefix(const Properties& properties, const std::filesystem::path& edges) {
  std::vector<std::string_view> graphs;
  for (const auto& [key, property] : properties) {
    const std::string_view prefix = key.substr(0, key.rfind('.') + 1);
    const std::string_view last = key.substr(prefix.size());
    if (last == "edge-file" && without_gz(property.value).filename() == edges.filename())
      return std::string(prefix);
    if (last == "directed") graphs.push_back(prefix);
  }
  return graphs.size() == 1 ? std::string(graphs.front())
                            : fmt::format("graph.{}.", edges.stem().string());
}

void hear_properties(const std::filesystem::path& path, const std::filesystem::path& edges,
                     Statement& said) {
  constexpr std::size_t kMostBytes = 1 << 20;
  const std::string text = read_text(path, kMostBytes);
  const Properties properties = parse_properties(text);
  const std::string prefix = graph_prefix(properties, without_gz(edges));
  const auto find = [&](const char* key) {
    const auto found = properties.find(prefix + key);
    return found == properties.end() ? Property{} : found->second;
  };
  std::string_view names = find("edge-properties.names").value;
  take_row(names, ',', said.columns);
  said.weight = find("sssp.weight-property").value;
  const Property directed = find("directed");
  if (directed.line == 0) return;
  const std::string value = fold_name(directed.value);
  if (value != "true" && value != "false") {
    throw InputError("{}:{}: 'directed' must be true or false, not {}", path.string(),
                     directed.line, excerpt(directed.value));
  }
  said.style = Statement::Style::graphalytics;
  said.undirected = value == "false";
  said.quote = quoted_line(path.string(), directed.line, directed.text.substr(prefix.size()));
}

}  // namespace

void Statement::hear(std::string_view comment, const std::string& file, std::uint64_t line) {
  std::vector<std::string> words = comment_words(comment);
  const std::size_t count = words.size();
  words.resize(std::max<std::size_t>(count, 4));
  const std::string& first = words[0];

  // "# Nodes: 7115 Edges: 103689" in SNAP, and "% 78 34 34" in KONECT.
  const bool has_counts = first == "nodes" && is_digits(words[1]) && words[2] == "edges";
  if (!edges && (has_counts || (style == Style::konect && count <= 3))) {
    edges = whole_number(words[has_counts ? 3 : 0]);
    edges_line = line;
  }
  if (style != Style::none) return;

  if (comment.starts_with('%') && (first == "sym" || first == "asym" || first == "bip") &&
      (count <= 2 || std::ranges::count(kKonectWeights, words[1]) > 0)) {
    style = Style::konect;
    undirected = first != "asym";
    bipartite = first == "bip";
    unweighted = words[1] == "unweighted";
    dynamic = words[1] == "dynamic";
    const char* const third = unweighted || dynamic    ? ""
                              : words[1] == "positive" ? "multiplicity"
                                                       : "weight";
    columns = {third, "timestamp"};
  } else if (first == "undirected" || first == "directed") {
    const bool denied = words[1] == "false" || words[1] == "no" || words[1] == "0";
    style = Style::snap;
    undirected = (first == "undirected") != denied;
  } else if (mention.empty() && std::ranges::count(words, "undirected") > 0) {
    mention = quoted_line(file, line, comment);
  }
  if (style != Style::none) quote = quoted_line(file, line, comment);
}

Statement statement_of(std::string_view head, const std::filesystem::path& path) {
  Statement said;
  const std::string file = path.string();
  for (std::uint64_t number = 1; !head.empty(); ++number) {
    const std::string_view line = take_trimmed_line(head);
    if (line.starts_with('#') || line.starts_with('%')) {
      said.hear(line, file, number);
    } else if (!line.empty() && !declared_separator(line)) {
      break;
    }
  }
  if (extension_of(path) != ".e") return said;
  if (const auto properties = sibling_file(path, ".properties"))
    hear_properties(*properties, path, said);
  return said;
}

std::optional<std::filesystem::path> sibling_file(const std::filesystem::path& path,
                                                  const std::string& extension) {
  for (const std::string& ending : {extension, extension + ".gz"}) {
    std::filesystem::path other = without_gz(path).replace_extension(ending);
    if (std::error_code unknown; is_regular_file(other, unknown)) return other;
  }
  return std::nullopt;
}

}  // namespace qapx::io::detail
