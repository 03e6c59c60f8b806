#include "qapx/io/sst/detail/key_columns.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "qapx/core/portable/random.hpp"
#include "qapx/io/sst/detail/series_cells.hpp"
#include "qapx/io/sst/mender.hpp"
#include "qapx/io/text/detail/quantity.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::string_view kExportedKeys = " series variable metric entity_id _field _measurement ";
constexpr std::string_view kUsualKeys =
    " series variable metric entity measurement field key name sensor device host hostname "
    "instance node server machine station site location room channel signal parameter symbol "
    "ticker topic item store product country region city meter gpu core ";
constexpr std::string_view kNumberedKeys = " unit engine subject patient user port disk cpu rank ";
constexpr std::string_view kTimeParts =
    " year quarter season month week weekday day hour period shift tz tzname timezone time_zone ";
constexpr std::string_view kTimePartCells = " am jan january mon monday ";

/// A series has at least so many rows on average. Rarer labels are notes.
constexpr std::size_t kLeastRowsOfKey = 4;

bool is_id_name(std::string_view name) {
  return fold_name(name) == "id" || fold_name(name).ends_with("_id") || name.ends_with("Id") ||
         name.ends_with("ID");
}

/// Such as "sensor", "sensor_id" and "Device name".
bool names_series(std::string_view name) {
  const std::string folded = fold_name(name);
  const bool suffixed = folded.ends_with("_id") || folded.ends_with("_name");
  return folded == "id" ||
         is_in_list(kUsualKeys, suffixed ? folded.substr(0, folded.rfind('_')) : folded);
}

/// Such as the months beside a column of years.
bool is_time_part(const SeriesHeader& header, std::string_view name, std::string_view cell) {
  const bool yearly = header.time && fold_name(header.names[*header.time]) == "year";
  return is_in_list(kTimeParts, name) ||
         (!names_series(name) &&
          (is_in_list(kTimePartCells, cell) || (yearly && is_in_list(" q1 h1 ", cell))));
}

/// A column that may be a key. `cells` holds each row's label as a number from `labels`.
struct Candidate {
  int column;
  bool declared;
  bool usual;  ///< Its name is one that keys have.
  bool numeric;
  std::unordered_map<std::string, std::uint32_t> labels = {};
  std::vector<std::uint32_t> cells = {};
  std::size_t changes = 0;
};

std::vector<Candidate> candidates_of(const SeriesSource& source, const SeriesHeader& header,
                                     const CellRow& first) {
  constexpr std::size_t kMostCandidates = 16;
  const bool has_value =
      header.column("value") || header.column("_value") || header.column("state");
  const bool influx_1 = header.column("name") == 0 && header.column("tags") == 1;
  std::vector<Candidate> found;
  for (const int k : header.filled) {
    const std::string& name = header.names[k];
    const std::string_view cell = cell_of(first, k);
    if ((k == header.time && (!header.time_is_label)) || is_date(cell) || is_clock(cell) ||
        is_time_part(header, name, cell) || std::ranges::count(source.streams, name) > 0) {
      continue;
    }
    const bool text = is_text(cell) && !is_absent(cell) && !is_measure(cell);
    const bool usual = names_series(name) || is_id_name(name) || name == "index" ||
                       (!text && is_in_list(kNumberedKeys, name));
    const bool declared = (influx_1 && k < 2) || (has_value && is_in_list(kExportedKeys, name) &&
                                                  (text || name == "variable"));
    const bool is_value =
        is_in_list(" value _value ", name) || (name == "state" && header.column("entity_id"));
    if (!is_value && (declared || text || (usual && parse_digits(cell))) &&
        found.size() < kMostCandidates)
      found.push_back({k, declared, usual, !text});
  }
  return found;
}

/// The times and the possible keys of the next rows.
class Survey {
 public:
  Survey(const SeriesHeader& header, std::vector<Candidate> candidates)
      : header_(header), candidates_(std::move(candidates)) {}

  void read(CellFeed& feed, const SeriesSource& source, Patience& patience) {
    constexpr std::size_t kMostCells = 1 << 21;
    for (std::size_t ahead = 0;
         ahead * header_.names.size() < kMostCells && !source.interrupted();) {
      const CellRow* const row = feed.peek(ahead);
      complete_ = row == nullptr && feed.drained();
      if (complete_ || (patience.is_live(feed.lines_read()) && has_enough())) return;
      if (row == nullptr) continue;
      ++ahead;
      if (!header_.is_header(*row)) {
        if (!row->cells.empty()) add(*row);
      } else if (row->cells != header_.row.cells) {
        several_tables_ = true;
        return;
      }
    }
  }

