// Scores on all ranks and devices. Rank 0 reads and writes; the channels are dealt out in turn.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "qapx/core/sst/detail/monitors.hpp"
#include "qapx/core/sst/rows.hpp"
#include "qapx/core/sst/scorer.hpp"
#include "qapx/parallel/device_set.hpp"
#include "qapx/parallel/sst/row_queue.hpp"

namespace qapx::parallel {

/// Takes rows and their scores, which are row-major with a column for each channel.
using DeliverScores = std::function<void(const sst::Rows&, std::vector<double>& scores)>;

/// The longest batch that keeps `parts` such devices busy for a fraction of a second.
int batch_rows(const DeviceTraits& device, int parts, const std::vector<sst::Channel>& channels);

/// Throws InputError unless a scorer's memory fits in half of `available` bytes.
void require_memory(std::size_t bytes, std::size_t available);

/// All members are collective.
class StreamDriver {
 public:
  /// `channels`, `sparse` and `detection` are those of rank 0. In sparse rows, NaN is no sample.
  StreamDriver(const Communicator& ranks, const DeviceSet& devices,
               std::vector<sst::Channel> channels, bool sparse = false,
               sst::Detection detection = sst::Detection::score_alone());

  /// The most rows that a batch may have.
  [[nodiscard]] int batch_rows() const { return batch_rows_; }

  /// Scores the rows of `queue` until it is closed. Only rank 0 uses the arguments.
  void follow(RowQueue* queue, const DeliverScores& deliver);

  /// The same for the rows that `take` gives, as RowQueue::take does. All ranks call
  /// `between_batches`, if it is set, equally often.
  void pull(const std::function<sst::Rows(double seconds)>& take, const DeliverScores& deliver,
            const std::function<void()>& between_batches = {});

 private:
  /// The channels of one device that have the same settings.
  struct Group {
    int slot;
    sst::Settings settings;
    std::vector<int> channels;
    std::unique_ptr<sst::Scorer> scorer = {};
    /// The indices in `channels` of those that have a monitor, which is the first of each stream.
    std::vector<int> monitored = {};
    std::unique_ptr<sst::detail::Monitors> monitors = {};
  };

  [[nodiscard]] std::vector<Group> groups_of(int rank, int slots) const;
  void add_monitors(double false_alarms, const std::vector<DeviceSlot>& slots,
                    std::vector<std::size_t> bytes);
  void submit(const sst::Rows& rows, int count);
  std::vector<double> collect(int count);
  std::vector<sst::Finding> collect_findings();

  const Communicator& ranks_;
  std::vector<sst::Channel> channels_;
  int batch_rows_ = 1;
  bool overlaps_;
  bool sparse_;
  bool monitored_ = false;
  std::vector<Group> own_;
  /// On rank 0, the groups of all ranks without their scorers, in the order of the scattered
  /// samples.
  std::vector<Group> all_;
};

}  // namespace qapx::parallel
