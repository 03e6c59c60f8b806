// The singular spectrum transformation (Ide and Inoue, 2005).
//
// H(t) is the window x columns Hankel matrix whose newest sample is x[t]. With U the top `rank`
// left singular vectors of H(t - lag), and mu the top one of H(t), row t scores 1 - |U'mu|^2.
#pragma once

#include <array>
#include <string_view>

#include "qapx/core/portable/intrinsics.hpp"

namespace qapx::sst {

enum class Method { ika, exact };

/// `center` takes the mean of each score's past from the samples, and `range` maps that past to
/// [1, 2]. So neither needs later samples. `center` shows changes of rhythm that `range` hides, but
/// takes two to three times as long. A choice of `suggested` is `center` for a window that was
/// suggested from a period, and else `range`.
enum class Scaling { range, none, center, suggested };

inline constexpr std::array<std::string_view, 4> kScalingNames{"range", "none", "center", "auto"};

constexpr std::string_view name_of(Scaling scaling) {
  return kScalingNames[static_cast<int>(scaling)];
}

/// Throws InputError if there is none of that name.
Scaling scaling_named(std::string_view name);

inline constexpr int kMostWindow = 8192;
inline constexpr int kMostExactWindow = 1024;
inline constexpr int kMostLag = 100'000;
inline constexpr int kMostRank = 16;
inline constexpr int kMostSteps = 64;

struct Settings {
  int window = 0;
  int columns = 0;
  int lag = 0;
  int rank = 0;
  Method method = Method::ika;
  Scaling scaling = Scaling::range;

  /// The samples in one matrix.
  [[nodiscard]] QAPX_INLINE int length() const { return window + columns - 1; }
  /// The samples behind one score.
  [[nodiscard]] QAPX_INLINE int span() const { return length() + lag; }
  /// The Lanczos steps of `ika`. Noise has a flat spectrum, in which 20 steps do not tell the fifth
  /// singular vector from the sixth; 32 do.
  [[nodiscard]] QAPX_INLINE int steps() const {
    return least(least(window, columns + 1), least(3 * rank + 17, kMostSteps));
  }

  bool operator==(const Settings&) const = default;
};

/// What a user chose besides the window. A 0 stands for the default, which depends on the window.
struct Choices {
  int columns = 0;
  int lag = 0;
  int rank = 0;
  Method method = Method::ika;
  Scaling scaling = Scaling::suggested;

  [[nodiscard]] int most_window() const {
    return method == Method::exact ? kMostExactWindow : kMostWindow;
  }

  /// Throws InputError if they do not go with `window`.
  [[nodiscard]] Settings with_window(int window) const;
};

/// Roughly the multiplications in one score.
double work_of(const Settings& settings);

}  // namespace qapx::sst
