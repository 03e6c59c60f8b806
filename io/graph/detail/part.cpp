#include "qapx/io/graph/detail/part.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "qapx/core/detail/huge_pages.hpp"
#include "qapx/core/detail/threads.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/io/graph/detail/words.hpp"

namespace qapx::io::detail {
namespace {

/// Moves `values` to memory for `count` elements, on huge pages where the system has them. With
/// small pages, page faults and TLB misses take as long as the parsing.
template <class T>
void reserve_huge(std::vector<T>& values, std::size_t count) {
  std::vector<T> roomier;
  qapx::detail::reserve_huge(roomier, count);
  roomier.assign(std::move_iterator(values.begin()), std::move_iterator(values.end()));
  values = std::move(roomier);
}

std::string unpacked(std::uint64_t key) {
  std::string label;
  for (; key != 0; key >>= 8) label += static_cast<char>(key);
  return label;
}

constexpr std::array kIdColumns{&graph::EdgeList::sources, &graph::EdgeList::targets,
                                &graph::EdgeList::vertices};

/// Each piece's column is freed once it is copied, so that little memory is held twice.
template <class T>
void concatenate(std::span<Part> pieces, std::vector<T> graph::EdgeList::*column,
                 graph::EdgeList& all) {
  std::size_t count = 0;
  for (const Part& piece : pieces) count += (piece.edges.*column).size();
  reserve_huge(all.*column, count);
  for (Part& piece : pieces) {
    const std::vector<T> values = std::move(piece.edges.*column);
    (all.*column).insert((all.*column).end(), values.begin(), values.end());
  }
}

}  // namespace

void add_counts(PartSummary& total, const PartSummary& part) {
  total.entries += part.entries;
  total.loops += part.loops;
  total.vertices += part.vertices;
  total.asymmetry += part.asymmetry;
  total.two_way += part.two_way;
  total.one_way += part.one_way;
  total.weightless += part.weightless;
}

bool is_undirected(const GraphSource& source, const PartSummary& summary) {
  if (source.undirected || source.directed) return source.undirected;
  return summary.two_way + summary.one_way > 0 ? summary.one_way == 0 : summary.undirected;
}

void add_reverses(graph::EdgeList& edges, const std::vector<bool>& chosen) {
  const std::vector<Id> sources = std::exchange(edges.sources, {});
  const std::vector<Id> targets = std::exchange(edges.targets, {});
  const std::vector<double> weights = std::exchange(edges.weights, {});
  for (std::size_t k = 0; k < sources.size(); ++k) {
    const auto add = [&](Id from, Id to) {
      edges.sources.push_back(from);
      edges.targets.push_back(to);
      if (!weights.empty()) edges.weights.push_back(weights[k]);
    };
    add(sources[k], targets[k]);
    if ((chosen.empty() || chosen[k]) && sources[k] != targets[k]) add(targets[k], sources[k]);
  }
}

void Part::offer_weights(bool present) {
  if (source.weight && !present) {
    throw InputError("{}: the edges have no weights; leave out {}", source.path.string(),
                     source.weight_flag);
  }
  summary.weighted = present && wants_weights();
}

void Part::warn(const std::string& message) const {
  if (source.warn) source.warn(message);
}

void Part::note(const std::string& message) const {
  if (source.note) source.note(message);
}

void Part::obey(const Statement& said) {
  if (said.dynamic) {
    warn(fmt::format("{} marks edges that go with -1, but every row is read as an edge that stays",
                     said.quote));
  }
  if (said.style == Statement::Style::none) {
    if (!said.mention.empty() && !source.undirected && !source.directed)
      warn(
          fmt::format("{} is no statement of direction, so the edges are directed; "
                      "--undirected changes that",
                      said.mention));
    return;
  }
  summary.undirected = said.undirected;
  const bool undirected = is_undirected(source, summary);
  const char* const kind = undirected ? "undirected" : "directed";
  note(undirected == said.undirected
           ? fmt::format("{} is obeyed: the graph is {}", said.quote, kind)
           : fmt::format("{} is overridden by --{}", said.quote, kind));
  if (said.bipartite) {
    note(fmt::format(
        "{0}: the graph is bipartite, so the second column's vertices are {1}1, {1}2, ...",
        source.path.string(), kRightSide));
  }
}

void Part::add(Column& column, std::string_view id) {
  if (!labelled()) {
    if (const auto number = plain_id(id)) return column.push_back(*number);
    start_labels();
  }
  add_label(column, id);
}

void Part::start_labels() {
  grow_slots();
  for (const auto column : kIdColumns) {
    for (const Id number : std::exchange(edges.*column, {})) add(edges.*column, number);
  }
}

void Part::add_label(Column& column, std::string_view label) {
  const bool is_hash = label.size() > sizeof(Slot::key);
  std::uint64_t key = is_hash ? std::hash<std::string_view>{}(label) : 0;
  if (is_hash) {
    waiting_[waiting_count_].label = label;
  } else {
    for (auto byte = label.rbegin(); byte != label.rend(); ++byte) {
      key = key << 8 | static_cast<unsigned char>(*byte);
    }
  }
  waiting_[waiting_count_].column = &column;
  waiting_[waiting_count_].wanted = {key, is_hash};
  if (++waiting_count_ == waiting_.size()) look_up_waiting();
}

/// The slot with the wanted key, and with `label` if that is given; or else the free one for it.
Part::Slot& Part::find(const Slot& wanted, const std::string* label) {
  for (std::size_t at = mix(wanted.key);; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.number == 0) return slot;
    if (slot.key != wanted.key || slot.is_hash != wanted.is_hash) continue;
    if (!slot.is_hash || label == nullptr || edges.labels[slot.number - 1] == *label) return slot;
  }
}

