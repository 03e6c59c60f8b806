#include "qapx/io/text/detail/expat.hpp"

#include <algorithm>
#include <new>

#include <expat.h>
#include <fmt/core.h>

namespace qapx::io::detail {

std::optional<std::string_view> find_attribute(const char** attributes, std::string_view name) {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (name == pair[0]) return pair[1];
  }
  return std::nullopt;
}

/// An exception must not pass through the library's frames.
void Expat::guarded(void* self, const auto& call) {
  Expat& expat = *static_cast<Expat*>(self);
  try {
    if (!expat.failure_) call(expat.handlers_);
  } catch (...) {
    expat.failure_ = std::current_exception();
    XML_StopParser(expat.parser_.get(), XML_FALSE);
  }
}

Expat::Expat(Handlers handlers, const char* encoding)
    : handlers_(std::move(handlers)), parser_(XML_ParserCreate(encoding), XML_ParserFree) {
  if (!parser_) throw std::bad_alloc();
  XML_SetUserData(parser_.get(), this);
  XML_SetStartElementHandler(parser_.get(), [](void* self, const char* name, const char** pairs) {
    guarded(self, [&](const Handlers& on) { on.open(name, pairs); });
  });
  XML_SetEndElementHandler(parser_.get(), [](void* self, const char* name) {
    guarded(self, [&](const Handlers& on) { on.close(name); });
  });
  XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
    guarded(self, [&](const Handlers& on) { on.text({text, text + size}); });
  });
  XML_SetEntityDeclHandler(parser_.get(), [](void* self, auto...) {
    Expat& expat = *static_cast<Expat*>(self);
    expat.has_entity_ = true;
    XML_StopParser(expat.parser_.get(), XML_FALSE);
  });
}

std::optional<std::string> Expat::feed(std::string_view piece, bool last) {
  constexpr std::int64_t kLongestTag = 64 << 20;  // Expat holds a tag or a comment until it ends.
  fed_ += std::ssize(piece);
  const int size = static_cast<int>(piece.size());
  if (XML_Parse(parser_.get(), piece.data(), size, last ? 1 : 0) == XML_STATUS_OK) {
    parsed_ = std::max(parsed_, offset());
    if (last || fed_ - parsed_ <= kLongestTag) return std::nullopt;
    return fmt::format("a tag or a comment beyond the limit of {} MiB", kLongestTag >> 20);
  }
  if (failure_) std::rethrow_exception(failure_);
  if (has_entity_) return "entities are not read; write their text in their place";
  return fmt::format("this is not well-formed XML: {}",
                     XML_ErrorString(XML_GetErrorCode(parser_.get())));
}

std::uint64_t Expat::line() const { return XML_GetCurrentLineNumber(parser_.get()); }

std::int64_t Expat::offset() const { return XML_GetCurrentByteIndex(parser_.get()); }

}  // namespace qapx::io::detail
