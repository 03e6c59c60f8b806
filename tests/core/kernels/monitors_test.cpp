// The monitors of many streams, against one stream alone on the calling thread.
#include "qapx/core/sst/detail/monitors.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "qapx/core/sst/synthetic.hpp"

namespace qapx::sst::detail {
namespace {

constexpr int kMonitoredStreams = 50;  // Enough for a GPU to take them.
constexpr int kMonitoredRows = 1500;

/// Cuts the rows into batches of random sizes up to `most_rows`, with two under way.
std::vector<Finding> findings_of(std::span<const double> samples, int streams, Engine engine,
                                 int most_rows) {
  const auto monitors = Monitors::make(Device(), engine, {streams, most_rows, streams}, 1e-4);
  Random random(most_rows);
  std::vector<Finding> findings;
  const auto collect = [&] {
    std::ranges::copy(monitors->collect(), std::back_inserter(findings));
  };
  const auto rows = static_cast<int>(samples.size() / streams);
  for (int row = 0, count = 0; row < rows; row += count) {
    count = std::min(rows - row, 1 + static_cast<int>(random.unit() * most_rows));
    monitors->submit(samples.subspan(row * streams, count * streams), row, 0);
    if (row > 0) collect();
  }
  collect();
  sort_findings(findings);
  return findings;
}

TEST(Monitors, FindInEachStreamWhatItShowsAlone) {
  std::vector<double> samples =
      Synthetic{kMonitoredRows, kMonitoredStreams, 1}.block(0, kMonitoredRows);
  for (std::size_t k = 0; k < samples.size(); k += 7) samples[k] = std::nan("");

  std::vector<Finding> expected;
  for (int stream = 0; stream < kMonitoredStreams; ++stream) {
    std::vector<double> own;
    std::vector<std::int64_t> rows;
    for (int row = 0; row < kMonitoredRows; ++row) {
      if (std::isnan(samples[row * kMonitoredStreams + stream])) continue;
      own.push_back(samples[row * kMonitoredStreams + stream]);
      rows.push_back(row);
    }
    bool found_change = false;
    for (Finding finding : findings_of(own, 1, Engine::core, kMonitoredRows)) {
      finding.channel = stream;
      finding.row = rows[finding.row];
      finding.onset = rows[finding.onset];
      expected.push_back(finding);
      found_change |=
          finding.type == Finding::Type::alarm && finding.row >= 750 && finding.row < 800;
    }
    EXPECT_TRUE(found_change) << stream;
  }
  sort_findings(expected);

  for (const auto& [engine, most_rows] : {std::pair{Engine::device, 3}, {Engine::teams, 400}}) {
    const std::vector<Finding> found = findings_of(samples, kMonitoredStreams, engine, most_rows);
    ASSERT_EQ(found.size(), expected.size());
    const auto identity = [](const Finding& f) {
      return std::tuple(f.type, f.kind, f.channel, f.row, f.onset);
    };
    for (std::size_t k = 0; k < found.size(); ++k) {
      ASSERT_EQ(identity(found[k]), identity(expected[k])) << k;
      EXPECT_NEAR(found[k].size, expected[k].size, 1e-6);
    }
  }
}

}  // namespace
}  // namespace qapx::sst::detail
