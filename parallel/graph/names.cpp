#include "qapx/parallel/graph/names.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace qapx::parallel {
namespace {

using graph::Id;

template <class T>
std::vector<T> distinct(std::vector<T> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

template <class T>
std::size_t place_of(const std::vector<T>& sorted, const T& value) {
  return std::ranges::lower_bound(sorted, value) - sorted.begin();
}

std::vector<std::string> exchange_texts(Peers& peers, const std::vector<std::string>& texts,
                                        const Runs& out, const Runs& in) {
  const auto byte_runs = [](const std::vector<std::size_t>& lengths, const Runs& runs) {
    Runs bytes{0};
    for (std::size_t q = 1; q < runs.size(); ++q) {
      const auto first = lengths.begin();
      bytes.push_back(std::accumulate(first + runs[q - 1], first + runs[q], bytes.back()));
    }
    return bytes;
  };
  const PackedTexts sent = PackedTexts::of(texts);
  PackedTexts got{peers.exchange<std::size_t>(sent.lengths, out, in), {}};
  got.bytes =
      peers.exchange<char>(sent.bytes, byte_runs(sent.lengths, out), byte_runs(got.lengths, in));
  return got.unpack();
}

std::vector<std::string> gather_texts(Peers& peers, std::span<const std::string> texts) {
  const PackedTexts own = PackedTexts::of(texts);
  return PackedTexts{peers.gather(own.lengths), peers.gather(own.bytes)}.unpack();
}

/// Cuts this part's sorted labels at the quantiles of a sample from all parts.
Runs cut_by_sample(Peers& peers, const std::vector<std::string>& sorted) {
  const std::size_t size = std::min<std::size_t>(64, sorted.size());
  std::vector<std::string> sample;
  sample.reserve(size);
  for (std::size_t i = 0; i < size; ++i) {
    // Each part samples at a different offset, or the samples would cluster.
    sample.push_back(
        sorted[(i * peers.count() + peers.self()) * sorted.size() / (size * peers.count())]);
  }
  sample = distinct(gather_texts(peers, sample));
  std::vector<std::string> quantiles;
  for (int q = 1; peers.self() == 0 && q < peers.count(); ++q) {
    quantiles.push_back(sample[q * sample.size() / peers.count()]);
  }
  Runs runs{0};
  for (const std::string& label : broadcast_texts(peers, quantiles)) {
    runs.push_back(place_of(sorted, label));
  }
  runs.push_back(sorted.size());
  return runs;
}

template <class Change>
void change_ids(graph::EdgeList& list, const Change& change) {
  for (std::vector<Id>* ids : {&list.sources, &list.targets, &list.vertices}) {
    for (Id& id : *ids) id = change(id);
  }
}

/// Turns ids into labels, for a part whose share of a labelled graph held only numbers.
void numbers_to_labels(graph::EdgeList& list) {
  std::unordered_map<Id, Id> index_of;
  change_ids(list, [&](Id id) {
    const auto [entry, fresh] = index_of.try_emplace(id, list.labels.size());
    if (fresh) list.labels.push_back(std::to_string(id));
    return entry->second;
  });
}

}  // namespace

PackedTexts PackedTexts::of(std::span<const std::string> texts) {
  PackedTexts packed;
  for (const std::string& text : texts) {
    packed.lengths.push_back(text.size());
    packed.bytes.insert(packed.bytes.end(), text.begin(), text.end());
  }
  return packed;
}

std::vector<std::string> PackedTexts::unpack() const {
  std::vector<std::string> texts;
  texts.reserve(lengths.size());
  auto next = bytes.begin();
  for (const std::size_t length : lengths) {
    texts.emplace_back(next, next + length);
    next += length;
  }
  return texts;
}

Names::Names(Peers& peers, graph::EdgeList& list)
    : peers_(peers), labelled_(peers.sum(list.labels.size()) > 0), firsts_(peers.count() + 1, 0) {
  if (!labelled_) return;
  if (list.labels.empty()) numbers_to_labels(list);
  const std::vector<std::string> seen = distinct(list.labels);
  const Runs out = cut_by_sample(peers, seen);
  const Runs in = peers.incoming(out);
  const std::vector<std::string> asked = exchange_texts(peers, seen, out, in);
  own_ = distinct(asked);
  firsts_ = peers.all_gather(own_.size());
  firsts_.insert(firsts_.begin(), 0);
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());

