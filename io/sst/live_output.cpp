#include "qapx/io/sst/live_output.hpp"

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

LiveOutput::LiveOutput(const std::filesystem::path& path, Mode mode)
    : path_(is_standard_output(path) ? "standard output" : path), file_(stdout, std::fflush) {
  if (is_standard_output(path)) return;
  if (mode == Mode::replace && !is_stream(path)) draft_ = std::make_unique<Draft>(path);
  file_ = {std::fopen((draft_ ? draft_->path() : path).c_str(), mode == Mode::append ? "a" : "w"),
           std::fclose};
  if (!file_) fail_to_write(path_);
}

void LiveOutput::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() ||
      std::fflush(file_.get()) != 0) {
    fail_to_write(path_);
  }
}

void LiveOutput::publish() {
  if (draft_) draft_->publish();
}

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
      text += time;  // A sign before a number makes no formula.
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
