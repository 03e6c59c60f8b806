// The text files of the Transportation Networks for Research collection.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/formats.hpp"

namespace qapx::io::detail {
namespace {

/// Gives the lines below the metadata, without comments, as words.
class Lines {
 public:
  Lines(std::string_view text, std::string_view file) : spot{file}, rest_(text) {}

  /// Colons are words of their own. Returns false at the end of the file.
  bool next() {
    words.clear();
    while (words.empty() && !rest_.empty()) {
      std::string_view line = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
      ++spot.line;
      line = trim(line.substr(0, line.find('~')));
      line.starts_with('<') ? note_tag(line) : split(line);
    }
    return !words.empty();
  }

  /// The number after a tag that has been passed.
  [[nodiscard]] std::optional<double> declared(const std::string& tag) const {
    const auto found = tags_.find(fold_name(tag));
    if (found == tags_.end()) return std::nullopt;
    return Spot{spot.file, found->second.line}.amount(tag, found->second.value);
  }

  [[nodiscard]] CostFactors factors() const {
    return {declared("<TOLL FACTOR>"), declared("<DISTANCE FACTOR>")};
  }

  Spot spot;
  std::vector<std::string_view> words;

 private:
  struct Tag {
    std::string_view value;
    std::size_t line;
  };

  void note_tag(std::string_view line) {
    const std::size_t end = line.find('>');
    if (end == std::string_view::npos) spot.fail("the tag {} lacks its '>'", excerpt(line));
    tags_[fold_name(line.substr(0, end + 1))] = {trim(line.substr(end + 1)), spot.line};
  }

  void split(std::string_view line) {
    for (std::size_t at = line.find_first_not_of(" \t;"); at != std::string_view::npos;) {
      const std::size_t end = line[at] == ':' ? at + 1 : line.find_first_of(" \t;:", at);
      words.push_back(line.substr(at, end - at));
      at = line.find_first_not_of(" \t;", end);
    }
  }

