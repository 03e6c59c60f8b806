#include "qapx/core/qap/search/params.hpp"

namespace qapx::qap {

std::vector<ParamInfo> describe_params() {
  // Maps each parameter's name to a help text that lists the algorithms that have it.
  static const Settings helps = [] {
    Settings all;
    for (const Algorithm algorithm :
         {Algorithm::ga, Algorithm::tabu, Algorithm::memetic, Algorithm::tempering}) {
      for (const auto& setting : to_settings(Params{algorithm})) {
        std::string& help = all[setting.first];
        help.append(help.empty() ? "a parameter of " : ", ").append(name_of(algorithm));
      }
    }
    return all;
  }();
  std::vector<ParamInfo> infos;
  for (const auto& [name, help] : helps) infos.push_back({name.c_str(), "VALUE", help.c_str()});
  return infos;
}

}  // namespace qapx::qap
