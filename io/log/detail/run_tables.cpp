#include "qapx/io/log/detail/run_tables.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

#include <fmt/core.h>

#include "qapx/io/detail/hdf5.hpp"

namespace qapx::io::detail {
namespace {

using hdf5::Array;
using hdf5::Group;
using hdf5::Kind;

constexpr const char* kOwners = "run";
constexpr std::array<std::string_view, 3> kTypeNames{"int64", "float64", "text"};  // As in Column.

Column empty_column(std::size_t type) {
  if (type == 0) return std::vector<std::int64_t>();
  if (type == 1) return std::vector<double>();
  return std::vector<std::string>();
}

std::size_t length(const Column& column) {
  return std::visit([](const auto& values) { return values.size(); }, column);
}

/// Names may come from users, so those that HDF5 forbids, or that clash with kOwners, are escaped.
std::string link_name(const std::string& name) {
  if (name.empty() || name == "." || name == kOwners) return "%" + name;
  std::string link;
  for (const char c : name) link += c == '/' ? "%2F" : c == '%' ? "%25" : std::string(1, c);
  return link;
}

void write_table(const Group& group, const std::string& name, Columns whole,
                 std::span<const Tables* const> runs) {
  std::vector<std::int64_t> owners;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const auto part = runs[run]->find(name);
    if (part == runs[run]->end()) continue;
    for (auto& [label, column] : whole) {
      const Column& added = part->second.at(label);
      std::visit(
          [&]<class Values>(Values& values) {
            const auto& more = std::get<Values>(added);
            values.insert(values.end(), more.begin(), more.end());
            owners.resize(values.size(), static_cast<std::int64_t>(run));
          },
          column);
    }
  }
  const std::vector<hsize_t> shape{owners.size()};
  Array<std::string> contents{{}, {whole.size(), 2}};
  for (auto& [label, column] : whole) {
    contents.values.insert(contents.values.end(), {label, std::string(kTypeNames[column.index()])});
    const std::string link = link_name(label);
    std::visit(
        [&]<class T>(std::vector<T>& values) {
          group.write(Kind::dataset, link, Array<T>{std::move(values), shape});
        },
        column);
  }
  group.write(Kind::dataset, kOwners, Array<std::int64_t>{std::move(owners), shape});
  group.write(Kind::attribute, "name", Array<std::string>{{name}, {}});
  group.write(Kind::attribute, "columns", contents);
}

void read_table(const Group& group, std::span<Tables* const> runs) {
  const auto require = [](bool sound) {
    if (!sound) throw hdf5::Error("a table of the runs has the wrong shape");
  };
  const auto name = group.read<std::string>(Kind::attribute, "name").values;
  const auto contents = group.read<std::string>(Kind::attribute, "columns").values;
  const auto owners = group.read<std::uint64_t>(Kind::dataset, kOwners).values;
  require(name.size() == 1 && contents.size() % 2 == 0 && std::ranges::is_sorted(owners) &&
          (owners.empty() || owners.back() < runs.size()));

  for (std::size_t i = 0; i < contents.size(); i += 2) {
    const std::string& label = contents[i];
    const std::size_t type = std::ranges::find(kTypeNames, contents[i + 1]) - kTypeNames.begin();
    require(type < kTypeNames.size());
    std::visit(
        [&]<class T>(const std::vector<T>&) {
          const std::vector<T> values = group.read<T>(Kind::dataset, link_name(label)).values;
          require(values.size() == owners.size());
          auto first = values.begin();
          for (std::size_t run = 0; run < runs.size(); ++run) {
            const auto last = first + std::ssize(std::ranges::equal_range(owners, run));
            (*runs[run])[name.front()][label] = std::vector<T>(first, last);
            first = last;
          }
        },
        empty_column(type));
  }
}

}  // namespace

void learn_shapes(const Tables& tables, Tables& shapes) {
  for (const auto& [name, columns] : tables) {
    Columns shape;
    bool even = !columns.empty();
    for (const auto& [label, column] : columns) {
      shape.emplace(label, empty_column(column.index()));
      even = even && length(column) == length(columns.begin()->second);
    }
    if (!even || shapes.try_emplace(name, shape).first->second != shape) {
      throw std::invalid_argument(fmt::format(
          "the table '{}' needs columns of one length, and the same ones in all runs", name));
    }
  }
}

void write_tables(const Group& group, std::span<const Tables* const> runs) {
  Tables shapes;
  for (const Tables* tables : runs) learn_shapes(*tables, shapes);
  for (const auto& [name, shape] : shapes) {
    write_table(group.create(link_name(name)), name, shape, runs);
  }
}

void read_tables(const Group& group, std::span<Tables* const> runs) {
  for (const std::string& link : group.children()) read_table(group.open(link), runs);
}

}  // namespace qapx::io::detail
