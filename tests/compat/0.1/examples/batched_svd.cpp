// The batched SVD as a library call. It decomposes random square matrices in both precisions, and
// prints the matrices a second and the greatest error of U S V'.
//
//   qapx-svd-example 50 10000
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/sst/svd.hpp"
#include "qapx/core/stopwatch.hpp"

template <class T>
void decompose(const qapx::Device& device, const char* precision, int n, int count) {
  std::vector<T> a(static_cast<std::size_t>(count) * n * n);
  qapx::Random random(1);
  for (T& entry : a) entry = static_cast<T>(random.unit() - 0.5);

  const qapx::Buffer<T> matrices(device, "matrices", a);
  const qapx::Buffer<T> values(device, "values", a.size() / n);
  const qapx::Buffer<T> left(device, "left", a.size());
  const qapx::Buffer<T> right(device, "right", a.size());
  double seconds = HUGE_VAL;
  for (int run = 0; run < 3; ++run) {  // The first also loads the kernel.
    const qapx::Stopwatch watch;
    qapx::sst::batched_svd<T>(
        device, {count, n, n, matrices.data(), values.data(), left.data(), right.data()});
    seconds = std::min(seconds, watch.seconds());
  }

  const std::vector<T> s = values.read();
  const std::vector<T> u = left.read();
  const std::vector<T> v = right.read();
  double error = 0;
  for (std::size_t at = 0; at < a.size(); ++at) {
    const std::size_t first = at / n / n * n;  // The matrix's first row.
    double rest = a[at];
    for (int k = 0; k < n; ++k)
      rest -= u[at / n * n + k] * s[first + k] * v[(first + at % n) * n + k];
    if (std::isnan(rest) || std::abs(rest) > error) error = std::abs(rest);
  }
  std::printf("%s %g %g\n", precision, count / seconds, error);
}

int main(int argc, char** argv) {
  const double side = argc == 3 ? std::strtod(argv[1], nullptr) : 0;
  const double count = argc == 3 ? std::strtod(argv[2], nullptr) : 0;
  if (!(side >= 1 && side <= qapx::sst::kMostSvdSide && count >= 1 && count * side * side <= 1e8)) {
    std::fputs("give a side up to 1024 and a count, for at most 1e8 entries\n", stderr);
    return 2;
  }
  const qapx::Runtime runtime(0, 1);
  const qapx::Device device;
  decompose<float>(device, "single", static_cast<int>(side), static_cast<int>(count));
  decompose<double>(device, "double", static_cast<int>(side), static_cast<int>(count));
}
