// The collectives and the ways of moving device memory, with one and three devices a rank.
// Every value is a function of its sender, its receiver and its place, so each part checks its own.
#include <csignal>

#include <gmock/gmock.h>
#include <sys/resource.h>

#include "qapx/core/detail/courier.hpp"
#include "qapx/core/detail/mailbox.hpp"
#include "qapx/core/graph/shortcut.hpp"
#include "qapx/core/portable/intrinsics.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/parallel/crew.hpp"
#include "qapx/parallel/detail/shared_buffers.hpp"

#include "parallel/job.hpp"
#include "support/input_error.hpp"

namespace qapx::parallel {
namespace {

using Words = std::vector<std::uint64_t>;

/// A third of the messages are empty.
Words message(int from, int to, int round) {
  Random random(subkey(subkey(from, to), round));
  Words words(random.below(3) == 0 ? 0 : 2 * random.below(40 << round));
  for (std::uint64_t& word : words) word = random.bits();
  return words;
}

/// A part's messages to all parts or from all, end to end.
struct Messages {
  Messages(const Peers& peers, bool outgoing, int round) {
    for (int other = 0; other < peers.count(); ++other) {
      const Words more =
          outgoing ? message(peers.self(), other, round) : message(other, peers.self(), round);
      words.insert(words.end(), more.begin(), more.end());
      runs.push_back(words.size());
    }
  }

  Words words;
  Runs runs{0};
};

/// Has only the pure virtual functions of a Peers, and takes every other part for another process.
class PlainPeers : public Peers {
 public:
  explicit PlainPeers(Peers& real) : Peers(real.self(), real.count()), real_(real) {}
  [[nodiscard]] bool reaches_gpus() const override { return false; }

 private:
  void do_sum(std::span<double> values) override { real_.sum(values); }

  void do_all_gather(const void* mine, void* all, std::size_t size) override {
    const auto* const first = static_cast<const char*>(mine);
    std::ranges::copy(real_.join(std::vector(first, first + size)), static_cast<char*>(all));
  }

  void do_send(int to, std::span<const std::byte> bytes) override {
    real_.post(bytes.data(), only(to, bytes.size()), nullptr, only(0, 0), 1);
  }

  void do_receive(int from, std::span<std::byte> bytes) override {
    real_.post(nullptr, only(0, 0), bytes.data(), only(from, bytes.size()), 1);
  }

  void do_wait() override { real_.wait(); }

  [[nodiscard]] Runs only(int part, std::size_t size) const {
    Runs runs(part + 1, 0);
    runs.resize(count() + 1, size);
    return runs;
  }

  Peers& real_;
};

/// Adds short buffers between the parts whose numbers are both even or both odd, as if on two
/// nodes.
class NodePeers final : public PlainPeers {
 public:
  NodePeers(Peers& real, const detail::SharedBuffers& buffers)
      : PlainPeers(real), buffers_(buffers) {}

  [[nodiscard]] std::span<std::byte> shared_buffer(int from, int to) const override {
    return buffers_.between(from, to).first((from + to) % 2 == 0 ? 200 : 0);
  }

