// The plan for values that only improve: just the arcs of changed vertices are relaxed, in the
// order of their priority. In a round each part reaches its own fixed point below a threshold, and
// only then talks to the others. Ghosts hear of a value in the round that admits it, or if it arose
// within a round, in the next.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "qapx/core/graph/monitor.hpp"
#include "qapx/core/graph/plans/frontier_kernels.hpp"
#include "qapx/core/graph/plans/ghosts.hpp"
#include "qapx/core/graph/window.hpp"

namespace qapx::graph::detail {

/// The queues of one part.
template <class P>
class LocalSearch {
 public:
  /// What a part did in one round.
  struct Round {
    double lowest = 0;  ///< No pending priority is below this.
    double admitted = 0;
    double relaxed = 0;
    double waiting = 0;
    bool wants_out = false;  ///< The caller sets this.
    double onward = 0;  ///< The relaxed arcs out of vertices that were queued later in the round.
  };

  static constexpr std::size_t kBytesEach = 2 * sizeof(ValueOf<P>) + 32;

  LocalSearch(const Graph& graph, const P& program)
      : graph_(graph),
        device_(graph.part.device),
        size_(graph.forward.slots),
        values_(device_, "qapx::graph::values", size_),
        pending_(device_, "qapx::graph::pending", divide_up<std::size_t>(size_, kWordBits)),
        stamps_(device_, "qapx::graph::stamps", graph.vertices.room),
        queued_(device_, "qapx::graph::queues", 2 * size_),
        starts_(device_, "qapx::graph::queues", 2 * size_),
        ledger_(device_, "qapx::graph::ledger", 1),
        frontier_{program,
                  graph.forward.out->rows(),
                  values_.data(),
                  pending_.data(),
                  ledger_.data(),
                  0,
                  device_.traits().units * (kOnGpu ? kTeamsPerUnit : 1)} {}

  [[nodiscard]] const Buffer<ValueOf<P>>& values() const { return values_; }
  [[nodiscard]] Word* pending() const { return pending_.data(); }

  /// Makes nothing pending.
  void clear() {
    stamps_.zero();
    pending_.zero();
    unexplored_ = static_cast<double>(graph_.forward.arcs);
  }

  /// Makes the own vertices from `first` on pending, if they have a value.
  void wake(Index first) {
    for_each(device_, "qapx::graph::wake", graph_.vertices.size() - first,
             Wake<P>{values_.data(), pending_.data(), first});
  }

  /// Makes these ghosts pending with their new values.
  void hear(const Buffer<News<P>>& news) {
    const News<P>* const item = news.data();
    ValueOf<P>* const value = values_.data();
    Word* const word = pending_.data();
    for_each(
        device_, "qapx::graph::hear", news.size(), KOKKOS_LAMBDA(std::size_t i) {
          value[item[i].slot] = item[i].value;
          make_pending(word, item[i].slot);
        });
  }

  /// Relaxes until no vertex below `threshold` is left.
  Round run(double threshold, bool by_levels) {
    frontier_.threshold = threshold;
    frontier_.out = graph_.forward.out->rows();  // Edits may have moved them.
    ledger_.zero();
    const Offset most_pushed = P::kTraits.breadth_first && by_levels ? most_to_push() : ~Offset{0};
    launch("qapx::graph::admit", Admit<P>{frontier_, queue(step_), pending_.size(), most_pushed});
    Ledger ledger = ledger_.read()[0];
    const std::uint64_t admitted = ledger.loads[step_ % 3];
    unexplored_ -= static_cast<double>(Load::arcs(admitted));
    if (Load::arcs(admitted) > most_pushed) {
      adopt();
      ledger = ledger_.read()[0];
    } else {
      // A GPU runs several steps between checks, as an empty step costs less than a check.
      for (int steps = 1; ledger.loads[step_ % 3] != 0; steps = kOnGpu ? least(2 * steps, 16) : 1) {
        for (int i = 0; i < steps; ++i) push();
        ledger = ledger_.read()[0];
      }
    }
    return {std::bit_cast<double>(bits_of(HUGE_VAL) + ledger.lowest),
            1.0 * Load::vertices(admitted),
            static_cast<double>(ledger.relaxed),
            static_cast<double>(ledger.waiting),
            false,
            std::max(0.0, static_cast<double>(ledger.relaxed) - Load::arcs(admitted))};
  }

 private:
  static constexpr int kTeamsPerUnit = 5;

