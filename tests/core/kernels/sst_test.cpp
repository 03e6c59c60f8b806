// The batched SVD against its definition, and every shape of the scores against a plain serial
// reference. tests/e2e/test_sst.py compares the scores with LAPACK's.
#include <algorithm>
#include <cmath>
#include <cstring>

#include <gtest/gtest.h>

#include "qapx/core/instruction_set.hpp"
#include "qapx/core/sst/math/decompose.hpp"
#include "qapx/core/sst/math/ika.hpp"
#include "qapx/core/sst/scorer.hpp"
#include "qapx/core/sst/simd/loops.hpp"
#include "qapx/core/sst/synthetic.hpp"

#include "support/fibre_member.hpp"

namespace qapx::sst {
namespace {

using Reals = std::vector<double>;

/// The eigenvectors of HH' by falling eigenvalue, from two-sided rotations in long double.
std::vector<Reals> left_vectors(const double* x, int window, int columns) {
  const int n = window;
  std::vector<long double> a(n * n);
  std::vector<long double> v(n * n);
  for (int k = 0; k < n * n; ++k) {
    for (int j = 0; j < columns; ++j) a[k] += 1.0L * x[k / n + j] * x[k % n + j];
    v[k] = k / n == k % n ? 1 : 0;
  }
  for (int step = 0; step < 12 * n * n; ++step) {
    const int p = step / n % n;
    const int q = step % n;
    if (p >= q || a[p * n + q] == 0) continue;
    const long double angle = std::atan(2 * a[p * n + q] / (a[q * n + q] - a[p * n + p])) / 2;
    const auto turn = [c = std::cos(angle), s = std::sin(angle)](long double& y, long double& z) {
      const long double old = y;
      y = c * old - s * z;
      z = s * old + c * z;
    };
    for (int k = 0; k < n; ++k) turn(a[k * n + p], a[k * n + q]);
    for (int k = 0; k < n; ++k) turn(a[p * n + k], a[q * n + k]);
    for (int k = 0; k < n; ++k) turn(v[p * n + k], v[q * n + k]);
  }
  std::vector<Reals> vectors(n);
  for (int i = 0; i < n; ++i) {
    int place = 0;
    for (int j = 0; j < n; ++j) place += a[j * n + j] > a[i * n + i] ? 1 : 0;
    vectors[place].assign(&v[i * n], &v[i * n] + n);
  }
  return vectors;
}

double reference_score(Reals x, const Settings& s) {
  const auto [low, high] = std::ranges::minmax(std::span(x).first(s.length()));
  const double extent = std::max(high - low, (std::ranges::max(x) - std::ranges::min(x)) / 4);
  double mean = 0;
  double step = 0;
  for (int i = 0; i < s.length(); ++i) mean += x[i] / s.length();
  for (int i = 1; i < s.length(); ++i) step += std::abs(x[i] - x[i - 1]) / (s.length() - 1);
  for (double& value : x) {
    if (s.scaling == Scaling::range) value = 1.5 + (value - (low + high) / 2) / extent;
    if (s.scaling == Scaling::center) value += std::max(0.7 * step, 0.02 * extent) - mean;
  }
  const std::vector<Reals> past = left_vectors(x.data(), s.window, s.columns);
  const Reals mu = left_vectors(&x[s.lag], s.window, s.columns).front();
  double score = 1;
  for (int k = 0; k < s.rank; ++k) {
    double overlap = 0;
    for (int i = 0; i < s.window; ++i) overlap += past[k][i] * mu[i];
    score -= overlap * overlap;
  }
  return score;
}

/// Runs a task as a GPU would: part of its memory is scratch, and none is initialised.
template <class Worker, int WarpSize = 32, class Work>
void run_on_warps(const Work& work, int threads, bool backwards) {
  std::vector<Pack<float, 4>> memory(1 << 14);
  std::memset(memory.data(), 0xff, memory.size() * sizeof memory[0]);
  auto* const bytes = reinterpret_cast<std::byte*>(memory.data());
  testing::on_fibres<WarpSize>(threads, backwards, [&](const auto& team) {
    Workspace workspace{4096, Arena(bytes), Arena(bytes + 4096)};
    const Worker worker(work, workspace);
    worker.run(team, 0);
  });
}

/// Checks that the factors are orthonormal, that the values fall, and that the product is right.
template <class T>
void expect_decomposed(const SvdBatch<T>& b) {
  const int k = std::min(b.rows, b.columns);
  const double tolerance = 30.0 * std::max(b.rows, b.columns) * std::numeric_limits<T>::epsilon();
  for (int m = 0; m < b.count; ++m) {
    const T* const values = b.values + m * k;
    const T* const left = b.left + m * b.rows * k;
    const T* const right = b.right + m * b.columns * k;
    ASSERT_TRUE(std::is_sorted(values, values + k, std::greater()) && values[k - 1] >= 0);
    for (int at = 0; at < b.rows * b.columns; ++at) {
      double sum = 0;
      for (int j = 0; j < k; ++j) {
        sum += 1.0 * left[at / b.columns * k + j] * values[j] * right[at % b.columns * k + j];
      }
      ASSERT_NEAR(sum, b.matrices[m * b.rows * b.columns + at], tolerance * values[0]) << m;
    }
    for (const auto& [vectors, length] : {std::pair{left, b.rows}, {right, b.columns}}) {
      for (int at = 0; at < k * k; ++at) {
        if (values[at / k] == 0 || values[at % k] == 0) continue;
        double sum = 0;
        for (int i = 0; i < length; ++i) sum += vectors[i * k + at / k] * vectors[i * k + at % k];
        ASSERT_NEAR(sum, at / k == at % k ? 1 : 0, tolerance) << m;
      }
    }
  }
}

/// Five matrices: random, huge, tiny, of rank two at most, and zero.
template <class T>
void test_svd(int rows, int columns, int warp_threads) {
  SCOPED_TRACE(::testing::Message() << rows << " x " << columns << ", " << sizeof(T) << " bytes");
  const int size = rows * columns;
  const T huge = std::numeric_limits<T>::max() / 1e4F;
  Random random(size);
  std::vector<T> matrices(5 * size);
  for (int at = 0; at < size; ++at) {
    matrices[at] = static_cast<T>(random.unit() - 0.5);
    matrices[size + at] = matrices[at] * huge;
    matrices[2 * size + at] = matrices[at] / huge;
    matrices[3 * size + at] = static_cast<T>(at);
  }
  const Device device;
  const Buffer<T> input(device, "", matrices);
  const Buffer<T> output(device, "", 15 * size);
  const auto batch = [&](int count, const T* from, T* to) {
    return SvdBatch<T>{count, rows, columns, from, to, to + 5 * size, to + 10 * size};
  };
  batched_svd(device, batch(5, input.data(), output.data()));
  std::vector<T> factors = output.read();
  const SvdBatch<T> all = batch(5, matrices.data(), factors.data());
  expect_decomposed(all);
  for (const std::string_view name : instruction_set_names()) {
    factors.assign(factors.size(), -1);
    run_loop(loops_for(name), all, 0, all.count);
    expect_decomposed(all);
  }
  if (warp_threads == 0) return;
  factors.assign(factors.size(), -1);
  const SvdBatch<T> first = batch(1, matrices.data(), factors.data());
  run_on_warps<SvdWork<T>>(first, warp_threads, rows < columns);
  expect_decomposed(first);
}

TEST(BatchedSvd, MeetsTheDefinition) {
  for (const auto& [rows, columns, threads] :
       {std::array{1, 1, 32}, {2, 7, 32}, {19, 9, 64}, {11, 37, 32}, {32, 32, 0}, {50, 50, 0}}) {
    test_svd<float>(rows, columns, threads);
    test_svd<double>(rows, columns, threads);
  }
  EXPECT_THROW(batched_svd(Device(), SvdBatch<float>{1, 1025, 2}), std::invalid_argument);
}

template <int WarpSize>
double score_on_warps(const Batch& batch, int threads, bool backwards) {
  float bidiagonal[2 * kMostSteps];
  if (const IkaBatch work{batch, bidiagonal}; batch.settings.method == Method::ika) {
    run_on_warps<IkaWork, WarpSize>(work, threads, backwards);
    work.finish(0);
  } else {
    run_on_warps<ExactWork<>, WarpSize>(batch, threads, backwards);
  }
  return std::exchange(*batch.scores, -1);
}

/// One score in every shape: each instruction set's, and each width of warps in both orders.
void expect_score(const Settings& settings, int threads, std::uint64_t seed) {
  SCOPED_TRACE(settings.window);
  Reals x = Synthetic{2 * settings.length(), 1, 1, seed}.block(0, settings.span());
  // A series whose mean is removed has no dominant singular vector.
  for (double& value : x) value -= settings.scaling == Scaling::none ? 10.2 : 0;
  const double expected = reference_score(x, settings);
  const double tolerance = expected * (settings.method == Method::exact ? 1e-8 : 1e-2);
  double score = -1;
  const Batch batch{settings, x.data(), 1023, settings.span() - 1, 1, 1, &score};
  for (const std::string_view name : instruction_set_names()) {
    run_loop(loops_for(name), batch, 0, 1);
    EXPECT_NEAR(std::exchange(score, -1), expected, tolerance) << name;
  }
  for (const bool backwards : {false, true}) {
    EXPECT_NEAR(score_on_warps<1>(batch, threads, backwards), expected, tolerance);
    EXPECT_NEAR(score_on_warps<32>(batch, threads, backwards), expected, tolerance);
    EXPECT_NEAR(score_on_warps<64>(batch, 2 * threads, backwards), expected, tolerance);
  }
}

TEST(Scores, AreTheReferenceInEveryShape) {
  expect_score({12, 9, 4, 3, Method::exact}, 64, 1);
  expect_score({7, 20, 2, 2, Method::exact, Scaling::none}, 32, 2);
  expect_score({50, 50, 16, 5}, 32, 3);
  expect_score({21, 8, 1, 2, Method::ika, Scaling::none}, 64, 4);
  expect_score({40, 40, 13, 5, Method::ika, Scaling::center}, 64, 6);
  expect_score({44, 205, 30, 1}, 64, 5);  // Long enough for the Fourier transform.
}

/// Cuts the rows into batches of random sizes up to `most_rows`, with two under way.
Reals scores_of(const Synthetic& series, const Settings& settings, Engine engine, int most_rows) {
  const auto scorer = Scorer::make(Device(), engine, {series.streams, most_rows, settings});
  Random random(most_rows);
  Reals scores;
  const auto collect = [&] {
    for (const double score : scorer->collect()) scores.push_back(std::isnan(score) ? -1 : score);
  };
  for (std::int64_t row = 0, count = 0; row < series.rows; row += count) {
    count = std::min(series.rows - row, 1 + static_cast<std::int64_t>(random.unit() * most_rows));
    scorer->submit(series.block(row, count), settings);
    if (row > 0) collect();
  }
  collect();
  return scores;
}

TEST(Scorer, GivesTheSameBitsHoweverRowsAreBatched) {
  const Synthetic series{150, 3, 1};
  for (const Settings settings : {Settings{14, 11, 5, 3}, Settings{9, 9, 3, 2, Method::exact}}) {
    Reals last;
    for (int row = 150 - settings.span(); row < 150; ++row) last.push_back(series.at(row, 2));
    const double expected = reference_score(last, settings);
    for (const Engine engine : {Engine::core, Engine::device, Engine::teams}) {
      const Reals scores = scores_of(series, settings, engine, 1);
      EXPECT_EQ(std::ranges::count(scores, -1), 3 * (settings.span() - 1));
      EXPECT_NEAR(scores.back(), expected, 1e-3 * expected);
      EXPECT_TRUE(scores_of(series, settings, engine, 7) == scores);
      EXPECT_TRUE(scores_of(series, settings, engine, 150) == scores);
    }
  }
}

}  // namespace
}  // namespace qapx::sst
