#include "qapx/core/graph/edit/directory.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace qapx::graph {

Directory::Directory(const Vertices& vertices)
    : splitters_(vertices.splitters), indices_(vertices.rising.read()) {
  const std::vector<Id> by_index = vertices.ids.read();
  ids_.reserve(by_index.size());
  for (const Index v : indices_) ids_.push_back(by_index[v]);
}

int Directory::owner(Id id) const {
  return static_cast<int>(std::ranges::upper_bound(splitters_, id) - splitters_.begin());
}

/// Ids are mostly spread evenly, so the search gallops from a guess.
Index Directory::search(Id id) const {
  const std::size_t last = ids_.size() - 1;
  const double share =
      static_cast<double>(id - ids_.front()) / static_cast<double>(ids_.back() - ids_.front());
  auto low = static_cast<std::size_t>(std::llround(share * static_cast<double>(last)));
  std::size_t high = low;
  for (std::size_t step = 1; ids_[low] > id; step *= 2) {
    high = std::exchange(low, low - std::min(step, low));
  }
  for (std::size_t step = 1; ids_[high] < id; step *= 2) {
    low = std::exchange(high, std::min(high + step, last));
  }
  const auto place = std::lower_bound(ids_.begin() + low, ids_.begin() + high, id);
  return *place == id ? indices_[place - ids_.begin()] : kNone;
}

void Directory::add(const std::vector<Id>& fresh, Vertices& vertices) {
  if (fresh.empty()) return;
  const std::size_t before = ids_.size();
  ids_.resize(before + fresh.size());
  indices_.resize(ids_.size());
  // Merging from the back moves nothing if the new ids are the greatest, as they mostly are.
  std::size_t old = before;
  for (std::size_t left = fresh.size(); left > 0;) {
    const std::size_t to = old + left - 1;
    if (old > 0 && ids_[old - 1] > fresh[left - 1]) {
      ids_[to] = ids_[--old];
      indices_[to] = indices_[old];
    } else {
      ids_[to] = fresh[--left];
      indices_[to] = before + left;
    }
  }
  vertices.ids = vertices.ids.first(ids_.size());
  vertices.ids.write(fresh, before);
  vertices.rising = vertices.rising.first(ids_.size());
  vertices.rising.write(std::span(indices_).subspan(old), old);
}

}  // namespace qapx::graph
