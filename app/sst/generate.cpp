#include "qapx/app/sst/generate.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/generated.hpp"
#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/sst/synthetic.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/sst/csv_rows.hpp"
#include "qapx/io/sst/series.hpp"
#include "qapx/io/text/numeral.hpp"

namespace qapx::app {
namespace {

constexpr double kMostValues = 1e9;
constexpr double kMostHdf5Values = 1e8;  // That file is made in memory.

sst::Synthetic recipe_of(const Invocation& call, double most_values) {
  const auto number =
      call.arguments.size() == 2 ? io::parse_number(call.arguments[1]) : std::nullopt;
  const double rows = number ? to_double(*number) : 0;
  if (rows < 1 || rows != std::floor(rows)) {
    throw InputError("give a number of rows, as in: qapx generate series 2000");
  }
  const auto streams = static_cast<int>(count(call, "streams", sst::kMostStreams).value_or(1));
  if (rows * streams > most_values) {
    throw InputError("{:g} samples, but the limit for this format is {:g}", rows * streams,
                     most_values);
  }
  const double most_changes = std::min(rows - 1, 1e6);
  const double changes = amount(call, "changes", true).value_or(std::min(3.0, most_changes));
  if (changes > most_changes || changes != std::floor(changes)) {
    throw InputError("--changes {}: give a whole number from 0 to {}", changes, most_changes);
  }
  return {static_cast<std::int64_t>(rows), streams, static_cast<int>(changes),
          call.seed().value_or(1)};
}

void write_csv(const std::filesystem::path& path, const sst::Synthetic& series) {
  std::vector<std::string> names(series.streams, "value");
  for (int k = 0; series.streams > 1 && k < series.streams; ++k) names[k] += std::to_string(k + 1);
  io::Output output(path);
  std::string text = io::csv_header("row", names);
  const int piece = 1 + (1 << 16) / series.streams;
  for (sst::Rows rows; rows.first < series.rows; rows.first += piece) {
    rows.arrivals.resize(std::min<std::int64_t>(piece, series.rows - rows.first));
    rows.times.resize(rows.count());
    io::append_csv(text, rows, false, series.block(rows.first, rows.count()), true);
    output.write(text);
    text.clear();
  }
  output.close();
}

}  // namespace

void add_series_generator_options(po::options_description& options) {
  auto add = options.add_options();
  add("streams", po::value<std::string>()->value_name("K"), "of series: how many (1)");
  add("changes", po::value<std::string>()->value_name("C"), "of series: changes in each (3)");
}

void generate_series(const Invocation& call) {
  warn_of_unused(call, "series", {"streams", "changes", "seed"});
  const std::filesystem::path path = generated_file(call);
  const bool hdf5 = io::is_hdf5_name(path);
  const sst::Synthetic series = recipe_of(call, hdf5 ? kMostHdf5Values : kMostValues);

  const Stopwatch work;
  if (hdf5) {
    io::write_hdf5_series(path, series.block(0, series.rows), series.streams);
  } else {
    write_csv(path, series);
  }
  std::vector<std::int64_t> changes;
  for (int k = 1; k <= series.changes; ++k) changes.push_back(k * series.segment_rows());
  const std::string summary =
      fmt::format("{} x {} samples, {}", series.rows, series.streams,
                  changes.empty() ? "without a change"
                                  : fmt::format("changing every {} rows", series.segment_rows()));
  report_generated(call, path, summary,
                   {{"rows", series.rows},
                    {"streams", series.streams},
                    {"changes", changes},
                    {"seed", series.seed},
                    {"series_file", path.string()}},
                   work.seconds());
}

}  // namespace qapx::app
