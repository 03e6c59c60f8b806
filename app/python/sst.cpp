#include "qapx/sst.hpp"

#include "binding.hpp"

namespace qapx::python {
namespace {

sst::Detection detection_of(const Request& request) {
  const auto threshold = request.get<std::optional<double>>("threshold");
  const auto rate = request.get<std::optional<double>>("false_alarms");
  sst::Detection detection = sst::Detection::by_default(threshold.has_value(), rate.has_value());
  detection.false_alarms = rate.value_or(detection.false_alarms);
  if (const auto kinds = request.get<std::optional<std::vector<std::string>>>("detect")) {
    detection.kinds = {};
    for (const std::string& kind : *kinds) detection.kinds.add(kind);
  }
  return detection;
}

nb::dict score(nb::dict arguments, std::optional<MPI_Fint> comm, nb::callable poll) {
  Request request(std::move(arguments), comm, std::move(poll));
  const auto samples = request.get<Input<double>>("samples");
  const int streams = request.get<int>("streams");
  sst::Options options{.stop = [&] { return request.should_stop(); }};
  if (const auto window = request.get<std::optional<int>>("window")) options.windows = {*window};
  request.read("columns", options.choices.columns);
  request.read("lag", options.choices.lag);
  request.read("rank", options.choices.rank);
  request.read("threshold", options.threshold);
  if (request.get<bool>("exact")) options.choices.method = sst::Method::exact;
  options.choices.scaling = sst::scaling_named(request.get<std::string>("scale", "auto"));
  request.read("day", options.day);
  options.detection = detection_of(request);
  const bool segmented = request.get<bool>("segment");
  std::vector<std::vector<std::int64_t>> segments;
  sst::Result result = request.run([&](const Executor& executor) {
    if (segmented) segments = sst::segment(executor, span_of(samples), streams, options.day);
    return sst::score(executor, span_of(samples), streams, options);
  });
  nb::list alarms;
  for (const sst::Alarm& alarm : result.alarms) {
    alarms.append(nb::make_tuple(alarm.channel, alarm.row, alarm.onset, alarm.score,
                                 alarm.threshold, name_of(alarm.kind), alarm.size));
  }
  nb::dict dict;
  dict["scores"] = to_array(std::move(result.scores));
  dict["alarms"] = alarms;
  dict["periods"] = result.periods;
  dict["segments"] = segments;
  const auto settings = result.channels.empty() ? sst::Settings() : result.channels[0].settings;
  dict["window"] = settings.window;
  dict["scale"] = name_of(settings.scaling);
  dict["missing_values"] = result.missing_values;
  dict["seconds"] = result.seconds;
  return dict;
}

}  // namespace

void bind_sst(nb::module_& module) {
  module.def("sst", score, nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace qapx::python
