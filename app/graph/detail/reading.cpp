#include "qapx/app/graph/detail/reading.hpp"

#include <algorithm>
#include <unordered_set>

#include "qapx/core/detail/host_memory.hpp"
#include "qapx/io/control_group.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/text/detail/look_alikes.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/parallel/environment.hpp"
#include "qapx/parallel/graph/names.hpp"

namespace qapx::app::detail {
namespace {

/// All ranks' texts, on rank 0 or `everywhere`.
std::vector<std::string> gathered(const parallel::Communicator& world,
                                  std::span<const std::string> texts, bool everywhere) {
  const auto own = parallel::PackedTexts::of(texts);
  parallel::PackedTexts all{world.gather(own.lengths), world.gather(own.bytes)};
  if (everywhere) {
    world.broadcast_resized(all.lengths);
    world.broadcast_resized(all.bytes);
  }
  return all.unpack();
}

/// Warns of labels that differ only in Unicode normalisation. One of each such pair is not in
/// composed form, so the ranks exchange only those labels and their composed forms.
void warn_of_look_alikes(const Invocation& call, const io::GraphSource& source,
                         const std::vector<graph::EdgeList>& lists) {
  std::vector<std::string> suspects;
  std::vector<std::string> twins;
  for (const graph::EdgeList& list : lists) {
    for (const std::string& label : list.labels) {
      if (auto twin = io::detail::recomposed(label)) {
        suspects.push_back(label);
        twins.push_back(std::move(*twin));
      }
    }
  }
  twins = gathered(call.world, twins, true);
  if (twins.empty()) return;
  const std::unordered_set<std::string_view> wanted(twins.begin(), twins.end());
  for (const graph::EdgeList& list : lists) {
    for (const std::string& label : list.labels) {
      if (wanted.contains(label)) suspects.push_back(label);
    }
  }
  const auto doubt = io::detail::look_alike_warning(gathered(call.world, suspects, false),
                                                    source.path.string(), "vertices");
  if (doubt) call.warn(*doubt);
}

/// Early reading is ruled out for a pipe, whose wait cannot be cancelled, and for HDF5, whose
/// parallel build calls MPI. A huge file gains nothing, and is refused sooner once the GPUs' memory
/// is known.
bool may_read_early(const io::GraphSource& source, int ranks) {
  constexpr std::uintmax_t kMostBytes = std::uintmax_t{4} << 30;
  const io::GraphSource files = io::paired(source);
  std::error_code unknown;
  const std::uintmax_t bytes = std::filesystem::file_size(files.path, unknown);
  return !unknown && bytes / ranks <= kMostBytes && !io::is_pipe(files.path) &&
         !(files.vertices && io::is_pipe(*files.vertices)) && !io::is_log(files.path) &&
         !(files.format && io::fold_name(*files.format) == "hdf5");
}

}  // namespace

GraphReading::GraphReading(const Invocation& call, io::GraphSource source, int threads)
    : call_(call), source_(std::move(source)) {
  source_.threads = threads;
  // All slots produce the same notes and warnings, so only the first prints them.
  source_.warn = [this](const std::string& doubt) {
    if (slot_ == 0) call_.warn(doubt);
  };
  source_.note = [this](const std::string& news) {
    if (slot_ == 0) call_.note(news);
  };
}

void GraphReading::start_early(const std::vector<int>& wanted) {
  if (!backend_is_gpu()) return;
  const std::size_t neighbours = call_.world.node().size();
  if (!may_read_early(source_, call_.world.size())) return;
  // The GPUs' memory is not known yet. The construction refuses what does not fit there.
  const std::size_t shared = std::min(qapx::detail::installed_memory(), io::group_memory_limit());
  const std::size_t memory = std::min(shared / neighbours, parallel::process_memory_limit());
  const std::size_t slots = std::max<std::size_t>(1, wanted.size());
  std::packaged_task<void(std::stop_token)> task([this, slots, memory](std::stop_token stop) {
    source_.stop = std::move(stop);
    read(std::vector<std::size_t>(slots, memory / slots));
  });
  early_ = task.get_future();
  thread_ = std::jthread(std::move(task));
}

void GraphReading::read(const std::vector<std::size_t>& limits) {
  const Stopwatch clock;
  const parallel::Communicator& world = call_.world;
  const auto slots = static_cast<int>(limits.size());
  summaries_.resize(slots);
  for (slot_ = 0; slot_ < slots; ++slot_) {
    source_.max_bytes = limits[slot_];
    lists_.push_back(read_graph(source_, world.rank() * slots + slot_, world.size() * slots,
                                &summaries_[slot_]));
  }
  seconds_ = clock.seconds();
}

std::vector<graph::EdgeList> GraphReading::finish(const parallel::DeviceSet& devices) {
  const parallel::Communicator& world = call_.world;
  Stopwatch rest;  // It includes the wait for slower ranks.
  world.agree([&] {
    std::vector<std::size_t> limits;
    for (const parallel::DeviceSlot& slot : devices.slots()) limits.push_back(slot.memory);
    early_.valid() ? early_.get() : read(limits);
    rest = {};
  });
  summaries_ = world.gather(summaries_);
  world.broadcast_resized(summaries_);
  world.agree([&] {
    for (slot_ = 0; slot_ < std::ssize(lists_); ++slot_)
      reconcile(source_, summaries_, lists_[slot_]);
  });
  if (summaries_.size() > 1) warn_of_look_alikes(call_, source_, lists_);
  seconds_ += rest.seconds();
  return std::move(lists_);
}

}  // namespace qapx::app::detail
