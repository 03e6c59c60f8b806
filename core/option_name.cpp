#include "qapx/core/option_name.hpp"

namespace qapx {
namespace {

std::string (*speller)(std::string_view) = nullptr;

}  // namespace

std::string option_name(std::string_view member) {
  return speller != nullptr ? speller(member) : std::string(member);
}

void spell_options_with(std::string (*spell)(std::string_view member)) { speller = spell; }

}  // namespace qapx
