#include "qapx/app/detail/config_file.hpp"

#include <algorithm>
#include <sstream>

#include <boost/program_options/parsers.hpp>

#include "qapx/core/error.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::app::detail {
namespace {

/// Boost takes any '#' for the start of a comment. So `without_quotes` replaces each '#' in a
/// quoted value by this byte, which no text contains, and removes the quotes.
constexpr char kQuotedHash = '\0';

std::string without_quotes(std::string line) {
  const std::size_t equals = line.find_first_of("=#");
  if (equals == line.npos || line[equals] == '#') return line;
  const std::size_t open = line.find_first_not_of(" \t", equals + 1);
  const std::size_t close =
      open != line.npos && line[open] == '"' ? line.find('"', open + 1) : line.npos;
  if (close == line.npos) return line;
  const std::string_view rest = io::trim(std::string_view(line).substr(close + 1));
  if (!rest.empty() && !rest.starts_with('#')) return line;
  std::string value = line.substr(open + 1, close - open - 1);
  std::ranges::replace(value, '#', kQuotedHash);
  return line.substr(0, open) + value;
}

void store_config(const std::string& text, const po::options_description& options,
                  po::variables_map& values) {
  std::istringstream stream(text);
  po::parsed_options parsed = po::parse_config_file(stream, options);
  for (po::option& option : parsed.options) {
    for (std::string& value : option.value) std::ranges::replace(value, kQuotedHash, '#');
  }
  po::store(parsed, values);
}

}  // namespace

void apply_config(const std::string& path, const po::options_description& options,
                  Invocation& call) {
  std::string content;
  call.world.on_root([&] { content = io::read_text(path); });
  call.world.broadcast_resized(content);

  // Each line is tried alone first, because Boost's errors carry no line number.
  std::istringstream lines(content);
  std::string line;
  std::string whole;
  for (int number = 1; std::getline(lines, line); ++number) {
    line = without_quotes(line);
    whole += line + '\n';
    try {
      po::variables_map trial;
      store_config(line, options, trial);
    } catch (const po::error& error) {
      throw InputError("{}:{}: {}", path, number, error.what());
    }
  }
  try {
    store_config(whole, options, call.options);
  } catch (const po::error& error) {
    throw InputError("{}: {}", path, error.what());
  }
}

}  // namespace qapx::app::detail
