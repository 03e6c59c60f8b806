// What a command solves or evaluates, be it dense, sparse or constrained, and how its answers are
// shown. On rank 0.
#pragma once

#include <optional>
#include <string>

#include "qapx/app/outputs.hpp"
#include "qapx/app/qap_input.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/qap.hpp"

namespace qapx::app::detail {

/// Files that list edges and points give a sparse instance if it has more locations than this.
inline constexpr int kLargestDense = 256;

/// What -o writes.
struct Layouts {
  const qap::Assignment& best;
  const qap::Assignment& start;  ///< Empty if there is none.
  std::vector<qap::Assignment> others{};
};

class Subject {
 public:
  explicit Subject(LoadedInstance loaded) : name(loaded.name), dense(std::move(loaded)) {}
  Subject(std::string title, qap::SparseInstance instance)
      : name(std::move(title)), sparse(std::move(instance)) {}
  Subject(std::string title, qap::ConstrainedInstance instance)
      : name(std::move(title)), constrained(std::move(instance)) {}
  Subject(Subject&&) = default;
  virtual ~Subject() = default;

  [[nodiscard]] std::uint64_t fingerprint() const;
  [[nodiscard]] bool maximizes() const;
  [[nodiscard]] Number objective(const qap::Assignment& assignment) const;
  [[nodiscard]] std::optional<qap::BestKnown> best_known() const {
    return dense ? dense->best_known : std::nullopt;
  }

  /// Like `load_solution`. For a constrained instance the solution may break constraints, which
  /// `require_kept` refuses.
  [[nodiscard]] io::Solution read_solution(const Invocation& call, const std::string& path) const;
  void require_kept(const io::Solution& solution, const std::string& path) const;
  /// Reads the layout of --start. A constrained instance already has it as its origin.
  [[nodiscard]] virtual qap::Assignment read_start(const Invocation& call,
                                                   const std::string& path) const {
    return constrained ? constrained->origin : read_solution(call, path).assignment;
  }

  /// Fills in what `job` says of the problem, except the fingerprint, which only a log needs.
  virtual void describe(JobRecord& job, const qap::Options& options, const qap::Plan& plan) const;

  /// Throws InputError if -o asks for a picture that would be too large.
  void check_output(const Invocation& call) const;
  /// Writes the files that the options ask for. A JSON file is left to the caller, since it holds
  /// the whole result.
  virtual void write(const Invocation& call, const Layouts& layouts, Writes& writes) const;
  void write_solution(const std::string& path, const Layouts& layouts) const;

  /// The first line of the printed result, without a newline.
  [[nodiscard]] virtual std::string headline(const qap::Result& result) const;
  /// As `describe_assignment` and `add_assignment`.
  [[nodiscard]] virtual std::string lines(const qap::Assignment& assignment) const;
  virtual void add_to(Json& result, const qap::Assignment& assignment) const;
  /// Sets `moves` and `start_cost`.
  void add_moves(Json& result, const qap::Assignment& start,
                 const qap::Assignment& assignment) const;
  /// How many facilities moved, and what that saves.
  [[nodiscard]] std::string moves_line(const qap::Assignment& start,
                                       const qap::Assignment& assignment) const;
  /// Such as "Saw -> North, Lathe -> East", for the facilities that are elsewhere in `assignment`.
  [[nodiscard]] std::string changes(const qap::Assignment& from,
                                    const qap::Assignment& assignment) const;

  std::string name;
  std::optional<LoadedInstance> dense;
  std::optional<qap::ConstrainedInstance> constrained;
  qap::SparseInstance sparse;  ///< Used if `dense` and `constrained` are both empty.
  Matrix<double> points;       ///< Of the locations, if a table gives them.

 private:
  /// Calls `use` with the instance that has the labels.
  auto with_labels(const auto& use) const {
    if (dense) return use(dense->formulation.instance());
    return constrained ? use(constrained->base) : use(sparse);
  }
};

/// As `load_instance`. It is sparse if its files list more than `largest_dense` locations, and the
/// options add no constraint but pins and bans.
Subject load_subject(const Invocation& call, const std::optional<std::string>& source,
                     int largest_dense);

/// Converts the subject to a plain QAP. If its constraints rule that out, throws an InputError
/// which says that `user` cannot be combined with them.
LoadedInstance plain_instance(const Invocation& call, Subject subject, std::string_view user);

/// Writes an answer that beats a benchmark's best-known cost to a file of its own.
void keep_if_record(const Invocation& call, const Subject& subject,
                    const qap::Assignment& assignment, Writes& writes);

/// Registers the instance's files in `files` as inputs.
void add_inputs(const Invocation& call, FileRoles& files);

bool is_picture(const std::string& path);

/// The file of -o, if its name asks for JSON.
std::optional<std::string> json_output(const Invocation& call);

void warn_of_reading(const Invocation& call, const io::Solution& solution, const std::string& path);

io::Solution read_and_warn(const Invocation& call, const auto& instance, const std::string& path) {
  io::Solution solution = io::parse_solution(io::read_text(path), path, instance);
  warn_of_reading(call, solution, path);
  return solution;
}

}  // namespace qapx::app::detail
