#include "qapx/io/graph/detail/document.hpp"

#include <algorithm>
#include <unordered_set>

#include "qapx/io/graph/detail/weight_choice.hpp"
#include "qapx/io/graph/detail/words.hpp"

namespace qapx::io::detail {

GraphDocument::GraphDocument(Part& part, std::string_view name_key)
    : part_(part), name_key_(fold_name(part.source.vertex_id.value_or(std::string(name_key)))) {}

bool GraphDocument::is_name_key(std::string_view key) const {
  return name_key_ != "id" && fold_name(key) == name_key_;
}

std::size_t GraphDocument::vertex(std::string_view id, const char* place) {
  if (id.empty()) throw BadLine(place, "the id of a vertex is empty");
  const auto [entry, fresh] = indices_.try_emplace(std::string(id), vertices_.size());
  if (fresh) vertices_.push_back({&entry->first, place});
  return entry->second;
}

bool GraphDocument::add_vertex(std::string_view id, std::optional<std::string> name,
                               const char* place) {
  Vertex& added = vertices_[vertex(id, place)];
  added.place = place;
  if (name && !name->empty()) added.name = std::move(name);
  return !std::exchange(added.declared, true);
}

void GraphDocument::add_edge(std::string_view from, std::string_view to,
                             std::optional<bool> undirected, const char* place) {
  edges_.push_back({vertex(from, place), vertex(to, place), undirected});
}

GraphDocument::Attribute& GraphDocument::attribute(std::string_view key, const char* place) {
  const auto found = attributes_.find(key);
  return found != attributes_.end() ? found->second
                                    : attributes_.emplace(key, Attribute{place}).first->second;
}

std::optional<double> GraphDocument::weight_in(Attribute& attribute, std::string_view value,
                                               const char* place) {
  attribute.has_number = attribute.has_number || is_numeral(value);
  if (attribute.fault) return std::nullopt;
  try {
    return parse_weight(value, {}, place);
  } catch (const BadLine& fault) {
    attribute.fault = fault;  // It matters only if this attribute is chosen.
    return std::nullopt;
  }
}

void GraphDocument::add_attribute(std::string_view key, std::string_view value, const char* place) {
  Attribute& column = attribute(key, place);
  if (!part_.wants_weights()) return;
  if (const auto weight = weight_in(column, value, place))
    column.values.emplace_back(edges_.size(), *weight);
}

void GraphDocument::set_default(std::string_view key, std::string_view value, const char* place) {
  Attribute& column = attribute(key, place);
  column.usual = weight_in(column, value, place);
}

void GraphDocument::require_declared() const {
  const auto stray = std::ranges::find(vertices_, false, &Vertex::declared);
  if (stray != vertices_.end())
    throw BadLine(stray->place, "no node has the id {} of this edge's end", excerpt(*stray->id));
}

/// Whether every vertex has a distinct name. Tells the user if only some have.
bool GraphDocument::has_names() const {
  const bool is_asked = part_.source.vertex_id && name_key_ != "id";
  const auto has_name = [](const Vertex& one) { return one.name && *one.name != *one.id; };
  if (!is_asked && std::ranges::none_of(vertices_, has_name)) return false;
  const std::string file = part_.source.path.string();
  std::unordered_set<std::string_view> seen;
  for (const Vertex& one : vertices_) {
    if (one.name && seen.insert(*one.name).second) continue;
    const std::string cause =
        one.name ? fmt::format("two vertices have the {} {}", name_key_, excerpt(*one.name))
                 : fmt::format("vertex {} has no {}", excerpt(*one.id), name_key_);
    if (is_asked) throw BadLine(one.place, "{}, which --vertex-id asks for", cause);
    part_.note(fmt::format("{}: vertices go by their ids, since {}", file, cause));
    return false;
  }
  if (!is_asked) part_.note(fmt::format("{}: vertices go by their labels, not by their ids", file));
  return true;
}

void GraphDocument::deliver_weights() {
  std::vector<std::string> names;
  std::vector<int> numeric;
  const char* place = nullptr;
  for (const auto& [key, column] : attributes_) {
    if (column.has_number) numeric.push_back(static_cast<int>(names.size()));
    place = names.empty() ? column.place : std::min(place, column.place);
    names.push_back(key);
  }
  const std::optional<int> chosen = choose_attribute(names, numeric, place, part_);
  part_.offer_weights(chosen.has_value());
  if (!chosen) return;
  const Attribute& column = attributes_.at(names[*chosen]);
  if (column.fault) throw BadLine(*column.fault);
  std::vector<double>& weights = part_.edges.weights;
  weights.assign(edges_.size(), column.usual.value_or(-1));
  for (const auto& [edge, weight] : column.values) weights.at(edge) = weight;
  part_.summary.weightless = std::ranges::count(weights, -1);
  std::ranges::replace(weights, -1, 1);
}

void GraphDocument::deliver(bool undirected) {
  deliver_weights();
  const bool by_name = has_names();
  const auto add = [&](Part::Column& column, const Vertex& one) {
    part_.add(column, std::string_view(by_name && one.name ? *one.name : *one.id));
  };
  for (const Vertex& one : vertices_) add(part_.edges.vertices, one);
  for (const Edge& edge : edges_) {
    add(part_.edges.sources, vertices_[edge.from]);
    add(part_.edges.targets, vertices_[edge.to]);
    part_.add_direction(edge.undirected.value_or(undirected));
  }
  part_.summary.entries = edges_.size();
  part_.summary.undirected = undirected;
}

}  // namespace qapx::io::detail
