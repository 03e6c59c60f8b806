#include "qapx/io/qap/detail/match_files.hpp"

#include <algorithm>

#include "qapx/core/qap/model/detail/labels.hpp"
#include "qapx/core/qap/problem.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

struct PairColumns {
  std::size_t first_row;
  int a = 0;
  int b = 1;
};

/// The first row is a header if it is a,b in some order, or has words that name no vertices.
PairColumns find_pair_columns(const Table& table, const Names& a, const Names& b) {
  const Row top = table.row(table.start());
  const auto [first, second] = std::pair(top.column({"a"}), top.column({"b"}));
  if (first && second) return {top.index + 1, *first, *second};
  const bool is_header =
      !a.find(top[0]) && !b.find(top[1]) && is_word(table, top[0]) && is_word(table, top[1]);
  return {top.index + (is_header ? 1 : 0)};
}

}  // namespace

std::vector<qap::Pairing> read_vertex_pairs(const Table& table, const Names& a, const Names& b,
                                            const Warn& warn) {
  const PairColumns columns = find_pair_columns(table, a, b);
  const Row top = table.row(table.start());
  if (warn && columns.first_row > top.index && a.find(top[0]) && b.find(top[1])) {
    warn(table.error(top, "this row is read as the header; to make it a pair, put a,b above it")
             .what());
  }
  std::vector<qap::Pairing> pairs;
  std::map<int, int> partners[2];
  for (std::size_t k = columns.first_row; k < table.size(); ++k) {
    const Row row = table.row(k);
    const int first = find_name(table, row, columns.a, a);
    if (row[columns.b].empty() && columns.first_row > table.start()) continue;
    const int second = find_name(table, row, columns.b, b);
    const auto require_single = [&](int side, int vertex, int partner, int column) {
      if (partners[side].try_emplace(vertex, partner).first->second == partner) return;
      throw table.error(row, column,
                        fmt::format("{} has another partner above", excerpt(row[column])));
    };
    require_single(0, first, second, columns.a);
    require_single(1, second, first, columns.b);
    pairs.push_back({first, second});
  }
  return pairs;
}

std::vector<qap::Entry> read_similarities(const Table& table, const Names& a, const Names& b) {
  const PairColumns columns = find_pair_columns(table, a, b);
  std::vector<qap::Entry> entries;
  for (std::size_t k = columns.first_row; k < table.size(); ++k) {
    const Row row = table.row(k);
    if (row.width() != 3 || std::max(columns.a, columns.b) > 2) {
      throw table.error(row, "give three columns: a vertex of A, one of B, and their similarity");
    }
    entries.push_back({find_name(table, row, columns.a, a), find_name(table, row, columns.b, b),
                       to_double(table.number(row, 3 - columns.a - columns.b))});
  }
  return entries;
}

std::vector<int> read_groups(const Table& table, const Names& vertices,
                             std::span<const std::string> labels, int count,
                             const std::optional<std::string>& column,
                             std::map<std::string, int>& numbers) {
  const Row top = table.row(table.start());
  const std::string wanted = fold_name(column.value_or("group"));
  const std::optional<int> named = top.column({wanted});
  if (!named && (column || top.width() != 2)) {
    throw table.error(
        top, fmt::format("no column is named {}; --group-column names the one with the groups",
                         excerpt(wanted)));
  }
  const int group = named.value_or(1);
  const int vertex = top.column({"id", "vertex", "node", "node_id"}).value_or(group == 0 ? 1 : 0);
  std::vector<int> groups(count, qap::kNobody);
  for (std::size_t k = top.index + (named ? 1 : 0); k < table.size(); ++k) {
    const Row row = table.row(k);
    const std::optional<int> found = vertices.find(row[vertex]);
    if (!found) continue;
    if (row[group].empty()) throw table.error(row, group, "a group is missing");
    const int number = numbers.try_emplace(row.cells[group], numbers.size()).first->second;
    if (groups[*found] != qap::kNobody && groups[*found] != number) {
      throw table.error(row, fmt::format("{} has another group above", excerpt(row[vertex])));
    }
    groups[*found] = number;
  }
  if (const auto k = std::ranges::find(groups, qap::kNobody) - groups.begin(); k < count) {
    throw InputError("{}: vertex {} has no row; every vertex needs a group", table.name(),
                     excerpt(qap::detail::label_of(labels, static_cast<int>(k))));
  }
  return groups;
}

}  // namespace qapx::io::detail
