// Each rank takes a contiguous range of the problems, and its workers take them in chunks: a GPU as
// many as fit its memory, and a core one at a time.
#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <random>

#include "qapx/core/detail/threads.hpp"
#include "qapx/core/qap/search/defaults.hpp"
#include "qapx/core/qap/search/detail/batch.hpp"
#include "qapx/core/qap/search/detail/coarse.hpp"
#include "qapx/core/qap/search/detail/trivial.hpp"
#include "qapx/parallel/detail/call.hpp"
#include "qapx/parallel/environment.hpp"
#include "qapx/qap.hpp"

namespace qapx::qap {
namespace {

constexpr int kGpuSearches = 32;  // A whole warp, for the kernel in which each thread has one.
constexpr int kMostSearches = 1 << 16;
constexpr std::size_t kMostTeams = std::size_t{1} << 20;
constexpr std::size_t kMostChunkBytes = std::size_t{16} << 30;
constexpr double kLaunchSeconds = 0.03;  // So that a stop is prompt.

class BatchJob {
 public:
  BatchJob(const Executor& executor, std::size_t count,
           const std::function<Instance(std::size_t)>& instance, const BatchOptions& options,
           parallel::detail::Call& call, BatchResult& result)
      : slots_(executor.devices().slots()),
        instance_(instance),
        options_(options),
        call_(call),
        result_(result),
        first_(count * executor.ranks().rank() / executor.ranks().size()),
        end_(count * (executor.ranks().rank() + 1) / executor.ranks().size()),
        next_(first_) {}

  /// Fills the result's vectors with this rank's problems.
  void run() {
    result_.costs.resize(end_ - first_);
    result_.assignments.resize(end_ - first_);
    if (first_ == end_) return;
    const parallel::DeviceSlot& slot = slots_.front();
    const int slots = static_cast<int>(slots_.size());
    if (backend_is_gpu()) {
      const cpu_set_t cores = parallel::own_cores();
      host_threads_ = std::max(1, CPU_COUNT(&cores) / slots / parallel::launched_here());
      workers_ = slots;
    } else {
      workers_ = std::max(slot.threads * slots, slot.device.traits().units);
    }
    workers_ = static_cast<int>(std::min<std::size_t>(workers_, end_ - first_));
    // The calling thread is a worker too. Only it may call `stop`, so it goes on polling until all
    // workers have ended.
    std::vector<std::future<void>> others;
    for (int worker = 1; worker < workers_; ++worker) {
      others.push_back(std::async(std::launch::async, &BatchJob::work, this, worker));
    }
    work(0);
    for (std::future<void>& other : others) {
      while (other.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        call_.stopped();
      }
      other.get();
    }
  }

 private:
  struct Item {
    Formulation formulation;
    Model model;

    Item(Instance instance, const BatchOptions& options)
        : formulation(std::move(instance)), model(formulation.problem()) {
      // Coarser rounding does no harm here: a search of the default length misses the optimum far
      // more often than rounding moves it.
      if (!formulation.exact() && !options.iterations && !options.time_limit)
        detail::coarsen(model);
    }
  };

  void work(int worker) try {
    const bool on_gpu = backend_is_gpu();
    const Device device = on_gpu ? slots_[worker].device : Device::one_core();
    const std::size_t room =
        on_gpu ? slots_[worker].memory : slots_.front().memory * slots_.size() / workers_;
    while (!call_.stopped()) {
      const std::size_t wanted = on_gpu ? gpu_chunk(room) : 1;
      const std::size_t begin = next_.fetch_add(wanted);
      if (begin >= end_) return;
      solve_chunk(device, room, begin, std::min(wanted, end_ - begin));
    }
  } catch (...) {
    next_ = end_;
    throw;
  }

  /// As many problems as fit, if they are as large as the next one.
  [[nodiscard]] std::size_t gpu_chunk(std::size_t room) const {
    const int n = instance_(std::min<std::size_t>(next_, end_ - 1)).locations();
    const std::size_t fitting =
        std::min(room / 2, kMostChunkBytes) / detail::batch_bytes(n, result_.searches);
    return std::max<std::size_t>(1, std::min({fitting, kMostTeams / result_.searches,
                                              divide_up<std::size_t>(end_ - first_, workers_)}));
  }

  void solve_chunk(const Device& device, std::size_t room, std::size_t begin, std::size_t count) {
    const Stopwatch chunk;
    std::vector<std::optional<Item>> items(count);
    qapx::detail::on_threads(host_threads_, count, [&](std::size_t k) {
      try {
        items[k].emplace(instance_(begin + k), options_);
      } catch (const InputError& error) {
        throw InputError("problem {}: {}", begin + k, error.what());
      }
    });

    // One launch takes problems of one size and one number type.
    std::map<std::pair<int, bool>, std::vector<std::int64_t>> kinds;
    std::vector<Permutation> found(count);
    for (std::size_t k = 0; k < count; ++k) {
      const Model& model = items[k]->model;
      if (model.useful_swaps < 2) {
        found[k] = detail::trivial_optimum(items[k]->formulation.problem());
      } else {
        kinds[{model.size(), model.narrow}].push_back(begin + k);
      }
    }
    const double seconds_each = time_each(begin, count);
    std::size_t begun = 0;
    for (const auto& [kind, numbers] : kinds) {
      const std::size_t bytes = detail::batch_bytes(kind.first, result_.searches);
      if (bytes > room) {
        throw InputError("{} searches of problem {} need {:.3g} GB, and there are {:.3g} GB",
                         result_.searches, numbers.front(), bytes / 1e9, room / 1e9);
      }
      for (std::span<const std::int64_t> rest = numbers; !rest.empty();) {
        const std::span some = rest.first(std::min(rest.size(), room / bytes));
        rest = rest.subspan(some.size());
        std::vector<const Model*> models;
        for (const std::int64_t number : some) models.push_back(&items[number - begin]->model);
        begun += some.size();
        std::vector<Permutation> best =
            search(device, models, some, seconds_each * begun - chunk.seconds());
        for (std::size_t k = 0; k < some.size(); ++k) found[some[k] - begin] = std::move(best[k]);
      }
    }
    qapx::detail::on_threads(host_threads_, count, [&](std::size_t k) {
      keep(begin + k, items[k]->formulation, found[k]);
      items[k].reset();
    });
  }

