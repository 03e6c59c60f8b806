// The doubly nonnegative (DNN) bound with cuts, for batches of subproblems on one device.
//
// The relaxation is Zhao, Karisch, Rendl and Wolkowicz's (1998), the splitting Oliveira, Wolkowicz
// and Xu's (2018) and Graham et al.'s (2022), and the certificate and the cuts are Brixius and
// Goux's (2026). The iterations only search for a good dual solution, and only `certify` turns that
// into a valid bound.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "qapx/core/qap/exact/certificate.hpp"
#include "qapx/core/qap/exact/detail/assignment_bound.hpp"
#include "qapx/core/qap/exact/detail/lifted.hpp"

namespace qapx::qap::detail {

/// Whether the DNN bound applies. It does not if the problem is tiny, or has no flows or no
/// distances. The Gilmore-Lawler bound is then exact, or nearly so.
bool has_relaxation(const Problem& problem);

/// The default for the `steps` of DnnSolver::iterate. It is 0 on a CPU, which projects onto the
/// cone by eigenvalues; a GPU projects by matrix products.
int default_sign_steps();

/// A subproblem's iterates in host memory, from which its descendants start.
struct WarmStart {
  std::vector<int> facilities;
  std::vector<int> locations;
  double penalty = 0;
  std::vector<float> arrays;  ///< A LiftedNode's arrays from `state` to `multipliers`.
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
  int window = 0;  ///< The number of iterations in the last call of `iterate`.
  /// The bound without the problem's constant. It is valid only if the dual is negative
  /// semidefinite, which holds only approximately.
  AssignmentBound estimate{};
  std::vector<PairingBound> pairings{};
};

class DnnSolver {
 public:
  /// A solver for subproblems of `root`, at most `capacity` at a time. Throws LibraryMissing.
  DnnSolver(const Device& device, const Root& root, int capacity, int threads = 1);

  /// The device memory that one subproblem takes.
  static std::size_t bytes_each(int size, int regions);

  /// A rough estimate of one iteration's time for one subproblem of a full batch.
  static double iteration_seconds(const DeviceTraits& device, int size);

  /// Sets up a subproblem's relaxation. `from` is an ancestor's warm start, or null for a cold
  /// start.
  Relaxation start(Subproblem part, const std::shared_ptr<const WarmStart>& from);

  /// Keeps the memory of a finished relaxation for reuse.
  void retire(Relaxation&& relaxation) { spare_.push_back(std::move(relaxation.block)); }

  /// Runs `window` iterations on subproblems of one size, and updates their estimates. Each
  /// projects onto the cone by `steps` steps of the matrix sign iteration, or by eigenvalues if
  /// `steps` is 0. If `give_up` returns true, this returns false and the relaxations cannot be used
  /// again.
  bool iterate(std::span<Relaxation* const> batch, int window, int steps, const GiveUp& give_up);

  /// Returns a valid lower bound for each relaxation, without the constant: about its estimate
  /// minus its allowance. If the dual is too far from negative semidefinite for that allowance, the
  /// bound is far lower or NaN.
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
