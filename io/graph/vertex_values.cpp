#include "qapx/io/graph/vertex_values.hpp"

#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "qapx/core/detail/threads.hpp"
#include "qapx/io/text/text_output.hpp"

namespace qapx::io {
namespace {

constexpr std::size_t kLeastThreadCells = 8192;

void put_name(TextOutput& output, graph::Id id, char) { output.put_cell(id); }

/// A spreadsheet may split CSV at semicolons and tabs too.
void put_name(TextOutput& output, const std::string& label, char separator) {
  output.put_cell(label, separator == '\t' ? "\t" : ",;\t");
}

}  // namespace

VertexValueWriter::VertexValueWriter(const std::filesystem::path& path,
                                     const std::vector<std::string>& columns, bool as_float,
                                     char separator, int threads)
    : output_(std::make_unique<TextOutput>(path)),
      width_(columns.size()),
      as_float_(as_float),
      separator_(separator),
      threads_(threads) {
  output_->put("vertex");
  for (const std::string& name : columns) {
    output_->put(separator_);
    put_name(*output_, name, separator_);
  }
  output_->put('\n');
}

VertexValueWriter::~VertexValueWriter() = default;

void VertexValueWriter::append(Ids ids, Values values) {
  const auto write = [&]<class Name, class Value>(std::span<const Name> names,
                                                  std::span<const Value> cells) {
    if (cells.size() != names.size() * width_) {
      throw std::invalid_argument("VertexValueWriter: the values do not fill one row for each id");
    }
    const auto put_rows = [&](TextOutput& output, std::size_t first, std::size_t end) {
      for (std::size_t row = first; row < end; ++row) {
        put_name(output, names[row], separator_);
        for (const Value& cell : cells.subspan(row * width_, width_)) {
          output.put(separator_);
          if constexpr (std::is_same_v<Value, double>) {
            output.put_cell(cell, as_float_);
          } else {
            put_name(output, cell, separator_);
          }
        }
        output.put('\n');
      }
    };
    const std::size_t count = std::min<std::size_t>(threads_, cells.size() / kLeastThreadCells);
    if (threads_ < 2 || count < 2) return put_rows(*output_, 0, names.size());
    while (pieces_.size() < count) pieces_.push_back(std::make_unique<TextOutput>());
    qapx::detail::on_threads(threads_, count, [&](std::size_t k) {
      put_rows(*pieces_[k], names.size() * k / count, names.size() * (k + 1) / count);
    });
    for (std::size_t k = 0; k < count; ++k) output_->put(pieces_[k]->take());
  };
  std::visit(write, ids, values);
}

void VertexValueWriter::close() { output_->close(); }

}  // namespace qapx::io
