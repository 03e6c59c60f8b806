#include "qapx/io/graph/detail/binary.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <unistd.h>

#include "qapx/core/error.hpp"
#include "qapx/io/graph/detail/readers.hpp"
#include "qapx/io/graph/detail/words.hpp"
#include "qapx/io/log/detail/frames.hpp"
#include "qapx/io/log/run_log.hpp"

namespace qapx::io::detail {
namespace {

namespace fs = std::filesystem;
using hdf5::Group;
using hdf5::Kind;

constexpr const char* kVersionName = "qapx_graph_version";
constexpr std::int64_t kVersion = 1;
constexpr const char* kUndirected = "undirected";
constexpr const char* kFirstDeclared = "first_declared";
constexpr const char* kDeclared = "declared";
constexpr const char* kSources = "sources";
constexpr const char* kTargets = "targets";
constexpr const char* kWeights = "weights";
constexpr const char* kVertices = "vertices";
constexpr const char* kLabels = "labels";
constexpr const char* kPieces = "pieces";

constexpr std::size_t kChunkBytes = 1 << 20;
constexpr std::size_t kHeaderBytes = 256 << 10;
constexpr std::size_t kIndexBytes = 4 << 10;  // More than HDF5 adds to a chunk, on average.

/// Rows from `first` up to `last`.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  [[nodiscard]] std::uint64_t size() const { return last - std::min(first, last); }
  [[nodiscard]] Range within(Range other) const {
    return {std::max(first, other.first), std::min(last, other.last)};
  }
};

class BinaryInput {
 public:
  explicit BinaryInput(Part& part)
      : part_(part), name_(part.source.path.string()), root_(Group::open_file(part.source.path)) {}

  void read(int index, int parts) {
    read_header();
    const std::uint64_t edges = length(kSources);
    if (length(kTargets) != edges || (root_.has_child(kWeights) && length(kWeights) != edges)) {
      throw InputError("{}: sources, targets and weights differ in length", name_);
    }
    const auto share = [&](std::uint64_t count) {
      return Range{share_start(count, index, parts), share_start(count, index + 1, parts)};
    };
    edges_ = share(edges);
    vertices_ = share(length(kVertices));
    const double words = (part_.summary.weighted ? 3.0 : 2.0) * static_cast<double>(edges_.size());
    part_.require_room(sizeof(Id) * (words + static_cast<double>(vertices_.size())));
    part_.summary.entries = edges_.size();
    if (part_.summary.weighted) read_weights();
    if (length(kLabels) > 0) return read_pieces();
    part_.edges.sources = ids(kSources, edges_);
    part_.edges.targets = ids(kTargets, edges_);
    part_.edges.vertices = ids(kVertices, vertices_);
  }

 private:
  [[nodiscard]] std::uint64_t attribute(const char* name) const {
    if (!root_.has_attribute(name)) return 0;
    const auto values = root_.read<std::uint64_t>(Kind::attribute, name).values;
    if (values.size() != 1) throw InputError("{}: the attribute {} is not one number", name_, name);
    return values.front();
  }

  void read_header() {
    if (attribute(kVersionName) == 0 || !root_.has_child(kSources)) {
      throw InputError("{}: not a qapx graph: it lacks the attribute {} or the dataset {}", name_,
                       kVersionName, kSources);
    }
    require_known_version(name_, static_cast<std::int64_t>(attribute(kVersionName)), kVersion);
    part_.summary.undirected = attribute(kUndirected) != 0;
    part_.summary.first_declared = attribute(kFirstDeclared);
    part_.summary.declared = attribute(kDeclared);
    part_.offer_weights(root_.has_child(kWeights));
  }

  [[nodiscard]] std::uint64_t length(const char* name) const {
    if (!root_.has_child(name)) return 0;
    const std::vector<hsize_t> shape = root_.shape(name);
    if (shape.size() != 1) throw InputError("{}: the dataset {} is not a vector", name_, name);
    return shape.front();
  }

