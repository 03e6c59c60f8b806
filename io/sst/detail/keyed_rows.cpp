#include "qapx/io/sst/detail/keyed_rows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "qapx/io/sst/mender.hpp"

namespace qapx::io::detail {

void KeyedRows::add_row(int key, std::string_view time) {
  if (key >= std::ssize(lasts_)) lasts_.resize(key + 1, kNoRow);
  const auto index = static_cast<std::uint32_t>(rows_.size());
  Row* const last = lasts_[key] == kNoRow ? nullptr : &rows_[lasts_[key]];
  Row row{0, texts_.size(), static_cast<std::uint32_t>(values_.size())};
  if (!rows_.empty() && !time.empty() && time == &texts_[rows_.back().text]) {
    row.instant = rows_.back().instant;
    row.text = rows_.back().text;
  } else {
    texts_.append(time) += '\0';
    if (time.empty()) {
      row.instant = last == nullptr ? 0 : last->instant + 1;
    } else if (const auto parsed = parse_time(time); parsed && !std::isnan(*parsed)) {
      row.instant = static_cast<double>(*parsed);
    } else {
      // Times in an unknown format count in the order in which they first come.
      row.instant = unparsed_.try_emplace(std::string(time), index).first->second;
    }
  }
  if (last == nullptr) {
    heads_.push_back(index);
  } else {
    last->next = index;
    if (row.instant != last->instant) rises_ += row.instant > last->instant ? 1 : -1;
  }
  lasts_[key] = index;
  rows_.push_back(row);
}

bool KeyedRows::take(const std::vector<int>& places, sst::Record& record) {
  if (heads_.empty()) {
    *this = {};
    return false;
  }
  const auto later = [&](std::uint32_t a, std::uint32_t b) {
    const double x = rows_[a].instant;
    const double y = rows_[b].instant;
    return x == y ? a > b : (x > y) == (rises_ >= 0);
  };
  if (!std::exchange(taking_, true)) std::ranges::make_heap(heads_, later);
  const Row& earliest = rows_[heads_.front()];
  record.time = &texts_[earliest.text];
  std::vector<std::uint32_t> nexts;
  while (!heads_.empty() && rows_[heads_.front()].instant == earliest.instant) {
    const std::uint32_t index = heads_.front();
    std::ranges::pop_heap(heads_, later);
    heads_.pop_back();
    const std::size_t end =
        index + 1 < rows_.size() ? rows_[index + 1].first_value : values_.size();
    for (std::size_t k = rows_[index].first_value; k < end; ++k) {
      const int place = places[values_[k].column];
      if (place >= 0) record.values[place] = values_[k].value;
    }
    if (rows_[index].next != kNoRow) nexts.push_back(rows_[index].next);
  }
  for (const std::uint32_t index : nexts) {
    heads_.push_back(index);
    std::ranges::push_heap(heads_, later);
  }
  return true;
}

}  // namespace qapx::io::detail
