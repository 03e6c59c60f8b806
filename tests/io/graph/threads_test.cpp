// Threads change nothing in what is read or written.
#include <functional>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "qapx/core/portable/random.hpp"
#include "qapx/io/graph/vertex_values.hpp"

#include "io/graph/graphs.hpp"

namespace qapx::testing {
namespace {

using Threads = GraphFiles;

constexpr int kLines = 40'000;

/// Wide lines fill enough megabytes for two parts with two pieces each.
std::string wide_lines(const std::function<std::string(int)>& line) {
  std::string text;
  for (int k = 0; k < kLines; ++k) text += fmt::format("{:110}\n", line(k));
  return text;
}

TEST_F(Threads, ReadTheSameGraph) {
  const auto pair = [](int k) { return fmt::format("{} {}", 1 + mix(k) % kLines, 1 + k); };
  const auto labels = [&](int k) { return k % (kLines - 9) > 3 ? pair(k) : "x" + pair(k) + "y"; };
  const auto cells = [](int k) { return fmt::format("\"a\n{}\",{},0.5", k % 999, k); };
  const auto neighbour = [](int k) { return std::to_string(kLines - k); };
  for (const auto& [name, text] : std::initializer_list<std::pair<std::string, std::string>>{
           {"numbers.txt", "# Undirected graph\n" + wide_lines(pair)},
           {"labels.txt", wide_lines(labels)},
           {"quoted.csv", "from,to,weight\n" + wide_lines(cells)},
           {"g.mtx",
            fmt::format("%%MatrixMarket matrix coordinate pattern general\n{0} {0} {0}\n{1}",
                        kLines, wide_lines(pair))},
           {"g.graph", fmt::format("{} {}\n{}", kLines, kLines / 2, wide_lines(neighbour))}}) {
    SCOPED_TRACE(name);
    const Whole expected = join(read_parts(file(name, text, paths), 1));
    EXPECT_GE(expected.edges.size(), kLines / 2);
    const io::GraphSource threaded{.needs_weights = true, .threads = 3};
    for (const int parts : {1, 2}) {
      EXPECT_TRUE(join(read_parts(file(name, text, threaded), parts)) == expected) << parts;
    }
    EXPECT_EQ(remarks_on(name, text, threaded), remarks_on(name, text, paths));
  }
}

TEST_F(Threads, FindTheFirstFault) {
  const std::string text = wide_lines([](int k) { return k % 15'000 == 14'999 ? "7" : "1 2"; });
  EXPECT_INPUT_ERROR(read_parts(file("g.txt", text, {.threads = 4}), 1), "g.txt:15000");
}

TEST_F(Threads, WriteTheSameValues) {
  Names labels;
  std::vector<double> values;
  for (int k = 0; k < kLines; ++k) {
    labels.push_back(fmt::format("{}{}", k % 7 == 0 ? "=a\t" : "", k));
    values.push_back(1.0 / (k + 1));
  }
  for (const int threads : {1, 3}) {
    io::VertexValueWriter writer(folder / std::to_string(threads), {"value"}, false, '\t', threads);
    for (int turn = 0; turn < 2; ++turn) writer.append(labels, values);
    writer.close();
  }
  EXPECT_TRUE(bytes_of(folder / "1") == bytes_of(folder / "3"));
}

}  // namespace
}  // namespace qapx::testing
