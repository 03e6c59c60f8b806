// The model's two matrices cut into digits, so that byte shuffles can apply a permutation to the
// difference of two rows. breed_body.hpp reads them.
//
// The matrix with the smaller range is the shuffled one. Its entries have two digits of 7 bits, so
// that the difference of two digits fits a signed byte. The other matrix has one or two digits of
// 15 bits. Each matrix is shifted to start at 0, which changes no difference.
#pragma once

#include <cstdint>
#include <vector>

#include "qapx/core/qap/search/model.hpp"

namespace qapx::qap::detail {

struct Digits {
  static constexpr int kShuffledBits = 7;
  static constexpr int kFactorBits = 15;
  static constexpr int kChunk = 16;   ///< The entries that one shuffle chooses among.
  static constexpr int kVector = 32;  ///< The entries that it chooses.

  int chunks = 0;  ///< In a row: 2, 3, 4 or 8. It is 0 if the model does not fit this form.
  int factor_digits = 0;
  bool shuffles_flows = false;

  /// [term][row][digit][chunk][kVector], with each chunk twice in its vector. A chunk holds its
  /// entries less those of the chunk before. A shuffle gives 0 for an index below its chunk, so the
  /// sum of the shuffles of all chunks is the entry.
  const std::uint8_t* shuffled = nullptr;

  /// [term][row][digit][column], with the columns in the order in which unpacking leaves the
  /// shuffled bytes: 0 to 7, 16 to 23, 8 to 15 and 24 to 31 of each vector.
  const std::int16_t* factors = nullptr;
};

class DigitTables {
 public:
  DigitTables() = default;
  explicit DigitTables(const Model& model);

  [[nodiscard]] Digits view() const;

 private:
  Digits shape_;
  std::vector<std::uint8_t> shuffled_;
  std::vector<std::int16_t> factors_;
};

}  // namespace qapx::qap::detail
