#include "qapx/app/detail/search_profile.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "qapx/core/qap/search/defaults.hpp"

namespace qapx::app {
namespace {

/// Only `launch`, the first, changes neither what the searches do nor how many there are.
constexpr std::array<Knob, 5> kSearchKnobs{
    {{"launch", 100}, {"load", 100}, {"population", 4096}, {"team", 100}, {"placement", 2}}};

}  // namespace

parallel::SolverSetup detail::with_values(parallel::SolverSetup setup,
                                          const io::TunedValues& values) {
  for (const auto& [name, value] : values) {
    if (name == "launch") setup.launch = value;
    if (name == "load") setup.load = value;
    if (name == "population") setup.settings[name] = fmt::format("{}", value);
    if (name == "team") setup.teams.size = value;
    if (name == "placement") setup.teams.on_chip = value < 2;
  }
  return setup;
}

io::ProfileKey detail::search_key(const parallel::DeviceSet& devices, const qap::Model& model,
                                  qap::Algorithm algorithm) {
  const qap::Features& features = model.features;
  return profile_key(
      "qap", devices,
      fmt::format("{} n<={} {} {} {}-bit", qap::name_of(algorithm),
                  std::bit_ceil(static_cast<unsigned>(features.size)),
                  qap::is_uniform(features) ? "uniform" : "structured",
                  features.symmetric ? "symmetric" : "asymmetric", model.narrow ? 32 : 64));
}

parallel::SolverSetup with_profile(const Invocation& call, const parallel::DeviceSet& devices,
                                   const qap::Problem& problem, parallel::SolverSetup setup,
                                   bool fixed) {
  std::array<double, kSearchKnobs.size()> sent{};  // 0 leaves the default.
  call.world.on_root([&] {
    const ProfileFile profile(call);
    if (profile.empty()) return;
    const qap::Model model(problem);
    const auto algorithm = setup.algorithm.value_or(qap::choose_algorithm(model.features));
    // The knobs after the first were tuned together and for the default settings, so they are used
    // only with those.
    const bool first_only = fixed || setup.searches > 0 || !setup.settings.empty();
    io::TunedValues values =
        profile.use(detail::search_key(devices, model, algorithm),
                    std::span(kSearchKnobs).first(first_only ? 1 : sent.size()));
    std::ranges::transform(kSearchKnobs, sent.begin(),
                           [&](const Knob& knob) { return values[knob.name]; });
  });
  call.world.broadcast(sent);
  io::TunedValues values;
  for (std::size_t k = 0; k < sent.size(); ++k) {
    if (sent[k] > 0) values[kSearchKnobs[k].name] = sent[k];
  }
  return detail::with_values(std::move(setup), values);
}

}  // namespace qapx::app
