// What the calls that solve one QAP share: their options, their files and their result.
#pragma once

#include "qapx/qap.hpp"

#include "binding.hpp"

namespace qapx::python {

/// A stack of equally shaped matrices, of 64-bit integers or of doubles. A stack of one matrix
/// serves all problems of a batch.
using Stack = nb::ndarray<nb::ro, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

template <class T, class Given = T>
Matrix<T> matrix_of(const Stack& stack, std::size_t index) {
  Matrix<T> matrix(static_cast<int>(stack.shape(1)), static_cast<int>(stack.shape(2)));
  const std::size_t size = matrix.values().size();
  std::copy_n(static_cast<const Given*>(stack.data()) + index % stack.shape(0) * size, size,
              matrix.values().begin());
  return matrix;
}

std::vector<qap::Pairing> pairings_of(const Request& request, const char* name);

/// Reads the pins, the bans, the labels, and whether to maximize.
template <class AnyInstance>
void read_constraints(const Request& request, AnyInstance& instance) {
  instance.pins = pairings_of(request, "fix");
  instance.bans = pairings_of(request, "forbid");
  request.read("facility_names", instance.facility_labels);
  request.read("location_names", instance.location_labels);
  request.read("maximize", instance.maximize);
}

/// One solve. `prepare` runs on rank 0 without the GIL, and fills in one of the instances.
struct Search {
  Search(Request& given, const std::optional<nb::callable>& progress);

  /// Solves the instance. The answer is stored in `result`, and also returned as a dict.
  nb::dict run(bool is_dense, bool maximize, const std::function<void()>& prepare);

  Request& request;
  qap::Options options;
  std::optional<qap::Formulation> dense;
  qap::SparseInstance sparse;
  /// If it is used, it must be set on all ranks.
  std::optional<qap::ConstrainedInstance> constrained;
  std::vector<std::string> warnings;
  qap::Result result;
};

}  // namespace qapx::python