  KeyColumns conclude() {
    if (2 * falls_ > steps_) std::ranges::transform(times_, times_.begin(), std::negate());
    Set keys;
    Set others;
    for (const Candidate& one : candidates_) {
      if (is_key_by_name(one)) {
        keys.push_back(&one);
      } else if (one.labels.size() > 1 && 2 * one.labels.size() <= times_.size()) {
        others.push_back(&one);
      }
    }
    if (const Set more = keys_by_times(keys, others); !more.empty()) keys = more;
    KeyColumns found;
    for (const Candidate& one : candidates_) {
      const bool unseen = !complete_ && one.labels.size() == 1;
      if (std::ranges::count(keys, &one) > 0 ||
          (unseen && one.usual && !one.numeric && !keys.empty())) {
        found.keys.push_back(one.column);
      } else if (!one.numeric) {
        if (unseen) found.unseen.push_back(one.column);
        found.has_labels = found.has_labels || (one.labels.size() > 1 && recurs(one));
      }
    }
    return found;
  }

 private:
  using Set = std::vector<const Candidate*>;

  struct Split {
    std::size_t series = 0;
    std::size_t overlaps = 0;  ///< Rows that are no later than an earlier one of their series.
  };

  void add(const CellRow& row) {
    auto time = static_cast<long double>(times_.size());
    if (header_.time && !header_.time_is_label) {
      // Times in an unknown format count in the order in which they first come.
      std::string text = header_.instant(row);
      const std::optional<long double> parsed = parse_time(text);
      if (times_.empty()) readable_ = parsed.has_value();
      if (readable_ && !parsed) return;  // Such as a total.
      time = parsed ? *parsed : unparsed_.try_emplace(std::move(text), time).first->second;
    }
    if (!times_.empty() && time != times_.back()) ++steps_;
    if (!times_.empty() && time < times_.back()) ++falls_;
    times_.push_back(time);
    values_.push_back(first_value(row));
    for (Candidate& one : candidates_) {
      const auto next = static_cast<std::uint32_t>(one.labels.size());
      const std::uint32_t label =
          one.labels.try_emplace(std::string(cell_of(row, one.column)), next).first->second;
      if (!one.cells.empty() && one.cells.back() != label) ++one.changes;
      one.cells.push_back(label);
    }
  }

  /// The first number that is neither the time nor a possible key, or NaN.
  [[nodiscard]] double first_value(const CellRow& row) const {
    for (const int k : header_.filled) {
      if (k == header_.time || k == header_.displaced || !header_.is_named(k) ||
          std::ranges::count(candidates_, k, &Candidate::column) > 0)
        continue;
      const std::optional<Quantity> quantity = parse_quantity(cell_of(row, k));
      if (quantity)
        return quantity->value({Notation::Mark::decimal, Notation::Mark::decimal}).value_or(NAN);
    }
    return NAN;
  }

  /// Whether values are about as near to the row before as to the last one with their label. They
  /// are then one series, and the labels are notes.
  [[nodiscard]] bool is_one_series(const Candidate& one) const {
    constexpr double kLeastContrast = 1.3;
    std::vector<double> latest(one.labels.size(), NAN);
    double across = 0;
    double within = 0;
    for (std::size_t row = 0; row < values_.size(); ++row) {
      const double own = values_[row] - std::exchange(latest[one.cells[row]], values_[row]);
      if (row == 0 || std::isnan(own + values_[row - 1])) continue;
      across += std::abs(values_[row] - values_[row - 1]);
      within += std::abs(own);
    }
    return across < kLeastContrast * within;
  }

  [[nodiscard]] bool recurs(const Candidate& one) const {
    return kLeastRowsOfKey * one.labels.size() <= times_.size();
  }

  [[nodiscard]] bool has_enough() const {
    constexpr std::size_t kMostSteps = 100;
    return steps_ >= kMostSteps ||
           (steps_ + 1 >= kLeastRowsOfKey && std::ranges::all_of(candidates_, [&](auto& one) {
              return one.numeric || recurs(one);
            }));
  }

  /// Whether a column is a key even if no times overlap. Sensors that report in turn, each at times
  /// of its own, are recognised by the column's name and by their values. A usual name is also
  /// enough where several tables follow each other.
  [[nodiscard]] bool is_key_by_name(const Candidate& one) const {
    if (one.declared || (several_tables_ && one.usual && !one.numeric)) return true;
    const bool alternates =
        4 * one.changes >= times_.size() && one.changes >= 2 * one.labels.size();
    const bool untimed = (!header_.time || header_.time_is_label) && header_.column("value");
    const std::string& name = header_.names[one.column];
    if (one.labels.size() < 2 || !recurs(one)) return false;
    if (!one.numeric) return names_series(name) && ((alternates && !is_one_series(one)) || untimed);
    // Numbers under a name such as `sensor` may as well be its readings.
    return alternates && (name == "index" || (names_series(name) && is_id_name(name)));
  }

