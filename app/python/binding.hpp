// What the functions of qapx._core share. The package's Python modules shape their arguments.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "qapx/core/run_record.hpp"
#include "qapx/core/stopwatch.hpp"
#include "qapx/executor.hpp"

namespace qapx::python {

namespace nb = nanobind;

/// One call's arguments by name, and its ties to the interpreter.
class Request {
 public:
  /// `comm` is a communicator's Fortran handle. `poll` says whether to stop, and may raise.
  Request(nb::dict arguments, std::optional<MPI_Fint> comm, nb::callable poll);

  /// Leaves `value` alone if the argument is missing or None.
  template <class T>
  void read(const char* name, T& value) const {
    if (!arguments_.contains(name) || arguments_[name].is_none()) return;
    if (nb::try_cast(arguments_[name], value)) return;
    throw InputError("{} cannot be {}", name, nb::repr(arguments_[name]).c_str());
  }

  template <class T>
  [[nodiscard]] T get(const char* name, T value = {}) const {
    read(name, value);
    return value;
  }

  /// Calls work(executor) without the GIL.
  template <class Work>
  auto run(const Work& work) const {
    const nb::gil_scoped_release released;
    return work(Executor(comm_, resources_));
  }

  // These two are for the library's callbacks, and take the GIL when they need it.
  bool should_stop();

  /// Calls a Python callback. If that returns true, the job stops.
  template <class... Args>
  void tell(nb::handle callback, const Args&... args) {
    const nb::gil_scoped_acquire held;
    stopped_ = nb::cast<bool>(callback(args...)) || stopped_;
  }

 private:
  nb::dict arguments_;
  nb::callable poll_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  Resources resources_;
  Stopwatch since_poll_;
  bool stopped_ = false;
};

template <class T>
using Input = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Input<T>& array) {
  return {array.data(), array.size()};
}

/// A flat NumPy array that takes the vector over.
template <class T>
nb::object to_array(std::vector<T> values) {
  values.reserve(1);  // NumPy wants an address even for no values.
  auto* const kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* own) noexcept { delete static_cast<std::vector<T>*>(own); });
  return nb::cast(nb::ndarray<nb::numpy, T>(kept->data(), {kept->size()}, owner));
}

/// Held around each use of a log, as most builds of HDF5 take one thread at a time.
std::mutex& hdf5_mutex();

/// A Python string, in which bytes that are not UTF-8 are replaced.
nb::object to_text(std::string_view bytes);

/// A list of texts, or an array.
nb::object to_object(const Column& column);
nb::dict to_dict(const Columns& columns);

/// A run as a dict, without its permutation, trace and tables.
nb::dict to_dict(const RunRecord& run);
nb::list to_list(const std::vector<Placement>& placements);

void bind_qap(nb::module_& module);
void bind_sparse(nb::module_& module);
void bind_graph(nb::module_& module);
void bind_sst(nb::module_& module);
void bind_traffic(nb::module_& module);
void bind_log(nb::module_& module);

}  // namespace qapx::python
