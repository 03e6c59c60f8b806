#include "qapx/core/graph/detail/brandes.hpp"

#include <algorithm>
#include <utility>

#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/graph/detail/ghost_rows.hpp"
#include "qapx/core/graph/detail/row_group.hpp"

namespace qapx::graph::detail {
namespace {

using Mask = Brandes::Mask;
using Visit = Brandes::Visit;

/// The count that stands for one path. Only ratios of counts matter, and starting this low gives a
/// large grid the negative half of a double's exponent range too.
constexpr double kOnePath = 0x1p-960;

/// One source's number at a ghost.
struct GhostNumber {
  Index slot;
  int lane;
  double number;
};

/// Adds the numbers of a row's vertex to its targets, for the sources that both have.
struct PushNumbers {
  const Mask* pushing;
  const Mask* open;
  Mask* found;  ///< Null in the backward pass.
  RowList::View next;
  double* numbers;
  int width;

  /// If an arc's ends share few sources, its lane loops over them. If they share many, the warp
  /// takes one arc at a time with a source on each lane, so that its additions fall into one cache
  /// line.
  KOKKOS_FORCEINLINE_FUNCTION void add(Index from, Visit to, int lane) const {
    const auto add_one = [&](Index source, Index target, int k) {
      atomic::add(numbers + Offset{target} * width + k, numbers[Offset{source} * width + k]);
    };
    if (kWarpSize < Brandes::kMostSources || warp_ballot(popcount(to.sources) > 2) == 0) {
      for (Mask rest = to.sources; rest != 0; rest &= rest - 1) {
        add_one(from, to.vertex, lowest_bit(rest));
      }
    } else {
      for (LaneMask rest = warp_ballot(to.sources != 0); rest != 0; rest &= rest - 1) {
        const Index source = warp_read(from, lowest_bit(rest));
        const Visit target = warp_read(to, lowest_bit(rest));
        if ((std::uint64_t{target.sources} >> lane & 1) != 0) add_one(source, target.vertex, lane);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(RowGroup& group) const {
    const Mask sources = pushing[group.row()];
    const auto fetch = [&](Index v, Offset) {
      if (!kWideTeams && (sources & open[v]) != 0) prefetch(numbers + Offset{v} * width);
      return Visit{v, sources & open[v]};
    };
    group.each_together(fetch, [&](bool, Visit to) {
      add(group.row(), to, group.warp_lane());
      if (found == nullptr) return;
      const bool news = to.sources != 0 && (to.sources & ~found[to.vertex]) != 0;
      next.add(news && atomic::set_bits(found + to.vertex, to.sources) == 0, to.vertex,
               group.arcs(), group.warp_lane());
    });
  }
};

Adjacency outgoing(const Matrix& matrix) { return {matrix.out.value().rows()}; }

void push(const RowList& frontier, const Matrix& matrix, const PushNumbers& kernel) {
  for_rows("qapx::graph::push_paths", frontier, outgoing(matrix), kernel);
}

/// Sets each visited vertex's mask to its sources if `present`, and else to 0.
void mark(const Device& device, const Buffer<Visit>& visits, Mask* masks, bool present) {
  const Visit* const visit = visits.data();
  for_each(
      device, "qapx::graph::mark_level", visits.size(),
      KOKKOS_LAMBDA(std::size_t i) { masks[visit[i].vertex] = present ? visit[i].sources : 0; });
}

Index slots_for_batch(const Graph& graph, int width) {
  graph.require_state(width * (2 * sizeof(double) + sizeof(Visit) + sizeof(GhostNumber)) +
                      3 * sizeof(Mask) + 2 * RowList::kBytesEach);
  return std::max(graph.forward.slots, graph.backward ? graph.backward->slots : 0);
}

}  // namespace

Brandes::Brandes(const Graph& graph, int width)
    : graph_(graph),
      device_(graph.part.device),
      width_(width),
      slots_(slots_for_batch(graph, width)),
      paths_(device_, "qapx::graph::paths", Offset{slots_} * width),
      sums_(device_, "qapx::graph::sums", paths_.size()),
      pushing_(zeros<Mask>(device_, "qapx::graph::masks", slots_)),
      open_(device_, "qapx::graph::masks", graph.vertices.size()),
      found_(zeros<Mask>(device_, "qapx::graph::masks", open_.size())),
      visits_(device_, "qapx::graph::visits", open_.size() * width),
      frontier_(device_, slots_),
      next_(device_, slots_),
      forward_(pass_over(graph.forward, paths_)),
      backward_(pass_over(graph.backward ? *graph.backward : graph.forward, sums_)) {}

Brandes::Pass Brandes::pass_over(const Matrix& matrix, const Buffer<double>& numbers) const {
  return {matrix,
          exchange(graph_.part, ghost_slots(graph_, matrix), matrix.halo.in, matrix.halo.out),
          numbers.data()};
}

Buffer<Visit> Brandes::visits_of(std::size_t level) const {
  return Buffer<Visit>::borrow(device_, visits_.data() + levels_[level],
                               levels_[level + 1] - levels_[level]);
}

void Brandes::add_dependencies(const std::vector<Source>& sources, double scale, double* scores) {
  count_paths(sources);
  open_.zero();
  sums_.zero();
  // Level 0 holds the sources, which lie between no two vertices.
  for (std::size_t level = levels_.size() - 2; level > 0; --level) {
    settle(level, scale, scores);
    if (level == 1) break;
    mark(device_, visits_of(level - 1), open_.data(), true);
    enter(backward_, level);
    push(frontier_, backward_.matrix,
         {pushing_.data(), open_.data(), nullptr, next_.view(), sums_.data(), width_});
  }
}

void Brandes::count_paths(const std::vector<Source>& sources) {
  paths_.zero();
  fill(device_, open_, ~Mask{0});
  const Buffer<Source> starts(device_, "qapx::graph::sources", sources);
  const Source* const source = starts.data();
  double* const paths = paths_.data();
  Mask* const open = open_.data();
  Mask* const found = found_.data();
  const int width = width_;
  next_.clear();
  next_.add(
      outgoing(forward_.matrix), sources.size(), KOKKOS_LAMBDA(Index i) {
        paths[Offset{source[i].vertex} * width + source[i].lane] = kOnePath;
        found[source[i].vertex] = Mask{1} << source[i].lane;
        return source[i].vertex;
      });

  for (levels_ = {0};;) {
    const Index count = next_.size().rows;
    if (graph_.part.peers.sum(count) == 0) return;
    const RowList::View reached = next_.view();
    Visit* const visit = visits_.data() + levels_.back();
    for_each(
        device_, "qapx::graph::record_level", count, KOKKOS_LAMBDA(std::size_t i) {
          const Index v = reached[i];
          visit[i] = {v, atomic::plain_swap<Mask>(found + v, 0)};
          open[v] &= ~visit[i].sources;
        });
    levels_.push_back(levels_.back() + count);
    enter(forward_, levels_.size() - 2);
    next_.clear();
    push(frontier_, forward_.matrix, {pushing_.data(), open, found, next_.view(), paths, width});
  }
}

/// Lists a level's vertices and their ghosts as the frontier.
void Brandes::enter(const Pass& pass, std::size_t level) {
  const bool alone = graph_.part.peers.count() == 1;
  if (!alone) pushing_.zero();  // With one part, only the frontier's masks are read.
  const Buffer<Visit> visits = visits_of(level);
  const Visit* const visit = visits.data();
  Mask* const pushing = pushing_.data();
  frontier_.clear();
  frontier_.add(
      outgoing(pass.matrix), visits.size(), KOKKOS_LAMBDA(Index i) {
        pushing[visit[i].vertex] = visit[i].sources;
        return visit[i].vertex;
      });
  if (!alone) tell_ghosts(pass);
}

void Brandes::tell_ghosts(const Pass& pass) {
  const Halo& halo = pass.matrix.halo;
  const Index* const sent = halo.sent.data();
  const Index* const slot = pass.ghost_slots.data();
  Mask* const pushing = pushing_.data();
  double* const numbers = pass.numbers;
  const int width = width_;
  const Buffer<Offset> starts = offsets_of(
      device_, halo.sent.size(),
      KOKKOS_LAMBDA(std::size_t i) { return popcount(pushing[sent[i]]); });
  const Runs out = runs_at(device_, starts, halo.out);
  const Buffer<GhostNumber> leaving(device_, "qapx::graph::ghost_numbers", out.back());
  const Offset* const start = starts.data();
  GhostNumber* const packed = leaving.data();
  for_each(
      device_, "qapx::graph::pack_numbers", halo.sent.size(), KOKKOS_LAMBDA(std::size_t i) {
        Offset at = start[i];
        for (Mask rest = pushing[sent[i]]; rest != 0; rest &= rest - 1) {
          const int lane = lowest_bit(rest);
          packed[at++] = {slot[i], lane, numbers[Offset{sent[i]} * width + lane]};
        }
      });

  const Buffer<GhostNumber> arrived =
      exchange(graph_.part, leaving, out, graph_.part.peers.incoming(out));
  const GhostNumber* const item = arrived.data();
  for_each(
      device_, "qapx::graph::unpack_numbers", arrived.size(), KOKKOS_LAMBDA(std::size_t i) {
        numbers[Offset{item[i].slot} * width + item[i].lane] = item[i].number;
        atomic::set_bits(pushing + item[i].slot, Mask{1} << item[i].lane);
      });
  const Index room = graph_.vertices.room;
  frontier_.add(
      outgoing(pass.matrix), pass.matrix.slots - room,
      KOKKOS_LAMBDA(Index ghost) { return pushing[room + ghost] != 0 ? room + ghost : kNoIndex; });
}

/// Scores a level whose sums are complete, closes it, and turns the sums into what it pushes.
void Brandes::settle(std::size_t level, double scale, double* scores) {
  const Buffer<Visit> visits = visits_of(level);
  const Visit* const visit = visits.data();
  const double* const paths = paths_.data();
  double* const sums = sums_.data();
  Mask* const open = open_.data();
  const int width = width_;
  for_each(
      device_, "qapx::graph::settle_level", visits.size(), KOKKOS_LAMBDA(std::size_t i) {
        double dependency = 0;
        for (Mask rest = visit[i].sources; rest != 0; rest &= rest - 1) {
          const Offset at = Offset{visit[i].vertex} * width + lowest_bit(rest);
          dependency += paths[at] * sums[at];
          sums[at] += 1 / paths[at];
        }
        scores[visit[i].vertex] += scale * dependency;
        open[visit[i].vertex] = 0;
      });
}

}  // namespace qapx::graph::detail
