// The names of release 0.1 for what qap/search/method.hpp declares.
#pragma once

#include "qapx/core/qap/search/method.hpp"

namespace qapx::qap {

inline Footprint walk_footprint(const MethodRequest& request) {
  return tabu_search_footprint(request);
}

inline std::unique_ptr<Method> make_walk(const MethodRequest& request, const Device& device,
                                         int walkers) {
  return make_tabu_search(request, device, walkers);
}

}  // namespace qapx::qap
