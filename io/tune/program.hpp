// Measuring an outside program: build it, run it, read its cost and check its output.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "qapx/core/tune/trial.hpp"
#include "qapx/io/tune/output.hpp"

namespace qapx::io {

/// The arguments of a command, with {NAME} for each value and {{ for a brace before a name.
using CommandWords = std::vector<std::string>;

/// `names` may stand in braces, besides dir, rank and local_rank. Throws InputError.
CommandWords parse_command(std::string_view text, std::span<const std::string> names);

struct Program {
  std::filesystem::path file;  ///< The space file, in whose folder the commands run.
  CommandWords build;
  CommandWords run;
  /// The cost is the number after this text; if it is empty, the last number; if unset, wall time.
  std::optional<std::string> cost_label;
  double seconds_per_cost = 1;  ///< 0 if the cost is no time.
  /// What follows this text in each line must agree with the default setting's output.
  std::optional<std::string> check_label;
  double tolerance = 0;  ///< Relative.
  double timeout = 600;  ///< Seconds for a build, and for a run.
  /// Printed costs are converted to it, and plain ones are taken to be in it. If it is empty, what
  /// follows the number is passed over. If it is unset, a cost keeps the unit that it has.
  std::optional<std::string> unit = {};
  Comma comma = Comma::unknown;
  bool maximize = false;
};

/// One rank's trials. It owns the temporary folder that {dir} names.
class ProgramRunner {
 public:
  /// `program` and `space` must outlive this. `show` takes the output of each real run.
  ProgramRunner(const Program& program, const tune::Space& space, int rank, int local_rank,
                std::function<void(std::string_view)> show);
  ProgramRunner(const ProgramRunner&) = delete;
  ProgramRunner& operator=(const ProgramRunner&) = delete;
  ~ProgramRunner();

  /// Has the commands see only the GPUs `wanted` or, if that is empty and other ranks share the
  /// node, only the one numbered local rank modulo their count. A program whose commands name
  /// {local_rank} or {rank} may choose for itself, and sees all. Throws InputError for a GPU that
  /// does not exist.
  void assign_gpus(int ranks_on_node, std::span<const int> wanted = {});

  /// Throws InputError if no setting could work: a command is missing, or a check has no reference.
  /// So it does if a printed cost is ambiguous, or has a unit of the wrong kind.
  tune::Measurement measure(const tune::Request& request);

 private:
  [[nodiscard]] std::vector<std::string> expand(const CommandWords& command,
                                                const tune::Setting& setting) const;
  tune::Measurement execute(const CommandWords& command, const tune::Request& request,
                            double limit);
  tune::Measurement build_and_run(const tune::Request& request);
  void take_cost(const tune::Setting& setting, tune::Measurement& result);

  const Program& program_;
  const tune::Space& space_;
  std::function<void(std::string_view)> show_;
  std::filesystem::path scratch_;
  std::map<std::string, std::string> fixed_;  ///< The values of dir, rank and local_rank.
  std::vector<std::string> built_;            ///< The build command whose product is in place.
  std::string output_;                        ///< Of the last command.
  std::map<tune::Situation, std::string> references_;
  int local_rank_;
  std::map<std::string, std::string> gpu_variables_;
  /// The unit of the first printed cost. Later costs are converted to it, so that they can be
  /// averaged.
  std::string first_unit_;
};

}  // namespace qapx::io
