// The cells of delimited text: finding the separator, splitting a row, and writing a cell.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qapx::io {

/// As a separator, stands for any run of spaces and tabs.
inline constexpr char kBlanks = ' ';

/// As a separator, stands for any run of spaces, tabs and commas. It is never detected.
inline constexpr char kBlanksOrCommas = '\0';

/// A header or the first row of values is within this many rows of the top.
inline constexpr std::size_t kMostTitleRows = 20;

/// The separator that a line such as "sep=;" names, as Excel writes it.
std::optional<char> declared_separator(std::string_view line);

/// The first of tab, semicolon, comma and kBlanks that divides at least half of the first lines.
/// Commas win over semicolons if every line has equally many and the header has no semicolon.
char detect_separator(std::string_view text);

/// "# text" is a comment, but "#1,#2,5" is a row whose labels start with '#'.
bool is_comment(std::string_view line, char separator);

/// `RowSplitter::take`, into cells that outlast the text.
bool take_row(std::string_view& text, char separator, std::vector<std::string>& cells);

/// `label` as a cell that a spreadsheet keeps as text: quoted where needed, and behind an
/// apostrophe if it would run as a formula. `separators` are those that a reader might split at.
std::string label_cell(std::string_view label, std::string_view separators = ",;\t");

/// `cell` without the apostrophe that `label_cell` may have added.
std::string_view unguarded(std::string_view cell);

}  // namespace qapx::io
