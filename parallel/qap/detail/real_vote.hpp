// Reals in the stop vote, whose words are integers.
#pragma once

#include <bit>
#include <cstdint>

namespace qapx::qap::detail {

/// Turns the bits of a double into an integer of the same order, and back.
inline std::int64_t in_order(std::int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }
inline std::int64_t to_vote(double value) { return in_order(std::bit_cast<std::int64_t>(value)); }
inline double from_vote(std::int64_t word) { return std::bit_cast<double>(in_order(word)); }

}  // namespace qapx::qap::detail
