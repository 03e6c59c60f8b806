// Tells the user which columns of a table were taken for what, and which were left out.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qapx::io::detail {

class ColumnUses {
 public:
  /// `names` are the header's cells. A column with an empty name is called by its number.
  explicit ColumnUses(std::span<const std::string> names) : names_(names.begin(), names.end()) {}

  /// Records that `column`, if there is one, serves as `role`, and returns it.
  std::optional<int> take(std::string_view role, std::optional<int> column);

  /// The named columns that serve as nothing.
  [[nodiscard]] std::vector<int> left_out() const;

  /// Such as "source 'a', target 'b', weight 'km'; left out: 'lanes', 'name'".
  [[nodiscard]] std::string describe() const;

  /// Such as "'lanes', 'name'". A long list is cut, and says how many follow.
  [[nodiscard]] std::string list(std::span<const int> columns) const;

 private:
  struct Use {
    std::string role;
    int column;
  };

  [[nodiscard]] std::string name_of(int column) const;

  std::vector<std::string> names_;
  std::vector<Use> uses_;
};

}  // namespace qapx::io::detail
