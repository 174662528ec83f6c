// Many samples exit with 0 after a mismatch, so what they print counts as much as how they end.

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <optional>
#include <regex>

#include "twinpu/base/error.h"
#include "twinpu/cli/test/case.h"

namespace twinpu::cli {
namespace {

struct Sign {
  Sign(Verdict meaning, const char* text)
      : verdict(meaning), pattern(text, std::regex::icase | std::regex::optimize) {}

  Verdict verdict;
  std::regex pattern;
};

using Lines = std::vector<std::string>;

// Without colours, and in overlapping pieces: the standard matcher recurses for each character.
Lines lines_of(const std::string& output) {
  constexpr std::size_t kPiece = 1000;
  constexpr std::size_t kOverlap = 100;
  static const std::regex kColour("\033\\[[0-9;]*m");
  Lines lines;
  for (llvm::StringRef rest : llvm::split(output, '\n')) {
    for (;; rest = rest.drop_front(kPiece - kOverlap)) {
      lines.push_back(std::regex_replace(rest.take_front(kPiece).trim().str(), kColour, ""));
      if (rest.size() <= kPiece) break;
    }
  }
  return lines;
}

// A compiler's warning may quote the very line that would print a verdict.
Lines without_warnings(const Lines& lines) {
  static const std::regex kWarning(R"((:\d+|^twinpu): (warning|note): |^In file included from )");
  static const std::regex kQuote(R"(^(\d+ )?\||^fix: )");
  Lines rest;
  bool in_warning = false;
  for (const std::string& line : lines) {
    in_warning =
        std::regex_search(line, kWarning) || (in_warning && std::regex_search(line, kQuote));
    if (!in_warning) rest.push_back(line);
  }
  return rest;
}

std::optional<std::string> find_line(const Lines& lines, const std::regex& pattern) {
  // "0 failed" and "mismatches: 0" are good news; "case 0 failed" and "mismatch: 0 != 1" are not.
  static const std::regex kNone(
      R"(((^|[,:;(\]]|passed|with|found) *0|\bno) (fail|mismatch|wrong|incorrect)\w*|)"
      R"((fail|mismatch|wrong|incorrect)\w*( \w+)? *[:=] *0(?= *($|[,;/()]|(out )?of |[a-z]+ *[:=])))",
      std::regex::icase);
  for (const std::string& line : lines) {
    if (std::regex_search(line, pattern) &&
        std::regex_search(std::regex_replace(line, kNone, ""), pattern))
      return line;
  }
  return std::nullopt;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr std::array kNames = {"passed",
                                 "ran, but printed no verdict",
                                 "skipped, as its project refuses this chip",
                                 "not supported by twinpu",
                                 "configure error",
                                 "compile error",
                                 "script error",
                                 "kernel error",
                                 "wrong result",
                                 "crash",
                                 "non-zero exit",
                                 "timeout"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string places_of_cores(const std::string& output) {
  std::string places;
  bool is_in_report = false;
  for (const std::string& line : lines_of(output)) {
    const bool is_note = line.contains(": note: ");
    const bool is_headline = line.ends_with(" [timeout]");
    is_in_report |= is_headline;
    if (is_headline || (is_in_report && is_note)) places += "\n      " + line;
  }
  return places;
}

void compare_with_readme(const Case& test, Result& result) {
  const Lines printed = lines_of(result.output);
  if (result.verdict == Verdict::kUnchecked) {
    static const std::regex kIncidental(R"(0x[0-9a-f]+|^\[AI[CV] Block \d+/\d+\] )");
    const auto plain = [](const std::string& line) {
      return std::regex_replace(line, kIncidental, "");
    };
    const auto is_printed = [&](const std::string& line) {
      return std::ranges::count(printed, plain(line), plain) > 0;
    };
    if (!test.shown_output.empty() && std::ranges::all_of(test.shown_output, is_printed))
      result.verdict = Verdict::kPassed;
  } else if (result.verdict == Verdict::kKernelError) {
    static const std::regex kShown("Assertion `(.*)' failed"), kError(": error: ");
    const auto is_meant = [&](const std::string& line) {
      return !std::regex_search(line, kError) ||
             std::ranges::any_of(test.shown_output, [&](const std::string& shown) {
               std::smatch match;
               return std::regex_search(shown, match, kShown) &&
                      line.contains(" failed: " + match.str(1) + " (kernel ");
             });
    };
    if (std::ranges::all_of(printed, is_meant)) result.verdict = Verdict::kPassed;
  }
}

void judge(const Step& step, int status, const std::string& output, Result& result) {
  static const std::array kCauses = {
      Sign(Verdict::kUnsupported, "not supported by twinpu"),
      Sign(Verdict::kKernelError, R"(: error: (.*\(kernel |.* \[[a-z][a-z-]*\]$))"),
      Sign(
          Verdict::kScriptError,
          R"(^(ModuleNotFound|Import|Syntax)Error|command not found|^\S+: line \d+: .*No such file)"),
      Sign(
          Verdict::kCompileError,
          R"(:\d+(:\d+)?: (fatal )?error: (?!\w+\(.* returned |\w+: )|^(ld\.lld|cncc|bisheng): error)"),
  };
  static const Sign kFailure(
      Verdict::kWrongResult,
      R"((\b|_)(fail(ed|ure|s)?|mismatch(es|ed)?|wrong|incorrect|not pass(ed)?)\b|\[error\]|)"
      "失败|(未|不|没有)(通过|成功)|不一致");
  static const Sign kSuccess(
      Verdict::kPassed, R"(^(?!.*\b(read|load|writ)\w*).*(\b(pass(ed)?|success)\b|通过|成功))");
  static const std::regex kAnyError("error", std::regex::icase);

  const Lines printed = without_warnings(lines_of(output));
  const auto is_shown = [&](const Sign& sign) {
    const auto line = find_line(printed, sign.pattern);
    if (line) result = {sign.verdict, *line, std::move(result.output)};
    return line.has_value();
  };
  if (status == 0) {
    if (!is_shown(kCauses[1]) && step.gives_verdict && !is_shown(kFailure)) is_shown(kSuccess);
    return;
  }
  for (const Sign& cause : kCauses) {
    if (is_shown(cause)) return;
  }
  if (step.on_failure == Verdict::kConfigureError) {
    static const std::regex kOwnError(R"(^CMake Error at CMakeLists.txt:\d+ \(message\):)");
    static const std::regex kChip(R"(\bdav-\d+)");
    const auto is_own = [](const std::string& line) { return std::regex_search(line, kOwnError); };
    if (const auto reason =
            find_line({std::ranges::find_if(printed, is_own), printed.end()}, kChip)) {
      result.verdict = Verdict::kSkipped;
      result.detail = *reason;
      return;
    }
  }
  if (status < 0 || (status > 128 && status < 128 + NSIG)) {
    result.verdict = Verdict::kCrash;
    result.detail = "ended by a signal";
  } else if (!step.gives_verdict || !is_shown(kFailure)) {
    result.verdict = step.on_failure;
    result.detail = find_line(printed, kAnyError).value_or(fmt::format("exit status {}", status));
  }
}

}  // namespace twinpu::cli
