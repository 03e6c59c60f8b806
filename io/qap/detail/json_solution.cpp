#include "qapx/io/qap/detail/json_solution.hpp"

#include <nlohmann/json.hpp>

#include "qapx/core/error.hpp"

namespace qapx::io::detail {

Solution parse_json_solution(const std::string& text, const std::string& name,
                             const Names& facilities, const Names& locations, int count) try {
  const nlohmann::json object = nlohmann::json::parse(text);
  Solution solution;
  const auto known = [&](const Names& names, const std::string& label, std::optional<int> index) {
    if (!index) throw InputError("{}: {}", name, names.why_unknown(label));
    return *index;
  };
  if (object.contains("assignment")) {
    const auto pairs = object.at("assignment").get<std::map<std::string, std::string>>();
    if (std::ssize(pairs) == count) solution.assignment.assign(count, qap::kNobody);
    for (const auto& [facility, location] : pairs) {
      const int index = known(facilities, facility, facilities.find(facility));
      if (!solution.assignment.empty())
        solution.assignment[index] = known(locations, location, locations.find(location));
    }
  } else {
    for (const nlohmann::json& number : object.at("permutation")) {
      const std::string position = number.is_primitive() ? number.dump() : "...";
      solution.assignment.push_back(known(locations, position, locations.as_position(position)));
    }
  }
  if (std::ssize(solution.assignment) != count)
    throw InputError("{}: it does not place each of the {} facilities", name, count);
  return solution;
} catch (const nlohmann::json::exception& error) {
  throw InputError("{}: this is no result of qapx solve: {}", name, error.what());
}

}  // namespace qapx::io::detail
