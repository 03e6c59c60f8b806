#include "qapx/app/traffic/table_options.hpp"

#include <boost/program_options/value_semantic.hpp>

#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/units.hpp"

namespace qapx::app {
namespace {

using io::detail::Dimension;

std::optional<double> named_unit(const Invocation& call, const char* option, Dimension dimension,
                                 std::string_view known) {
  const auto text = call.get<std::string>(option);
  if (!text) return std::nullopt;
  const auto unit = io::detail::find_road_unit(dimension, *text);
  if (!unit) throw InputError("--{} {}: give {}", option, io::excerpt(*text), known);
  return unit;
}

}  // namespace

io::ColumnChoices column_choices(const Invocation& call, const char* option) {
  io::ColumnChoices choices;
  for (const std::string& text :
       call.get<std::vector<std::string>>(option).value_or(std::vector<std::string>())) {
    const std::size_t mark = text.find('=');
    if (mark == std::string::npos)
      throw InputError("--{} {}: give ROLE=NAME", option, io::excerpt(text));
    choices[io::fold_name(text.substr(0, mark))] = io::trim(text.substr(mark + 1));
  }
  return choices;
}

void add_table_options(po::options_description& options) {
  const auto choices = [] {
    return po::value<std::vector<std::string>>()->value_name("ROLE=NAME");
  };
  auto add = options.add_options();
  add("length-unit", text_value("UNIT"), "of a table's lengths: m, km, feet or miles");
  add("speed-unit", text_value("UNIT"), "of its speeds: km/h, mph, m/s or ft/s");
  add("default-speed", text_value("X"), "in that unit, for its links that have none");
  add("departure-unit", text_value("UNIT"),
      "of departures that are numbers: seconds, minutes, hours, days, hhmm or h.mm");
  add("link-column", choices(), "choose a column of --network, as in time=t0; may be repeated");
  add("node-column", choices(), "the same for --nodes, as in x=east");
  add("trip-column", choices(), "the same for --trips, as in trips=cars");
}

io::RoadOptions road_options_of(const Invocation& call, std::optional<double> time_unit) {
  return {time_unit,
          named_unit(call, "length-unit", Dimension::length, "m, km, feet or miles"),
          named_unit(call, "speed-unit", Dimension::speed, "km/h, mph, m/s or ft/s"),
          amount(call, "default-speed", false),
          column_choices(call, "link-column"),
          call.get<std::string>("nodes"),
          column_choices(call, "node-column")};
}

io::TripOptions trip_options_of(const Invocation& call) {
  io::TripOptions options{.columns = column_choices(call, "trip-column")};
  const std::string name = io::fold_name(call.get<std::string>("departure-unit").value_or(""));
  if (name == "hhmm" || name == "h.mm") {
    options.departure_unit = {name == "hhmm" ? 36.0 : 3600.0, true};
  } else if (const auto unit = named_unit(call, "departure-unit", Dimension::time,
                                          "seconds, minutes, hours, days, hhmm or h.mm")) {
    options.departure_unit = {*unit, false};
  }
  return options;
}

}  // namespace qapx::app