  template <class T>
  [[nodiscard]] std::vector<T> slice(const char* name, Range rows) const {
    if (rows.size() > std::vector<T>().max_size()) throw std::bad_alloc();
    std::vector<T> values(rows.size());
    root_.read_slice(name, rows.first, std::span(values));
    return values;
  }

  [[nodiscard]] std::vector<Id> ids(const char* name, Range rows) const {
    if (rows.size() == 0) return {};
    if (!root_.holds_integers(Kind::dataset, name)) {
      throw InputError("{}: the dataset {} does not hold integers", name_, name);
    }
    if (root_.is_signed(name)) {  // HDF5 would turn a negative id into 0.
      const std::vector<double> values = slice<double>(name, rows);
      const auto bad = std::ranges::find_if(values, [](double id) { return id < 0; });
      if (bad != values.end()) {
        throw InputError("{}: {}[{}] is {}; ids must be 0 or more", name_, name,
                         rows.first + (bad - values.begin()), *bad);
      }
    }
    return slice<Id>(name, rows);
  }

  void read_weights() {
    std::vector<double>& weights = part_.edges.weights = slice<double>(kWeights, edges_);
    if (const auto bad = std::ranges::find_if_not(weights, is_weight); bad != weights.end()) {
      throw InputError("{}: {}[{}] is {}; weights must be finite and 0 or more", name_, kWeights,
                       edges_.first + (bad - weights.begin()), *bad);
    }
  }

  void read_pieces() {
    using Ends = std::array<std::uint64_t, 3>;
    const std::vector<std::uint64_t> table = slice<std::uint64_t>(kPieces, {0, length(kPieces)});
    const Ends total{length(kSources), length(kVertices), length(kLabels)};
    Ends starts{};
    for (std::size_t k = 0; k + starts.size() <= table.size(); k += starts.size()) {
      const Ends ends{table[k], table[k + 1], table[k + 2]};
      if (!std::ranges::equal(starts, ends, std::less_equal()) ||
          !std::ranges::equal(ends, total, std::less_equal())) {
        throw hdf5::Error("the pieces are out of order");
      }
      read_piece(edges_.within({starts[0], ends[0]}), vertices_.within({starts[1], ends[1]}),
                 {starts[2], ends[2]});
      starts = ends;
    }
    if (starts != total) throw hdf5::Error("the pieces do not cover the graph");
  }

  void read_piece(Range edges, Range vertices, Range label_bytes) {
    if (edges.size() == 0 && vertices.size() == 0) return;
    part_.require_room(static_cast<double>(label_bytes.size()));
    const std::vector<std::uint8_t> bytes = slice<std::uint8_t>(kLabels, label_bytes);
    std::vector<std::string_view> labels;
    for (std::string_view rest(reinterpret_cast<const char*>(bytes.data()), bytes.size());
         !rest.empty();) {
      labels.push_back(rest.substr(0, rest.find('\0')));
      rest.remove_prefix(std::min(rest.size(), labels.back().size() + 1));
    }
    const auto copy = [&](const char* name, Range rows, Part::Column& column) {
      for (const Id id : ids(name, rows)) {
        if (labels.empty()) {
          part_.add(column, id);
        } else if (id < labels.size()) {
          part_.add(column, labels[id]);
        } else {
          throw hdf5::Error("an id has no label");
        }
      }
    };
    copy(kSources, edges, part_.edges.sources);
    copy(kTargets, edges, part_.edges.targets);
    copy(kVertices, vertices, part_.edges.vertices);
  }

  Part& part_;
  std::string name_;
  Group root_;
  Range edges_;
  Range vertices_;
};

}  // namespace

bool is_graph_hdf5(const fs::path& path) try {
  return Group::open_file(path).has_child(kSources);
} catch (const hdf5::Error&) {
  return false;
}

