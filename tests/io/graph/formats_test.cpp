// Pajek, GML, GraphML, NetworkX's lists and dense matrices, and the formats that are not read.
#include <unistd.h>

#include "io/graph/graphs.hpp"

namespace qapx::testing {
namespace {

using ::testing::HasSubstr;

class GraphFormats : public GraphFiles {
 protected:
  /// With weights. It must be the same gzipped, with Windows' line ends and from a pipe.
  Whole graph_in(const std::string& text, io::GraphSource options = {}) {
    options.needs_weights = true;
    Whole whole = read_whole(file("g", text, options));
    std::string windows;
    for (const char c : text) windows += c == '\n' ? "\r\n" : std::string(1, c);
    EXPECT_EQ(read_whole(file("g.gz", windows, options)), whole);
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe(ends.data()), 0);
    EXPECT_EQ(::write(ends[1], text.data(), text.size()), std::ssize(text));
    ::close(ends[1]);
    options.path = fmt::format("/dev/fd/{}", ends[0]);
    EXPECT_EQ(join(read_parts(options, 3)), whole);
    ::close(ends[0]);
    return whole;
  }

  void expect_refusals(std::initializer_list<std::pair<std::string, std::string>> cases) {
    for (const auto& [text, message] : cases) expect_refusal(file("g", text, paths), message);
  }

