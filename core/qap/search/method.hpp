// An algorithm's kernels, as the pool sees them.
#pragma once

#include <cstddef>
#include <memory>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/qap/search/params.hpp"
#include "qapx/core/qap/search/slice.hpp"

namespace qapx::qap {

/// What a search takes of a device. It is known before anything is allocated.
struct Footprint {
  int members = 1;        ///< Walkers in a search.
  int genes = 0;          ///< Genes of each walker.
  std::size_t bytes = 0;  ///< Bytes of each walker, beside its genes and counters.
  int resident = 1;       ///< Walkers that run at once.

  [[nodiscard]] std::size_t bytes_per_search() const {
    return members * (bytes + genes * sizeof(Gene) + sizeof(Walker));
  }
};

class Method {
 public:
  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  /// Queues a slice for `count` walkers, at most `Footprint::resident`.
  virtual void advance(const Slice& slice, int count) = 0;

  /// Queues what a search does when all its walkers wait, for all `walkers` of the device.
  virtual void regroup(const Slice& /*slice*/, int /*walkers*/) {}
};

/// How a GPU's teams differ from the usual. It changes no search's course.
struct TeamChoice {
  double size = 1;      ///< A factor on a team's threads, as far as the kernel allows.
  bool on_chip = true;  ///< Whether a search may keep its state in registers and scratch.
};

struct MethodRequest {
  const Model& model;
  const Params& params;
  const DeviceTraits& device;
  TeamChoice teams{};
};

// Each pair is defined in kernels/. Tabu search also serves `memetic`.
Footprint ga_footprint(const MethodRequest& request);
std::unique_ptr<Method> make_ga(const MethodRequest& request, const Device& device, int walkers);
Footprint tabu_search_footprint(const MethodRequest& request);
std::unique_ptr<Method> make_tabu_search(const MethodRequest& request, const Device& device,
                                         int walkers);
Footprint tempering_footprint(const MethodRequest& request);
std::unique_ptr<Method> make_tempering(const MethodRequest& request, const Device& device,
                                       int walkers);

}  // namespace qapx::qap

#include "qapx/core/compat/method.hpp"
