#pragma once

#include <cstdint>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph::detail {

/// A number of vertices and the number of their arcs, in one word.
struct Load {
  QAPX_INLINE static std::uint64_t of_one(Offset arcs) { return Offset{1} << kArcBits | arcs; }
  QAPX_INLINE static Index vertices(std::uint64_t load) { return load >> kArcBits; }
  QAPX_INLINE static Offset arcs(std::uint64_t load) { return load % (Offset{1} << kArcBits); }
};

}  // namespace qapx::graph::detail