  std::vector<Id> answers;
  answers.reserve(asked.size());
  for (const std::string& label : asked)
    answers.push_back(firsts_[peers.self()] + place_of(own_, label));
  answers = peers.exchange<Id>(answers, in, out);
  std::vector<Id> id_of;
  for (const std::string& label : std::exchange(list.labels, {})) {
    id_of.push_back(answers[place_of(seen, label)]);
  }
  change_ids(list, [&](Id index) { return id_of[index]; });
}

std::vector<std::optional<Id>> Names::find(std::span<const std::string> names) const {
  std::vector<std::optional<Id>> ids(names.size());
  if (!labelled_) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      Id id = 0;
      const char* const end = names[i].data() + names[i].size();
      const auto parsed = std::from_chars(names[i].data(), end, id);
      if (parsed.ec == std::errc{} && parsed.ptr == end) ids[i] = id;
    }
    return ids;
  }
  std::vector<double> successors;  // Each id plus 1, so that 0 can mean unknown.
  for (const std::string& name : names) {
    const bool mine = std::ranges::binary_search(own_, name);
    successors.push_back(mine ? 1.0 + firsts_[peers_.self()] + place_of(own_, name) : 0);
    if (const auto late = admitted_ids_.find(name); late != admitted_ids_.end()) {
      successors.back() = 1.0 + late->second;
    }
  }
  peers_.sum(successors);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (successors[i] > 0) ids[i] = static_cast<Id>(successors[i]) - 1;
  }
  return ids;
}

std::vector<Id> Names::admit(std::span<const std::string> labels) {
  labelled_ = true;
  std::vector<Id> ids;
  for (const std::optional<Id>& known : find(labels)) {
    ids.push_back(known ? *known : firsts_.back()++);
    if (known || peers_.self() + 1 < peers_.count()) continue;
    admitted_.push_back(labels[ids.size() - 1]);
    admitted_ids_.emplace(admitted_.back(), ids.back());
  }
  return ids;
}

std::vector<std::string> join_texts(Peers& peers, std::span<const std::string> texts) {
  return broadcast_texts(peers, gather_texts(peers, texts));
}

std::vector<std::string> broadcast_texts(Peers& peers, std::span<const std::string> texts) {
  const PackedTexts own = PackedTexts::of(texts);
  return PackedTexts{peers.broadcast(own.lengths), peers.broadcast(own.bytes)}.unpack();
}

std::vector<std::string> Names::spell(std::span<const Id> ids) const {
  std::vector<std::string> names;
  names.reserve(ids.size());
  if (!labelled_) {
    for (const Id id : ids) names.push_back(std::to_string(id));
    return names;
  }
  const std::vector<Id> wanted = distinct(std::vector(ids.begin(), ids.end()));
  Runs out;
  for (const Id first : firsts_) out.push_back(place_of(wanted, first));
  const Runs in = peers_.incoming(out);
  std::vector<std::string> answers;
  for (const Id id : peers_.exchange<Id>(wanted, out, in)) {
    const std::size_t place = id - firsts_[peers_.self()];
    answers.push_back(place < own_.size() ? own_[place] : admitted_[place - own_.size()]);
  }
  answers = exchange_texts(peers_, answers, in, out);
  for (const Id id : ids) names.push_back(answers[place_of(wanted, id)]);
  return names;
}

}  // namespace qapx::parallel