void read_hdf5(int index, int parts, Part& part) {
  const fs::path& path = part.source.path;
  if (::access(path.c_str(), R_OK) != 0) {
    throw InputError("{}: cannot read it: {}", path.string(), std::strerror(errno));
  }
  if (!is_log(path)) throw InputError("{}: this is not a plain HDF5 file", path.string());
  try {
    BinaryInput(part).read(index, parts);
  } catch (const hdf5::Error& error) {
    throw InputError("{}: the graph is damaged or cut off ({}); get the file again", path.string(),
                     error.what());
  }
}

BinaryOutput::BinaryOutput(const fs::path& path)
    : path_(path),
      draft_(path),
      sources_{kSources},
      targets_{kTargets},
      vertices_{kVertices},
      weights_{kWeights},
      labels_{kLabels},
      pieces_{kPieces} {
  require_writable(path);
  if (is_stream(path)) throw InputError("cannot write {}: HDF5 needs a plain file", path.string());
  // Creating the file empties it, so the room for its first bytes can only be tried out.
  reserve(kHeaderBytes);
  fs::remove(draft_.path());
  reserved_ = 0;
  root_.emplace(Group::create_on_disk(draft_.path()));
  reserve(kHeaderBytes);
}

/// Has the file system set `bytes` more aside, so that no write of HDF5's can fail.
void BinaryOutput::reserve(std::uint64_t bytes) {
  const int file = ::open(draft_.path().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) fail_to_write(path_);
  const int error =
      ::posix_fallocate(file, static_cast<off_t>(reserved_), static_cast<off_t>(bytes));
  reserved_ += bytes;
  ::close(file);
  errno = error;
  if (error != 0) fail_to_write(path_);
}

template <class T>
void BinaryOutput::flush(Column<T>& column) {
  // A last chunk takes its full size, unless it is the only one.
  const std::size_t bytes = std::min(kChunkBytes, column.size * sizeof(T));
  reserve(bytes + kIndexBytes);
  root_.value().extend<T>(column.name, column.waiting);
  column.waiting.clear();
}

template <class T>
void BinaryOutput::add(Column<T>& column, std::span<const T> values) {
  constexpr std::size_t kChunk = kChunkBytes / sizeof(T);
  while (!values.empty()) {
    const auto next = values.first(std::min(values.size(), kChunk - column.waiting.size()));
    column.waiting.insert(column.waiting.end(), next.begin(), next.end());
    column.size += next.size();
    values = values.subspan(next.size());
    if (column.waiting.size() == kChunk) flush(column);
  }
}

void BinaryOutput::append(const graph::EdgeList& piece) {
  add<Id>(sources_, piece.sources);
  add<Id>(targets_, piece.targets);
  add<double>(weights_, piece.weights);
  add<Id>(vertices_, piece.vertices);
  for (const std::string& label : piece.labels) {
    add(labels_, {reinterpret_cast<const std::uint8_t*>(label.c_str()), label.size() + 1});
  }
  add<std::uint64_t>(pieces_, std::array{sources_.size, vertices_.size, labels_.size});
}

void BinaryOutput::close(const graph::EdgeList& header) {
  flush(sources_);
  flush(targets_);
  if (header.weighted) flush(weights_);
  if (vertices_.size > 0) flush(vertices_);
  if (labels_.size > 0) {
    flush(labels_);
    flush(pieces_);
  }
  const Group& root = root_.value();
  root.write<std::int64_t>(Kind::attribute, kVersionName, {{kVersion}, {}});
  root.write<std::uint8_t>(Kind::attribute, kUndirected, {{header.undirected}, {}});
  root.write<Id>(Kind::attribute, kFirstDeclared, {{header.first_declared}, {}});
  root.write<Id>(Kind::attribute, kDeclared, {{header.declared}, {}});
  const std::uint64_t size = root.flush();
  root_.reset();
  fs::resize_file(draft_.path(), size);
  draft_.publish();
}

}  // namespace qapx::io::detail
