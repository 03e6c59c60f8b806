#include "qapx/io/graph/graph_file.hpp"

#include <optional>
#include <stdexcept>
#include <tuple>

#include "qapx/io/graph/detail/binary.hpp"
#include "qapx/io/graph/detail/layout.hpp"
#include "qapx/io/text/text_output.hpp"

namespace qapx::io {
namespace {

using graph::EdgeList;

auto shared_fields(const EdgeList& piece) {
  return std::tie(piece.first_declared, piece.declared, piece.weighted, piece.undirected);
}

void write_header(const EdgeList& header, TextOutput& text) {
  text.put(fmt::format("{}{}\n", detail::kListMark, detail::kListVersion));
  if (header.undirected) text.put(fmt::format("{}\n", detail::kUndirectedMark));
  if (header.weighted) text.put(fmt::format("{}\n", detail::kWeightedMark));
  if (header.declared > 0) {
    text.put(
        fmt::format("{} {} {}\n", detail::kDeclaredMark, header.first_declared, header.declared));
  }
}

void write_rows(const EdgeList& piece, TextOutput& text) {
  const auto put_id = [&](graph::Id id) {
    if (piece.labels.empty()) return text.put_cell(id);
    text.put_cell(piece.labels.at(id));
  };
  for (const graph::Id vertex : piece.vertices) {
    text.put(detail::kVertexMark);
    put_id(vertex);
    text.put('\n');
  }
  for (std::size_t k = 0; k < piece.sources.size(); ++k) {
    put_id(piece.sources[k]);
    text.put('\t');
    put_id(piece.targets[k]);
    if (piece.weighted) {
      text.put('\t');
      text.put_cell(piece.weights[k]);
    }
    text.put('\n');
  }
}

}  // namespace

struct GraphWriter::State {
  std::unique_ptr<detail::BinaryOutput> binary;  ///< Set for HDF5.
  std::unique_ptr<TextOutput> text;              ///< Set for text.
  EdgeList header;
  bool started = false;
};

GraphWriter::GraphWriter(const std::filesystem::path& path) : state_(std::make_unique<State>()) {
  if (is_hdf5_name(path)) {
    state_->binary = std::make_unique<detail::BinaryOutput>(path);
  } else {
    state_->text = std::make_unique<TextOutput>(path);
  }
}

GraphWriter::~GraphWriter() = default;

void GraphWriter::append(const EdgeList& piece) {
  EdgeList& header = state_->header;
  if (!std::exchange(state_->started, true)) {
    std::tie(header.first_declared, header.declared, header.weighted, header.undirected) =
        shared_fields(piece);
    if (state_->text) write_header(header, *state_->text);
  }
  if (shared_fields(piece) != shared_fields(header) ||
      piece.targets.size() != piece.sources.size() ||
      piece.weights.size() != (piece.weighted ? piece.sources.size() : 0)) {
    throw std::invalid_argument("GraphWriter: a piece contradicts itself or the first piece");
  }
  if (state_->binary) return state_->binary->append(piece);
  write_rows(piece, *state_->text);
}

void GraphWriter::close() {
  if (!state_->started) append({});
  if (state_->binary) return state_->binary->close(state_->header);
  state_->text->close();
}

}  // namespace qapx::io
