#include "qapx/io/graph/detail/foreign.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <vector>

#include <zlib.h>

#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/graph/detail/words.hpp"
#include "qapx/io/text/detail/packed.hpp"

namespace qapx::io::detail {
namespace {

using Sign = std::pair<std::string_view, std::string_view>;
using TopLines = std::vector<std::string_view>;

constexpr auto kMagicNumbers = std::to_array<Sign>({{"PAR1\x15", "Parquet"},
                                                    {"\x93NUMPY", "NumPy's npy"},
                                                    {"ARROW1", "Arrow or Feather"},
                                                    {"MATLAB 5.0 MAT", "MATLAB's MAT"},
                                                    {"SQLite format 3", "SQLite"},
                                                    {"RDX2\n", "R's data"},
                                                    {"RDX3\n", "R's data"},
                                                    {"\xE2\x9B\xBE gt", "graph-tool's gt"},
                                                    {"\x80\x02", "a Python pickle"},
                                                    {"\x80\x03", "a Python pickle"},
                                                    {"\x80\x04", "a Python pickle"},
                                                    {"\x80\x05", "a Python pickle"}});

constexpr auto kForeignExtensions = std::to_array<Sign>({{".tgf", "TGF"},
                                                         {".g6", "graph6"},
                                                         {".s6", "sparse6"},
                                                         {".d6", "digraph6"},
                                                         {".sif", "Cytoscape's SIF"},
                                                         {".lgl", "LGL"},
                                                         {".rb", "Rutherford-Boeing"},
                                                         {".rds", "R's data"},
                                                         {".gephi", "a Gephi project"},
                                                         {".pt", "PyTorch's"},
                                                         {".pkl", "a Python pickle"},
                                                         {".pickle", "a Python pickle"},
                                                         {".gpickle", "a Python pickle"}});

// In the form of `fold_name`.
constexpr auto kFirstWords =
    std::to_array<Sign>({{"nodedef>", "GDF"},
                         {"leda.graph", "LEDA"},
                         {">>graph6<<", "graph6"},
                         {">>sparse6<<", "sparse6"},
                         {">>digraph6<<", "digraph6"},
                         {"*node_data", "VNA"},
                         {"*tie_data", "VNA"},
                         {"(tlp_", "Tulip's TLP"},
                         {"@prefix_", "RDF"},
                         {"!!python/object", "YAML"},
                         {"33d32945", "SteinLib's STP"},
                         {"<number_of_", "TNTP"},
                         {"version_https://git_lfs", "a Git LFS pointer"}});

constexpr std::string_view kWhitespace = " \t\r\n";

std::string_view after(std::string_view text, std::size_t count) {
  text.remove_prefix(std::min(count, text.size()));
  return text.substr(std::min(text.find_first_not_of(kWhitespace), text.size()));
}

/// Skips blanks and comments at the start of `text`. Each of `kinds` is the opening and the closing
/// mark of a comment.
std::string_view past_comments(std::string_view text, std::initializer_list<Sign> kinds) {
  for (text = after(text, 0);;) {
    const auto* const kind =
        std::ranges::find_if(kinds, [&](const Sign& sign) { return text.starts_with(sign.first); });
    if (kind == kinds.end()) return text;
    text =
        after(after(text, text.find(kind->second)), kind->second == "\n" ? 0 : kind->second.size());
  }
}

/// Whether the text is Graphviz's DOT, which starts like "digraph G {".
bool is_dot(std::string_view head) {
  head = past_comments(head, {{"#", "\n"}, {"//", "\n"}, {"/*", "*/"}});
  const auto take_word = [&] {
    const std::size_t size =
        head.starts_with('"') ? head.find('"', 1) + 1 : head.find_first_of(" \t\r\n{\"");
    std::string word = fold_name(head.substr(0, size));
    head = after(head, size);
    return word;
  };
  std::string word = take_word();
  if (word == "strict") word = take_word();
  if (word != "graph" && word != "digraph") return false;
  take_word();
  return head.starts_with('{') && !head.starts_with("{'") && !head.starts_with("{}");
}

/// Whether the text is UCINET's DL, which starts like "DL n=5". "DL" may have a line of its own.
bool is_ucinet(std::string_view head) {
  std::string start = fold_name(after(head, 0).substr(0, 32));
  std::erase_if(start, [](char c) { return c == '_' || c == ',' || c == '\n' || is_space(c); });
  return std::ranges::any_of(std::array{"dln=", "dlnr=", "dlnm=", "dlformat"},
                             [&](const char* sign) { return start.starts_with(sign); });
}

/// Whether the line is graph6: a character for the number of vertices, and one for every six pairs
/// of them. Its relatives sparse6 and digraph6 start with ':' or '&', and may have any length.
bool is_graph6(std::string_view line) {
  const bool is_sparse = line.starts_with(':') || line.starts_with('&');
  if (line.size() < 2 || !std::all_of(line.begin() + (is_sparse ? 1 : 0), line.end(),
                                      [](char c) { return c >= '?' && c <= '~'; }))
    return false;
  const std::size_t n = line.front() - '?';
  return is_sparse || line.front() == '~' || line.size() == 1 + (n * (n - 1) / 2 + 5) / 6;
}

std::pair<std::string_view, std::string_view> first_two_words(std::string_view line) {
  Words words(line.data());
  return {words.word(), words.word()};
}

/// Whether the text is the Trivial Graph Format: labelled vertices, a line "#", and then edges.
bool is_tgf(const TopLines& lines) {
  const auto border = std::ranges::find(lines, "#");
  if (border == lines.begin() || lines.end() - border < 2) return false;
  std::set<std::string_view> ids;
  const auto is_vertex = [&](std::string_view line) {
    const auto [id, label] = first_two_words(line);
    return is_digits(id) && (!is_digits(label) || label == id) && ids.insert(id).second;
  };
  const auto is_edge = [&](std::string_view line) {
    const auto [from, to] = first_two_words(line);
    return ids.contains(from) && ids.contains(to);
  };
  return std::all_of(lines.begin(), border, is_vertex) &&
         std::all_of(border + 1, lines.end(), is_edge);
}

/// Whether the text is NetworkX's multiline adjacency list: "vertex degree", and then "neighbour
/// {attributes}" for each edge.
bool is_multiline_adjacency(const TopLines& lines) {
  Id due = 0;
  bool has_neighbour = false;
  for (const std::string_view line : lines) {
    if (line.starts_with('#')) continue;
    if (due > 0) {
      if (!line.ends_with('}')) return false;
      has_neighbour = true;
      --due;
    } else {
      const std::size_t gap = line.find_last_of(" \t,;");
      const std::optional<Id> degree = whole_number(line.substr(gap + 1));
      if (gap == line.npos || !degree) return false;
      due = *degree;
    }
  }
  return has_neighbour;
}

}  // namespace

std::optional<std::string_view> foreign_file(const std::filesystem::path& path) {
  if (std::error_code unknown; !is_regular_file(path, unknown) || is_pipe(path))
    return std::nullopt;
  // A file that cannot be read or unpacked is no error here: its extension may still tell.
  const GzipFile file(gzopen(path.c_str(), "rb"));
  std::string start(128, '\0');
  start.resize(std::max(gzread(file.get(), start.data(), start.size()), 0));
  for (const auto& [magic, format] : kMagicNumbers) {
    if (start.starts_with(magic)) return format;
  }
  if (start.starts_with("PK\3\4") && start.find(".npy") != start.npos) return "NumPy's npz";
  for (const auto& [extension, format] : kForeignExtensions) {
    if (extension_of(path) == extension) return format;
  }
  return std::nullopt;
}

bool is_json_text(std::string_view head) {
  head = after(head, 0);
  const std::string_view rest = after(head, 1);
  return (head.starts_with('{') && rest.starts_with('"')) ||
         (head.starts_with('[') && rest.find_first_of("{[\"") == 0);
}

std::optional<std::string_view> xml_root(std::string_view head) {
  const bool is_declared = after(head, 0).starts_with("<?") || after(head, 0).starts_with("<!");
  head = past_comments(head, {{"<?", "?>"}, {"<!--", "-->"}, {"<!", ">"}, {"]", ">"}});
  if (!head.starts_with('<')) return std::nullopt;
  std::string_view name = head.substr(1, head.find_first_of(" \t\r\n/>") - 1);
  name.remove_prefix(name.find(':') + 1);
  const bool is_known = name == "graphml" || name == "gexf" || name == "gxl" || name == "html";
  return is_declared || is_known ? std::optional(name) : std::nullopt;
}

std::optional<std::string_view> foreign_text(std::string_view head) {
  constexpr std::size_t kSampleLines = 20'000;
  if (const auto root = xml_root(head)) {
    if (root == "graphml") return std::nullopt;
    return root == "gexf"    ? "GEXF"
           : root == "gxl"   ? "GXL"
           : root == "graph" ? "XGMML"
           : root == "html"  ? "HTML"
                             : "XML other than GraphML";
  }
  const std::string_view content = past_comments(head, {{"#", "\n"}});
  const std::string first = fold_name(content.substr(0, 32));
  for (const auto& [words, format] : kFirstWords) {
    if (first.starts_with(words)) return format;
  }
  if (is_json_text(head)) return "JSON";
  if (is_dot(head)) return "Graphviz's DOT";
  if (is_ucinet(head)) return "UCINET's DL";

  TopLines lines;
  for (const char* at = content.data();
       at < content.data() + content.size() && lines.size() < kSampleLines; at = next_line(at)) {
    if (!line_at(at).empty()) lines.push_back(line_at(at));
  }
  if (lines.empty()) return std::nullopt;
  if (lines.front().starts_with('<') && lines.front().ends_with(" .")) return "RDF";
  if (std::ranges::all_of(lines, is_graph6)) return "graph6 or sparse6";
  const auto starts_with_id_and_colon = [](std::string_view line) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    return word.ends_with(':') && is_digits(word.substr(0, word.size() - 1));
  };
  if (std::ranges::all_of(lines, starts_with_id_and_colon)) return "an adjacency list with colons";
  if (is_tgf(lines)) return "TGF";
  if (is_multiline_adjacency(lines)) return "NetworkX's multi-line adjacency list";
  return std::nullopt;
}

bool has_networkx_stamp(std::string_view head) {
  return head.starts_with('#') && after(head, head.find('\n')).starts_with("# GMT ");
}

void refuse_foreign(const std::filesystem::path& path, std::string_view format) {
  throw InputError(
      "{}: its format is {}, which is not read; save the graph as GraphML, GML, Pajek or an edge "
      "list",
      path.string(), format);
}

}  // namespace qapx::io::detail
