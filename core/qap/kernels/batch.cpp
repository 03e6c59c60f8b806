#include "qapx/core/qap/search/detail/batch.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "qapx/core/detail/threads.hpp"
#include "qapx/core/qap/kernels/detail/batch_kernels.hpp"
#include "qapx/core/qap/kernels/detail/launch.hpp"
#include "qapx/core/qap/search/defaults.hpp"

namespace qapx::qap::detail {
namespace {

/// One problem's tables, end to end.
template <class Shape>
class PackedTables {
  using Value = typename Shape::Deltas::Value;

 public:
  PackedTables() = default;

  explicit PackedTables(const Model& model)
      : values_(std::in_place, model), packed_(Shape::pack(model)) {}

  /// Copies the tables to `host` unless it is null, and returns the setup for a copy of that at
  /// `device`. Both arenas then stand after them.
  auto place(const Model& model, const Pair* tiles, Arena& host, Arena& device) const {
    const auto put = [&]<class T>(const std::vector<T>& values) -> const T* {
      if (values.empty()) return nullptr;
      if (T* const to = host.take<T>(values.size())) std::ranges::copy(values, to);
      return device.take<T>(values.size());
    };
    Tables<Value> tables = blank_tables<Value>(model);
    tables.flows = put(values_->flows);
    tables.distances = put(values_->distances);
    tables.linears = put(values_->linears);
    tables.twin = put(values_->twin);
    return Shape::setup(tables, {put(packed_), Shape::small(model)}, tiles);
  }

 private:
  std::optional<TableValues<Value>> values_;
  std::vector<std::byte> packed_;
};

template <class Shape, class Kernel = TeamEach<Shape>>
class Batch final : public BatchSearch {
  using Deltas = typename Shape::Deltas;
  using Setup = typename Deltas::Setup;

 public:
  /// `widest` is the model with the most terms.
  Batch(const Device& device, const BatchRequest& request, const Model& widest)
      : device_(device),
        request_(request),
        n_(widest.size()),
        count_(static_cast<int>(request.models.size()) * request.searches),
        teams_(Kernel::plan({widest, {}, device.traits()})),
        words_each_(Deltas::word_count(blank_setup<Shape>(widest))),
        tiles_(device, "qapx::qap::tiles", Shape::tiles(n_)),
        tables_(device),
        entries_(device),
        walkers_(device, "qapx::qap::walkers", count_),
        genes_(device, "qapx::qap::genes", walkers_.size() * genes_each()),
        words_(device, "qapx::qap::deltas", walkers_.size() * words_each_),
        spill_(device, "qapx::qap::workspace", walkers_.size() * teams_.spill_each()),
        status_(device, "qapx::qap::status", {Status{request.iterations, kNoCost, 0, 0}}) {
    walkers_.zero();
    genes_.zero();
    spill_.zero();
    upload_tables();
  }

  bool advance(int steps) override {
    Kernel kernel{};
    kernel.entries = entries_.data();
    kernel.searches = request_.searches;
    kernel.common.words = words_.data();
    kernel.common.words_each = words_each_;
    kernel.common.workspace = {spill_.data(), teams_.bytes};
    Slice& slice = kernel.common.slice;
    slice.walkers = walkers_.data();
    slice.genes = genes_.data();
    slice.status = status_.data();
    slice.seed = request_.seed;
    slice.target = kNoTarget;
    slice.genes_each = genes_each();
    slice.steps = std::max(steps, Kernel::kLeastSteps);
    launch<Shape::kThreads, Shape::kTeams>(device_, "qapx::qap::batch", count_ / Kernel::kSearches,
                                           teams_.shape, kernel);
    const std::int64_t busy = status_.read().front().busy;
    return busy != std::exchange(busy_, busy);
  }

  [[nodiscard]] std::vector<Permutation> best() const override {
    const std::vector<Walker> walkers = walkers_.read();
    const std::vector<Gene> genes = genes_.read();
    std::vector<Permutation> permutations;
    for (auto first = walkers.begin(); first != walkers.end(); first += request_.searches) {
      const auto winner =
          std::ranges::min_element(first, first + request_.searches, {}, &Walker::best_cost);
      const auto own = genes.begin() + (winner - walkers.begin()) * genes_each();
      permutations.emplace_back(own, own + n_);
    }
    return permutations;
  }

