#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "qapx/core/graph/changes.hpp"
#include "qapx/core/stopwatch.hpp"

namespace qapx::graph {

struct Limits {
  double tolerance = 0;  ///< A run converges when its residual is at most this.
  std::int64_t iterations = std::numeric_limits<std::int64_t>::max();  ///< For each program.
};

/// From best to worst.
enum class Ending { converged, iterations, signal };

struct Iteration {
  double compute_seconds;        ///< The mean over the parts.
  double communication_seconds;  ///< The mean over the parts, including waits for slower ones.
  double bytes;                  ///< Sent by all parts.
  double residual;
};

/// The bytes that one part sent to another.
struct Flow {
  int from;
  int to;
  std::int64_t bytes;
};

/// What an algorithm has found out about the whole graph, such as its `modularity`.
using Figures = std::map<std::string, std::variant<std::int64_t, double>>;

/// What the programs of one algorithm did together.
struct History {
  std::vector<Iteration> iterations;
  std::vector<Flow> flows;
  std::int64_t programs = 0;
  double residual = 0;                ///< The greatest of the programs' final residuals.
  Ending ending = Ending::converged;  ///< The worst of the programs' endings.
  Figures figures{};

  [[nodiscard]] Iteration total() const;
};

/// Times the iterations of one part, and decides when they stop.
class Monitor {
 public:
  /// Is called with the number of iterations and the residual. Returning true interrupts the run.
  using Observer = std::function<bool(std::int64_t, double)>;

  Monitor(Peers& peers, Limits limits, Observer observer = {}, Memory* memory = nullptr);

  /// Null unless the graph changes.
  [[nodiscard]] Memory* memory() const { return memory_; }

  /// Replaces the memory, and returns the previous one.
  Memory* swap_memory(Memory* memory) { return std::exchange(memory_, memory); }

  /// Records in the memory, if there is one, that a program ran from scratch.
  void note_full_run() const {
    if (memory_ != nullptr) ++memory_->full_runs;
  }

  /// Keeps a figure of the whole graph, which all parts must agree on.
  template <class Number>
  void report(const std::string& name, Number value) {
    using Kept = std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>;
    history_.figures[name] = static_cast<Kept>(value);
  }

  /// Makes the next program resume from these columns and this iteration count, if it can.
  void resume(std::int64_t iterations, std::vector<std::vector<double>> columns);

  /// Hands over the columns given to `resume`. Later calls return none.
  [[nodiscard]] std::vector<std::vector<double>> take_columns();

  /// The history so far, with this part's own times.
  [[nodiscard]] const History& history() const { return history_; }

  /// The iterations of the latest program.
  [[nodiscard]] std::int64_t iterations() const { return iterations_; }

  /// Starts the clock for a program, on all parts at once. Collective.
  void begin();

  /// Starts the clock, and keeps it running through the programs that follow, so that the work
  /// between them counts to the next iteration. Collective.
  void hold_clock();

  /// Undoes `hold_clock`, and adds the time since the last iteration to that iteration.
  void release_clock();

  /// Whether this part wants to stop. A plan adds this vote to a reduction that it makes anyway,
  /// and passes the result to `last`.
  [[nodiscard]] bool wants_out() const { return wants_out_; }

  /// What `last` would return.
  [[nodiscard]] bool would_end(bool converged, bool interrupted) const {
    return converged || interrupted || iterations_ + 1 >= limits_.iterations;
  }

  /// Records an iteration, and says whether it was the program's last.
  bool last(double residual, bool converged, bool interrupted);
  bool last(double residual, bool interrupted) {
    return last(residual, residual <= limits_.tolerance, interrupted);
  }

  /// Whether the latest program was cut short. The same on all parts.
  [[nodiscard]] bool interrupted() const { return history_.ending == Ending::signal; }

  /// Which parts receive History::flows, which can have an entry for each pair of parts.
  enum class Flows { nowhere, on_first_part, everywhere };

  /// Collective.
  History finish(Flows flows = Flows::everywhere) &&;

 private:
  /// Returns the time and traffic since the clock was last started, and restarts it.
  Iteration lap();

  Peers& peers_;
  Limits limits_;
  Observer observer_;
  Memory* memory_;
  History history_;
  std::vector<std::int64_t> sent_before_;
  Stopwatch clock_;
  Communication traffic_;  ///< The totals when the clock was started.
  std::int64_t iterations_ = 0;
  std::vector<std::vector<double>> resumed_columns_;
  std::int64_t resumed_iterations_ = 0;
  bool wants_out_ = false;
  bool clock_held_ = false;
};

}  // namespace qapx::graph
