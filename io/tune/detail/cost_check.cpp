#include "qapx/io/tune/detail/cost_check.hpp"

#include "qapx/core/error.hpp"
#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

void CostCheck::admit(tune::Measurement& result) {
  if (result.status != tune::Status::ok) return;
  const Unit own = unit_named(result.unit);
  if (!result.printed.empty()) check_marks(result.printed, own);
  if (result.cost == 0 && own.name.empty()) return;
  // A word that is no known unit may be a remark, so a cost without it is still the same kind.
  const auto is_remark = [](const Unit& one, const Unit& other) {
    return !one.known && other.kind.empty();
  };
  if (!unit_) unit_ = own;
  Unit from = own;
  if (is_remark(own, *unit_) || is_remark(*unit_, own)) from.kind = unit_->kind;
  std::optional<double> cost = convert(result.cost, from, *unit_);
  if (!cost && !own.known && !unit_->known) {
    cost = result.cost;
    doubt_ = fmt::format(
        "costs are followed by {} and by {}, which are compared as plain numbers; "
        "if those words are no units, add the line 'unit = none'",
        excerpt(unit_->name), excerpt(own.name));
  }
  if (!cost) {
    const std::string text = fmt::format("{} {}", result.cost, own.name);
    throw InputError("the cost {}; {}", why_not_comparable(trim(text), own, *unit_),
                     own.known && unit_->known
                         ? "have the program print one kind of unit, or add a line 'unit = ...'"
                         : "if that word is no unit, add the line 'unit = none'");
  }
  converted_ = converted_ || own.size != unit_->size;
  result.cost = *cost;
  result.unit = unit_->name;
}

void CostCheck::check_marks(const std::string& numeral, const Unit& unit) {
  constexpr int kMostDoubts = 12;
  const std::optional<char> shown = decimal_mark_shown(numeral);
  const bool has_comma = numeral.find(',') != numeral.npos;
  // Nobody measures thousandths of a nanosecond or of a byte.
  const bool least = unit.kind.starts_with("bit") ? unit.size == 8 : unit.name.starts_with("ns");
  if (shown == ',') {
    if (with_comma_.empty()) with_comma_ = numeral;
  } else if (shown == '.' || numeral.find_first_of(".,") == numeral.npos) {
    // A program that prints three decimals after a comma does so for every cost.
    borne_out_ = true;
  } else {
    if (ambiguous_.empty() || (has_comma && doubts_ == 0)) ambiguous_ = numeral;
    if (has_comma && !least) ++doubts_;
  }
  if (!with_comma_.empty() && !ambiguous_.empty()) {
    throw InputError("the cost {} is ambiguous beside {}; add the line 'comma = decimal'",
                     excerpt(ambiguous_), excerpt(with_comma_));
  }
  if (doubts_ >= kMostDoubts) confirm();
}

void CostCheck::confirm() const {
  if (doubts_ == 0 || borne_out_) return;
  throw InputError(
      "the cost {} is ambiguous: its comma may mark thousands or decimals, and no other cost shows "
      "which; add the line 'comma = thousands' or 'comma = decimal'",
      excerpt(ambiguous_));
}

}  // namespace qapx::io::detail
