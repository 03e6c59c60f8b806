#include "qapx/io/graph/updates.hpp"

#include <algorithm>
#include <utility>

#include "qapx/core/detail/text_hash.hpp"
#include "qapx/core/stopwatch.hpp"
#include "qapx/io/graph/detail/update_rows.hpp"
#include "qapx/io/graph/detail/words.hpp"

namespace qapx::io {
namespace {

using detail::BadLine;
using detail::UpdateRow;
using graph::UpdateBatch;
using Kind = graph::Update::Kind;

constexpr std::int64_t kReplayLines = 100'000;

}  // namespace

void add_vertices(const std::vector<std::string>& names, graph::EdgeList& list) {
  const bool numbers = std::ranges::all_of(
      names, [](const std::string& name) { return detail::plain_id(name).has_value(); });
  if (!numbers) list.labels = names;
  for (const std::string& name : names) {
    list.vertices.push_back(numbers ? detail::plain_id(name).value() : list.vertices.size());
  }
}

UpdateReader::UpdateReader(UpdateSource source, StreamPlace resume)
    : source_(std::move(source)),
      resume_(resume),
      rows_(std::make_unique<detail::UpdateRows>(source_)) {}

UpdateReader::~UpdateReader() = default;

void UpdateReader::expect(Ids ids, bool undirected) {
  ids_ = ids;
  undirected_ = undirected;
  rows_->expect(undirected);
}

void UpdateReader::check_id(const std::string& word) const {
  if (word.empty()) throw BadLine(nullptr, "a cell is empty; an edge needs two vertices");
  if (ids_ == Ids::numbers && !detail::plain_id(word)) {
    throw BadLine(nullptr, "the graph's ids are whole numbers, and {} is none", excerpt(word));
  }
}

void UpdateReader::add(Kind kind, const Ends& ends, double weight, UpdateBatch& batch) {
  const auto id_of = [&](const std::string& word) {
    if (ids_ == Ids::numbers) return detail::plain_id(word).value();
    const auto [entry, fresh] = batch_labels_.try_emplace(word, batch.labels.size());
    if (fresh) batch.labels.push_back(word);
    return entry->second;
  };
  batch.updates.push_back({kind, id_of(ends.first), id_of(ends.second), weight});
}

void UpdateReader::take_change(const UpdateRow& row, UpdateBatch& batch) {
  const std::vector<std::string>& words = row.words;
  const bool adds = words[0] == "+";
  if (adds ? words.size() < 2 || words.size() > 4 : words[0] != "-" || words.size() != 3) {
    throw BadLine(nullptr, "give '+ u v', '+ u v weight', '- u v' or, for a vertex, '+ u'");
  }
  const Ends ends{words[1], words[std::min<std::size_t>(2, words.size() - 1)]};
  check_id(ends.first);
  check_id(ends.second);
  const bool weighs = words.size() == 4 && source_.weighted;
  const double weight = weighs ? detail::parse_weight(words[3], row.notation, nullptr) : 1;
  add(!adds ? Kind::erase : words.size() == 2 ? Kind::vertex : Kind::insert, ends, weight, batch);
}

void UpdateReader::take_event(const UpdateRow& row, UpdateBatch& batch) {
  const std::vector<std::string>& words = row.words;
  if (words.size() != 3) throw BadLine(nullptr, "give a source, a target and a time");
  const std::optional<Number> stamp = parse_number(words[2], row.notation);
  if (!stamp) throw BadLine(nullptr, "the time {}", why_not_a_number(words[2]));
  const double now = to_double(*stamp);
  if (!events_.empty() && now < events_.back().first) {
    throw BadLine(nullptr, "the time {} lies before that of the last edge; sort them", words[2]);
  }
  Ends ends{words[0], words[1]};
  check_id(ends.first);
  check_id(ends.second);
  if (undirected_ && ends.second < ends.first) std::swap(ends.first, ends.second);
  if (++mentions_[ends] == 1) add(Kind::insert, ends, 1, batch);
  events_.emplace_back(now, ends);
  for (; events_.size() > 1 && now - events_.front().first >= source_.window; events_.pop_front()) {
    const auto expired = mentions_.find(events_.front().second);
    if (--expired->second > 0) continue;
    add(Kind::erase, expired->first, 1, batch);
    mentions_.erase(expired);
  }
}

void UpdateReader::fill(UpdateBatch& batch) {
  const std::int64_t first = place_.updates;
  batch.replayed = first < resume_.updates;
  const std::int64_t end = batch.replayed ? std::min(first + kReplayLines, resume_.updates)
                                          : first + source_.batch_lines;
  Stopwatch age;
  while (place_.updates < end) {
    const double left =
        place_.updates == first ? kPatienceSeconds : source_.batch_seconds - age.seconds();
    const std::optional<UpdateRow> row = rows_->next(std::clamp(left, 0.0, kPatienceSeconds));
    if (!row) {
      if (rows_->ended() || place_.updates == first || left <= 0 || batch.replayed) break;
      continue;
    }
    const std::vector<std::string>& words = row->words;
    if (words.empty()) continue;
    if (ids_ == Ids::like_the_first) {
      const std::size_t at = source_.window ? 0 : 1;
      const auto is_label = [&](std::size_t i) {
        return i < words.size() && !detail::plain_id(words[i]);
      };
      ids_ = is_label(at) || is_label(at + 1) ? Ids::labels : Ids::numbers;
    }
    source_.window ? take_event(*row, batch) : take_change(*row, batch);
    if (place_.updates++ == first) age = {};
    place_.hash = qapx::detail::hash_text(place_.hash, trim(row->text));
  }
  batch.last = rows_->ended();
  if (batch.replayed &&
      (place_.updates == resume_.updates ? place_.hash != resume_.hash : batch.last)) {
    throw InputError("{}: it does not start with the {} updates that the checkpoint had seen",
                     source_.path.string(), resume_.updates);
  }
}

UpdateBatch UpdateReader::next() {
  UpdateBatch batch;
  batch_labels_.clear();
  const std::int64_t first = place_.updates;
  try {
    fill(batch);
  } catch (const BadLine& error) {
    fault_ = fmt::format("{}:{}: {}", source_.path.string(), rows_->line(), error.what());
  } catch (const InputError& error) {
    fault_ = error.what();
  }
  batch.lines = place_.updates - first;
  batch.last = batch.last || !fault_.empty();
  batch.abandoned = batch.replayed && !fault_.empty();
  return batch;
}

}  // namespace qapx::io
