#include "qapx/core/version.hpp"
#include "qapx/io/control_group.hpp"
#include "qapx/parallel/environment.hpp"

#include "binding.hpp"

namespace qapx::python {

Request::Request(nb::dict arguments, std::optional<MPI_Fint> comm, nb::callable poll)
    : arguments_(std::move(arguments)), poll_(std::move(poll)) {
  static const std::size_t memory = io::group_memory_limit();
  resources_.memory = memory;
  read("devices", resources_.devices);
  read("threads", resources_.threads);
  if (!comm) return;
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) {
    throw InputError("comm: mpi4py uses another MPI than qapx, which was built with {}",
                     parallel::mpi_library());
  }
  comm_ = MPI_Comm_f2c(*comm);
}

bool Request::should_stop() {
  constexpr double kPollSeconds = 0.05;  // Another thread may keep the GIL for 5 ms.
  if (!stopped_ && since_poll_.seconds() >= kPollSeconds) {
    tell(poll_);  // Running any Python code also runs the handlers of pending signals.
    since_poll_ = {};
  }
  return stopped_;
}

nb::object to_text(std::string_view bytes) {
  return nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}

}  // namespace qapx::python

NB_MODULE(_core, module) {
  using namespace qapx;
  using namespace qapx::python;
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      PyErr_SetObject(PyExc_ValueError, to_text(error.what()).ptr());
    }
  });
  module.attr("version") = to_text(version());
  module.attr("backend") = to_text(backend());
  bind_qap(module);
  bind_sparse(module);
  bind_graph(module);
  bind_sst(module);
  bind_traffic(module);
  bind_log(module);
}
