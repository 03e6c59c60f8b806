// This folder keeps what earlier releases offered and qapx itself does not call.
#include "qapx/core/graph/shortcut.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "qapx/core/portable/random.hpp"

namespace qapx::graph {
namespace {

struct Hook {
  Id label;
  Id parent;
};

/// Each label's parent is kept by the part that its hash names.
using Parents = std::unordered_map<Id, Id>;

/// Groups the hooks by the part that keeps their label, and leaves only the least parent of each.
Runs address(const Peers& peers, std::vector<Hook>& hooks) {
  const auto keeper = [&](const Hook& hook) { return mix(hook.label) % peers.count(); };
  std::ranges::sort(hooks, {},
                    [&](const Hook& h) { return std::tuple(keeper(h), h.label, h.parent); });
  hooks.erase(std::ranges::unique(hooks, {}, &Hook::label).begin(), hooks.end());
  Runs runs(peers.count() + 1, 0);
  for (const Hook& hook : hooks) ++runs[keeper(hook) + 1];
  std::partial_sum(runs.begin(), runs.end(), runs.begin());
  return runs;
}

/// The parent of each of the labels in `wanted`, or else the label itself.
Parents ask(Peers& peers, const Parents& kept, std::vector<Hook> wanted) {
  const Runs out = address(peers, wanted);
  const Runs in = peers.incoming(out);
  std::vector<Hook> asked = peers.exchange<Hook>(wanted, out, in);
  for (Hook& hook : asked) {
    const auto known = kept.find(hook.label);
    hook.parent = known == kept.end() ? hook.label : known->second;
  }
  Parents answers;
  for (const Hook& hook : peers.exchange<Hook>(asked, in, out)) answers[hook.label] = hook.parent;
  return answers;
}

}  // namespace

void shortcut(Peers& peers, std::span<const Id> before, std::span<Id> now) {
  std::vector<Hook> hooks;
  for (std::size_t v = 0; v < now.size(); ++v) {
    if (now[v] != before[v]) hooks.push_back({before[v], now[v]});
  }
  const Runs out = address(peers, hooks);
  Parents kept;
  for (const Hook& hook : peers.exchange<Hook>(hooks, out, peers.incoming(out))) {
    Id& parent = kept.try_emplace(hook.label, hook.parent).first->second;
    parent = std::min(parent, hook.parent);
  }
  for (double moved = 1; peers.sum(moved) > 0;) {
    hooks.clear();
    for (const auto& [label, parent] : kept) hooks.push_back({parent, 0});
    const Parents grandparents = ask(peers, kept, hooks);
    moved = 0;
    for (auto& [label, parent] : kept) {
      const Id above = grandparents.at(parent);
      moved += std::exchange(parent, above) != above ? 1 : 0;
    }
  }
  hooks.clear();
  for (const Id label : now) {
    if (hooks.empty() || hooks.back().label != label) hooks.push_back({label, 0});
  }
  const Parents ends = ask(peers, kept, hooks);
  for (Id& label : now) label = ends.at(label);
}

}  // namespace qapx::graph
