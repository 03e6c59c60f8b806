// The monitors of many streams on one device, as rows of samples arrive.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "qapx/core/sst/findings.hpp"
#include "qapx/core/sst/scorer.hpp"

namespace qapx::sst::detail {

struct MonitorShape {
  int streams = 1;
  int most_rows = 1;  ///< In one batch.
  /// The streams on all devices. Only this number affects how a stream is monitored, so the
  /// findings do not depend on how the streams are divided.
  int job_streams = 1;

  /// The samples that each monitor keeps.
  [[nodiscard]] int kept() const;
  [[nodiscard]] std::size_t bytes() const;
};

/// A finding depends on its stream's own samples alone, and not on the batches.
class Monitors {
 public:
  static std::unique_ptr<Monitors> make(const Device& device, Engine engine,
                                        const MonitorShape& shape, double false_alarms);

  Monitors() = default;
  Monitors(const Monitors&) = delete;
  Monitors& operator=(const Monitors&) = delete;
  virtual ~Monitors() = default;

  /// `samples` are the rows from `first_row` on, row-major, with NaN where a stream has none. `day`
  /// is as in Rows. On a GPU it returns before the findings. As many batches may be under way as in
  /// a Scorer.
  virtual void submit(std::span<const double> samples, std::int64_t first_row, int day) = 0;

  /// Waits for the oldest batch's findings, which are in no order. Their `channel` is the index of
  /// the stream in this object.
  virtual std::vector<Finding> collect() = 0;
};

/// Sorts them by row and channel, as Rows::findings requires.
inline void sort_findings(std::vector<Finding>& findings) {
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.row, finding.channel, finding.type, finding.kind);
  });
}

}  // namespace qapx::sst::detail
