// Series in long form: a stream for each key and column of values.
//
// The streams must be known before the first is scored, so a file is read whole. A live feed, or a
// file beyond the limit, is read on once its keys have come in turn.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include <fmt/ranges.h>

#include "qapx/core/sst/detail/hold.hpp"
#include "qapx/io/sst/detail/keyed_rows.hpp"
#include "qapx/io/sst/detail/long_table.hpp"
#include "qapx/io/sst/detail/series_cells.hpp"
#include "qapx/io/text/detail/column_uses.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::size_t kMostHeldValues = 20'000'000;
constexpr double kNoSample = std::numeric_limits<double>::quiet_NaN();

class LongSeries final : public SeriesReader {
 public:
  LongSeries(std::unique_ptr<CellFeed> feed, SeriesSource source, SeriesHeader header,
             std::vector<int> keys, const Patience& patience)
      : feed_(std::move(feed)),
        source_(std::move(source)),
        patience_(patience),
        table_(*feed_, source_, std::move(header), std::move(keys), patience_) {
    if (table_.header().time) layout_.time = table_.header().time_name();
    try {
      load();
    } catch (const InputError&) {
      if (!is_line_fault_ || streams_ == 0) throw;
      fault_ = std::current_exception();  // The rows before a bad line are still scored.
    }
    if (!source_.interrupted()) choose_streams();
  }

  Read next(sst::Record& record) override {
    record.values.assign(layout_.streams.size(), kNoSample);
    if (!held_.take(places_, record)) {
      if (fault_) std::rethrow_exception(fault_);
      load_one_time();
      if (!held_.take(places_, record)) {
        if (fault_) std::rethrow_exception(fault_);
        return feed_->ended() ? Read::end : Read::waiting;
      }
    }
    record.arrival = arrival_ > 0 ? arrival_ : sst::now();
    return Read::row;
  }

  [[nodiscard]] std::optional<Irregularities> irregularities() const override {
    if (!layout_.sparse) return std::nullopt;
    Irregularities sum;
    for (const Key& key : keys_) {
      const auto is_scored = [&](int column) { return places_[column] >= 0; };
      if (std::ranges::none_of(key.columns, is_scored)) continue;
      for (const int column : key.columns) {
        if (is_scored(column)) sum.missing_values += key.rows - columns_[column].samples;
      }
      sum.gaps += key.times.found().gaps;
      sum.repeated_times += key.times.found().repeated_times;
      sum.backward_times += key.times.found().backward_times;
      sum.odd_times += key.times.found().odd_times;
    }
    return sum;
  }

 private:
  struct Key {
    KeyCells cells;
    std::vector<int> columns = {};
    std::int64_t rows = 0;
    Mender times = {};
  };

  /// One column of values of one key. Its first filled cell shows what it holds.
  struct Column {
    int key;
    std::string name;
    bool is_text;
    std::optional<Unit> unit = {};
    double last = kNoSample;
    std::int64_t samples = 0;
  };

  void load() {
    while (!source_.interrupted()) {
      const CellRow* const row = table_.next();
      if (row == nullptr && feed_->ended()) return;
      const bool full =
          row != nullptr &&
          std::max(held_.rows() + 1, held_.values() + table_.values().size()) > kMostHeldValues;
      // If the series come one after another, any number more may follow, so scoring must wait.
      const bool stacked = keys_.size() > 1 && turns_ < 2 * keys_.size();
      const bool caught_up =
          row == nullptr || (feed_->rows_at_hand() == 1 &&
                             (last_time_.empty() || table_.header().instant(*row) != last_time_));
      if (full && stacked) {
        is_line_fault_ = false;
        throw feed_->error(row->line,
                           fmt::format("series that follow each other may have {} values; sort the "
                                       "rows by time, or split the file",
                                       kMostHeldValues));
      }
      if (full || (caught_up && patience_.is_live(feed_->lines_read()) && !stacked &&
                   streams_ > 0 && held_.rows() >= 4 * keys_.size() && !is_flux(table_.header()))) {
        return;
      }
      if (row != nullptr) add(*row);
    }
  }

