#include "qapx/parallel/sst/driver.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "qapx/core/error.hpp"
#include "qapx/core/sst/detail/hold.hpp"
#include "qapx/core/sst/detail/sparse_scorer.hpp"
#include "qapx/core/sst/simd/loops.hpp"

namespace qapx::parallel {

int batch_rows(const DeviceTraits& device, int parts, const std::vector<sst::Channel>& channels) {
  constexpr double kMostScores = 1 << 17;
  const double units = static_cast<double>(parts) * device.units;
  const auto count = static_cast<double>(channels.size());
  double work = 0;
  for (const sst::Channel& channel : channels) work += sst::work_of(channel.settings);
  const bool in_lanes = channels.front().settings.method == sst::Method::ika;
  const double filling = std::ceil(units * (in_lanes ? sst::kMostLanes : 1) / count);
  const double lasting = std::min(units * 2e9 / work, parts * kMostScores / count);
  return static_cast<int>(std::max(filling, lasting));
}

void require_memory(std::size_t bytes, std::size_t available) {
  if (bytes <= available / 2) return;
  throw InputError(
      "these streams and windows need {:.3g} GB on a device that has {:.3g} GB, of which half may "
      "be used; give shorter windows, fewer streams or more devices",
      static_cast<double>(bytes) / 1e9, static_cast<double>(available) / 1e9);
}

StreamDriver::StreamDriver(const Communicator& ranks, const DeviceSet& devices,
                           std::vector<sst::Channel> channels, bool sparse,
                           sst::Detection detection)
    : ranks_(ranks), channels_(std::move(channels)), overlaps_(backend_is_gpu()), sparse_(sparse) {
  const std::vector<DeviceSlot>& slots = devices.slots();
  const auto slot_count = static_cast<int>(slots.size());
  ranks.broadcast_resized(channels_);
  const int parts = std::min(ranks.size() * slot_count, static_cast<int>(channels_.size()));
  batch_rows_ = parallel::batch_rows(slots.front().device.traits(), parts, channels_);
  ranks.broadcast(batch_rows_);
  ranks.broadcast(sparse_);
  ranks.broadcast(detection);
  monitored_ = detection.monitored();
  for (int rank = 0; ranks.is_root() && rank < ranks.size(); ++rank) {
    std::ranges::move(groups_of(rank, slot_count), std::back_inserter(all_));
  }
  own_ = groups_of(ranks.rank(), slot_count);
  ranks.agree([&] {
    std::vector<std::size_t> bytes(slots.size());
    for (Group& group : own_) {
      const sst::ScorerShape shape{static_cast<int>(group.channels.size()), batch_rows_,
                                   group.settings};
      require_memory(bytes[group.slot] += shape.bytes(), slots[group.slot].memory);
      const auto make = sparse_ ? sst::detail::make_sparse_scorer : sst::Scorer::make;
      group.scorer = make(slots[group.slot].device, sst::Engine::device, shape);
    }
    if (monitored_) add_monitors(detection.false_alarms, slots, bytes);
  });
}

void StreamDriver::add_monitors(double false_alarms, const std::vector<DeviceSlot>& slots,
                                std::vector<std::size_t> bytes) {
  std::unordered_map<int, int> first_channels;
  for (int c = 0; c < std::ssize(channels_); ++c) first_channels.emplace(channels_[c].stream, c);
  for (Group& group : own_) {
    for (int k = 0; k < std::ssize(group.channels); ++k) {
      const int channel = group.channels[k];
      if (first_channels.at(channels_[channel].stream) == channel) group.monitored.push_back(k);
    }
    if (group.monitored.empty()) continue;
    const sst::detail::MonitorShape shape{static_cast<int>(group.monitored.size()), batch_rows_,
                                          static_cast<int>(first_channels.size())};
    require_memory(bytes[group.slot] += shape.bytes(), slots[group.slot].memory);
    group.monitors = sst::detail::Monitors::make(slots[group.slot].device, sst::Engine::device,
                                                 shape, false_alarms);
  }
}

std::vector<StreamDriver::Group> StreamDriver::groups_of(int rank, int slots) const {
  // The channels are dealt out in the order of their windows, so that every device gets its share
  // of the long ones.
  std::vector<int> order(channels_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int c) { return channels_[c].settings.window; });
  std::vector<Group> groups;
  for (int slot = 0; slot < slots; ++slot) {
    for (int k = slot * ranks_.size() + rank; k < std::ssize(order); k += slots * ranks_.size()) {
      const sst::Settings& settings = channels_[order[k]].settings;
      if (groups.empty() || groups.back().slot != slot || groups.back().settings != settings) {
        groups.push_back({slot, settings, {}});
      }
      groups.back().channels.push_back(order[k]);
    }
  }
  return groups;
}

