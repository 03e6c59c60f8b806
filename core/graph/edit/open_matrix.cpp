#include "qapx/core/graph/edit/open_matrix.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "qapx/core/graph/tasks.hpp"

namespace qapx::graph {
namespace {

/// Appends each run of `more` to that of `items`.
void extend_runs(std::vector<Index>& items, Runs& runs, const std::vector<Index>& more,
                 const Runs& more_runs) {
  std::vector<Index> joined;
  joined.reserve(items.size() + more.size());
  for (std::size_t q = 0; q + 1 < runs.size(); ++q) {
    joined.insert(joined.end(), items.begin() + runs[q], items.begin() + runs[q + 1]);
    joined.insert(joined.end(), more.begin() + more_runs[q], more.begin() + more_runs[q + 1]);
  }
  for (std::size_t q = 0; q < runs.size(); ++q) runs[q] += more_runs[q];
  items = std::move(joined);
}

}  // namespace

OpenMatrix::OpenMatrix(const Part& part, const Vertices& vertices, const Directory& directory,
                       Matrix& matrix, Index old_room, bool weighted)
    : part_(part),
      vertices_(vertices),
      directory_(directory),
      matrix_(matrix),
      in_(part.device, matrix.in.value(), in_growth(old_room), weighted),
      sent_(matrix.halo.sent.read()) {
  const bool alone = part.peers.count() == 1;
  matrix.slots = vertices.room + (alone ? 0 : roomy(matrix.ghosts()));
  if (matrix.in.value().offsets.data() != matrix.out.value().offsets.data()) {
    out_.emplace(part.device, matrix.out.value(), Regrowth{old_room, vertices.room, matrix.slots},
                 weighted);
  }
  matrix.out_weights =
      with_room(part.device, matrix.out_weights, vertices.room).first(vertices.room);

  const std::vector<Id> ids = vertices.ids.read();
  std::vector<Id> sent_ids;
  sent_ids.reserve(sent_.size());
  for (const Index v : sent_) sent_ids.push_back(ids[v]);
  for (const Id id : part.peers.exchange<Id>(sent_ids, matrix.halo.out, matrix.halo.in)) {
    ghosts_.emplace(id, ghosts_.size());
  }
  cut_blocks();
  publish();
}

Regrowth OpenMatrix::in_growth(Index old_room) const {
  return {old_room, vertices_.room, matrix_.blocks.size() * vertices_.room};
}

inline std::optional<Index> OpenMatrix::index_of(Id id) const {
  if (const std::optional<Index> own = directory_.find(id)) return own;
  const auto ghost = ghosts_.find(id);
  if (ghost == ghosts_.end()) return std::nullopt;
  return vertices_.room + ghost->second;
}

Cell OpenMatrix::in_cell(Index source, Index target) const {
  return {source < vertices_.room ? target : vertices_.room + target, source};
}

void OpenMatrix::look_up(std::vector<ArcEdit>& arcs) const {
  std::vector<std::size_t> asked;
  std::vector<Cell> cells;
  asked.reserve(arcs.size());
  cells.reserve(arcs.size());
  for (std::size_t i = 0; i < arcs.size(); ++i) {
    const std::optional<Index> target = directory_.find(arcs[i].target);
    const std::optional<Index> source = target ? index_of(arcs[i].source) : std::nullopt;
    if (!source || !target) continue;
    asked.push_back(i);
    cells.push_back(in_cell(*source, *target));
  }
  // Only one part knows each arc, so a sum over the parts shares its presence and exact weight.
  std::vector<double> known(2 * arcs.size());
  const std::vector<double> weights = in_.find(cells);
  for (std::size_t k = 0; k < asked.size(); ++k) {
    known[2 * asked[k]] = weights[k] == kAbsent ? 0 : 1;
    known[2 * asked[k] + 1] = weights[k];
  }
  part_.peers.sum(known);
  for (std::size_t i = 0; i < arcs.size(); ++i) {
    arcs[i].before = known[2 * i] > 0 ? known[2 * i + 1] : kAbsent;
  }
}

void OpenMatrix::regrow(Index old_room) {
  matrix_.slots += vertices_.room - old_room;
  in_.regrow(in_growth(old_room));
  if (out_) out_->regrow({old_room, vertices_.room, matrix_.slots});
  matrix_.out_weights =
      with_room(part_.device, matrix_.out_weights, vertices_.room).first(vertices_.room);
  cut_blocks();
  renumbered_ = true;
}

void OpenMatrix::add_ghosts(const std::vector<ArcEdit>& arcs) {
  Peers& peers = part_.peers;
  if (peers.count() == 1) return;
  std::set<Id> needed;
  for (const ArcEdit& arc : arcs) {
    if (directory_.owner(arc.target) == peers.self() && !index_of(arc.source))
      needed.insert(arc.source);
  }
  Halo& halo = matrix_.halo;
  Runs in(peers.count() + 1, 0);
  std::vector<Index> numbers;
  for (const Id id : needed) {
    ++in[directory_.owner(id) + 1];
    numbers.push_back(ghosts_.size());
    ghosts_.emplace(id, numbers.back());
  }
  std::partial_sum(in.begin(), in.end(), in.begin());
  const Runs out = peers.incoming(in);
  std::vector<Index> asked;
  for (const Id id : peers.exchange<Id>(std::vector(needed.begin(), needed.end()), in, out)) {
    asked.push_back(directory_.find(id).value());
  }
  if (!asked.empty()) {
    extend_runs(sent_, halo.out, asked, out);
    halo.sent = Buffer<Index>(part_.device, "qapx::graph::sent", sent_);
  }
  if (numbers.empty()) return;
  while (halo.places.size() < halo.in.back()) halo.places.push_back(halo.places.size());
  extend_runs(halo.places, halo.in, numbers, in);
  if (vertices_.room + ghosts_.size() <= matrix_.slots) return;
  matrix_.slots = vertices_.room + roomy(ghosts_.size());
  out_.value().regrow({0, 0, matrix_.slots});
  renumbered_ = true;
}

std::vector<ArcChange> OpenMatrix::apply(const std::vector<ArcEdit>& arcs) {
  add_ghosts(arcs);
  std::vector<ArcChange> changes;
  std::vector<RowEdit> by_target;
  std::vector<RowEdit> by_source;
  changes.reserve(arcs.size());
  by_target.reserve(arcs.size());
  by_source.reserve(out_ ? arcs.size() : 0);
  for (const ArcEdit& arc : arcs) {
    const std::optional<Index> target = directory_.find(arc.target);
    if (!target) continue;
    const Index source = index_of(arc.source).value();
    const bool fresh = arc.before == kAbsent;
    changes.push_back({source, *target, arc.before, arc.after});
    by_target.push_back({in_cell(source, *target), fresh, arc.after});
    if (out_) by_source.push_back({{source, *target}, fresh, arc.after});
    matrix_.arcs += fresh ? 1 : 0;
    matrix_.arcs -= arc.after == kAbsent ? 1 : 0;
  }
  in_.edit(std::move(by_target));
  if (out_) out_->edit(std::move(by_source));
  publish();
  sum_out_weights(arcs);
  return changes;
}

/// Recomputes the sums. Adding and subtracting changes could leave a sink a rounding error above 0.
void OpenMatrix::sum_out_weights(const std::vector<ArcEdit>& arcs) {
  std::vector<Id> sources(arcs.size());
  std::ranges::transform(arcs, sources.begin(), &ArcEdit::source);
  std::ranges::sort(sources);
  sources.erase(std::ranges::unique(sources).begin(), sources.end());
  std::vector<Index> rows;
  for (const Id id : sources) {
    if (const auto row = index_of(id)) rows.push_back(*row);
  }
  const std::vector<double> own_sums = out().sum_weights(rows);
  std::vector<double> sums;
  sums.reserve(sources.size());
  auto own_sum = own_sums.begin();
  for (const Id id : sources) sums.push_back(index_of(id) ? *own_sum++ : 0);
  part_.peers.sum(sums);

  std::vector<Entry> entries;
  auto sum = sums.begin();
  for (const Id id : sources) {
    if (const auto v = directory_.find(id)) entries.push_back({*v, *sum});
    ++sum;
  }
  scatter(part_.device, entries, matrix_.out_weights);
}

void OpenMatrix::cut_blocks() {
  tasks_.clear();
  for (std::size_t block = 0; block < matrix_.blocks.size(); ++block) {
    tasks_.push_back(cut_tasks(in_.closed_offsets(block * vertices_.room, vertices_.room)));
  }
  published_.reset();
}

void OpenMatrix::publish() {
  matrix_.in = in_.csr();
  matrix_.out = out().csr();
  const Index size = vertices_.size();
  for (std::size_t b = 0; b < matrix_.blocks.size(); ++b) {
    Block& block = matrix_.blocks[b];
    block.rows = in_.csr().rows(b * vertices_.room);
    if (published_ == size) continue;
    std::vector<Task> tasks;
    for (const Task& task : tasks_[b]) {
      if (task.first < size) tasks.push_back({task.first, std::min(task.end, size), task.lanes});
    }
    block.tasks = Buffer<Task>(part_.device, "qapx::graph::tasks", tasks);
    block.filled = size;
  }
  published_ = size;
}

}  // namespace qapx::graph