  /// The rows that share the next time, as far as they have come.
  void load_one_time() {
    try {
      while (held_.series() < keys_.size() && held_.rows() == held_.series()) {
        const CellRow* const row = table_.next();
        if (row == nullptr || (held_.rows() > 0 && table_.header().instant(*row) != last_time_))
          return;
        if (held_.rows() == 0) arrival_ = row->arrival;
        if (!add(*row) || source_.interrupted()) return;
      }
    } catch (const InputError&) {
      fault_ = std::current_exception();
    }
  }

  /// Takes the row, unless it must wait for later ones.
  bool add(const CellRow& row) {
    const std::optional<int> key = find_key(row);
    std::vector<std::pair<int, double>> samples;
    for (const int k : key ? table_.values() : std::vector<int>()) {
      const std::optional<int> column = column_of(key.value_or(0), row, k);
      if (!column || columns_[*column].is_text || (settled_ && places_[*column] < 0)) continue;
      const auto value = read_sample(*feed_, k, columns_[*column].unit, table_.values());
      if (!value) return false;
      if (std::isfinite(*value)) samples.emplace_back(*column, *value);
    }
    if (key) {
      sst::Record stamp{table_.header().instant(row), {}};
      held_.add_row(*key, stamp.time);
      keys_[*key].times.mend(stamp);
      ++keys_[*key].rows;
      last_time_ = std::move(stamp.time);
      if (std::exchange(last_key_, *key) != *key) ++turns_;
    }
    for (const auto& [index, value] : samples) {
      Column& column = columns_[index];
      ++column.samples;
      held_.add_value(index, column.last = sst::detail::hold(column.last, value));
    }
    feed_->pop();
    return true;
  }

  std::optional<int> find_key(const CellRow& row) {
    std::string identity = table_.identity_of(row);
    if (const auto known = key_numbers_.find(identity); known != key_numbers_.end())
      return known->second;
    if (settled_) {
      std::string name;
      for (const auto& part : table_.key_of(row)) name += (name.empty() ? "" : "/") + part.second;
      tell_of_latecomer(row, name);
      return std::nullopt;
    }
    keys_.push_back({table_.key_of(row)});
    return key_numbers_[std::move(identity)] = static_cast<int>(keys_.size() - 1);
  }

  std::optional<int> column_of(int key, const CellRow& row, int k) {
    const std::string& name = table_.header().names[k];
    for (const int column : keys_[key].columns) {
      if (columns_[column].name == name) return column;
    }
    const std::string_view cell = cell_of(row, k);
    if (is_absent(cell)) return std::nullopt;
    const bool is_text = !is_numeral(cell) && !unit_of_cell(cell);
    columns_.push_back({key, name, is_text});
    keys_[key].columns.push_back(static_cast<int>(columns_.size() - 1));
    if (settled_) places_.push_back(-1);
    if (settled_ && !is_text) warn_of_late(row, name_of(columns_.back()));
    if (!is_text && ++streams_ > sst::kMostStreams && !settled_ && source_.streams.empty()) {
      is_line_fault_ = false;
      throw feed_->error(row.line,
                         fmt::format("another series starts here, but the limit is {} streams; "
                                     "name the keys with --key COLUMN, or give --key none",
                                     sst::kMostStreams));
    }
    return keys_[key].columns.back();
  }

  void tell_of_latecomer(const CellRow& row, const std::string& name) {
    if (keys_.size() > 1) return warn_of_late(row, name);
    throw feed_->error(
        row.line, fmt::format("the series {} starts after scoring began; give series that follow "
                              "each other as a file of up to {} values",
                              excerpt(name), kMostHeldValues));
  }

  void warn_of_late(const CellRow& row, const std::string& name) {
    constexpr std::size_t kMostNamed = 100;
    if (late_.size() >= kMostNamed || !late_.insert(name).second) return;
    source_.warn(
        feed_
            ->error(row.line,
                    fmt::format("the series {} starts after scoring began, and is left out{}",
                                excerpt(name),
                                late_.size() == kMostNamed ? ", as are any later ones" : ""))
            .what());
  }

