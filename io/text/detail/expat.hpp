// Expat's parser of XML. It loads no DTD, and refuses one that declares entities.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct XML_ParserStruct;

namespace qapx::io::detail {

/// The value of `name` among an element's attributes, which are names and values in turn.
std::optional<std::string_view> find_attribute(const char** attributes, std::string_view name);

class Expat {
 public:
  /// They may throw, which ends the parsing.
  struct Handlers {
    std::function<void(const char* name, const char** attributes)> open;
    std::function<void(const char* name)> close;
    std::function<void(std::string_view text)> text;
  };

  /// Without an `encoding`, the document's declaration counts.
  explicit Expat(Handlers handlers, const char* encoding = nullptr);
  Expat(const Expat&) = delete;
  Expat& operator=(const Expat&) = delete;

  /// Parses a piece of less than 2 GiB, and returns what is wrong with the document, if anything.
  [[nodiscard]] std::optional<std::string> feed(std::string_view piece, bool last);

  /// The place of the present element or fault.
  [[nodiscard]] std::uint64_t line() const;
  [[nodiscard]] std::int64_t offset() const;

 private:
  static void guarded(void* self, const auto& call);

  Handlers handlers_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
  std::exception_ptr failure_;
  std::int64_t fed_ = 0;  ///< The bytes given to the parser so far.
  std::int64_t parsed_ = 0;
  bool has_entity_ = false;
};

}  // namespace qapx::io::detail
