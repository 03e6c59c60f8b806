#include "qapx/io/graph/updates.hpp"

#include <algorithm>
#include <utility>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/stopwatch.hpp"
#include "qapx/io/graph/detail/words.hpp"
#include "qapx/io/text/line_feed.hpp"

namespace qapx::io {
namespace {

using detail::BadLine;
using graph::UpdateBatch;
using Kind = graph::Update::Kind;

constexpr double kPatienceSeconds = 0.1;
constexpr std::int64_t kReplayLines = 100'000;

/// Blanks or commas part the words. A word in double quotes may hold them, and doubled quotes.
std::vector<std::string> split(std::string_view line) {
  constexpr std::string_view kGaps = " \t,";
  std::vector<std::string> words;
  for (std::size_t at = 0; (at = line.find_first_not_of(kGaps, at)) != std::string_view::npos;) {
    std::string& word = words.emplace_back();
    while (at < line.size() && line[at] == '"') {
      const std::size_t end = line.find('"', at + 1);
      if (end == std::string_view::npos) throw BadLine(nullptr, "a quote is not closed");
      word += line.substr(at + 1, end - at - 1);
      at = end + 1;
      if (at < line.size() && line[at] == '"') word += '"';
    }
    const std::size_t end = std::min(line.find_first_of(kGaps, at), line.size());
    word += line.substr(at, end - at);
    at = end;
  }
  return words;
}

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
      lines_(std::make_unique<LineFeed>(source_.path, detail::kLongestRecord)) {}

UpdateReader::~UpdateReader() = default;

void UpdateReader::expect(Ids ids, bool undirected) {
  ids_ = ids;
  undirected_ = undirected;
}

void UpdateReader::check_id(const std::string& word) const {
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

void UpdateReader::take_change(const std::vector<std::string>& words, UpdateBatch& batch) {
  const bool adds = words[0] == "+";
  if (adds ? words.size() < 2 || words.size() > 4 : words[0] != "-" || words.size() != 3) {
    throw BadLine(nullptr, "give '+ u v', '+ u v weight', '- u v' or, for a vertex, '+ u'");
  }
  const Ends ends{words[1], words[std::min<std::size_t>(2, words.size() - 1)]};
  check_id(ends.first);
  check_id(ends.second);
  const bool weighs = words.size() == 4 && source_.weighted;
  const double weight = weighs ? detail::parse_weight(words[3], {}, nullptr) : 1;
  add(!adds ? Kind::erase : words.size() == 2 ? Kind::vertex : Kind::insert, ends, weight, batch);
}

void UpdateReader::take_event(const std::vector<std::string>& words, UpdateBatch& batch) {
  if (words.size() != 3) throw BadLine(nullptr, "give a source, a target and a time");
  const std::optional<Number> stamp = parse_number(words[2]);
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
    const std::optional<std::string> line = lines_->next(std::clamp(left, 0.0, kPatienceSeconds));
    if (!line) {
      if (lines_->ended() || place_.updates == first || left <= 0 || batch.replayed) break;
      continue;
    }
    const std::string_view text = trim(*line);
    if (text.empty() || text[0] == '#' || text[0] == '%') continue;
    const std::vector<std::string> words = split(text);
    if (words.empty()) continue;
    // A table of events may have a header.
    if (source_.window && lines_->number() == 1 && !parse_number(words.back())) continue;
    if (ids_ == Ids::like_the_first) {
      const std::size_t at = source_.window ? 0 : 1;
      const auto is_label = [&](std::size_t i) {
        return i < words.size() && !detail::plain_id(words[i]);
      };
      ids_ = is_label(at) || is_label(at + 1) ? Ids::labels : Ids::numbers;
    }
    source_.window ? take_event(words, batch) : take_change(words, batch);
    if (place_.updates++ == first) age = {};
    for (const char byte : text)
      place_.hash = subkey(place_.hash, static_cast<unsigned char>(byte));
  }
  batch.last = lines_->ended();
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
    fault_ = fmt::format("{}:{}: {}", source_.path.string(), lines_->number(), error.what());
  } catch (const InputError& error) {
    fault_ = error.what();
  }
  batch.lines = place_.updates - first;
  batch.last = batch.last || !fault_.empty();
  batch.abandoned = batch.replayed && !fault_.empty();
  return batch;
}

}  // namespace qapx::io
