#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "qapx/core/graph/edge_list.hpp"
#include "qapx/core/peers.hpp"

namespace qapx::parallel {

/// The names of a graph's vertices, spread over its parts. A label's id is its place in the byte
/// order of all labels, and so does not depend on the parts. All members but `labelled` are
/// collective.
class Names {
 public:
  /// If any part has labels, rewrites `list` to their ids.
  Names(Peers& peers, graph::EdgeList& list);

  [[nodiscard]] bool labelled() const { return labelled_; }

  /// The ids that names stand for. All parts must give the same names.
  [[nodiscard]] std::vector<std::optional<graph::Id>> find(
      std::span<const std::string> names) const;

  /// The same, but unknown labels get the next ids, in their order here.
  [[nodiscard]] std::vector<graph::Id> admit(std::span<const std::string> labels);

  /// Returns the names of these ids. Each part may give different ids.
  [[nodiscard]] std::vector<std::string> spell(std::span<const graph::Id> ids) const;

 private:
  Peers& peers_;
  bool labelled_;
  std::vector<std::string> own_;       ///< Sorted.
  std::vector<std::string> admitted_;  ///< These follow `own_` in the last part.
  std::unordered_map<std::string, graph::Id> admitted_ids_;
  Runs firsts_;  ///< The range of ids whose labels each part holds.
};

/// Texts as two arrays that can be sent.
struct PackedTexts {
  std::vector<std::size_t> lengths;
  std::vector<char> bytes;

  static PackedTexts of(std::span<const std::string> texts);
  [[nodiscard]] std::vector<std::string> unpack() const;
};

/// All parts' texts, on every part. Collective.
std::vector<std::string> join_texts(Peers& peers, std::span<const std::string> texts);

/// Part 0's texts, on every part.
std::vector<std::string> broadcast_texts(Peers& peers, std::span<const std::string> texts);

}  // namespace qapx::parallel
