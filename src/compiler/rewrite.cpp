#include "twinpu/compiler/rewrite.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <optional>

namespace twinpu::compiler {
namespace {

struct Token {
  std::string_view text;
  std::size_t offset = 0;
  bool is_name = false;
  std::size_t directive = 0;  // the same nonzero number for the tokens of one # line

  [[nodiscard]] std::size_t end() const { return offset + text.size(); }
  [[nodiscard]] bool only(char c) const {
    return !text.empty() && text.find_first_not_of(c) == std::string_view::npos;
  }
};

std::vector<Token> lex(const std::string& source) {
  clang::LangOptions options;
  options.CPlusPlus = options.CPlusPlus11 = options.CPlusPlus14 = options.CPlusPlus17 = 1;
  options.LineComment = options.RawStringLiterals = options.DollarIdents = 1;
  options.CUDA = 1;  // for <<< and >>>
  const char* const begin = source.c_str();
  clang::Lexer lexer({}, options, begin, begin, begin + source.size());

  std::vector<Token> tokens;
  std::size_t directive = 0;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    std::string_view text(lexer.getBufferLocation() - token.getLength(), token.getLength());
    // A line continuation right before a token counts as part of it.
    if (text.starts_with('\\'))
      text.remove_prefix(std::min(text.find_first_not_of("\\\r\n"), text.size() - 1));
    if (token.isAtStartOfLine()) directive = token.is(clang::tok::hash) ? tokens.size() + 1 : 0;
    tokens.push_back({text, static_cast<std::size_t>(text.data() - begin),
                      token.is(clang::tok::raw_identifier), directive});
  }
  return tokens;
}

// The second byte of a GBK character can be a backslash, which at the end of a // comment would
// swallow the next line.
void blank_false_continuations(std::string& text) {
  for (std::size_t slash = 1; (slash = text.find('\\', slash)) != std::string::npos; ++slash) {
    if (text[slash + 1] != '\n' && text[slash + 1] != '\r') continue;
    const std::size_t start = text.rfind('\n', slash) + 1;
    const std::string_view line(&text[start], slash - start);
    const auto* bytes = reinterpret_cast<const llvm::UTF8*>(line.data());
    if (!line.contains("//") || llvm::isLegalUTF8String(&bytes, bytes + line.size()) != 0) continue;
    std::size_t next = 0;
    while (next < line.size()) next += static_cast<unsigned char>(line[next]) > 0x80 ? 2 : 1;
    if (next > line.size()) text[slash] = ' ';
  }
}

class Rewriter {
 public:
  explicit Rewriter(const std::string& source) : tokens_(lex(source)), result_{source, {}} {}

  Rewritten run(std::span<const std::string_view> qualifiers) && {
    for (Index i = 0; i < std::ssize(tokens_); ++i) {
      const Token& token = tokens_[i];
      if (token.is_name && std::ranges::count(qualifiers, token.text) > 0 && qualifies_a_type(i)) {
        result_.text.replace(token.offset, token.text.size(), token.text.size(), ' ');
      }
    }
    for (Index i = 0; i < std::ssize(tokens_); ++i) {
      if (tokens_[i].text == "<<<" && at(i - 1).text != "operator") i = rewrite_launch(i);
    }
    return std::move(result_);
  }

 private:
  using Index = std::ptrdiff_t;

  [[nodiscard]] Token at(Index i) const {
    return i >= 0 && i < std::ssize(tokens_) ? tokens_[i] : Token{};
  }

  // From a parenthesis or bracket to its partner, in the direction of `step`; out of range if there
  // is none.
  [[nodiscard]] Index partner(Index i, Index step) const {
    for (Index depth = 0; !at(i).text.empty(); i += step) {
      if (at(i).text == "(" || at(i).text == "[") depth += step;
      if (at(i).text == ")" || at(i).text == "]") depth -= step;
      if (depth == 0) break;
    }
    return i;
  }

  // Likewise for the angle brackets of template arguments.
  [[nodiscard]] Index angle_partner(Index i, Index step) const {
    for (Index depth = 0; !at(i).text.empty() && at(i).text != ";"; i += step) {
      if (at(i).text == (step > 0 ? "(" : ")")) i = partner(i, step);
      if (at(i).text == "<") depth += step;
      if (at(i).only('>')) depth -= step * std::ssize(at(i).text);
      if (depth <= 0) break;
    }
    return i;
  }

