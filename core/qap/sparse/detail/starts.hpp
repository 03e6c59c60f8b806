// Constructions that give the searches a strong start. Each returns nothing if it fails, or if the
// meter runs out before it has anything. `effort` is 1 at first, and doubles from trial to trial.
#pragma once

#include <optional>

#include "qapx/core/qap/sparse/detail/meter.hpp"
#include "qapx/core/qap/sparse/detail/problem.hpp"

namespace qapx::qap::detail {

struct Trial {
  const SparseProblem& problem;
  double effort;
  Random& random;
  Meter& meter;
};

/// Whether the degrees allow a placement in which every flow lies on a least distance, or on a
/// link.
bool may_embed(const SparseProblem& problem);

/// Looks for such a placement by backtracking. It is optimal if there is no linear term.
std::optional<Partial> embed(const Trial& trial);

/// Colours of the facilities and of the locations, which any isomorphism of a matching's two graphs
/// keeps. There are none if the graphs are found to differ.
struct Colouring {
  std::vector<std::uint64_t> facilities;
  std::vector<std::uint64_t> locations;
  float unit = 1;  ///< Turns a flow into the weight of its image.
};
std::optional<Colouring> refine_colours(const SparseProblem& problem, Meter& meter);

/// Guesses seeds for a matching: pairs of vertices whose neighbourhoods resemble each other, and no
/// others.
Partial guess_seeds(const Trial& trial);

/// A matching that grows from the pins, or else from guessed seeds.
std::optional<Partial> grow(const Trial& trial);

/// Graduated assignment for a matching. `view` is the problem's view on the device.
std::optional<Partial> softassign(const Trial& trial, const Device& device, const SparseView& view);

/// Whether the flows are like a mesh: their diameter is far greater than a random graph's.
bool is_mesh_like(const Rows& graph);

/// Draws the flows in the space of the locations, and lays one on the other.
std::optional<Partial> place_spectrally(const Trial& trial);

}  // namespace qapx::qap::detail
