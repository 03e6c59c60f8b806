#include "qapx/io/graph/vertex_values.hpp"

#include <stdexcept>
#include <type_traits>

#include "qapx/io/text/text_output.hpp"

namespace qapx::io {
namespace {

void put_name(TextOutput& output, graph::Id id, char) { output.put_cell(id); }

/// A spreadsheet may split CSV at semicolons and tabs too.
void put_name(TextOutput& output, const std::string& label, char separator) {
  output.put_cell(label, separator == '\t' ? "\t" : ",;\t");
}

}  // namespace

VertexValueWriter::VertexValueWriter(const std::filesystem::path& path,
                                     const std::vector<std::string>& columns, bool as_float,
                                     char separator)
    : output_(std::make_unique<TextOutput>(path)),
      width_(columns.size()),
      as_float_(as_float),
      separator_(separator) {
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
    for (std::size_t row = 0; row < names.size(); ++row) {
      put_name(*output_, names[row], separator_);
      for (const Value& cell : cells.subspan(row * width_, width_)) {
        output_->put(separator_);
        if constexpr (std::is_same_v<Value, double>) {
          output_->put_cell(cell, as_float_);
        } else {
          put_name(*output_, cell, separator_);
        }
      }
      output_->put('\n');
    }
  };
  std::visit(write, ids, values);
}

void VertexValueWriter::close() { output_->close(); }

}  // namespace qapx::io
