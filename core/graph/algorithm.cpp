#include "qapx/core/graph/algorithm.hpp"

#include <algorithm>
#include <utility>

#include "qapx/core/graph/programs/hadi.hpp"

namespace qapx::graph {
namespace {

std::vector<Algorithm>& registry() {
  static std::vector<Algorithm> all = [] {
    std::vector<Algorithm> built_in = detail::rank_algorithms();
    for (Algorithm& algorithm : detail::path_algorithms()) built_in.push_back(std::move(algorithm));
    built_in.push_back(detail::diameter_algorithm());
    for (Algorithm& algorithm : detail::neighbourhood_algorithms())
      built_in.push_back(std::move(algorithm));
    built_in.push_back(detail::scc_algorithm());
    built_in.push_back(detail::betweenness_algorithm());
    built_in.push_back(detail::louvain_algorithm());
    return built_in;
  }();
  return all;
}

}  // namespace

const std::vector<Algorithm>& algorithms() { return registry(); }

bool add_algorithm(Algorithm algorithm) {
  const auto namesake = std::ranges::find(registry(), algorithm.name, &Algorithm::name);
  (namesake != registry().end() ? *namesake : registry().emplace_back()) = std::move(algorithm);
  return true;
}

double effective_diameter(const std::vector<double>& pairs) {
  const double wanted = kEffectiveShare * pairs.back();
  const auto reached = std::ranges::find_if(pairs, [&](double count) { return count >= wanted; });
  if (reached == pairs.begin()) return 0;
  return static_cast<double>(reached - pairs.begin()) -
         (*reached - wanted) / (*reached - reached[-1]);
}

}  // namespace qapx::graph
