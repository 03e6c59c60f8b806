#include "qapx/io/graph/detail/columns.hpp"

#include <array>
#include <map>

#include <fmt/ranges.h>

#include "qapx/io/graph/detail/words.hpp"
#include "qapx/io/text/detail/cell_kind.hpp"
#include "qapx/io/text/detail/column_uses.hpp"

namespace qapx::io::detail {
namespace {

using Pair = std::pair<int, int>;

// Pairs of column names for the source and the target of an edge.
constexpr auto kPartners =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"from", "to"},
                                                                  {"source", "target"},
                                                                  {"source", "destination"},
                                                                  {"source", "dest"},
                                                                  {"src", "dst"},
                                                                  {"src", "dest"},
                                                                  {"origin", "destination"},
                                                                  {"origin", "dest"},
                                                                  {"sender", "receiver"},
                                                                  {"sender", "recipient"},
                                                                  {"start", "end"}});

bool is_about_time(std::string_view name) {
  return is_time_name(name) || name.find("time") != name.npos || name.find("date") != name.npos;
}

/// The pairs of columns such as "from" and "to", or "Start Station" and "End Station".
std::vector<Pair> partner_columns(const Row& header) {
  std::multimap<std::string, int> columns;
  for (int k = 0; k < header.width(); ++k) columns.emplace(plain_name(header[k]), k);
  std::vector<Pair> pairs;
  for (int from = 0; from < header.width() && pairs.size() < kPartners.size(); ++from) {
    const std::string name = plain_name(header[from]);
    for (const auto& [source, target] : kPartners) {
      if (!name.starts_with(source) || name == "start") continue;
      const std::string rest = name.substr(source.size());
      if (is_about_time(plain_name(rest))) continue;
      const auto [first, last] = columns.equal_range(std::string(target) + rest);
      for (auto to = first; to != last; ++to) pairs.emplace_back(from, to->second);
    }
  }
  return pairs;
}

[[noreturn]] void refuse_ends(const Row& header, std::vector<int> columns, const char* place) {
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  throw BadLine(place, "the ends of an edge may be among {}; name the two with --ends FROM,TO",
                ColumnUses(header.cells).list(columns));
}

}  // namespace

std::string plain_name(std::string_view name) {
  std::string folded = fold_name(name);
  folded.erase(0, folded.find_first_not_of("#:_~"));
  return folded;
}

std::vector<int> named_columns(const Row& row, ColumnNames names) {
  std::vector<int> columns;
  for (int k = 0; k < row.width(); ++k) {
    if (named_column(Row{0, 0, {row.cells[k]}}, names)) columns.push_back(k);
  }
  return columns;
}

std::optional<int> given_column(const Row& header, int width, std::string_view choice) {
  const std::optional<Id> number = whole_number(choice);
  if (!number) return header.column({fold_name(choice)});
  return *number - 1 < static_cast<Id>(width) ? std::optional<int>(*number - 1) : std::nullopt;
}

int require_column(const Row& header, int width, std::string_view choice, std::string_view flag,
                   const char* place) {
  if (const auto column = given_column(header, width, choice)) return *column;
  if (header.width() > 0) {
    throw BadLine(place, "no column is {} for {}; the columns are {}", excerpt(choice), flag,
                  fmt::join(header.cells, ", "));
  }
  throw BadLine(place, "no column is {} for {}; there are {} columns and no header",
                excerpt(choice), flag, width);
}

std::pair<int, int> given_ends(const Row& header, int width, const EndNames& ends,
                               const char* place) {
  const Pair columns{require_column(header, width, ends.first, "--ends", place),
                     require_column(header, width, ends.second, "--ends", place)};
  if (columns.first == columns.second) throw BadLine(place, "--ends names one column twice");
  return columns;
}

std::optional<std::pair<int, int>> only_ends(const Row& header, const char* place) {
  for (const auto& [sources, targets] : {std::pair(kFrom, kTo), std::pair(kFirst, kSecond)}) {
    std::vector<int> from = named_columns(header, sources);
    const std::vector<int> to = named_columns(header, targets);
    if (from.empty() || to.empty()) continue;
    if (from.size() == 1 && to.size() == 1) return Pair(from.front(), to.front());
    // In "source, from, to", only two belong together.
    std::vector<Pair> pairs = partner_columns(header);
    std::erase_if(pairs, [&](Pair pair) {
      return std::ranges::count(from, pair.first) == 0 || std::ranges::count(to, pair.second) == 0;
    });
    if (pairs.size() == 1) return pairs.front();
    from.insert(from.end(), to.begin(), to.end());
    refuse_ends(header, std::move(from), place);
  }
  return std::nullopt;
}

void confirm_ends(const Row& header, std::pair<int, int> guess, const char* place) {
  const std::vector<Pair> pairs = partner_columns(header);
  if (std::ranges::count(pairs, guess) > 0) return;
  std::vector<int> columns{guess.first, guess.second};
  for (const auto& [from, to] : pairs) columns.insert(columns.end(), {from, to});
  if (!pairs.empty()) refuse_ends(header, std::move(columns), place);

  // In "id, person1, person2", the id is that of the edge.
  const std::string_view one = header[guess.second];
  const std::string_view other = header[guess.second + 1];
  const bool has_twins = !one.empty() && one.size() == other.size() &&
                         other.starts_with(one.substr(0, one.size() - 1));
  const auto holds_no_vertex = [&](int k) {
    const std::string name = plain_name(header[k]);
    return (name == "id" && has_twins) || is_weight_name(name) || time_hint(name) > 1 ||
           name == "edge_id" || name == "link_id" || name == "index" || name == "unnamed:_0";
  };
  if (header.width() <= guess.second + 1 || std::ranges::none_of(columns, holds_no_vertex)) return;
  for (int k = guess.second + 1; k < header.width(); ++k) columns.push_back(k);
  std::erase_if(columns, holds_no_vertex);
  refuse_ends(header, std::move(columns), place);
}

bool is_weight_name(std::string_view name) {
  return std::ranges::count(kWeight, plain_name(name.substr(0, name.find_first_of("([")))) > 0;
}

bool is_bookkeeping(std::string_view name) {
  const std::string plain = plain_name(name);
  return std::ranges::count(kNoWeight, plain) > 0 || plain.ends_with("_id");
}

std::optional<int> only_weight(std::span<const std::string> names, std::vector<int> numeric,
                               std::string_view flag, const char* place) {
  std::vector<int> named;
  for (int k = 0; k < std::ssize(names); ++k) {
    if (is_weight_name(names[k])) named.push_back(k);
  }
  if (!named.empty() && plain_name(names[named.front()]) == "weight") {
    std::erase_if(named, [&](int k) { return plain_name(names[k]) != "weight"; });
  }
  std::erase_if(numeric, [&](int k) { return k < std::ssize(names) && is_bookkeeping(names[k]); });
  const std::vector<int>& candidates = named.empty() ? numeric : named;
  if (candidates.size() > 1) {
    throw BadLine(place, "the weights may be any of {}; choose one with {}",
                  ColumnUses(names).list(candidates), flag);
  }
  return candidates.empty() ? std::nullopt : std::optional(candidates.front());
}

}  // namespace qapx::io::detail
