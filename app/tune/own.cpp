#include "qapx/app/tune/own.hpp"

#include "qapx/app/options.hpp"
#include "qapx/app/profile.hpp"
#include "qapx/app/tune/session.hpp"
#include "qapx/core/error.hpp"

namespace qapx::app {

namespace fs = std::filesystem;

namespace {

io::TunedValues named(const tune::Space& space, const tune::Setting& setting) {
  io::TunedValues values;
  for (std::size_t k = 0; k < setting.size(); ++k) values[space.parameters[k].name] = setting[k];
  return values;
}

/// Rank 0 chooses the trials, and the others follow.
struct Bench {
  struct Order {
    bool end = true;
    bool usual = false;
    double limit = 0;
    std::uint64_t key = 0;
  };

  const parallel::Communicator& world;
  const OwnKernels& kernels;

  /// Runs one trial on all ranks, with rank 0's setting.
  [[nodiscard]] tune::Measurement execute(const Order& order, tune::Setting setting) const {
    world.broadcast_resized(setting);
    return kernels.measure(
        {named(kernels.task.space, setting), order.usual, order.limit, order.key});
  }

  bool lead(TuneSession& session) const {
    const auto measure = [&](const tune::Request& request) {
      Order order{false, request.setting == kernels.task.space.defaults, request.limit,
                  request.key};
      world.broadcast(order);
      return execute(order, request.setting);
    };
    try {
      return parallel::run_trials(parallel::Communicator(MPI_COMM_SELF), measure,
                                  session.callbacks());
    } catch (const parallel::AgreedFault& error) {
      throw std::runtime_error(error.what());  // The other ranks have not agreed on it.
    }
  }

  void follow() const {
    Order order;
    for (world.broadcast(order); !order.end; world.broadcast(order)) {
      try {
        std::ignore = execute(order, {});
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): rank 0 has it too.
      }
    }
  }

  /// Returns whether a signal ended the search. Collective.
  bool drive(TuneSession* session) const {
    bool signalled = false;
    std::exception_ptr fault;
    if (world.is_root()) {
      try {
        signalled = lead(*session);
      } catch (const InputError&) {
        fault = std::current_exception();
      }
      Order end;
      world.broadcast(end);
    } else {
      follow();
    }
    world.agree([&] {
      if (fault) std::rethrow_exception(fault);
    });
    return signalled;
  }
};

/// Whether the re-measured gain over the defaults is beyond doubt.
bool is_proven(const tune::Choice& choice) {
  const stats::Estimate& usual = choice.default_cost;
  return usual.value - choice.cost.value >
         std::hypot(choice.cost.high - choice.cost.value, usual.high - usual.value);
}

}  // namespace

fs::path writable_profile(const Invocation& call, const TuneOptions& options, FileRoles files) {
  const std::optional<fs::path> path = profile_path(call);
  if (!path) throw InputError("there is no home folder for the profile; give --profile FILE");
  std::error_code reported_below;
  if (!given(call, "profile")) fs::create_directories(path->parent_path(), reported_below);
  files.store("--log", options.log);
  files.output("-o", options.output);
  files.store("the profile", path->string());
  std::ignore = io::read_profile(*path);  // Another kind of file must not be overwritten.
  return *path;
}

void OwnKernels::add_knob(const char* name, const std::vector<double>& values, double by_default) {
  task.space.parameters.push_back(tune::Parameter::of_numbers(name, values));
  task.space.defaults.push_back(by_default);
}

Exit tune_own_kernels(const Invocation& call, const TuneOptions& options,
                      const parallel::DeviceSet& devices, const OwnKernels& kernels) {
  const parallel::Communicator& world = call.world;
  const io::ProfileKey& key = kernels.key;
  const TuneSubject subject{kernels.task, kernels.source,
                            fmt::format("{} {} {}", kernels.identity, key.build, key.features), 1,
                            true};
  std::unique_ptr<TuneSession> session;
  world.on_root([&] {
    session = std::make_unique<TuneSession>(call, options, subject, devices,
                                            std::vector(world.size(), key.devices));
  });

  const Stopwatch work;
  const bool signalled = Bench{world, kernels}.drive(session.get());
  Exit exit = Exit::done;
  world.on_root([&] {
    exit = session->finish(signalled, work.seconds());
    if (signalled) return;
    const tune::Choice choice = session->verdict().choices.at(0);
    const bool proven = is_proven(choice);
    io::update_profile(kernels.profile, key,
                       proven ? named(kernels.task.space, choice.setting) : io::TunedValues());
    call.note(
        fmt::format("{} for {}: {}", kernels.profile.string(), key.features,
                    proven ? "the winner" : "the defaults, as nothing beats them beyond doubt"));
  });
  world.broadcast(exit);
  return exit;
}

}  // namespace qapx::app
