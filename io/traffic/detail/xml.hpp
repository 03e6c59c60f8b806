#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "qapx/io/traffic/detail/formats.hpp"

namespace qapx::io::detail {

struct Element : Spot {
  std::string_view name;
  int depth = 0;                      ///< 0 for the root.
  const char** attributes = nullptr;  ///< Names and values in turn, at the element's start.
  std::string_view text = {};         ///< At the element's end: the text after its last child.

  [[nodiscard]] std::optional<std::string_view> optional(std::string_view attribute) const;

  /// Throws if the attribute is missing.
  [[nodiscard]] std::string_view operator[](std::string_view attribute) const;
};

using ElementVisitor = std::function<void(const Element&)>;

/// Streams a plain or gzipped file. It loads no DTD, and refuses one that declares entities.
void read_xml(const std::filesystem::path& path, const ElementVisitor& start,
              const ElementVisitor& end);

}  // namespace qapx::io::detail
