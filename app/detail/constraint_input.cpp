#include "qapx/app/detail/constraint_input.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <boost/program_options/value_semantic.hpp>

#include "qapx/app/options.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::app::detail {
namespace {

constexpr auto kNowhere = std::string_view::npos;

std::vector<std::string> values_of(const Invocation& call, const char* option) {
  return call.get<std::vector<std::string>>(option).value_or(std::vector<std::string>());
}

/// A label is trimmed, unless it is a space.
std::string_view as_label(std::string_view text) { return text == " " ? text : io::trim(text); }

/// Splits `text` in two at a `mark`. Labels may contain the mark too, so every occurrence is tried.
/// `read` parses the two sides or throws InputError, and must accept exactly one split.
template <class Read>
auto read_split(std::string_view text, char mark, const char* usage, const Read& read) {
  std::string problem = usage;
  std::vector<decltype(read(text, text))> readings;
  for (auto at = text.find(mark); at != kNowhere; at = text.find(mark, at + 1)) {
    try {
      readings.push_back(read(as_label(text.substr(0, at)), as_label(text.substr(at + 1))));
    } catch (const InputError& error) {
      problem = error.what();
    }
  }
  if (readings.size() > 1)
    problem = fmt::format("the labels can be split at more than one '{}'; use numbers", mark);
  if (readings.size() != 1) throw InputError("{}", problem);
  return readings.front();
}

/// Calls `use` with each value of the option, and adds the option's name to any error.
void for_each_value(const Invocation& call, const char* option, const auto& use) {
  for (const std::string& text : values_of(call, option)) {
    try {
      use(text);
    } catch (const InputError& error) {
      throw InputError("--{} {}: {}", option, text, error.what());
    }
  }
}

int index_of(const io::Names& names, std::string_view label) {
  if (const std::optional<int> index = names.find(label)) return *index;
  throw InputError("{}", names.why_unknown(label));
}

double number_in(std::string_view text) {
  if (const std::optional<Number> value = io::parse_number(text)) return to_double(*value);
  throw InputError("{}", io::why_not_a_number(text));
}

class ConstraintReader {
 public:
  ConstraintReader(const Invocation& call, qap::Instance base, const io::detail::Sites& sites)
      : call_(call),
        instance_{std::move(base)},
        base_(instance_.base),
        zones_(sites.zones),
        facilities_("facility", base_.facility_labels, base_.facilities()),
        locations_("location", base_.location_labels, base_.locations()) {
    base_.pins = parse_pairings(call, "fix", facilities_, locations_);
    base_.bans = parse_pairings(call, "forbid", facilities_, locations_);
    instance_.capacities = sites.capacities;
    instance_.sharing = !given(call, "no-sharing");
  }

  qap::ConstrainedInstance read(const io::detail::Needs& needs,
                                const io::detail::MatrixReading& reading) && {
    instance_.sizes = needs.sizes;
    if (!needs.sizes.empty() && instance_.capacities.empty())
      throw InputError(
          "--facilities has sizes, so the locations need a column 'capacity', in their coordinates "
          "or in --locations");
    read_zones(needs);
    read_separations("within", &qap::Separation::most);
    read_separations("beyond", &qap::Separation::least);
    read_moves(needs);
    read_terms(reading);
    return std::move(instance_);
  }

 private:
  /// The locations that a list of locations and zones stands for. A name that is both means the
  /// location.
  [[nodiscard]] std::vector<int> places_in(std::string_view list) const {
    std::vector<int> places;
    const auto add = [&](std::string_view name) {
      const std::size_t before = places.size();
      const std::optional<int> location = locations_.find(name);
      if (location) places.push_back(*location);
      for (int l = 0; !location && !name.empty() && l < std::ssize(zones_); ++l) {
        if (zones_[l] == name) places.push_back(l);
      }
      if (location && std::ranges::count(zones_, name) > 0)
        call_.warn(fmt::format("{} names both a location and a zone, and is read as the location",
                               io::excerpt(name)));
      return places.size() > before;
    };
    if (add(list)) return places;
    std::string items(list);
    std::ranges::replace(items, ';', ',');
    for (const std::string_view name : list_items(items)) {
      if (!add(name))
        throw InputError("{}{}", locations_.why_unknown(name), zones_.empty() ? "" : ", or a zone");
    }
    return places;
  }

