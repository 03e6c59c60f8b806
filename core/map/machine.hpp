// A machine as switches, hosts, sockets and slots. A slot takes one rank.
#pragma once

#include <string>
#include <vector>

#include "qapx/core/qap/model/sparse_instance.hpp"

namespace qapx::map {

struct Host {
  std::string name;  ///< Empty where only its position is known.
  int network_switch = 0;
  int sockets = 1;
  int slots = 1;  ///< Spread evenly over the sockets, in order.
  int cores_per_slot = 1;
};

struct Slot {
  int host = 0;
  int index = 0;  ///< The slot's number within its host.
  int socket = 0;
  int first_core = 0;  ///< Counted within the socket.
};

/// The cost of a byte, by the smallest part of the machine that holds both its ends.
struct LinkCosts {
  double socket = 1;
  double host = 2;
  double network_switch = 10;
  double network = 20;
};

class Machine {
 public:
  /// Throws InputError if the hosts have more slots than a sparse QAP has locations.
  explicit Machine(std::vector<Host> hosts);

  [[nodiscard]] const std::vector<Host>& hosts() const { return hosts_; }
  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  [[nodiscard]] int size() const { return static_cast<int>(slots_.size()); }

  /// The distances between slots. `between_hosts`, unless empty, replaces the costs of switch and
  /// network.
  [[nodiscard]] qap::Hierarchy hierarchy(const LinkCosts& costs,
                                         const qap::Values& between_hosts = {}) const;

  /// The same distances as a matrix. There may be at most qap::kMaxSize slots.
  [[nodiscard]] qap::Values distances(const LinkCosts& costs,
                                      const qap::Values& between_hosts = {}) const;

  /// Fills one host after the other. `ranks` is at most `size()`.
  [[nodiscard]] qap::Assignment block(int ranks) const;

  /// Deals the ranks to the hosts in turn, passing over full ones.
  [[nodiscard]] qap::Assignment round_robin(int ranks) const;

 private:
  std::vector<Host> hosts_;
  std::vector<Slot> slots_;  ///< Host by host.
};

}  // namespace qapx::map
