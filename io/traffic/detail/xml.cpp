#include "qapx/io/traffic/detail/xml.hpp"

#include "qapx/io/text/detail/expat.hpp"
#include "qapx/io/text/detail/packed.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

constexpr int kPiece = 1 << 18;
constexpr std::size_t kLongestText = 64 << 20;

class Parser {
 public:
  Parser(const std::string& file, const ElementVisitor& start, const ElementVisitor& end)
      : file_(file), start_(start), end_(end) {}

  /// An empty piece is the last.
  void feed(std::string_view piece) {
    if (const auto fault = expat_.feed(piece, piece.empty())) spot().fail("{}", *fault);
  }

  [[nodiscard]] Spot spot() const { return {file_, expat_.line()}; }

 private:
  void open(const char* name, const char** attributes) {
    text_.clear();
    start_({spot(), name, depth_++, attributes});
  }

  void close(const char* name) {
    end_({spot(), name, --depth_, nullptr, text_});
    text_.clear();
  }

  void add_text(std::string_view text) {
    text_ += text;
    if (text_.size() > kLongestText)
      spot().fail("text beyond the limit of {} MiB", kLongestText >> 20);
  }

  const std::string& file_;
  const ElementVisitor& start_;
  const ElementVisitor& end_;
  Expat expat_{{std::bind_front(&Parser::open, this), std::bind_front(&Parser::close, this),
                std::bind_front(&Parser::add_text, this)}};
  std::string text_;
  int depth_ = 0;
};

}  // namespace

std::optional<std::string_view> Element::optional(std::string_view attribute) const {
  return find_attribute(attributes, attribute);
}

std::string_view Element::operator[](std::string_view attribute) const {
  const auto value = optional(attribute);
  if (!value) fail("<{}> lacks the attribute '{}'", name, attribute);
  return *value;
}

void read_xml(const std::filesystem::path& path, const ElementVisitor& start,
              const ElementVisitor& end) {
  const std::string file = path.string();
  const GzipFile input = open_unpacked(path);
  Parser parser(file, start, end);
  std::string piece(kPiece, '\0');
  for (std::size_t size = 1; size > 0;) {
    size = read_unpacked(input.get(), piece, file);
    parser.feed({piece.data(), size});
  }
}

}  // namespace qapx::io::detail