  [[nodiscard]] Split split(const Set& keys) const {
    std::unordered_map<std::uint64_t, long double> latest;
    Split found;
    for (std::size_t row = 0; row < times_.size(); ++row) {
      std::uint64_t key = 0;
      for (const Candidate* one : keys) key = subkey(key, one->cells[row]);
      const auto [entry, is_new] = latest.try_emplace(key, times_[row]);
      if (!is_new && times_[row] <= entry->second) ++found.overlaps;
      entry->second = std::max(entry->second, times_[row]);
    }
    found.series = latest.size();
    return found;
  }

  /// Returns `sure` plus the fewest of `others` that split the rows into series whose times do not
  /// overlap, or nothing if none do.
  [[nodiscard]] Set keys_by_times(const Set& sure, Set others) const {
    const std::size_t before = others.empty() ? 0 : split(sure).overlaps;
    if (before == 0) return {};
    // The columns that are most likely to be mere notes are dropped first.
    std::ranges::stable_sort(others, std::greater(), [](const Candidate* one) {
      return std::tuple(!one->usual, one->numeric, one->labels.size());
    });
    Set keys = sure;
    keys.insert(keys.end(), others.begin(), others.end());
    Split best = split(keys);
    bool usual = true;
    for (const Candidate* one : others) {
      Set fewer = keys;
      std::erase(fewer, one);
      const Split without = split(fewer);
      const std::size_t slack = one->usual && !one->numeric ? 0 : times_.size() / 100;
      if (without.overlaps <= best.overlaps + slack) {
        keys = std::move(fewer);
        best = without;
      } else {
        usual = usual && one->usual;
      }
    }
    // A clock that is put back an hour makes a few rows overlap, and no second series.
    const bool telling = usual || (before >= kLeastRowsOfKey && 10 * before >= times_.size() &&
                                   kLeastRowsOfKey * best.series <= times_.size());
    return 10 * best.overlaps <= before && telling ? keys : Set();
  }

  const SeriesHeader& header_;
  std::vector<Candidate> candidates_;
  std::vector<long double> times_;
  std::vector<double> values_;
  std::unordered_map<std::string, long double> unparsed_;
  std::size_t steps_ = 0;  ///< Changes of the time from one row to the next.
  std::size_t falls_ = 0;
  bool readable_ = false;  ///< Whether the first time could be parsed.
  bool complete_ = false;
  bool several_tables_ = false;
};

/// The columns of InfluxDB's group key, except the query's time range. Without a #group annotation,
/// they are the tags.
std::vector<int> flux_keys(const CellFeed& feed, const SeriesHeader& header, const CellRow& first) {
  const CellRow* const group = feed.annotation("#group");
  std::vector<int> keys;
  for (const int k : header.filled) {
    const std::string& name = header.names[k];
    if (k == header.time || is_in_list(" table _start _stop _time _value ", name)) continue;
    const bool is_tag = group != nullptr ? cell_of(*group, k) == "true"
                                         : header.column("_field") || is_text(cell_of(first, k));
    if (is_tag || name == "result") keys.push_back(k);
  }
  // Without tags, only its number tells one table from the next.
  if (keys.size() < 2) keys.push_back(header.column("table").value_or(0));
  return keys;
}

}  // namespace

bool is_flux(const SeriesHeader& header) {
  return header.column("result") && header.column("table") &&
         (header.column("_time") || header.column("_value"));
}

KeyColumns find_keys(CellFeed& feed, const SeriesSource& source, const SeriesHeader& header,
                     Patience& patience) {
  KeyColumns found;
  if (source.keys == std::vector<std::string>{"none"}) return found;
  for (const std::string& name : source.keys) {
    found.keys.push_back(find_column(source, header.names, "key", name));
  }
  if (!found.keys.empty()) return found;
  if (is_flux(header)) return {flux_keys(feed, header, *feed.peek()), {}};
  std::vector<Candidate> candidates = candidates_of(source, header, *feed.peek());
  if (candidates.empty() || header.filled.size() < 2) return found;
  Survey survey(header, std::move(candidates));
  survey.read(feed, source, patience);
  return survey.conclude();
}

}  // namespace qapx::io::detail
