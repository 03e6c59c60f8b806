#include "qapx/io/sst/series.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "qapx/core/error.hpp"
#include "qapx/io/detail/hdf5.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/sst/table_head.hpp"
#include "qapx/io/text/detail/column_uses.hpp"
#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

/// The vectors and matrices of one group, side by side.
class Hdf5Series final : public SeriesReader {
 public:
  explicit Hdf5Series(const SeriesSource& source)
      : name_(source.path.string()), file_(hdf5::Group::open_file(source.path)) {
    std::vector<std::string> names;
    for (const std::string& path : find_arrays(source)) add_array(source, path, names);
    if (source.time && *source.time != "none") {
      time_ = find_column(source, names, "time", *source.time);
    } else if (!source.time && names.size() > 1) {
      time_ = detail::find_time(names);
    }
    if (time_) {
      layout_.time = names[*time_];
      Array& array = arrays_[places_[*time_].first];
      array.is_time = array.width == 1 &&
                      (array.is_text || file_.holds_integers(hdf5::Kind::dataset, array.path));
    }
    for (const std::string& wanted : source.streams) {
      chosen_.push_back(find_column(source, names, "stream", wanted));
    }
    for (int k = 0; source.streams.empty() && k < std::ssize(names); ++k) {
      if (k != time_ && !arrays_[places_[k].first].is_text) chosen_.push_back(k);
    }
    for (const int k : chosen_) {
      if (arrays_[places_[k].first].is_text)
        throw InputError("{}: {} holds text", name_, excerpt(names[k]));
    }
    if (chosen_.empty() || rows_ == 0) throw InputError("{}: it holds no samples", name_);
    detail::require_stream_count(source, chosen_.size());
    for (const int k : chosen_) layout_.streams.push_back(names[k]);
    piece_rows_ = std::max<hsize_t>(1, kPieceValues / names.size());
  }

  Read next(sst::Record& record) override {
    if (row_ == rows_) return Read::end;
    record.arrival = sst::now();
    if (row_ % piece_rows_ == 0) read_piece();
    const hsize_t row = row_++ % piece_rows_;
    const auto at = [&](int column) {
      const Array& array = arrays_[places_[column].first];
      return array.piece[row * array.width + places_[column].second];
    };
    if (time_) record.time = times_.empty() ? fmt::format("{}", at(*time_)) : times_[row];
    record.values.resize(chosen_.size());
    std::ranges::transform(chosen_, record.values.begin(), at);
    return Read::row;
  }

 private:
  static constexpr hsize_t kPieceValues = 1 << 18;

  struct Array {
    std::string path;
    hsize_t width;
    bool is_text;
    bool is_time = false;  ///< Read as text, since a double cannot hold nanoseconds since 1970.
    std::vector<double> piece = {};
  };

  [[nodiscard]] std::vector<std::string> find_arrays(const SeriesSource& source) const {
    const std::string start = source.dataset.value_or("/");
    if (file_.holds_numbers(start)) return {start};
    std::vector<std::string> paths;
    try {
      paths = file_.open(start).children();
    } catch (const hdf5::Error&) {
      throw InputError("{}: --dataset {}: there is no such group, or array of numbers", name_,
                       start);
    }
    for (std::string& path : paths) path.insert(0, start + '/');
    std::vector<std::string> left_out;
    const auto is_no_series = [&](const std::string& path, const std::string& name) {
      if (file_.holds_text(path)) {
        return file_.shape(path).size() != 1 ||
               !(source.time ? *source.time == name : detail::is_time_name(name));
      }
      return !file_.holds_numbers(path) || file_.shape(path).empty();
    };
    std::erase_if(paths, [&](const std::string& path) {
      const std::string name = path.substr(path.rfind('/') + 1);
      if (!is_no_series(path, name)) return false;
      left_out.push_back(name);
      return true;
    });
    if (paths.empty()) {
      throw InputError("{}: {} holds no array of numbers; name one with --dataset", name_, start);
    }
    if (!left_out.empty() && source.streams.empty() && source.warn) {
      const detail::ColumnUses uses(left_out);
      source.warn(fmt::format("{}: left out, as no arrays of numbers: {}", name_,
                              uses.list(uses.left_out())));
    }
    std::ranges::sort(paths);
    return paths;
  }

