#include "qapx/io/qap/checkpoint.hpp"
#include "qapx/match.hpp"

#include "search.hpp"

namespace qapx::python {
namespace {

using Sizes = std::pair<int, int>;

qap::SparseMatrix entries_of(const Request& request, const char* name, int rows, int columns) {
  qap::SparseMatrix matrix{rows, columns};
  const auto given = request.get<Input<double>>(name);
  const std::span<const double> values =
      given.is_valid() ? span_of(given) : std::span<const double>();
  matrix.entries.reserve(values.size() / 3);
  for (std::size_t k = 0; k + 2 < values.size(); k += 3) {
    matrix.entries.push_back(
        {static_cast<int>(values[k]), static_cast<int>(values[k + 1]), values[k + 2]});
  }
  return matrix;
}

qap::Distances distances_of(const Request& request, int locations) {
  if (const auto points = request.get<Stack>("points"); points.is_valid()) {
    const bool manhattan = request.get<bool>("manhattan");
    return qap::Coordinates{matrix_of<double>(points, 0),
                            manhattan ? qap::Metric::manhattan : qap::Metric::euclidean};
  }
  if (const auto parts = request.get<Stack>("parts"); parts.is_valid()) {
    return qap::Hierarchy{matrix_of<int, std::int64_t>(parts, 0),
                          request.get<std::vector<double>>("costs")};
  }
  if (const auto table = request.get<Stack>("distance"); table.is_valid())
    return matrix_of<double>(table, 0);
  return entries_of(request, "links", locations, locations);
}

nb::dict solve_sparse(const std::optional<nb::callable>& progress, nb::dict arguments,
                      std::optional<MPI_Fint> comm, nb::callable poll) {
  Request request(std::move(arguments), comm, std::move(poll));
  Search search(request, progress);
  const auto [m, n] = request.get<Sizes>("sizes");
  search.sparse = {entries_of(request, "flows", m, m), distances_of(request, n),
                   entries_of(request, "linear_entries", m, n)};
  read_constraints(request, search.sparse);
  return search.run(false, search.sparse.maximize, [&] { qap::validate(search.sparse); });
}

template <class T>
nb::object column_of(const std::vector<qap::Support>& support, T qap::Support::*member) {
  std::vector<T> column;
  column.reserve(support.size());
  for (const qap::Support& row : support) column.push_back(row.*member);
  return to_array(std::move(column));
}

nb::dict match(const std::optional<nb::callable>& progress, nb::dict arguments,
               std::optional<MPI_Fint> comm, nb::callable poll) {
  Request request(std::move(arguments), comm, std::move(poll));
  Search search(request, progress);
  const auto [m, n] = request.get<Sizes>("sizes");
  qap::GraphPair pair{entries_of(request, "a", m, m), entries_of(request, "b", n, n),
                      request.get<bool>("undirected"), pairings_of(request, "seeds"),
                      entries_of(request, "similarity", m, n)};
  std::tie(pair.a_groups, pair.b_groups) =
      request.get<std::pair<std::vector<int>, std::vector<int>>>("groups");
  using Labels = std::vector<std::string>;
  std::tie(pair.a_labels, pair.b_labels) = request.get<std::pair<Labels, Labels>>("names");
  const std::vector<qap::Pairing> start = pairings_of(request, "start_pairs");
  nb::dict dict = search.run(false, true, [&] {
    search.sparse = qap::to_instance(pair);
    if (!start.empty()) search.options.start = qap::complete_matching(search.sparse, start);
  });

  const qap::Matching found = qap::read_matching(pair, search.result.assignment);
  dict["overlap"] = found.overlap;
  dict["partners"] =
      to_array(std::vector<std::int64_t>(found.partners.begin(), found.partners.end()));
  dict["edges"] = found.edges;
  dict["matched_edges"] = found.matched_edges;
  const nb::dict support;
  support["edges"] = column_of(found.support, &qap::Support::edges);
  support["matched"] = column_of(found.support, &qap::Support::matched);
  support["overlap"] = column_of(found.support, &qap::Support::overlap);
  dict["support"] = support;
  return dict;
}

}  // namespace

void bind_sparse(nb::module_& module) {
  module.attr("most_sparse_locations") = qap::kMaxSparseSize;
  module.def("solve_sparse", solve_sparse, nb::arg().none(), nb::arg(), nb::arg().none(),
             nb::arg());
  module.def("is_portfolio_checkpoint", [](const std::string& path) {
    return io::is_portfolio_checkpoint(io::read_checkpoint(path));
  });
  module.def("match", match, nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace qapx::python
