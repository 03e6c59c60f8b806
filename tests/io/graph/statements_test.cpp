// What edge lists say of themselves, and which of their columns are used.
#include "qapx/io/text/detail/look_alikes.hpp"

#include "io/graph/graphs.hpp"

namespace qapx::testing {
namespace {

using ::testing::HasSubstr;
using Statements = GraphFiles;
using EdgeColumns = GraphFiles;

TEST_F(Statements, CommentsGiveTheDirectionAndFlagsOverrideThem) {
  for (const auto& [top, undirected] :
       {std::pair{"# Undirected graph: ../x.txt\n# Directed by J. Doe\n", true},
        {"# Undirected graph (each unordered pair of nodes is saved once): as.txt\r\n", true},
        {"# Directed graph (each unordered pair of nodes is saved once): ca.txt\n", false},
        {"# A ring\n\n#undirected\n", true},
        {"# directed: false\n", true},
        {"% sym unweighted\n% 2 9 9\n", true},
        {"%sym\tpositive\n", true},
        {"% asym posweighted\n", false},
        {"% sym links of a file system\n", false}}) {
    SCOPED_TRACE(top);
    const std::string text = std::string(top) + "5 6\n6 7\n7 9\n";
    const Whole whole = read_whole(file("g.gz", text));
    EXPECT_EQ(whole.undirected, undirected);
    EXPECT_EQ(whole.edges, (Edges{{"5", "6", 0}, {"6", "7", 0}, {"7", "9", 0}}));
    EXPECT_EQ(io::replay_start(file("g", text), {}).undirected, undirected);
    EXPECT_TRUE(read_whole(file("g", text, {.undirected = true})).undirected);
    EXPECT_FALSE(read_whole(file("g", text, {.directed = true})).undirected);
  }
  EXPECT_EQ(remarks_on("g", "\n% sym\n1 2\n"), "g:2: '% sym' is obeyed: the graph is undirected\n");
  EXPECT_EQ(remarks_on("g", "% sym\n1 2\n", {.directed = true}),
            "g:1: '% sym' is overridden by --directed\n");
  EXPECT_THAT(remarks_on("g", "# not undirected\n1 2\n"),
              HasSubstr("warning: g:1: '# not undirected' is no statement"));
  EXPECT_THAT(remarks_on("g", "% sym\n% 3 2 2\n1 2\n"), HasSubstr("g:2: the header promises 3"));
  EXPECT_EQ(edges_of("g.graph", "2 1\n2\n1\n", {.directed = true}),
            (Edges{{"1", "2", 0}, {"2", "1", 0}}));
}

TEST_F(Statements, KonectHasWeightsTimesAndTwoSides) {
  const std::string rows = "1 1 4 1100000000\n2 1  3 1100000007\n";
  EXPECT_EQ(edges_of("g", "% asym posweighted\n" + rows, paths),
            (Edges{{"1", "1", 4}, {"2", "1", 3}}));
  EXPECT_FALSE(read_whole(file("g", "% asym unweighted\n" + rows, paths)).weighted);
  EXPECT_THAT(remarks_on("g", "% asym weighted\n" + rows, paths),
              HasSubstr("weight 'weight'; left out: 'timestamp'"));
  EXPECT_THAT(remarks_on("g", "% asym dynamic\n" + rows), HasSubstr("warning: g:1:"));
  const Whole sides = read_whole(file("g", "% bip unweighted\n1 1\n2 1\n2 2\n"));
  EXPECT_EQ(sides.edges, (Edges{{"1", "r1", 0}, {"2", "r1", 0}, {"2", "r2", 0}}));
  EXPECT_TRUE(sides.undirected);
}

TEST_F(Statements, GephiMarksEachEdge) {
  const std::string both = "Source,Target,Type,Id,Weight\na,b,Undirected,0,2\nb,b,undirected,1,3\n";
  const Edges listed{{"a", "b", 2}, {"b", "b", 3}};
  EXPECT_EQ(read_whole(file("g", both, paths)), (Whole{listed, {}, 0, 0, true, true}));
  const std::string mixed = both + "b,c,Directed,2,4\nc,d,Undirected,3,5\n";
  const Whole whole = read_whole(file("g", mixed, paths));
  EXPECT_FALSE(whole.undirected);
  EXPECT_EQ(whole.edges, (Edges{{"a", "b", 2},
                                {"b", "a", 2},
                                {"b", "b", 3},
                                {"b", "c", 4},
                                {"c", "d", 5},
                                {"d", "c", 5}}));
  EXPECT_THAT(remarks_on("g", mixed), HasSubstr("3 edges are undirected and 1 directed"));
  EXPECT_EQ(edges_of("g", mixed, {.directed = true}).size(), 4);
  EXPECT_EQ(edges_of("g", mixed, {.undirected = true}).size(), 4);
  expect_refusal(file("g", mixed + "d,e,Both,4,1\n"), "g:6: 'Both' does not say");
  EXPECT_FALSE(read_whole(file("g", "source,target,type\n1,2,0\n2,3,0\n")).undirected);
  EXPECT_TRUE(read_whole(file("g", "source,target,directed\n1,2,false\n")).undirected);
}

TEST_F(Statements, GraphalyticsHasProperties) {
  const std::string properties =
      "graph.other.directed = true\ngraph.x.edge-file = data/g.e\ngraph.x.directed: false\n"
      "graph.x.edge-properties.names = toll, km\ngraph.x.sssp.weight-property = km\n";
  file("g.v", "1\n2\n3\n");
  file("g.e", "1 2 7 8\n");
  EXPECT_EQ(read_whole(file("g.properties", properties, paths)),
            (Whole{{{"1", "2", 8}}, {"1", "2", "3"}, 0, 0, true, true}));
  file("g.properties", "graph.g.directed = maybe\n");
  expect_refusal({.path = folder / "g.e"}, "g.properties:1: 'directed' must be true or false");
}

TEST_F(EdgeColumns, AreNamedUnlessAllAreKnown) {
  EXPECT_EQ(remarks_on("g", "from,to,cost\na,b,1\n", paths), "");
  EXPECT_EQ(remarks_on("g", "1 2\n"), "");
  EXPECT_EQ(remarks_on("g", "from,to,cost\na,b,1\n"),
            "g: source 'from', target 'to'; left out: 'cost'\n");
  EXPECT_EQ(remarks_on("g", "from,to,lanes,Length (km)\na,b,1,9\n", paths),
            "g: source 'from', target 'to', weight 'Length (km)'; left out: 'lanes'\n");
  EXPECT_EQ(remarks_on("g", "x,y,km\n1,2,3\n", paths), "g: source 'x', target 'y', weight 'km'\n");
  EXPECT_EQ(remarks_on("g", "1 2 3 1200000000\n", paths),
            "g: source column 1, target column 2, weight column 3; left out: 'column 4'\n");
  EXPECT_THAT(remarks_on("g", "1 2 1200000000\n", paths), HasSubstr("looks like Unix times"));
  EXPECT_THAT(remarks_on("g", "from,to,way\na,b,12 km\n", paths), HasSubstr("every edge weighs 1"));
  EXPECT_THAT(remarks_on("g", "1 2 3 4\n2 3\n"), HasSubstr("use --format adjacency"));
  EXPECT_EQ(remarks_on("g", "1 2\n", {.vertices = file("v", "Id,Label\n1,x\n").path}),
            "v: id 'Id'; left out: 'Label'\n");
}

TEST_F(EdgeColumns, SeveralCandidatesNeedAFlag) {
  for (const auto& [text, message] :
       {std::pair{"from,to,lanes,km\na,b,1,9\n",
                  "g:1: the weights may be any of 'lanes', 'km'; choose one with --weight"},
        {"from,to,cost,length\na,b,1,9\n", "any of 'cost', 'length'"},
        {"1 2 3 4\n", "any of column 3, column 4"},
        {"from,to,weight\na,b,9 km\n", "g:2: the weight '9 km' is not a number"},
        {"source,target,source_id,target_id\na,b,1,2\n", "name the two with --ends"},
        {"trip,Start Station,End Station\n1,2,3\n", "among 'trip', 'Start Station', 'End Station'"},
        {"id,gene1,gene2\n1,x,y\n", "among 'gene1', 'gene2'"},
        {"a -> b\n", "g:1: an arrow is no vertex; use --ends 1,3"},
        {"weight,a,b\n1,2,3\n", "among 'a', 'b'"}}) {
    expect_refusal(file("g", text, paths), message);
  }
  const Edges edge{{"a", "b", 0}};
  EXPECT_EQ(edges_of("g", "source,from,to\nsurvey,a,b\n"), edge);
  EXPECT_EQ(edges_of("g", "x,y,from_date,to_date\na,b,1,2\n"), edge);
  EXPECT_EQ(edges_of("g", "Trips\nn,There,Here\n1,b,a\n", {.ends = {{"here", "there"}}}), edge);
  EXPECT_EQ(edges_of("g", "7 8 9\n", {.weight = "w", .ends = {{"3", "2"}}}),
            (Edges{{"9", "8", 7}}));
  expect_refusal(file("g", "from,to\n1,2\n", {.ends = {{"to", "x"}}}),
                 "no column is 'x' for --ends");
  io::GraphSource listed = file("g", "1 2\n", {.vertices = file("v", "id,node\n1,5\n").path});
  expect_refusal(listed, "v:1: the ids may be any of 'id', 'node'; choose one with --vertex-id");
  listed.vertex_id = "node";
  EXPECT_EQ(read_whole(listed).vertices, Names{"5"});
}

TEST_F(EdgeColumns, LimitsAreExact) {
  const auto titled = [](int titles) {
    std::string text;
    for (int k = 0; k < titles; ++k) text += fmt::format("Title,part {}\n", k);
    return text + "to,from\n1,2\n";
  };
  EXPECT_EQ(edges_of("g", titled(7)), (Edges{{"2", "1", 0}}));
  expect_refusal(file("g", titled(8)), "g:9: a header stands below more than 7 titles");
  const auto with_row = [](std::size_t bytes) {
    return "from,to\na,b\n\"x\n" + std::string(bytes - 7, 'x') + "\",y\n";
  };
  EXPECT_EQ(edges_of("g", with_row(65'536)).size(), 2);
  expect_refusal(file("g", with_row(65'537)), "g:3: a quote is not closed within 64 KiB");
}

TEST(LookAlikes, AreLabelsWithOneComposedForm) {
  const auto warning = [](const Names& labels) {
    return io::detail::look_alike_warning(labels, "f", "things").value_or("");
  };
  EXPECT_THAT(warning({"a", "Jose\u0301", "Jos\u00E9"}),
              HasSubstr("f: 'Jos\u00E9' is written in 2 ways"));
  EXPECT_THAT(warning({"\u212B", "A\u030A", "\u1112\u1161", "\uD558"}),
              HasSubstr("(2 labels are like this)"));
  EXPECT_EQ(warning({"Jose", "Jose\u0301", "Jose\u0301", "Jos\u00E8", "\xFF\xFE"}), "");
}

}  // namespace
}  // namespace qapx::testing
