#include "qapx/io/view/server.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <future>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>
#ifdef QAPX_HAS_HTTPLIB
#include <httplib.h>
#endif

#include "qapx/core/error.hpp"
#include "qapx/core/stopwatch.hpp"
#include "qapx/io/view/shell.hpp"

namespace qapx::io {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr double kWatchedSeconds = 2;
constexpr std::size_t kLongestOrder = 32;
constexpr std::size_t kMostOrders = 1000;

std::string random_token() {
  std::array<unsigned char, 16> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot draw the view's token");
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace

/// What the job and the server's threads share.
struct ViewServer::Board {
  /// The answer to a browser that has the frame numbered `have`.
  std::string state(std::string_view have) {
    std::unique_lock lock(mutex);
    ++requests;
    since_request = {};
    delivered = true;
    const std::string head =
        fmt::format(R"("paused":{},"ended":{},"number":{})", paused, ended, number);
    const std::shared_ptr<const std::string> news =
        have == std::to_string(number) ? nullptr : frame;
    lock.unlock();
    return news ? fmt::format(R"({{{},"frame":{}}})", head, *news) : fmt::format("{{{}}}", head);
  }

  /// Carries out an order from the page. Returns false if it is unknown.
  bool obey(std::string_view order) {
    if (constexpr std::string_view kOwn = "order/"; order.starts_with(kOwn))
      return keep(order.substr(kOwn.size()));
    if (order != "pause" && order != "resume" && order != "step") return false;
    const std::lock_guard lock(mutex);
    paused = order != "resume";
    steps = order == "step" ? steps + 1 : 0;
    return true;
  }

  bool keep(std::string_view order) {
    const std::size_t slash = order.find('/');
    if (slash > kLongestOrder) return false;
    std::uint32_t value = 0;
    const char* const end = order.data() + order.size();
    if (std::from_chars(order.data() + slash + 1, end, value) != std::from_chars_result{end, {}})
      return false;
    const std::lock_guard lock(mutex);
    if (orders.size() < kMostOrders) orders.push_back({std::string(order.substr(0, slash)), value});
    return true;
  }

  // These three are set before the first request.
  std::string root = fmt::format("/{}/", random_token());
  std::string script;
  int port = 0;

  std::mutex mutex;  ///< Guards the rest. It is never held while a socket is used.
  std::shared_ptr<const std::string> frame;
  std::int64_t number = 0;
  bool ended = false;
  bool delivered = false;
  std::int64_t requests = 0;
  Stopwatch since_request;
  bool paused = false;
  std::int64_t steps = 0;
  std::vector<ViewOrder> orders;
};

#ifdef QAPX_HAS_HTTPLIB

class ViewServer::Listener {
 public:
  explicit Listener(const std::shared_ptr<Board>& board) {
    configure();
    http_->set_pre_routing_handler([board](const auto& request, auto& response) {
      answer(*board, request, response);
      return httplib::Server::HandlerResponse::Handled;
    });
    if (board->port == 0) {
      board->port = http_->bind_to_any_port(kLoopback);
      if (board->port < 0) throw InputError("--view: cannot listen on any port of {}", kLoopback);
    } else if (!http_->bind_to_port(kLoopback, board->port)) {
      throw InputError("--view-port {}: it is taken or reserved; leave it out to get a free one",
                       board->port);
    }
    std::packaged_task<void()> serve([http = http_] {
      sigset_t all;
      ::sigfillset(&all);
      ::pthread_sigmask(SIG_BLOCK, &all, nullptr);  // Signals are for the job's threads.
      http->listen_after_bind();
    });
    stopped_ = serve.get_future();
    thread_ = std::thread(std::move(serve));
    // The library would miss a stop() that came before this.
    while (!http_->is_running() && !stops_within(1)) continue;
  }

  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  /// If a slow connection delays the stop, the thread is detached. It owns all that it uses.
  ~Listener() {
    http_->stop();
    stops_within(200) ? thread_.join() : thread_.detach();
  }

 private:
  void configure() {
    http_->new_task_queue = [] { return new httplib::ThreadPool(8); };
    http_->set_keep_alive_max_count(1);  // An idle connection would occupy a thread.
    http_->set_keep_alive_timeout(1);
    // The default, SO_REUSEPORT, would let two jobs share a port.
    http_->set_socket_options([](int socket) {
      const int yes = 1;
      ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    http_->set_default_headers({{"Content-Security-Policy", std::string(kViewPolicy)},
                                {"Cache-Control", "no-store"},
                                {"Referrer-Policy", "no-referrer"},
                                {"X-Content-Type-Options", "nosniff"}});
  }

  [[nodiscard]] bool stops_within(int milliseconds) const {
    return stopped_.wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
  }

  /// Whether the Host header names the loopback interface. Any other name is that of a site whose
  /// DNS points at this machine (DNS rebinding). Any port is allowed, since it may be a tunnel's.
  static bool names_loopback(std::string_view host) {
    const std::size_t colon = host.find_last_not_of("0123456789");
    if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
    return host == kLoopback || host == "localhost" || host == "[::1]";
  }

  /// Compares in constant time, so that the timing does not tell how much of a guess was right.
  static bool starts_with_secret(std::string_view text, std::string_view secret) {
    if (text.size() < secret.size()) return false;
    int difference = 0;
    for (std::size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
    return difference == 0;
  }

  static void answer(Board& board, const httplib::Request& request, httplib::Response& response) {
    // Answers are sent whole and uncompressed, since Brotli would take a core from the job. The
    // library has no switch for that, so the request is edited. The object behind the const
    // reference is not const.
    auto& wishes = const_cast<httplib::Request&>(request);
    wishes.headers.erase("Accept-Encoding");
    wishes.ranges.clear();

    const auto reply = [&](int status, std::string_view content, const char* type = "text/plain") {
      response.status = status;
      response.set_content(content.data(), content.size(), type);
    };
    if (!names_loopback(request.get_header_value("Host")) ||
        !starts_with_secret(request.path, board.root)) {
      return reply(403, "Open the whole URL that qapx printed, on localhost or 127.0.0.1.\n");
    }
    const std::string name = request.path.substr(board.root.size());
    if (request.method == "POST" && board.obey(name)) return reply(200, "done\n");
    if (request.method == "GET") {
      if (name.empty()) return reply(200, kViewPage, "text/html; charset=utf-8");
      if (name == "view.js") return reply(200, kViewScript, "text/javascript");
      if (name == "draw.js") return reply(200, board.script, "text/javascript");
      if (name == "state") {
        return reply(200, board.state(request.get_param_value("have")), "application/json");
      }
    }
    reply(404, "There is no such page.\n");
  }

  std::shared_ptr<httplib::Server> http_ = std::make_shared<httplib::Server>();
  std::future<void> stopped_;
  std::thread thread_;
};

#else

class ViewServer::Listener {
 public:
  explicit Listener(const std::shared_ptr<Board>&) {
    throw InputError(
        "--view: this qapx was built without cpp-httplib; install it (on Debian, "
        "libcpp-httplib-dev and pkgconf) and build again with -DQAPX_VIEW=ON");
  }
};

#endif

ViewServer::ViewServer(const ViewSettings& settings, std::string_view script)
    : board_(std::make_shared<Board>()) {
  board_->script = script;
  board_->port = settings.port;
  board_->paused = settings.paused;
  listener_ = std::make_unique<Listener>(board_);
}

ViewServer::~ViewServer() = default;

std::string ViewServer::directions() const {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  return fmt::format(
      "view: http://{0}:{1}{2}\n"
      "view: from another machine, first run (with -J LOGIN_NODE if needed): ssh -N -L {1}:{0}:{1} "
      "{3}\n",
      kLoopback, board_->port, board_->root, host.data());
}

std::int64_t ViewServer::requests() const {
  const std::lock_guard lock(board_->mutex);
  return board_->requests;
}

bool ViewServer::watched() const {
  const std::lock_guard lock(board_->mutex);
  return board_->requests > 0 && board_->since_request.seconds() < kWatchedSeconds;
}

void ViewServer::publish(std::string frame, bool last) {
  auto shared = std::make_shared<const std::string>(std::move(frame));
  const std::lock_guard lock(board_->mutex);
  board_->frame.swap(shared);
  ++board_->number;
  board_->ended = last;
  board_->delivered = false;
}

bool ViewServer::delivered() const {
  const std::lock_guard lock(board_->mutex);
  return board_->delivered;
}

bool ViewServer::holds() const {
  const std::lock_guard lock(board_->mutex);
  return board_->paused && board_->steps == 0;
}

bool ViewServer::paused() const {
  const std::lock_guard lock(board_->mutex);
  return board_->paused;
}

std::vector<ViewOrder> ViewServer::take_orders() {
  const std::lock_guard lock(board_->mutex);
  return std::exchange(board_->orders, {});
}

void ViewServer::count_step() {
  const std::lock_guard lock(board_->mutex);
  board_->steps = std::max<std::int64_t>(board_->steps - 1, 0);
}

}  // namespace qapx::io
