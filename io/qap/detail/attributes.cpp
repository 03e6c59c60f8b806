#include "qapx/io/qap/detail/attributes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/model/detail/labels.hpp"
#include "qapx/core/qap/model/detail/terms.hpp"
#include "qapx/core/qap/problem.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/column_uses.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

const ColumnNames kLocationName{"location", "label", "name", "site", "room", "id", "node"};
const ColumnNames kFacilityName{"facility", "label", "name", "department", "id"};
const ColumnNames kZone{"zone"};
const ColumnNames kSize{"size"};
const ColumnNames kMoveCost{"move_cost"};
const ColumnNames kAllowed{"allow", "allowed", "zone", "zones"};

/// A table with a header, and a row for some or all of the locations or facilities.
class AttributeRows {
 public:
  AttributeRows(const Table& table, Row header) : table_(table), header_(std::move(header)) {
    if (table.size() - header_.index - 1 > std::size_t{qap::kMaxSparseSize})
      throw InputError("{}: more rows than the limit of {}", table.name(), qap::kMaxSparseSize);
    table.for_each_record(header_, [&](const Row& row) { rows_.emplace_back(row.index); });
  }

  /// The header is the row that names one of the `known` columns. The labels' column is one of
  /// `names`, or else the first if that is no known one.
  AttributeRows(const Table& table, ColumnNames names, ColumnNames known)
      : AttributeRows(table, header_of(table, names, known)) {
    label_ = column(names);
    if (!label_ && header_.column(known) != 0) used_.push_back(label_.emplace(0));
  }

  std::optional<int> column(ColumnNames names) {
    const std::optional<int> found = header_.column(names);
    if (found) used_.push_back(*found);
    return found;
  }

  void use(std::span<const int> columns) {
    used_.insert(used_.end(), columns.begin(), columns.end());
  }

  void warn_of_rest(const Warn& warn) const {
    ColumnUses uses(header_.cells);
    for (const int column : used_) uses.take("", column);
    const std::vector<int> rest = uses.left_out();
    if (rest.empty()) return;
    warn(fmt::format("{}: the column{} {} {} not used", table_.name(), rest.size() > 1 ? "s" : "",
                     uses.list(rest), rest.size() > 1 ? "are" : "is"));
  }

  [[nodiscard]] std::vector<std::string> labels() const {
    if (rows_.size() > qap::kMaxSize)
      throw InputError("{}: more rows than the limit of {}", table_.name(), qap::kMaxSize);
    std::vector<std::string> labels;
    for (std::size_t k = 0; label_ && k < rows_.size(); ++k)
      append_label(table_, table_.row(*rows_[k]), *label_, labels);
    return labels;
  }

  /// Puts the rows into the order of the `count` facilities or locations, whose labels are `known`.
  /// Any further rows go last, and their labels are returned.
  std::vector<std::string> match(const char* kind, std::vector<std::string>& known, int count,
                                 bool may_add) {
    const std::vector<std::string> given = labels();
    const bool are_numbers =
        std::ranges::all_of(given, [&](const auto& label) { return table_.is_number(label); });
    const Names positions(kind, {}, count);
    if (known.empty() && std::ssize(given) == count &&
        !std::ranges::all_of(given,
                             [&](const auto& label) { return positions.find(label).has_value(); }))
      known = given;
    if (given.empty() || (known.empty() && !are_numbers)) {
      if (std::ssize(rows_) == count) return {};
      throw InputError(
          "{}: {} rows, but nothing to match them by; give one for each of the {}, in order",
          table_.name(), rows_.size(), count);
    }
    const Names names(kind, known, count);
    std::vector<std::optional<std::size_t>> ordered(count);
    std::vector<std::string> further;
    for (std::size_t k = 0; k < given.size(); ++k) {
      if (const std::optional<int> index = names.find(given[k])) {
        if (ordered[*index])
          throw table_.error(table_.row(*rows_[k]), fmt::format("this {} came before", kind));
        ordered[*index] = rows_[k];
      } else {
        further.push_back(given[k]);
        ordered.push_back(rows_[k]);
      }
    }
    if (!further.empty() &&
        (!may_add || std::ranges::count(ordered, std::optional<std::size_t>()) > 0))
      throw table_.error(table_.row(*ordered[count]), *label_, names.why_unknown(further.front()));
    rows_ = std::move(ordered);
    known_ = known;
    return further;
  }

  /// This and the next two return an empty vector if the table lacks the column.
  std::vector<std::string> texts(ColumnNames names) {
    std::vector<std::string> cells;
    const std::optional<int> at = column(names);
    for (std::size_t k = 0; at && k < rows_.size(); ++k)
      cells.emplace_back(rows_[k] ? std::string(table_.row(*rows_[k])[*at]) : "");
    return cells;
  }

