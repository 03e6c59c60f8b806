// Owns the memory of the tabu searches of one problem, and launches them.
#include "qapx/core/qap/kernels/tabu_search.hpp"

#include <optional>

#include "qapx/core/qap/kernels/detail/launch.hpp"
#include "qapx/core/qap/kernels/detail/shapes.hpp"
#include "qapx/core/qap/kernels/selection.hpp"

namespace qapx::qap {
namespace {

using detail::fitted;
using detail::with_shape;

template <class Shape>
class TabuSearch final : public Method {
  using Deltas = typename Shape::Deltas;
  using Value = typename Deltas::Value;
  using Word = typename Deltas::Word;
  using Kernel = TabuSearchKernel<Deltas, Shape::kAlwaysScratch>;

 public:
  static Footprint footprint(const MethodRequest& request) {
    const int n = request.model.size();
    const bool memetic = request.params.algorithm == Algorithm::memetic;
    const TeamPlan teams = detail::plan_teams<Shape>(request);
    const std::size_t words = Deltas::word_count(detail::blank_setup<Shape>(request.model));
    return {memetic ? request.params.population : 1, TabuGenes::kParts * n,
            words * sizeof(Word) + teams.spill_each() + (memetic ? Selection::bytes_each(n) : 0),
            teams.resident};
  }

  TabuSearch(const MethodRequest& request, const Device& device, int walkers)
      : device_(device),
        teams_(detail::plan_teams<Shape>(request)),
        tables_(device, request.model),
        packed_(device, "qapx::qap::packed_flows", Shape::pack(request.model)),
        tiles_(device, "qapx::qap::tiles", Shape::tiles(request.model.size())),
        spill_(teams_.allocate_spill(device, walkers)),
        setup_(Shape::setup(tables_.view(), {packed_.data(), Shape::small(request.model)},
                            tiles_.data())),
        words_(device, "qapx::qap::deltas", Deltas::word_count(setup_) * walkers),
        params_(fitted(request.params, request.model)) {
    if (params_.algorithm == Algorithm::memetic) {
      selection_.emplace(device, params_, request.model.size(), walkers);
    }
  }

  void advance(const Slice& slice, int count) override {
    detail::launch<Shape::kThreads, Shape::kTeams>(
        device_, "qapx::qap::tabu_search", count, teams_.shape,
        Kernel{slice, params_, setup_, words_.data(), Deltas::word_count(setup_),
               Workspace{spill_.data(), teams_.bytes}});
  }

  void regroup(const Slice& slice, int walkers) override {
    if (selection_) selection_->run(slice, walkers);
  }

 private:
  Device device_;
  TeamPlan teams_;
  DeviceTables<Value> tables_;
  Buffer<std::byte> packed_;
  Buffer<Pair> tiles_;
  Buffer<std::byte> spill_;
  typename Deltas::Setup setup_;
  Buffer<Word> words_;
  Params params_;
  std::optional<Selection> selection_;
};

}  // namespace

Footprint tabu_search_footprint(const MethodRequest& request) {
  return with_shape(request,
                    [&](auto shape) { return TabuSearch<decltype(shape)>::footprint(request); });
}

std::unique_ptr<Method> make_tabu_search(const MethodRequest& request, const Device& device,
                                         int walkers) {
  return with_shape(request, [&](auto shape) -> std::unique_ptr<Method> {
    return std::make_unique<TabuSearch<decltype(shape)>>(request, device, walkers);
  });
}

}  // namespace qapx::qap
