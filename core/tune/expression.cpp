#include "qapx/core/tune/expression.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "qapx/core/detail/text_hash.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/tune/detail/names.hpp"

namespace qapx::tune {
namespace {

constexpr std::size_t kLongestText = 2000;  ///< Bounds the depth of recursion.

struct Operation {
  std::string_view name;
  int rank;  ///< An operator's precedence, or a function's number of arguments.
  double (*apply)(double, double);
};

constexpr double both(double a, double b) { return a != 0 && b != 0; }
constexpr double either(double a, double b) { return a != 0 || b != 0; }

constexpr int kPower = 8;
// An operator comes before those that are its prefix.
constexpr std::array<Operation, 16> kOperators{{
    {"||", 1, either},
    {"or", 1, either},
    {"&&", 2, both},
    {"and", 2, both},
    {"==", 3, [](double a, double b) -> double { return a == b; }},
    {"!=", 3, [](double a, double b) -> double { return a != b; }},
    {"<=", 4, [](double a, double b) -> double { return a <= b; }},
    {">=", 4, [](double a, double b) -> double { return a >= b; }},
    {"<", 4, [](double a, double b) -> double { return a < b; }},
    {">", 4, [](double a, double b) -> double { return a > b; }},
    {"+", 5, [](double a, double b) { return a + b; }},
    {"-", 5, [](double a, double b) { return a - b; }},
    {"*", 6, [](double a, double b) { return a * b; }},
    {"/", 6, [](double a, double b) { return a / b; }},
    {"%", 6, [](double a, double b) { return std::fmod(a, b); }},
    {"^", kPower, [](double a, double b) { return std::pow(a, b); }},
}};

constexpr std::array<Operation, 9> kFunctions{{
    {"min", 2, [](double a, double b) { return std::min(a, b); }},
    {"max", 2, [](double a, double b) { return std::max(a, b); }},
    {"abs", 1, [](double a, double) { return std::abs(a); }},
    {"floor", 1, [](double a, double) { return std::floor(a); }},
    {"ceil", 1, [](double a, double) { return std::ceil(a); }},
    {"sqrt", 1, [](double a, double) { return std::sqrt(a); }},
    {"exp", 1, [](double a, double) { return std::exp(a); }},
    {"log", 1, [](double a, double) { return std::log(a); }},
    {"log2", 1, [](double a, double) { return std::log2(a); }},
}};

}  // namespace

double word_code(std::string_view word) {
  double number = 0;
  const auto parsed = std::from_chars(word.data(), word.data() + word.size(), number);
  if (parsed.ec == std::errc{} && parsed.ptr == word.data() + word.size() &&
      std::abs(number) < 1e15) {
    return number;
  }
  const std::uint64_t hash = qapx::detail::hash_text(0, word);
  return std::ldexp(static_cast<double>(hash >> 12 | std::uint64_t{1} << 52), 64);
}

/// Precedence climbing. Each member returns the node that it has added.
class Expression::Parser {
 public:
  std::string_view rest;
  std::span<const std::string> names;
  std::span<const std::string> words;
  std::vector<Node>& nodes;

  int whole() {
    const int root = choice();
    if (!at_end()) throw expected("an operator");
    return root;
  }

 private:
  bool at_end() {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
    return rest.empty();
  }

  bool take(std::string_view token) {
    if (at_end() || !rest.starts_with(token)) return false;
    const std::string_view after = rest.substr(token.size());
    if (detail::in_name(token.back()) && !after.empty() && detail::in_name(after.front()))
      return false;
    rest = after;
    return true;
  }

  void require(std::string_view token) {
    if (!take(token)) throw expected(fmt::format("'{}'", token));
  }

  InputError expected(std::string_view what) {
    if (at_end()) return InputError("the formula ends where {} should follow", what);
    return InputError("expected {} before '{}'", what, rest.substr(0, 20));
  }

  int add(const Node& node) {
    nodes.push_back(node);
    return static_cast<int>(nodes.size()) - 1;
  }

  int call(double (*function)(double, double), int first, int second) {
    return add({Kind::call, 0, function, first, second});
  }

  int choice() {
    const int condition = binary(1);
    if (!take("?")) return condition;
    const int first = choice();
    require(":");
    return add({Kind::choice, 0, nullptr, first, choice(), condition});
  }

  int binary(int least_rank) {
    for (int left = unary();;) {
      const Operation* found = nullptr;
      for (const Operation& operation : kOperators) {
        if (found == nullptr && operation.rank >= least_rank && take(operation.name)) {
          found = &operation;
        }
      }
      if (found == nullptr) return left;
      left = call(found->apply, left, binary(std::min(found->rank + 1, kPower)));
    }
  }

  int unary() {
    const auto invert = [](double a, double) -> double { return a == 0; };
    if (take("-")) return call([](double a, double) { return -a; }, binary(kPower), -1);
    if (take("!")) return call(invert, binary(kPower), -1);
    if (take("not")) return call(invert, binary(3), -1);  // As in Python, below comparisons.
    if (take("(")) {
      const int inner = choice();
      require(")");
      return inner;
    }
    if (take("\"")) return word('"');
    if (take("'")) return word('\'');
    if (at_end() || std::isalpha(static_cast<unsigned char>(rest[0])) != 0 || rest[0] == '_') {
      return named();
    }
    double value = 0;
    const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (parsed.ec != std::errc{}) throw expected("a value");
    rest.remove_prefix(parsed.ptr - rest.data());
    return add({Kind::constant, value});
  }

  int word(char quote) {
    const std::size_t end = rest.find(quote);
    if (end == std::string_view::npos) throw InputError("the quote is never closed");
    const std::string_view text = rest.substr(0, end);
    if (std::ranges::find(words, text) == words.end()) {
      throw InputError("no categorical parameter has the value \"{}\"", text);
    }
    rest.remove_prefix(end + 1);
    return add({Kind::constant, word_code(text)});
  }

  int named() {
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, detail::in_name));
    if (name.empty()) throw expected("a value");
    rest.remove_prefix(name.size());
    if (take("(")) {
      const auto* const function = std::ranges::find(kFunctions, name, &Operation::name);
      if (function == kFunctions.end()) throw InputError("there is no function '{}'", name);
      const int first = choice();
      if (function->rank == 2) require(",");
      const int second = function->rank == 2 ? choice() : -1;
      require(")");
      return call(function->apply, first, second);
    }
    const auto known = std::ranges::find(names, name);
    if (known == names.end()) {
      throw InputError("'{}' is not a name that this formula may use; a word needs quotes", name);
    }
    return add({Kind::variable, 0, nullptr, static_cast<int>(known - names.begin())});
  }
};

Expression::Expression(std::string_view text, std::span<const std::string> names,
                       std::span<const std::string> words) {
  if (text.size() > kLongestText) {
    throw InputError("a formula may have {} characters, not {}", kLongestText, text.size());
  }
  root_ = Parser{text, names, words, nodes_}.whole();
}

double Expression::evaluate(int node, std::span<const double> values) const {
  if (node < 0) return 0;
  const Node& at = nodes_[node];
  switch (at.kind) {
    case Kind::constant:
      return at.constant;
    case Kind::variable:
      return values[at.first];
    case Kind::choice:
      return evaluate(evaluate(at.condition, values) != 0 ? at.first : at.second, values);
    default:
      return at.function(evaluate(at.first, values), evaluate(at.second, values));
  }
}

}  // namespace qapx::tune
