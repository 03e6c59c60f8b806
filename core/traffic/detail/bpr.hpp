// A link's time as a function of its volume, for the host and for kernels.
#pragma once

#include <cmath>

#include "qapx/core/portable/intrinsics.hpp"
#include "qapx/core/traffic/network.hpp"

namespace qapx::traffic::detail {

struct Price {
  double time;
  double slope;  ///< Its derivative by the volume.
};

/// The time is free_time + delay x (volume x scale)^power.
struct Bpr {
  /// The law for volumes counted in units of `quantum`. A `marginal` law gives what one more
  /// vehicle adds to the total time of all.
  static Bpr of(const Road& road, double quantum, bool marginal) {
    const double delay = road.time * road.b * (marginal ? road.power + 1 : 1);
    if (road.power == 0 || delay == 0) return {road.time + delay, 0, 0, kUsualPower};
    if (std::isinf(road.capacity)) return {road.time, 0, 0, kUsualPower};
    return {road.time, delay, quantum / road.capacity, road.power};
  }

  /// The time and slope at a whole volume. An empty link gets the slope at volume 1, which is
  /// finite for any power.
  [[nodiscard]] QAPX_INLINE Price at(double volume) const {
    const double ratio = greatest(volume, 1.0) * scale;
    const double steep =
        delay * (power == kUsualPower ? ratio * ratio * ratio : std::pow(ratio, power - 1));
    return {volume > 0 ? free_time + steep * ratio : free_time, steep * power * scale};
  }

  [[nodiscard]] double time(double volume) const {
    return free_time + delay * std::pow(volume * scale, power);
  }

  /// The integral of the time from 0 to `volume`.
  [[nodiscard]] double integral(double volume) const {
    return volume * (free_time + (time(volume) - free_time) / (power + 1));
  }

  static constexpr double kUsualPower = 4;

  double free_time;
  double delay;
  double scale;
  double power;
};

/// What a link costs a class beside its time.
inline double fixed_cost(const Road& road, double toll_factor, double distance_factor) {
  return toll_factor * road.toll + distance_factor * road.length;
}

}  // namespace qapx::traffic::detail
