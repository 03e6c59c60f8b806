// Programs that rank vertices. Their residuals are L1 changes.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "qapx/core/graph/program.hpp"

namespace qapx::graph {

/// As in LDBC Graphalytics: the rank of sinks is spread over all vertices.
template <class Real>
struct PageRank {
  using Value = Real;
  static constexpr Traits kTraits{.weighted = true, .forgets = true};
  static constexpr int kSums = 2;  // The change, and the rank of sinks.

  double damping;
  double uniform;  ///< One over the number of vertices.
  double teleport = 0;

  QAPX_INLINE Real start(Vertex) const { return uniform; }
  static Real restore(std::span<const double> row) { return row[0]; }
  QAPX_INLINE static Real send(Vertex v, Real rank) {
    return v.out_weight() > 0 ? rank / v.out_weight() : 0;
  }
  QAPX_INLINE static Real combine2(double weight, Real share) { return Real(weight) * share; }
  QAPX_INLINE static Real identity() { return 0; }
  QAPX_INLINE static Real combineAll(Real a, Real b) { return a + b; }
  QAPX_INLINE Real assign(Vertex, Real, Real sum) const { return teleport + damping * sum; }

  QAPX_INLINE static void tally(Vertex v, Real old, Real now, double* sums) {
    sums[0] += std::fabs(now - old);
    sums[1] += v.out_weight() > 0 ? 0 : now;
  }
  void advance(const double* sums) { teleport = (1 - damping + damping * sums[1]) * uniform; }
};

/// Random walks with restart, from N sources at once. A walk that meets a sink restarts.
template <class Real, int N>
struct Restarts {
  using Value = Lanes<Real, N>;
  static constexpr Traits kTraits{.weighted = true, .forgets = true};
  static constexpr int kSums = 2 * N;  // The changes, and then the chances of being at a sink.

  double damping;
  Lanes<Id, N> sources;
  Lanes<double, N> restart{};

  QAPX_INLINE Value start(Vertex v) const {
    return Value::each([&](int k) { return v.id() == sources.at[k]; });
  }
  static Value restore(std::span<const double> row) {
    Value value;
    for (std::size_t k = 0; k < N; ++k) value.at[k] = row[std::min(k, row.size() - 1)];
    return value;
  }
  QAPX_INLINE static Value send(Vertex v, const Value& chance) {
    const double part = v.out_weight() > 0 ? 1 / v.out_weight() : 0;
    return Value::each([&](int k) { return chance.at[k] * part; });
  }
  QAPX_INLINE static Value combine2(double weight, const Value& share) {
    return Value::each([&](int k) { return Real(weight) * share.at[k]; });
  }
  QAPX_INLINE static Value identity() { return {}; }
  QAPX_INLINE static Value combineAll(const Value& a, const Value& b) {
    return Value::each([&](int k) { return a.at[k] + b.at[k]; });
  }
  QAPX_INLINE Value assign(Vertex v, const Value&, const Value& sum) const {
    return Value::each(
        [&](int k) { return damping * sum.at[k] + (v.id() == sources.at[k] ? restart.at[k] : 0); });
  }

  QAPX_INLINE static void tally(Vertex v, const Value& old, const Value& now, double* sums) {
    QAPX_UNROLL
    for (int k = 0; k < N; ++k) {
      sums[k] += std::fabs(now.at[k] - old.at[k]);
      sums[N + k] += v.out_weight() > 0 ? 0 : now.at[k];
    }
  }
  void advance(const double* sums) {
    for (int k = 0; k < N; ++k) restart.at[k] = 1 - damping + damping * sums[N + k];
  }
  static double residual(const double* sums) { return *std::max_element(sums, sums + N); }
};

/// Kleinberg's hubs and authorities, each adding up to 1. An iteration is a step along the arcs,
/// for the authorities, and one against them, for the hubs.
template <class Real>
struct Hits {
  struct Value {
    Real authority;
    Real hub;
  };
  static constexpr Traits kTraits{.weighted = true, .both_ways = true};
  static constexpr int kSums = 2;  // The change, and what the next step's scores will add up to.

  double uniform;
  bool hubs_turn = true;  // The start counts as a turn of the hubs.
  double scale = 0;
  double authority_change = 0;
  double change = 0;

  QAPX_INLINE Value start(Vertex) const { return {Real(uniform), Real(uniform)}; }
  static Value restore(std::span<const double> row) { return {Real(row[0]), Real(row[1])}; }
  QAPX_INLINE Real send(Vertex, Value scores) const {
    return hubs_turn ? scores.hub : scores.authority;
  }
  QAPX_INLINE static Real combine2(double weight, Real score) { return Real(weight) * score; }
  QAPX_INLINE static Real identity() { return 0; }
  QAPX_INLINE static Real combineAll(Real a, Real b) { return a + b; }
  QAPX_INLINE Value assign(Vertex, Value old, Real sum) const {
    const auto score = static_cast<Real>(scale * sum);
    return hubs_turn ? Value{old.authority, score} : Value{score, old.hub};
  }

  QAPX_INLINE void tally(Vertex v, Value old, Value now, double* sums) const {
    sums[0] += std::fabs(send(v, now) - send(v, old));
    sums[1] += send(v, now) * v.out_weight();
  }
  void advance(const double* sums) {
    (hubs_turn ? change : authority_change) = sums[0];
    scale = sums[1] > 0 ? 1 / sums[1] : 0;
    hubs_turn = !hubs_turn;
  }
  double residual(const double*) const { return std::max(change, authority_change); }
};

}  // namespace qapx::graph
