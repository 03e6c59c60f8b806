#include "qapx/parallel/detail/in_place.hpp"

#include <algorithm>
#include <limits>

#include "qapx/core/sst/kernels/teams.hpp"
#include "qapx/parallel/crew.hpp"
#include "qapx/parallel/detail/call.hpp"
#include "qapx/parallel/sst/driver.hpp"

namespace qapx::parallel::detail {
namespace {

const DeviceSlot& only_slot(const Executor& executor) {
  if (executor.ranks().size() > 1 || executor.devices().slots().size() > 1) {
    throw InputError("Views need an executor of one device in one process");
  }
  return executor.devices().slots().front();
}

/// Wraps the caller's memory. Casting const away is safe, since building a graph only reads its
/// edges.
template <class T>
Buffer<T> borrowed(const Device& device, std::span<const T> values) {
  return Buffer<T>::borrow(device, const_cast<T*>(values.data()), values.size());
}

}  // namespace

graph::Convergence compute_in_place(const Executor& executor, std::string_view algorithm,
                                    const DeviceEdges& edges, std::size_t vertices,
                                    const graph::Options& options, const graph::Outlet& outlet) {
  Call call(executor, "qapx::graph::compute", options.stop);
  const Device& device = only_slot(executor).device;
  GraphJob job = graph::make_job(graph::find_algorithm(algorithm), options);
  const graph::Algorithm& chosen = *job.algorithm;
  if (chosen.sources != graph::Algorithm::Sources::none) {
    job.settings.sources = options.sources;
    if ((options.sources.empty() && chosen.has_column_a_source()) ||
        job.sources.size() > options.sources.size() || job.random_sources > 0 ||
        std::ranges::any_of(options.sources, [&](graph::Id id) { return id >= vertices; })) {
      throw InputError("with Views, give sources by their numbers, below {}", vertices);
    }
  }
  const std::size_t count = edges.sources.size();
  const bool weighted = !edges.weights.empty();
  if (vertices == 0 || edges.targets.size() != count || (weighted && edges.weights.size() != count))
    throw InputError("give a vertex or more, and equally many sources, targets and weights");

  graph::Convergence result;
  run_parts(executor.ranks(), executor.devices(), [&](const Part& part) {
    const bool weighs = weighted && chosen.weights != graph::Algorithm::Weights::never;
    graph::require_room(part, count, vertices, weighs);
    const graph::Graph built =
        graph::build(part,
                     {borrowed(device, edges.sources), borrowed(device, edges.targets),
                      borrowed(device, edges.weights.first(weighs ? count : 0)),
                      Buffer<graph::Id>(device), 0, vertices, weighs, edges.undirected},
                     chosen.needs);
    if (built.vertices.size() != vertices)
      throw InputError("an edge ends at a vertex that is not from 0 to {}", vertices - 1);
    const Region region("qapx::graph::iterate");
    graph::Monitor monitor(part.peers, job.limits, [&](std::int64_t iterations, double residual) {
      call.tell(options.progress, iterations, residual);
      return call.stopped();
    });
    chosen.run(built, job.settings, monitor, outlet);
    result = graph::Convergence::of(std::move(monitor).finish(graph::Monitor::Flows::nowhere));
  });
  call.finish();
  return result;
}

void score_in_place(const Executor& executor, std::span<const double> samples, std::size_t streams,
                    std::span<double> scores, int window, const sst::Choices& choices) {
  const std::function<bool()> never;
  const Call call(executor, "qapx::sst::score", never);
  const Device& device = only_slot(executor).device;
  if (streams < 1 || streams > sst::kMostStreams)
    throw InputError("give 1 to {} streams, not {}", sst::kMostStreams, streams);
  const auto width = static_cast<int>(streams);
  const std::vector<sst::Channel> channels =
      sst::choose_channels({.windows = {window}, .choices = choices}, width, {});
  const sst::Settings& settings = channels.front().settings;
  const std::int64_t rows = std::ssize(samples) / width;
  const std::int64_t unfilled = std::min<std::int64_t>(rows, settings.span() - 1);
  Buffer<double>::borrow(device, scores.data(), scores.size())
      .write(std::vector(unfilled * width, std::numeric_limits<double>::quiet_NaN()));

  const std::int64_t most = std::min<std::int64_t>(rows, batch_rows(device.traits(), 1, channels));
  sst::TeamQueue queue(device, static_cast<int>(most) * width);
  for (std::int64_t row = unfilled; row < rows; row += most) {
    // The scorer indexes a ring buffer through a mask. With all bits set (-1), it never wraps
    // around.
    const sst::Batch batch{settings,
                           samples.data(),
                           -1,
                           row,
                           width,
                           static_cast<int>(std::min(most, rows - row)) * width,
                           scores.data() + row * width};
    device.traits().is_gpu() ? queue.score(batch) : sst::score_on_threads(device, batch);
  }
  device.fence();
}

}  // namespace qapx::parallel::detail
