// The best bound of a whole problem that the time allows, and what it rests on.
#pragma once

#include <optional>
#include <string>

#include "qapx/core/qap/exact/certificate.hpp"
#include "qapx/core/qap/exact/detail/dnn.hpp"

namespace qapx::qap::detail {

/// The better of the Gilmore-Lawler bound and the projection bound. The latter is skipped if it
/// would exceed `seconds`. The result is empty if `give_up` interrupts the former.
std::optional<Certificate> cheap_bound(const Root& root, double seconds, const GiveUp& give_up);

/// Why the DNN bound cannot be had with this time and memory, or nothing if it can.
std::optional<std::string> dnn_obstacle(const DeviceTraits& device, std::size_t memory, int size,
                                        double seconds);

struct Ascent {
  double seconds = 0;
  Cost enough = kMaxCost;     ///< It stops at this bound.
  bool with_witness = false;  ///< If not, the certificate has only the method and the bound.
  int threads = 1;
  int sign_steps = default_sign_steps();
  GiveUp give_up = [] { return false; };
  std::function<void(std::int64_t iterations, Cost bound)> progress{};
};

/// Iterates until the bound stops rising or the time is up, and replaces `best` by any better one.
/// Returns whether the bound has stopped rising. Throws LibraryMissing.
bool ascend(const Device& device, const Root& root, const Ascent& ascent, Certificate& best);

}  // namespace qapx::qap::detail
