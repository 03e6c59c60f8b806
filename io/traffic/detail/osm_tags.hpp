// What the tags of a way in OpenStreetMap mean for cars.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace qapx::io::detail {

/// The value of a key, or "".
using WayTags = std::function<std::string_view(const std::string& key)>;

struct Carriageway {
  struct Direction {
    double kmh = 0;  ///< 0 if cars may not go this way.
    double lanes = 1;
  };

  double lane_capacity;
  std::array<Direction, 2> directions;  ///< Forward and backward.
};

/// Counts of the roads that the user is warned about.
struct TagDoubts {
  std::size_t barred = 0;  ///< Roads that cars may not use.
  std::size_t unread = 0;  ///< Roads with a speed or lanes that are no number.
  std::string example;
};

/// Nothing if the way is no road for cars.
std::optional<Carriageway> carriageway_of(const WayTags& tag, TagDoubts& doubts);

}  // namespace qapx::io::detail
