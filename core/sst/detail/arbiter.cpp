#include "qapx/core/sst/detail/arbiter.hpp"

namespace qapx::sst::detail {

std::vector<Alarm> Arbiter::judge(const Rows& rows, std::span<const Channel> channels,
                                  std::span<const Alarm> of_scores) {
  // A monitor names most changes within so many rows of the score's alarm.
  constexpr int kWait = 32;
  streams_.resize(rows.values.size() / rows.count());
  if (kinds_.has(Kind::sst)) waiting_.insert(waiting_.end(), of_scores.begin(), of_scores.end());

  std::vector<Alarm> alarms;
  auto finding = rows.findings.begin();
  for (std::int64_t row = rows.first; row < rows.first + rows.count(); ++row) {
    for (; finding != rows.findings.end() && finding->row == row; ++finding) {
      Stream& stream = streams_[channels[finding->channel].stream];
      if (finding->type == Finding::Type::suspicion) stream.last_suspicion = row;
      if (finding->type != Finding::Type::alarm) continue;
      stream.last_alarm = row;
      if (!kinds_.has(finding->kind)) continue;
      alarms.push_back({finding->channel, row, finding->onset, finding->evidence,
                        finding->threshold, finding->kind, finding->size});
    }
    for (; !waiting_.empty() && waiting_.front().row + kWait <= row; waiting_.pop_front()) {
      Alarm& alarm = waiting_.front();
      const auto& [number, settings] = channels[alarm.channel];
      Stream& stream = streams_[number];
      const bool explained = stream.last_alarm >= alarm.onset - settings.span();
      if (explained || stream.last_suspicion < alarm.onset) continue;
      stream.last_alarm = alarm.row = row;
      alarms.push_back(alarm);
    }
  }
  return alarms;
}

}  // namespace qapx::sst::detail
