// The scores of streams that share their settings, as rows of samples arrive.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/sst/settings.hpp"

namespace qapx::sst {

enum class Engine {
  device,  ///< Teams on a GPU, and else vectors on the back end's threads.
  core,    ///< Vectors on the calling thread, which need not be one that Kokkos knows.
  teams,   ///< Teams on any back end.
};

struct ScorerShape {
  int streams = 1;
  int most_rows = 1;  ///< In one batch.
  Settings longest;   ///< No batch has a longer span.

  /// The rows in the ring buffer, which holds the history and the batches under way.
  [[nodiscard]] std::size_t ring_rows() const;
  /// About what a scorer allocates for its streams.
  [[nodiscard]] std::size_t bytes() const;
};

/// It keeps the history where it computes, so each sample travels once. A score depends on its
/// own samples alone: not on the batches, nor on the other streams.
class Scorer {
 public:
  /// Batches that may be submitted and not yet collected. The samples of one travel to a GPU while
  /// the other's kernels run.
  static constexpr int kDepth = 2;

  static std::unique_ptr<Scorer> make(const Device& device, Engine engine,
                                      const ScorerShape& shape);

  Scorer() = default;
  Scorer(const Scorer&) = delete;
  Scorer& operator=(const Scorer&) = delete;
  virtual ~Scorer() = default;

  /// `samples` are the next rows, row-major and finite. On a GPU it returns before the scores.
  virtual void submit(std::span<const double> samples, const Settings& settings) = 0;

  /// Waits for the oldest batch's scores. They are NaN in the rows before the window has filled.
  virtual std::vector<double> collect() = 0;
};

}  // namespace qapx::sst
