// Random charts with blank cells. However sparse, each is read as it was meant.
#include "qapx/io/qap/detail/chart.hpp"

#include <algorithm>
#include <random>

#include <gtest/gtest.h>

namespace qapx::io::detail {
namespace {

enum class Labels { none, above, beside, both, numbers };

std::string chart_text(const Matrix<std::int64_t>& values, Labels labels, const char* diagonal) {
  const auto label = [&](int k) {
    return fmt::format("{}{}", labels == Labels::numbers ? "10" : "d", k);
  };
  const bool beside = labels >= Labels::beside;
  std::string text;
  if (labels != Labels::none && labels != Labels::beside) {
    for (int j = 0; j < values.rows(); ++j) text += (j > 0 || beside ? "," : "") + label(j);
    text += '\n';
  }
  for (int i = 0; i < values.rows(); ++i) {
    if (beside) text += label(i) + ',';
    for (int j = 0; j < values.rows(); ++j) {
      text += i == j ? diagonal : values(i, j) == 0 ? "" : std::to_string(values(i, j));
      text += j + 1 < values.rows() ? ',' : '\n';
    }
  }
  return text;
}

TEST(Charts, WithBlanksAreReadAsMeant) {
  std::mt19937 random(1);
  int failures = 0;
  for (int trial = 0; trial < 6000 && failures < 12; ++trial) {
    const int n = 3 + trial % 5;
    const auto labels = static_cast<Labels>(random() % 5);
    const bool symmetric = random() % 2 == 0;
    Matrix<std::int64_t> values(n, n);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        if (i != j)
          values(i, j) = symmetric && j < i ? values(j, i) : random() % 2 * (3 + random() % 9);
      }
    }
    // Without labels, nothing would show the first or the last facility if it had no flow at all.
    values(0, n - 1) = values(n - 1, 0) = 2;
    const std::array diagonals{"", "-", "0", "x"};
    const std::string text = (random() % 3 == 0 ? "Tons a week\n" : "") +
                             chart_text(values, labels, diagonals[random() % 4]);
    try {
      if (read_chart(Table(text, "f"), "").values == qap::Values(values)) continue;
      ADD_FAILURE() << "misread:\n" << text;
    } catch (const InputError& error) {
      ADD_FAILURE() << error.what() << '\n' << text;
    }
    ++failures;
  }
}

}  // namespace
}  // namespace qapx::io::detail
