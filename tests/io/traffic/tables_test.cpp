// Tables of links, nodes and trips, and GMNS.
#include "io/traffic/road_files.hpp"

namespace qapx::io {
namespace {

const std::string kGmns =
    "link_id,from_node_id,to_node_id,directed,length,free_speed,lanes,capacity\n";
const std::string kChain = kGmns + "p,1,2,1,6,30,2,900\nq,2,3.0,1,3,45,,\nr,3,4,1,1,60,3,\n";

TEST_F(RoadFiles, GmnsHasMilesAndCapacitiesOfALaneUnlessItSaysMore) {
  load("link.csv", kChain);
  EXPECT_THAT(all(&Road::time), ElementsAre(720, 240, 60));
  EXPECT_THAT(all(&Road::capacity), ElementsAre(1800, 1800, 5400));
  EXPECT_THAT(said, HasSubstr("lengths are taken for miles, and speeds for mph"));

  load("link.csv", kChain, {.time_unit = 60, .link_columns = {{"capacity", "capacity"}}});
  EXPECT_THAT(all(&Road::time), ElementsAre(12, 4, 1));
  EXPECT_THAT(all(&Road::capacity), ElementsAre(900, 1800, 5400));
}

TEST_F(RoadFiles, GmnsUnitsComeFromNamesThenFlagsThenTheConfig) {
  save("config.csv", "dataset_name,short_length,long_length,speed\nx,foot,meter,kph\n");
  load("link.csv", kGmns + "p,1,2,1,500,36,1,900\n");
  EXPECT_THAT(all(&Road::time), ElementsAre(50));
  EXPECT_EQ(said, "");
  load("link.csv", kGmns + "p,1,2,1,5,36,1,900\n", {.length_unit = 1000});
  EXPECT_THAT(all(&Road::time), ElementsAre(500));
  load("link.csv", "from_node_id,to_node_id,length_in_mile,Free speed (mph)\n1,2,2,40\n",
       {.length_unit = 1000});
  EXPECT_THAT(all(&Road::time), ElementsAre(180));
  save("config.csv", "long_length,speed\nleague,kph\n");
  EXPECT_INPUT_ERROR(load("link.csv", kChain), "config.csv:2: column 1: 'league' is no unit");
}

TEST_F(RoadFiles, CoordinatesShowTheUnitOfLengthAndMissingLengths) {
  const std::string links = kGmns + "p,1,2,1,1120,36,1,900\nq,2,1,1,,,1,900\n";
  EXPECT_INPUT_ERROR(load("link.csv", links), "link.csv:3: a link needs a 'length'");
  save("node.csv", "node_id,x_coord,y_coord\n1,10,60\n2,10.02,60\n");
  load("link.csv", links);
  EXPECT_THAT(all(&Road::time), ElementsAre(DoubleNear(112, 1e-9), DoubleNear(100.08, 0.01)));
  EXPECT_THAT(said, HasSubstr("taken for metres, which fits the nodes' coordinates"));
  EXPECT_THAT(said, HasSubstr("1 links have no speed, and get 40 km/h"));
  load("link.csv", links, {.length_unit = 1000, .default_speed = 18});
  EXPECT_THAT(all(&Road::time), ElementsAre(112000, DoubleNear(222.4, 0.01)));
  EXPECT_THAT(said, HasSubstr("stated in km, but the nodes' coordinates fit metres"));
}

TEST_F(RoadFiles, GmnsLinksMayBeUndirectedOrNotForCars) {
  load("link.csv",
       "link_id,from_node_id,to_node_id,directed,vdf_fftt,allowed_uses\n"
       "a,1,2,FALSE,2,ALL\nb,2,3,,1,walk;auto\nc,3,4,0,,\"WALK, BIKE\"\nd,3,1,true,1,\n");
  EXPECT_THAT(link_ids(), ElementsAre("a", "ar", "b", "d"));
  EXPECT_THAT(all(&Road::time), ElementsAre(120, 120, 60, 60));
  EXPECT_THAT(said, HasSubstr("1 links are not for cars"));
}

TEST_F(RoadFiles, ZonesAreNotNodes) {
  const std::string demand = "o_zone_id,d_zone_id,volume\n3,1,5\n";
  const auto ends = [&] {
    const traffic::Flow flow = trips("demand.csv", demand).flows.at(0);
    return roads.nodes[flow.from] + ">" + roads.nodes[flow.to];
  };
  load("link.csv", kChain);
  EXPECT_EQ(ends(), "3>1");
  EXPECT_THAT(said, HasSubstr("zones are taken for the nodes with their ids"));

  save("node.csv", "node_id,zone_id,node_type\n1,3.0,\n2,3.0,centroid\n3,,\n4,1.0,\n");
  load("link.csv", kChain);
  EXPECT_EQ(ends(), "2>4");
  EXPECT_EQ(said, "");

  const auto nodes =
      save("n.csv", "node_id,zone_id,x,y\n1,1,0,0\n2,3,900,0\n3,3,950,0\n4,3,990,0\n");
  load("link.csv", kChain + "s,4,1,1,1,60,1,\n", {.nodes = nodes});
  EXPECT_EQ(ends(), "3>1");
  EXPECT_THAT(said, HasSubstr("1 zones have several nodes"));

  std::string stray = demand + "2,1,1\n";
  EXPECT_INPUT_ERROR(trips("d.csv", stray), "d.csv:3: no node of the network has the zone '2'");
  for (int k = 0; k < 9; ++k) stray += "1,3,1\n";
  EXPECT_EQ(trips("d.csv", stray).trips(), 14);
  EXPECT_THAT(said, HasSubstr("the zone '2'; 1 such rows are left out"));
}

TEST_F(RoadFiles, OtherTablesKeepTheirOwnUnits) {
  load("n.csv", "from,to,length,speed,capacity\na,b,30,10,700\n");
  EXPECT_THAT(all(&Road::time), ElementsAre(3));
  EXPECT_EQ(said, "");
  load("n.csv", "from,to,Length (km),Speed [km/h]\na,b,2,60\n");
  EXPECT_THAT(all(&Road::time), ElementsAre(120));
  EXPECT_EQ(said, "");
  load("n.csv", "from,to,length,speed\na,b,2,60\n");
  EXPECT_THAT(said, HasSubstr("less than a second"));
  load("n.csv", "from,to,time_min\na,b,2\nb,a,inf\n");
  EXPECT_EQ(roads.network.unit, 60);
  EXPECT_THAT(all(&Road::capacity), ElementsAre(1800, 0));
  EXPECT_INPUT_ERROR(load("n.csv", "from,to,time\na,b,2 min\n"), "'2 min' is not a number");
}

TEST_F(RoadFiles, ColumnsAreNamedChosenOrRefused) {
  load("n.csv", "from,to,time,capacity,lanes,toll\na,b,3,700,2,1\n");
  EXPECT_THAT(all(&Road::capacity), ElementsAre(700));
  EXPECT_THAT(said,
              HasSubstr("not read: 'lanes', 'toll'; taken: from 'from', to 'to', time 'time'"));

  const std::string two = "from,to,time,free_flow_time\na,b,9,4\n";
  EXPECT_INPUT_ERROR(load("n.csv", two), "choose one with --link-column time=NAME");
  EXPECT_INPUT_ERROR(load("n.csv", two, {.link_columns = {{"time", "t0"}}}), "no column 't0'");
  load("n.csv", two, {.link_columns = {{"time", "Free flow time"}}});
  EXPECT_THAT(all(&Road::time), ElementsAre(4));

  EXPECT_INPUT_ERROR(trips("t.csv", "from,to,count,volume\na,b,1,2\n"), "--trip-column trips=NAME");
  EXPECT_EQ(trips("t.csv", "from,to,cars\na,b,7\n").trips(), 1);
  EXPECT_THAT(said, HasSubstr("each row is one trip"));
  const ColumnChoices choices{{"from", "A"}, {"to", "B"}, {"trips", "cars"}};
  EXPECT_EQ(trips("t.csv", "A,B,cars\na,b,7\n", {.columns = choices}).trips(), 7);
  EXPECT_EQ(said, "");
  EXPECT_INPUT_ERROR(trips("t.csv", "from,to\na,b\n", {.columns = {{"toll", ""}}}),
                     "'toll' is none of from, to, id");

  read_nodes(save("p.csv", "id,lat,lon,height\na,1,2,3\nb,4,5,6\n"), {}, roads, warn);
  EXPECT_EQ(roads.network.points.at(1).x, 5);
  EXPECT_THAT(said, HasSubstr("not read: 'height'; taken: node 'id', x 'lon', y 'lat'"));
}

TEST_F(RoadFiles, ClockTimesAreReadOrDoubted) {
  load("n.csv", "from,to,time\na,b,3\n");
  const auto times = [&](const std::vector<std::string>& cells,
                         std::optional<DepartureUnit> unit = {},
                         const std::string& name = "departure") {
    std::string text = "from,to," + name + "\n";
    for (const std::string& cell : cells) text += "a,b," + cell + "\n";
    std::vector<traffic::Time> found;
    for (const traffic::Flow& flow : trips("t.csv", text, {unit}).flows)
      found.push_back(flow.departure);
    return found;
  };
  using Cells = std::vector<std::string>;
  for (const Cells& cells : {Cells{"8.15", "0.34375"}, {"0600"}, {"745", "1610"}, {"7", "17"}}) {
    times(cells);
    EXPECT_THAT(said, HasSubstr("look like clock times")) << cells[0];
  }
  for (const Cells& cells : {Cells{"0", "10"}, {"600", "900"}, {"1.5", "29700"}, {"8:15"}}) {
    times(cells);
    EXPECT_EQ(said, "") << cells[0];
  }
  EXPECT_THAT(times({"8:15 PM", "12:30:05 am", "12 pm"}), ElementsAre(72900, 1805, 43200));
  EXPECT_THAT(times({"8.15", "8.5"}, {{3600, true}}), ElementsAre(29700, 31800));
  EXPECT_THAT(times({"0815"}, {{36, true}}), ElementsAre(29700));
  EXPECT_THAT(times({"0.333333334"}, {{86400}}), ElementsAre(28800));
  EXPECT_THAT(times({"7.5"}, {}, "departure_time_in_min"), ElementsAre(450));
  EXPECT_EQ(said, "");
  EXPECT_INPUT_ERROR(times({"8.75"}, {{3600, true}}), "t.csv:2: the departure '8.75'");
  EXPECT_INPUT_ERROR(times({"13:00 pm"}), "t.csv:2: the departure");
  EXPECT_THAT(times({"1000000000"}), ElementsAre(traffic::kLastTime));
  EXPECT_INPUT_ERROR(times({"1000000001"}), "from 0 to 1000000000");
}

}  // namespace
}  // namespace qapx::io
