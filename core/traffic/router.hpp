// Plans routes for many agents at once, on one device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/traffic/planner.hpp"

namespace qapx::traffic {

struct Request {
  Node from;
  Node to;
  Link last;  ///< A link that is appended to the route, unless it is kNone.
  std::uint32_t agent;
  std::uint32_t planner;  ///< An index into `planners()`.
};

/// A run of a RoutePool's links.
struct Route {
  std::uint32_t first = kNone;  ///< kNone if there is no route.
  std::uint32_t length = 0;
};

inline std::span<const Link> links_of(const std::vector<Link>& links, Route route) {
  return std::span(links).subspan(route.first, route.length);
}

/// Adds the `route` to the end of `links`, and returns where it lies.
inline Route append_route(std::vector<Link>& links, std::span<const Link> route) {
  const auto first = static_cast<std::uint32_t>(links.size());
  links.insert(links.end(), route.begin(), route.end());
  return {first, static_cast<std::uint32_t>(route.size())};
}

/// The links of many routes, end to end.
struct RoutePool {
  explicit RoutePool(const Device& device) : links(device), device(device) {}

  /// Makes room for `more` links beyond the `used`. Throws InputError beyond 2^32 in all.
  void reserve(std::size_t more);
  void grow_to(std::size_t room);

  Buffer<Link> links;
  std::size_t used = 0;
  Device device;
};

/// Only `trials` and `seed` can change a route.
struct PlanSettings {
  std::uint64_t seed = 1;
  int trials = 100;
  bool separate = false;  ///< Whether every request gets a search of its own.
  int team_size = 64;
  bool scratch = true;  ///< Whether a team keeps its costs in scratch memory where they fit.
  /// The width of Band, in multiples of Roads::usual_cost. With 0, a CPU uses Heap and a GPU
  /// chooses a width.
  double band = 0;
  std::size_t workspace = std::size_t{4} << 30;  ///< Bytes for all workers together.
};

/// One launch of one planner. Workers take rows of requests until none is left.
struct Batch {
  struct Tally {
    std::uint64_t rows_taken;
    std::uint64_t pool_used;  ///< It goes on counting when the pool is full.
    std::uint64_t broken_routes;
  };

  Context context;
  const Request* requests;
  const std::uint32_t* first_of_row;
  std::uint32_t rows;
  Route* routes;
  Link* pool;
  std::size_t pool_room;
  Tally* tally;
  std::byte* workspace;
  std::size_t worker_bytes;
  std::size_t scratch_room;
  int workers;
  TeamShape team;
};

struct Planner {
  std::string_view name;
  std::string_view summary;
  Traits traits;
  /// Takes from the workspace all that one worker needs.
  void (*declare)(const Context&, Workspace&);
  void (*launch)(const Device&, const Batch&);
};

/// The built-in planners, and then those that were added.
const std::vector<Planner>& planners();
std::optional<std::uint32_t> find_planner(std::string_view name);

/// Registers a planner, and returns true so that it can initialise a static variable.
bool add_planner(const Planner& planner);

inline constexpr unsigned kLargestTeam = 256;
/// The threads that share a multiprocessor's registers.
inline constexpr unsigned kUnitThreads = 1024;

/// The routes that a call of Router::plan found before it finished or was stopped.
struct PlannedRoutes {
  std::vector<Route> routes;
  std::vector<bool> done;  ///< Whether each request was planned.
  bool stopped = false;
};

class Router {
 public:
  /// `roads` may change its costs between calls of `plan`.
  Router(const Device& device, const Roads& roads, const PlanSettings& settings);

  /// With a planner of its own, which requests name as 0, and which is given the `times`.
  Router(const Device& device, const Roads& roads, const PlanSettings& settings,
         const Planner& planner, const detail::TravelTimes* times);

  /// Adds the routes to `pool`. Throws InputError if a planner returns links that are no route.
  std::vector<Route> plan(std::span<const Request> requests, RoutePool& pool);

  /// The same, but it stops if `go_on`, called a few times a second with the fraction done, is
  /// false.
  PlannedRoutes plan(std::span<const Request> requests, RoutePool& pool,
                     const std::function<bool(double)>& go_on);

  /// The requests served so far, not counting those that shared another's route.
  [[nodiscard]] std::int64_t searches() const { return searches_; }
  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_.bytes(); }

 private:
  std::vector<Route> run(std::uint32_t kind, const std::vector<Request>& requests, RoutePool& pool,
                         const std::function<bool(double)>& go_on);
  void launch_slice(std::uint32_t kind, Batch batch, std::size_t requests, RoutePool& pool);
  [[nodiscard]] std::size_t first_slice(const Planner& planner, int workers) const;
  [[nodiscard]] Batch shape_for(const Planner& planner) const;

  Device device_;
  PlanSettings settings_;
  Context context_;
  std::vector<Planner> planners_ = planners();
  Buffer<std::byte> workspace_;
  Buffer<Batch::Tally> tally_;
  std::int64_t searches_ = 0;
  double mean_length_;  ///< The mean number of links in the latest routes.
  std::vector<std::size_t>
      slices_;  ///< For each planner, the rows of a launch; 0 before the first.
};

namespace detail {
/// Defined with their kernels.
std::vector<Planner> built_in_planners();
}  // namespace detail

}  // namespace qapx::traffic
