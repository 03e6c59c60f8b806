// Picks the genetic algorithm's kernel, with its number types and its memory.
#include "qapx/core/qap/kernels/ga.hpp"

#include "qapx/core/qap/kernels/detail/cpu_ga.hpp"
#include "qapx/core/qap/kernels/detail/launch.hpp"
#include "qapx/core/qap/search/layout.hpp"
#include "qapx/core/qap/search/method.hpp"
#include "qapx/core/qap/simd/lanes.hpp"

namespace qapx::qap {
namespace {

template <class Value, class Allele, bool AllScratch>
class Ga final : public Method {
  using Kernel = std::conditional_t<kWideTeams, GaKernel<Value, Allele, AllScratch>,
                                    detail::CpuGaKernel<Value, Allele>>;
  static constexpr int kThreads = 256;
  static constexpr int kTeams = 4;

 public:
  static TeamPlan plan(const MethodRequest& request) {
    Arena arena;
    const typename Kernel::Parts parts(blank_tables<Value>(request.model),
                                       request.params.population, arena);
    const bool fits =
        round_up<std::size_t>(arena.used(), 128) <= request.device.scratch_room(kThreads, kTeams);
    return {request.device, team_threads(request.teams, request.params.population, kThreads),
            kThreads * kTeams, arena.used(), request.teams.on_chip && fits};
  }

  Ga(const MethodRequest& request, const Device& device, int walkers)
      : device_(device),
        params_(request.params),
        teams_(plan(request)),
        tables_(device, request.model),
        spill_(teams_.allocate_spill(device, walkers)),
        costs_(device, "qapx::qap::costs", static_cast<std::size_t>(walkers) * params_.population),
        digits_(kWideTeams ? detail::DigitTables() : detail::DigitTables(request.model)) {}

  void advance(const Slice& slice, int count) override {
    Kernel kernel{slice, params_, tables_.view(), {spill_.data(), teams_.bytes}, costs_.data()};
    if constexpr (!kWideTeams) {
      kernel.breed = breed_;
      kernel.digits = digits_.view();
    }
    if constexpr (AllScratch) {
      // Few teams cannot hide one another's latency, but each can have twice the registers, and so
      // more loads under way.
      if (count <= kTeams / 2 * device_.traits().units) {
        return detail::launch<kThreads, kTeams / 2>(device_, "qapx::qap::ga", count, teams_.shape,
                                                    kernel);
      }
    }
    detail::launch<kThreads, kTeams>(device_, "qapx::qap::ga", count, teams_.shape, kernel);
  }

 private:
  Device device_;
  Params params_;
  TeamPlan teams_;
  DeviceTables<Value> tables_;
  Buffer<std::byte> spill_;
  Buffer<Cost> costs_;
  // These two serve a CPU.
  detail::DigitTables digits_;
  detail::Breed<Value, Allele> breed_ = chosen_instruction_set().breed<Value>();
};

/// Calls `use` with the identity of the fastest kind that holds the problem.
template <bool OnGpu = kWideTeams, class Use>
auto with_kind(const MethodRequest& request, Use&& use) {
  const Model& model = request.model;
  if (!model.narrow || model.size() > 256) {
    return use(std::type_identity<Ga<std::int64_t, std::uint16_t, false>>{});
  }
  if constexpr (OnGpu) {
    using Fastest = Ga<std::int32_t, std::uint8_t, true>;
    if (!Fastest::plan(request).spills) return use(std::type_identity<Fastest>{});
  }
  return use(std::type_identity<Ga<std::int32_t, std::uint8_t, false>>{});
}

}  // namespace

Footprint ga_footprint(const MethodRequest& request) {
  const TeamPlan teams =
      with_kind(request, [&](auto kind) { return decltype(kind)::type::plan(request); });
  const int population = request.params.population;
  return {1, request.model.size() * (population + 1),
          population * sizeof(Cost) + teams.spill_each(), teams.resident};
}

std::unique_ptr<Method> make_ga(const MethodRequest& request, const Device& device, int walkers) {
  return with_kind(request, [&](auto kind) -> std::unique_ptr<Method> {
    return std::make_unique<typename decltype(kind)::type>(request, device, walkers);
  });
}

}  // namespace qapx::qap
