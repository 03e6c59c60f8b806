// GML: keys with values, of which some are lists in square brackets.
#include <cctype>
#include <charconv>
#include <map>

#include <unicode/utf8.h>

#include "qapx/io/graph/detail/document.hpp"
#include "qapx/io/graph/detail/readers.hpp"
#include "qapx/io/graph/detail/words.hpp"

namespace qapx::io::detail {
namespace {

/// The character of a reference such as "#252" or "amp", or 0.
std::uint32_t referenced_character(std::string_view name) {
  static const std::map<std::string_view, char> kNamed{
      {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};
  if (const auto found = kNamed.find(name); found != kNamed.end()) return found->second;
  if (!name.starts_with('#')) return 0;
  const bool is_hex = name.starts_with("#x");
  const char* const end = name.data() + name.size();
  std::uint32_t code = 0;
  const auto parsed = std::from_chars(name.data() + (is_hex ? 2 : 1), end, code, is_hex ? 16 : 10);
  return parsed.ptr == end && code <= 0x10FFFF && !U_IS_SURROGATE(code) ? code : 0;
}

/// A value without its quotes and references.
std::string gml_text(std::string_view value) {
  constexpr std::size_t kLongestReference = 10;
  if (!value.starts_with('"')) return std::string(value);
  value = trim(value.substr(1, value.size() - 2));
  std::string text;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const std::string_view rest = value.substr(at + 1, kLongestReference);
    const std::size_t length = value[at] == '&' ? rest.find(';') : rest.npos;
    const std::uint32_t code =
        length == rest.npos ? 0 : referenced_character(rest.substr(0, length));
    if (code == 0) {
      text += value[at];
      continue;
    }
    std::size_t size = text.size();
    text.resize(size + U8_MAX_LENGTH);
    U8_APPEND_UNSAFE(text, size, code);
    text.resize(size);
    at += length + 1;
  }
  return text;
}

class GmlScanner {
 public:
  struct Entry {
    std::string_view key;
    std::string_view value;  ///< "[" if a list opens.
  };

  explicit GmlScanner(std::string_view text) : rest_(text) {}

  /// The next entry of the list that opened at `list`, or of the file. Nothing at its end.
  std::optional<Entry> next(const char* list = nullptr) {
    const std::string_view key = token();
    if (key.empty() && list != nullptr) refuse_open(list);
    if (key.empty() || (key == "]" && list != nullptr)) return std::nullopt;
    if (std::isalpha(static_cast<unsigned char>(key.front())) == 0 && key.front() != '_')
      throw BadLine(key.data(), "{} stands where GML has a key", excerpt(key));
    const std::string_view value = token();
    if (value.empty() || value == "]") throw BadLine(key.data(), "{} has no value", excerpt(key));
    return Entry{key, value};
  }

  /// Passes the list that the entry opens, if it does.
  void skip(const Entry& entry) {
    for (std::size_t depth = entry.value == "[" ? 1 : 0; depth > 0;) {
      const std::string_view word = token();
      if (word.empty()) refuse_open(entry.key.data());
      if (word == "[") ++depth;
      if (word == "]") --depth;
    }
  }

 private:
  [[noreturn]] static void refuse_open(const char* list) {
    throw BadLine(list, "this list has no closing ']'; is the file cut off?");
  }

  void drop(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  std::string_view token() {
    constexpr std::string_view kSpaces = " \t\r\n";
    for (drop(rest_.find_first_not_of(kSpaces)); rest_.starts_with('#');
         drop(rest_.find_first_not_of(kSpaces))) {
      drop(rest_.find('\n'));
    }
    std::size_t size = std::max<std::size_t>(rest_.find_first_of(" \t\r\n[]"), 1);
    if (rest_.starts_with('"')) {
      size = rest_.find('"', 1);
      if (size++ == rest_.npos) throw BadLine(rest_.data(), "a quote is not closed");
    }
    const std::string_view word = rest_.substr(0, size);
    drop(size);
    return word;
  }

  std::string_view rest_;
};

bool gml_undirected(const GmlScanner::Entry& directed) {
  const std::string value = fold_name(gml_text(directed.value));
  if (value == "0" || value == "false") return true;
  if (value == "1" || value == "true") return false;
  throw BadLine(directed.key.data(), "'directed' must be 0 or 1, not {}", excerpt(directed.value));
}

void read_gml_node(GmlScanner& scanner, const char* list, GraphDocument& document) {
  std::optional<std::string> id;
  std::optional<std::string> name;
  while (const auto entry = scanner.next(list)) {
    scanner.skip(*entry);
    if (entry->value == "[") continue;
    if (entry->key == "id") id = gml_text(entry->value);
    if (document.is_name_key(entry->key)) name = gml_text(entry->value);
  }
  if (!id) throw BadLine(list, "the node has no id");
  if (!document.add_vertex(*id, std::move(name), list))
    throw BadLine(list, "an earlier node has the id {} too", excerpt(*id));
}

void read_gml_edge(GmlScanner& scanner, const char* list, GraphDocument& document) {
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<bool> undirected;
  while (const auto entry = scanner.next(list)) {
    scanner.skip(*entry);
    if (entry->key == "source") {
      from = gml_text(entry->value);
    } else if (entry->key == "target") {
      to = gml_text(entry->value);
    } else if (entry->key == "directed") {
      undirected = gml_undirected(*entry);
    } else {
      document.add_attribute(entry->key, gml_text(entry->value), entry->key.data());
    }
  }
  if (!from || !to) throw BadLine(list, "the edge has no {}", from ? "target" : "source");
  document.add_edge(*from, *to, undirected, list);
}

}  // namespace

bool is_gml(std::string_view head) try {
  constexpr int kMostEntriesBefore = 16;
  GmlScanner scanner(head);
  for (int k = 0; k < kMostEntriesBefore; ++k) {
    const auto entry = scanner.next();
    if (!entry) break;
    if (entry->key == "graph" && entry->value == "[") return true;
    scanner.skip(*entry);
  }
  return false;
} catch (const BadLine&) {
  return false;
}

void read_gml(std::string_view text, Part& part) {
  GmlScanner scanner(text);
  GraphDocument document(part, "label");
  bool has_graph = false;
  bool undirected = true;
  while (const auto top = scanner.next()) {
    if (top->key != "graph" || top->value != "[") {
      scanner.skip(*top);
      continue;
    }
    if (std::exchange(has_graph, true))
      throw BadLine(top->key.data(), "a second graph starts here; give each a file of its own");
    while (const auto entry = scanner.next(top->key.data())) {
      if (entry->key == "node" && entry->value == "[") {
        read_gml_node(scanner, entry->key.data(), document);
      } else if (entry->key == "edge" && entry->value == "[") {
        read_gml_edge(scanner, entry->key.data(), document);
      } else if (entry->key == "directed") {
        undirected = gml_undirected(*entry);
      } else {
        scanner.skip(*entry);
      }
    }
  }
  if (!has_graph) throw BadLine(text.data(), "GML's list 'graph [' is missing");
  document.require_declared();
  document.deliver(undirected);
}

}  // namespace qapx::io::detail