  /// Bans each facility from the locations that neither its table nor --allow gives it. A facility
  /// that has no such list may go anywhere.
  void read_zones(const io::detail::Needs& needs) {
    std::map<std::string, std::string> spellings;
    for (const std::string& zone : std::set(zones_.begin(), zones_.end())) {
      const auto [first, is_new] = spellings.try_emplace(io::fold_name(zone), zone);
      if (!is_new)
        call_.warn(fmt::format("{} and {} are read as two zones", io::excerpt(first->second),
                               io::excerpt(zone)));
    }
    std::vector<std::vector<int>> allowed(base_.facilities());
    for (std::size_t i = 0; i < needs.allowed.size(); ++i) {
      try {
        if (!needs.allowed[i].empty()) allowed[i] = places_in(needs.allowed[i]);
      } catch (const InputError& error) {
        throw InputError("{}: for {}, {}", call_.options["facilities"].as<std::string>(),
                         base_.facility_name(static_cast<int>(i)), error.what());
      }
    }
    for_each_value(call_, "allow", [&](std::string_view text) {
      const auto [facility, places] =
          read_split(text, '=', "write FACILITY=LOCATION,LOCATION", [&](auto left, auto right) {
            const int index = index_of(facilities_, left);
            return std::pair(index, places_in(right));
          });
      allowed[facility].insert(allowed[facility].end(), places.begin(), places.end());
    });
    for (int i = 0; i < base_.facilities(); ++i) {
      std::ranges::sort(allowed[i]);
      for (int l = 0; !allowed[i].empty() && l < base_.locations(); ++l) {
        if (!std::ranges::binary_search(allowed[i], l)) base_.bans.push_back({i, l});
      }
    }
  }

  void read_separations(const char* option, double qap::Separation::*end) {
    constexpr const char* kUsage = "write FACILITY,FACILITY=DISTANCE";
    for_each_value(call_, option, [&](std::string_view text) {
      const std::size_t last = text.rfind('=');
      if (last == kNowhere) throw InputError("{}", kUsage);
      qap::Separation separation =
          read_split(text.substr(0, last), ',', kUsage, [&](auto one, auto other) {
            return qap::Separation{index_of(facilities_, one), index_of(facilities_, other)};
          });
      if (separation.first == separation.second) throw InputError("name two different facilities");
      separation.*end = number_in(io::trim(text.substr(last + 1)));
      instance_.separations.push_back(separation);
    });
  }

  void read_moves(const io::detail::Needs& needs) {
    if (const auto text = call_.get<std::string>("max-moves")) {
      const std::optional<std::int64_t> moves = whole_number(*text, 0, 1e9);
      if (!moves) throw InputError("--max-moves {}: give a whole number of 0 or more", *text);
      instance_.max_moves = static_cast<int>(*moves);
    }
    const std::optional<double> usual = amount(call_, "move-cost", true);
    if (!usual && needs.move_costs.empty()) return;
    if (!given(call_, "start"))
      return call_.warn("the column 'move_cost' is not used without --start");
    if (const auto blanks = std::ranges::count(needs.move_costs, std::optional<double>());
        blanks > 0)
      call_.note(fmt::format("{} facilities have no move_cost, and cost {} to move", blanks,
                             usual.value_or(0)));
    instance_.move_costs.assign(base_.facilities(), usual.value_or(0));
    for (std::size_t i = 0; i < needs.move_costs.size(); ++i)
      instance_.move_costs[i] = needs.move_costs[i].value_or(usual.value_or(0));
  }