  /// A stream's name: the cells in which its key differs from others, and its column's name if
  /// there are several.
  [[nodiscard]] std::string name_of(const Column& column) const {
    std::vector<std::string_view> parts;
    for (const auto& part : keys_[column.key].cells) {
      const bool is_field = keys_.size() == 1 && part.first == "_field";
      if (is_field || sharers_.at(part) < keys_.size()) parts.emplace_back(part.second);
    }
    if (parts.empty() || several_columns_) parts.emplace_back(column.name);
    return fmt::format("{}", fmt::join(parts, "/"));
  }

  void choose_streams() {
    settled_ = true;
    for (const Key& key : keys_) {
      for (const auto& part : key.cells) ++sharers_[part];
    }
    std::set<std::string> column_names;
    for (const Column& column : columns_) {
      if (!column.is_text) column_names.insert(column.name);
    }
    several_columns_ = column_names.size() > 1;
    std::vector<std::string> left_out;
    std::vector<std::string> names;
    std::vector<int> numeric;
    for (int key = 0; key < std::ssize(keys_); ++key) {
      if (keys_[key].columns.empty()) left_out.push_back(name_of({key, "value", true}));
      for (const int column : keys_[key].columns) {
        (columns_[column].is_text ? left_out : names).push_back(name_of(columns_[column]));
        if (!columns_[column].is_text) numeric.push_back(column);
      }
    }
    const ColumnUses others(left_out);
    if (names.empty())
      throw InputError("{}: no series holds numbers: {}", source_.path.string(),
                       others.list(others.left_out()));
    if (!left_out.empty()) {
      source_.warn(fmt::format("{}: series that start with no number are left out: {}",
                               source_.path.string(), others.list(others.left_out())));
    }
    places_.assign(columns_.size(), -1);
    const auto choose = [&](int k) {
      if (places_[numeric[k]] >= 0) return;
      places_[numeric[k]] = static_cast<int>(layout_.streams.size());
      layout_.streams.push_back(names[k]);
    };
    for (int k = 0; k < std::ssize(names) && source_.streams.empty(); ++k) choose(k);
    for (const std::string& wanted : source_.streams) {
      // It names a column of values, for all keys, or else one stream.
      const std::vector<std::string>& header = table_.header().names;
      const auto number = static_cast<std::size_t>(parse_digits(wanted).value_or(0));
      const bool numbers_column =
          number >= 1 && number <= header.size() && std::ranges::count(names, wanted) == 0;
      const std::string column = fold_name(numbers_column ? header[number - 1] : wanted);
      bool found = false;
      for (int k = 0; k < std::ssize(names); ++k) {
        if (fold_name(columns_[numeric[k]].name) != column) continue;
        choose(k);
        found = true;
      }
      if (!found) choose(find_column(source_, names, "stream", wanted));
    }
    require_stream_count(source_, layout_.streams.size());
    layout_.sparse = keys_.size() > 1;
  }

  std::unique_ptr<CellFeed> feed_;
  SeriesSource source_;
  Patience patience_;
  LongTable table_;
  KeyedRows held_;
  std::unordered_map<std::string, int> key_numbers_;
  std::vector<Key> keys_;
  std::vector<Column> columns_;
  int streams_ = 0;  ///< The columns of numbers.
  int last_key_ = 0;
  std::string last_time_;
  std::size_t turns_ = 0;  ///< Changes of the key from one row to the next.
  std::exception_ptr fault_;
  bool is_line_fault_ = true;

  bool settled_ = false;     ///< The streams are chosen.
  std::vector<int> places_;  ///< Each column's index among the streams, or -1.
  std::map<KeyCells::value_type, std::size_t> sharers_;  ///< How many keys have each cell.
  bool several_columns_ = false;
  std::set<std::string> late_;
  double arrival_ = 0;
};

}  // namespace

std::unique_ptr<SeriesReader> open_long_series(std::unique_ptr<CellFeed> feed,
                                               const SeriesSource& source, SeriesHeader header,
                                               std::vector<int> keys, const Patience& patience) {
  return std::make_unique<LongSeries>(std::move(feed), source, std::move(header), std::move(keys),
                                      patience);
}

}  // namespace qapx::io::detail