void Part::look_up_waiting() {
  const std::span batch(waiting_.data(), std::exchange(waiting_count_, 0));
  for (const Waiting& item : batch) {
    const std::size_t mask = slots_.size() - 1;
    __builtin_prefetch(&slots_[mix(item.wanted.key) & mask]);
    __builtin_prefetch(&slots_[(mix(item.wanted.key) + 2) & mask]);
  }
  for (Waiting& item : batch) {
    if (item.wanted.is_hash) item.wanted.number = find(item.wanted, nullptr).number;
  }
  for (const Waiting& item : batch) {
    if (item.wanted.number != 0) __builtin_prefetch(&edges.labels[item.wanted.number - 1]);
  }
  for (const Waiting& item : batch) {
    if (item.wanted.number == 0) continue;
    const std::string& known = edges.labels[item.wanted.number - 1];
    __builtin_prefetch(known.data());
    __builtin_prefetch(known.data() + known.size());
  }
  for (const Waiting& item : batch) {
    Slot& slot = find(item.wanted, &item.label);
    if (slot.number == 0) {
      edges.labels.push_back(item.wanted.is_hash ? item.label : unpacked(item.wanted.key));
      label_bytes_ += sizeof(std::string) + edges.labels.back().size();
      slot = item.wanted;
      slot.number = edges.labels.size();
    }
    item.column->push_back(slot.number - 1);
  }
  if (2 * edges.labels.size() > slots_.size()) grow_slots();
}

void Part::grow_slots() {
  const std::size_t size = std::max(8 * waiting_.size(), 2 * slots_.size());
  const std::vector<Slot> old = std::exchange(slots_, {});
  reserve_huge(slots_, size);
  slots_.resize(size);
  reserve_huge(edges.labels, size / 2 + waiting_.size());
  for (const Slot& slot : old) {
    if (slot.number == 0) continue;
    std::size_t at = mix(slot.key);
    while (slots_[at & (size - 1)].number != 0) ++at;
    slots_[at & (size - 1)] = slot;
  }
}

void Part::read(TextShare& text, const char* body, const Records& records) {
  std::size_t before = edges.sources.size();
  text.read(body, records, [&](double done) {
    if (source.stop.stop_requested()) throw std::runtime_error("the reading was stopped");
    require_room(0);
    const std::size_t size = edges.sources.size();
    const std::size_t block = size - std::exchange(before, size);
    if (done >= 1 || size + 2 * block <= edges.sources.capacity()) return;
    // The final size is estimated from the fraction that is done, so that the vectors are
    // reallocated for the last time while they are still small.
    const double foretold = done > 0 ? std::max(1.05 / done, 1.25) : 2;
    const double growth = foretold > 16 ? 4 : foretold;
    const auto count = static_cast<std::size_t>(growth * static_cast<double>(size)) + 2 * block;
    reserve_huge(edges.sources, count);
    reserve_huge(edges.targets, count);
    if (summary.weighted) reserve_huge(edges.weights, count);
  });
}

void Part::require_room(double more) const {
  const std::size_t words = 2 * edges.sources.size() + edges.weights.size() + edges.vertices.size();
  const std::size_t held = words * sizeof(Id) + slots_.size() * sizeof(Slot) + label_bytes_;
  if (static_cast<double>(held) + more > static_cast<double>(source.max_bytes)) {
    throw InputError(
        "{}: the graph is too large for memory: a rank's part needs over {} MiB; use more nodes",
        source.path.string(), source.max_bytes >> 20);
  }
}

/// Makes the pieces' ids indices of this part's labels.
void Part::take_labels(std::span<Part> pieces) {
  qapx::detail::on_threads(source.threads, pieces.size(), [&](std::size_t k) {
    if (!pieces[k].labelled()) pieces[k].start_labels();
    pieces[k].look_up_waiting();
    pieces[k].slots_ = std::vector<Slot>();
  });
  start_labels();
  std::vector<Column> indices(pieces.size());
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    const std::vector<std::string> labels = std::move(pieces[k].edges.labels);
    for (const std::string& label : labels) add_label(indices[k], label);
  }
  look_up_waiting();
  qapx::detail::on_threads(source.threads, pieces.size(), [&](std::size_t k) {
    for (const auto column : kIdColumns) {
      for (Id& id : pieces[k].edges.*column) id = indices[k][id];
    }
  });
}

void Part::join(std::span<Part> pieces) {
  summary = pieces.front().summary;
  for (const Part& piece : pieces.subspan(1)) add_counts(summary, piece.summary);
  for (const Part& piece : pieces) {
    two_way_.insert(two_way_.end(), piece.two_way_.begin(), piece.two_way_.end());
  }
  if (std::ranges::any_of(pieces, &Part::labelled)) take_labels(pieces);
  qapx::detail::on_threads(source.threads, kIdColumns.size() + 1, [&](std::size_t k) {
    if (k == kIdColumns.size()) return concatenate(pieces, &graph::EdgeList::weights, edges);
    concatenate(pieces, kIdColumns[k], edges);
  });
}

graph::EdgeList Part::finish() {
  look_up_waiting();
  summary.vertices = edges.vertices.size();
  edges.first_declared = summary.first_declared;
  edges.declared = summary.declared;
  edges.weighted = summary.weighted;
  edges.undirected = is_undirected(source, summary);
  if (summary.two_way > 0 && !edges.undirected && !source.directed) add_reverses(edges, two_way_);
  return std::move(edges);
}

}  // namespace qapx::io::detail
