// The readers of each format, and the checks that they share.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "qapx/core/error.hpp"
#include "qapx/io/text/table.hpp"
#include "qapx/io/traffic/read.hpp"

namespace qapx::io::detail {

/// Where a reader is. Its members throw InputError with the file, the line and the cause.
struct Spot {
  std::string_view file;
  std::size_t line = 0;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError("{}:{}: {}", file, line, fmt::format(format, std::forward<Args>(args)...));
  }

  /// A number with a decimal point, as programs write it.
  [[nodiscard]] double number(std::string_view what, std::string_view text) const;

  /// `value`, if it is from 0 to 1e12.
  [[nodiscard]] double amount(std::string_view what, double value) const;
  [[nodiscard]] double amount(std::string_view what, std::string_view text) const {
    return amount(what, number(what, text));
  }

  [[nodiscard]] traffic::Time time(std::string_view what, std::string_view text) const;
  [[nodiscard]] std::uint32_t find(const IdList& ids, std::string_view what,
                                   std::string_view id) const;

  // These refuse what is beyond the limits.
  traffic::Node add_node(NamedNetwork& roads, std::string_view id) const;
  void add_link(traffic::Network& network, const traffic::Road& road) const;
  void add_flow(traffic::Demand& demand, const traffic::Flow& flow) const;
};

/// Such as "inf" or "Infinity". Published networks close a link by such a time.
bool is_infinity(std::string_view text);

/// Marks a BPR parameter, b or power, that the file does not give. `complete_laws` replaces it.
inline constexpr double kUnsaid = -1;

/// Replaces each kUnsaid by the value in `options`, or else by the usual value with a warning.
void complete_laws(traffic::Network& network, std::string_view file, const RoadOptions& options,
                   const Caution& warn);

bool is_tntp(std::string_view text);
NamedNetwork parse_tntp_network(std::string_view text, const std::string& file,
                                const RoadOptions& options, const Caution& warn);
NamedDemand parse_tntp_trips(std::string_view text, const std::string& file,
                             const NamedNetwork& roads, const TripOptions& options,
                             const Caution& warn);

NamedNetwork parse_link_table(const Table& table, const RoadOptions& options, const Caution& warn);
NamedDemand parse_trip_table(const Table& table, const NamedNetwork& roads,
                             const TripOptions& options, const Caution& warn);

NamedNetwork read_matsim_network(const std::filesystem::path& path);
NamedDemand read_matsim_plans(const std::filesystem::path& path, const NamedNetwork& roads,
                              const Caution& warn);

NamedNetwork read_osm(const std::filesystem::path& path, const Caution& warn);

}  // namespace qapx::io::detail
