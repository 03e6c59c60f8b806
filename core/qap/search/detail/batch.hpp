// Tabu searches of many problems of one size, all in one launch.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "qapx/core/qap/search/params.hpp"

namespace qapx::qap::detail {

struct BatchRequest {
  /// Each has two useful swaps or more, and all are narrow or all are not.
  std::span<const Model* const> models;
  /// Each problem's index in the caller's batch. With the seed, it keys the problem's random
  /// numbers.
  std::span<const std::int64_t> numbers;
  std::uint64_t seed;
  int searches;             ///< For each problem.
  std::int64_t iterations;  ///< For each search.
  int threads;              ///< Host threads that lay out the tables.
};

class BatchSearch {
 public:
  BatchSearch() = default;
  BatchSearch(const BatchSearch&) = delete;
  BatchSearch& operator=(const BatchSearch&) = delete;
  virtual ~BatchSearch() = default;

  /// Gives each search up to `steps` iterations, and returns whether any has more to do.
  virtual bool advance(int steps) = 0;

  /// The best permutation of each problem, after at least one `advance`.
  [[nodiscard]] virtual std::vector<Permutation> best() const = 0;
};

/// An upper bound on the device memory that one problem takes.
std::size_t batch_bytes(int n, int searches);

std::unique_ptr<BatchSearch> make_batch_search(const Device& device, const BatchRequest& request);

}  // namespace qapx::qap::detail
