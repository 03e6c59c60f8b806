#include "qapx/core/graph/detail/pointer_jumping.hpp"

#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/graph/detail/groups.hpp"
#include "qapx/core/graph/kernels/sorting.hpp"

namespace qapx::graph::detail {
namespace {

/// Distinct labels, each with a parent that is no greater.
struct Hooks {
  IdSet labels;
  Buffer<Id> parents;
};

/// In kernels: a label's parent, or else the label itself.
struct ParentOf {
  const Id* labels;
  const Id* parents;
  std::size_t count;

  explicit ParentOf(const Hooks& hooks)
      : labels(hooks.labels.ids().data()),
        parents(hooks.parents.data()),
        count(hooks.labels.size()) {}

  QAPX_INLINE Id operator()(Id label) const {
    const std::size_t at = lower_bound(labels, count, label);
    return at < count && labels[at] == label ? parents[at] : label;
  }
};

/// Keeps the least parent of each label.
Hooks merge_hooks(const Device& device, const Buffer<Id>& labels, const Buffer<Id>& parents) {
  const IdSet set(device, {&labels});
  Hooks hooks{set, {device, "qapx::graph::parents", set.size()}};
  const IdSet::Lookup position = set.lookup();
  Id* const merged = hooks.parents.data();
  const Id* const label = labels.data();
  const Id* const parent = parents.data();
  for_each(
      device, "qapx::graph::unhooked", set.size(),
      KOKKOS_LAMBDA(std::size_t i) { merged[i] = position.ids[i]; });
  for_each(
      device, "qapx::graph::hook", labels.size(), KOKKOS_LAMBDA(std::size_t i) {
        Id* const kept = merged + position(label[i]);
        if (parent[i] < *kept) atomic::fetch_min(kept, parent[i]);
      });
  return hooks;
}

/// Sends each hook to the part that owns its label, and returns those received. Collective.
Hooks send_hooks(const Part& part, const std::vector<Id>& splitters, const Buffer<Id>& labels,
                 const Buffer<Id>& parents) {
  const Hooks own = merge_hooks(part.device, labels, parents);
  const Runs out = own.labels.runs(splitters);
  const Runs in = part.peers.incoming(out);
  const Buffer<Id> received = exchange(part, own.labels.ids(), out, in);
  return merge_hooks(part.device, received, exchange(part, own.parents, out, in));
}

/// Replaces each label by its parent, if its owner knows one, and counts the changes. `labels` may
/// be `kept.parents` itself. Collective.
std::size_t climb(const Part& part, const std::vector<Id>& splitters, const Hooks& kept,
                  const Buffer<Id>& labels) {
  const Device& device = part.device;
  const IdSet wanted(device, {&labels});
  const Runs out = wanted.runs(splitters);
  const Runs in = part.peers.incoming(out);
  const Buffer<Id> asked = exchange(part, wanted.ids(), out, in);
  const Id* const question = asked.data();
  const ParentOf parent_of(kept);
  const Buffer<Id> answers = tabulate<Id>(
      device, "qapx::graph::answer", asked.size(),
      KOKKOS_LAMBDA(std::size_t i) { return parent_of(question[i]); });

  const Buffer<Id> replies = exchange(part, answers, in, out);
  const Id* const reply = replies.data();
  const IdSet::Lookup position = wanted.lookup();
  Id* const label = labels.data();
  return sum_of<std::size_t>(
      device, "qapx::graph::climb", labels.size(), KOKKOS_LAMBDA(std::size_t i) {
        const Id above = reply[position(label[i])];
        return atomic::plain_swap(label + i, above) != above;
      });
}

Buffer<Index> open_roots(const Device& device, const Buffer<Index>& roots,
                         const Buffer<Id>& labels) {
  const Index* const root = roots.data();
  const Id* const label = labels.data();
  const auto is_open = KOKKOS_LAMBDA(std::size_t v) { return root[v] == v && label[v] != 0; };
  return indices_where(device, roots.size(), is_open);
}

}  // namespace

void jump_labels(const Part& part, const std::vector<Id>& splitters, const Buffer<Id>& before,
                 const Buffer<Id>& now) {
  const Hooks kept = send_hooks(part, splitters, before, now);
  while (part.peers.max(climb(part, splitters, kept, kept.parents)) > 0) {
  }
  climb(part, splitters, kept, now);
}

void name_by_least(const Graph& graph, const Buffer<Id>& groups) {
  const Part& part = graph.part;
  const Device& device = part.device;
  const std::vector<Id>& splitters = graph.vertices.splitters;
  const Id* const id = graph.vertices.ids.data();
  Id* const group = groups.data();
  // A vertex whose id names its group sends nothing, as its own part keeps that group's least id.
  const auto follows = KOKKOS_LAMBDA(std::size_t v) { return group[v] != id[v]; };
  const Buffer<Index> followers = indices_where(device, groups.size(), follows);
  const Buffer<Id> labels = gather(device, group, followers);
  const Hooks kept = send_hooks(part, splitters, labels, gather(device, id, followers));
  climb(part, splitters, kept, labels);
  const ParentOf parent_of(kept);
  for_each(
      device, "qapx::graph::name_groups", groups.size(), KOKKOS_LAMBDA(std::size_t v) {
        if (!follows(v)) group[v] = parent_of(id[v]);
      });
  scatter(device, labels, followers.data(), group);
}

PointerJumping::PointerJumping(const Graph& graph, const Buffer<Index>& roots,
                               const Buffer<Id>& labels)
    : graph_(graph),
      labels_(labels),
      open_(open_roots(graph.part.device, roots, labels)),
      before_(gather(graph.part.device, labels.data(), open_)) {}

void PointerJumping::jump() {
  const Device& device = graph_.part.device;
  const Buffer<Id> now = gather(device, labels_.data(), open_);
  jump_labels(graph_.part, graph_.vertices.splitters, before_, now);
  scatter(device, now, open_.data(), labels_.data());
  before_ = now;
}

}  // namespace qapx::graph::detail