 private:
  const detail::SharedBuffers& buffers_;
};

enum class Layout { one_device, three_devices, plain, two_nodes };

class Exchange : public ::testing::TestWithParam<Layout> {
 protected:
  static void on_each_part(const std::function<void(const Part&)>& check) {
    const Communicator& ranks = *testing::world;
    const Layout layout = GetParam();
    const bool shares = layout == Layout::two_nodes && ranks.size() > 1;
    const int slots = layout == Layout::three_devices ? 3 : shares ? 2 : 1;
    const DeviceSet devices(ranks, std::vector<int>(slots, 0));
    std::optional<detail::SharedBuffers> buffers;
    if (shares) buffers.emplace(ranks, slots, devices.slots().front().device);
    run_parts(ranks, devices, [&](const Part& part) {
      if (shares) {
        NodePeers on_node(part.peers, *buffers);
        return check({part.device, part.memory, on_node});
      }
      PlainPeers plain(part.peers);
      check({part.device, part.memory, layout == Layout::plain ? plain : part.peers});
    });
  }
};

TEST_P(Exchange, ReducesEveryKindOfNumber) {
  on_each_part([](const Part& part) {
    Peers& peers = part.peers;
    const int last = peers.count() - 1;
    EXPECT_EQ(peers.sum(peers.self()), last * (last + 1) / 2);
    EXPECT_EQ(peers.min(1 - peers.self()), 1 - last);
    EXPECT_EQ(peers.max(-0.5 - peers.self()), -0.5);
    EXPECT_EQ(peers.min(peers.self() == last ? -HUGE_VAL : 2.5), -HUGE_VAL);
    EXPECT_EQ(peers.max(peers.self() == last ? ~std::uint64_t{0} : 7), ~std::uint64_t{0});
    EXPECT_EQ(peers.min(peers.self() == 0 ? 7 : ~std::uint64_t{0}), 7);
  });
}

TEST_P(Exchange, BroadcastsJoinsAndSelects) {
  on_each_part([](const Part& part) {
    Peers& peers = part.peers;
    const Words own = message(peers.self(), 0, 1);
    Words all;
    for (int from = 0; from < peers.count(); ++from) {
      const Words more = message(from, 0, 1);
      all.insert(all.end(), more.begin(), more.end());
      if (from < 4) EXPECT_EQ(peers.broadcast(own, from), more);
    }
    EXPECT_EQ(peers.join(own), all);
    EXPECT_EQ(peers.gather(own), peers.self() == 0 ? all : Words());
    std::ranges::sort(all, std::greater());
    all.resize(std::min<std::size_t>(all.size(), 30));
    EXPECT_EQ(peers.top_k(own, 30, std::greater()), all);
    const bool complains = peers.self() >= peers.count() / 2;
    EXPECT_INPUT_ERROR(peers.refuse(complains ? fmt::format("part {}.", peers.self()) : ""),
                       fmt::format("part {}.", peers.count() / 2));
  });
}

TEST_P(Exchange, MovesDeviceMemoryAndCountsItsBytes) {
  on_each_part([](const Part& part) {
    for (int round = 0; round < 3; ++round) {
      const Messages out(part.peers, true, round);
      const Messages in(part.peers, false, round);
      EXPECT_EQ(part.peers.incoming(out.runs), in.runs);
      const std::int64_t before = part.peers.traffic().bytes;
      const Buffer sent(part.device, "sent", out.words);
      EXPECT_EQ(exchange(part, sent, out.runs, in.runs).read(), in.words);
      const std::size_t kept = message(part.peers.self(), part.peers.self(), round).size();
      EXPECT_EQ(part.peers.traffic().bytes - before, 8 * (out.words.size() - kept));
    }
  });
}

TEST_P(Exchange, FinishesTransfersInAnyOrder) {
  on_each_part([](const Part& part) {
    std::vector<Transfer> transfers;
    std::vector<Buffer<std::uint64_t>> sent;
    std::vector<Buffer<std::uint64_t>> received;
    for (const int round : {0, 1}) {
      const Messages out(part.peers, true, round);
      const Messages in(part.peers, false, round);
      sent.emplace_back(part.device, "sent", out.words);
      received.emplace_back(part.device, "received", in.words.size());
      transfers.emplace_back(part, out.runs, in.runs, sizeof(std::uint64_t))
          .start(sent.back().data(), received.back().data());
    }
    for (const int round : {part.peers.self() % 2, 1 - part.peers.self() % 2}) {
      transfers[round].finish();
      EXPECT_EQ(received[round].read(), Messages(part.peers, false, round).words);
    }
  });
}

TEST_P(Exchange, PostsDeviceMemoryIfItReachesIt) {
  on_each_part([](const Part& part) {
    if (part.device.traits().is_gpu() && !part.peers.reaches_gpus()) return;
    const Messages out(part.peers, true, 1);
    const Messages in(part.peers, false, 1);
    const Buffer sent(part.device, "sent", out.words);
    const Buffer received(part.device, "received", Words(in.words.size()));
    part.device.fence();
    part.peers.post(sent.data(), out.runs, received.data(), in.runs, sizeof(std::uint64_t));
    part.peers.wait();
    EXPECT_EQ(received.read(), in.words);
  });
}

TEST_P(Exchange, StagesInPiecesOfAnySize) {
  on_each_part([](const Part& part) {
    for (const std::size_t piece : {100, 256, 1 << 20}) {
      qapx::detail::Courier courier(part, piece);
      for (int round = 0; round < 2; ++round) {
        const Messages out(part.peers, true, round);
        const Messages in(part.peers, false, round);
        const Buffer sent(part.device, "sent", out.words);
        const Buffer received(part.device, "received", Words(in.words.size()));
        qapx::detail::Shipment shipment;
        for (int q = 0; q < part.peers.count(); ++q) {
          const std::span to(sent.data() + out.runs[q], out.runs[q + 1] - out.runs[q]);
          const std::span from(received.data() + in.runs[q], in.runs[q + 1] - in.runs[q]);
          if (!to.empty()) shipment.out.push_back({q, std::as_bytes(to)});
          if (!from.empty()) shipment.in.push_back({q, std::as_writable_bytes(from)});
        }
        courier.start(shipment);
        courier.finish();
        EXPECT_EQ(received.read(), in.words) << "pieces of " << piece;
      }
    }
  });
}

TEST_P(Exchange, DeliversParcelsToAllOrToNeighbours) {
  on_each_part([](const Part& part) {
    const int self = part.peers.self();
    for (const bool to_all : {true, false}) {
      std::vector<int> others;
      for (int q = 0; q < part.peers.count(); ++q) {
        if (to_all || std::abs(q - self) == 1) others.push_back(q);
      }
      auto mailbox = to_all ? qapx::detail::Mailbox(part) : qapx::detail::Mailbox(part, others);
      for (int round = 0; round < 3; ++round) {
        const Messages out(part.peers, true, round);
        const Buffer sent(part.device, "sent", out.words);
        std::vector<qapx::detail::Parcel> parcels;
        for (const int q : others) {
          const std::size_t items = out.runs[q + 1] - out.runs[q];
          parcels.push_back(
              {reinterpret_cast<const std::byte*>(sent.data() + out.runs[q]), 8 * items, items});
        }
        parcels = mailbox.exchange(parcels);
        for (std::size_t k = 0; k < others.size(); ++k) {
          Words words(parcels[k].items);
          part.device.copy_to_host(words.data(), parcels[k].data, parcels[k].bytes);
          part.device.fence();
          EXPECT_EQ(words, message(others[k], self, round));
        }
        part.peers.barrier();
      }
    }
  });
}

TEST_P(Exchange, ShortcutsAChainThroughAllParts) {
  on_each_part([](const Part& part) {
    const graph::Id label = 10 + part.peers.self();
    std::vector<graph::Id> now{label - 1, 1000 + label};
    graph::shortcut(part.peers, std::vector<graph::Id>{label, 1000 + label}, now);
    EXPECT_THAT(now, ::testing::ElementsAre(9, 1000 + label));
  });
}

INSTANTIATE_TEST_SUITE_P(, Exchange,
                         ::testing::Values(Layout::one_device, Layout::three_devices, Layout::plain,
                                           Layout::two_nodes));

TEST(SharedBuffers, NoRankHasThemIfOneCannot) {
  const Communicator& ranks = *testing::world;
  if (ranks.size() == 1) return;
  const Device& device = testing::devices->slots().front().device;
  EXPECT_FALSE(detail::SharedBuffers(ranks, 1, device).between(0, 1).empty());

  // A limit on the size of files stands for a full /dev/shm.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{4096, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  if (ranks.is_root()) setrlimit(RLIMIT_FSIZE, &tight);
  const detail::SharedBuffers buffers(ranks, 1, device);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(buffers.between(0, 1).empty());
}

TEST(Crew, APartThatFailsAloneReleasesThoseThatWaitForIt) {
  const Communicator alone(MPI_COMM_SELF);
  const DeviceSet three(alone, {0, 0, 0});
  const auto work = [](const Part& part) {
    if (part.peers.self() == 1) throw std::out_of_range("planted");
    if (part.peers.self() == 2) static_cast<void>(part.peers.receive<int>(1));
    part.peers.barrier();
  };
  EXPECT_THROW(run_parts(alone, three, work), std::out_of_range);
}

}  // namespace
}  // namespace qapx::parallel
