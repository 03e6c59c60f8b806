#include "qapx/core/qap/search/model.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/model/detail/symmetry.hpp"

namespace qapx::qap {
namespace {

Span span_of(std::span<const Cost> values) {
  if (values.empty()) return {};
  Span span{values.front(), values.front()};
  for (const Cost value : values) span = {std::min(span.low, value), std::max(span.high, value)};
  return span;
}

/// Moves the diagonals' share into the linear term, and each row's least entry into the constant.
void fold_diagonals(Model& model) {
  const int n = model.size();
  for (int i = 0; i < n && model.linear.empty(); ++i) {
    if (model.flow(i, i) != 0) model.linear = Matrix<Cost>(n, n);
  }
  std::vector<Cost> own_distance(n);
  for (int l = 0; l < n; ++l) own_distance[l] = model.distance(l, l);
  for (int i = 0; i < model.linear.rows(); ++i) {
    for (int l = 0; l < n; ++l) model.linear(i, l) += model.flow(i, i) * own_distance[l];
    const Cost low = span_of(model.linear.row(i)).low;
    for (int l = 0; l < n; ++l) model.linear(i, l) -= low;
    model.constant += low;
  }
  for (int i = 0; i < n; ++i) model.flow(i, i) = model.distance(i, i) = 0;
  if (span_of(model.linear.values()).high == 0) model.linear = {};
}

void choose_terms(Model& model) {
  const bool flow_symmetric = detail::is_symmetric(model.flow);
  const bool distance_symmetric = detail::is_symmetric(model.distance);
  model.features.symmetric = flow_symmetric && distance_symmetric;
  if (model.features.symmetric && model.linear.empty()) {
    model.unit = 2;
  } else if (flow_symmetric) {
    detail::add_transpose(model.distance);
  } else if (distance_symmetric) {
    detail::add_transpose(model.flow);
  } else {
    model.terms = 2;
  }
}

/// Entry k is the greatest k-th largest magnitude of any row, or of any column.
std::vector<double> envelope(const Matrix<Cost>& m, bool columns) {
  std::vector<double> top(m.rows());
  std::vector<double> line(m.rows());
  for (int i = 0; i < m.rows(); ++i) {
    for (int j = 0; j < m.rows(); ++j) {
      line[j] = std::abs(static_cast<double>(columns ? m(j, i) : m(i, j)));
    }
    std::sort(line.begin(), line.end(), std::greater{});
    for (int j = 0; j < m.rows(); ++j) top[j] = std::max(top[j], line[j]);
  }
  return top;
}

/// By the rearrangement inequality no facility's share of the cost exceeds the product of the
/// envelopes.
bool is_narrow(const Model& model) {
  const double flow = model.flow_span.magnitude();
  const double distance = model.distance_span.magnitude();
  if (std::max(flow, distance) > std::numeric_limits<std::int32_t>::max()) return false;

  const double shares = model.shares_of_swap();
  const double room = 0x1p30 - 2 * span_of(model.linear.values()).magnitude();
  if (shares * model.terms * model.size() * flow * distance < room) return true;
  if (shares * flow * distance >= room) return false;  // The envelopes begin with these.
  double share = 0;
  for (int term = 0; term < model.terms; ++term) {
    const std::vector<double> a = envelope(model.flow, term == 1);
    const std::vector<double> b = envelope(model.distance, term == 1);
    for (int k = 0; k < model.size(); ++k) share += a[k] * b[k];
  }
  return shares * share < room;
}

bool are_twins(const Model& model, int i, int j) {
  const Matrix<Cost>& a = model.flow;
  for (int k = 0; k < model.size(); ++k) {
    if (!model.linear.empty() && model.linear(i, k) != model.linear(j, k)) return false;
    if (k != i && k != j && (a(i, k) != a(j, k) || a(k, i) != a(k, j))) return false;
  }
  return a(i, j) == a(j, i);
}

void find_twins(Model& model) {
  // Twins' rows differ only at each other's columns, so a linear hash rejects most pairs at once.
  const int n = model.size();
  std::vector<std::uint64_t> weight(n);
  std::vector<std::uint64_t> hash(n);
  for (int k = 0; k < n; ++k) weight[k] = subkey(0, k);
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n; ++k) hash[i] += weight[k] * model.flow(i, k);
  }
  std::vector<int> members(n);
  model.twin.resize(n);
  for (int i = 0; i < n; ++i) {
    const auto matches = [&](int j) {
      return members[j] > 0 &&
             hash[i] - weight[j] * model.flow(i, j) == hash[j] - weight[i] * model.flow(i, j) &&
             are_twins(model, i, j);
    };
    int first = 0;
    while (first < i && !matches(first)) ++first;
    model.twin[i] = first;
    model.useful_swaps += i - members[first]++;
  }
}

void measure(const Matrix<Cost>& m, Features& features) {
  double sum = 0;
  double squares = 0;
  double nonzero = 0;
  for (const Cost value : m.values()) {
    const double magnitude = std::abs(static_cast<double>(value));
    sum += magnitude;
    squares += magnitude * magnitude;
    nonzero += value != 0 ? 1 : 0;
  }
  if (sum == 0) return;
  const double count = static_cast<double>(m.rows()) * (m.rows() - 1);
  const double variation = std::sqrt(std::max(0.0, squares * count / (sum * sum) - 1));
  features.dominance = std::max(features.dominance, variation);
  features.density = std::min(features.density, nonzero / count);
}

}  // namespace

Model::Model(const Problem& problem)
    : flow(problem.flow),
      distance(problem.distance),
      linear(problem.linear),
      constant(problem.constant) {
  fold_diagonals(*this);
  choose_terms(*this);
  flow_span = span_of(flow.values());
  distance_span = span_of(distance.values());
  // If one matrix is zero the other plays no part, and must not widen the types.
  if (flow_span.width() == 0 || distance_span.width() == 0) {
    flow = distance = Matrix<Cost>(size(), size());
    flow_span = distance_span = {};
  }
  narrow = is_narrow(*this);
  find_twins(*this);
  features.size = size();
  measure(flow, features);
  measure(distance, features);
}

Cost Model::from_problem(Cost cost) const {
  const Cost shifted = std::clamp(cost, -2 * kMaxCost, 2 * kMaxCost) - constant;
  return shifted / unit - (shifted % unit < 0 ? 1 : 0);
}

}  // namespace qapx::qap
