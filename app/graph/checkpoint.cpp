#include "qapx/app/graph/checkpoint.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/io/log/detail/checkpoint_pieces.hpp"

namespace qapx::app {
namespace {

constexpr std::int64_t kLayout = 1;
constexpr const char* kValues = "values";

GraphCheckpoint::Arrays arrays_of(const parallel::GraphOutline& outline) {
  return {{"finished", {outline.finished}},
          {"unconverged", {outline.converged ? 0 : 1}},
          {"residual", {std::bit_cast<std::int64_t>(outline.residual)}},
          {"iterations", {outline.iterations}},
          {"columns", {static_cast<std::int64_t>(outline.columns)}}};
}

std::vector<std::int64_t> bits_of(std::span<const double> values) {
  std::vector<std::int64_t> bits(values.size());
  std::ranges::transform(values, bits.begin(),
                         [](double value) { return std::bit_cast<std::int64_t>(value); });
  return bits;
}

}  // namespace

GraphCheckpoint::GraphCheckpoint(const GraphOptions& options) : options_(options) {
  identity_.workload = options.updates ? "graph-stream" : "graph";
  if (!options.resume) return;
  reader_ = std::make_shared<io::detail::CheckpointReader>(*options.resume, kValues);
  resumed_ = reader_->head();
  if (resumed_->workload != identity_.workload) {
    throw InputError("{} is a checkpoint of another workload, not of a graph job {} updates",
                     *options.resume, options.updates ? "with" : "without");
  }
  if (saved("layout") != kLayout) throw InputError("{} is from a newer release", *options.resume);
  length_ = reader_->length();
  if (length_ == 0) reader_.reset();
}

std::string GraphCheckpoint::identify(const parallel::BuiltGraph& built, const JobRecord& job) {
  identity_.fingerprint = built.counts.fingerprint;
  identity_.settings = job.parameters;
  identity_.settings["algorithm"] = job.algorithm;
  identity_.settings["iterations"] = std::to_string(job.iteration_limit);
  vertices_ = built.counts.vertices;
  if (!resumed_) return "";
  const std::int64_t columns = saved("columns");
  const bool fits =
      saved("finished") <= columns && saved("finished") >= 0 && length_ == columns * vertices_;
  if (fits && resumed_->fingerprint == identity_.fingerprint &&
      resumed_->settings == identity_.settings) {
    return "";
  }
  return fmt::format("{} is a checkpoint of another graph, algorithm or setting",
                     options_.resume.value_or(""));
}

std::int64_t GraphCheckpoint::saved(const char* name) const {
  if (!resumed_ || !resumed_->arrays.contains(name)) return 0;
  const std::vector<std::int64_t>& values = resumed_->arrays.at(name);
  return values.empty() ? 0 : values.front();
}

parallel::GraphOutline GraphCheckpoint::outline() const {
  return {{saved("finished"), saved("unconverged") == 0, std::bit_cast<double>(saved("residual")),
           saved("iterations")},
          static_cast<std::size_t>(saved("columns"))};
}

void GraphCheckpoint::read_values(std::span<double> values) const {
  if (!reader_) throw InputError("{} has no more values", options_.resume.value_or(""));
  std::vector<std::int64_t> bits(values.size());
  reader_->read(bits);
  std::ranges::transform(bits, values.begin(),
                         [](std::int64_t word) { return std::bit_cast<double>(word); });
}

parallel::GraphProgress GraphCheckpoint::progress() const {
  const parallel::GraphOutline saved = outline();
  parallel::GraphProgress progress{saved, std::vector<std::vector<double>>(saved.columns)};
  if (!reader_) return progress;
  reader_->rewind();
  for (std::vector<double>& column : progress.columns) {
    column.resize(length_ / saved.columns);
    read_values(column);
  }
  return progress;
}

io::Checkpoint GraphCheckpoint::with_identity(Arrays arrays) const {
  io::Checkpoint checkpoint = identity_;
  checkpoint.arrays = std::move(arrays);
  checkpoint.arrays["layout"] = {kLayout};
  return checkpoint;
}

void GraphCheckpoint::save(Arrays arrays, Writes& writes) const {
  if (!options_.checkpoint) return;
  writes.attempt(
      [&] { io::write_checkpoint(*options_.checkpoint, with_identity(std::move(arrays))); });
}

void GraphCheckpoint::save(const parallel::GraphProgress& progress, Writes& writes) const {
  Arrays arrays = arrays_of({progress, progress.columns.size()});
  std::vector<std::int64_t>& values = arrays[kValues];
  for (const std::vector<double>& column : progress.columns) {
    std::ranges::copy(bits_of(column), std::back_inserter(values));
  }
  save(std::move(arrays), writes);
}

parallel::ProgressStore GraphCheckpoint::store(Writes& writes) {
  // A failed write removes the unfinished file, and the rest of that checkpoint is dropped.
  const auto writer = std::make_shared<std::optional<io::detail::CheckpointWriter>>();
  return {[this] { return outline(); },
          [this, left = length_](std::span<double> piece) mutable {
            read_values(piece);
            left -= piece.size();
            // An open file would keep its disk space after the next checkpoint has replaced it.
            if (left == 0) reader_.reset();
          },
          [this, writer, &writes](const parallel::GraphOutline& outline) {
            return options_.checkpoint && writes.attempt([&] {
              writer->emplace(*options_.checkpoint, with_identity(arrays_of(outline)), kValues,
                              outline.columns * vertices_);
            });
          },
          [writer, &writes](std::span<const double> piece) {
            if (*writer && !writes.attempt([&] { (*writer)->append(bits_of(piece)); }))
              writer->reset();
          },
          [writer, &writes] {
            if (*writer) writes.attempt([&] { (*writer)->close(); });
            writer->reset();
          }};
}

}  // namespace qapx::app
