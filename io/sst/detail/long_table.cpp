#include "qapx/io/sst/detail/long_table.hpp"

#include <algorithm>

#include "qapx/io/sst/detail/series_cells.hpp"

namespace qapx::io::detail {

LongTable::LongTable(CellFeed& feed, const SeriesSource& source, SeriesHeader header,
                     std::vector<int> keys, Patience& patience)
    : feed_(feed),
      source_(source),
      patience_(patience),
      header_(std::move(header)),
      keys_(std::move(keys)) {
  choose_columns();
}

void LongTable::choose_columns() {
  const CellRow& first = *feed_.peek();
  const auto is_key = [&](int k) { return std::ranges::count(keys_, k) > 0; };
  if (header_.time && is_key(*header_.time)) header_.time.reset();
  const auto is_row_number = [&](int k) {
    return k == 0 && !header_.row.cells.empty() &&
           (!header_.is_named(k) || header_.names[k] == "Unnamed: 0") &&
           !is_date(cell_of(first, k));
  };
  const bool flux = is_flux(header_);
  const bool has_value = header_.column("value") || header_.column("_value");
  std::vector<int> left_out;
  values_.clear();
  for (const int k : header_.filled) {
    const std::string& name = header_.names[k];
    const std::string_view cell = cell_of(first, k);
    if (is_key(k) || k == header_.time || k == header_.clock) continue;
    // Where one column holds the values of all series, a cell of text says nothing of the others.
    const bool shared =
        is_in_list(" value _value ", name) || (name == "state" && header_.column("entity_id"));
    const bool is_index = k == header_.displaced || is_row_number(k);
    const bool is_frame = flux && is_in_list(" result table _start _stop ", name);
    const bool is_note = !shared && is_text(cell) && !is_absent(cell) && !unit_of_cell(cell);
    (is_index || is_frame || is_note ? left_out : values_).push_back(k);
  }
  // Pandas' melt puts the column that it keeps, under any name, before `variable` and `value`.
  const bool untimed = !header_.time || is_row_number(*header_.time);
  if (untimed && !source_.time && has_value && values_.size() == 2 &&
      header_.column("variable") == values_.front() + 1) {
    if (header_.time) left_out.push_back(*header_.time);
    header_.time = values_.front();
    values_.erase(values_.begin());
  }
  std::vector<int> wanted;
  for (const std::string& name : source_.streams) {
    const auto found = std::ranges::find_if(values_, [&](int k) {
      return fold_name(header_.names[k]) == fold_name(name) || name == std::to_string(k + 1);
    });
    if (found != values_.end()) wanted.push_back(*found);
  }
  if (!wanted.empty() && wanted.size() == source_.streams.size()) values_ = wanted;

  sorted_keys_ = keys_;
  std::ranges::sort(sorted_keys_, {}, [&](int k) { return header_.names[k]; });
  const std::string uses = fmt::format("{}: long form, with {}", source_.path.string(),
                                       header_.describe(keys_, values_, left_out));
  constexpr std::size_t kMostTold = 5;
  if (told_.size() >= kMostTold || !told_.insert(uses).second) return;
  (left_out.empty() || flux ? source_.note : source_.warn)(uses);
}

const CellRow* LongTable::next() {
  for (const CellRow* row = feed_.peek(); row != nullptr; row = feed_.peek()) {
    if (is_annotation(*row)) {
      feed_.annotate(*row, !std::exchange(annotated_, true));
    } else if (!row->cells.empty() &&
               (annotated_ || header_.is_header(*row) ||
                (cell_of(*row, 1) == "error" && cell_of(*row, 2) == "reference"))) {
      next_header_ = *row;
      if (row->cells == header_.row.cells && !annotated_) next_header_.reset();
      annotated_ = false;
    } else if (!row->cells.empty()) {
      if (next_header_) {
        if (cell_of(*next_header_, 1) == "error") {
          throw feed_.error(row->line,
                            fmt::format("the export failed here: {}", excerpt(cell_of(*row, 1))));
        }
        header_ = SeriesHeader(feed_, source_, std::move(*next_header_), *row);
        next_header_.reset();
        keys_ = find_keys(feed_, source_, header_, patience_).keys;
        // A table with one name is no long form by itself, but here the name tells it from others.
        if (keys_.empty() && header_.column("name") == 0) keys_ = {0};
        choose_columns();
      }
      require_width(feed_, *row, header_.names.size(), header_.width_line);
      return row;
    }
    feed_.pop();
  }
  return nullptr;
}

std::string_view LongTable::key_cell(const CellRow& row, int column) const {
  const std::string_view cell = cell_of(row, column);
  const CellRow* const defaults = cell.empty() ? feed_.annotation("#default") : nullptr;
  return defaults != nullptr ? cell_of(*defaults, column) : cell;
}

KeyCells LongTable::key_of(const CellRow& row) const {
  KeyCells cells;
  for (const int k : keys_) {
    if (!key_cell(row, k).empty()) cells.emplace_back(header_.names[k], key_cell(row, k));
  }
  return cells;
}

std::string LongTable::identity_of(const CellRow& row) const {
  std::string identity;
  for (const int k : sorted_keys_) {
    const std::string_view cell = key_cell(row, k);
    if (!cell.empty()) identity.append(header_.names[k]).append(1, '\0').append(cell) += '\0';
  }
  return identity;
}

}  // namespace qapx::io::detail
