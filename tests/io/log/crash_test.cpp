// The log under kills, torn writes, full disks and many writers. Each writer is a child process.
#include <atomic>
#include <chrono>
#include <csignal>
#include <memory>
#include <random>
#include <set>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "qapx/io/log/run_log.hpp"

#include "io/log/child.hpp"
#include "io/log/samples.hpp"

namespace qapx::testing {
namespace {

using namespace std::chrono_literals;
using io::read_log;
using io::RunLog;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

using Counts = std::map<std::string, int>;

/// Makes a merge look as if it had stalled an hour ago.
void backdate(const fs::path& claim) {
  std::error_code gone;
  for (const fs::path& path : {claim / "draft", claim}) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - 1h, gone);
  }
}

class CrashTest : public InFolder {
 protected:
  /// Logs one job with sample runs 0 to count - 1, one at a time.
  void add(const std::string& name, int count) const {
    RunLog writer(log, sample_job(name));
    for (int i = 0; i < count; ++i) writer.append(sample_runs(i, 1));
    writer.close();
  }

  /// The number of runs of each job, after checking that none is missing, doubled or changed.
  static Counts census(const fs::path& path) {
    Counts counts;
    for (const auto& [job, runs] : read_log(path)) {
      const int count = static_cast<int>(runs.size());
      EXPECT_TRUE(runs == sample_runs(0, count)) << job.instance;
      EXPECT_TRUE(counts.emplace(job.instance, count).second) << job.instance << " twice";
    }
    return counts;
  }

  /// The same for the HDF5 file alone, as h5py sees it.
  [[nodiscard]] Counts merged() const {
    const fs::path copy = folder / "copy.h5";
    fs::copy_file(log, copy);
    auto counts = census(copy);
    fs::remove(copy);
    return counts;
  }

  /// Leaves the journal of a job that died after `count` runs, and returns its path.
  [[nodiscard]] fs::path die_after(int count) const {
    EXPECT_TRUE(Child([&] {
                  RunLog writer(log, sample_job("dead"));
                  for (int i = 0; i < count; ++i) writer.append(sample_runs(i, 1));
                }).succeeds());
    return files(".journal").at(0);
  }
};