  const Whole path{{{"a b", "\u00FC", 2.5}, {"\u00FC", "c", 1}},
                   {"a b", "\u00FC", "c", "alone"},
                   0,
                   0,
                   true,
                   true};
};

TEST_F(GraphFormats, Pajek) {
  const std::string vertices = "*Vertices 4\n1 \"a b\" 0.1 0.2 box\n2 \u00FC\n 3 \"c\"\n4 alone\n";
  EXPECT_EQ(graph_in("% x\n*Network n\n" + vertices +
                     "*Arcs\n*Edges :1 \"ties\"\n1 2 2.5 c Blue\n2 3 c Red\n\n*Partition "
                     "p\n*Vertices 4\n1\n1\n2\n2\n"),
            path);
  EXPECT_EQ(graph_in(vertices + "*arcs\n2: 4 1 3", {.vertex_id = "id"}),
            (Whole{{{"4", "1", 3}}, {"1", "2", "3", "4"}, 0, 0, true, false}));
  const Whole lists = graph_in("*Vertices 9\n*Arcslist\n1 2 3\n*Edgeslist\n4 5\n");
  EXPECT_EQ(lists.edges, (Edges{{"1", "2", 0}, {"1", "3", 0}, {"4", "5", 0}, {"5", "4", 0}}));
  EXPECT_EQ(lists.declared, 9);
  EXPECT_EQ(graph_in("*Vertices 2\n*Matrix\n0 4\n0 0\n").edges, (Edges{{"1", "2", 4}}));
  EXPECT_EQ(graph_in("*Vertices 3 1\n*Matrix\n0 4\n").edges, (Edges{{"1", "3", 4}}));
  EXPECT_EQ(graph_in("Title\n*Vertices 2 1\n*Matrix\n0 4\n0 0\n").edges, (Edges{{"1", "2", 4}}));
  EXPECT_EQ(graph_in("*Vertices 2\n1 x\n2 x\n").vertices, (Names{"1", "2"}));
  expect_refusals({{vertices + "*Arcs\n1 5\n", "g:7: vertex 5 is not from 1 to 4"},
                   {vertices + "*Arcs\n1 2 3kg\n", "g:7: the weight '3kg' is not a number"},
                   {vertices + "1 2\n", "g:6: vertex 1 has a line already"},
                   {vertices + vertices, "g:6: a second network"},
                   {vertices + "*Matrix\n0 1\n", "g:6: the matrix has fewer than 4 x 4"},
                   {"*Edges\n1 2\n", "g:1: Pajek's line '*Vertices N' is missing"}});
}

TEST_F(GraphFormats, Gml) {
  const std::string nodes =
      "node [ id 7 label \"a b\" graphics [ id 1 Line [ x 2 ] ] ]\nnode[id -1 label \"&#252;\"]\n"
      "node [ label \"c\" id 2 ] # ]\nnode [ id 3 label \"alone\" note \"[\n\" ]\n";
  const std::string text = "Creator \"x\"\ngraph\n[\nedge [ source 7 target -1 value 2.5 id 4 ]\n" +
                           nodes + "edge [ target 2 source -1 ]\n";
  EXPECT_EQ(graph_in(text + "]"), path);
  EXPECT_THAT(remarks_on("g", text + "]", paths), HasSubstr("g: weight 'value'; left out: 'id'\n"));
  EXPECT_THAT(remarks_on("g", text + "]", paths), HasSubstr("1 of the 2 edges have no weight"));
  EXPECT_FALSE(graph_in(text + "directed 1 ]").undirected);
  EXPECT_EQ(graph_in(text + "]", {.vertex_id = "id"}).vertices, (Names{"7", "-1", "2", "3"}));
  expect_refusals({{text, "g:2: this list has no closing ']'"},
                   {text + "edge [ source 2 target 9 ] ]", "g:11: no node has the id '9'"},
                   {text + "edge [ source 2 ] ]", "g:11: the edge has no target"},
                   {text + "node [ id 2 ] ]", "g:11: an earlier node has the id '2'"},
                   {text + "edge [ source 2 target 3 km 1 ] ]", "any of 'km', 'value'; choose one"},
                   {text + "edge [ source 2 target 3 value -1 ] ]", "g:11: the weight '-1' is neg"},
                   {text + "] graph [ ]", "g:11: a second graph"},
                   {"graph [ x " + std::string(100'000, '['), "g:1: this list has no closing"}});
}

TEST_F(GraphFormats, Graphml) {
  const std::string top =
      "<?xml version='1.0' encoding='ISO-8859-1'?>\n<!-- <gexf> -->\n<graphml xmlns='x'>\n"
      "<key id='d0' for='edge' attr.name='weight'><default>1</default></key>\n"
      "<key id='d1' for='node' attr.name='name'/><graph edgedefault='undirected'>\n";
  const std::string body =
      "<node id='a b'><data key='d1'>A</data></node><node id='&#252;'/><node id='c'/>\n"
      "<node id='alone'><data key='y'><edge/></data></node>\n"
      "<edge source='a b' target='\u00FC'><data key='d0'>\n 2.5 </data></edge>\n"
      "<edge source='\u00FC' target='c'/>\n";
  const std::string end = "</graph></graphml>\n";
  EXPECT_EQ(graph_in(top + body + end), path);
  EXPECT_EQ(
      graph_in(top + body + "<edge source='c' target='c' directed='true'/>" + end).edges.size(), 5);
  EXPECT_EQ(
      graph_in(top + "<node id='n0'><data key='d1'>A</data></node>" + end, {.vertex_id = "name"})
          .vertices,
      Names{"A"});
  EXPECT_EQ(graph_in(top + "<node id='g'><graph><node id='g::0'/></graph></node>" + end).vertices,
            (Names{"g::0", "g"}));
  expect_refusal(file("g", top + body + end, {.weight = "km"}), "no edge has the attribute 'km'");
  expect_refusals({{top + body, "g:10: this is not well-formed XML"},
                   {top + "<edge source='a'/>" + end, "g:6: the attribute 'target' is missing"},
                   {top + "<hyperedge/>" + end, "g:6: hyperedges are not read"},
                   {top + "</graph><graph>" + end, "g:6: a second graph"},
                   {"<!DOCTYPE graphml [<!ENTITY a 'b'>]><graphml/>", "entities are not read"}});
}

TEST_F(GraphFormats, NetworkxLists) {
  EXPECT_EQ(graph_in("1 2 {'name': \"it's, {\", 'weight': 9, 'l': [1, {2: 3}]}\n1 x {}\nx 2 "
                     "{'weight': np.float64(0.5)}\n")
                .edges,
            (Edges{{"1", "2", 9}, {"1", "x", 1}, {"x", "2", 0.5}}));
  EXPECT_EQ(graph_in("a b,c,{'km': 2, 'road': 'A1'}\n").edges, (Edges{{"a b", "c", 2}}));
  EXPECT_EQ(graph_in("(0, 0) ('a)', (1, 2)) {}\n"), (Whole{{{"(0, 0)", "('a)', (1, 2))", 0}}}));
  for (const char* text : {"(0, 0) (1, 0) 2\n", "(0, 0),(1, 0),2\n", "(0, 0)\t(1, 0)\t2\n",
                           "from to cost\n(0, 0) (1, 0) 2\n", "(0, 0);(1, 0);{'weight': 2}\n"}) {
    EXPECT_EQ(graph_in(text).edges, (Edges{{"(0, 0)", "(1, 0)", 2}})) << text;
  }
  std::string late;
  for (int k = 0; k < 1500; ++k) late += "1 2 {}\n";
  EXPECT_EQ(join(read_parts(file("g", late + "2 3 {'weight': 4}\n", paths), 3)).edges.back(),
            (Edge{"2", "3", 4}));
  EXPECT_EQ(graph_in("#a.py\n# GMT Mon\n# \n1 2 3\n2 3\n").edges.size(), 3);
  expect_refusal(file("g", "1 2 {}\n", {.weight = "km"}), "no edge has the attribute 'km'");
  expect_refusals({{"1 2 {'a': 1, 'b': 2}\n", "g:1: the weights may be any of 'a', 'b'"},
                   {"1 2 {'weight': 1}\n2 3 {'weight': 1", "g:2: '{'weight': 1' is not a dict"},
                   {"1 2 {'weight': None}\n", "g:1: the weight 'None' is not a number"},
                   {"New York Rome {}\n", "g:1: 'New York Rome {}' has 3 words for two ids"}});
}

TEST_F(GraphFormats, AdjacencyMatrices) {
  const Whole numbered{{{"1", "2", 3}, {"2", "3", 0.5}}, {"1", "2", "3", "4"}, 0, 0, true, false};
  for (const char* text : {"0,3,0,0\n0,0,0.5,0\n0,0,0,0\n0,0,0,0\n",
                           "# saved\n0.0e+00 3.0e+00 0 0\n0 0 5.0e-01 0\n0 0 0 0\n0 0 0 0",
                           ";1;2;3;4\n1;0;3;0;0\n2;0;0;0,5;0\n3;0;0;0;0\n4;0;0;0;0\n"}) {
    EXPECT_EQ(graph_in(text), numbered) << text;
  }
  for (const char* text : {",to,from\nfrom,2,0\nto,0,0\n", "Ties\n,from,to\nfrom,,2\nto,,\n"}) {
    EXPECT_EQ(graph_in(text), (Whole{{{"from", "to", 2}}, {"from", "to"}, 0, 0, true})) << text;
  }
  const std::string triangle = "0 1 1\n1 0 1\n1 1 0\n";
  EXPECT_EQ(graph_in(triangle).edges.size(), 6);
  EXPECT_EQ(graph_in(triangle, {.undirected = true}).edges.size(), 3);
  EXPECT_EQ(graph_in(triangle, {.format = "snap"}).edges.size(), 3);
  EXPECT_THAT(remarks_on("g", triangle), HasSubstr("warning: g is square, and is read as an adj"));
  const std::string list = "1 2 5\n2 3 1\n3 1 2\n";
  EXPECT_EQ(graph_in(list).edges.size(), 3);
  EXPECT_EQ(graph_in(list, {.format = "matrix"}).edges.size(), 9);
  EXPECT_THAT(remarks_on("g", list), HasSubstr("use --format matrix"));
  expect_refusals({{"0 1 0 1\n1 0 1 0\n0 1 0 1\n", "3 rows of 4 values are not a square matrix"},
                   {"0,2,0,1\n2,0,3,0\n0,3,0,1\n", "are not a square matrix"},
                   {"inf 2 inf 1\n2 inf 3 inf\ninf 3 inf 1\n1 inf 1 inf\n", "'inf' is infinite"},
                   {",e1,e2,e3\np1,1,0,2\np2,0,3,4\n", "are not a square matrix"},
                   {",a,b\na,False,True\nb,True,False\n", "'False' is not a number"},
                   {",a,b,c\nx,0,2,0\nb,2,0,3\nc,0,3,0\n", "g:2: mismatched labels"},
                   {",a,b\na,0,1\nb,-1,0\n", "g:3: the weight -1 is negative"}});
}

TEST_F(GraphFormats, AMatrixMayBeLongerThanTheHead) {
  constexpr int kSize = 120;
  std::string text;
  Edges ring;
  for (int i = 0; i < kSize; ++i) {
    for (int j = 0; j < kSize; ++j) text += fmt::format("{:.18e} ", j == (i + 1) % kSize ? 2.0 : 0);
    text += '\n';
    ring.emplace_back(std::to_string(i + 1), std::to_string((i + 1) % kSize + 1), 2);
  }
  EXPECT_EQ(join(read_parts(file("g", text, paths), 3)).edges, ring);
}

TEST_F(GraphFormats, MatrixMarketArraysAndMissingSizes) {
  const std::string array = "%%MatrixMarket matrix array real ";
  EXPECT_EQ(graph_in(array + "general\n%\n2 2\n0\n5\n0\n0\n"),
            (Whole{{{"2", "1", 5}}, {}, 1, 2, true, false}));
  EXPECT_EQ(graph_in(array + "symmetric\n2 2\n0\n0\n7\n"),
            (Whole{{{"2", "2", 7}}, {}, 1, 2, true, true}));
  const std::string sparse = "%%MatrixMarket matrix coordinate ";
  const std::string missing = "the size line 'rows columns entries' is missing";
  expect_refusals({{array + "general\n2 2\n0\n5\n", "g:4: the 2 x 2 matrix lacks values"},
                   {sparse + "pattern general\n% 5 5 2\n3 1\n5 4\n",
                    "g:3: " + missing + " above '3 1'; if it is '% 5 5 2'"},
                   {sparse + "integer general\n3 1 8\n5 4 2\n", missing},
                   {sparse + "integer general\n1 1 1\n5 4 2\n", missing},
                   {sparse + "real general\n3 3 0.5\n", missing}});
}

TEST_F(GraphFormats, OthersAreNamed) {
  using namespace std::string_literals;
  for (const auto& [text, format] : std::initializer_list<std::pair<std::string, std::string>>{
           {"<?xml version='1.0'?>\n<gexf version='1.2'>\n", "GEXF"},
           {"/* x */\nstrict digraph \"a b\"\n{\na -> b;\n}\n", "Graphviz's DOT"},
           {"1: 2 3\n2: 3\n", "an adjacency list with colons"},
           {"graph{a--b}", "Graphviz's DOT"},
           {"{\n \"nodes\": [], \"links\": []}", "JSON"},
           {"[[1, 2], [2, 3]]", "JSON"},
           {"nodedef>name VARCHAR,label VARCHAR\na,b\n", "GDF"},
           {"DL\nN = 2\ndata:\n0 1\n1 0\n", "UCINET's DL"},
           {"#header\nLEDA.GRAPH\nstring\nint\n", "LEDA"},
           {">>graph6<<DQc\n", "graph6"},
           {"DQc\n", "graph6"},
           {"1 first one\n2 second\n#\n1 2 tie\n", "TGF"},
           {"#a.py\n# GMT Mon\n#\n1 2\n2 {}\n3 {'weight': 1}\n2 0\n", "NetworkX's multi-line"},
           {"<a> <knows> <b> .\n", "RDF"},
           {"PAR1\x15\x04\0"s, "Parquet"},
           {"PK\3\4\0\0indices.npy"s, "NumPy's npz"},
           {"\x80\x04\x95\0"s, "a Python pickle"}}) {
    for (const char* name : {"g", "g.gz"}) {
      expect_refusal(file(name, text), "its format is " + format);
      EXPECT_TRUE(io::has_graph_format(folder / name));
    }
  }
  expect_refusal(file("g.sif", "a pp b\n"), "Cytoscape's SIF");
  for (const char* text :
       {"graph tree\ntree leaf\n", "1 2\n2 1\n#\n1 1\n", "dl n\nn x\n", "<a> <b>\n", "[a] [b]\n"}) {
    EXPECT_FALSE(edges_of("g.net", text).empty()) << text;
  }
}

}  // namespace
}  // namespace qapx::testing
