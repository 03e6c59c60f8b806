// The formats that list vertices, and edges with attributes: Pajek, GML and GraphML.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "qapx/io/graph/detail/part.hpp"

namespace qapx::io::detail {

/// Collects such a graph in any order. Each `place` is in the file's text, for BadLine.
class GraphDocument {
 public:
  /// `name_key` is the attribute that names the vertices, unless the source asks for another.
  GraphDocument(Part& part, std::string_view name_key);

  [[nodiscard]] bool is_name_key(std::string_view key) const;

  /// Returns false if the id has been declared before.
  bool add_vertex(std::string_view id, std::optional<std::string> name, const char* place);

  /// An edge that does not say whether it is `undirected` has the direction of the graph.
  void add_edge(std::string_view from, std::string_view to, std::optional<bool> undirected,
                const char* place);

  /// An attribute of the edge that will be added next.
  void add_attribute(std::string_view key, std::string_view value, const char* place);

  /// Sets an attribute's value for the edges that lack it.
  void set_default(std::string_view key, std::string_view value, const char* place);

  /// Throws at an edge's end that is not declared as a vertex.
  void require_declared() const;

  /// Fills the part.
  void deliver(bool undirected);

 private:
  struct Vertex {
    const std::string* id;
    const char* place;
    std::optional<std::string> name{};
    bool declared = false;
  };
  struct Edge {
    std::size_t from;
    std::size_t to;
    std::optional<bool> undirected;
  };
  struct Attribute {
    const char* place = nullptr;
    std::vector<std::pair<std::size_t, double>> values{};  ///< Each with the index of its edge.
    std::optional<double> usual{};
    bool has_number = false;
    std::optional<BadLine> fault{};  ///< The error for the first value that is not a weight.
  };

  std::size_t vertex(std::string_view id, const char* place);
  Attribute& attribute(std::string_view key, const char* place);
  static std::optional<double> weight_in(Attribute& attribute, std::string_view value,
                                         const char* place);
  [[nodiscard]] bool has_names() const;
  void deliver_weights();

  Part& part_;
  std::string name_key_;
  std::unordered_map<std::string, std::size_t> indices_;
  std::vector<Vertex> vertices_;
  std::vector<Edge> edges_;
  std::map<std::string, Attribute, std::less<>> attributes_;
};

}  // namespace qapx::io::detail
