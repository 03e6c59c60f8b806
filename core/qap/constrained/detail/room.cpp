// Hall's condition, for the sets of locations that single facilities are confined to.
#include <algorithm>
#include <bitset>
#include <unordered_set>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/constrained/detail/feasibility.hpp"
#include "qapx/core/qap/model/detail/terms.hpp"

namespace qapx::qap::detail {
namespace {

using Places = std::bitset<kMaxSize>;

class RoomCheck {
 public:
  explicit RoomCheck(const ConstrainedInstance& instance)
      : instance_(instance), base_(instance.base), loads_(instance) {
    for (int l = 0; l < base_.locations(); ++l) everywhere_.set(l);
    allowed_.assign(base_.facilities(), everywhere_);
    for (const auto [facility, location] : base_.pins) allowed_[facility].reset().set(location);
    for (const auto [facility, location] : base_.bans) allowed_[facility].reset(location);
    for (int i = 0; i < base_.facilities(); ++i) drop_small_locations(i);
  }

  void run() const {
    std::unordered_set<Places> seen;
    for (const Places& places : allowed_) {
      if (seen.insert(places).second) check(places);
    }
    if (!seen.contains(everywhere_)) check(everywhere_);
  }

 private:
  void drop_small_locations(int facility) {
    const std::string name = base_.facility_name(facility);
    Places& places = allowed_[facility];
    if (places.none()) throw InputError("no layout exists: {} is allowed no location", name);
    for (int l = 0; l < base_.locations(); ++l) {
      if (!loads_.fits_alone(facility, l)) places.reset(l);
    }
    if (places.any()) return;
    throw InputError(
        "no layout exists: {} has the size {}, beyond the capacity of every location that it may "
        "have",
        name, size_of(facility));
  }

  [[nodiscard]] double size_of(int facility) const {
    return instance_.sizes.empty() ? 1 : instance_.sizes[facility];
  }

  void check(const Places& places) const {
    std::vector<int> locations;
    for (int l = 0; l < base_.locations(); ++l) {
      if (places[l]) locations.push_back(l);
    }
    std::vector<int> confined;
    const Places elsewhere = ~places;
    for (int i = 0; i < base_.facilities(); ++i) {
      if ((allowed_[i] & elsewhere).none()) confined.push_back(i);
    }
    if (!loads_.exclusive) check_total(confined, locations);
    // However they are packed, a location takes only so many of the largest facilities.
    std::ranges::stable_sort(confined, std::greater(), [&](int i) { return loads_.sizes[i]; });
    for (std::size_t count = 1; count <= confined.size(); ++count) {
      const std::int64_t size = loads_.sizes[confined[count - 1]];
      if (size == 0 || (count < confined.size() && loads_.sizes[confined[count]] == size)) continue;
      std::size_t slots = 0;
      for (const int l : locations) slots += loads_.capacities[l] / size;
      if (slots >= count) continue;
      throw lack(std::span(confined).first(count), locations, fmt::format("room for {}", count),
                 fmt::format("it for {}", slots));
    }
  }

  void check_total(std::span<const int> facilities, std::span<const int> locations) const {
    std::int64_t spare = 0;
    double needed = 0;
    double held = 0;
    for (const int i : facilities) {
      spare -= loads_.given_sizes[i];
      needed += size_of(i);
    }
    for (const int l : locations) {
      spare += loads_.given_capacities[l];
      held += instance_.capacities[l];
    }
    if (spare >= 0) return;
    throw lack(facilities, locations, fmt::format("a capacity of {:.12g}", needed),
               fmt::format("{:.12g}", held));
  }

  [[nodiscard]] InputError lack(std::span<const int> facilities, std::span<const int> locations,
                                const std::string& needed, const std::string& held) const {
    std::vector<std::string> who;
    std::vector<std::string> where;
    for (const int i : facilities) who.push_back(base_.facility_name(i));
    for (const int l : locations) where.push_back(base_.location_name(l));
    return InputError(
        "no layout exists: the facilities {} need {}, but the locations that they may have, {}, "
        "have {}",
        list_of(who), needed, list_of(where), held);
  }

  const ConstrainedInstance& instance_;
  const Instance& base_;
  Loads loads_;
  Places everywhere_;
  std::vector<Places> allowed_;
};

}  // namespace

void require_room(const ConstrainedInstance& instance) { RoomCheck(instance).run(); }

}  // namespace qapx::qap::detail
