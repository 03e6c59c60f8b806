#include "qapx/io/sst/csv_rows.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/numeral.hpp"

namespace qapx::io {
namespace {

template <class T>
void append_number(std::string& text, T value) {
  std::array<char, 32> digits;
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

}  // namespace

std::string csv_header(const std::string& time, std::span<const std::string> columns) {
  std::string text = label_cell(time);
  for (const std::string& name : columns) text.append(1, ',').append(label_cell(name));
  return text + '\n';
}

void append_csv(std::string& text, const sst::Rows& rows, bool timed,
                std::span<const double> values, bool single) {
  const std::size_t width = values.size() / rows.count();
  for (int row = 0; row < rows.count(); ++row) {
    const std::string& time = rows.times[row];
    if (!timed) {
      append_number(text, rows.first + row);
    } else if (time.find(',') == std::string::npos && parse_number(time)) {
      text += time;  // A signed number needs no guard against being read as a formula.
    } else {
      text += label_cell(time);
    }
    for (const double value : values.subspan(row * width, width)) {
      text += ',';
      if (std::isnan(value)) continue;
      single ? append_number(text, static_cast<float>(value)) : append_number(text, value);
    }
    text += '\n';
  }
}

}  // namespace qapx::io