 private:
  [[nodiscard]] int genes_each() const { return TabuGenes::kParts * n_; }

  void upload_tables() {
    const std::span models = request_.models;
    std::vector<PackedTables<Shape>> packed(models.size());
    qapx::detail::on_threads(request_.threads, models.size(),
                             [&](std::size_t k) { packed[k] = PackedTables<Shape>(*models[k]); });
    std::vector<std::size_t> offsets{0};
    for (std::size_t k = 0; k < models.size(); ++k) {
      Arena host;
      Arena device;
      packed[k].place(*models[k], nullptr, host, device);
      offsets.push_back(offsets.back() + round_up<std::size_t>(host.used(), 128));
    }

    tables_ = {device_, "qapx::qap::tables", offsets.back()};
    const auto staged = std::make_unique_for_overwrite<std::byte[]>(offsets.back());
    std::vector<BatchEntry<Setup>> entries(models.size());
    qapx::detail::on_threads(request_.threads, models.size(), [&](std::size_t k) {
      const Model& model = *models[k];
      Arena host(staged.get() + offsets[k]);
      Arena device(tables_.data() + offsets[k]);
      entries[k] = {std::exchange(packed[k], {}).place(model, tiles_.data(), host, device),
                    fitted(batch_params(model.features), model),
                    request_.numbers[k] * request_.searches};
    });
    tables_.write({staged.get(), offsets.back()});
    entries_ = {device_, "qapx::qap::entries", entries};
  }

  Device device_;
  BatchRequest request_;
  int n_;
  int count_;  ///< The number of walkers.
  TeamPlan teams_;
  std::size_t words_each_;
  Buffer<Pair> tiles_;
  Buffer<std::byte> tables_;
  Buffer<BatchEntry<Setup>> entries_;
  Buffer<Walker> walkers_;
  Buffer<Gene> genes_;
  Buffer<typename Deltas::Word> words_;
  Buffer<std::byte> spill_;
  Buffer<Status> status_;
  std::int64_t busy_ = 0;
};

/// Returns a batch with one thread for each search, or null if the problems do not suit that.
template <int N>
std::unique_ptr<BatchSearch> thread_each(const Device& device, const BatchRequest& request,
                                         const Model& widest) {
  using Kernel = ThreadEach<N>;
  if (!widest.narrow || widest.size() > N || request.searches % Kernel::kSearches != 0 ||
      Kernel::plan({widest, {}, device.traits()}).spills) {
    return nullptr;
  }
  return std::make_unique<Batch<ThreadShape<N>, Kernel>>(device, request, widest);
}

template <bool OnGpu = kWideTeams>
std::unique_ptr<BatchSearch> make_batch(const Device& device, const BatchRequest& request,
                                        const Model& widest) {
  const auto team_each = [&](auto shape) -> std::unique_ptr<BatchSearch> {
    return std::make_unique<Batch<decltype(shape)>>(device, request, widest);
  };
  if constexpr (OnGpu) {
    if (auto batch = thread_each<12>(device, request, widest)) return batch;
    if (auto batch = thread_each<20>(device, request, widest)) return batch;
    // Where one warp holds a problem in the smallest tiles, each of its threads has least to do.
    constexpr int kWarp = qapx::detail::whole_warps(1);
    if (tile_count(widest.size(), 4) <= kWarp) {
      return widest.narrow ? team_each(TileShape<std::int32_t, 4, true, kWarp, 16>{})
                           : team_each(TileShape<std::int64_t, 4, true, kWarp, 12>{});
    }
  }
  return with_shape({widest, {}, device.traits()}, team_each);
}

}  // namespace

std::size_t batch_bytes(int n, int searches) {
  const std::size_t side = pitch_for(n) + 16;
  return sizeof(Cost) * side * (7 * side + searches * (side / 2 + 16));
}

std::unique_ptr<BatchSearch> make_batch_search(const Device& device, const BatchRequest& request) {
  return make_batch(device, request, *std::ranges::max(request.models, {}, &Model::terms));
}

}  // namespace qapx::qap::detail
