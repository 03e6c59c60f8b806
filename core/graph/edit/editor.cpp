#include "qapx/core/graph/edit/editor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "qapx/core/error.hpp"

namespace qapx::graph {
namespace {

using Kind = Update::Kind;

/// The distinct arcs that a batch names.
struct TouchedArcs {
  std::vector<ArcEdit> arcs;
  /// For each update, the positions in `arcs` of its arc and of the reverse.
  std::vector<std::size_t> places;

  /// Unless `paired`, the reverse gets the same position as the arc itself.
  TouchedArcs(std::span<const Update> updates, bool paired) : places(2 * updates.size()) {
    struct Mention {
      Id source;
      Id target;
      std::size_t slot;
    };
    std::vector<Mention> mentions;
    mentions.reserve(places.size());
    for (std::size_t u = 0; u < updates.size(); ++u) {
      if (updates[u].kind == Kind::vertex) continue;
      mentions.push_back({updates[u].source, updates[u].target, 2 * u});
      if (paired) mentions.push_back({updates[u].target, updates[u].source, 2 * u + 1});
    }
    const auto ends = [](const auto& arc) { return std::pair(arc.source, arc.target); };
    std::ranges::sort(mentions, {}, ends);
    arcs.reserve(mentions.size());
    for (const Mention& mention : mentions) {
      if (arcs.empty() || ends(arcs.back()) != ends(mention)) {
        arcs.push_back({mention.source, mention.target});
      }
      places[mention.slot] = arcs.size() - 1;
      if (!paired) places[mention.slot + 1] = arcs.size() - 1;
    }
  }
};

/// Gives two opposite arcs the weights of Needs::mutual.
void count_directions(double& along, double& against) {
  const double edges = along > 0 && against > 0 ? 2 : 1;
  if (along > 0) along = edges;
  if (against > 0) against = edges;
}

}  // namespace

Needs Editor::needs(Needs of_algorithm) {
  of_algorithm.pull = of_algorithm.push = of_algorithm.origins = true;
  return of_algorithm;
}

Editor::Editor(Graph& graph, Directory& directory, const Needs& needs, bool weighted)
    : graph_(graph),
      directory_(directory),
      origins_(needs.symmetric && !graph.undirected),
      mutual_(origins_ && needs.mutual) {
  graph.weighted = graph.weighted || weighted;
  if (mutual_ && graph.weighted) {
    throw InputError(
        "this algorithm adds up the weights of both directions, so it can follow updates only if "
        "the graph is undirected or has no weights");
  }
  const bool stored = graph.weighted || origins_;
  graph.part.require((stored ? 50.0 : 20.0) * graph.forward.arcs * (graph.backward ? 2 : 1),
                     "room for updates");
  const Index old_room = graph.vertices.room;
  make_room(old_room);
  forward_.emplace(graph.part, graph.vertices, directory_, graph.forward, old_room, stored);
  if (graph.backward) {
    backward_.emplace(graph.part, graph.vertices, directory_, *graph.backward, old_room, stored);
  }
}

void Editor::make_room(std::size_t vertices) {
  Vertices& own = graph_.vertices;
  own.room = roomy(vertices);
  own.ids = with_room(graph_.part.device, own.ids, own.room);
  own.rising = with_room(graph_.part.device, own.rising, own.room);
}

void Editor::add_vertices(std::span<const Update> updates, Changes& changes) {
  std::set<Id> fresh;
  const auto note = [&](Id id) {
    if (directory_.owner(id) == graph_.part.peers.self() && !directory_.find(id)) fresh.insert(id);
  };
  for (const Update& update : updates) {
    if (update.kind != Kind::erase) note(update.source);
    if (update.kind == Kind::insert) note(update.target);
  }
  changes.old_vertices = graph_.vertices.size();
  const Index old_room = graph_.vertices.room;
  if (changes.old_vertices + fresh.size() > old_room) {
    make_room(changes.old_vertices + fresh.size());
    forward_.value().regrow(old_room);
    if (backward_) backward_->regrow(old_room);
  }
  directory_.add({fresh.begin(), fresh.end()}, graph_.vertices);
}

/// Applies the updates in order to the present weights of their arcs, and returns the net changes.
std::vector<ArcEdit> Editor::net_edits(std::span<const Update> updates, UpdateCounts& counts) {
  TouchedArcs touched(updates, graph_.undirected || origins_);
  std::vector<ArcEdit> arcs = std::move(touched.arcs);
  forward_.value().look_up(arcs);
  for (ArcEdit& arc : arcs) arc.after = arc.before;

  for (std::size_t u = 0; u < updates.size(); ++u) {
    const Update& update = updates[u];
    if (update.kind == Kind::vertex) continue;
    double& along = arcs[touched.places[2 * u]].after;
    double& against = arcs[touched.places[2 * u + 1]].after;
    const bool there = origins_ ? along > 0 : along != kAbsent;
    const int loop = update.source == update.target ? 1 : 0;
    if (update.kind == Kind::insert) {
      const double weight = graph_.weighted ? update.weight : 1;
      counts.inserted += there ? 0 : 1;
      counts.reweighted += there && graph_.weighted && along != weight ? 1 : 0;
      graph_.counts.loops += there ? 0 : loop;
      against = origins_ ? std::max(against, 0.0) : weight;
      along = weight;
    } else if (there) {
      ++counts.deleted;
      graph_.counts.loops -= loop;
      along = 0;
      if (!origins_ || against == 0) along = against = kAbsent;
    } else {
      ++counts.missing;
    }
    if (mutual_) count_directions(along, against);
  }
  std::erase_if(arcs, [](const ArcEdit& arc) { return arc.after == arc.before; });
  return arcs;
}

Changes Editor::apply(std::span<const Update> updates) {
  Changes changes;
  add_vertices(updates, changes);
  std::vector<ArcEdit> arcs = net_edits(updates, changes.counts);
  changes.arcs = forward_.value().apply(arcs);
  bool renumbered = forward_.value().renumbered();
  if (backward_) {
    for (ArcEdit& arc : arcs) std::swap(arc.source, arc.target);
    backward_->apply(arcs);
    renumbered = backward_->renumbered() || renumbered;
  }

  std::array<double, 4> sums{1.0 * graph_.vertices.size(), 1.0 * graph_.forward.arcs,
                             1.0 * graph_.forward.ghosts(), renumbered ? 1.0 : 0.0};
  graph_.part.peers.sum(sums);
  Counts& counts = graph_.counts;
  changes.counts.new_vertices = std::llround(sums[0]) - counts.vertices;
  changes.renumbered = sums[3] > 0;
  counts.vertices += changes.counts.new_vertices;
  counts.edges += changes.counts.inserted - changes.counts.deleted;
  counts.entries += changes.counts.inserted - changes.counts.deleted;
  counts.arcs = std::llround(sums[1]);
  counts.ghosts = std::llround(sums[2]);
  return changes;
}

}  // namespace qapx::graph
