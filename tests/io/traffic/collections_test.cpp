// TNTP, MATSim and OpenStreetMap as they are published.
#include <map>

#include "qapx/io/traffic/detail/osm_tags.hpp"

#include "io/traffic/road_files.hpp"

namespace qapx::io {
namespace {

TEST_F(RoadFiles, TntpNodeFilesComeInManyShapes) {
  load("n.tntp", "<NUMBER OF NODES> 2\n1 2 900 1 1 ;\n");
  for (const char* text :
       {"1 7 8\n2 9.25 4\n", "Node \tX \tY \t;\n1  \t7 \t \t8 \t \t; \n2  \t9.25 \t \t4 \t \t; \n",
        "NodeID   Xcoord  Ycoord\n1   7   8\n2   9.25   4\n",
        "node\tx\ty\t\n1\t7\t8\t;\n2\t9.25\t4\t;\n",
        "<NUMBER OF NODES> 2\n~ node x y ;\n1 7 8;\n2\t9.25 4;\n",
        "y,x,node;\n8,7,1;\n4,9.25,2;\n"}) {
    roads.network.points.clear();
    read_points(save("p.tntp", text), roads);
    EXPECT_EQ(roads.network.points.at(1).x, 9.25) << text;
    EXPECT_EQ(roads.network.points.at(0).y, 8) << text;
  }
  EXPECT_INPUT_ERROR(read_points(save("p.tntp", "1 7 8\n2 9\n"), roads),
                     "p.tntp:2: 2 cells; a row has");
  EXPECT_INPUT_ERROR(read_points(save("p.tntp", "1 7 8\n"), roads), "the node '2' is missing");
}

TEST_F(RoadFiles, TntpIdsMayBeSparseAndTimesInfinite) {
  for (const std::string far : {"700", "90000000001"}) {
    load("n.tntp",
         "<NUMBER OF NODES> 3\n<FIRST THRU NODE> 20\n" + far + " 5 900 1 2 ;\n5 40 900 1 inf ;\n");
    EXPECT_EQ(roads.network.nodes, 3);
    EXPECT_EQ(roads.network.zones, 1);
    EXPECT_EQ(roads.nodes[roads.network.links[0].tail], far);
    EXPECT_THAT(all(&Road::capacity), ElementsAre(900, 0));
    EXPECT_THAT(said, HasSubstr("1 links take an infinite time"));
    const traffic::Demand demand =
        trips("t.tntp", "<END OF METADATA>\nOrigin " + far + "\n5 : 3; 6 : 0;\n");
    ASSERT_EQ(demand.flows.size(), 1);
    EXPECT_EQ(demand.flows[0].from, 2);
  }
}

TEST_F(RoadFiles, TheLimitsOfNodesAndTripsAreExact) {
  load("n.tntp", "<NUMBER OF NODES> 20000000\n1 20000000 900 1 2 ;\n");
  EXPECT_EQ(roads.network.nodes, traffic::kMostNodes);
  EXPECT_INPUT_ERROR(load("n.tntp", "<NUMBER OF NODES> 20000001\n1 2 900 1 2 ;\n"),
                     "20000001 nodes are beyond the limit of 20000000");
  EXPECT_INPUT_ERROR(traffic::schedule({{{0, 1, 500'000'001}}, {}}, {}),
                     "500000001 trips are beyond the limit of 500000000");
}

TEST_F(RoadFiles, AMatsimRouteSaysWhereItsLegRuns) {
  std::string network = "<network>";
  for (const std::string id : {"a", "b", "c", "d"})
    network += "<node id='" + id + "' x='0' y='0'/>";
  for (const std::string id : {"ab", "bc", "cd", "bd", "da"}) {
    network += "<link id='" + id + "' from='" + id[0] + "' to='" + id[1] +
               "' length='9' freespeed='9' capacity='9'/>";
  }
  load("n.xml", network + "</network>");
  const auto driven = [&](const std::string& route, const std::string& from = "x='0' y='0'",
                          const std::string& to = "facility='f'",
                          const std::string& root = "population") {
    const traffic::Demand demand =
        trips("p.xml", "<" + root + "><person id='p'><plan><act end_time='0' " + from +
                           "/><leg mode='car'>" + route + "</leg><act " + to +
                           "/></plan></person></" + root + ">");
    std::string links = roads.nodes[demand.flows.at(0).from] + ":";
    for (const traffic::Link link : demand.routes) links += " " + roads.links[link];
    return links;
  };
  EXPECT_EQ(driven("<route start_link='ab' end_link='da'>ab bc cd da</route>"), "b: bc cd da");
  EXPECT_EQ(driven("<route start_link='ab' end_link='da'>bc cd</route>"), "b: bc cd da");
  EXPECT_EQ(driven("<route start_link='bc' end_link='da'/>"), "c:");
  EXPECT_EQ(driven("<route>ab bd da</route>"), "b: bd da");
  EXPECT_EQ(driven("<route type='links'>ab ab</route>"), "b:");
  EXPECT_EQ(driven("<route>b c d</route>", "link='ab'", "link='da'", "plans"), "b: bc cd da");
  EXPECT_EQ(said, "");
  driven("<route>b c d</route>", "x='0' y='0'", "link='da'", "plans");
  EXPECT_THAT(said, HasSubstr("1 routes do not start and end on links"));
  EXPECT_INPUT_ERROR(driven("<route>ab cd da</route>"), "is broken at 'cd'");
}

using Tags = std::map<std::string, std::string>;

std::optional<detail::Carriageway> primary_road(Tags tags, detail::TagDoubts& doubts) {
  tags["highway"] = "primary";
  return carriageway_of([&](const std::string& key) -> std::string_view { return tags[key]; },
                        doubts);
}

TEST(OsmTags, TheMostSpecificAccessDecides) {
  const auto open = [](const Tags& tags) -> std::string {
    detail::TagDoubts doubts;
    const auto road = primary_road(tags, doubts);
    if (!road) return doubts.barred == 1 ? "closed" : "closed in silence";
    return road->directions[1].kmh == 0   ? "forward"
           : road->directions[0].kmh == 0 ? "backward"
                                          : "both";
  };
  EXPECT_EQ(open({{"access", "no"}, {"motorcar", "yes"}}), "both");
  EXPECT_EQ(open({{"access", "yes"}, {"vehicle", "forestry"}}), "closed");
  EXPECT_EQ(open({{"access", "no"}, {"motor_vehicle", "emergency"}}), "closed");
  EXPECT_EQ(open({{"motor_vehicle", "agricultural; forestry"}}), "closed");
  EXPECT_EQ(open({{"motor_vehicle", "agricultural;destination"}}), "both");
  EXPECT_EQ(open({{"motor_vehicle:forward", "no"}}), "backward");
  EXPECT_EQ(open({{"oneway", "reversible"}}), "closed");
  EXPECT_EQ(open({{"oneway", "alternating"}}), "both");
  EXPECT_EQ(open({{"oneway", "no"}, {"oneway:motor_vehicle", "yes"}}), "forward");
}

TEST(OsmTags, NumbersAreReadWhole) {
  detail::TagDoubts doubts;
  auto ways =
      primary_road({{"lanes", "5"}, {"lanes:forward", "3"}, {"maxspeed", "10 knots"}}, doubts)
          .value()
          .directions;
  EXPECT_EQ(ways[0].lanes, 3);
  EXPECT_EQ(ways[1].lanes, 2);
  EXPECT_DOUBLE_EQ(ways[1].kmh, 18.52);
  EXPECT_EQ(doubts.unread, 0);
  ways = primary_road({{"maxspeed", "20;70"}}, doubts).value().directions;
  EXPECT_EQ(ways[0].kmh, 60);
  EXPECT_EQ(doubts.example, "maxspeed=20;70");
}

}  // namespace
}  // namespace qapx::io
