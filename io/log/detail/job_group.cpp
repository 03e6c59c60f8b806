#include "qapx/io/log/detail/job_group.hpp"

#include <algorithm>
#include <type_traits>

#include "qapx/io/log/detail/fields.hpp"
#include "qapx/io/log/detail/run_tables.hpp"

namespace qapx::io::detail {
namespace {

using hdf5::Array;
using hdf5::Group;
using hdf5::Kind;
using Parameters = std::map<std::string, std::string>;
using Permutation = std::vector<int>;
using Trace = std::vector<TracePoint>;

/// The same member of each row of a table. An attribute is a column of one cell.
template <class T>
using Cells = std::vector<T*>;

/// Where a column is kept.
struct Slot {
  const Group& group;
  Kind kind;
  std::string name;
};

void require(bool sound, const std::string& name) {
  if (!sound) throw hdf5::Error(fmt::format("'{}' has the wrong shape", name));
}

/// Calls `column(name, cells)` for each member of the rows' type.
template <class Row, class Column>
void for_each_column(const Cells<Row>& rows, const Column& column) {
  std::remove_const_t<Row> prototype;
  using RowFields = Fields<decltype(prototype)>;
  RowFields::visit(prototype, [&]<class T>(const char* wanted, T&) {
    Cells<std::conditional_t<std::is_const_v<Row>, const T, T>> cells;
    cells.reserve(rows.size());
    for (Row* row : rows) {
      RowFields::visit(*row, [&]<class U>(std::string_view name, U& member) {
        if constexpr (std::is_same_v<const U, const T>) {
          if (name == wanted) cells.push_back(&member);
        }
      });
    }
    column(wanted, cells);
  });
}

template <class Rows>
auto cells_of(Rows& rows) {
  Cells<std::remove_reference_t<decltype(rows.front())>> cells;
  cells.reserve(rows.size());
  for (auto& row : rows) cells.push_back(&row);
  return cells;
}

template <class Row>
void write_table(const Group& group, Kind kind, const Cells<const Row>& rows);
template <class Row>
void read_table(const Group& group, Kind kind, const Cells<Row>& rows);

// Each kind of member has a pair of functions: `put` writes its column, and `get` reads it.

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

template <class T, class Convert>
void put_as(const Slot& slot, const Cells<const T>& cells, const Convert& convert) {
  Array<std::invoke_result_t<Convert, T>> array;
  if (slot.kind == Kind::dataset) array.shape = {cells.size()};
  for (const T* cell : cells) array.values.push_back(convert(*cell));
  slot.group.write(slot.kind, slot.name, array);
}

template <class As, class T>
void get_as(const Slot& slot, const Cells<T>& cells) {
  Array<As> array = slot.group.read<As>(slot.kind, slot.name);
  require(array.values.size() == cells.size(), slot.name);
  for (std::size_t i = 0; i < cells.size(); ++i) *cells[i] = std::move(array.values[i]);
}

template <class T>
void put(const Slot& slot, const Cells<const T>& cells) {
  put_as(slot, cells, [](const T& value) -> Stored<T> { return value; });
}

template <class T>
void get(const Slot& slot, const Cells<T>& cells) {
  get_as<Stored<T>>(slot, cells);
}

// Costs: integers if all are, else reals.
void put(const Slot& slot, const Cells<const Number>& cells) {
  const auto whole = [](const Number* cost) { return std::holds_alternative<std::int64_t>(*cost); };
  if (std::all_of(cells.begin(), cells.end(), whole)) {
    put_as(slot, cells, [](const Number& cost) { return std::get<std::int64_t>(cost); });
  } else {
    put_as(slot, cells, [](const Number& cost) { return to_double(cost); });
  }
}

void get(const Slot& slot, const Cells<Number>& cells) {
  if (slot.group.holds_integers(slot.kind, slot.name)) {
    get_as<std::int64_t>(slot, cells);
  } else {
    get_as<double>(slot, cells);
  }
}

// Permutations: a matrix, with zeros after any row that is shorter than the longest.
void put(const Slot& slot, const Cells<const Permutation>& cells) {
  std::size_t width = 0;
  for (const Permutation* row : cells) width = std::max(width, row->size());
  Array<int> matrix{std::vector<int>(cells.size() * width), {cells.size(), width}};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::copy(cells[i]->begin(), cells[i]->end(), matrix.values.data() + i * width);
  }
  slot.group.write(Kind::dataset, slot.name, matrix);
}

void get(const Slot& slot, const Cells<Permutation>& cells) {
  const Array<int> matrix = slot.group.read<int>(Kind::dataset, slot.name);
  require(matrix.shape.size() == 2 && matrix.shape[0] == cells.size(), slot.name);
  const int* next = matrix.values.data();
  for (Permutation* row : cells) {
    row->assign(next, next + matrix.shape[1]);
    next += matrix.shape[1];
    while (!row->empty() && row->back() == 0) row->pop_back();
  }
}

// Traces: one table of all points, with a column that gives each point's run.
void put(const Slot& slot, const Cells<const Trace>& cells) {
  Cells<const TracePoint> points;
  Array<std::int64_t> owners;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    for (const TracePoint& point : *cells[row]) points.push_back(&point);
    owners.values.resize(points.size(), static_cast<std::int64_t>(row));
  }
  owners.shape = {points.size()};
  const Group table = slot.group.create(slot.name);
  table.write(Kind::dataset, "run", owners);
  write_table(table, Kind::dataset, points);
}

