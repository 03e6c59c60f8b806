// Bounds nodes on one core, or batches of them on one stream of a GPU.
//
// A node first gets a short enumeration. If that does not finish it, it joins the batch of its
// depth and iterates until its certified bound closes it, or until that is clearly out of reach.
#pragma once

#include <list>
#include <optional>
#include <string>

#include "qapx/core/qap/exact/detail/branching.hpp"
#include "qapx/core/qap/exact/detail/frontier.hpp"
#include "qapx/core/stopwatch.hpp"

namespace qapx::qap::detail {

struct WorkerSetup {
  Device device;
  int capacity = 1;   ///< The nodes that it relaxes at once. With 0 it only enumerates.
  double share = 1;   ///< The share of its device's time that it gets.
  double effort = 1;  ///< A factor on the length of enumerations.
  int sign_steps = default_sign_steps();
};

class Worker {
 public:
  Worker(const Root& root, Frontier& frontier, WorkerSetup setup);

  /// Takes as many nodes as it can, and advances all that it holds. Once `give_up` has returned
  /// true, the worker cannot be used again.
  void step(const GiveUp& give_up);

  /// Why the worker had to do without the DNN bound. Empty if it did not.
  [[nodiscard]] const std::string& handicap() const { return handicap_; }

 private:
  struct Job {
    Frontier::Ticket ticket;
    Node node;
    DepthTally work{};
    std::optional<Relaxation> relaxation{};
    std::vector<double> estimates{};  ///< The best so far, after each window.
    int refusals = 0;                 ///< How often certifying failed to confirm the estimate.
    bool is_finished = false;
  };

  void admit(Job& job, const GiveUp& give_up);
  [[nodiscard]] Effort effort_at(int depth) const;
  bool can_relax(const Problem& problem);
  void advance(std::span<Job* const> batch, const GiveUp& give_up);
  [[nodiscard]] double surplus(const Job& job) const;
  [[nodiscard]] bool is_hopeless(const Job& job) const;
  void certify(std::vector<Job*>& jobs, double share_of_surplus);
  void branch(Job& job);
  void finish(Job& job, std::vector<Node> children);
  void charge(std::span<Job* const> jobs);

  const Root& root_;
  Frontier& frontier_;
  WorkerSetup setup_;
  std::optional<DnnSolver> solver_;
  std::list<Job> jobs_;
  std::vector<int> misses_;  ///< Enumerations in a row that did not finish, by depth.
  Stopwatch uncharged_;
  std::string handicap_;
};

}  // namespace qapx::qap::detail
