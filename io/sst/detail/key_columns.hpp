// Whether a table is in long form, and which columns then say what series a row belongs to.
#pragma once

#include <vector>

#include "qapx/io/sst/detail/patience.hpp"
#include "qapx/io/sst/detail/series_header.hpp"

namespace qapx::io::detail {

struct KeyColumns {
  std::vector<int> keys;    ///< None in a wide table.
  std::vector<int> unseen;  ///< Labels that had not changed yet where the look ahead ended.
  bool has_labels = false;  ///< A column that is no key has a few values that recur.
};

/// Whether it is the header of InfluxDB's annotated CSV.
bool is_flux(const SeriesHeader& header);

/// Finds the key columns: those that the source names, that an exporter's header declares, or that
/// the next rows reveal, by times that overlap overall but not within one key. It only peeks at the
/// rows.
KeyColumns find_keys(CellFeed& feed, const SeriesSource& source, const SeriesHeader& header,
                     Patience& patience);

}  // namespace qapx::io::detail