  template <class Kernel>
  void launch(const char* label, const Kernel& kernel) const {
    launch_teams<kTeamSize, kTeamsPerUnit>(device_, label, frontier_.teams,
                                           {kWideTeams ? kTeamSize : 1, 0}, kernel);
  }

  [[nodiscard]] Queue queue(std::uint64_t step) const {
    return {queued_.data() + step % 2 * size_, starts_.data() + step % 2 * size_,
            &ledger_.data()->loads[step % 3]};
  }

  void push() {
    const std::uint64_t step = step_++;
    launch("qapx::graph::push",
           Push<P>{frontier_, queue(step), queue(step + 1), queue(step + 2).load, stamps_.data(),
                   static_cast<std::uint32_t>(step_)});
  }

  [[nodiscard]] Index filled_rows() const {
    const std::vector<Block>& blocks = graph_.forward.blocks;
    return std::max(blocks.front().filled, blocks.back().filled);
  }

  /// The most arcs for which a top-down step is cheaper than a bottom-up one. Both give the same
  /// values, so each part chooses alone.
  [[nodiscard]] Offset most_to_push() const {
    return static_cast<Offset>((std::max(unexplored_, 0.0) + 2.0 * filled_rows()) / 17);
  }

  void adopt() {
    if constexpr (P::kTraits.breadth_first) {
      const std::vector<Block>& blocks = graph_.forward.blocks;
      launch("qapx::graph::adopt", Adopt<P>{frontier_, blocks.front().rows, filled_rows(),
                                            blocks.size() > 1 ? blocks.back().rows : Rows{}});
    }
  }

  const Graph& graph_;
  Device device_;
  std::size_t size_;
  Buffer<ValueOf<P>> values_;
  Buffer<Word> pending_;
  Buffer<std::uint32_t> stamps_;
  Buffer<Index> queued_;
  Buffer<Offset> starts_;
  Buffer<Ledger> ledger_;
  Frontier<P> frontier_;
  double unexplored_ = 0;
  std::uint64_t step_ = 0;
};

/// Runs rounds until nothing is pending anywhere.
template <class P>
void settle(const Graph& graph, const P& program, LocalSearch<P>& search, NewsExchange<P>& news,
            Window window, Monitor& monitor) {
  Peers& peers = graph.part.peers;
  ValueOf<P>* const values = search.values().data();
  for (double lowest = 0;;) {
    const double threshold = HasPriority<P> ? window.threshold(lowest) : HUGE_VAL;
    news.exchange(values, Below<P>{program, threshold}, Hear<P>{values, search.pending()});
    const auto own = search.run(threshold, window.by_levels());
    std::array sums{own.admitted, own.relaxed, own.waiting, own.onward,
                    monitor.wants_out() ? 1.0 : 0.0};
    peers.sum(sums);
    const auto [admitted, relaxed, waiting, onward, wishes_out] = sums;
    lowest = peers.min(own.lowest);
    window.adapt(relaxed, waiting);

    // Values that this round set below the threshold have not reached their ghosts yet, so the
    // threshold must not rise. A level of a breadth-first search sets no such value.
    const bool one_level = P::kTraits.breadth_first && HasPriority<P> && window.by_levels();
    const bool untold = peers.count() > 1 && !one_level && relaxed > 0;
    if (monitor.last(admitted, lowest == HUGE_VAL && !untold, wishes_out > 0)) return;
    if (untold && (onward > 0 || lowest == HUGE_VAL)) lowest = threshold;
  }
}

/// The same for a caller that exchanges ghosts' values through the host, with GhostNews.
template <class P>
void settle(const Graph& graph, const P& program, LocalSearch<P>& search, GhostNews<P>& news,
            Window window, Monitor& monitor) {
  ValueOf<P>* const values = search.values().data();
  search.hear(news.upload(news.exchange(values)));
  NewsExchange<P> exchange(graph);
  exchange.refresh(values);
  settle(graph, program, search, exchange, window, monitor);
  news.refresh(values);
}

template <class P>
void relax(const Graph& graph, const P& program, LocalSearch<P>& search, Monitor& monitor) {
  NewsExchange<P> news(graph);
  monitor.begin();
  start_values(graph, program, search.values());
  news.forget();
  search.clear();
  search.wake(0);
  const auto start = P::kTraits.breadth_first ? Window::Start::breadth_first : Window::Start::cold;
  settle(graph, program, search, news, Window(graph, start), monitor);
}

}  // namespace qapx::graph::detail
