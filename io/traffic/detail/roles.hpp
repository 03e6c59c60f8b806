// Which column of a table of links, nodes or trips serves as what.
#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "qapx/io/traffic/detail/formats.hpp"
#include "qapx/io/traffic/detail/units.hpp"

namespace qapx::io::detail {

/// What a column can serve as, and the names by which it is known.
struct Role {
  std::string_view name;  ///< As the flag spells it.
  /// Column names in the form of `name_key`. Bars divide them into groups of falling priority:
  /// "time free_flow_time | cost". The first group that matches the header is used, and two matches
  /// within it are refused. "length*" stands for that name with a unit after it.
  std::string_view names;
  Dimension dimension = Dimension::time;  ///< What a unit after a name measures.
};

class Roles {
 public:
  /// `flag` is the one that gave the `choices`. The arguments must outlive it.
  Roles(const Table& table, const ColumnChoices& choices, std::string_view flag)
      : table_(table), choices_(choices), flag_(flag) {}

  /// Takes for the header the first row that has both roles. Returns whether there is one.
  bool find_header(const Role& first, const Role& second);
  [[nodiscard]] const Row& header() const { return header_; }

  /// Whether the header has one of the role's names.
  [[nodiscard]] bool has(const Role& role) const { return !candidates(header_, role).empty(); }

  /// The column that the flag gives the role, or else the one whose name fits. None serves twice.
  std::optional<int> take(const Role& role);

  /// Counts the column of that name as read, if it is still free.
  void pass_over(std::string_view name);

  /// Refuses a choice for a role that `take` was not asked for.
  void confirm_choices() const;

  [[nodiscard]] std::optional<double> unit(std::optional<int> column, Dimension dimension) const {
    return column ? unit_in_name(dimension, header_[*column]) : std::nullopt;
  }

  /// Empty if there is no such column. A column that is never asked for counts as left out.
  std::string_view cell(const Row& row, std::optional<int> column);

  /// Nothing if the column is missing or the cell is empty.
  std::optional<double> amount(const Row& row, std::optional<int> column);

  [[nodiscard]] Spot spot(const Row& row) const { return {table_.name(), row.line}; }

  /// If any column is left out, names it and those that were read. Returns whether there is one.
  bool report(const Caution& warn) const;

 private:
  [[nodiscard]] std::vector<int> candidates(const Row& row, const Role& role) const;
  [[nodiscard]] std::optional<int> chosen(const Row& row, std::string_view role) const;
  [[nodiscard]] bool is_free(int column) const;

  const Table& table_;
  const ColumnChoices& choices_;
  std::string_view flag_;
  Row header_;
  std::vector<std::string_view> offered_;
  std::vector<std::pair<std::string_view, int>> taken_;
  std::vector<bool> asked_;
};

/// The two ends of a link or a trip.
extern const Role kFromRole;
extern const Role kToRole;

/// Finds the header of a table of links or trips, or throws.
void find_ends(Roles& roles, const Table& table, std::string_view flag);

}  // namespace qapx::io::detail
