// Pajek's networks, also within a project file.
#include <map>

#include "qapx/io/graph/detail/document.hpp"
#include "qapx/io/graph/detail/readers.hpp"
#include "qapx/io/graph/detail/words.hpp"
#include "qapx/io/text/detail/cell_kind.hpp"

namespace qapx::io::detail {
namespace {

/// "vertices" for the line "*Vertices 4", and nothing for a line that starts no section.
std::string pajek_section(const char* line) {
  const std::string_view word = Words(line).word();
  return word.starts_with('*') ? fold_name(word.substr(1, word.find(':') - 1)) : "";
}

class PajekReader {
 public:
  PajekReader(std::string_view text, Part& part)
      : at_(text.data()), end_(at_ + text.size()), part_(part), document_(part, "label") {}

  void read() {
    const char* const top = at_;
    skip_rows();  // Pajek ignores any title.
    while (pass_remarks()) {
      const char* const heading = std::exchange(at_, next_line(at_));
      read_section(pajek_section(heading), heading);
    }
    if (count_line_ == nullptr) throw BadLine(top, "Pajek's line '*Vertices N' is missing");
    if (has_values_) document_.set_default(value_key(), "1", top);
    document_.deliver(false);
  }

 private:
  struct Listed {
    std::optional<std::string> label;
    const char* place;
  };

  /// An edge has one unnamed value, which any name selects.
  [[nodiscard]] std::string value_key() const { return part_.source.weight.value_or("weight"); }

  /// Returns whether a line follows.
  bool pass_remarks() {
    while (at_ < end_ && is_remark(at_)) at_ = next_line(at_);
    return at_ < end_;
  }

  template <class Take>
  void each_row(const Take& take) {
    while (pass_remarks() && *skip_spaces(at_) != '*') {
      Words words(std::exchange(at_, next_line(at_)));
      take(words);
    }
  }

  void skip_rows() {
    each_row([](Words&) {});
  }

  void read_section(const std::string& name, const char* heading) {
    const bool undirected = name.starts_with("edges");
    if (name == "network" || (name == "vertices" && !in_appendix_)) {
      if (count_line_ != nullptr)
        throw BadLine(heading, "a second network starts here; give each a file of its own");
      in_appendix_ = false;
      name == "vertices" ? read_vertices(heading) : skip_rows();
    } else if (in_appendix_ || name == "partition" || name == "vector" || name == "cluster" ||
               name == "permutation" || name == "hierarchy") {
      in_appendix_ = true;
      skip_rows();
    } else if (count_line_ == nullptr) {
      throw BadLine(heading, "Pajek's line '*Vertices N' is missing above this one");
    } else if (name == "arcs" || name == "edges") {
      each_row([&](Words& words) { take_edge(words, undirected); });
    } else if (name == "arcslist" || name == "edgeslist") {
      each_row([&](Words& words) {
        for (const Id from = take_id(words); words.more();)
          add_edge(from, take_id(words), undirected, words.at());
      });
    } else if (name == "matrix") {
      read_matrix_section(heading);
    } else {
      throw BadLine(heading, "the section {} is not read", excerpt(line_at(heading)));
    }
  }

  Id take_id(Words& words) const {
    const Id id = words.whole("a vertex");
    if (id - 1 < count_) return id;
    throw BadLine(words.at(), "vertex {} is not from 1 to {}, as *Vertices declares", id, count_);
  }

  void read_vertices(const char* heading) {
    Words counts(count_line_ = heading);
    counts.word();
    count_ = counts.whole("the number of vertices");
    if (is_digit(*counts.at())) first_mode_ = counts.whole("the size of the first mode");
    if (first_mode_ > count_) throw BadLine(heading, "the first mode has more than all vertices");
    std::map<Id, Listed> listed;
    each_row([&](Words& words) {
      const Id id = take_id(words);
      const char* const place = words.at();
      std::string_view label = words.word();
      if (label.starts_with('"')) {
        const std::string_view rest = line_at(place).substr(1);
        if (rest.find('"') == rest.npos) throw BadLine(place, "a quote is not closed");
        label = trim(rest.substr(0, rest.find('"')));
      }
      Listed vertex{{}, place};
      if (document_.is_name_key("label")) vertex.label = label;
      if (!listed.emplace(id, std::move(vertex)).second)
        throw BadLine(place, "vertex {} has a line already; is *Arcs or *Edges missing?", id);
    });
    declare(listed);
  }

