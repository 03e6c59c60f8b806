#include "qapx/io/tune/detail/gpus.hpp"

#include "io/log/samples.hpp"

namespace qapx::testing {
namespace {

using io::detail::Environment;

const std::string kCuda = "CUDA_VISIBLE_DEVICES";
const std::string kHip = "HIP_VISIBLE_DEVICES";
const std::string kRocr = "ROCR_VISIBLE_DEVICES";

/// The folder stands for a machine's root.
class GpusTest : public InFolder {
 protected:
  void add(const fs::path& file, const std::string& text = "") const {
    fs::create_directories((folder / file).parent_path());
    store(folder / file, text);
  }

  [[nodiscard]] Environment select(const Environment& environment, int local_rank,
                                   const std::vector<int>& wanted = {}) const {
    return io::detail::select_gpus(environment, local_rank, wanted, folder);
  }
};

TEST_F(GpusTest, NothingIsSetWithoutGpus) {
  add("dev/nvidiactl");
  EXPECT_EQ(select({}, 1), Environment{});
  EXPECT_EQ(select({}, 0, {3}), Environment{});
}

TEST_F(GpusTest, NvidiaCardsAreNumberedWithoutGaps) {
  for (const char* name : {"2", "5", "11", "ctl", "-uvm", "-nvswitch0", ""}) {
    add(std::string("dev/nvidia") + name);
  }
  fs::create_symlink("unusable", folder / "dev/nvidia7");
  EXPECT_EQ(select({}, 2), (Environment{{kCuda, "2"}}));
  EXPECT_EQ(select({}, 3), (Environment{{kCuda, "0"}}));
  EXPECT_EQ(select({{kCuda, ""}}, 1), Environment{});
  EXPECT_EQ(select({{kCuda, "-1,1"}}, 1), Environment{});
}

TEST_F(GpusTest, AmdCardsAreTheNodesWithAUsableDevice) {
  for (const std::string minor : {"0", "128", "129", "130"}) {
    add("sys/class/kfd/kfd/topology/nodes/" + minor + "/properties",
        "simd_count 4\ndrm_render_minor " + minor + "\nhive_id 0\n");
  }
  for (const std::string minor : {"128", "130", "131"}) add("dev/dri/renderD" + minor);
  EXPECT_EQ(select({}, 1), (Environment{{kRocr, "1"}}));
  EXPECT_EQ(select({}, 2), (Environment{{kRocr, "0"}}));
}

TEST_F(GpusTest, AListIsNarrowedButNotTheOneThatItCountsIn) {
  EXPECT_EQ(select({{kCuda, "GPU-aa, GPU-bb"}}, 1), (Environment{{kCuda, "GPU-bb"}}));
  EXPECT_EQ(select({{kCuda, "3"}}, 2), (Environment{{kCuda, "3"}}));
  EXPECT_EQ(select({{kRocr, "4,6"}}, 1), (Environment{{kRocr, "6"}}));
  EXPECT_EQ(select({{kRocr, "4,6"}, {kHip, "1,0"}}, 1), (Environment{{kHip, "0"}}));
  EXPECT_EQ(select({{kRocr, "0,1"}, {kCuda, "0,1"}}, 1), (Environment{{kCuda, "1"}}));
}

TEST_F(GpusTest, WantedGpusCountAmongTheVisible) {
  const Environment visible{{kCuda, "4,5,7"}};
  EXPECT_EQ(select(visible, 1, {2, 0, 2}), (Environment{{kCuda, "7,4"}}));
  EXPECT_THAT([&] { return select(visible, 0, {3}); }, refuses("no GPU 3"));
}

}  // namespace
}  // namespace qapx::testing
