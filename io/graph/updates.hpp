// Updates to a graph, read in batches as they arrive.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "qapx/core/graph/changes.hpp"

namespace qapx::io {

namespace detail {
struct UpdateRow;
class UpdateRows;
}  // namespace detail

struct UpdateSource {
  std::filesystem::path path;  ///< "-" is standard input.
  std::int64_t batch_lines = 1000;
  double batch_seconds = 1;  ///< The longest wait for a batch to fill, from its first line.
  /// If set, lines are `source target time`, and an edge expires this long after its last mention.
  std::optional<double> window;
  bool weighted = false;
  std::string weight_column{};  ///< Holds the weights, if a header has this name.
  std::string time_column{};    ///< Holds the times: a name, or a number from 1.
  /// The names of the columns of the source and the target, if a header has them.
  std::optional<std::pair<std::string, std::string>> ends{};
  /// If set, receives a note on which columns were used and which were left out.
  std::function<void(const std::string&)> note{};
  /// If set, receives a warning when a pipe states its direction too late for that to be obeyed.
  std::function<void(const std::string&)> warn{};
};

/// How far a stream has been read.
struct StreamPlace {
  std::int64_t updates = 0;  ///< The lines with an update that have been read.
  std::uint64_t hash = 0;    ///< A hash of those lines.
};

/// Lists these vertices in `list`, which must have none yet.
void add_vertices(const std::vector<std::string>& names, graph::EdgeList& list);

class UpdateReader {
 public:
  enum class Ids { numbers, labels, like_the_first };

  /// The stream must repeat the updates up to `resume`. The batches mark those as replayed.
  explicit UpdateReader(UpdateSource source, StreamPlace resume = {});
  ~UpdateReader();

  /// Tells the reader about the graph's ids and direction. Call it before the first batch.
  void expect(Ids ids, bool undirected);

  /// Waits at most a tenth of a second for a first line, so the batch may be empty. A bad line ends
  /// the stream after the lines before it.
  graph::UpdateBatch next();

  [[nodiscard]] const StreamPlace& place() const { return place_; }

  /// The message that names a bad line, if the stream ended at one.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  using Ends = std::pair<std::string, std::string>;

  void fill(graph::UpdateBatch& batch);
  void take_change(const detail::UpdateRow& row, graph::UpdateBatch& batch);
  void take_event(const detail::UpdateRow& row, graph::UpdateBatch& batch);
  void add(graph::Update::Kind kind, const Ends& ends, double weight, graph::UpdateBatch& batch);
  void check_id(const std::string& word) const;

  UpdateSource source_;
  Ids ids_ = Ids::like_the_first;
  bool undirected_ = false;
  StreamPlace resume_;
  StreamPlace place_;
  std::unique_ptr<detail::UpdateRows> rows_;
  std::string fault_;
  std::unordered_map<std::string, graph::Id> batch_labels_;
  std::deque<std::pair<double, Ends>> events_;  ///< In the window, oldest first.
  std::map<Ends, std::int64_t> mentions_;
};

}  // namespace qapx::io
