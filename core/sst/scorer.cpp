#include "qapx/core/sst/scorer.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <limits>
#include <optional>

#include "qapx/core/sst/kernels/teams.hpp"
#include "qapx/core/sst/simd/loops.hpp"

namespace qapx::sst {
namespace {

constexpr double kNoScore = std::numeric_limits<double>::quiet_NaN();

/// Where rows go in a ring, and which of them can be scored.
class History {
 public:
  explicit History(const ScorerShape& shape)
      : streams_(shape.streams), mask_(static_cast<std::int64_t>(shape.ring_rows()) - 1) {}

  [[nodiscard]] std::size_t size() const { return (mask_ + 1) * streams_; }

  /// Appends `samples` to the ring by calling copy(to, piece) once, or twice if they wrap round.
  /// Returns the batch of those among them whose window has filled. The caller must set its
  /// `scores`.
  template <class Copy>
  Batch append(double* ring, std::span<const double> samples, const Settings& settings, Copy copy) {
    const std::size_t offset = (rows_ & mask_) * streams_;
    const std::size_t fitting = std::min(samples.size(), size() - offset);
    copy(ring + offset, samples.first(fitting));
    if (fitting < samples.size()) copy(ring, samples.subspan(fitting));

    const std::int64_t first = std::max<std::int64_t>(rows_, settings.span() - 1);
    rows_ += std::ssize(samples) / streams_;
    const auto tasks = static_cast<int>(std::max<std::int64_t>(0, rows_ - first) * streams_);
    return {settings, ring, mask_, first, streams_, tasks, nullptr};
  }

 private:
  int streams_;
  std::int64_t mask_;
  std::int64_t rows_ = 0;
};

class VectorScorer final : public Scorer {
 public:
  VectorScorer(std::optional<Device> threads, const ScorerShape& shape)
      : threads_(std::move(threads)), history_(shape), ring_(history_.size()) {}

  void submit(std::span<const double> samples, const Settings& settings) override {
    Batch batch = history_.append(ring_.data(), samples, settings,
                                  [](double* to, auto piece) { std::ranges::copy(piece, to); });
    std::vector<double>& scores = done_.emplace_back(samples.size(), kNoScore);
    if (batch.tasks == 0) return;
    batch.scores = &scores[scores.size() - batch.tasks];
    threads_ ? score_on_threads(*threads_, batch) : run_loop(loops_, batch, 0, batch.tasks);
  }

  std::vector<double> collect() override {
    std::vector<double> scores = std::move(done_.front());
    done_.pop_front();
    return scores;
  }

 private:
  const Loops& loops_ = chosen_loops();
  std::optional<Device> threads_;
  History history_;
  std::vector<double> ring_;
  std::deque<std::vector<double>> done_;
};

/// Batches take turns on queues of their own, which also run beside those of other scorers.
class TeamScorer final : public Scorer {
 public:
  TeamScorer(const Device& device, const ScorerShape& shape)
      : history_(shape), ring_(device, "qapx::sst::ring", history_.size()) {
    ring_.zero();
    device.fence();
    for (int k = 0; k < kDepth; ++k) {
      Slot& slot = slots_.emplace_back(Device(device.traits().index), shape);
      // A score of zeros loads the kernels and sizes their memory before any sample is waiting.
      slot.queue.score({shape.longest, ring_.data(), 0, 0, 1, 1, slot.scores.data()});
      slot.device.fence();
    }
  }

  ~TeamScorer() override {
    for (const Slot& slot : slots_) slot.device.fence();
  }

  void submit(std::span<const double> samples, const Settings& settings) override {
    Slot& slot = slots_[submitted_++ % kDepth];
    std::ranges::copy(samples, slot.staged());
    Batch batch = history_.append(
        ring_.data(), {slot.staged(), samples.size()}, settings, [&](double* to, auto piece) {
          slot.device.copy_to_device(to, piece.data(), piece.size_bytes());
        });
    slot.device.fence();  // The next batch reads these rows from the other queue.
    slot.count = samples.size();
    slot.tasks = batch.tasks;
    if (batch.tasks == 0) return;
    batch.scores = slot.scores.data();
    slot.queue.score(batch);
    slot.device.copy_to_host(slot.staged(), batch.scores, batch.tasks * sizeof(double));
  }

  std::vector<double> collect() override {
    const Slot& slot = slots_[collected_++ % kDepth];
    std::vector<double> scores(slot.count, kNoScore);
    slot.device.fence();
    std::copy_n(slot.staged(), slot.tasks, scores.end() - slot.tasks);
    return scores;
  }

 private:
  struct Slot {
    Device device;
    TeamQueue queue;
    Buffer<double> scores;
    std::shared_ptr<void> pinned;  ///< Stages the samples for the device, and then the scores.
    std::size_t count = 0;
    int tasks = 0;

    Slot(const Device& own, const ScorerShape& shape)
        : device(own),
          queue(own, shape.streams * shape.most_rows),
          scores(own, "qapx::sst::scores", shape.streams * shape.most_rows),
          pinned(own.allocate("qapx::sst::staged", scores.bytes(), true)) {}

    [[nodiscard]] double* staged() const { return static_cast<double*>(pinned.get()); }
  };

  History history_;
  Buffer<double> ring_;
  std::vector<Slot> slots_;
  std::size_t submitted_ = 0;
  std::size_t collected_ = 0;
};

}  // namespace

std::size_t ScorerShape::ring_rows() const {
  return std::bit_ceil<std::size_t>(longest.span() + Scorer::kDepth * most_rows);
}

std::size_t ScorerShape::bytes() const {
  const std::size_t batch_rows = std::size_t{Scorer::kDepth} * most_rows * (2 + longest.steps());
  return (ring_rows() + batch_rows) * streams * sizeof(double);
}

std::unique_ptr<Scorer> Scorer::make(const Device& device, Engine engine,
                                     const ScorerShape& shape) {
  if (engine == Engine::core) return std::make_unique<VectorScorer>(std::nullopt, shape);
  if (engine == Engine::teams || device.traits().is_gpu()) {
    return std::make_unique<TeamScorer>(device, shape);
  }
  return std::make_unique<VectorScorer>(device, shape);
}

}  // namespace qapx::sst
