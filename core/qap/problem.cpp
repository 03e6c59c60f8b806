#include "qapx/core/qap/problem.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/error.hpp"
#include "qapx/core/portable/random.hpp"

namespace qapx::qap {
namespace {

struct Magnitudes {
  long double largest = 0;
  long double sum = 0;
  long double sum_of_squares = 0;
};

Magnitudes magnitudes(std::span<const Cost> values) {
  // A block of small entries sums exactly in 64 bits, which is several times faster.
  constexpr std::size_t kBlock = 4096;
  constexpr std::uint64_t kSmall = 1 << 25;
  Magnitudes result;
  for (std::size_t first = 0; first < values.size(); first += kBlock) {
    const std::span block = values.subspan(first, std::min(kBlock, values.size() - first));
    const auto add_up = [&]<class Sum>(Sum sum, Sum squares) {
      std::uint64_t largest = 0;
      for (const Cost value : block) {
        const std::uint64_t magnitude = value < 0 ? 0 - static_cast<std::uint64_t>(value) : value;
        largest = std::max(largest, magnitude);
        sum += magnitude;
        squares += static_cast<Sum>(magnitude) * magnitude;
      }
      return Magnitudes{static_cast<long double>(largest), static_cast<long double>(sum),
                        static_cast<long double>(squares)};
    };
    const Magnitudes part = add_up(std::uint64_t{0}, std::uint64_t{0});
    const long double largest = std::max(result.largest, part.largest);
    result = part.largest < kSmall
                 ? Magnitudes{0, result.sum + part.sum, result.sum_of_squares + part.sum_of_squares}
                 : add_up(result.sum, result.sum_of_squares);
    result.largest = largest;
  }
  return result;
}

long double cost_bound(const Problem& problem, const Magnitudes& flow, const Magnitudes& distance) {
  // A permutation pairs each flow with one distance, so Hoelder's inequality applies three ways.
  long double bound = std::min({flow.sum * distance.largest, flow.largest * distance.sum,
                                std::sqrt(flow.sum_of_squares * distance.sum_of_squares)});
  for (int i = 0; i < problem.linear.rows(); ++i) {
    bound += magnitudes(problem.linear.row(i)).largest;
  }
  return bound + std::abs(static_cast<long double>(problem.constant));
}

}  // namespace

Cost cost(const Problem& problem, std::span<const int> permutation) {
  Cost total = problem.constant;
  for (int i = 0; i < problem.size(); ++i) {
    if (!problem.linear.empty()) total += problem.linear(i, permutation[i]);
    for (int j = 0; j < problem.size(); ++j) {
      total += problem.flow(i, j) * problem.distance(permutation[i], permutation[j]);
    }
  }
  return total;
}

long double cost_bound(const Problem& problem) {
  return cost_bound(problem, magnitudes(problem.flow.values()),
                    magnitudes(problem.distance.values()));
}

void validate(const Problem& problem) {
  const int n = problem.size();
  if (n > kMaxSize) throw InputError("size {} is beyond the limit of {}", n, kMaxSize);
  const auto fits = [n](const Matrix<Cost>& m) { return m.rows() == n && m.columns() == n; };
  if (!fits(problem.flow) || !fits(problem.distance) ||
      !(problem.linear.empty() || fits(problem.linear))) {
    throw InputError("flow, distance and linear costs must be square matrices of one size");
  }
  const Magnitudes flow = magnitudes(problem.flow.values());
  const Magnitudes distance = magnitudes(problem.distance.values());
  const long double bound =
      std::max({cost_bound(problem, flow, distance), flow.largest, distance.largest});
  if (bound > kMaxCost) {
    throw InputError(
        "costs may reach {:.2e} and overflow 64-bit arithmetic (the limit is {:.2e}); "
        "give the flows or the distances in a larger unit",
        bound, static_cast<double>(kMaxCost));
  }
}

std::uint64_t fingerprint(const Problem& problem) {
  std::uint64_t hash = subkey(problem.size(), problem.constant);
  for (const auto* matrix : {&problem.flow, &problem.distance, &problem.linear}) {
    for (const Cost value : matrix->values()) hash = subkey(hash, value);
  }
  return hash;
}

bool is_permutation(std::span<const int> values) {
  std::vector<bool> seen(values.size());
  for (const int value : values) {
    if (value < 0 || value >= std::ssize(values) || seen[value]) return false;
    seen[value] = true;
  }
  return true;
}

}  // namespace qapx::qap
