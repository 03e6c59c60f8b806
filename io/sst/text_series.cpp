// Which columns of a wide table are streams, and their values.
#include <algorithm>
#include <limits>

#include "qapx/io/sst/detail/long_table.hpp"
#include "qapx/io/sst/detail/series_cells.hpp"
#include "qapx/io/sst/series.hpp"

namespace qapx::io::detail {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// An empty series, for a job that a signal stopped while its first rows were awaited.
class NoSeries final : public SeriesReader {
 public:
  Read next(sst::Record& /*record*/) override { return Read::end; }
};

class TextSeries final : public SeriesReader {
 public:
  TextSeries(std::unique_ptr<CellFeed> feed, const SeriesSource& source, SeriesHeader header,
             const KeyColumns& labels)
      : feed_(std::move(feed)), header_(std::move(header)), warn_(source.warn) {
    if (header_.time) layout_.time = header_.time_name();
    choose_streams(source, labels.has_labels);
    for (const int k : labels.unseen) watched_.emplace_back(k, cell_of(*feed_->peek(), k));
  }

  Read next(sst::Record& record) override {
    if (started_ == 0) started_ = sst::now();
    const CellRow* row = feed_->peek();
    for (; row != nullptr && is_spacing(*row); row = feed_->peek()) feed_->pop();
    if (row == nullptr) return feed_->ended() ? Read::end : Read::waiting;
    require_width(*feed_, *row, header_.names.size(), header_.width_line);
    record.values.resize(chosen_.size());
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      const std::optional<double> value =
          holds_notes(*row, k) ? kMissing : read_sample(*feed_, chosen_[k], units_[k], chosen_);
      if (!value) return Read::waiting;
      record.values[k] = *value;
    }
    if (header_.time) record.time = cell_of(*row, *header_.time);
    if (!watched_.empty()) watch_labels(*row);
    record.arrival = std::max(row->arrival, started_);
    feed_->pop();
    return Read::row;
  }

 private:
  enum class Content { unseen, numbers, measures, notes };

  /// With a time column, a row of empty cells is no sample. Nor is the header, where it comes
  /// again.
  [[nodiscard]] bool is_spacing(const CellRow& row) const {
    if (row.cells.empty()) return header_.time.has_value();
    return row.cells == header_.row.cells && std::ranges::any_of(row.cells, is_text);
  }

  /// Whether a column that starts with text holds numbers with units, or starts with a word for a
  /// gap. Beside plain numbers, labels such as "2nd" and "5 min" must not pass for that.
  bool holds_measures(int column, bool alone) {
    constexpr std::size_t kRowsAsked = 50;
    std::optional<Unit> first;
    std::string text;
    bool varies = false;
    for (std::size_t ahead = 0; ahead < kRowsAsked && feed_->peek(ahead) != nullptr; ++ahead) {
      const std::string_view cell = cell_of(*feed_->peek(ahead), column);
      if (is_absent(cell)) continue;
      const std::optional<Unit> unit = is_numeral(cell) ? Unit() : unit_of_cell(cell);
      if (!first && unit && (alone || unit->name.empty())) return true;
      if (!unit || is_numbered_label(cell)) return false;
      // "70 °F" below "20 °C" is a fault, to be refused, but "2B" below "1A" is a label.
      if (first && unit->kind != first->kind && cell != "0")
        return first->known && unit->known && text.find(' ') != text.npos;
      varies = varies || (first && cell != text) || (cell.starts_with('0') && unit->known);
      if (!first) first = unit;
      text = cell;
    }
    // A constant temperature is still a measure, but a constant duration such as "5 min" is a
    // label.
    return first ? varies || (first->known && !first->is_time())
                 : alone && is_absent(cell_of(*feed_->peek(), column));
  }

