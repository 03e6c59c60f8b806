// Messages name an option as the front end spells it, so the library knows nothing of flags.
#pragma once

#include <string>
#include <string_view>

namespace qapx {

/// Returns the front end's spelling of an option. `member` is the option's name in its struct, such
/// as "time_limit", and is returned unchanged if no spelling has been set.
std::string option_name(std::string_view member);

/// Sets the spelling for the whole process. Call it before any thread uses the library.
void spell_options_with(std::string (*spell)(std::string_view member));

}  // namespace qapx