TEST_F(CrashTest, KillsAtAnyMomentLoseNoFinishedRun) {
  constexpr int kKills = 150;
  constexpr int kRunsPerJob = 4;
  void* page = ::mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  auto& finished = *new (page) std::atomic<int>;
  std::minstd_rand random(1);
  int kills_in_merge = 0;
  Counts expected;
  for (int round = 0; round < kKills || kills_in_merge < 10; ++round) {
    if (round % 10 == 0) {  // A small log keeps the jobs short, and so each step likely to be hit.
      for (const fs::path& path : files()) fs::remove_all(path);
      add("first", 1);
      expected = {{"first", 1}};
    }
    const auto name = [&](int run) { return fmt::format("{}/{}", round, run / kRunsPerJob); };
    finished = -1;
    Child child([&] {
      for (finished = 0;;) {
        RunLog writer(log, sample_job(name(finished)));
        for (int i = 0; i < kRunsPerJob; ++i, ++finished) writer.append(sample_runs(i, 1));
        writer.close();
      }
    });
    while (finished < 0 && child.running()) std::this_thread::yield();
    std::this_thread::sleep_for(random() % 10'000 * 1us);
    ASSERT_TRUE(child.kill());
    kills_in_merge += static_cast<int>(!files(".merge").empty());

    for (int run = 0; run < finished; ++run) ++expected[name(run)];
    const Counts found = census(log);
    if (found != expected) ++expected[name(finished)];  // Killed between the append and the count.
    ASSERT_EQ(found, expected);
    if (round % 3 == 0) {
      add("idle", 0);
      ASSERT_EQ(merged(), expected);
      ASSERT_THAT(files(), ElementsAre(log));
    }
  }
  ::munmap(page, 4096);
}

TEST_F(CrashTest, ManyWritersLoseNothingEvenIfTheyTakeEachOtherForDead) {
  constexpr int kWriters = 8;
  constexpr int kJobs = 4;
  add("first", 1);
  Counts expected{{"first", 1}};
  std::vector<std::unique_ptr<Child>> writers;
  for (int writer = 0; writer < kWriters; ++writer) {
    const auto name = [=](int job) { return fmt::format("{}/{}", writer, job); };
    for (int job = 0; job < kJobs; ++job) expected[name(job)] = 20 + job;
    writers.push_back(std::make_unique<Child>([&] {
      for (int job = 0; job < kJobs; ++job) add(name(job), 20 + job);
    }));
  }
  Counts seen;
  for (int round = 0; round < 30; ++round) {
    for (const fs::path& claim : files(".merge")) backdate(claim);
    Counts now = census(log);
    for (const auto& [name, count] : seen) ASSERT_GE(now[name], count) << name;
    seen = now;
  }
  for (const auto& writer : writers) EXPECT_TRUE(writer->succeeds());
  EXPECT_EQ(merged(), expected);
  EXPECT_THAT(files(), ElementsAre(log));
}

TEST_F(CrashTest, AStalledMergeCannotOverwriteALaterOne) {
  add("large", 50'000);
  Counts expected{{"large", 50'000}};
  for (bool caught = false; !caught;) {
    const std::string name = fmt::format("stalled {}", expected.size());
    expected[name] = 3;
    Child stalled([&] { add(name, 3); });
    const auto drafting = [&] {
      const std::vector<fs::path> claims = files(".merge");
      return !claims.empty() && fs::exists(claims.front() / "draft");
    };
    while (stalled.running() && !drafting()) std::this_thread::yield();
    stalled.pause();
    caught = drafting();
    if (caught) {
      backdate(files(".merge").front());
      add("later", expected["later"] = 2);
    }
    stalled.resume();
    ASSERT_TRUE(stalled.succeeds());
  }
  EXPECT_EQ(merged(), expected);
}

TEST_F(CrashTest, ATornJournalYieldsItsWholeRuns) {
  const fs::path journal = die_after(3);
  const std::string whole = bytes_of(journal);
  std::vector<int> counts;
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    store(journal, whole.substr(0, size));
    ASSERT_THAT(io::damaged_journals(log), IsEmpty());
    const int count = census(log)["dead"];
    if (counts.empty() || counts.back() != count) counts.push_back(count);
  }
  EXPECT_THAT(counts, ElementsAre(0, 1, 2, 3));

  store(journal, whole.substr(0, whole.size() - 9) + std::string(4096, '\0'));  // A power cut.
  add("next", 1);
  EXPECT_EQ(merged(), (Counts{{"dead", 2}, {"next", 1}}));
  EXPECT_THAT(files(), ElementsAre(log));
}

TEST_F(CrashTest, AFlippedBitAnywhereCostsAtMostOneFrameAndIsReported) {
  constexpr int kRuns = 4;
  const fs::path journal = die_after(kRuns);
  const std::string whole = bytes_of(journal);
  const std::vector<RunRecord> all = sample_runs(0, kRuns);
  std::set<std::ptrdiff_t> ever_lost;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] = static_cast<char>(flipped[at] ^ 1 << at % 8);
    store(journal, flipped);
    const LoggedJob found = read_log(log).at(0);
    std::vector<RunRecord> expected = all;
    const auto lost = std::ranges::mismatch(expected, found.runs).in1;
    ever_lost.insert(lost - expected.begin());
    if (lost != expected.end()) expected.erase(lost);
    ASSERT_TRUE(found.runs == expected && found.job == sample_job("dead")) << at;
    ASSERT_THAT(io::damaged_journals(log), SizeIs(1)) << at;
  }
  EXPECT_THAT(ever_lost, ElementsAre(0, 1, 2, 3, kRuns));

  // A frame whose length has grown looks like the torn one after it.
  std::string twice = whole + whole.substr(12, 20);
  twice[twice.rfind(std::string(6, '\0'), whole.size() - 7) + 3] = 1;
  store(journal, twice);
  EXPECT_TRUE(read_log(log).at(0).runs == all);
  EXPECT_THAT(io::damaged_journals(log), SizeIs(1));
}

TEST_F(CrashTest, ADamagedJournalIsKeptAndItsRunsCountOnce) {
  // The log has three of the runs from before the damage, as if a job had merged them meanwhile.
  const fs::path journal = folder / "runs.h5.0123456789abcdef-7ffffff0-00000000.journal";
  const fs::path own = die_after(8);
  fs::rename(own, journal);
  const std::string whole = bytes_of(journal);
  const auto size_with = [&](std::size_t runs) {
    for (std::size_t size = 0;; ++size) {
      store(journal, whole.substr(0, size));
      if (const auto jobs = read_log(log); !jobs.empty() && jobs[0].runs.size() == runs)
        return size;
    }
  };
  const std::size_t second = size_with(1);
  const std::size_t seventh = size_with(6);
  size_with(3);
  add("early", 1);

  std::string damaged = whole;
  for (const std::size_t frame : {second, seventh}) damaged.replace(frame, 12, "not a frame!");
  fs::remove(journal);
  store(own, damaged);
  std::vector<RunRecord> expected = sample_runs(0, 8);
  expected.erase(expected.begin() + 6);
  for (int job = 0; job < 3; ++job) {
    EXPECT_TRUE(read_log(log).at(0).runs == expected);
    add("later", 1);
    EXPECT_EQ(bytes_of(own), damaged);
  }
  EXPECT_THAT(io::damaged_journals(log), ElementsAre(::testing::HasSubstr("6 sound runs count")));
  fs::remove(own);
  EXPECT_TRUE(read_log(log).at(0).runs == expected);
}

TEST_F(CrashTest, AJournalFromAnotherHostIsMergedOnceAndKept) {
  fs::rename(die_after(3), folder / "runs.h5.0123456789abcdef-7ffffff0-00000000.journal");
  add("second", 1);
  add("third", 1);
  EXPECT_EQ(merged(), (Counts{{"dead", 3}, {"second", 1}, {"third", 1}}));
  EXPECT_EQ(census(log), merged());
  EXPECT_THAT(files(".journal"), SizeIs(1));  // Its job may be alive.
}

TEST_F(CrashTest, AJournalFromANewerReleaseIsRefusedAndKept) {
  const fs::path journal = die_after(1);
  std::string newer = bytes_of(journal);
  newer[8] = 2;
  store(journal, newer);
  EXPECT_THAT([&] { add("next", 1); }, refuses("format version 2 is newer"));
  EXPECT_EQ(bytes_of(journal), newer);
}

TEST_F(CrashTest, ALongJobMergesAsItGoes) {
  RunLog writer(log, sample_job("long"));
  int count = 0;
  for (; merged().empty(); std::this_thread::sleep_for(50ms)) {
    ASSERT_LT(count, 2000);
    writer.append(sample_runs(count++, 1));
  }
  writer.append(sample_runs(count++, 1));
  EXPECT_THAT(files(".journal"), SizeIs(1));
  EXPECT_EQ(census(log), (Counts{{"long", count}}));
  writer.close();
  EXPECT_EQ(merged(), (Counts{{"long", count}}));
}

TEST_F(CrashTest, AFullDiskIsReportedAndLosesNothing) {
  add("first", 5000);
  Counts expected{{"first", 5000}};
  for (const rlim_t room : {rlim_t{2000}, rlim_t{100'000}, rlim_t{fs::file_size(log)}}) {
    const std::string name = std::to_string(room);
    expected[name] = 2;
    Child child([&] {
      RunLog writer(log, sample_job(name));
      std::signal(SIGXFSZ, SIG_IGN);
      const rlimit limit{room, room};
      ::setrlimit(RLIMIT_FSIZE, &limit);
      writer.append(sample_runs(0, 1));
      EXPECT_THROW(writer.append(sample_runs(1, 100'000)), std::system_error);
      writer.append(sample_runs(1, 1));
      EXPECT_THAT(
          [&] { writer.close(); },
          refuses<std::runtime_error>("100000 of the 100002 runs are lost, and 2 are kept"));
      if (HasFailure()) std::exit(1);
    });
    EXPECT_TRUE(child.succeeds());
    EXPECT_EQ(census(log), expected);
    EXPECT_THAT(files(".merge"), IsEmpty());
  }
}

TEST_F(CrashTest, NeedsNoFileLock) {
  add("first", 1);
  const int descriptor = ::open(log.c_str(), O_RDWR | O_CLOEXEC);
  ASSERT_EQ(::flock(descriptor, LOCK_EX), 0);
  EXPECT_EQ(census(log), (Counts{{"first", 1}}));
  add("second", 1);
  ::close(descriptor);
  EXPECT_THAT(merged(), SizeIs(2));
}

}  // namespace
}  // namespace qapx::testing
