#include "qapx/io/text/detail/column_uses.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

std::optional<int> ColumnUses::take(std::string_view role, std::optional<int> column) {
  if (column) uses_.push_back({std::string(role), *column});
  return column;
}

std::vector<int> ColumnUses::left_out() const {
  std::vector<bool> used(names_.size());
  for (const Use& use : uses_) {
    if (use.column < std::ssize(used)) used[use.column] = true;
  }
  std::vector<int> columns;
  for (int k = 0; k < std::ssize(names_); ++k) {
    if (!used[k] && !names_[k].empty()) columns.push_back(k);
  }
  return columns;
}

std::string ColumnUses::describe() const {
  std::vector<std::string> taken;
  taken.reserve(uses_.size());
  for (const Use& use : uses_) taken.push_back(fmt::format("{} {}", use.role, name_of(use.column)));
  const std::vector<int> rest = left_out();
  return fmt::format("{}{}{}", fmt::join(taken, ", "),
                     rest.empty() ? "" : "; left out: ", list(rest));
}

std::string ColumnUses::list(std::span<const int> columns) const {
  constexpr std::size_t kMostNamed = 12;
  std::vector<std::string> names;
  for (const int column : columns.first(std::min(columns.size(), kMostNamed)))
    names.push_back(name_of(column));
  const std::size_t more = columns.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

std::string ColumnUses::name_of(int column) const {
  const bool named = column < std::ssize(names_) && !names_[column].empty();
  return named ? excerpt(names_[column]) : fmt::format("column {}", column + 1);
}

}  // namespace qapx::io::detail
