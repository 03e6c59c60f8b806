// The product of a block of the matrix with a vector of messages, fused with what follows it.
#pragma once

#include <array>

#include "qapx/core/graph/detail/team_sums.hpp"
#include "qapx/core/graph/program.hpp"
#include "qapx/core/portable/loops.hpp"
#include "qapx/core/portable/warp.hpp"

namespace qapx::graph::detail {

/// Only GPUs use tiles, and only for messages that are much smaller than a cache sector.
template <class Message>
inline constexpr bool kMayBeBegun = kWideTeams && sizeof(Message) <= 8;

/// The partial results that tiles have produced for the first rows of a block.
template <class Message>
struct Begun {
  Index rows = 0;
  const Offset* rests = nullptr;  ///< Each row's first arc that is not combined yet.
  const Message* messages = nullptr;
};

/// Calls finish(row, message, sums) with the combined messages of each row of a task. Finish::kSums
/// sums of each task go to `subtotals`. The order of all additions is fixed.
template <class P, class Finish>
struct Pull {
  using Message = MessageOf<P>;

  P program;
  Finish finish;
  Rows rows;
  const Task* tasks;
  std::size_t task_count;
  const Message* messages;
  double* subtotals;
  Begun<Message> begun{};

  template <bool kWeighted>
  QAPX_INLINE Message gather(Offset arc, Offset end, Offset stride,
                             Message all = P::identity()) const {
    const auto along = [&](Offset at) {
      return program.combine2(kWeighted ? rows.weight(at) : 1,
                              messages[load_once(rows.columns + at)]);
    };
    if constexpr (sizeof(Message) <= 16) {  // Four loads are in flight at once.
      for (; arc + 3 * stride < end; arc += 4 * stride) {
        read_ahead(rows.columns + arc);
        const Message a = program.combineAll(along(arc), along(arc + stride));
        const Message b = program.combineAll(along(arc + 2 * stride), along(arc + 3 * stride));
        all = program.combineAll(all, program.combineAll(a, b));
      }
    }
    QAPX_ROLLED
    for (; arc < end; arc += stride) all = program.combineAll(all, along(arc));
    return all;
  }

  template <class Team>
  QAPX_INLINE void operator()(Team& team, int index, std::byte* scratch) const {
    const Task task = tasks[index];
    const int lanes = task.lanes == kTeamSize ? team.size() : least(task.lanes, kWarpSize);
    const int lane = team.rank() & (lanes - 1);
    const int shift = lowest_bit(lanes);
    const bool weighted = P::kTraits.weighted && rows.has_weights();
    const auto join = [&](const Message& a, const Message& b) { return program.combineAll(a, b); };
    double sums[Finish::kSums + 1] = {};
    for (Index first = task.first; first < task.end; first += team.size() >> shift) {
      const Index row = first + (team.rank() >> shift);
      Message message = P::identity();
      if (row < task.end) {
        const bool is_begun = kMayBeBegun<Message> && row < begun.rows;
        const Offset arc = (is_begun ? begun.rests : rows.offsets)[row] + lane;
        const Offset end = rows.ends[row];
        if (is_begun && lane == 0) message = begun.messages[row];
        message = weighted ? gather<P::kTraits.weighted>(arc, end, lanes, message)
                           : gather<false>(arc, end, lanes, message);
      }
      message = join_lanes(team, lanes, scratch, message, join);
      if (row < task.end && lane == 0) finish(row, message, sums);
    }
    if constexpr (Finish::kSums > 0) {
      store_sums<Finish::kSums>(team, scratch, sums, subtotals + index, task_count);
    }
  }
};

template <class P, class Finish>
void pull(const Device& device, const P& program, const Block& block, const MessageOf<P>* messages,
          const Finish& finish, double* subtotals = nullptr,
          const Begun<MessageOf<P>>& begun = {}) {
  const std::size_t tasks = block.tasks.size();
  constexpr unsigned kMinTeams = sizeof(ValueOf<P>) <= 16 ? 6 : 2;
  launch_teams<kTeamSize, kMinTeams>(
      device, "qapx::graph::combine", static_cast<int>(tasks), team_shape<MessageOf<P>>(),
      Pull<P, Finish>{program, finish, block.rows, block.tasks.data(), tasks, messages, subtotals,
                      begun});
}

/// Adds up one row of subtotals for each team.
struct AddUp {
  const double* subtotals;
  std::size_t count;
  double* totals;

  template <class Team>
  QAPX_INLINE void operator()(Team& team, int index, std::byte* scratch) const {
    const double sum = share_of_sum(team, subtotals + index * count, count);
    store_sums<1>(team, scratch, &sum, totals + index, 0);
  }
};

/// N sums over all vertices of all parts, and the vote on an interruption.
template <int N>
class Totals {
 public:
  Totals(const Part& part, std::size_t most_tasks)
      : part_(part),
        subtotals_(part.device, "qapx::graph::subtotals", N * most_tasks),
        totals_(part.device, "qapx::graph::totals", N) {}

  [[nodiscard]] double* subtotals() const { return subtotals_.data(); }
  [[nodiscard]] const double* sums() const { return sums_.data(); }
  [[nodiscard]] bool interrupted() const { return sums_[N] > 0; }

  /// Collective.
  void add_up(std::size_t tasks, bool wants_out) {
    const Device& device = part_.device;
    launch_teams<kTeamSize, 1>(device, "qapx::graph::add_up", N, team_shape<double>(),
                               AddUp{subtotals_.data(), tasks, totals_.data()});
    device.copy_to_host(sums_.data(), totals_.data(), totals_.bytes());
    device.fence();
    sums_[N] = wants_out ? 1 : 0;
    part_.peers.sum(sums_);
  }

 private:
  const Part& part_;
  Buffer<double> subtotals_;
  Buffer<double> totals_;
  std::array<double, N + 1> sums_{};
};

}  // namespace qapx::graph::detail
