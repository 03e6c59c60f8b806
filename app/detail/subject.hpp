// What a command solves or evaluates, dense or sparse, and how its answers are shown. On rank 0.
#pragma once

#include <optional>
#include <string>

#include "qapx/app/outputs.hpp"
#include "qapx/app/qap_input.hpp"
#include "qapx/qap.hpp"

namespace qapx::app::detail {

/// Files that list edges and points give a sparse instance from this size on.
inline constexpr int kLargestDense = 256;

class Subject {
 public:
  explicit Subject(LoadedInstance loaded) : name(loaded.name), dense(std::move(loaded)) {}
  Subject(std::string title, qap::SparseInstance instance)
      : name(std::move(title)), sparse(std::move(instance)) {}
  Subject(Subject&&) = default;
  virtual ~Subject() = default;

  [[nodiscard]] std::uint64_t fingerprint() const;
  [[nodiscard]] std::optional<qap::BestKnown> best_known() const {
    return dense ? dense->best_known : std::nullopt;
  }

  /// As `load_solution`.
  [[nodiscard]] io::Solution read_solution(const Invocation& call, const std::string& path) const;
  [[nodiscard]] virtual qap::Assignment read_start(const Invocation& call,
                                                   const std::string& path) const {
    return read_solution(call, path).assignment;
  }

  virtual void describe(JobRecord& job, const qap::Options& options, const qap::Plan& plan) const;

  /// Writes the files that the options ask for.
  virtual void write(const Invocation& call, const qap::Assignment& assignment,
                     Writes& writes) const;
  void write_solution(const std::string& path, const qap::Assignment& assignment) const;

  /// The first line of a result, without its end.
  [[nodiscard]] virtual std::string headline(const qap::Result& result) const;
  /// As `describe_assignment` and `add_assignment`.
  [[nodiscard]] virtual std::string lines(const qap::Assignment& assignment) const;
  virtual void add_to(Json& result, const qap::Assignment& assignment) const;

  std::string name;
  std::optional<LoadedInstance> dense;
  qap::SparseInstance sparse;  ///< If it is not dense.
};

/// As `load_instance`. It is sparse if its files list more than `largest_dense` locations.
Subject load_subject(const Invocation& call, const std::optional<std::string>& source,
                     int largest_dense);

}  // namespace qapx::app::detail
