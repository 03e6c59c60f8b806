// Owns the memory of the tabu searches of one problem, and launches them.
#include "qapx/core/qap/kernels/tabu_search.hpp"

#include <optional>

#include "qapx/core/qap/kernels/detail/launch.hpp"
#include "qapx/core/qap/kernels/detail/shapes.hpp"
#include "qapx/core/qap/kernels/selection.hpp"

namespace qapx::qap {
namespace {

using detail::fitted;
using detail::with_shape_or_cluster;

/// Teams join clusters in the order in which they start, by drawing tickets, and not by their
/// index. So all clusters but the last are complete, and no team waits for one that cannot start.
template <class Kernel>
struct ClusterKernel {
  Kernel kernel;
  int parts;
  int mail_words;
  std::uint64_t* mail;  ///< The count of tickets, and then each cluster's words.
  Gene* genes;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int, std::byte* scratch) const {
    const auto ticket = static_cast<int>(team.min(
        team.leads() ? Kokkos::atomic_fetch_add(mail, std::uint64_t{1}) : ~std::uint64_t{0}));
    Arena arena(scratch);
    detail::Cluster cluster(team, ticket % parts, parts, mail + 1 + ticket / parts * mail_words,
                            arena.take<std::uint32_t>(team.size()),
                            genes + ticket * kernel.slice.genes_each);
    kernel(cluster, ticket / parts, arena.take<std::byte>(0));
  }
};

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
            teams.resident / detail::parts_of<Shape>(request)};
  }

  TabuSearch(const MethodRequest& request, const Device& device, int walkers)
      : device_(device),
        teams_(detail::plan_teams<Shape>(request)),
        tables_(device, request.model),
        packed_(device, "qapx::qap::packed_flows", Shape::pack(request.model)),
        tiles_(device, "qapx::qap::tiles", Shape::tiles(request.model.size())),
        spill_(teams_.allocate_spill(device, walkers)),
        setup_(Shape::setup(
            tables_.view(),
            {packed_.data(), Shape::small(request.model), !packs_into<std::uint8_t>(request.model)},
            tiles_.data())),
        words_(device, "qapx::qap::deltas", Deltas::word_count(setup_) * walkers),
        params_(fitted(request.params, request.model)),
        parts_(detail::parts_of<Shape>(request)),
        mail_words_(detail::Cluster<Alone>::mail_words(parts_, setup_.tables.pitch)),
        mail_(device, "qapx::qap::mail",
              parts_ > 1 ? 1 + teams_.resident / parts_ * mail_words_ : 0),
        copies_(device, "qapx::qap::gene_copies",
                parts_ > 1 ? teams_.resident * TabuGenes::kParts * setup_.tables.n : 0) {
    if (params_.algorithm == Algorithm::memetic) {
      selection_.emplace(device, params_, request.model.size(), walkers);
    }
  }

  void advance(const Slice& slice, int count) override {
    const Kernel kernel{slice,
                        params_,
                        setup_,
                        words_.data(),
                        Deltas::word_count(setup_),
                        Workspace{spill_.data(), teams_.bytes}};
    if constexpr (std::is_same_v<Shape, detail::ClusterShape>) {
      mail_.zero();
      launch_teams<Shape::kThreads, Shape::kTeams>(
          device_, "qapx::qap::tabu_search", count * parts_, teams_.shape,
          ClusterKernel<Kernel>{kernel, parts_, mail_words_, mail_.data(), copies_.data()});
    } else {
      detail::launch<Shape::kThreads, Shape::kTeams>(device_, "qapx::qap::tabu_search", count,
                                                     teams_.shape, kernel);
    }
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
  int parts_;  ///< The teams of a search.
  int mail_words_;
  Buffer<std::uint64_t> mail_;
  Buffer<Gene> copies_;
  std::optional<Selection> selection_;
};

}  // namespace

Footprint tabu_search_footprint(const MethodRequest& request) {
  return with_shape_or_cluster(
      request, [&](auto shape) { return TabuSearch<decltype(shape)>::footprint(request); });
}

std::unique_ptr<Method> make_tabu_search(const MethodRequest& request, const Device& device,
                                         int walkers) {
  return with_shape_or_cluster(request, [&](auto shape) -> std::unique_ptr<Method> {
    return std::make_unique<TabuSearch<decltype(shape)>>(request, device, walkers);
  });
}

}  // namespace qapx::qap
