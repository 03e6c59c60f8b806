// The doubly nonnegative (DNN) bound with cuts, for batches of subproblems on one device.
//
// The relaxation is Zhao, Karisch, Rendl and Wolkowicz's (1998), the splitting Oliveira, Wolkowicz
// and Xu's (2018) and Graham et al.'s (2022), and the certificate and the cuts are Brixius and
// Goux's (2026). The iterations only steer. Nothing but `certify` gives a bound.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "qapx/core/qap/exact/certificate.hpp"
#include "qapx/core/qap/exact/detail/assignment_bound.hpp"
#include "qapx/core/qap/exact/detail/lifted.hpp"

namespace qapx::qap::detail {

/// Not if it is tiny, or has no flows or no distances. The Gilmore-Lawler bound is then exact, or
/// nearly so.
bool has_relaxation(const Problem& problem);

/// A GPU projects by matrix products, and a CPU by eigenvalues.
int default_sign_steps();

/// A subproblem's iterates in host memory, from which its descendants start.
struct WarmStart {
  std::vector<int> facilities;
  std::vector<int> locations;
  double penalty = 0;
  std::vector<float> arrays;  ///< A LiftedNode's, from `state` to `multipliers`.
};

struct Relaxation {
  Subproblem part;
  Buffer<std::byte> block;
  LiftedShape shape;
  LiftedNode node;
  double next_penalty = 0;
  double least_penalty = 0;
  bool is_warm = false;
  int iterations = 0;
  int window = 0;  ///< The iterations of the last call.
  /// The bound, less the constant, if the dual is negative semidefinite, as it nearly is.
  AssignmentBound estimate{};
  std::vector<PairingBound> pairings{};
};

class DnnSolver {
 public:
  /// For subproblems of `root`, at most `capacity` at a time. Throws LibraryMissing.
  DnnSolver(const Device& device, const Root& root, int capacity, int threads = 1);

  /// The device memory that each of them takes.
  static std::size_t bytes_each(int size, int regions);

  /// A rough guess for one of a full batch.
  static double iteration_seconds(const DeviceTraits& device, int size);

  /// `from` is an ancestor's, or null.
  Relaxation start(Subproblem part, const std::shared_ptr<const WarmStart>& from);

  /// Takes its memory back.
  void retire(Relaxation&& relaxation) { spare_.push_back(std::move(relaxation.block)); }

  /// Iterates subproblems of one size, and renews their estimates. Each iteration takes `steps` of
  /// the sign iteration, or eigenvalues for 0. After a `give_up` it returns false, and they are of
  /// no more use.
  bool iterate(std::span<Relaxation* const> batch, int window, int steps, const GiveUp& give_up);

  /// For each, a bound of about its estimate less its `allowance`, without the constant. If the
  /// dual needs more than that, the bound is far lower or not a number.
  std::vector<double> certify(std::span<Relaxation* const> batch,
                              std::span<const double> allowances);

  static std::size_t saved_bytes(const Relaxation& relaxation) {
    return (relaxation.node.dual_sum - relaxation.node.state) * sizeof(float);
  }
  [[nodiscard]] WarmStart save(const Relaxation& relaxation) const;
  [[nodiscard]] DnnWitness witness(Relaxation& relaxation);

 private:
  struct Schedule {
    Buffer<Triple> triples;
    std::vector<int> ends;
  };

  Rounds rounds(int size);
  LiftedBatch upload(std::span<Relaxation* const> batch);
  void write_costs(const Relaxation& relaxation) const;
  void descend(Relaxation& relaxation, const std::shared_ptr<const WarmStart>& from);
  const Buffer<float>& on_device(const std::shared_ptr<const WarmStart>& start);

  Device device_;
  const Root& root_;
  int capacity_;
  std::vector<Cost> charges_;
  qapx::detail::DenseAlgebra algebra_;
  Buffer<LiftedNode> nodes_;
  Buffer<std::byte> work_;
  Buffer<double> sums_;
  Buffer<PairingBound> pairings_;
  std::vector<Buffer<std::byte>> spare_;
  std::map<int, Schedule> schedules_;
  std::map<std::weak_ptr<const WarmStart>, Buffer<float>, std::owner_less<>> uploaded_;
};

}  // namespace qapx::qap::detail