  /// Declares the vertices. Their labels are used as names only if every vertex has a line.
  void declare(std::map<Id, Listed>& listed) {
    if (listed.size() == count_) {
      for (auto& [id, vertex] : listed)
        document_.add_vertex(std::to_string(id), std::move(vertex.label), vertex.place);
    } else {
      const std::string cause =
          fmt::format("only {} of {} vertices have a line", listed.size(), count_);
      if (part_.source.vertex_id.value_or("id") != "id")
        throw BadLine(count_line_, "{}, so --vertex-id cannot name them", cause);
      if (!listed.empty() && !part_.source.vertex_id)
        part_.note(
            fmt::format("{}: {}, so all go by their ids", part_.source.path.string(), cause));
      part_.summary.first_declared = 1;
      part_.summary.declared = count_;
    }
  }

  void add_edge(Id from, Id to, bool undirected, const char* place) {
    document_.add_edge(std::to_string(from), std::to_string(to), undirected, place);
  }

  void add_value(std::string_view value, const char* place) {
    has_values_ = true;
    document_.add_attribute(value_key(), value, place);
  }

  /// Reads a line "[relation:] from to [value] [drawing options]".
  void take_edge(Words& words, bool undirected) {
    if (Words(words).word().ends_with(':')) words.word();
    const Id from = take_id(words);
    const Id to = take_id(words);
    const std::string_view value = words.word();
    if (value.find_first_of("0123456789+-.") == 0 || (!value.empty() && is_missing(value)))
      add_value(value, words.at());
    add_edge(from, to, undirected, words.at());
  }

  /// Reads a *Matrix section. That of a two-mode network may have rows for the first mode only, and
  /// columns for the second.
  void read_matrix_section(const char* heading) {
    Id width = 0;
    for (Words top(pass_remarks() ? at_ : heading); !top.word().empty();) ++width;
    const Id offset = width == count_ ? 0 : first_mode_;
    const Id rows = offset > 0 ? offset : count_;
    const Id columns = count_ - offset;
    Id row = 0;
    Id column = 0;
    each_row([&](Words& words) {
      while (words.more()) {
        if (row == rows || columns == 0)
          throw BadLine(words.at(), "the matrix has more than {} x {} values", rows, columns);
        const std::string_view value = words.word();
        const std::optional<Number> number = parse_number(value);
        if (!number) throw BadLine(words.at(), "the entry {}", why_not_a_number(value));
        if (to_double(*number) != 0) {
          add_value(value, words.at());
          add_edge(row + 1, offset + column + 1, offset > 0, words.at());
        }
        if (++column == columns) ++row, column = 0;
      }
    });
    if (row < rows && columns > 0) {
      throw BadLine(heading, "the matrix has fewer than {} x {} values; is it cut off?", rows,
                    columns);
    }
  }

  const char* at_;
  const char* end_;
  Part& part_;
  GraphDocument document_;
  const char* count_line_ = nullptr;
  Id count_ = 0;
  Id first_mode_ = 0;
  bool has_values_ = false;
  bool in_appendix_ = false;  ///< A partition or the like, which has a *Vertices of its own.
};

}  // namespace

bool is_pajek(std::string_view head) {
  constexpr int kMostLinesBefore = 8;
  int lines = 0;
  for (const char* at = head.data(); at < head.data() + head.size() && lines < kMostLinesBefore;
       at = next_line(at)) {
    if (is_remark(at)) continue;
    ++lines;
    const std::string name = pajek_section(at);
    if (name == "vertices" || name == "network" || name == "arcs" || name == "edges") return true;
  }
  return false;
}

void read_pajek(std::string_view text, Part& part) { PajekReader(text, part).read(); }

}  // namespace qapx::io::detail
