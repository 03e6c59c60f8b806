#include "qapx/app/graph/view.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "qapx/app/graph/detail/figures.hpp"
#include "qapx/io/report/markup.hpp"
#include "qapx/io/view/graph_script.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

using parallel::SignalTrap;
using Yields = graph::Algorithm::Yields;

constexpr std::size_t kChartPoints = 200;
constexpr std::size_t kLabelWidth = 40;

/// Makes `callback` call `more` first.
template <class Result, class... Args, class More>
void extend(std::function<Result(Args...)>& callback, More more) {
  callback = [rest = std::move(callback), more](Args... args) {
    more(args...);
    return rest(args...);
  };
}

const char* name_of(Yields yields) {
  if (is_ranked(yields)) return "scores";
  if (yields == Yields::communities) return "communities";
  if (yields == Yields::distances) return "distances";
  return yields == Yields::groups ? "groups" : "values";
}

Json describe(const parallel::GraphExcerpt& excerpt, Yields yields, std::int64_t batch) {
  Json vertices = Json::array();
  for (const parallel::GraphExcerpt::Vertex& vertex : excerpt.vertices) {
    Json entry{{"id", std::to_string(vertex.id)},
               {"label", io::shorten(vertex.label, kLabelWidth)},
               {"degree", vertex.degree}};
    if (vertex.value) entry["value"] = *vertex.value;  // Infinity becomes null.
    if (vertex.group) entry["group"] = io::shorten(*vertex.group, kLabelWidth);
    vertices.push_back(std::move(entry));
  }
  return {{"batch", batch},
          {"yields", name_of(yields)},
          {"directed", excerpt.directed},
          {"vertices", std::move(vertices)},
          {"arcs", excerpt.arcs}};
}

}  // namespace

GraphView::GraphView(const Invocation& call, const GraphOptions& options)
    : call_(call), options_(options), server_(options.view.value(), io::kGraphScript) {
  publish();
  // Even --quiet prints this, since the user has no other way to learn the URL.
  std::fputs(server_.directions().c_str(), stderr);
}

void GraphView::attach(parallel::GraphCallbacks& callbacks) {
  extend(callbacks.built, [this](const parallel::BuiltGraph& built) {
    counts_ = built.counts;
    publish();
  });
  extend(callbacks.progress, [this](std::int64_t iteration, double residual) {
    note_iteration(iteration, residual);
    if (frames_.due(server_)) publish();
    if (!options_.updates) hold_run();
  });
  extend(callbacks.run_ended, [this](const graph::History& history) {
    figures_ = history.figures;
    excerpts_.outdated = true;
  });
  extend(callbacks.batch_ended, [this](const parallel::BatchReport& batch) { note_batch(batch); });
  callbacks.next_batch = [this, read = std::move(callbacks.next_batch)] {
    return next_batch(read);
  };
  callbacks.wants_excerpt = [this](bool last) {
    return last ? server_.watched() || options_.view->linger > 0 : excerpts_.due(server_);
  };
  callbacks.excerpt = [this](parallel::GraphExcerpt excerpt) {
    excerpts_.renew(server_, excerpt.seconds);
    excerpt_ = std::move(excerpt);
    excerpt_batch_ = batches_;
    publish();
  };
}

void GraphView::note_iteration(std::int64_t iteration, double residual) {
  if (static_cast<double>(iteration) <= iteration_.x) {
    residuals_.clear();
    stride_ = 1;
  }
  iteration_ = {static_cast<double>(iteration), residual};
  frames_.outdated = true;
  if ((iteration - 1) % stride_ == 0) residuals_.push_back(iteration_);
  if (residuals_.size() <= kChartPoints) return;
  stride_ *= 2;
  std::erase_if(residuals_, [&](const io::Datum& datum) {
    return (static_cast<std::int64_t>(datum.x) - 1) % stride_ != 0;
  });
}

void GraphView::note_batch(const parallel::BatchReport& batch) {
  counts_ = batch.counts;
  figures_ = batch.history.figures;
  latencies_.push_back({static_cast<double>(++batches_), 1e3 * batch.latency});
  if (latencies_.size() > kChartPoints) latencies_.pop_front();
  frames_.outdated = excerpts_.outdated = true;
  server_.count_step();
}

/// Blocks while the view is paused. The other parts wait in their next exchange.
void GraphView::hold_run() {
  server_.count_step();
  for (; server_.holds() && !SignalTrap::caught(); nap()) {
    if (frames_.due(server_)) publish();
  }
}

/// A paused stream gives empty batches, so that the parts still vote on signals and cut excerpts.
graph::UpdateBatch GraphView::next_batch(const std::function<graph::UpdateBatch()>& read) {
  if (frames_.due(server_)) publish();
  if (!server_.holds()) return read();
  nap();
  return {};
}

Json GraphView::figures() const {
  if (!counts_) return {{"Stage", "Reading and building the graph"}};
  Json figures{{"Vertices", std::to_string(counts_->vertices)},
               {"Edges", std::to_string(counts_->edges)},
               {"Iteration", fmt::format("{:.0f}", iteration_.x)},
               {"Residual", fmt::format("{:.3g}", iteration_.y)}};
  for (const auto& [name, text] : detail::figure_texts(figures_)) figures[name] = text;
  if (options_.updates) figures["Batches"] = std::to_string(batches_);
  if (batches_ > 0) figures["Latency"] = fmt::format("{:.3g} ms", latencies_.back().y);
  return figures;
}

Json GraphView::charts() const {
  using Kind = io::Axis::Kind;
  Json charts = Json::array();
  if (residuals_.empty()) return charts;
  std::vector<io::Datum> residuals = residuals_;
  if (residuals.back().x < iteration_.x) residuals.push_back(iteration_);
  // An exact algorithm ends at 0, which a logarithm cannot show.
  const graph::Algorithm& algorithm = *options_.job.algorithm;
  const Kind kind =
      algorithm.settles || names_vertices(algorithm.yields) ? Kind::from_zero : Kind::log10;
  charts.push_back(plot({"Convergence", {"Iteration"}, {"Residual", kind}}, std::move(residuals)));
  if (latencies_.empty()) return charts;
  charts.push_back(plot({"Latency", {"Batch"}, {"Latency (ms)", Kind::from_zero}},
                        {latencies_.begin(), latencies_.end()}));
  return charts;
}

void GraphView::publish(bool last) {
  const Stopwatch clock;
  const graph::Algorithm& algorithm = *options_.job.algorithm;
  const std::string file = io::printable(options_.source.path.filename().string());
  Json frame{{"title", fmt::format("{} of {}", algorithm.name, file)},
             {"figures", figures()},
             {"charts", charts()}};
  if (excerpt_) frame["excerpt"] = describe(*excerpt_, algorithm.yields, excerpt_batch_);
  server_.publish(frame.dump(-1, ' ', false, Json::error_handler_t::replace), last);
  frames_.renew(server_, clock.seconds());
}

void GraphView::linger(bool signalled) {
  publish(true);
  serve_last_frame(call_, server_, signalled);
}

}  // namespace qapx::app
