#include "qapx/parallel/graph/excerpt.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>

namespace qapx::parallel {
namespace {

using graph::Graph;
using graph::Id;
using graph::Index;
using graph::Offset;
using Yields = graph::Algorithm::Yields;

/// For each local index, own or ghost, its place in the excerpt.
using Places = std::vector<std::int8_t>;
constexpr std::int8_t kLeftOut = -1;
static_assert(kExcerptVertices <= std::numeric_limits<std::int8_t>::max());

struct Arc {
  int source;
  int target;
};

template <class T>
std::vector<T> read(const Graph& graph, const T* on_device, std::size_t count) {
  std::vector<T> values(count);
  if (count == 0) return values;
  graph.part.device.copy_to_host(values.data(), on_device, count * sizeof(T));
  graph.part.device.fence();
  return values;
}

/// By local index.
std::vector<double> degrees_of(const Graph& graph) {
  if (!graph.forward.in) return graph.forward.out_weights.read();
  std::vector<double> degrees(graph.vertices.size());
  for (const graph::Block& block : graph.forward.blocks) {
    const std::vector<Offset> offsets = read(graph, block.rows.offsets, degrees.size());
    const std::vector<Offset> ends = read(graph, block.rows.ends, degrees.size());
    for (std::size_t v = 0; v < degrees.size(); ++v) degrees[v] += ends[v] - offsets[v];
  }
  return degrees;
}

/// Owners tell each part which of its ghosts have a place.
void place_ghosts(const Graph& graph, Places& places) {
  struct Notice {
    std::size_t position;  ///< Among the ghosts that the receiver has from the sender.
    std::int8_t place;
  };
  Peers& peers = graph.part.peers;
  const graph::Halo& halo = graph.forward.halo;
  const std::vector<Index> sent = read(graph, halo.sent.data(), halo.sent.size());
  std::vector<Notice> notices;
  Runs out{0};
  for (int q = 0; q < peers.count(); ++q) {
    for (std::size_t i = halo.out[q]; i < halo.out[q + 1]; ++i) {
      if (places[sent[i]] != kLeftOut) notices.push_back({i - halo.out[q], places[sent[i]]});
    }
    out.push_back(notices.size());
  }
  const Runs in = peers.incoming(out);
  notices = peers.exchange<Notice>(notices, out, in);
  for (int q = 0; q < peers.count(); ++q) {
    for (std::size_t i = in[q]; i < in[q + 1]; ++i) {
      const std::size_t arrival = halo.in[q] + notices[i].position;
      const std::size_t ghost = halo.places.empty() ? arrival : halo.places[arrival];
      places[graph.vertices.room + ghost] = notices[i].place;
    }
  }
}

/// The arcs between placed vertices that end in this part. Only their rows leave the device.
std::vector<Arc> own_arcs(const Graph& graph, const Places& places) {
  std::vector<Arc> arcs;
  const auto scan = [&](const graph::Rows& rows, Index count, bool by_target) {
    for (Index row = 0; row < count; ++row) {
      if (places[row] == kLeftOut) continue;
      const Offset first = read(graph, rows.offsets + row, 1).front();
      const Offset end = read(graph, rows.ends + row, 1).front();
      for (const Index column : read(graph, rows.columns + first, end - first)) {
        if (places[column] == kLeftOut) continue;
        arcs.push_back(by_target ? Arc{places[column], places[row]}
                                 : Arc{places[row], places[column]});
      }
    }
  };
  const graph::Matrix& matrix = graph.forward;
  for (const graph::Block& block : matrix.blocks) scan(block.rows, graph.vertices.size(), true);
  if (!matrix.in) scan(matrix.out.value().rows(), matrix.slots, false);
  return arcs;
}

}  // namespace

struct Excerpter::Candidate {
  double importance;
  double degree;
  Id id;
  double value;
  Id group;

  /// Whether it is the more important.
  bool operator<(const Candidate& other) const {
    return std::tie(other.importance, other.degree, id) < std::tie(importance, degree, other.id);
  }
};

graph::Outlet Excerpter::tap(graph::Outlet outlet) {
  column_.reset();
  groups_.reset();
  const auto keeping_first = [](auto& kept, auto pass_on) {
    return [&kept, pass_on = std::move(pass_on)](const auto& values) {
      if (!kept) kept = values;
      pass_on(values);
    };
  };
  outlet.column = keeping_first(column_, std::move(outlet.column));
  outlet.groups = keeping_first(groups_, std::move(outlet.groups));
  return outlet;
}

/// The same on all parts.
std::vector<Excerpter::Candidate> Excerpter::choose() const {
  const std::vector<Id>& ids = directory_.rising_ids();
  const std::vector<Index> indices = read(graph_, graph_.vertices.rising.data(), ids.size());
  const std::vector<double> degrees = degrees_of(graph_);
  const std::vector<double> values = column_ ? column_->read() : std::vector<double>(ids.size());
  const std::vector<Id> groups = groups_ ? groups_->read() : ids;
  std::vector<Candidate> best;
  const auto offer = [&](const Candidate& candidate) {
    if (best.size() == kExcerptVertices && !(candidate < best.back())) return;
    best.insert(std::upper_bound(best.begin(), best.end(), candidate), candidate);
    best.resize(std::min(best.size(), kExcerptVertices));
  };
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const double value = values[i];
    double importance = 0;
    if (is_ranked(algorithm_.yields)) importance = value;
    if (algorithm_.yields == Yields::distances) importance = -value;
    if (std::isnan(importance)) importance = -std::numeric_limits<double>::infinity();
    offer({importance, degrees[indices[i]], ids[i], value, groups[i]});
  }
  return graph_.part.peers.top_k(std::move(best), kExcerptVertices, std::less());
}

GraphExcerpt Excerpter::take() const {
  const Stopwatch clock;
  Peers& peers = graph_.part.peers;
  const std::vector<Candidate> chosen = choose();
  Places places(graph_.forward.slots, kLeftOut);
  std::vector<Id> named;  // Each vertex, and then its group.
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (const auto v = directory_.find(chosen[i].id)) places[*v] = static_cast<std::int8_t>(i);
    if (peers.self() == 0) named.insert(named.end(), {chosen[i].id, chosen[i].group});
  }
  if (peers.count() > 1) place_ghosts(graph_, places);

  const std::vector<Arc> arcs = peers.gather(own_arcs(graph_, places));
  const std::vector<std::string> labels = names_.spell(named);

  GraphExcerpt excerpt;
  if (peers.self() != 0) return excerpt;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    excerpt.vertices.push_back({chosen[i].id, labels[2 * i], chosen[i].degree, {}, {}});
    if (column_) excerpt.vertices.back().value = chosen[i].value;
    if (groups_) excerpt.vertices.back().group = labels[2 * i + 1];
  }
  excerpt.directed = !graph_.undirected && !algorithm_.needs.symmetric;
  for (const auto [source, target] : arcs) {
    if (excerpt.directed ? source != target : source < target) {
      excerpt.arcs.emplace_back(source, target);
    }
  }
  std::ranges::sort(excerpt.arcs);
  excerpt.seconds = clock.seconds();
  return excerpt;
}

}  // namespace qapx::parallel
