#include "qapx/core/qap/search/detail/coarse.hpp"

#include <algorithm>
#include <cmath>

namespace qapx::qap::detail {
namespace {

Cost rounded(Cost value, double factor) { return std::llrint(factor * static_cast<double>(value)); }

bool keeps_values_apart(const Matrix<Cost>& matrix, double factor) {
  std::vector<Cost> values(matrix.values().begin(), matrix.values().end());
  std::ranges::sort(values);
  int before = 1;
  int after = 1;
  for (std::size_t k = 1; k < values.size(); ++k) {
    if (values[k] == values[k - 1]) continue;
    ++before;
    if (rounded(values[k], factor) != rounded(values[k - 1], factor)) ++after;
  }
  return 4 * after >= 3 * before;
}

}  // namespace

void coarsen(Model& model) {
  const double flow = model.flow_span.magnitude();
  const double distance = model.distance_span.magnitude();
  if (model.narrow || flow == 0) return;

  // Both matrices get the same greatest entry, the largest for which no swap changes the cost by
  // 2^30. A swap changes at most `products` products, and two entries of the linear term.
  const double products = model.shares_of_swap() * model.terms * model.size();
  const double linear =
      model.linear.empty() ? 0 : static_cast<double>(std::ranges::max(model.linear.values()));
  const double top = std::floor(std::sqrt(0x1p30 / (products + 2 * linear / flow / distance))) - 1;
  const double flow_factor = top / flow;
  const double distance_factor = top / distance;
  if (top < 1 || !keeps_values_apart(model.flow, flow_factor) ||
      !keeps_values_apart(model.distance, distance_factor)) {
    return;
  }

  const auto scale = [](Matrix<Cost>& matrix, Span& span, double factor) {
    for (Cost& value : matrix.values()) value = rounded(value, factor);
    span = {rounded(span.low, factor), rounded(span.high, factor)};
  };
  scale(model.flow, model.flow_span, flow_factor);
  scale(model.distance, model.distance_span, distance_factor);
  for (Cost& value : model.linear.values()) value = rounded(value, flow_factor * distance_factor);
  model.narrow = true;
}

}  // namespace qapx::qap::detail
