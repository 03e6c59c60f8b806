// A GPU's team on one host thread, with warps of any width.
//
// Each lane is a fibre that runs until it must wait for others, so it gets as far ahead as the
// code allows: a missing barrier shows as a wrong result, and one that only some lanes reach as
// a deadlock.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

#include "support/context.hpp"

namespace qapx::testing {

class FibreTeam {
 public:
  FibreTeam(int size, int warp_size)
      : warp_size_(warp_size), lanes_(size), warps_(size / warp_size) {
    if (size % warp_size != 0) throw std::logic_error("a team must consist of whole warps");
    for (std::vector<std::uint64_t>& box : mail_) box.resize(size);
  }

  /// The team whose lane is calling.
  static FibreTeam& running() {
    if (running_ == nullptr) throw std::logic_error("only a team's thread has a warp");
    return *running_;
  }

  /// `backwards` lets the last lane run first. Throws std::logic_error on a deadlock.
  void run(bool backwards, const std::function<void()>& body) {
    running_ = this;
    body_ = body;
    all_ = never_ = {};
    warps_.assign(warps_.size(), {});
    for (Lane& lane : lanes_) {
      lane.waits_at = nullptr;
      lane.context.start(lane.stack.get(), kStackBytes, enter);
    }
    for (unfinished_ = size(); unfinished_ > 0;) {
      bool moved = false;
      for (int k = 0; k < size(); ++k) {
        current_ = backwards ? size() - 1 - k : k;
        Lane& lane = lanes_[current_];
        if (lane.waits_at != nullptr && lane.waits_at->openings == lane.ticket) continue;
        moved = true;
        scheduler_.switch_to(lane.context);
      }
      if (!moved) break;
    }
    running_ = nullptr;
    if (unfinished_ > 0) throw std::logic_error("the lanes wait for each other");
  }

  [[nodiscard]] int rank() const { return current_; }
  [[nodiscard]] int size() const { return static_cast<int>(lanes_.size()); }
  void barrier() { wait(all_, size()); }

  /// The values of the warp's lanes. Two mailboxes take turns, so one meeting is enough.
  const std::uint64_t* share(std::uint64_t value) {
    const int warp = current_ / warp_size_;
    std::vector<std::uint64_t>& box = mail_[warps_[warp].openings % 2];
    box[current_] = value;
    wait(warps_[warp], warp_size_);
    return &box[warp * warp_size_];
  }

 private:
  static constexpr std::size_t kStackBytes = 1 << 16;

  struct Gate {
    int waiting = 0;
    int openings = 0;
  };

  struct Lane {
    Context context;
    std::unique_ptr<char[]> stack{new char[kStackBytes]};
    const Gate* waits_at = nullptr;
    int ticket = 0;
  };

  static void enter() {
    FibreTeam& team = *running_;
    team.body_();
    --team.unfinished_;
    team.wait(team.never_, 0);
  }

  void wait(Gate& gate, int expected) {
    Lane& lane = lanes_[current_];
    lane.waits_at = &gate;
    lane.ticket = gate.openings;
    if (++gate.waiting == expected) gate = {0, gate.openings + 1};
    lane.context.switch_to(scheduler_);
  }

  static inline thread_local FibreTeam* running_ = nullptr;

  int warp_size_;
  std::vector<Lane> lanes_;
  std::vector<Gate> warps_;
  std::vector<std::uint64_t> mail_[2];
  Gate all_;
  Gate never_;
  std::function<void()> body_;
  Context scheduler_;
  int current_ = 0;
  int unfinished_ = 0;
};

}  // namespace qapx::testing
