#include "qapx/parallel/sst/detail/segments.hpp"

#include <cmath>

#include "qapx/core/detail/threads.hpp"
#include "qapx/core/sst/detail/segmentation.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::parallel::detail {
namespace {

std::vector<std::int64_t> segment_rows(std::span<const double> column, int day) {
  std::vector<double> samples;
  std::vector<std::int64_t> rows;
  for (std::int64_t row = 0; row < std::ssize(column); ++row) {
    if (!std::isfinite(column[row])) continue;
    samples.push_back(column[row]);
    rows.push_back(row);
  }
  std::vector<std::int64_t> starts;
  for (const std::size_t start : sst::detail::segment_starts(std::move(samples), day)) {
    starts.push_back(rows[start]);
  }
  return starts;
}

}  // namespace

std::vector<std::vector<std::int64_t>> segment_streams(const Communicator& ranks,
                                                       std::span<const double> samples, int streams,
                                                       int day) {
  std::size_t rows = ranks.is_root() ? samples.size() / streams : 0;
  ranks.broadcast(rows);
  ranks.broadcast(streams);
  ranks.broadcast(day);
  const auto first_of = [&](int rank) { return std::size_t{1} * streams * rank / ranks.size(); };
  const std::size_t first = first_of(ranks.rank());
  const std::size_t own = first_of(ranks.rank() + 1) - first;

  std::vector<double> columns(ranks.is_root() ? samples.size() : 0);
  for (std::size_t k = 0; k < columns.size(); ++k)
    columns[k % streams * rows + k / streams] = samples[k];
  if (ranks.size() > 1) columns = ranks.scatter<double>(columns, own * rows);

  std::vector<std::vector<std::int64_t>> found(own);
  const int threads = io_threads(ranks);
  ranks.agree([&] {
    qapx::detail::on_threads(threads, own, [&](std::size_t k) {
      found[k] = segment_rows(std::span(columns).subspan(k * rows, rows), day);
    });
  });

  struct Start {
    std::size_t stream;
    std::int64_t row;
  };
  std::vector<Start> starts;
  for (std::size_t k = 0; k < own; ++k) {
    for (const std::int64_t row : found[k]) starts.push_back({first + k, row});
  }
  std::vector<std::vector<std::int64_t>> all(ranks.is_root() ? streams : 0);
  for (const auto [stream, row] : ranks.gather(starts)) all[stream].push_back(row);
  return all;
}

}  // namespace qapx::parallel::detail
