#include "qapx/app/graph/stream.hpp"

#include <nlohmann/json.hpp>

#include "qapx/app/graph/detail/figures.hpp"
#include "qapx/core/error.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

using Yields = graph::Algorithm::Yields;

std::vector<std::pair<const char*, std::int64_t>> figures(const parallel::BatchReport& batch) {
  const graph::UpdateCounts& changes = batch.changes;
  return {{"inserted", changes.inserted},         {"deleted", changes.deleted},
          {"reweighted", changes.reweighted},     {"missing", changes.missing},
          {"new_vertices", changes.new_vertices}, {"vertices", batch.counts.vertices},
          {"edges", batch.counts.edges}};
}

}  // namespace

void add_summary(Json& result, Yields yields, const parallel::GraphSummary& summary) {
  if (is_ranked(yields)) {
    for (const auto& [vertex, score] : summary.top) {
      result["top"].push_back({{"vertex", vertex}, {"value", score}});
    }
  } else if (yields == Yields::distances) {
    result["reached"] = summary.reached;
    result["max_distance"] = summary.greatest;
    result["distance_sum"] = summary.sum;
  } else if (yields == Yields::groups) {
    result["components"] = summary.groups;
    result["largest_component"] = summary.largest_group;
  } else if (yields == Yields::communities) {
    result["communities"] = summary.groups;
    result["largest_community"] = summary.largest_group;
  } else if (yields == Yields::radii) {
    result["effective_diameter"] = graph::effective_diameter(summary.neighbourhood);
    result["diameter"] = summary.neighbourhood.size() - 1;
    result["neighbourhood"] = summary.neighbourhood;
  }
}

GraphStream::GraphStream(const Invocation& call, const GraphOptions& options,
                         const GraphCheckpoint& checkpoint)
    : call_(call),
      options_(options),
      checkpoint_(checkpoint),
      reader_(options.updates.value(),
              {checkpoint.saved("updates"), static_cast<std::uint64_t>(checkpoint.saved("hash"))}),
      batches_(checkpoint.saved("batches")),
      missing_(checkpoint.saved("missing")) {
  if (options.events) {
    events_.emplace(*options.events, io::Output::Mode::append, parallel::SignalTrap::caught);
  }
}

void GraphStream::begin(const parallel::BuiltGraph& built, JobRecord& job) {
  using Ids = io::UpdateReader::Ids;
  const Ids known = built.labelled ? Ids::labels : Ids::numbers;
  reader_.expect(built.counts.vertices > 0 ? known : Ids::like_the_first, built.undirected);

  const io::UpdateSource& updates = options_.updates.value();
  job.parameters["updates"] = updates.path.filename().string();
  job.parameters["batch"] = std::to_string(updates.batch_lines);
}

graph::UpdateBatch GraphStream::next() {
  if (!unheard_) return reader_.next();
  graph::UpdateBatch end;
  end.last = true;
  return end;
}

Columns GraphStream::columns(const parallel::BatchReport& batch) const {
  Columns table{{"batch", std::vector{batches_ + 1}},
                {"updates", std::vector{reader_.place().updates}},
                {"incremental", std::vector<std::int64_t>{batch.incremental ? 1 : 0}},
                {"patch_seconds", std::vector{batch.patch_seconds}}};
  for (const auto& [name, value] : figures(batch)) table[name] = std::vector{value};
  return table;
}

void GraphStream::report(const parallel::BatchReport& batch, Writes& writes) {
  const graph::Iteration total = batch.history.total();
  Json line{{"batch", ++batches_},
            {"updates", reader_.place().updates},
            {"latency", batch.latency},
            {"patch_seconds", batch.patch_seconds},
            {"compute_seconds", total.compute_seconds + total.communication_seconds},
            {"incremental", batch.incremental},
            {"iterations", batch.history.iterations.size()},
            {"residual", total.residual}};
  for (const auto& [name, value] : figures(batch)) line[name] = value;
  add_summary(line, options_.job.algorithm->yields, batch.summary);
  detail::add_figures(line, batch.history.figures);
  missing_ += batch.changes.missing;
  if (events_) unheard_ = !writes.attempt([&] { events_->write(json_text(line)); });
  if (since_saved_.seconds() >= options_.checkpoint_interval) save(writes);
}

void GraphStream::save(Writes& writes) {
  const io::StreamPlace& place = reader_.place();
  if (place.updates < checkpoint_.saved("updates")) return;
  checkpoint_.save(GraphCheckpoint::Arrays{{"updates", {place.updates}},
                                           {"hash", {static_cast<std::int64_t>(place.hash)}},
                                           {"batches", {batches_}},
                                           {"missing", {missing_}}},
                   writes);
  since_saved_ = {};
}

void GraphStream::finish(bool has_result, Writes& writes) {
  if (events_ && !unheard_) writes.attempt([&] { events_->close(); });
  if (!has_result) throw InputError("{}", reader_.fault());
  save(writes);
  if (missing_ > 0) call_.warn(fmt::format("{} of the deleted edges were not there", missing_));
}

void GraphStream::confirm() const {
  if (reader_.fault().empty()) return;
  throw InputError("{}; the result holds the {} updates before it", reader_.fault(),
                   reader_.place().updates);
}

void GraphStream::add_totals(Json& result) const {
  result["batches"] = batches_;
  result["updates"] = reader_.place().updates;
  result["missing_edges"] = missing_;
}

}  // namespace qapx::app
