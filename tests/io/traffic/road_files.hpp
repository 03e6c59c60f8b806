#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <unistd.h>

#include "qapx/core/traffic/road_map.hpp"
#include "qapx/io/traffic/read.hpp"

#include "support/input_error.hpp"

namespace qapx::io {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using traffic::Road;

/// Reads texts as files of one folder, and keeps the warnings.
class RoadFiles : public ::testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path save(const std::string& name, const std::string& text) {
    std::ofstream(folder_ / name) << text;
    return folder_ / name;
  }

  void load(const std::string& name, const std::string& text, const RoadOptions& options = {}) {
    said.clear();
    roads = read_roads(save(name, text), options, warn);
  }

  traffic::Demand trips(const std::string& name, const std::string& text,
                        const TripOptions& options = {}) {
    said.clear();
    return read_trips(save(name, text), roads, options, warn).demand;
  }

  std::vector<double> all(double Road::*member) const { return column_of(roads.network, member); }

  std::vector<std::string> link_ids() const {
    std::vector<std::string> ids(roads.links.size());
    for (traffic::Link link = 0; link < roads.links.size(); ++link) ids[link] = roads.links[link];
    return ids;
  }

  NamedNetwork roads;
  std::string said;
  Caution warn = [this](const std::string& doubt) { said += doubt + '\n'; };

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("qapx-roads-" + std::to_string(::getpid()));
};

}  // namespace qapx::io
