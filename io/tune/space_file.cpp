#include "qapx/io/tune/space_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include <fmt/format.h>

#include "qapx/core/error.hpp"
#include "qapx/core/tune/detail/names.hpp"
#include "qapx/io/text/detail/unit.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/tune/values.hpp"

namespace qapx::io {
namespace {

using tune::Adaptation;
using tune::Parameter;

constexpr double kMostSituations = 32;

/// The first six are followed by a name.
constexpr std::array<std::string_view, 18> kKeys{
    "parameter", "feature", "coefficient", "default", "smaller", "rule",
    "require",   "model",   "version",     "build",   "run",     "cost",
    "unit",      "check",   "tolerance",   "timeout", "goal",    "comma"};

/// KEY [NAME] = VALUE
struct Statement {
  std::size_t line;
  std::string key;
  std::string name;
  std::string_view value;
};

std::string_view take_name(std::string_view& text) {
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, tune::detail::in_name));
  text = trim(text.substr(name.size()));
  return name;
}

Statement parse_statement(std::size_t line, std::string_view text) {
  const std::string_view whole = text;
  Statement statement{line, fold_name(take_name(text)), {}, {}};
  const auto key = std::ranges::find(kKeys, statement.key) - kKeys.begin();
  if (key == std::ssize(kKeys)) {
    throw InputError("{} does not start with one of: {}", excerpt(whole), fmt::join(kKeys, ", "));
  }
  if (key < 6) statement.name = take_name(text);
  const bool bad_name = key < 6 && (statement.name.empty() || std::isdigit(statement.name[0]) != 0);
  if (bad_name || (!text.starts_with('=') && statement.key != "require")) {
    throw InputError("write '{}{} = ...'{}", statement.key, key < 6 ? " NAME" : "",
                     key < 6 ? ", with a NAME of letters, digits and _" : "");
  }
  statement.value = trim(text.substr(text.starts_with('=') ? 1 : 0));
  return statement;
}

/// The label in "after LABEL".
std::string parse_label(std::string_view value, std::string_view alternatives) {
  const std::vector<Word> words = split_words(value);
  if (words.size() != 2 || words[0].text != "after" || words[1].text.empty()) {
    throw InputError("give {}, or after \"LABEL\"", alternatives);
  }
  return words[1].text;
}

std::size_t index_of(const std::vector<Parameter>& list, const std::string& name,
                     std::string_view kind) {
  const auto found = std::ranges::find(list, name, &Parameter::name);
  if (found == list.end()) throw InputError("there is no {} {}", kind, name);
  return found - list.begin();
}

