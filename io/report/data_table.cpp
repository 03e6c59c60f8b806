#include "qapx/io/report/data_table.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "qapx/io/report/markup.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

bool is_empty(const Cell& cell) {
  if (const auto* real = std::get_if<double>(&cell)) return !std::isfinite(*real);
  const auto* text = std::get_if<std::string>(&cell);
  return text != nullptr && text->empty();
}

std::string shown(const Cell& cell) {
  if (const auto* real = std::get_if<double>(&cell)) return brief(*real);
  if (const auto* text = std::get_if<std::string>(&cell)) return printable(*text);
  return std::to_string(std::get<std::int64_t>(cell));
}

std::string exported(const Cell& cell) {
  if (is_empty(cell)) return "";
  if (const auto* real = std::get_if<double>(&cell)) return fmt::format("{}", *real);
  return std::holds_alternative<std::string>(cell) ? label_cell(shown(cell)) : shown(cell);
}

std::string escape_latex(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("#$%&_{}").find(c) != std::string_view::npos) {
      escaped += {'\\', c};
    } else if (std::string_view("\\^~<>|").find(c) != std::string_view::npos) {
      escaped += fmt::format("\\texttt{{\\char{}}}", int{c});
    } else {
      // After a line's end, LaTeX would take a bracket or a star for an argument.
      escaped +=
          escaped.empty() && (c == '[' || c == '*') ? std::string{'{', c, '}'} : std::string(1, c);
    }
  }
  return escaped;
}

/// A column as it is displayed: its heading and then its cells.
struct Column {
  std::vector<std::string> lines;
  bool is_text = false;
  std::size_t width = 0;
};

std::vector<Column> filled_columns(const DataTable& table) {
  std::vector<Column> columns;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (std::ranges::all_of(table.rows, [&](const auto& row) { return is_empty(row.at(i)); })) {
      continue;
    }
    Column& column = columns.emplace_back();
    column.is_text = std::holds_alternative<std::string>(table.rows.front()[i]);
    column.lines.push_back(printable(table.columns[i]));
    for (const auto& row : table.rows) column.lines.push_back(shown(row[i]));
    for (const auto& line : column.lines) column.width = std::max(column.width, text_width(line));
  }
  return columns;
}

}  // namespace

std::string brief(double value) {
  if (!std::isfinite(value)) return "-";
  const bool whole = std::abs(value) >= 1e3 && std::abs(value) < 1e13;
  return whole ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

std::string to_text(const DataTable& table) {
  const std::vector<Column> columns = filled_columns(table);
  std::string text = printable(table.title) + '\n';
  for (std::size_t line = 0; line <= table.rows.size(); ++line) {
    for (const Column& column : columns) {
      const std::string& cell = column.lines[line];
      const std::string padding(column.width - text_width(cell), ' ');
      text += "  " + (column.is_text ? cell + padding : padding + cell);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string to_html(const DataTable& table) {
  const std::vector<Column> columns = filled_columns(table);
  std::string html = "<table>\n";
  for (std::size_t line = 0; line <= table.rows.size(); ++line) {
    html += "<tr>";
    for (const Column& column : columns) {
      html +=
          fmt::format("<{0}{1}>{2}</{0}>", line == 0 ? "th" : "td",
                      column.is_text ? R"( class="text")" : "", escape_markup(column.lines[line]));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string to_latex(const DataTable& table) {
  const std::vector<Column> columns = filled_columns(table);
  std::string text =
      fmt::format("\\begin{{table}}\n\\centering\n\\caption{{{}}}\n\\begin{{tabular}}{{",
                  escape_latex(trim(printable(table.title))));
  for (const Column& column : columns) text += column.is_text ? 'l' : 'r';
  text += "}\n\\hline\n";
  for (std::size_t line = 0; line <= table.rows.size(); ++line) {
    for (const Column& column : columns)
      text += escape_latex(column.lines[line]) + (&column == &columns.back() ? " \\\\\n" : " & ");
    if (line == 0 || line == table.rows.size()) text += "\\hline\n";
  }
  return text + "\\end{tabular}\n\\end{table}\n";
}

std::string to_csv(const DataTable& table) {
  std::string csv;
  const auto add_row = [&](const auto& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      csv += exported(row[i]);
      csv += i + 1 < row.size() ? ',' : '\n';
    }
  };
  add_row(table.columns);
  for (const auto& row : table.rows) add_row(row);
  return csv;
}

}  // namespace qapx::io