  void read_terms(const io::detail::MatrixReading& reading) {
    const std::vector<std::string> flows = values_of(call_, "also-flow");
    const std::vector<std::string> distances = values_of(call_, "also-distance");
    if (!flows.empty() && !distances.empty() && flows.size() != distances.size())
      throw InputError(
          "give one --also-distance for each --also-flow, or none to share the first distances");
    instance_.terms.resize(std::max(flows.size(), distances.size()));
    for (std::size_t k = 0; k < flows.size(); ++k)
      instance_.terms[k].flow =
          io::detail::aligned(flows[k], reading.read_flows({flows[k], false}, base_.facilities()),
                              facilities_, base_.facilities(), true);
    for (std::size_t k = 0; k < distances.size(); ++k)
      instance_.terms[k].distance =
          io::detail::aligned(distances[k], reading.read_distances({distances[k], false}),
                              locations_, base_.locations(), false);
    const auto text = call_.get<std::string>("weights");
    if (!text) return;
    const std::vector<std::string_view> items = list_items(*text);
    if (items.size() != instance_.terms.size() + 1)
      throw InputError("--weights {}: give {} numbers, one for each pair of flows and distances",
                       *text, instance_.terms.size() + 1);
    for (std::size_t k = 0; k < items.size(); ++k) {
      const std::optional<Number> weight = io::parse_number(items[k]);
      if (!weight) throw InputError("--weights {}: {}", *text, io::why_not_a_number(items[k]));
      (k == 0 ? instance_.weight : instance_.terms[k - 1].weight) = to_double(*weight);
    }
  }

  const Invocation& call_;
  qap::ConstrainedInstance instance_;
  qap::Instance& base_;
  const std::vector<std::string>& zones_;
  io::Names facilities_;
  io::Names locations_;
};

}  // namespace

void add_constraint_options(po::options_description& options, bool with_moves) {
  const auto texts = [](const char* name) {
    return po::value<std::vector<std::string>>()->value_name(name);
  };
  auto add = options.add_options();
  add("distance-graph", text_value("FILE"),
      "corridors as any graph file; their shortest paths are the distances");
  add("one-way", po::bool_switch(),
      "corridors lead only in the direction in which they are listed");
  add("mirror", po::bool_switch(),
      "fill the half of zeros in the distances or, if they have none, in the flows");
  add("locations", text_value("FILE"),
      "a table of the locations: name, and any of capacity, zone, x, y");
  add("facilities", text_value("FILE"),
      "a table of the facilities: name, and any of size, allow, move_cost");
  add("no-sharing", po::bool_switch(), "with capacities, a location still takes only one facility");
  add("allow", texts("F=L1,L2"), "keep facility F to these locations or zones (repeatable)");
  add("within", texts("F,G=D"), "keep facilities F and G at most D apart (repeatable)");
  add("beyond", texts("F,G=D"), "keep them at least D apart (repeatable)");
  add("also-flow", texts("FILE"), "further flows, whose cost is added (repeatable)");
  add("also-distance", texts("FILE"),
      "their distances, if they differ from the first (repeatable)");
  add("weights", text_value("W1,W2"), "the weight of each pair of flows and distances (1)");
  if (!with_moves) return;
  add("max-moves", text_value("K"), "move at most K facilities from --start");
  add("move-cost", text_value("COST"), "what it costs to move a facility from --start");
}

bool has_constraint_options(const Invocation& call) {
  constexpr std::array kOptions{"locations", "facilities",    "allow",   "within",    "beyond",
                                "also-flow", "also-distance", "weights", "max-moves", "move-cost"};
  return std::ranges::any_of(kOptions, [&](const char* name) { return given(call, name); });
}

qap::ConstrainedInstance read_constraints(const Invocation& call, qap::Instance base,
                                          const io::detail::Sites& sites,
                                          const io::detail::Needs& needs,
                                          const io::detail::MatrixReading& reading) {
  return ConstraintReader(call, std::move(base), sites).read(needs, reading);
}

std::vector<qap::Pairing> parse_pairings(const Invocation& call, const char* option,
                                         const io::Names& facilities, const io::Names& locations) {
  std::vector<qap::Pairing> pairings;
  for_each_value(call, option, [&](std::string_view text) {
    pairings.push_back(
        read_split(text, '=', "write FACILITY=LOCATION, such as 3=7", [&](auto left, auto right) {
          const qap::Pairing pairing{index_of(facilities, left), index_of(locations, right)};
          if (facilities.as_position(left).value_or(pairing.facility) != pairing.facility ||
              locations.as_position(right).value_or(pairing.location) != pairing.location) {
            call.warn(fmt::format("--{} {} is read as labels, not as positions", option, text));
          }
          return pairing;
        }));
  });
  return pairings;
}

}  // namespace qapx::app::detail