  /// A problem's share of the time that is left.
  [[nodiscard]] double time_each(std::size_t begin, std::size_t count) const {
    const double left = options_.time_limit.value_or(kNoTimeLimit) - clock_.seconds();
    // The other workers are taken to be halfway through their chunks.
    const double problems = static_cast<double>(end_ - begin) + (workers_ - 1) * (count / 2.0);
    return left / std::max(1.0 * count, problems / workers_);
  }

  std::vector<Permutation> search(const Device& device, std::span<const Model* const> models,
                                  std::span<const std::int64_t> numbers, double seconds) {
    const Stopwatch watch;
    const int n = models.front()->size();
    const std::int64_t iterations = options_.iterations.value_or(
        options_.time_limit ? kForever : default_batch_iterations(n, backend_is_gpu()));
    const auto batch = detail::make_batch_search(
        device, {models, numbers, result_.seed, result_.searches, iterations, host_threads_});
    for (double steps = 1;;) {
      const Stopwatch launch;
      if (!batch->advance(static_cast<int>(steps))) break;
      const double left = seconds - watch.seconds();
      if (left <= 0 || call_.stopped()) break;
      const double factor = std::min(kLaunchSeconds, left) / launch.seconds();
      steps = std::clamp(steps * std::min(factor, 16.0), 1.0, 1e6);
    }
    return batch->best();
  }

  void keep(std::size_t number, const Formulation& formulation, const Permutation& found) const {
    // A short search may end on a forbidden pair.
    const Problem& problem = formulation.problem();
    const std::optional<Permutation>& feasible = formulation.feasible_start();
    const bool falls_back = feasible && cost(problem, *feasible) < cost(problem, found);
    Assignment& assignment = result_.assignments[number - first_];
    assignment = formulation.decode(falls_back ? *feasible : found);
    result_.costs[number - first_] = formulation.objective(assignment);
  }

  const std::vector<parallel::DeviceSlot>& slots_;
  const std::function<Instance(std::size_t)>& instance_;
  const BatchOptions& options_;
  parallel::detail::Call& call_;
  BatchResult& result_;
  std::size_t first_;
  std::size_t end_;
  std::atomic<std::size_t> next_;
  int workers_ = 1;
  int host_threads_ = 1;  ///< Of each worker.
  Stopwatch clock_;
};

/// Gives every rank the results of all ranks.
void join_results(const parallel::Communicator& ranks, BatchResult& result) {
  const auto join = [&](auto& values) {
    values = ranks.gather(values);
    ranks.broadcast_resized(values);
  };
  std::vector<std::size_t> sizes;
  std::vector<int> locations;
  for (const Assignment& assignment : result.assignments) {
    sizes.push_back(assignment.size());
    locations.insert(locations.end(), assignment.begin(), assignment.end());
  }
  join(result.costs);
  join(sizes);
  join(locations);
  result.assignments.clear();
  auto next = locations.begin();
  for (const std::size_t size : sizes) {
    result.assignments.emplace_back(next, next + size);
    next += size;
  }
}

}  // namespace

BatchResult solve_batch(const Executor& executor, std::size_t count,
                        const std::function<Instance(std::size_t)>& instance,
                        const BatchOptions& options) {
  using parallel::detail::require_option;
  parallel::detail::Call call(executor, "qapx::qap::solve_batch", options.stop, backend_is_gpu());
  const parallel::Communicator& ranks = executor.ranks();
  const Stopwatch work;
  BatchResult result;
  result.seed = options.seed ? *options.seed : std::random_device()();
  ranks.broadcast(result.seed);
  result.searches = options.searches > 0 ? options.searches : backend_is_gpu() ? kGpuSearches : 1;
  ranks.agree([&] {
    const double seconds = options.time_limit.value_or(1);
    require_option(seconds > 0 && seconds < kNoTimeLimit, "time_limit", seconds,
                   "a finite number above 0");
    const std::int64_t iterations = options.iterations.value_or(1);
    require_option(iterations > 0, "iterations", iterations, "a number above 0");
    require_option(options.searches >= 0 && options.searches <= kMostSearches, "searches",
                   options.searches, fmt::format("at most {}", kMostSearches));
    BatchJob(executor, count, instance, options, call, result).run();
  });
  if (ranks.size() > 1) join_results(ranks, result);
  result.stopped = std::ranges::max(ranks.all_gather(call.stopped() ? 1 : 0)) == 1;
  result.seconds = work.seconds();
  call.finish();
  return result;
}

}  // namespace qapx::qap