  [[nodiscard]] bool qualifies_a_type(Index qualifier) const {
    if (at(qualifier - 2).text == "defined") return false;
    if (at(qualifier - 1).text == "=") return true;
    const std::size_t directive = at(qualifier).directive;
    if (directive != 0 && at(static_cast<Index>(directive)).text != "define") return false;
    if (at(qualifier - 1).text == "define") return false;

    Index i = qualifier + 1;
    for (; at(i).directive == directive; ++i) {
      const std::string_view text = at(i).text;
      if (text == "<") {
        i = angle_partner(i, 1);
      } else if (text == "(" && at(i + 1).text != "*" && at(i - 1).is_name) {
        i = partner(i, 1);  // of an attribute, decltype or a macro
      } else if (!at(i).is_name && text != "::" && text != "##") {
        break;
      }
    }
    if (at(i).directive != directive) return false;
    // `__nram__ T* p;` may be a variable that each core needs its own copy of.
    if (at(i).text == "*")
      return !at(i + 1).is_name ||
             !(at(i + 2).text == ";" || at(i + 2).text == "[" || at(i + 2).text == "=");
    return at(i).text == "&" || at(i).text == "&&" || at(i).text == "(" || at(i).text == ")" ||
           at(i).only('>');
  }

  [[nodiscard]] std::optional<Index> callee_start(Index last) const {
    if (at(last).text == ")") return partner(last, -1);
    for (Index i = last;; i -= 2) {
      if (at(i).only('>')) i = angle_partner(i, -1) - 1;
      while (at(i).text == "]") i = partner(i, -1) - 1;  // a table of kernels
      if (!at(i).is_name) return std::nullopt;
      if (at(i - 1).text == "template") --i;
      const std::string_view joint = at(i - 1).text;
      if (joint != "::" && joint != "##" && joint != "." && joint != "->") return i;
      const Token left = at(i - 2);
      const bool is_scope =
          left.only('>') || (left.is_name && left.text != "else" && left.text != "return");
      if (!is_scope) return i - 1;
    }
  }

  // Returns the last token that it used. What is not a whole launch is left for Clang to report.
  Index rewrite_launch(Index open) {
    Index close = open + 1;
    for (; !at(close).text.empty() && at(close).text != ";"; ++close) {
      if (at(close).text == "(") close = partner(close, 1);
      if (at(close).only('>') && at(close + 1).text == "(" &&
          result_.text.compare(at(close).end() - 3, 3, ">>>") == 0)
        break;
    }
    const std::optional<Index> callee = callee_start(open - 1);
    const Index last = partner(close + 1, 1);
    if (!callee || at(*callee).text.empty() || !at(close).only('>') || at(last).text != ")")
      return open;

    const std::size_t start = at(*callee).offset;
    std::string text = "($(";
    result_.moves.push_back({start, at(open).offset, text.size()});
    const auto append = [&](std::size_t from, std::size_t end, std::string_view suffix) {
      result_.moves.push_back({start + text.size(), from, end - from});
      text.append(result_.text, from, end - from).append(suffix);
    };
    append(at(open).end(), at(close).end() - 3, "),");
    append(start, at(open).offset, "");
    append(at(close).end(), at(last).end(), ")");
    result_.text.replace(start, text.size(), text);
    return last;
  }

  std::vector<Token> tokens_;
  Rewritten result_;
};

}  // namespace

std::optional<std::size_t> Rewritten::original_offset(std::size_t offset) const {
  const auto move =
      std::ranges::find_if(moves, [&](const Move& m) { return offset - m.to < m.size; });
  if (move == moves.end()) return std::nullopt;
  return move->from + (offset - move->to);
}

Rewritten rewrite(std::string_view source, std::span<const std::string_view> qualifiers) {
  std::string text(source);
  blank_false_continuations(text);
  const auto has = [&](std::string_view word) { return source.contains(word); };
  if (!has("<<<") && std::ranges::none_of(qualifiers, has)) return {std::move(text), {}};
  return Rewriter(text).run(qualifiers);
}

}  // namespace twinpu::compiler
