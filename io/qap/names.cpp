#include "qapx/io/qap/names.hpp"

#include <charconv>

#include <fmt/core.h>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/look_alikes.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {

Names::Names(std::string_view kind, std::span<const std::string> labels, int count,
             bool takes_numbers)
    : kind_(kind), labels_(labels), count_(count), takes_numbers_(takes_numbers) {
  for (int k = 0; k < std::ssize(labels); ++k) {
    by_label_.emplace(labels[k], k);
    if (as_position(labels[k])) takes_numbers_ = false;
  }
}

std::optional<int> Names::find(std::string_view name) const {
  // A spreadsheet may have kept or dropped the apostrophe that guards a label.
  for (const std::string_view label : {unguarded(name), name}) {
    if (const auto found = by_label_.find(label); found != by_label_.end()) return found->second;
  }
  return takes_numbers_ ? as_position(name) : std::nullopt;
}

std::string Names::why_unknown(std::string_view name) const {
  std::string remedy = fmt::format("give a number from 1 to {}", count_);
  if (!labels_.empty()) remedy = fmt::format("give a label such as {}", excerpt(labels_.front()));
  for (const std::string& label : labels_) {
    if (fold_name(label) == fold_name(name))
      remedy = fmt::format("did you mean {}?", excerpt(label));
    if (detail::look_alike(label, name)) remedy = detail::kLookAlikeAdvice;
  }
  return fmt::format("there is no {} {}; {}", kind_, excerpt(name), remedy);
}

std::optional<int> Names::as_position(std::string_view name) const {
  int number = 0;
  const char* const end = name.data() + name.size();
  if (std::from_chars(name.data(), end, number).ptr != end || number < 1 || number > count_) {
    return std::nullopt;
  }
  return number - 1;
}

}  // namespace qapx::io
