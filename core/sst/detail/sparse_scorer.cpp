#include "qapx/core/sst/detail/sparse_scorer.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <optional>

#include "qapx/core/sst/kernels/teams.hpp"
#include "qapx/core/sst/simd/loops.hpp"

namespace qapx::sst::detail {
namespace {

/// It keeps the history on the host, and copies the samples of each score into a column of their
/// own. To the kernels those columns are streams whose windows have just filled.
class SparseScorer final : public Scorer {
 public:
  SparseScorer(const Device& device, Engine engine, const ScorerShape& shape)
      : device_(device),
        engine_(engine),
        kept_(shape.longest.span() - 1),
        most_tasks_(tasks_at_once(device, shape)),
        histories_(shape.streams) {
    if (engine == Engine::teams || (engine == Engine::device && device.traits().is_gpu())) {
      teams_.emplace(device, most_tasks_, shape.longest.span());
    }
  }

  void submit(std::span<const double> samples, const Settings& settings) override {
    std::vector<double>& scores =
        done_.emplace_back(samples.size(), std::numeric_limits<double>::quiet_NaN());
    const std::size_t span = settings.span();
    std::vector<Task> tasks;
    for (std::size_t k = 0; k < samples.size(); ++k) {
      if (std::isnan(samples[k])) continue;
      std::vector<double>& history = histories_[k % histories_.size()];
      history.push_back(samples[k]);
      if (history.size() >= span) tasks.push_back({&history, history.size() - span, &scores[k]});
    }
    for (std::span<const Task> rest = tasks; !rest.empty();) {
      const std::size_t count = std::min<std::size_t>(rest.size(), most_tasks_);
      score(rest.first(count), settings);
      rest = rest.subspan(count);
    }
    for (std::vector<double>& history : histories_) {
      if (std::ssize(history) > 2 * kept_) history.erase(history.begin(), history.end() - kept_);
    }
  }

  std::vector<double> collect() override {
    std::vector<double> scores = std::move(done_.front());
    done_.pop_front();
    return scores;
  }

 private:
  struct Task {
    const std::vector<double>* history;
    std::size_t oldest;
    double* score;
  };

  struct Teams {
    TeamQueue queue;
    Buffer<double> columns;
    Buffer<double> scores;

    Teams(const Device& device, int tasks, std::size_t span)
        : queue(device, tasks),
          columns(device, "qapx::sst::columns", tasks * span),
          scores(device, "qapx::sst::scores", tasks) {}
  };

  /// The scores to compute at once: enough to fill a GPU or, on a CPU, a few vectors for each
  /// thread, which still fit in its cache.
  static int tasks_at_once(const Device& device, const ScorerShape& shape) {
    constexpr int kMostSamples = 1 << 24;
    const int filling = device.traits().units * (device.traits().is_gpu() ? 256 : 15 * kMostLanes);
    return std::max(1, std::min(filling, kMostSamples / shape.longest.span()));
  }

  void score(std::span<const Task> tasks, const Settings& settings) {
    const auto count = static_cast<int>(tasks.size());
    const std::size_t span = settings.span();
    columns_.resize(span * count);
    for (int k = 0; k < count; ++k) {
      const double* const samples = tasks[k].history->data() + tasks[k].oldest;
      for (std::size_t i = 0; i < span; ++i) columns_[i * count + k] = samples[i];
    }
    std::vector<double> scores(count);
    constexpr std::int64_t kNoWrap = -1;
    Batch batch{settings, columns_.data(), kNoWrap,      settings.span() - 1,
                count,    count,           scores.data()};
    if (teams_) {
      batch.ring = teams_->columns.data();
      batch.scores = teams_->scores.data();
      device_.copy_to_device(teams_->columns.data(), columns_.data(),
                             columns_.size() * sizeof(double));
      teams_->queue.score(batch);
      device_.copy_to_host(scores.data(), batch.scores, count * sizeof(double));
      device_.fence();
    } else if (engine_ == Engine::core) {
      run_loop(chosen_loops(), batch, 0, count);
    } else {
      score_on_threads(device_, batch);
    }
    for (int k = 0; k < count; ++k) *tasks[k].score = scores[k];
  }

  Device device_;
  Engine engine_;
  std::ptrdiff_t kept_;  ///< The old samples that a stream's next score may need.
  int most_tasks_;
  std::vector<std::vector<double>> histories_;
  std::vector<double> columns_;
  std::optional<Teams> teams_;
  std::deque<std::vector<double>> done_;
};

}  // namespace

std::unique_ptr<Scorer> make_sparse_scorer(const Device& device, Engine engine,
                                           const ScorerShape& shape) {
  return std::make_unique<SparseScorer>(device, engine, shape);
}

}  // namespace qapx::sst::detail
