#include "qapx/core/sst/alarms.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace qapx::sst {

bool Threshold::exceeded_by(double score, const Settings& settings, double deviations) {
  // The scores of noise fall in proportion to the window, which may change while a stream runs.
  const double root = std::sqrt(score * settings.window);
  const bool above = root > limit_;
  const bool raised = above && muted_ == 0;
  // After an alarm, the next is muted until the change has left the present's matrix and the score
  // has fallen halfway back to its mean.
  const bool lingers = muted_ > 0 && root > (limit_ + mean_) / 2;
  muted_ = raised ? settings.length() : std::max(lingers ? 1 : 0, muted_ - 1);
  rise_ = root > (2 * mean_ + limit_) / 3 ? std::min(rise_ + 1, settings.span()) : 0;
  above_ = std::clamp(above_ + (above ? 1 : -1), 0, 2 * settings.span());

  // Scores are learnt clipped at the limit, so that one change does not hide the next. Scores that
  // stay above it for long are learnt in full, as the new normal.
  const double counted = above_ > settings.span() ? root : std::min(root, limit_);
  newest_ = {newest_.count + 1, newest_.sum + counted, newest_.squares + counted * counted};
  if (newest_.count >= std::max(1, settings.window / 4)) learn(settings, deviations);
  return raised;
}

void Threshold::learn(const Settings& settings, double deviations) {
  constexpr double kMemoryWindows = 50;
  constexpr double kRoundingError = 1e-10;  // The rounding error of a score.
  const double kept = 1 - waiting_.count / (kMemoryWindows * settings.window);
  learnt_ = {kept * learnt_.count + waiting_.count, kept * learnt_.sum + waiting_.sum,
             kept * learnt_.squares + waiting_.squares};
  waiting_ = std::exchange(newest_, {});
  if (learnt_.count < settings.window) return;

  mean_ = learnt_.sum / learnt_.count;
  const double spread = std::sqrt(std::max(0.0, learnt_.squares / learnt_.count - mean_ * mean_));
  // Neighbouring scores share most samples, so a window of them is about one observation.
  const double doubt = 1 + 2 * settings.window / learnt_.count;
  limit_ = mean_ + deviations * doubt * std::max(spread, mean_ / 4) +
           std::sqrt(kRoundingError * settings.window);
}

std::vector<Alarm> Detector::examine(const Rows& rows, std::span<const Channel> channels,
                                     std::span<double> scores) {
  std::vector<Alarm> alarms = examine_scores(rows, channels, scores);
  if (!detection_.monitored()) return alarms;
  for (const Finding& finding : rows.findings) {
    if (finding.type == Finding::Type::period) states_[finding.channel].period = finding.size;
  }
  return arbiter_.judge(rows, channels, alarms);
}

std::vector<Alarm> Detector::examine_scores(const Rows& rows, std::span<const Channel> channels,
                                            std::span<double> scores) {
  std::vector<Alarm> alarms;
  const std::size_t width = rows.values.size() / rows.count();
  for (int row = 0; row < rows.count(); ++row) {
    for (int c = 0; c < std::ssize(channels); ++c) {
      const Settings& settings = channels[c].settings;
      State& state = states_[c];
      double& score = scores[row * channels.size() + c];
      const bool absent = std::isnan(rows.values[row * width + channels[c].stream]);
      state.sparse = state.sparse || (absent && state.samples > 0);
      if (absent || ++state.samples < settings.span()) {
        score = std::numeric_limits<double>::quiet_NaN();
        continue;
      }
      ++scored_;
      const double level = state.threshold.level(settings);
      state.armed = state.armed || std::isfinite(level);
      const bool raised = state.threshold.exceeded_by(score, settings, deviations_);
      const std::int64_t at = rows.first + row;
      const int rise = state.threshold.rise();
      if (rise <= 1) state.rise_row = at;
      if (!raised) continue;
      const std::int64_t onset = state.sparse ? state.rise_row : at + 1 - rise;
      alarms.push_back({c, at, onset, score, level, Kind::sst, score});
    }
  }
  return alarms;
}

std::vector<double> Detector::periods(std::span<const Channel> channels) const {
  std::vector<double> periods;
  for (std::size_t c = 0; c < channels.size(); ++c) {
    const std::size_t stream = channels[c].stream;
    periods.resize(std::max(periods.size(), stream + 1));
    periods[stream] = std::max(periods[stream], states_[c].period);
  }
  return periods;
}

std::vector<int> Detector::unarmed() const {
  constexpr int kMonitorSamples = 48;  // A monitor needs so many to call a value novel.
  std::vector<int> channels;
  for (int c = 0; c < std::ssize(states_); ++c) {
    const State& state = states_[c];
    if (!state.armed && !(detection_.monitored() && state.samples >= kMonitorSamples))
      channels.push_back(c);
  }
  return channels;
}

}  // namespace qapx::sst