  void choose_streams(const SeriesSource& source, bool has_labels) {
    const CellRow& first = *feed_->peek();
    for (const std::string& wanted : source.streams) {
      chosen_.push_back(find_column(source, header_.names, "stream", wanted));
    }
    const auto is_open = [&](int k) { return k != header_.time && k != header_.displaced; };
    const bool has_plain = std::ranges::any_of(
        header_.filled, [&](int k) { return is_open(k) && is_numeral(cell_of(first, k)); });
    std::vector<int> left_out;
    for (const int k : source.streams.empty() ? header_.filled : std::vector<int>()) {
      if (k == header_.time) continue;
      const bool is_stream =
          is_open(k) && (!is_text(cell_of(first, k)) || holds_measures(k, !has_plain));
      (is_stream ? chosen_ : left_out).push_back(k);
    }
    if (chosen_.empty()) {
      const int k = left_out.empty() ? header_.filled.back() : left_out.front();
      throw feed_->error(first.line, fmt::format("no column besides the time holds numbers; column "
                                                 "{} has {}",
                                                 k + 1, excerpt(cell_of(first, k))));
    }
    require_stream_count(source, chosen_.size());
    const bool guessed = header_.time && !source.time &&
                         !is_time_name(header_.names[*header_.time]) &&
                         !names_instants(header_.names[*header_.time]);
    if (guessed || !left_out.empty()) {
      (left_out.empty() && !has_labels ? source.note : source.warn)(
          fmt::format("{}: {}{}", source.path.string(), header_.describe({}, chosen_, left_out),
                      has_labels ? "; if a column names separate series, give --key COLUMN" : ""));
    }
    const bool may_leave_out = source.streams.empty() && chosen_.size() > 1;
    for (const int k : chosen_) {
      layout_.streams.push_back(header_.names[k]);
      const bool doubtful = has_plain && is_text(cell_of(first, k));
      contents_.push_back(!may_leave_out ? Content::numbers
                          : doubtful     ? Content::measures
                                         : Content::unseen);
    }
    units_.resize(chosen_.size());
  }

  /// A column that starts empty shows what it holds by its first filled cell. One that starts with
  /// units may yet turn out to hold notes.
  bool holds_notes(const CellRow& row, std::size_t stream) {
    Content& content = contents_[stream];
    if (content == Content::numbers || content == Content::notes) return content == Content::notes;
    const std::string_view cell = cell_of(row, chosen_[stream]);
    if (is_absent(cell)) return false;
    const std::optional<Unit> unit = is_numeral(cell) ? Unit() : unit_of_cell(cell);
    if (unit && (unit->known || content == Content::measures || row.line == first_line_)) {
      if (content == Content::unseen)
        content =
            unit->name.empty() || row.line == first_line_ ? Content::numbers : Content::measures;
      return false;
    }
    warn_(fmt::format(
        "the column {} is left out{}: it has {} on line {}", excerpt(layout_.streams[stream]),
        content == Content::measures ? " from here on" : "", excerpt(cell), row.line));
    content = Content::notes;
    return true;
  }

  /// Throws if a label turns out to be a key too late: it first changes after the rows that were
  /// looked ahead at, and the time starts again there.
  void watch_labels(const CellRow& row) {
    const std::optional<long double> time = parse_time(header_.instant(row));
    const auto changed = std::ranges::find_if(
        watched_, [&](const auto& label) { return cell_of(row, label.first) != label.second; });
    if (changed != watched_.end()) {
      const bool restarts = time && first_time_ && last_time_ && *last_time_ > *first_time_ &&
                            *time < (*first_time_ + *last_time_) / 2;
      if (restarts) {
        throw feed_->error(
            row.line,
            fmt::format("another series, {}, starts here; give a file and --key {}, or --key none",
                        excerpt(cell_of(row, changed->first)),
                        excerpt(header_.names[changed->first])));
      }
      watched_.erase(changed);
    }
    if (!first_time_) first_time_ = time;
    last_time_ = time;
  }

  std::unique_ptr<CellFeed> feed_;
  SeriesHeader header_;
  std::function<void(const std::string&)> warn_;
  std::int64_t first_line_ = feed_->peek()->line;
  double started_ = 0;  ///< Rows that were looked ahead at count as arriving then.
  std::vector<int> chosen_;
  std::vector<Content> contents_;  ///< This and `units_` have an entry for each chosen column.
  std::vector<std::optional<Unit>> units_;
  std::vector<std::pair<int, std::string>> watched_;
  std::optional<long double> first_time_;
  std::optional<long double> last_time_;
};

}  // namespace

std::unique_ptr<SeriesReader> open_text_series(const SeriesSource& source) {
  SeriesSource whole = source;
  if (!whole.warn) whole.warn = [](const std::string&) {};
  if (!whole.note) whole.note = [](const std::string&) {};
  if (!whole.interrupted) whole.interrupted = [] { return false; };
  auto feed = std::make_unique<CellFeed>(source.path);
  std::optional<CellRow> written = feed->find_start(whole);
  if (!written) return std::make_unique<NoSeries>();
  if (feed->peek() == nullptr) throw feed->error(written->line, "no row of numbers follows");
  SeriesHeader header(*feed, whole, std::move(*written), *feed->peek());
  Patience patience(source.path);
  KeyColumns found = find_keys(*feed, whole, header, patience);
  if (whole.interrupted()) return std::make_unique<NoSeries>();
  if (found.keys.empty()) {
    return std::make_unique<TextSeries>(std::move(feed), whole, std::move(header), found);
  }
  return open_long_series(std::move(feed), whole, std::move(header), std::move(found.keys),
                          patience);
}

}  // namespace qapx::io::detail