class Reader {
 public:
  Reader(std::string_view text, const std::string& path) : path_(path) {
    for (std::size_t line = 1; !text.empty(); ++line) {
      const std::string_view whole = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(whole.size() + 1, text.size()));
      at(line, [&] { take(line, trim(without_comment(trim(whole)))); });
    }
  }

  SpaceFile read(std::optional<Adaptation> adaptation) && {
    read_space();
    read_functions();
    read_program();
    read_defaults();
    choose_adaptation(adaptation);
    return std::move(file_);
  }

 private:
  void at(std::size_t line, const std::function<void()>& work) const {
    try {
      work();
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", path_, line, error.what());
    }
  }

  /// Returns whether there is such a statement.
  bool each(std::string_view key, const std::function<void(const Statement&)>& visit) const {
    bool found = false;
    for (const Statement& statement : statements_) {
      if (statement.key != key) continue;
      at(statement.line, [&] { visit(statement); });
      found = true;
    }
    return found;
  }

  void take(std::size_t line, std::string_view text) {
    if (text.empty()) return;
    const Statement& added = statements_.emplace_back(parse_statement(line, text));
    if (added.key == "version" && added.value != "1") {
      throw InputError("this release reads version 1, not {}", excerpt(added.value));
    }
    const auto [first, is_new] = lines_.try_emplace({added.key, added.name}, line);
    if (!is_new && added.key != "require") throw InputError("this repeats line {}", first->second);
    file_.statements += fmt::format("{} {}={}\n", added.key, added.name, added.value);
  }

  double declare(const Statement& statement, std::vector<Parameter>& list) {
    if (std::ranges::count(declared_, statement.name) > 0 || statement.name == "dir" ||
        statement.name == "rank" || statement.name == "local_rank") {
      throw InputError("the name {} is taken; choose another", statement.name);
    }
    if (declared_.size() == kMaxParameters) throw InputError("more than {} names", kMaxParameters);
    declared_.push_back(statement.name);
    const auto [parameter, first] = parse_values(statement.name, statement.value);
    words_.insert(words_.end(), parameter.words.begin(), parameter.words.end());
    list.push_back(parameter);
    return first;
  }

  void read_space() {
    each("parameter", [&](const auto& s) { firsts_.push_back(declare(s, space_.parameters)); });
    if (firsts_.empty()) throw InputError("{}: no line says 'parameter NAME = VALUES'", path_);
    each("feature", [&](const Statement& s) {
      declare(s, space_.features);
      if (tune::combinations(space_.features) <= kMostSituations) return;
      throw InputError("the features have over {} combinations; list a few values",
                       kMostSituations);
    });
    columns_ = declared_;
    each("coefficient", [&](const auto& s) { declare(s, task_.family.coefficients.parameters); });
    each("require",
         [&](const auto& s) { space_.constraints.emplace_back(s.value, columns_, words_); });
    each("smaller", [&](const Statement& s) {
      if (space_.smaller) throw InputError("only one feature may have a smaller value");
      const std::size_t k = index_of(space_.features, s.name, "feature");
      const Parameter& feature = space_.features[k];
      if (feature.kind == Parameter::Kind::categorical || parse_real(s.value) >= feature.low) {
        throw InputError("give a number below all the values of {}", s.name);
      }
      space_.smaller = {k, parse_real(s.value)};
    });
  }

  void read_functions() {
    each("model", [&](const Statement& s) { task_.model.emplace(s.value, columns_, words_); });
    std::vector<std::string> names(declared_.begin() + std::ssize(columns_), declared_.end());
    names.insert(names.end(), columns_.begin() + std::ssize(firsts_), columns_.end());
    std::map<std::size_t, tune::Expression> rules;
    each("rule", [&](const Statement& s) {
      rules.try_emplace(index_of(space_.parameters, s.name, "parameter"), s.value, names, words_);
    });
    if (rules.empty() && task_.family.coefficients.parameters.empty()) return;
    for (std::size_t k = 0; k < space_.parameters.size(); ++k) {
      if (!rules.contains(k)) {
        throw InputError("{}: with rules or coefficients, {} too needs a rule", path_, columns_[k]);
      }
      task_.family.rules.push_back(rules.at(k));
    }
  }

  void read_program() {
    Program& program = file_.program;
    program.file = path_;
    each("build", [&](const Statement& s) { program.build = parse_command(s.value, columns_); });
    if (!each("run", [&](const auto& s) { program.run = parse_command(s.value, columns_); })) {
      throw InputError("{}: no line says 'run = COMMAND'", path_);
    }
    each("cost", [&](const Statement& s) {
      if (s.value == "wall") return;
      program.cost_label = s.value == "last" ? "" : parse_label(s.value, "wall, last");
      program.seconds_per_cost = 0;
    });
    each("unit", [&](const Statement& s) {
      if (!program.cost_label) throw InputError("a unit is for a cost that the program prints");
      const detail::Unit unit = detail::unit_named(s.value == "none" ? "" : s.value);
      if (!unit.known || s.value.empty()) {
        throw InputError("give a unit such as s, ms, us, ns, MB/s or %, or none, or drop the line");
      }
      program.unit = unit.name;
      program.seconds_per_cost = detail::convert(1, unit, detail::unit_named("s")).value_or(0);
    });
    each("comma", [&](const Statement& s) {
      const std::map<std::string_view, Comma> meanings{{"thousands", Comma::thousands},
                                                       {"decimal", Comma::decimal},
                                                       {"separator", Comma::separator}};
      if (!meanings.contains(s.value)) throw InputError("give thousands, decimal or separator");
      program.comma = meanings.at(s.value);
    });
    each("goal", [&](const Statement& s) {
      program.maximize = s.value == "maximize" || s.value == "maximise";
      if (!program.maximize && s.value != "minimize" && s.value != "minimise")
        throw InputError("give minimize or maximize");
    });
    each("check", [&](const Statement& s) {
      program.check_label = s.value == "output" ? "" : parse_label(s.value, "output");
    });
    each("tolerance", [&](const Statement& s) {
      program.tolerance = parse_real(s.value);
      if (!program.check_label) throw InputError("a tolerance needs a line 'check = ...'");
      if (program.tolerance < 0) throw InputError("give a tolerance of at least 0");
    });
    each("timeout", [&](const Statement& s) {
      program.timeout = parse_real(s.value);
      if (program.timeout <= 0) throw InputError("give more than 0 seconds");
    });
  }

  void read_defaults() {
    const bool given = each("default", [&](const Statement& s) {
      const std::size_t k = index_of(space_.parameters, s.name, "parameter");
      const Parameter& parameter = space_.parameters[k];
      firsts_[k] = parse_value(parameter, s.value);
      const bool between = parameter.kind == Parameter::Kind::real && firsts_[k] >= parameter.low &&
                           firsts_[k] <= parameter.high;
      if (!between && parameter.value(parameter.level(firsts_[k]).value_or(0)) != firsts_[k]) {
        throw InputError("{} is not a value of {}", excerpt(s.value), s.name);
      }
    });
    if (!given && !file_.program.check_label) return;
    space_.defaults = firsts_;
    for (const tune::Situation& situation : space_.situations()) {
      if (space_.default_in(situation)) continue;
      throw InputError("{}: the default setting {} breaks a constraint; add 'default NAME = VALUE'",
                       path_, space_.describe(space_.moved(firsts_, situation)));
    }
  }

  void choose_adaptation(std::optional<Adaptation> wanted) {
    const bool ruled = !task_.family.rules.empty();
    const bool family = !task_.family.coefficients.parameters.empty();
    const bool model = task_.model.has_value();
    const Adaptation modelled = family ? Adaptation::c1p2 : Adaptation::c1p0;
    const Adaptation fitted = family ? Adaptation::c2p2 : Adaptation::c2p0;
    task_.adaptation = wanted.value_or(ruled && !family ? Adaptation::c0p1
                                       : model          ? modelled
                                                        : fitted);
    const std::string_view name = tune::kAdaptationNames[static_cast<int>(task_.adaptation)];
    const char* const lack = name[1] == '1' && !model               ? "a model"
                             : name[3] == '2' && !family            ? "rules with coefficients"
                             : name[3] == '1' && (!ruled || family) ? "rules without coefficients"
                                                                    : nullptr;
    if (lack != nullptr) throw InputError("{}: --adapt {} needs {}", path_, name, lack);
  }

  const std::string& path_;
  std::vector<Statement> statements_;
  std::map<std::pair<std::string, std::string>, std::size_t> lines_;
  SpaceFile file_;
  tune::Task& task_ = file_.task;
  tune::Space& space_ = task_.space;
  std::vector<std::string> declared_;  ///< The parameters, the features and the coefficients.
  std::vector<std::string> columns_;   ///< The parameters and the features.
  std::vector<std::string> words_;
  std::vector<double> firsts_;  ///< Each parameter's first value, or its stated default.
};

}  // namespace

SpaceFile parse_space_file(std::string_view text, const std::string& path,
                           std::optional<Adaptation> adaptation) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";  // As in text copied from a page.
  std::string plain;
  for (; !text.empty(); text.remove_prefix(text.starts_with(kNoBreakSpace) ? 2 : 1)) {
    plain += text.starts_with(kNoBreakSpace) ? ' ' : text.front();
  }
  return Reader(plain, path).read(adaptation);
}

tune::Situation parse_situation(std::string_view text, const tune::Space& space) {
  std::map<std::size_t, double> values;
  while (!text.empty()) {
    std::string_view pair = trim(text.substr(0, text.find(',')));
    text.remove_prefix(std::min(text.find(','), text.size() - 1) + 1);
    const std::string name(take_name(pair));
    if (!pair.starts_with('=')) throw InputError("write NAME=VALUE, with commas between");
    const std::size_t k = index_of(space.features, name, "feature");
    values[k] = parse_value(space.features[k], pair.substr(1));
  }
  tune::Situation situation;
  for (std::size_t k = 0; k < space.features.size(); ++k) {
    if (!values.contains(k)) throw InputError("give a value of {} too", space.features[k].name);
    situation.push_back(values[k]);
  }
  return situation;
}

}  // namespace qapx::io
