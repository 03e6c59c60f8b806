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
  double batch_seconds = 1;  ///< A batch ends so long after its first line at the latest.
  /// If set, lines are `source target time`, and an edge lasts so long after its last mention.
  std::optional<double> window;
  bool weighted = false;
  std::string weight_column{};  ///< Holds the weights, if a header has this name.
  std::string time_column{};    ///< Holds the times: a name, or a number from 1.
  /// The names of the columns of the source and the target, if a header has them.
  std::optional<std::pair<std::string, std::string>> ends{};
  /// Hears which columns were taken and left out, if set.
  std::function<void(const std::string&)> note{};
  /// Hears of a statement of direction that a pipe has made too late, if set.
  std::function<void(const std::string&)> warn{};
};

/// How far a stream has been read.
struct StreamPlace {
  std::int64_t updates = 0;  ///< Lines that hold one.
  std::uint64_t hash = 0;    ///< Of those lines.
};

/// Lists these vertices in `list`, which must have none yet.
void add_vertices(const std::vector<std::string>& names, graph::EdgeList& list);

class UpdateReader {
 public:
  enum class Ids { numbers, labels, like_the_first };

  /// The updates up to `resume` must come again. They are given as replayed.
  explicit UpdateReader(UpdateSource source, StreamPlace resume = {});
  ~UpdateReader();

  /// Says what the graph is like, before the first batch.
  void expect(Ids ids, bool undirected);

  /// Waits a tenth of a second at most for a first line, and may so give no updates. A bad line
  /// ends the stream after the lines before it.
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
