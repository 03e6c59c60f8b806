#include "qapx/io/text/table.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <utility>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/separator.hpp"
#include "qapx/io/text/row_splitter.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

bool is_one_of(std::string_view cell, ColumnNames names) {
  return std::ranges::find(names, fold_name(cell)) != names.end();
}

/// Whether a line is a row that starts with a value and shows no new decimal mark, so that it need
/// not be split.
bool is_plain_row(std::string_view line, char separator, const DecimalMarks& marks) {
  const auto lacks = [&](char c) { return line.find(c) == std::string_view::npos; };
  return !line.empty() && std::isalnum(static_cast<unsigned char>(line.front())) != 0 &&
         line.front() != separator && lacks('"') && (separator == ',' || lacks(',')) &&
         (marks.has_point() || lacks('.'));
}

}  // namespace

std::optional<int> Row::column(ColumnNames names) const {
  for (int k = 0; k < width(); ++k) {
    if (is_one_of(cells[k], names)) return k;
  }
  return std::nullopt;
}

Table::Table(std::string text, std::string name) : text_(std::move(text)), name_(std::move(name)) {
  const std::size_t end = text_.find('\n');
  const std::optional<char> declared = declared_separator(std::string_view(text_).substr(0, end));
  if (declared && end != std::string::npos) {
    separator_ = *declared;
    index_rows({end + 1, 2});
  } else {
    separator_ = detect_separator(text_);
    index_rows({0, 1});
  }
  if (rows_.empty()) throw InputError("{}: the file is empty", name_);
}

Table Table::read(const std::filesystem::path& path) { return {read_text(path), path.string()}; }

void Table::index_rows(Position from) {
  RowSplitter splitter(separator_);
  const std::vector<std::string_view>& cells = splitter.cells();
  DecimalMarks marks;
  margin_ = std::numeric_limits<int>::max();
  std::string_view rest = std::string_view(text_).substr(from.offset);
  for (std::size_t line = from.line; !rest.empty();) {
    const std::string_view before = rest;
    const std::string_view first = rest.substr(0, rest.find('\n'));
    const bool is_remark = is_comment(first, separator_);
    if (is_remark || is_plain_row(first, separator_, marks)) {
      if (!is_remark) rows_.push_back({text_.size() - before.size(), line});
      if (!is_remark) margin_ = 0;
      rest.remove_prefix(std::min(first.size() + 1, rest.size()));
      ++line;
      continue;
    }
    if (!splitter.take(rest)) {
      throw InputError("{}:{}: column {}: the quote is never closed", name_, line, cells.size());
    }
    if (cells.empty()) {
      if (separator_ != kBlanks && first.find(separator_) != std::string_view::npos)
        blank_lines_.push_back(line);
    } else {
      rows_.push_back({text_.size() - before.size(), line});
      const auto filled = std::ranges::find_if_not(cells, &std::string_view::empty);
      margin_ = std::min(margin_, static_cast<int>(filled - cells.begin()));
      for (const std::string_view cell : cells) marks.see(cell);
    }
    line += std::ranges::count(before.substr(0, before.size() - rest.size()), '\n');
  }
  notation_ = marks.notation(separator_);
}

Row Table::row(std::size_t index) const {
  Row result{index, rows_.at(index).line, {}};
  std::string_view rest = std::string_view(text_).substr(rows_[index].offset);
  take_row(rest, separator_, result.cells);
  result.cells.erase(result.cells.begin(), result.cells.begin() + margin_);
  return result;
}

RowSplitter Table::splitter() const { return RowSplitter(separator_, true); }

std::span<const std::string_view> Table::split(std::size_t index, RowSplitter& splitter) const {
  std::string_view rest = std::string_view(text_).substr(rows_.at(index).offset);
  splitter.take(rest);
  return splitter.cells();
}

int Table::written_width(std::size_t index) const {
  RowSplitter cells = splitter();
  return static_cast<int>(split(index, cells).size());
}

std::string_view Table::label(const Row& row, int column) const {
  if (!row[column].empty()) return row[column];
  RowSplitter own = splitter();
  const std::span<const std::string_view> cells = split(row.index, own);
  return margin_ + column < std::ssize(cells) && cells[margin_ + column] == " " ? " " : "";
}

std::size_t Table::start() const {
  const auto numeric = [&](const std::string& cell) { return is_number(cell); };
  // The last row alone may be the ragged one.
  const int width = std::max(row(size() - 1).width(), row(size() < 2 ? 0 : size() - 2).width());
  // A row of values that lacks a cell must not pass for a title. So a title is either a lone cell
  // of text, or whatever starts with text and stands above a header of full width.
  std::size_t lone_cells = 0;
  for (std::size_t k = 0; k < std::min(size(), kMostTitleRows); ++k) {
    const Row candidate = row(k);
    const bool words = std::ranges::none_of(candidate.cells, numeric);
    if (candidate.width() == width && (words || candidate[0].empty())) return k;
    if (is_number(candidate[0]) || (candidate.width() == width && !words)) break;
    if (k == lone_cells && candidate.width() == 1) ++lone_cells;
  }
  return lone_cells;
}

std::optional<Row> Table::find_header(ColumnNames names) const {
  std::optional<Row> header;
  for (std::size_t k = 0; k < std::min(size(), kMostTitleRows); ++k) {
    Row candidate = row(k);
    // A title may be the column's name too, and the header below it is wider.
    if (candidate.column(names) && (!header || header->width() == 1)) header = std::move(candidate);
  }
  if (!header) return std::nullopt;
  const int first = header->column(names).value();
  for (int k = first + 1; k < header->width(); ++k) {
    if (is_one_of((*header)[k], names)) {
      throw error(*header, k,
                  fmt::format("{} repeats the column {}; rename one of them", excerpt((*header)[k]),
                              excerpt((*header)[first])));
    }
  }
  return header;
}

void Table::for_each_record(const Row& header, const std::function<void(const Row&)>& visit) const {
  for (std::size_t k = header.index + 1; k < size(); ++k) {
    const Row record = row(k);
    if (record.width() > header.width()) {
      throw error(record, fmt::format("{} cells, but the header on line {} has {}; {}",
                                      record.width(), header.line, header.width(),
                                      detail::advice_on_extra_cells(record.cells, separator_)));
    }
    visit(record);
  }
}

Number Table::number(const Row& row, int column) const {
  if (const auto value = parse_number(row[column], notation_)) return *value;
  throw error(row, column, why_not_a_number(row[column]));
}

bool Table::is_number(std::string_view cell) const {
  // An ambiguous numeral counts, so that it leads to its own message and never becomes a label.
  return parse_number(cell, notation_) || is_numeral(cell);
}

bool Table::boolean(const Row& row, int column) const {
  if (is_one_of(row[column], {"1", "1.0", "true", "t", "yes", "y"})) return true;
  if (is_one_of(row[column], {"0", "0.0", "false", "f", "no", "n"})) return false;
  throw error(row, column,
              fmt::format("{} is not 1 or 0, true or false, yes or no", excerpt(row[column])));
}

InputError Table::error(const Row& row, int column, std::string_view message) const {
  return error(row, fmt::format("column {}: {}", margin_ + column + 1, message));
}

InputError Table::error(const Row& row, std::string_view message) const {
  return InputError("{}:{}: {}", name_, row.line, message);
}

}  // namespace qapx::io
