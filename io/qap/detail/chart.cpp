#include "qapx/io/qap/detail/chart.hpp"

#include <algorithm>
#include <array>

#include "qapx/core/qap/model/detail/labels.hpp"
#include "qapx/core/qap/model/detail/symmetry.hpp"
#include "qapx/io/qap/values.hpp"
#include "qapx/io/text/detail/workbook.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

Filler filler_of(std::string_view cell) {
  constexpr auto kBlanks = std::to_array<std::string_view>({"", "_", "__", "–", "—", "−", "na"});
  constexpr auto kMarks =
      std::to_array<std::string_view>({"x", "×", "*", ".", "/", "\\", "___", "nan", "inf", "n/a"});
  const std::string folded = fold_name(cell);
  if (std::ranges::count(kBlanks, folded) > 0) return Filler::blank;
  return std::ranges::count(kMarks, folded) > 0 ? Filler::mark : Filler::none;
}

bool is_index(std::span<const std::string> labels) {
  const std::size_t first = !labels.empty() && labels.front() == "1" ? 1 : 0;
  for (std::size_t k = 0; k < labels.size(); ++k) {
    if (labels[k] != std::to_string(first + k)) return false;
  }
  return !labels.empty();
}

void fill_flows(const Table& table, FromToChart& chart, const Warn& note) {
  const int n = chart.fillers.rows();
  std::int64_t below = 0;
  std::int64_t above = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      if (i != j && chart.fillers(i, j) != Filler::none) ++(j < i ? below : above);
    }
  }
  const std::int64_t half = std::int64_t{n} * (n - 1) / 2;
  if ((below == half) == (above == half)) {
    if (below + above > 0)
      note(fmt::format(
          "{}: {} blank cells count as 0{}", table.name(), below + above,
          as_sheet(table.name()) ? ", as does a formula that was saved without its result" : ""));
    return;
  }
  std::visit([](auto& matrix) { qap::detail::add_transpose(matrix); }, chart.values);
  note(fmt::format(
      "{}: the blank {} half mirrors the other one; write zeros there for one-way flows",
      table.name(), below == half ? "lower" : "upper"));
}

void fill_distances(const Table& table, FromToChart& chart, const Warn& note) {
  std::int64_t filled = 0;
  for (int i = 0; i < chart.fillers.rows(); ++i) {
    for (int j = 0; j < chart.fillers.rows(); ++j) {
      if (i == j || chart.fillers(i, j) == Filler::none) continue;
      if (chart.fillers(j, i) != Filler::none) {
        throw InputError(
            "{}:{}: the distance between {} and {} is blank both ways; fill it in, or list the "
            "corridors as --distance-graph",
            table.name(), chart.lines[i], excerpt(qap::detail::label_of(chart.labels, i)),
            excerpt(qap::detail::label_of(chart.labels, j)));
      }
      set_entry(chart.values, i, j, entry(chart.values, j, i));
      ++filled;
    }
  }
  if (filled > 0)
    note(fmt::format("{}: {} blank cells mirror the distance of the way back", table.name(),
                     filled));
}

}  // namespace qapx::io::detail
