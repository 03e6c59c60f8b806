// Builds the tables from a model, and keeps them on a device.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/qap/search/model.hpp"
#include "qapx/core/qap/search/tables.hpp"

namespace qapx::qap {

/// The padded length of a row, with room for whole tiles of up to 8 and whole vectors of up to 16.
inline int pitch_for(int n) { return round_up(n + 7, 16); }

/// Whether flows, less the least of them, fit `Entry`, and differences of distances fit 16 bits.
template <class Entry>
bool packs_into(const Model& model) {
  return model.narrow && model.flow_span.width() <= std::numeric_limits<Entry>::max() &&
         model.distance_span.width() <= std::numeric_limits<std::int16_t>::max();
}

/// The bytes of PackedFlows. The least flow is taken off every entry. That adds one number to all
/// entries of a product, and only their differences are used.
template <class Entry>
std::vector<std::byte> pack_flows(const Model& model, int group) {
  const int n = model.size();
  const int pitch = pitch_for(n);
  std::vector<std::byte> bytes(sizeof(Entry) * model.terms * pitch * pitch);
  std::byte* next = bytes.data();
  for (int term = 0; term < model.terms; ++term) {
    for (int first = 0; first < pitch; first += group) {
      for (int row = 0; row < pitch; ++row) {
        for (int column = first; column < first + group; ++column, next += sizeof(Entry)) {
          Cost flow = 0;
          if (row < n && column < n) {
            flow = term == 1 ? model.flow(column, row) : model.flow(row, column);
          }
          const auto entry = static_cast<Entry>(flow - model.flow_span.low);
          std::memcpy(next, &entry, sizeof(Entry));
        }
      }
    }
  }
  return bytes;
}

/// The tables' sizes, without their memory.
template <class Value>
Tables<Value> blank_tables(const Model& model) {
  return {model.size(), pitch_for(model.size()), model.terms, nullptr, nullptr, nullptr, nullptr};
}

namespace detail {

/// Fills `rows` with a table's rows from `first` on. Beyond the matrix they are zeros.
template <class Value>
void fill_rows(std::span<Value> rows, int first, const Matrix<Cost>& matrix, bool transpose) {
  const int n = matrix.rows();
  const std::size_t pitch = pitch_for(n);
  std::ranges::fill(rows, Value{});
  for (int i = first; i < n && !rows.empty(); ++i, rows = rows.subspan(pitch)) {
    for (int j = 0; j < n; ++j)
      rows[j] = static_cast<Value>(transpose ? matrix(j, i) : matrix(i, j));
  }
}

}  // namespace detail

/// Host copies of the tables.
template <class Value>
struct TableValues {
  explicit TableValues(const Model& model)
      : n(model.size()), terms(model.terms), twin(model.twin.begin(), model.twin.end()) {
    for (int term = 0; term < terms; ++term) {
      append(flows, model.flow, term == 1);
      append(distances, model.distance, term == 1);
    }
    if (!model.linear.empty()) append(linears, model.linear, true);
  }

  [[nodiscard]] Tables<Value> view() const {
    return {n,
            pitch_for(n),
            terms,
            flows.data(),
            distances.data(),
            linears.empty() ? nullptr : linears.data(),
            twin.data()};
  }

  int n;
  int terms;
  std::vector<Value> flows;
  std::vector<Value> distances;
  std::vector<Value> linears;
  std::vector<Gene> twin;

 private:
  void append(std::vector<Value>& table, const Matrix<Cost>& matrix, bool transpose) const {
    const std::size_t pitch = pitch_for(n);
    const std::size_t base = table.size();
    table.resize(base + pitch * pitch);
    detail::fill_rows(std::span(table).subspan(base), 0, matrix, transpose);
  }
};

template <class Value>
class DeviceTables {
 public:
  DeviceTables(const Device& device, const Model& model)
      : flows_(table(device, "qapx::qap::flows", model.flow, model.terms, 1)),
        distances_(table(device, "qapx::qap::distances", model.distance, model.terms, 1)),
        linears_(
            table(device, "qapx::qap::linears", model.linear, model.linear.empty() ? 0 : 1, 0)),
        twin_(device, "qapx::qap::twin", std::vector<Gene>(model.twin.begin(), model.twin.end())),
        view_{model.size(),      pitch_for(model.size()), model.terms, flows_.data(),
              distances_.data(), linears_.data(),         twin_.data()} {}

  [[nodiscard]] const Tables<Value>& view() const { return view_; }

 private:
  /// Holds the matrix for each term, and its transpose for the term `transposed`. The rows go in
  /// blocks, so that the host needs no second copy.
  static Buffer<Value> table(const Device& device, const char* label, const Matrix<Cost>& matrix,
                             int terms, int transposed) {
    constexpr std::size_t kBlockRows = 256;
    const std::size_t pitch = pitch_for(matrix.rows());
    Buffer<Value> buffer(device, label, terms * pitch * pitch);
    std::vector<Value> block;
    for (int term = 0; term < terms; ++term) {
      for (std::size_t row = 0; row < pitch; row += kBlockRows) {
        block.resize(std::min(kBlockRows, pitch - row) * pitch);
        detail::fill_rows(std::span(block), static_cast<int>(row), matrix, term == transposed);
        buffer.write(block, (term * pitch + row) * pitch);
      }
    }
    return buffer;
  }

  Buffer<Value> flows_;
  Buffer<Value> distances_;
  Buffer<Value> linears_;
  Buffer<Gene> twin_;
  Tables<Value> view_;
};

}  // namespace qapx::qap
