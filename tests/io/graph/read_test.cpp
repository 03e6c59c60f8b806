#include <array>
#include <set>

#include <unistd.h>

#include "qapx/core/portable/random.hpp"

#include "io/graph/graphs.hpp"
#include "support/shared_data.hpp"

namespace qapx::testing {
namespace {

using io::GraphSource;

std::size_t count_vertices(const Whole& whole) {
  std::set<std::string> names(whole.vertices.begin(), whole.vertices.end());
  for (const auto& [from, to, weight] : whole.edges) names.insert({from, to});
  for (graph::Id k = 0; k < whole.declared; ++k) {
    names.insert(std::to_string(whole.first_declared + k));
  }
  return names.size();
}

std::string replaced(const std::string& text, char old, const std::string& with) {
  std::string result;
  for (const char c : text) result += c == old ? with : std::string(1, c);
  return result;
}

/// `text` is ASCII, but that '~' stands for U+1F600, a surrogate pair.
std::string in_utf16(const std::string& text) {
  std::string bytes = "\xFF\xFE";
  for (const char c : text) {
    bytes += c == '~' ? std::string{'\x3D', '\xD8', '\0', '\xDE'} : std::string{c, '\0'};
  }
  return bytes;
}

using ReadGraph = GraphFiles;

TEST_F(ReadGraph, PublicGraphsHaveTheirPublishedCounts) {
  QAPX_SKIP_WITHOUT_SHARED_DATA();
  struct Known {
    const char* name;
    std::size_t vertices, edges;
    bool undirected = false;
  };
  for (const Known& known :
       std::initializer_list<Known>{{"snap/wiki-Vote.txt", 7115, 103689},
                                    {"snap/p2p-Gnutella08.txt.gz", 6301, 20777},
                                    {"temporal/CollegeMsg.txt.gz", 1899, 59835},
                                    {"dimacs/rome99.gr", 3353, 8870},
                                    {"metis/power.graph", 4941, 6594, true},
                                    {"metis/hep-th.graph", 8361, 15751, true},
                                    {"metis/lesmis.graph", 77, 254, true},
                                    {"mtx/chesapeake.mtx", 39, 170, true},
                                    {"mtx/netscience.mtx", 1589, 2742, true},
                                    {"mtx/GD01_b.mtx", 18, 37},
                                    {"mtx/Ragusa16.mtx", 24, 81},
                                    {"mtx/west0067.mtx", 67, 294},
                                    {"csv/flights-airport.csv", 305, 5366},
                                    {"graphalytics/bfs/dir-input", 10, 17},
                                    {"graphalytics/bfs/undir-input", 10, 14, true},
                                    {"graphalytics/pr/dir-input", 50, 246},
                                    {"graphalytics/pr/undir-input", 50, 113, true},
                                    {"graphalytics/wcc/dir-input", 8, 10},
                                    {"graphalytics/wcc/undir-input", 8, 7, true},
                                    {"graphalytics/cdlp/dir-input", 8, 18},
                                    {"graphalytics/cdlp/undir-input", 8, 13, true},
                                    {"graphalytics/lcc/dir-input", 10, 17},
                                    {"graphalytics/lcc/undir-input", 9, 12, true},
                                    {"graphalytics/sssp/dir-input.e", 10, 13},
                                    {"graphalytics/sssp/undir-input.e", 12, 14, true},
                                    {"graphalytics/example/example-directed.v", 10, 17},
                                    {"graphalytics/example/example-undirected.e", 9, 12, true}}) {
    SCOPED_TRACE(known.name);
    const bool has_no_header = std::string_view(known.name).starts_with("graphalytics");
    const Whole whole =
        read_whole({.path = shared_data() / "graphs" / known.name,
                    .undirected = known.undirected && has_no_header,
                    .warn = [](const std::string& text) { ADD_FAILURE() << text; }});
    EXPECT_EQ(count_vertices(whole), known.vertices);
    EXPECT_EQ(whole.edges.size(), known.edges);
    EXPECT_EQ(whole.undirected, known.undirected);
    EXPECT_FALSE(whole.weighted);
  }
  for (const auto& [name, most] :
       {std::pair{"dimacs/rome99.gr", 12711}, {"metis/lesmis.graph", 31}}) {
    const Edges edges = read_whole({.path = shared_data() / "graphs" / name, .weight = "w"}).edges;
    const auto weight = [](const Edge& edge) { return std::get<2>(edge); };
    const auto [lightest, heaviest] = std::ranges::minmax(edges, {}, weight);
    EXPECT_EQ(std::pair(weight(lightest), weight(heaviest)), std::pair(1.0, 1.0 * most));
  }
}

TEST_F(ReadGraph, EdgeListsAsPeopleSaveThem) {
  const Edges expected{{"1", "2", 0.5}, {"2", "30", 4}};
  for (const std::string& text : std::initializer_list<std::string>{
           "1 2 0.5\n2 30 4", "# a \"b\n%c\n\n1\t2\t.5\r\n\r\n#x y\n  2  30 4e0 # note\r\n",
           "1 2 0,5\r2\t30 +4\r",
           "\xEF\xBB\xBFSource,Target,Type,Weight\r\n1,2,x,0.5\r\n,,,\r\n\"2\", \"30\" ,y,4\r\n",
           "cost;to;from\n0,5;2;1\n4;30;2\n", "sep=;\na;b;c\n1;2;0,5\n2;30;4\n",
           "Roads of 2020,,\n\n,from,to,km\n,1,2,\"0,5\"\n,2,30,4\n",
           ",0,1,2\n0,1,2,0.5\n1,2,30,4\n", "id,node1,node2,w\n7,1,2,0.5\n8,2,30,4\n",
           "# target, source, length\n2,1,0.5\n30,2,4\n", "#src,dst,w\n1,2,0.5\n2,30,4\n",
           "from,,to,,w\n1,,2.0,,0.5\n2,,30.0,,4\n",
           "1.0e+00 2.0e+00 5.0e-01\n2.0e+00 3.0e+01 4.0e+00\n", "a|b|c\n1|2|0.5\n2|30|4\n",
           "from to w\n1 2 0.5\nfrom to w\n2 30 4\n",
           in_utf16("x\ty\tz\r\n1\t2\t0.5\r\n2\t30\t4")}) {
    EXPECT_EQ(edges_of("g.txt", text, paths), expected) << text;
    EXPECT_EQ(edges_of("g.txt.gz", text, paths), expected) << text;
  }
}

TEST_F(ReadGraph, IdsKeepTheirSpelling) {
  EXPECT_EQ(edges_of("g", "007 7\n18446744073709551615 18446744073709551616\n"),
            (Edges{{"007", "7", 0}, {"18446744073709551615", "18446744073709551616", 0}}));
  EXPECT_EQ(edges_of("g", "from,to\n1,2\n\"a, \"\"b\"\"\r\nc\",Z\xFCrich\n#x,Zürich\n# note\n"),
            (Edges{{"1", "2", 0}, {"a, \"b\"\nc", "Zürich", 0}, {"#x", "Zürich", 0}}));
  EXPECT_EQ(edges_of("g", "u v\nv w\n"), (Edges{{"u", "v", 0}, {"v", "w", 0}}));
  EXPECT_EQ(edges_of("g", "1 2\n2 x\n", {.format = "labels"}),
            (Edges{{"1", "2", 0}, {"2", "x", 0}}));
}

TEST_F(ReadGraph, AGuessedHeaderIsToldOfAndCanBeOverruled) {
  const std::string text = "fan,idol\nann,bob\nbob,cy\n";
  std::string warning;
  const auto warn = [&](const std::string& message) { warning = message; };
  EXPECT_EQ(edges_of("g", text, {.format = "csv", .warn = warn}).size(), 2);
  EXPECT_EQ(edges_of("g", text, {.format = "labels", .warn = warn}).size(), 3);
  EXPECT_EQ(warning, "");
  EXPECT_EQ(edges_of("g", text, {.warn = warn}).size(), 2);
  EXPECT_THAT(warning, ::testing::HasSubstr("g:1: 'fan,idol' is read as a header"));
  edges_of("g", "km,from,to\n5,1,2\n", {.needs_weights = true, .warn = warn});
  EXPECT_THAT(warning, ::testing::HasSubstr("to use the column 'km', add --weight 1"));
  edges_of("g", "# Nodes: 3 Edges: 2\n1 2\n", {.warn = warn});
  EXPECT_THAT(warning,
              ::testing::HasSubstr("g:1: the header promises 2 edges, but the file has 1"));
}

TEST_F(ReadGraph, WeightsAreReadOnlyWhereAskedFor) {
  const auto weight = [&](const std::string& text, const GraphSource& options) {
    return std::get<2>(edges_of("g", text, options).at(0));
  };
  const std::string table = "from,to,toll,Free Flow\na,b,3,5\n";
  EXPECT_EQ(weight(table, {}), 0);
  EXPECT_EQ(weight("from,to,toll,road\na,b,3,A1\n", paths), 3);
  EXPECT_EQ(weight(table, {.weight = "free flow"}), 5);
  EXPECT_EQ(weight(table, {.weight = "4"}), 5);
  EXPECT_EQ(weight("1 2 7\n", {.weight = "weight"}), 7);
  EXPECT_EQ(weight("1 2 -7\n", {}), 0);
  for (const char* text :
       {"1 2\n", "1 2 {}\n", "from,to,kind\n1,2,x\n", "from,to,year\n1,2,1999\n"}) {
    EXPECT_FALSE(read_whole(file("g", text, paths)).weighted) << text;
  }
}

TEST_F(ReadGraph, WeightsAreRoundedAsStrtodRoundsThem) {
  Random random(5);
  std::string text;
  Edges expected;
  for (int k = 0; k < 5000; ++k) {
    const std::string weight = fmt::format("{}.{:0{}}", random.bits() >> random.between(24, 63),
                                           random.bits() >> random.between(24, 63), k % 9 + 1);
    text += fmt::format("1;2;{}\n", weight);
    expected.emplace_back("1", "2", std::strtod(weight.c_str(), nullptr));
  }
  EXPECT_TRUE(edges_of("g", text, paths) == expected);
  EXPECT_TRUE(edges_of("g", replaced(text, '.', ","), paths) == expected);
}

TEST_F(ReadGraph, HeadersDeclareVerticesAndDirection) {
  const Whole expected{{{"1", "2", 5}, {"2", "4", 0.25}}, {}, 1, 5, true, true};
  for (const auto& [name, text] :
       {std::pair{"a", "%%MatrixMarket matrix coordinate real symmetric\n%\n5 5 2\n1 2 5\n2 4 .25"},
        {"b", "c x\np edge 5 2\nn 1 9\ne 1 2 5\nc y\ne 2 4 0.25\n"},
        {"c.graph.gz", "% x\n5 2 11 2\n9 9 2 5\n% y\n9 9 1 5 4 .25\n9 9\n9 9 2 .25\n9 9\n\n"},
        {"d.metis", "5 2 1\r\n2 5\r\n1 5 4 .25\r\n\r\n2 .25"}}) {
    EXPECT_TRUE(read_whole(file(name, text, paths)) == expected) << name;
  }
}

TEST_F(ReadGraph, AnAdjacencyListIsHalvedOnlyIfItIsSymmetric) {
  const GraphSource both{.undirected = true};
  EXPECT_EQ(edges_of("a-input", "9 10\n10 9 10\n", both), (Edges{{"9", "10", 0}, {"10", "10", 0}}));
  EXPECT_EQ(edges_of("a-input", "1\n2 1\n", both), (Edges{{"2", "1", 0}}));
}

TEST_F(ReadGraph, VerticesComeFromASecondFile) {
  file("g.v.gz", "1\n2\n9");
  EXPECT_EQ(read_whole(file("g.e", "1 2\n")).vertices, (Names{"1", "2", "9"}));
  for (const char* text : {"New York\nLas Vegas\n", "size,Id\n8,New York\n1,\"Las Vegas\"\n",
                           "city;size\nNew York;8\nLas Vegas;1\n"}) {
    const Whole whole = read_whole(file("g", "1 2\n", {.vertices = file("v", text).path}));
    EXPECT_EQ(whole.vertices, (Names{"New York", "Las Vegas"})) << text;
    EXPECT_EQ(whole.edges, (Edges{{"1", "2", 0}}));
  }
}

TEST_F(ReadGraph, APipeGoesToTheFirstPartAndItsHeaderToAll) {
  const std::string bytes = bytes_of(file("g.gz", "p edge 3 1\ne 1 2 7\n").path);
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  ASSERT_EQ(::write(ends[1], bytes.data(), bytes.size()), std::ssize(bytes));
  ::close(ends[1]);
  const auto parts = read_parts({.path = fmt::format("/dev/fd/{}", ends[0]), .weight = "w"}, 3);
  ::close(ends[0]);
  EXPECT_EQ(parts[0].sources.size(), 1);
  EXPECT_TRUE(join(parts) == (Whole{{{"1", "2", 7}}, {}, 1, 3, true, true}));
}

// The files are several blocks long, so that parts seek, and rows straddle blocks and shares.
TEST_F(ReadGraph, LongRandomTablesAreDividedEvenlyAndKeepTheirLineNumbers) {
  Random random(1);
  Edges expected;
  std::string text = "from,to,weight\n";
  for (int k = 0; k < 30'000; ++k) {
    const auto id = [&] {
      std::string number = std::to_string(random.bits() >> random.between(34, 63));
      if (k < 5000) return number;
      const bool breaks = k > 24'000 && random.below(4) == 0;
      return breaks ? "1,2,3\n4,5,6\n\"" + number : random.below(2) == 0 ? number : "~~" + number;
    };
    const Edge edge{id(), id(), random.below(1000) / 16.0};
    const auto& [from, to, weight] = edge;
    const auto cell = [](const std::string& label) {
      return label.size() < 12 ? label : '"' + replaced(label, '"', "\"\"") + '"';
    };
    text += fmt::format("{},{},{}\n", cell(from), cell(to), weight);
    expected.emplace_back(replaced(from, '~', "\U0001F600"), replaced(to, '~', "\U0001F600"),
                          weight);
  }
  const std::string fault = fmt::format(":{}: the weight '-1'", std::ranges::count(text, '\n') + 1);
  const auto utf8 = [](const std::string& ascii) { return replaced(ascii, '~', "\U0001F600"); };
  using Encode = std::function<std::string(const std::string&)>;
  for (const auto& [name, encode] : std::initializer_list<std::pair<std::string, Encode>>{
           {"plain", utf8},
           {"g.gz", utf8},
           {"utf16", in_utf16},
           {"crlf", [&](const std::string& ascii) { return replaced(utf8(ascii), '\n', "\r\n"); }},
           {"cr", [&](const std::string& ascii) { return replaced(utf8(ascii), '\n', "\r"); }}}) {
    SCOPED_TRACE(name);
    const GraphSource source = file(name, encode(text), paths);
    EXPECT_TRUE(read_whole(source).edges == expected);
    for (const graph::EdgeList& part : read_parts(source, 8)) {
      EXPECT_LT(part.sources.size(), expected.size() / 4);
    }
    expect_refusal(file(name, encode(text + "1,2,-1\n3,4,5\n"), paths), name + fault);
  }
}

TEST_F(ReadGraph, MetisLinesMayBeLongerThanAShare) {
  constexpr int kLeaves = 60'000;
  std::string text = fmt::format("{} {}\n", kLeaves + 1, kLeaves);
  Edges expected;
  for (int leaf = 1; leaf <= kLeaves; ++leaf) {
    text += fmt::format("{}{}\n", leaf % 999 == 0 ? "%\n" : "", kLeaves + 1);
    expected.emplace_back(std::to_string(leaf), std::to_string(kLeaves + 1), 0);
  }
  for (int leaf = 1; leaf <= kLeaves; ++leaf) text += fmt::format("{} ", leaf);
  EXPECT_TRUE(edges_of("star.graph", text) == expected);
}

TEST_F(ReadGraph, BadInputIsRefusedWithItsLine) {
  const std::string mtx = "%%MatrixMarket matrix coordinate real general\n";
  struct Case {
    std::string name, text, message;
    GraphSource options{.needs_weights = true};
  };
  for (const Case& bad : std::initializer_list<Case>{
           {"g", "", "g: the file has no edges"},
           {"g", "# only\nfrom,to\n", "g: the file has no edges"},
           {"g", "1 2\n\n3\n4 5\n", "g:3: '3' lacks a target"},
           {"g", "1 2\n2 x\n", "g:2: the id 'x' is not a whole number"},
           {"g", "1 x\n2 3\n", "g:1: the id 'x' is not a whole number"},
           {"g", "1 2\n2 -3\n", "g:2: the id '-3'"},
           {"g", "1 2\n2 3 4 5\n", "g:2: '2 3 4 5' has 4 cells", {}},
           {"g", "1 2 1\n2 3\n", "g:2: the weight is missing"},
           {"g", "1 2\n2 3 1\n", "g:1: the weight is missing"},
           {"g", "1 2 1\n2 3 -0.5\n", "g:2: the weight '-0.5' is negative"},
           {"g", "1 2 1\n2 3 nan\n", "g:2: the weight 'nan' is NaN"},
           {"g", "1 2 inf\n", "g:1: the weight 'inf' is infinite"},
           {"g", "1 2 1e999\n", "g:1: the weight '1e999' is beyond"},
           {"g", "a;b;c\n1;2;1.234\n", "g:2: the weight '1.234' is ambiguous"},
           {"g", "from,to,cost\na,b,1,5\n", "g:2: 4 cells, but the header has 3"},
           {"g", "from,to\n,b\n", "g:2: ',b' lacks a source"},
           {"g", "from,to\na,b\n\"c,d\ne,f\n", "g:3: a quote is not closed"},
           {"g",
            "from,to,a\n1,2,3\n",
            "g:1: no column is 'b' for --weight; the columns are from, to, a",
            {.weight = "b"}},
           {"g", "1 2 3\n", "g:1: no column is '4'", {.weight = "4"}},
           {"g", "1 2 3\n", "g:1: column 2 holds vertices", {.weight = "2"}},
           {"g", "1 2\n", "g: the edges have no weights", {.weight = "3"}},
           {"g", "1 2\n", "--format 'dot' is not one of", {.format = "dot"}},
           {"g", "1 2\n", "g: this is not a plain HDF5 file", {.format = "hdf5"}},
           {"g", "1 2\n", "g: the graph is too large for memory", {.max_bytes = 8}},
           {"g", std::string("1 2\n\0", 5), "g:2: a zero byte"},
           {"g", "BZh91AY&SY", "g: this is a tar, xz, zstd or bzip2 file"},
           {"g", "# qapx edge list, version 2\n", "g: format version 2 is newer"},
           {"g", mtx, "g:2: the header 'rows columns entries' is missing"},
           {"g", mtx + "2 3 0\n", "g:2: the matrix is 2 x 3"},
           {"g", mtx + "2 2 2\n1 2 1\n", "g:2: the header promises 2 edges, but the file has 1"},
           {"g", mtx + "2 2 0\n1 2 1\n", "g:2: the header promises 0 edges, but the file has 1"},
           {"g", mtx + "2 2 1\n0 2 1\n", "g:3: vertex 0 is not from 1 to 2"},
           {"g", mtx + "2 2 1\n1 2", "g:3: the edge's value is missing", {}},
           {"g", mtx + "2 2 1\n1 2 3 4\n", "g:3: '4' is more than"},
           {"g", "%%MatrixMarket vector array real general\n", "g:1: the banner has 'vector'"},
           {"g.mtx", "1 2\n", "g.mtx:1: the banner '%%MatrixMarket' is missing"},
           {"g.gr", "c\na 1 2 3\n", "g.gr:2: the header 'p sp VERTICES ARCS' is missing"},
           {"g", "p sp 2 2\na 1 2 3\n", "g:1: the header promises 2 edges"},
           {"g", "p sp 2 1\na 1 2 -3\n", "g:2: the weight '-3' is negative"},
           {"g", "p sp 2 1\nx 1 2 3\n", "g:2: a line must start with a, c or n"},
           {"g.graph", "3 2\n2\n1 3\n", "g.graph:1: the header promises 4 neighbours"},
           {"g.graph", "3 1\n2\n3\n", "g.graph: some edge is listed at only one"},
           {"g.graph", "2 1\n2\n1\n1\n", "g.graph:4: more lines than the 2 vertices"},
           {"g.graph", "2 1\n2\n1.5\n", "g.graph:3: a vertex must be a whole number"},
           {"g.graph", "2 1 2\n", "g.graph:1: the format 2"},
           {"g-input", "1 2\n2 99999999999999999999\n", "g-input:2: a neighbour must be"}}) {
    SCOPED_TRACE(bad.text);
    expect_refusal(file(bad.name, bad.text, bad.options), bad.message);
  }
  expect_refusal({.path = folder / "none"}, "none: cannot read it: No such file");
  expect_refusal({.path = folder}, "cannot read it: Is a directory");
  std::string gzip = bytes_of(file("g.gz", "1 2\n3 4\n").path);
  expect_refusal(file("cut", gzip.substr(0, gzip.size() - 3)), "cut: the gzip data is cut off");
  gzip[gzip.size() - 6] ^= 1;
  expect_refusal(file("bad", gzip), "bad: the gzip data is damaged");
}

}  // namespace
}  // namespace qapx::testing
