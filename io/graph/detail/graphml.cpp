// GraphML. Nested graphs are flattened, and ports are ignored.
#include <map>

#include "qapx/io/graph/detail/document.hpp"
#include "qapx/io/graph/detail/readers.hpp"
#include "qapx/io/graph/detail/words.hpp"
#include "qapx/io/text/detail/expat.hpp"

namespace qapx::io::detail {
namespace {

class GraphmlReader {
 public:
  GraphmlReader(std::string_view text, Part& part)
      : text_(text), part_(part), document_(part, "id") {}

  void read() {
    constexpr std::size_t kStep = 16 << 20;
    std::string_view rest =
        text_.substr(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
    text_ = rest;
    do {
      const std::string_view piece = rest.substr(0, kStep);
      rest.remove_prefix(piece.size());
      if (const auto fault = expat_.feed(piece, rest.empty())) throw BadLine(here(), "{}", *fault);
    } while (!rest.empty());
    if (!undirected_) throw BadLine(text_.data(), "GraphML's element <graph> is missing");
    document_.deliver(*undirected_);
  }

 private:
  /// An open element. Anything within <data>, and any other that is unknown, is `other`.
  enum class Kind { root, key, usual, graph, node, edge, data, other };
  struct Open {
    Kind kind;
    const char* place;
    std::string first{};   ///< An id, a key or a source.
    std::string second{};  ///< A target, or a node's name.
    bool undirected = true;
  };
  struct Key {
    std::string name;
    bool is_of_edges;
  };

  [[nodiscard]] const char* here() const {
    const auto last = std::max<std::int64_t>(std::ssize(text_) - 1, 0);
    return text_.data() + std::clamp<std::int64_t>(expat_.offset(), 0, last);
  }

  [[nodiscard]] std::optional<std::string_view> optional(std::string_view name) const {
    return find_attribute(attributes_, name);
  }

  [[nodiscard]] std::string required(std::string_view name) const {
    if (const auto value = optional(name)) return std::string(trim(*value));
    throw BadLine(here(), "the attribute '{}' is missing", name);
  }

  Open open_graph(Kind parent) {
    if (parent == Kind::root && undirected_)
      throw BadLine(here(), "a second graph starts here; give each a file of its own");
    const std::optional<std::string_view> usual = optional("edgedefault");
    if (usual && usual != "directed" && usual != "undirected")
      throw BadLine(here(), "edgedefault must be directed or undirected, not {}", excerpt(*usual));
    if (!usual && !undirected_ && !part_.source.directed && !part_.source.undirected) {
      part_.warn(fmt::format("{}: <graph> has no edgedefault, and is read as undirected",
                             part_.source.path.string()));
    }
    const bool undirected = usual ? usual == "undirected" : undirected_.value_or(true);
    if (!undirected_) undirected_ = undirected;
    return {.kind = Kind::graph, .place = here(), .undirected = undirected};
  }

  [[nodiscard]] Open open_edge(const Open& graph) const {
    Open edge{Kind::edge, here(), required("source"), required("target"), graph.undirected};
    if (const auto directed = optional("directed")) {
      edge.undirected = directed == "false" || directed == "0";
      if (!edge.undirected && directed != "true" && directed != "1")
        throw BadLine(here(), "'directed' must be true or false, not {}", excerpt(*directed));
    }
    return edge;
  }

  Open child(std::string_view name, const Open& parent) {
    const bool is_item = parent.kind == Kind::node || parent.kind == Kind::edge;
    if (name == "key" && parent.kind == Kind::root) {
      const std::string id = required("id");
      const std::string_view scope = optional("for").value_or("all");
      keys_[id] = {
          std::string(optional("attr.name").value_or(optional("yfiles.type").value_or(id))),
          scope == "edge" || scope == "all"};
      return {Kind::key, here(), id};
    }
    if (name == "default" && parent.kind == Kind::key) return {Kind::usual, here(), parent.first};
    if (name == "graph" && (parent.kind == Kind::root || parent.kind == Kind::node))
      return open_graph(parent.kind);
    if (name == "data" && is_item) return {Kind::data, here(), required("key")};
    if (name == "graph" && is_item) throw BadLine(here(), "a graph within an edge is not read");
    if (parent.kind != Kind::graph) return {Kind::other, here()};
    if (name == "hyperedge") throw BadLine(here(), "hyperedges are not read");
    if (name == "node") return {Kind::node, here(), required("id")};
    return name == "edge" ? open_edge(parent) : Open{Kind::other, here()};
  }

  void open(const char* tag, const char** attributes) {
    constexpr std::size_t kDeepest = 1000;
    std::string_view name(tag);
    name.remove_prefix(name.find(':') + 1);
    attributes_ = attributes;
    value_.clear();
    if (open_.empty() && name != "graphml")
      throw BadLine(here(), "the root is {}, where GraphML has 'graphml'", excerpt(name));
    if (open_.size() == kDeepest)
      throw BadLine(here(), "elements are nested beyond the limit of {}", kDeepest);
    open_.push_back(open_.empty() ? Open{Kind::root, here()} : child(name, open_.back()));
  }

  void close(const char*) {
    Open ended = std::move(open_.back());
    open_.pop_back();
    if (ended.kind == Kind::node) {
      document_.add_vertex(ended.first, std::move(ended.second), ended.place);
    } else if (ended.kind == Kind::edge) {
      document_.add_edge(ended.first, ended.second, ended.undirected, ended.place);
    } else if (ended.kind == Kind::data || ended.kind == Kind::usual) {
      take_value(ended);
    }
  }

  void take_value(const Open& data) {
    std::ranges::replace(value_, '\n', ' ');
    const std::string_view value = trim(value_);
    const auto key = keys_.find(data.first);
    const std::string& name = key == keys_.end() ? data.first : key->second.name;
    if (data.kind == Kind::usual) {
      if (key->second.is_of_edges) document_.set_default(name, value, data.place);
    } else if (open_.back().kind == Kind::edge) {
      document_.add_attribute(name, value, data.place);
    } else if (document_.is_name_key(name)) {
      open_.back().second = value;
    }
  }

  void add_text(std::string_view text) {
    if (open_.back().kind == Kind::data || open_.back().kind == Kind::usual) value_ += text;
  }

  std::string_view text_;
  Part& part_;
  GraphDocument document_;
  /// The text is decoded already, whatever its declaration says.
  Expat expat_{
      {std::bind_front(&GraphmlReader::open, this), std::bind_front(&GraphmlReader::close, this),
       std::bind_front(&GraphmlReader::add_text, this)},
      "UTF-8"};
  const char** attributes_ = nullptr;  ///< Of the element that opens.
  std::vector<Open> open_;
  std::string value_;
  std::map<std::string, Key> keys_;
  std::optional<bool> undirected_;  ///< Of the outermost graph, once it has opened.
};

}  // namespace

void read_graphml(std::string_view text, Part& part) { GraphmlReader(text, part).read(); }

}  // namespace qapx::io::detail