  void add_array(const SeriesSource& source, const std::string& path,
                 std::vector<std::string>& names) {
    const std::string name = path.substr(path.rfind('/') + 1);
    const std::vector<hsize_t> shape = file_.shape(path);
    if (shape.empty() || shape.size() > 2 || (!arrays_.empty() && shape[0] != rows_)) {
      throw InputError(
          "{}: {} has the shape ({}); give vectors, or matrices with a column for each stream, all "
          "of one length, or name one with --dataset",
          name_, excerpt(name), fmt::join(shape, ", "));
    }
    rows_ = shape[0];
    const hsize_t width = shape.size() == 2 ? shape[1] : 1;
    // One more column may yet be the time.
    const hsize_t columns = std::max<hsize_t>(width, names.size() + width);
    if (columns > sst::kMostStreams + 1) detail::require_stream_count(source, columns);
    for (hsize_t k = 0; k < width; ++k) {
      names.push_back(width == 1 ? name : fmt::format("{}{}", name, k + 1));
      places_.emplace_back(arrays_.size(), k);
    }
    arrays_.push_back({path, width, file_.holds_text(path)});
  }

  void read_piece() {
    for (Array& array : arrays_) {
      const hsize_t rows = std::min(piece_rows_, rows_ - row_);
      array.piece.resize(rows * array.width);
      try {
        if (array.is_time) times_ = file_.read_as_text(array.path, row_, rows);
        if (!array.is_text) file_.read_slice<double>(array.path, row_, array.piece);
      } catch (const hdf5::Error& error) {
        throw InputError("{}: cannot read it from row {}: {}", name_, row_, error.what());
      }
    }
  }

  std::string name_;
  hdf5::Group file_;
  std::vector<Array> arrays_;
  std::vector<std::pair<std::size_t, hsize_t>> places_;  ///< Each column's array, and place in it.
  std::optional<int> time_;
  std::vector<std::string> times_;  ///< Of the piece, unless they are reals.
  std::vector<int> chosen_;
  hsize_t rows_ = 0;
  hsize_t piece_rows_ = 1;
  hsize_t row_ = 0;
};

}  // namespace

std::unique_ptr<SeriesReader> SeriesReader::open(const SeriesSource& source) {
  if (!is_log(source.path)) {
    if (source.dataset) source.warn("--dataset has no effect on text");
    return detail::open_text_series(source);
  }
  if (!source.keys.empty()) source.warn("--key has no effect on HDF5");
  try {
    return std::make_unique<Hdf5Series>(source);
  } catch (const hdf5::Error& error) {
    throw InputError("{}: cannot read it as HDF5: {}", source.path.string(), error.what());
  }
}

void write_hdf5_series(const std::filesystem::path& path, std::vector<double> values, int streams) {
  const std::vector<hsize_t> shape{values.size() / streams, static_cast<hsize_t>(streams)};
  const hdf5::Array<double> array{std::move(values), shape};
  replace_file(path, [&](const std::filesystem::path& draft) {
    hdf5::Group::create_file(
        draft, [&](const hdf5::Group& root) { root.write(hdf5::Kind::dataset, "value", array); });
  });
}

int find_column(const SeriesSource& source, const std::vector<std::string>& names,
                const char* option, const std::string& wanted) {
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) found = std::ranges::find(names, fold_name(wanted), fold_name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  const std::optional<Number> number = parse_number(wanted);
  const auto* const place = number ? std::get_if<std::int64_t>(&*number) : nullptr;
  if (place != nullptr && *place >= 1 && *place <= std::ssize(names)) {
    return static_cast<int>(*place - 1);
  }
  throw InputError("{}: --{} {}: there is no such column; give a name such as {}, or 1 to {}",
                   source.path.string(), option, excerpt(wanted),
                   excerpt(names.empty() ? "" : names.back()), names.size());
}

std::optional<int> detail::find_time(const std::vector<std::string>& names, int leading) {
  if (leading >= 0 && is_time_name(names[leading])) return leading;
  const auto hint = [](std::string_view name) {
    const std::string_view symbol = trim(name.substr(0, name.find_first_of("([")));
    return symbol == "T" || symbol == "Ts" ? 0 : time_hint(name);
  };
  const auto best = std::ranges::max_element(names, {}, hint);
  return hint(*best) > 0 ? std::optional(static_cast<int>(best - names.begin())) : std::nullopt;
}

void detail::require_stream_count(const SeriesSource& source, std::size_t count) {
  if (count <= sst::kMostStreams) return;
  throw InputError("{}: {} columns of numbers, but the limit is {} streams; is each stream a row?",
                   source.path.string(), count, sst::kMostStreams);
}

}  // namespace qapx::io
