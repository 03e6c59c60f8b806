// Pieces of the graph plans that release 0.1 offered. qapx itself uses NewsExchange, whose values
// stay on the device.
#pragma once

#include <algorithm>
#include <vector>

#include "qapx/core/graph/plans/detail/ghost_update.hpp"
#include "qapx/core/graph/plans/relax.hpp"

namespace qapx::graph::detail {

template <class P>
struct News {
  /// The position in the sender's halo at first, then in the sender's run for one receiver, and on
  /// arrival a local index.
  Index slot;
  ValueOf<P> value;
};

/// Sends the values that have changed since they were last sent, through host memory.
template <class P>
class GhostNews {
 public:
  /// At first the ghosts have no values.
  explicit GhostNews(const Graph& graph)
      : graph_(graph),
        halo_(graph.forward.halo),
        told_(graph.part.device, "qapx::graph::told",
              std::vector<ValueOf<P>>(halo_.sent.size(), P::identity())),
        items_(graph.part.device, "qapx::graph::news",
               std::max<std::size_t>(told_.size(), halo_.in.back())) {}

  /// Brings all ghosts up to date. Collective.
  void refresh(ValueOf<P>* values) {
    if (graph_.part.peers.count() == 1) return;
    GhostUpdate<ValueOf<P>> update(graph_, halo_);
    update.start(values);
    update.finish(values);
    pack(graph_.part.device, halo_, values, told_.data());
    graph_.part.device.fence();  // The copies read the update's buffers.
  }

  /// Returns the changed values of this part's ghosts, for the caller to store. Collective.
  std::vector<News<P>> exchange(const ValueOf<P>* values) {
    Peers& peers = graph_.part.peers;
    if (peers.count() == 1) return {};
    std::vector<News<P>> news = collect(values);
    Runs out(peers.count() + 1, 0);
    for (int q = 0; q < peers.count(); ++q) {
      std::size_t& end = out[q + 1] = out[q];
      for (; end < news.size() && news[end].slot < halo_.out[q + 1]; ++end) {
        news[end].slot -= halo_.out[q];
      }
    }
    const Runs in = peers.incoming(out);
    news = peers.exchange<News<P>>(news, out, in);
    for (int q = 0; q < peers.count(); ++q) {
      for (std::size_t i = in[q]; i < in[q + 1]; ++i) {
        const Index position = halo_.in[q] + news[i].slot;
        news[i].slot =
            graph_.vertices.room + (halo_.places.empty() ? position : halo_.places[position]);
      }
    }
    return news;
  }

  /// Copies the news to the device. The buffer is valid until the next exchange.
  Buffer<News<P>> upload(const std::vector<News<P>>& news) const {
    items_.write(news);
    return items_.first(news.size());
  }

  std::vector<News<P>> collect(const ValueOf<P>* values) {
    const Device& device = graph_.part.device;
    const Index* const sent = halo_.sent.data();
    ValueOf<P>* const told = told_.data();
    News<P>* const item = items_.data();
    const auto changed = KOKKOS_LAMBDA(std::size_t i) { return values[sent[i]] != told[i]; };
    const auto count = sum_of<std::size_t>(device, "qapx::graph::count", told_.size(), changed);
    if (count == 0) return {};
    select(
        device, "qapx::graph::collect_news", told_.size(), changed,
        KOKKOS_LAMBDA(std::size_t i, std::size_t at) {
          told[i] = values[sent[i]];
          item[at] = {static_cast<Index>(i), told[i]};
        });
    return items_.read(0, count);
  }

 private:
  const Graph& graph_;
  const Halo& halo_;
  Buffer<ValueOf<P>> told_;
  Buffer<News<P>> items_;
};

template <class P>
struct TellRoot {
  static constexpr int kSums = 1;

  P program;
  const Index* roots;
  ValueOf<P>* values;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index v, ValueOf<P> offer, double* sums) const {
    if (improve(program, values + roots[v], offer)) sums[0] += 1;
  }
};

}  // namespace qapx::graph::detail
