#include "qapx/io/graph/detail/pieces.hpp"

#include <algorithm>
#include <exception>
#include <functional>
#include <limits>
#include <stop_token>
#include <vector>

#include "qapx/core/detail/threads.hpp"

namespace qapx::io::detail {

bool read_in_pieces(const TextShare& share, int index, int parts, void (*read)(TextShare&, Part&),
                    Part& part) {
  constexpr std::uint64_t kLeastPieceBytes = 1 << 20;  // Each piece also reads the file's head.
  const GraphSource& source = part.source;
  const int most = std::clamp(source.threads, 1, std::numeric_limits<int>::max() / parts);
  const auto count =
      static_cast<int>(std::min<std::uint64_t>(most, share.plain_bytes() / kLeastPieceBytes));
  if (count < 2) return false;

  std::stop_source failure;
  const std::stop_callback pass_on(source.stop, [&] { failure.request_stop(); });
  GraphSource silent = source;
  silent.warn = silent.note = nullptr;
  silent.max_bytes /= std::size_t{2} * count;  // The other half is for joining them.
  silent.stop = failure.get_token();

  // All pieces would give the same notes and warnings, so only those of the first are kept.
  std::vector<std::function<void()>> messages;
  GraphSource first = silent;
  first.warn = [&](const std::string& text) {
    messages.emplace_back([&, text] { part.warn(text); });
  };
  first.note = [&](const std::string& text) {
    messages.emplace_back([&, text] { part.note(text); });
  };

  std::vector<Part> pieces;
  pieces.reserve(count);
  for (int k = 0; k < count; ++k) pieces.emplace_back(k == 0 ? first : silent);
  try {
    qapx::detail::on_threads(count, count, [&](std::size_t k) {
      try {
        // The first piece starts where the share does, however many pieces other parts have.
        TextShare text(source.path, index * count + static_cast<int>(k), parts * count);
        read(text, pieces[k]);
      } catch (...) {
        failure.request_stop();
        throw;
      }
    });
  } catch (const std::exception&) {
    return false;
  }
  for (const std::function<void()>& tell : messages) tell();
  part.join(pieces);
  return true;
}

}  // namespace qapx::io::detail
