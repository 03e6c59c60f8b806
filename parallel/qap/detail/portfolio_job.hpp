// A solve by the portfolio: it turns the caller's options into runs, and those into the result.
#pragma once

#include "qapx/core/qap/model/best_known.hpp"
#include "qapx/parallel/detail/call.hpp"
#include "qapx/qap.hpp"

namespace qapx::qap::detail {

/// The input, which only rank 0 gives. The later members carry what a dense instance's sparse form
/// does not hold.
struct PortfolioInput {
  const SparseInstance* instance = nullptr;
  /// Whether `instance` has the caller's facilities and locations exchanged.
  bool inverted = false;
  Assignment start{};  ///< In the caller's terms, as is the rest.
  std::function<Number(const Assignment&)> objective{};
  std::optional<Number> target{};
  std::optional<Number> bound{};
  std::optional<BestKnown> best_known{};
};

/// Whether the options ask for nothing that only the dense searches have.
bool allow_portfolio(const Options& options);

/// Whether the portfolio beats the dense searches on problems with these features.
bool prefers_portfolio(const Formulation& formulation);

/// The sparse form of a dense instance, with the sparser matrix as its flows if that is possible.
SparseInstance sparse_form(const Instance& instance, bool& inverted);

/// Gives every rank the instance of rank 0, without its labels.
const SparseInstance& share(const parallel::Communicator& ranks, const SparseInstance* instance,
                            SparseInstance& copy);

/// Collective. The time limit of the first run counts from `began`.
Result solve_by_portfolio(const Executor& executor, PortfolioInput input, const Options& options,
                          parallel::detail::Call& call, const Stopwatch& began);

}  // namespace qapx::qap::detail
