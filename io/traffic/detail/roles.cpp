#include "qapx/io/traffic/detail/roles.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/column_uses.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

bool fits_name(std::string_view key, std::string_view name, Dimension dimension) {
  if (!name.ends_with('*')) return key == name;
  name.remove_suffix(1);
  if (!key.starts_with(name) || !key.substr(name.size()).starts_with('_')) return false;
  key.remove_prefix(name.size() + 1);
  return find_road_unit(dimension, key.substr(key.starts_with("in_") ? 3 : 0)).has_value();
}

}  // namespace

const Role kFromRole{"from",
                     "from_node from_node_id init_node o_node_id | from origin tail | source | "
                     "o_zone_id origin_zone origin_zone_id from_zone from_zone_id orig_taz | "
                     "from_id origin_id start_node orig o u"};
const Role kToRole{"to",
                   "to_node to_node_id term_node d_node_id | to destination head | target | "
                   "d_zone_id destination_zone destination_zone_id to_zone to_zone_id dest_taz | "
                   "to_id destination_id end_node dest d v"};

bool Roles::find_header(const Role& first, const Role& second) {
  for (std::size_t k = 0; k < std::min(table_.size(), kMostTitleRows); ++k) {
    Row row = table_.row(k);
    const auto serves = [&](const Role& role) {
      return choices_.contains(role.name) ? chosen(row, role.name).has_value()
                                          : !candidates(row, role).empty();
    };
    if (!serves(first) || !serves(second)) continue;
    header_ = std::move(row);
    asked_.assign(header_.width(), false);
    return true;
  }
  return false;
}

std::optional<int> Roles::take(const Role& role) {
  const bool is_new = std::ranges::count(offered_, role.name) == 0;
  if (is_new) offered_.push_back(role.name);
  std::optional<int> column;
  if (const auto choice = choices_.find(role.name); choice != choices_.end()) {
    if (!is_new || choice->second.empty()) return std::nullopt;
    column = chosen(header_, role.name);
    if (!column) {
      spot(header_).fail("{}: there is no column {} for {}", flag_, excerpt(choice->second),
                         role.name);
    }
  } else if (const std::vector<int> found = candidates(header_, role); found.size() > 1) {
    spot(header_).fail("each of {} could be the column for {}; choose one with {} {}=NAME",
                       ColumnUses(header_.cells).list(found), role.name, flag_, role.name);
  } else if (!found.empty()) {
    column = found.front();
  }
  if (column) taken_.emplace_back(role.name, *column);
  return column;
}

void Roles::pass_over(std::string_view name) {
  const std::optional<int> column = header_.column({fold_name(name)});
  if (!column || !is_free(*column)) return;
  taken_.emplace_back("another class", *column);
  asked_[*column] = true;
}

void Roles::confirm_choices() const {
  for (const auto& [role, name] : choices_) {
    if (std::ranges::count(offered_, role) > 0) continue;
    throw InputError("{}: {} is none of {}", flag_, excerpt(role), fmt::join(offered_, ", "));
  }
}

std::string_view Roles::cell(const Row& row, std::optional<int> column) {
  if (!column) return {};
  asked_[*column] = true;
  return row[*column];
}

std::optional<double> Roles::amount(const Row& row, std::optional<int> column) {
  if (cell(row, column).empty()) return std::nullopt;
  return spot(row).amount(excerpt(header_[*column]), to_double(table_.number(row, *column)));
}

bool Roles::report(const Caution& warn) const {
  ColumnUses all(header_.cells);
  std::vector<std::string> names(header_.width());  // Of the columns that were read.
  for (const auto& [role, column] : taken_) {
    if (asked_[column]) names[*all.take(role, column)] = header_[column];
  }
  if (all.left_out().empty()) return false;
  ColumnUses read(names);
  for (const auto& [role, column] : taken_) {
    if (asked_[column]) read.take(role, column);
  }
  warn(fmt::format("{}:{}: these columns are not read: {}; taken: {}; see {}", table_.name(),
                   header_.line, all.list(all.left_out()), read.describe(), flag_));
  return true;
}

std::vector<int> Roles::candidates(const Row& row, const Role& role) const {
  std::vector<std::string> keys;
  keys.reserve(row.cells.size());
  for (const std::string& cell : row.cells) keys.push_back(name_key(cell));
  std::vector<int> found;
  for (std::string_view rest = role.names; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    if (name == "|" && !found.empty()) break;
    for (int k = 0; k < row.width() && name != "|"; ++k) {
      if (fits_name(keys[k], name, role.dimension) && is_free(k)) found.push_back(k);
    }
  }
  std::ranges::sort(found);
  return found;
}

std::optional<int> Roles::chosen(const Row& row, std::string_view role) const {
  const std::string& name = choices_.find(role)->second;
  if (name.empty()) return std::nullopt;
  const auto exact = std::ranges::find(row.cells, name);
  if (exact != row.cells.end()) return exact - row.cells.begin();
  return row.column({fold_name(name)});
}

bool Roles::is_free(int column) const {
  const auto holds = [&](const auto& choice) { return chosen(header_, choice.first) == column; };
  return std::ranges::count(taken_, column, &std::pair<std::string_view, int>::second) == 0 &&
         std::ranges::none_of(choices_, holds);
}

void find_ends(Roles& roles, const Table& table, std::string_view flag) {
  if (roles.find_header(kFromRole, kToRole)) return;
  throw table.error(table.row(table.start()),
                    fmt::format("no header with the columns 'from' and 'to', or 'origin' and "
                                "'destination'; name others with {0} from=NAME {0} to=NAME",
                                flag));
}

}  // namespace qapx::io::detail
