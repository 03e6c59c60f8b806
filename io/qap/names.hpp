#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace qapx::io {

/// Finds facilities or locations by label, or by their number from 1. Where some label is itself
/// such a number, only labels count, so that no name has two meanings.
class Names {
 public:
  /// `kind` is "facility" or "location". `labels` is empty or has `count` entries. Labels alone
  /// count unless it `takes_numbers`.
  Names(std::string_view kind, std::span<const std::string> labels, int count,
        bool takes_numbers = true);

  [[nodiscard]] std::optional<int> find(std::string_view name) const;

  /// Why `find` fails, with the names that it would take.
  [[nodiscard]] std::string why_unknown(std::string_view name) const;

  /// The 0-based index that `name` gives when it is read as a number from 1, whatever the labels
  /// are.
  [[nodiscard]] std::optional<int> as_position(std::string_view name) const;

 private:
  std::string_view kind_;
  std::span<const std::string> labels_;
  int count_;
  std::unordered_map<std::string_view, int> by_label_;
  bool takes_numbers_ = true;
};

}  // namespace qapx::io