void get(const Slot& slot, const Cells<Trace>& cells) {
  const Group table = slot.group.open(slot.name);
  const auto owners = table.read<std::uint64_t>(Kind::dataset, "run").values;
  Trace points(owners.size());
  read_table(table, Kind::dataset, cells_of(points));
  for (std::size_t i = 0; i < points.size(); ++i) {
    require(owners[i] < cells.size(), slot.name);
    cells[owners[i]]->push_back(points[i]);
  }
}

// The workload's own tables: a group that is absent if there are none.
void put(const Slot& slot, const Cells<const Tables>& cells) {
  const auto bare = [](const Tables* tables) { return tables->empty(); };
  if (!std::ranges::all_of(cells, bare)) write_tables(slot.group.create(slot.name), cells);
}

void get(const Slot& slot, const Cells<Tables>& cells) {
  if (slot.group.has_child(slot.name)) read_tables(slot.group.open(slot.name), cells);
}

// The target: an attribute that may be absent.
void put(const Slot& slot, const Cells<const std::optional<Number>>& job) {
  if (const auto& target = *job.front()) put(slot, Cells<const Number>{&*target});
}

void get(const Slot& slot, const Cells<std::optional<Number>>& job) {
  if (slot.group.has_attribute(slot.name)) get(slot, Cells<Number>{&job.front()->emplace()});
}

// Parameters: rows of name and value.
void put(const Slot& slot, const Cells<const Parameters>& job) {
  Array<std::string> pairs{{}, {job.front()->size(), 2}};
  for (const auto& [name, value] : *job.front()) {
    pairs.values.insert(pairs.values.end(), {name, value});
  }
  slot.group.write(Kind::dataset, slot.name, pairs);
}

void get(const Slot& slot, const Cells<Parameters>& job) {
  const auto pairs = slot.group.read<std::string>(Kind::dataset, slot.name);
  require(pairs.shape.size() == 2 && pairs.shape[1] == 2, slot.name);
  for (std::size_t i = 0; i < pairs.values.size(); i += 2) {
    job.front()->emplace(pairs.values[i], pairs.values[i + 1]);
  }
}

// A job's hardware or runs: a table, as long as the column `rank` that both have.
template <Record Row>
void put(const Slot& slot, const Cells<const std::vector<Row>>& job) {
  write_table(slot.group.create(slot.name), Kind::dataset, cells_of(*job.front()));
}

template <Record Row>
void get(const Slot& slot, const Cells<std::vector<Row>>& job) {
  const Group table = slot.group.open(slot.name);
  job.front()->resize(table.read<int>(Kind::dataset, "rank").values.size());
  read_table(table, Kind::dataset, cells_of(*job.front()));
}

template <class Row>
void write_table(const Group& group, Kind kind, const Cells<const Row>& rows) {
  for_each_column(rows, [&](const char* name, auto& cells) { put({group, kind, name}, cells); });
}

template <class Row>
void read_table(const Group& group, Kind kind, const Cells<Row>& rows) {
  for_each_column(rows, [&](const char* name, auto& cells) { get({group, kind, name}, cells); });
}

constexpr const char* kEnd = "runs_logged";

}  // namespace

void write_job(const Group& group, const NumberedRuns& content) {
  write_table(group, Kind::attribute, Cells<const JobRecord>{&content.job});
  put({group, Kind::attribute, kEnd}, Cells<const std::int64_t>{&content.end});
  put({group, Kind::dataset, "runs"}, Cells<const std::vector<RunRecord>>{&content.runs});
}

NumberedRuns read_job(const Group& group) {
  NumberedRuns content{{}, {}, read_end(group)};
  read_table(group, Kind::attribute, Cells<JobRecord>{&content.job});
  get({group, Kind::dataset, "runs"}, Cells<std::vector<RunRecord>>{&content.runs});
  return content;
}

std::int64_t read_end(const Group& group) {
  std::int64_t end = 0;
  get({group, Kind::attribute, kEnd}, Cells<std::int64_t>{&end});
  return end;
}

}  // namespace qapx::io::detail
