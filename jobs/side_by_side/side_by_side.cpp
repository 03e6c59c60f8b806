// Makes the runs of many settings of the genetic algorithm at once on one device, for paper.py.
//
// One run of 30 searches leaves most of a GPU idle. A run's generations depend only on its seed, so
// here each setting has a stream of its own, and all count their generations side by side. Before
// that, each is timed alone on the device, which gives the seconds that those generations take.
//
// It reads {"seconds", "cells": [{"flow", "distance", "target", "searches", "runs", "seed",
// "parameters", "timed"}]}, with each matrix as one list. It prints a line of JSON that names the
// processor, and then one for each run, which has seconds only if its cell is timed. Runs that are
// unfinished after "seconds" are printed as misses.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <exception>
#include <iostream>
#include <optional>

#include <nlohmann/json.hpp>

#include "qapx/core/qap/search/pool.hpp"
#include "qapx/parallel/qap/detail/aim.hpp"

namespace {

using namespace qapx;
using namespace qapx::qap;
using nlohmann::json;

Problem problem_of(const json& cell) {
  const int n = static_cast<int>(std::lround(std::sqrt(cell.at("flow").size())));
  const auto matrix = [n](const json& entries) {
    Matrix<Cost> result(n, n);
    for (int k = 0; k < n * n; ++k) result(k / n, k % n) = entries.at(k);
    return result;
  };
  Problem problem;
  problem.flow = matrix(cell.at("flow"));
  problem.distance = matrix(cell.at("distance"));
  validate(problem);
  return problem;
}

double seconds_of(Pool& pool, std::int64_t generations) {
  pool.start({1, kNoTarget, generations, Race::earliest, {}});
  const Stopwatch watch;
  while (!pool.finished()) {
    pool.launch();
    pool.wait();
  }
  return watch.seconds();
}

/// The time of a run that has the device to itself, as a line in its generations.
class Pace {
 public:
  explicit Pace(Pool&& pool) {
    constexpr double kLongEnough = 0.15;
    std::int64_t generations = 1;
    double seconds = 0;
    while (seconds < kLongEnough) seconds = seconds_of(pool, generations *= 2);
    first_ = std::min({seconds_of(pool, 1), seconds_of(pool, 1), seconds_of(pool, 1)});
    each_ = (seconds - first_) / static_cast<double>(generations - 1);
  }

  [[nodiscard]] double seconds(std::int64_t generations) const {
    return first_ + each_ * static_cast<double>(generations - 1);
  }

 private:
  double first_;
  double each_;
};

/// The runs of one setting, with the seeds that `qapx solve --runs` gives them. Runs of a single
/// search are all made at once, as by `--sample`.
class Cell {
 public:
  Cell(std::size_t number, const json& cell)
      : number_(number),
        searches_(cell.at("searches")),
        runs_(cell.at("runs")),
        seed_(cell.at("seed")),
        target_(cell.at("target")),
        model_(problem_of(cell)),
        params_(make_params(Algorithm::ga, model_.features, device_.traits(),
                            cell.at("parameters").get<Settings>())),
        pool_(device_, model_, params_, 0, sampled() ? runs_ : searches_) {
    if (cell.at("timed")) pace_.emplace(Pool(device_, model_, params_, 0, searches_));
    // A launch spends most of its time queued behind those of the other cells.
    constexpr double kStretch = 20;
    pool_.stretch_launches(kStretch);
  }

  void start() {
    pool_.start({qap::detail::run_seed(seed_, printed_),
                 target_,
                 kForever,
                 sampled() ? Race::none : Race::earliest,
                 {}});
    pool_.launch();
  }

  [[nodiscard]] bool done() const { return printed_ == runs_; }

  /// Queues more work if the last launch has ended.
  void poll() {
    if (done() || pool_.busy()) return;
    pool_.wait();
    if (!pool_.finished()) return pool_.launch();
    print_runs();
    if (!done()) start();
  }

  void give_up() {
    if (done()) return;
    pool_.wait();
    print_runs();
  }

 private:
  [[nodiscard]] bool sampled() const { return searches_ == 1; }

  void print_runs() {
    std::vector<Finding> findings = pool_.findings();
    if (sampled()) {
      for (const Finding& finding : findings) print(finding);
      return;
    }
    Finding best = *std::ranges::min_element(
        findings, [&](const Finding& a, const Finding& b) { return a.beats(b, target_); });
    // A run is known to have missed only as far as its slowest search has come.
    best.iterations = std::ranges::min(findings, {}, &Finding::iterations).iterations;
    print(best);
  }

  void print(const Finding& finding) {
    ++printed_;
    if (finding.iterations == 0) return;
    const bool hit = finding.cost <= target_;
    const std::int64_t generations = hit ? finding.found_at : finding.iterations;
    json run{{"cell", number_},
             {"iterations", generations},
             {"cost", finding.cost},
             {"reached_target", hit}};
    if (pace_) run["seconds"] = pace_->seconds(generations);
    std::cout << run << '\n' << std::flush;
  }

  std::size_t number_;
  int searches_;
  int runs_;
  std::uint64_t seed_;
  Cost target_;
  Device device_;
  Model model_;
  Params params_;
  Pool pool_;
  std::optional<Pace> pace_;
  int printed_ = 0;
};

void run(const json& study) {
  const Stopwatch watch;
  const Runtime runtime(0, 1);
  std::cout << json{{"processor", Device().traits().name}} << '\n';
  std::deque<Cell> cells;
  for (const json& cell : study.at("cells")) {
    cells.emplace_back(cells.size(), cell);
  }
  const double seconds = study.at("seconds");
  std::ranges::for_each(cells, &Cell::start);
  while (watch.seconds() < seconds && !std::ranges::all_of(cells, &Cell::done)) {
    std::ranges::for_each(cells, &Cell::poll);
  }
  std::ranges::for_each(cells, &Cell::give_up);
}

}  // namespace

int main() {
  try {
    run(json::parse(std::cin));
  } catch (const std::exception& error) {
    std::cerr << "side-by-side: " << error.what() << '\n';
    return 2;
  }
}