void StreamDriver::submit(const sst::Rows& rows, int count) {
  const std::size_t width = rows.values.size() / count;
  std::vector<double> samples;
  samples.reserve(ranks_.is_root() ? count * channels_.size() : 0);
  for (const Group& group : all_) {
    for (int row = 0; row < count; ++row) {
      for (const int channel : group.channels) {
        samples.push_back(rows.values[row * width + channels_[channel].stream]);
      }
    }
  }
  std::size_t own = 0;
  for (const Group& group : own_) own += count * group.channels.size();
  if (ranks_.size() > 1) samples = ranks_.scatter<double>(samples, own);

  std::span<double> rest = samples;
  for (const Group& group : own_) {
    const std::span<double> block = rest.first(count * group.channels.size());
    rest = rest.subspan(block.size());
    if (group.monitors && group.monitored.size() == group.channels.size()) {
      group.monitors->submit(block, rows.first, rows.day);
    } else if (group.monitors) {
      std::vector<double> some;
      for (std::size_t start = 0; start < block.size(); start += group.channels.size()) {
        for (const int k : group.monitored) some.push_back(block[start + k]);
      }
      group.monitors->submit(some, rows.first, rows.day);
    }
    if (!sparse_) sst::detail::zero_missing(block);
    group.scorer->submit(block, group.settings);
  }
}

std::vector<sst::Finding> StreamDriver::collect_findings() {
  std::vector<sst::Finding> findings;
  for (const Group& group : own_) {
    if (!group.monitors) continue;
    for (sst::Finding finding : group.monitors->collect()) {
      finding.channel = group.channels[group.monitored[finding.channel]];
      findings.push_back(finding);
    }
  }
  if (ranks_.size() > 1) findings = ranks_.gather(findings);
  sst::detail::sort_findings(findings);
  return findings;
}

std::vector<double> StreamDriver::collect(int count) {
  std::vector<double> joined;
  for (const Group& group : own_) {
    const std::vector<double> scores = group.scorer->collect();
    joined.insert(joined.end(), scores.begin(), scores.end());
  }
  if (ranks_.size() > 1) joined = ranks_.gather(joined);

  std::vector<double> scores(joined.size());
  auto next = joined.begin();
  for (const Group& group : all_) {
    for (int row = 0; row < count; ++row) {
      for (const int channel : group.channels) scores[row * channels_.size() + channel] = *next++;
    }
  }
  return scores;
}

void StreamDriver::follow(RowQueue* queue, const DeliverScores& deliver) {
  pull([queue](double seconds) { return queue->take(seconds); }, deliver);
}

void StreamDriver::pull(const std::function<sst::Rows(double seconds)>& take,
                        const DeliverScores& deliver,
                        const std::function<void()>& between_batches) {
  constexpr double kPatienceSeconds = 0.1;
  struct Header {
    std::int64_t first;
    int count;
    int day;
    bool last;
  };
  struct Scored {
    sst::Rows rows;
    std::vector<double> scores;
  };
  std::deque<std::pair<int, sst::Rows>> under_way;
  // A scored batch is delivered only after the next has been submitted, so that the GPU works while
  // rank 0 writes.
  std::optional<Scored> scored;
  const auto deliver_scored = [&] {
    if (scored && ranks_.is_root()) deliver(scored->rows, scored->scores);
    scored.reset();
  };
  for (Header header{}; !header.last;) {
    if (between_batches) between_batches();
    // A batch is left running only while the next one is at hand.
    sst::Rows rows;
    if (ranks_.is_root()) rows = take(under_way.empty() ? kPatienceSeconds : 0);
    header = {rows.first, rows.count(), rows.day, rows.last};
    ranks_.broadcast(header);
    rows.first = header.first;
    rows.day = header.day;
    if (header.count > 0) {
      submit(rows, header.count);
      under_way.emplace_back(header.count, std::move(rows));
    }
    deliver_scored();
    const int left = overlaps_ && header.count > 0 && !header.last ? sst::Scorer::kDepth - 1 : 0;
    for (; std::ssize(under_way) > left; under_way.pop_front()) {
      auto& [count, oldest] = under_way.front();
      std::vector<double> scores = collect(count);
      if (monitored_) oldest.findings = collect_findings();
      scored = {std::move(oldest), std::move(scores)};
      if (left == 0) deliver_scored();
    }
  }
}

}  // namespace qapx::parallel
