// The live view of any workload: a page on the loopback interface, the job's latest frame, and a
// switch that pauses the job. Requests are answered on other threads, which share only a pointer to
// the frame with the job, so no browser can hold it up.
//
//   GET  /TOKEN/                     the page, which loads view.js and draw.js
//   GET  /TOKEN/state?have=N         {"paused", "ended", "number", "frame"}; no frame if it is N
//   POST /TOKEN/pause, resume, step
//   POST /TOKEN/order/NAME/NUMBER    an order of the workload's own
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace qapx::io {

struct ViewSettings {
  int port = 0;         ///< 0 takes a free one.
  bool paused = false;  ///< Whether the job starts paused.
  double linger = 0;    ///< Seconds for which the last frame is served.
};

struct ViewOrder {
  std::string name;
  std::uint32_t number = 0;
};

class ViewServer {
 public:
  /// `script` defines draw(frame): see shell.hpp. Throws InputError if the port is taken, or if
  /// qapx was built without cpp-httplib.
  ViewServer(const ViewSettings& settings, std::string_view script);
  ViewServer(const ViewServer&) = delete;
  ViewServer& operator=(const ViewServer&) = delete;
  ~ViewServer();

  /// Lines for the user: the URL, and how to reach it from another machine.
  [[nodiscard]] std::string directions() const;

  /// How often browsers have asked for a frame. A new one is worth making only if this has grown.
  [[nodiscard]] std::int64_t requests() const;

  /// Whether a browser has asked lately.
  [[nodiscard]] bool watched() const;

  /// `frame` is JSON. The `last` one tells the page that the job has ended.
  void publish(std::string frame, bool last = false);

  /// Whether a browser has been sent the latest frame.
  [[nodiscard]] bool delivered() const;

  /// Whether the job should wait: it is paused, and has made the steps that were asked for.
  [[nodiscard]] bool holds() const;

  /// The job calls this after each of its steps.
  void count_step();

  [[nodiscard]] bool paused() const;

  /// The workload's own orders that have arrived since the last call.
  std::vector<ViewOrder> take_orders();

 private:
  struct Board;
  class Listener;

  std::shared_ptr<Board> board_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace qapx::io
