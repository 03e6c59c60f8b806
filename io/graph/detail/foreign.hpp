// The formats of graphs that are known but not read, and would often pass for an edge list.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace qapx::io::detail {

/// The name of such a format, by a regular file's first bytes or its extension.
std::optional<std::string_view> foreign_file(const std::filesystem::path& path);

/// The same by the first whole lines of a text.
std::optional<std::string_view> foreign_text(std::string_view head);

bool is_json_text(std::string_view head);

/// The name of the root element, if the text is XML.
std::optional<std::string_view> xml_root(std::string_view head);

/// Whether the text has the comments that NetworkX writes above its adjacency lists.
bool has_networkx_stamp(std::string_view head);

/// Throws InputError.
[[noreturn]] void refuse_foreign(const std::filesystem::path& path, std::string_view format);

}  // namespace qapx::io::detail
