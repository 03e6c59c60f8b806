// Makes the costs of a search comparable, whichever rank and job measured them.
#pragma once

#include <optional>
#include <string>

#include "qapx/core/tune/trial.hpp"
#include "qapx/io/text/detail/unit.hpp"

namespace qapx::io::detail {

/// Its members throw InputError without a place, which the caller adds.
class CostCheck {
 public:
  /// Gives `result` the unit of the search, which is that of the first cost.
  void admit(tune::Measurement& result);

  /// A cost such as "1,234" is provisionally read as 1234. This throws if there was one, and no
  /// other cost has confirmed that reading.
  void confirm() const;

  /// Sets the unit before any cost does.
  void set_unit(const std::string& name) { unit_ = unit_named(name); }

  /// Empty for plain numbers, and for a word that is no known unit.
  [[nodiscard]] std::string unit() const { return unit_ && unit_->known ? unit_->name : ""; }
  [[nodiscard]] bool has_converted() const { return converted_; }

  /// A warning if costs were followed by different words, which may be units; or empty.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

 private:
  void check_marks(const std::string& numeral, const Unit& unit);

  std::optional<Unit> unit_;
  bool converted_ = false;
  std::string doubt_;
  std::string ambiguous_;   ///< The first numeral such as "1,234" or "1.234".
  std::string with_comma_;  ///< The first with a decimal comma.
  int doubts_ = 0;          ///< Costs such as "1,234".
  bool borne_out_ = false;
};

}  // namespace qapx::io::detail