  std::string_view rest_;
  std::map<std::string, Tag> tags_;
};

using Ends = std::array<std::int64_t, 2>;

std::int64_t id_of(const Spot& spot, std::string_view word) {
  if (const auto digits = parse_digits(word)) return *digits;
  const double number = spot.number("a node", word);
  if (number < 0 || number > 0x1p53 || number != std::floor(number))
    spot.fail("the node {} is not a whole number of up to 18 digits", excerpt(word));
  return static_cast<std::int64_t>(number);
}

/// Gives the links their ends. Nodes are 1 to the greatest id, unless the ids are sparse: then they
/// are those that the links have, in rising order.
NamedNetwork with_nodes(traffic::Network network, const std::vector<Ends>& ends, const Lines& lines,
                        const Caution& warn) {
  const std::string_view file = lines.spot.file;
  std::vector<std::int64_t> ids;
  for (const Ends& link : ends) ids.insert(ids.end(), link.begin(), link.end());
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  if (ids.empty()) return {};
  const auto greatest = static_cast<double>(ids.back());
  const auto count = static_cast<double>(ids.size());
  const double declared = lines.declared("<NUMBER OF NODES>").value_or(0);
  const bool sparse = ids.front() == 0 || greatest > traffic::kMostNodes ||
                      (greatest > declared && count <= declared);
  const double found = sparse ? count : greatest;
  if (std::max(declared, found) > traffic::kMostNodes) {
    throw InputError("{}: {} nodes are beyond the limit of {}", file, std::max(declared, found),
                     traffic::kMostNodes);
  }
  if (declared > 0 && declared < found)
    warn(fmt::format("{} declares {} nodes, and has {}{}", file, declared, sparse ? "" : "a node ",
                     found));
  network.nodes = static_cast<traffic::Node>(sparse ? count : std::max(declared, greatest));
  const auto index_of = [&](std::int64_t id) {
    return static_cast<traffic::Node>(sparse ? std::ranges::lower_bound(ids, id) - ids.begin()
                                             : std::clamp<std::int64_t>(id - 1, 0, network.nodes));
  };
  for (traffic::Link link = 0; link < ends.size(); ++link) {
    network.links[link].tail = index_of(ends[link][0]);
    network.links[link].head = index_of(ends[link][1]);
  }
  const auto first_thru =
      static_cast<std::int64_t>(lines.declared("<FIRST THRU NODE>").value_or(1));
  network.zones = first_thru > 1 ? index_of(first_thru) : 0;
  NamedNetwork roads = numbered(std::move(network));
  if (!sparse) return roads;
  roads.nodes = {};
  for (const std::int64_t id : ids) roads.nodes.add(std::to_string(id));
  return roads;
}

}  // namespace

bool is_tntp(std::string_view text) {
  const std::string top = fold_name(text.substr(0, 4096));
  return top.find("<number_of_") != std::string::npos ||
         top.find("<end_of_metadata") != std::string::npos;
}

NamedNetwork parse_tntp_network(std::string_view text, const std::string& file,
                                const RoadOptions& options, const Caution& warn) {
  Lines lines(text, file);
  const Spot& spot = lines.spot;
  traffic::Network network;
  std::vector<Ends> ends;
  std::size_t endless = 0;
  while (lines.next()) {
    const auto& words = lines.words;
    if (fold_name(words[0]) == "origin") spot.fail("these are trips; give the file as --trips");
    if (words.size() < 5) {
      spot.fail("{} fields; a link has tail, head, capacity, length and free-flow time",
                words.size());
    }
    ends.push_back({id_of(spot, words[0]), id_of(spot, words[1])});
    traffic::Road road{.capacity = spot.amount("the capacity", words[2]),
                       .length = spot.amount("the length", words[3])};
    if (is_infinity(words[4])) {
      road.capacity = 0;
      ++endless;
    } else {
      road.time = spot.amount("the free-flow time", words[4]);
    }
    if (options.costs) {
      road.b = words.size() > 5 ? spot.amount("B", words[5]) : kUnsaid;
      road.power = words.size() > 6 ? spot.amount("the power", words[6]) : kUnsaid;
      road.toll = words.size() > 8 ? spot.amount("the toll", words[8]) : 0;
    }
    spot.add_link(network, road);
  }
  const auto count = static_cast<double>(network.links.size());
  const double links = lines.declared("<NUMBER OF LINKS>").value_or(count);
  if (count < links) spot.fail("the file ends after {} of its {} links", count, links);
  if (count > links) warn(fmt::format("{} declares {} links, and has {}", file, links, count));
  if (endless > 0)
    warn(fmt::format("{}: {} links take an infinite time, and are closed", file, endless));
  NamedNetwork roads = with_nodes(std::move(network), ends, lines, warn);
  if (options.costs) roads.factors = lines.factors();
  return roads;
}

NamedDemand parse_tntp_trips(std::string_view text, const std::string& file,
                             const NamedNetwork& roads, const TripOptions& options,
                             const Caution& warn) {
  Lines lines(text, file);
  const Spot& spot = lines.spot;
  traffic::Demand demand;
  std::optional<std::string_view> origin;
  // A zone without trips need not be in the network.
  const auto node = [&](std::string_view word) {
    const auto found = roads.nodes.find(word);
    return found ? *found : spot.find(roads.nodes, "node", std::to_string(id_of(spot, word)));
  };
  while (lines.next()) {
    for (std::span<const std::string_view> rest = lines.words; !rest.empty();) {
      if (rest.size() >= 2 && fold_name(rest[0]) == "origin") {
        origin = rest[1];
        rest = rest.subspan(2);
        continue;
      }
      if (!origin || rest.size() < 3 || rest[1] != ":") {
        spot.fail("{} is not {}", excerpt(rest[0]),
                  origin ? "the start of 'destination : trips;'" : "'Origin', with a node");
      }
      const double count = spot.amount("the number of trips", rest[2]);
      if (count > 0) spot.add_flow(demand, {node(*origin), node(rest[0]), count});
      rest = rest.subspan(3);
    }
  }
  const double total = demand.trips();
  const double declared = lines.declared("<TOTAL OD FLOW>").value_or(total);
  if (std::abs(total - declared) > 1e-4 * declared + 0.5) {
    warn(fmt::format("{} declares {} trips, and has {}; is it cut off?", file, declared, total));
  }
  return {std::move(demand), {}, options.costs ? lines.factors() : CostFactors()};
}

}  // namespace qapx::io::detail
