#include "qapx/core/qap/model/detail/subproblem.hpp"

namespace qapx::qap::detail {
namespace {

Matrix<Cost> submatrix(const Matrix<Cost>& matrix, std::span<const int> rows,
                       std::span<const int> columns) {
  Matrix<Cost> result(static_cast<int>(rows.size()), static_cast<int>(columns.size()));
  for (int i = 0; i < result.rows(); ++i) {
    for (int j = 0; j < result.columns(); ++j) result(i, j) = matrix(rows[i], columns[j]);
  }
  return result;
}

}  // namespace

Permutation Subproblem::complete(std::span<const int> permutation) const {
  Permutation whole = pinned;
  for (int i = 0; i < problem.size(); ++i) whole[facilities[i]] = locations[permutation[i]];
  return whole;
}

Subproblem subproblem(const Problem& whole, std::span<const Pairing> pins) {
  Subproblem part;
  auto& [rest, facilities, locations, pinned] = part;
  pinned.assign(whole.size(), kNobody);
  for (const auto [facility, location] : pins) pinned[facility] = location;
  std::vector<int> fixed;
  for (int i = 0; i < whole.size(); ++i) (pinned[i] == kNobody ? facilities : fixed).push_back(i);
  locations = others(pinned, whole.size());

  const int n = static_cast<int>(locations.size());
  const bool has_linear = !whole.linear.empty();
  rest = {submatrix(whole.flow, facilities, facilities),
          submatrix(whole.distance, locations, locations),
          has_linear ? submatrix(whole.linear, facilities, locations) : Matrix<Cost>(n, n),
          whole.constant};
  std::vector<Cost> to_pin(n);
  std::vector<Cost> from_pin(n);
  for (const int pin : fixed) {
    const int site = pinned[pin];
    if (has_linear) rest.constant += whole.linear(pin, site);
    for (const int j : fixed) rest.constant += whole.flow(pin, j) * whole.distance(site, pinned[j]);
    for (int k = 0; k < n; ++k) {
      to_pin[k] = whole.distance(locations[k], site);
      from_pin[k] = whole.distance(site, locations[k]);
    }
    for (int i = 0; i < n; ++i) {
      const Cost sent = whole.flow(facilities[i], pin);
      const Cost received = whole.flow(pin, facilities[i]);
      if (sent == 0 && received == 0) continue;
      for (int k = 0; k < n; ++k) rest.linear(i, k) += sent * to_pin[k] + received * from_pin[k];
    }
  }
  return part;
}

std::vector<int> others(std::span<const int> taken, int count) {
  std::vector<bool> is_taken(count);
  for (const int index : taken) {
    if (index != kNobody) is_taken[index] = true;
  }
  std::vector<int> rest;
  for (int index = 0; index < count; ++index) {
    if (!is_taken[index]) rest.push_back(index);
  }
  return rest;
}

}  // namespace qapx::qap::detail
