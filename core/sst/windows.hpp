// The largest windows that meet two limits of latency: a short one on a CPU core, and a long one on
// the device, each of which slows the other. The procedure is that of Suzumura's StreamGPU notes.
#pragma once

#include <functional>
#include <span>

namespace qapx::sst {

/// One value for each of the two windows.
template <class T>
struct Both {
  T brief{};
  T lengthy{};
};

struct Timing {
  Both<int> windows;
  double seconds = 0;
};

/// T = a0 + a1 Wc + a2 Wg + a3 Wc Wg, with Wc the short window and Wg the long one.
struct Interaction {
  double a0 = 0;
  double a1 = 0;
  double a2 = 0;
  double a3 = 0;

  /// By least squares of the relative errors.
  static Interaction fit(std::span<const Timing> timings);

  [[nodiscard]] double at(double wc, double wg) const {
    return a0 + a1 * wc + a2 * wg + a3 * wc * wg;
  }

  /// The greatest Wc up to `most` that takes at most `seconds`. It is not above 0 if there is none.
  [[nodiscard]] double invert(double seconds, double wg, double most) const;
};

struct WindowPlan {
  Both<int> windows;
  bool feasible = false;  ///< If not, the windows are the least.
  int crossover = 0;      ///< The window from which the device beats a core; 0 if none did.
  Both<Interaction> models = {};
};

struct WindowQuestion {
  /// Measures the seconds of both windows while they run together. A window of 0 is not run.
  std::function<Both<double>(Both<int>)> trial;
  Both<double> budgets;  ///< In the unit of `trial`. If `brief` is 0, there is one window.
  int least = 0;
  int most = 0;
  bool seeks_crossover = false;
};

WindowPlan plan_windows(const WindowQuestion& question);

/// Follows the latency of a running window, and says what it should be.
class Governor {
 public:
  Governor(double limit, int planned, int least)
      : limit_(limit), planned_(planned), least_(least), window_(planned) {}

  /// Takes the latency of a batch's oldest row.
  void observe(double latency);

  [[nodiscard]] int window() const { return window_; }
  /// Whether even the least window has been too slow.
  [[nodiscard]] bool overwhelmed() const { return overwhelmed_; }

 private:
  double limit_;
  int planned_;
  int least_;
  int window_;
  double usual_ = 0;      ///< A running mean of the latency, cut off at the limit.
  int calm_ = 0;          ///< Batches in a row with time to spare.
  int since_late_ = 0;    ///< Batches since the last late one.
  double last_late_ = 0;  ///< Its latency, or 0 if it is forgotten.
  bool overwhelmed_ = false;
};

}  // namespace qapx::sst
