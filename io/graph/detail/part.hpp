// A part of a graph while it is read.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/core/graph/edge_list.hpp"
#include "qapx/io/graph/detail/statement.hpp"
#include "qapx/io/graph/detail/text_share.hpp"
#include "qapx/io/graph/read_graph.hpp"

namespace qapx::io::detail {

/// The source's options decide; failing that the edges' own directions, and then the file's header.
bool is_undirected(const GraphSource& source, const PartSummary& summary);

/// Adds what is summed over the parts.
void add_counts(PartSummary& total, const PartSummary& part);

/// Inserts the reverse after each `chosen` edge, or after every edge if `chosen` is empty.
void add_reverses(graph::EdgeList& edges, const std::vector<bool>& chosen);

/// Ids are kept as numbers until one is met that is not a number. From then on, all ids are indices
/// into the labels.
class alignas(128) Part {  // Threads fill neighbours in an array, which must share no cache line.
 public:
  using Column = std::vector<graph::Id>;

  explicit Part(const GraphSource& from) : source(from) {}

  [[nodiscard]] bool wants_weights() const { return source.weight || source.needs_weights; }
  /// Says whether the file has weights. Throws if it has none and the user named some.
  void offer_weights(bool present);
  void warn(const std::string& message) const;
  void note(const std::string& message) const;

  /// Adopts the direction that the file states, and tells the user.
  void obey(const Statement& said);
  /// Records the direction of the next edge, in files where each edge has its own. It must then be
  /// called for every edge, in order.
  void add_direction(bool undirected) {
    two_way_.push_back(undirected);
    ++(undirected ? summary.two_way : summary.one_way);
  }

  /// Appends an id to `column`, a member of `edges`. Labels are looked up in batches, so the id may
  /// not appear there before `finish`.
  void add(Column& column, graph::Id id) {
    if (labelled()) return add_label(column, std::to_string(id));
    column.push_back(id);
  }
  void add(Column& column, std::string_view id);

  /// Reads the share's records, within the source's limit on memory.
  void read(TextShare& text, const char* body, const Records& records);
  /// Throws if the part would pass that limit with `more` bytes.
  void require_room(double more) const;

  /// Fills this empty part with `pieces`, which follow each other in the file, and empties them.
  void join(std::span<Part> pieces);

  graph::EdgeList finish();

  const GraphSource& source;
  graph::EdgeList edges;
  PartSummary summary;

 private:
  /// A label of up to 8 bytes is its own key, so that finding it touches nothing but its slot.
  struct Slot {
    std::uint64_t key = 0;
    std::uint64_t is_hash : 1 = 0;
    std::uint64_t number : 63 = 0;  ///< The label's index plus 1; 0 in a free slot.
  };
  struct Waiting {
    Column* column = nullptr;
    Slot wanted;
    std::string label;  ///< Only if the key is a hash.
  };

  [[nodiscard]] bool labelled() const { return !slots_.empty(); }
  [[nodiscard]] Slot& find(const Slot& wanted, const std::string* label);
  void start_labels();
  void take_labels(std::span<Part> pieces);
  void add_label(Column& column, std::string_view label);
  void look_up_waiting();
  void grow_slots();

  std::vector<Slot> slots_;
  std::array<Waiting, 128> waiting_;  ///< Looked up together, so that their cache misses overlap.
  std::size_t waiting_count_ = 0;
  std::size_t label_bytes_ = 0;
  std::vector<bool> two_way_;
};

}  // namespace qapx::io::detail
