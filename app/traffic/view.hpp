// Rank 0's side of --view: it paces the simulation, passes on the page's orders, and makes frames.
#pragma once

#include <deque>
#include <vector>

#include "qapx/app/traffic/options.hpp"
#include "qapx/app/view.hpp"
#include "qapx/io/traffic/results.hpp"
#include "qapx/parallel/traffic/driver.hpp"

namespace qapx::app {

class TrafficView {
 public:
  /// Starts the server and prints its URL. The references must outlive the view.
  TrafficView(const Invocation& call, const TrafficOptions& options,
              const io::NamedScenario& named);

  parallel::Directions direct(const traffic::Census& census);
  void show(const traffic::Census& census, const traffic::Snapshot& snapshot);
  void linger(bool signalled);

 private:
  void take_orders();
  traffic::Time pace(traffic::Time now);

  const Invocation& call_;
  const traffic::Network& network_;
  std::string title_;
  io::ViewServer server_;
  Ration frames_;
  std::string frame_;
  double speed_;
  double owed_ = 0;  ///< The simulated seconds that the pace allows but that have not been run yet.
  Stopwatch since_paced_;
  std::deque<traffic::Link> toggles_;
  std::vector<traffic::Census> history_;
};

}  // namespace qapx::app