  std::vector<std::optional<double>> optional_amounts(ColumnNames names) {
    std::vector<std::optional<double>> values;
    const std::optional<int> at = column(names);
    for (std::size_t k = 0; at && k < rows_.size(); ++k) {
      const bool blank = !rows_[k] || table_.row(*rows_[k])[*at].empty();
      values.push_back(blank ? std::nullopt : std::optional(number(k, *at, 0)));
    }
    return values;
  }

  std::vector<double> amounts(ColumnNames names, double least = 0) {
    std::vector<double> values;
    const std::optional<int> at = column(names);
    for (std::size_t k = 0; at && k < rows_.size(); ++k) values.push_back(number(k, *at, least));
    return values;
  }

 private:
  static Row header_of(const Table& table, ColumnNames names, ColumnNames known) {
    for (std::size_t k = 0; k < std::min(table.size(), kMostTitleRows); ++k) {
      const Row row = table.row(k);
      if (row.column(known) || (row.column(names) && k == table.start())) return row;
    }
    throw InputError("{}: give a header that names the columns: {}, and any of {}", table.name(),
                     *names.begin(), fmt::join(known, ", "));
  }

  [[nodiscard]] double number(std::size_t k, int at, double least) const {
    if (!rows_[k]) {
      throw InputError("{}: {} has no row, and so no {}", table_.name(),
                       excerpt(qap::detail::label_of(known_, static_cast<int>(k))), header_[at]);
    }
    const Row row = table_.row(*rows_[k]);
    const double value = to_double(table_.number(row, at));
    if (value < least) throw table_.error(row, at, fmt::format("{} is negative", value));
    return value;
  }

  const Table& table_;
  Row header_;
  std::optional<int> label_;
  std::vector<int> used_;
  std::vector<std::optional<std::size_t>> rows_;
  std::vector<std::string> known_;
};

AttributeRows location_records(const Table& table) {
  return {table, kLocationName, {"capacity", "zone", "x", "y"}};
}

/// Enlarges `values`, with zeros in the new rows and columns.
qap::Values grown(const qap::Values& values, int rows, int columns) {
  qap::SparseMatrix entries = qap::detail::nonzeros(values);
  entries.rows = rows;
  entries.columns = columns;
  return qap::detail::filled(entries);
}

}  // namespace

Sites read_sites(const Table& points, const Warn& warn) {
  const PointColumns columns = point_columns(points);
  if (!columns.header) return {};
  std::vector<int> used = columns.axes;
  if (columns.label) used.push_back(*columns.label);
  AttributeRows records(points, *columns.header);
  records.use(used);
  Sites sites{records.amounts(kCapacity), records.texts(kZone), {}};
  records.warn_of_rest(warn);
  return sites;
}

std::vector<std::string> listed_locations(const Table& table) {
  return location_records(table).labels();
}

Sites read_sites(const Table& table, qap::Instance& instance, const Warn& warn) {
  AttributeRows records = location_records(table);
  records.match("location", instance.location_labels, instance.locations(), false);
  Sites sites{records.amounts(kCapacity), records.texts(kZone), {}};
  std::vector<std::vector<double>> axes;
  for (const std::string_view axis : {"x", "y", "z"}) {
    std::vector<double> values = records.amounts({axis}, -HUGE_VAL);
    if (!values.empty()) axes.push_back(std::move(values));
  }
  sites.points = {axes.empty() ? 0 : instance.locations(), static_cast<int>(axes.size())};
  for (int l = 0; l < sites.points.rows(); ++l) {
    for (int axis = 0; axis < sites.points.columns(); ++axis) sites.points(l, axis) = axes[axis][l];
  }
  records.warn_of_rest(warn);
  return sites;
}

Needs read_needs(const Table& table, qap::Instance& instance, const Warn& warn, const Warn& note) {
  AttributeRows records(table, kFacilityName,
                        {"size", "allow", "allowed", "zone", "zones", "move_cost"});
  const int known = instance.facilities();
  const std::vector<std::string> idle =
      records.match("facility", instance.facility_labels, known, !instance.has_linear());
  if (!idle.empty()) {
    note(fmt::format("{}: these facilities have no flows: {}", table.name(),
                     qap::detail::list_of(idle)));
    std::vector<std::string>& labels = instance.facility_labels;
    for (int i = static_cast<int>(labels.size()); i < known; ++i)
      labels.push_back(std::to_string(i + 1));
    labels.insert(labels.end(), idle.begin(), idle.end());
    const auto count = static_cast<int>(labels.size());
    instance.flow = grown(instance.flow, count, count);
  }
  Needs needs{records.amounts(kSize), records.optional_amounts(kMoveCost), records.texts(kAllowed)};
  records.warn_of_rest(warn);
  return needs;
}

}  // namespace qapx::io::detail
