#include "qapx/parallel/graph/results.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "qapx/core/graph/detail/groups.hpp"
#include "qapx/core/graph/digest.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/parallel/detail/pass_values.hpp"

namespace qapx::parallel {
namespace {

using graph::GroupSize;
using graph::Id;
using Yields = graph::Algorithm::Yields;

constexpr std::size_t kTop = 10;
constexpr std::size_t kPieceValues = std::size_t{1} << 18;

constexpr auto kBetter = [](const auto& a, const auto& b) {
  return a.score != b.score ? a.score > b.score : a.id < b.id;
};

/// Gives part 0 the values of part `from`. Only those two call.
template <class T>
std::vector<T> hand_over(Peers& peers, int from, std::span<const T> values) {
  return detail::pass_values(peers, from, 0, values);
}

std::vector<std::string> hand_over(Peers& peers, int from, std::span<const std::string> texts) {
  const PackedTexts packed = PackedTexts::of(texts);
  return PackedTexts{hand_over<std::size_t>(peers, from, packed.lengths),
                     hand_over<char>(peers, from, packed.bytes)}
      .unpack();
}

/// `piece` gives this part's values for `count` rows from `first` on.
template <class Name, class Piece>
void stream_pieces(Peers& peers, std::span<const Name> names, std::size_t width, const Piece& piece,
                   const std::function<void(const GraphRows&)>& take) {
  const std::size_t most = std::max<std::size_t>(1, kPieceValues / width);
  const std::vector<std::size_t> sizes = peers.all_gather(names.size());
  for (int part = 0; part < peers.count(); ++part) {
    if (peers.self() != 0 && peers.self() != part) continue;
    for (std::size_t first = 0; first < sizes[part]; first += most) {
      const std::size_t count = peers.self() == part ? std::min(most, sizes[part] - first) : 0;
      const std::size_t own_first = count > 0 ? first : 0;
      const auto own = piece(own_first, count);
      const auto vertices = hand_over(peers, part, names.subspan(own_first, count));
      const auto values = hand_over(peers, part, std::span(own));
      if (peers.self() == 0) take({std::span(vertices), std::span(values)});
    }
  }
}

template <class T>
auto slices_of(const std::vector<T>& values) {
  return [&values](std::size_t first, std::size_t count) {
    return std::span(values).subspan(first, count);
  };
}

/// Appends `size`, or adds it to the last entry if that is of the same group.
void append(std::vector<GroupSize>& sizes, GroupSize size) {
  if (sizes.empty() || sizes.back().group != size.group) sizes.push_back({size.group, 0});
  sizes.back().members += size.members;
}

template <class Order>
std::vector<GroupSize> merged(std::vector<GroupSize> sizes, const Order& order) {
  std::ranges::sort(sizes, {}, order);
  std::vector<GroupSize> result;
  for (const GroupSize& size : sizes) append(result, size);
  return result;
}

}  // namespace

GraphResults::GraphResults(const graph::Graph& graph, const Names& names, std::span<const Id> ids,
                           Yields yields, bool keep)
    : graph_(graph),
      peers_(graph.part.peers),
      names_(names),
      ids_(ids),
      yields_(yields),
      keep_(keep) {}

graph::Outlet GraphResults::outlet() {
  return {[this](const Buffer<double>& column) { add(column); },
          [this](const Buffer<Id>& groups) {
            groups_ = groups;
            column_count_ = 1;
          },
          [this](std::vector<double> pairs) { own_.neighbourhood = std::move(pairs); }};
}

void GraphResults::add(const Buffer<double>& column) {
  const Device& device = graph_.part.device;
  if (yields_ == Yields::distances) {
    const graph::Reach reach = graph::reach_of(device, column);
    own_.reached += reach.count;
    own_.greatest = std::max(own_.greatest, reach.greatest);
    own_.sum += reach.sum;
  } else if (is_ranked(yields_) && column_count_ == 0) {
    for (const graph::Leader& leader : graph::leaders_of(device, column, kTop)) {
      top_.push_back({leader.score, ids_[leader.position]});
    }
  }
  ++column_count_;
  fetch_latest();
  if (keep_) latest_ = column;
}

void GraphResults::fetch_latest() {
  if (latest_) columns_.push_back(latest_->read());
  latest_.reset();
}

/// Each group is counted by one part, which the hash of its id chooses.
void GraphResults::count_groups(GraphSummary& summary) const {
  const auto counter = [&](const GroupSize& size) { return mix(size.group) % peers_.count(); };
  graph::GroupCensus census = graph::census_of(graph_, groups_.value());
  const std::vector<GroupSize> others =
      merged(std::move(census.others),
             [&](const GroupSize& size) { return std::pair(counter(size), size.group); });
  Runs out;
  for (int q = 0; q <= peers_.count(); ++q) {
    out.push_back(std::ranges::lower_bound(others, Id{1} * q, {}, counter) - others.begin());
  }
  std::int64_t largest = 0;
  for (const GroupSize& size :
       merged(peers_.exchange<GroupSize>(others, out, peers_.incoming(out)), &GroupSize::group)) {
    largest = std::max(largest, size.members);
  }
  summary.groups = std::llround(peers_.sum(census.founders));
  summary.largest_group = std::min(graph_.counts.vertices, 1 + peers_.max(largest));
}

GraphSummary GraphResults::summarise() const {
  GraphSummary summary = own_;
  summary.reached = std::llround(peers_.sum(own_.reached));
  summary.sum = peers_.sum(own_.sum);
  summary.greatest = peers_.max(own_.greatest);
  if (yields_ == Yields::groups) count_groups(summary);
  if (yields_ == Yields::communities) {
    const graph::detail::GroupCount count = graph::detail::count_groups(graph_, groups_.value());
    summary.groups = count.groups;
    summary.largest_group = count.largest;
  }

  const std::vector<Scored> top = peers_.top_k(top_, kTop, kBetter);
  std::vector<Id> ids;
  ids.reserve(top.size());
  for (const Scored& scored : top) ids.push_back(scored.id);
  const std::vector<std::string> spelt = names_.spell(ids);
  for (std::size_t i = 0; i < top.size(); ++i) summary.top.push_back({spelt[i], top[i].score});
  return summary;
}

void GraphResults::stream(const std::function<void(const GraphRows&)>& take) {
  fetch_latest();
  const std::vector<Id> group_ids = groups_ ? groups_->read() : std::vector<Id>();
  const auto row_major = [&](std::size_t first, std::size_t count) {
    std::vector<double> values;
    values.reserve(count * columns_.size());
    for (std::size_t row = first; row < first + count; ++row) {
      for (const std::vector<double>& column : columns_) values.push_back(column[row]);
    }
    return values;
  };
  const auto with = [&](auto names, const auto& groups) {
    if (names_vertices(yields_)) return stream_pieces(peers_, names, 1, slices_of(groups), take);
    stream_pieces(peers_, names, columns_.size(), row_major, take);
  };
  if (!names_.labelled()) return with(ids_, group_ids);
  const std::vector<std::string> labels = names_.spell(ids_);
  with(std::span(labels), names_.spell(group_ids));
}

}  // namespace qapx::parallel
