#include "twinpu/compiler/diagnostic_printer.h"

#include <clang/Basic/SourceManager.h>

#include <algorithm>

namespace twinpu::compiler {
namespace {

using Level = clang::DiagnosticsEngine::Level;

// Clang words these in dozens of ways, all of which start like this.
bool is_about_a_missing_name(llvm::StringRef message) {
  for (const char* start : {"use of undeclared", "unknown type name", "no member named",
                            "no template named", "no type named"}) {
    if (message.starts_with(start)) return true;
  }
  return message.ends_with("file not found");
}

}  // namespace

void DiagnosticPrinter::BeginSourceFile(const clang::LangOptions& language,
                                        const clang::Preprocessor* preprocessor) {
  text_.emplace(llvm::errs(), language, options_, preprocessor);
}

void DiagnosticPrinter::EndSourceFile() {
  text_.reset();
  said_in_earlier_parses_.merge(said_);
}

void DiagnosticPrinter::HandleDiagnostic(Level level, const clang::Diagnostic& info) {
  DiagnosticConsumer::HandleDiagnostic(level, info);
  const std::string message = message_of(level, info);
  if (!text_ || info.getLocation().isInvalid()) {
    clang::TextDiagnostic::printDiagnosticLevel(llvm::errs(), level, options_.ShowColors);
    llvm::errs() << message << '\n';
    return;
  }

  const clang::SourceManager& sources = info.getSourceManager();
  if (level != Level::Note) {
    const std::string key = info.getLocation().printToString(sources) + message;
    is_repeat_ = said_in_earlier_parses_.contains(key);
    said_.insert(key);
  }
  if (is_repeat_) return;

  // Only the candidates show that a call with no match was meant for one of our headers.
  const bool is_ours = sources.getFilename(sources.getFileLoc(info.getLocation()))
                           .starts_with(toolchain_.home_path().native());
  const bool follows_mismatch =
      std::exchange(last_was_mismatch_, message.starts_with("no matching"));
  if (follows_mismatch && level == Level::Note && is_ours) {
    llvm::errs() << "note: if the vendor has this form, it is not supported by twinpu\n";
  }

  llvm::SmallVector<clang::CharSourceRange> ranges(info.getRanges());
  for (clang::CharSourceRange& range : ranges) {
    range.setBegin(original(range.getBegin(), sources));
    range.setEnd(original(range.getEnd(), sources));
  }
  const clang::FullSourceLoc location(original(info.getLocation(), sources), sources);
  clang::TextDiagnostic& text = *text_;
  files_.with_original_text([&] { text.emitDiagnostic(location, level, message, ranges, {}); });
}

clang::SourceLocation DiagnosticPrinter::original(clang::SourceLocation location,
                                                  const clang::SourceManager& sources) const {
  if (location.isInvalid()) return location;
  // A launch's configuration is the argument of a macro that the user did not write.
  const auto [file, offset] = sources.getDecomposedLoc(sources.getFileLoc(location));
  const Rewritten* rewritten = files_.rewritten(sources.getBufferData(file));
  const std::optional<std::size_t> before =
      rewritten != nullptr ? rewritten->original_offset(offset) : std::nullopt;
  return before ? sources.getComposedLoc(file, *before) : location;
}

std::string DiagnosticPrinter::message_of(Level level, const clang::Diagnostic& info) const {
  llvm::SmallString<128> message;
  info.FormatDiagnostic(message);
  const auto is_mentioned = [&](std::string_view prefix) {
    return message.str().contains("'" + std::string(prefix));
  };
  if (is_about_a_missing_name(message) &&
      std::ranges::any_of(toolchain_.api_prefixes, is_mentioned)) {
    message += " (if the vendor has it, it is not supported by twinpu)";
  }
  const llvm::StringRef flag =
      info.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(info.getID());
  if (level != Level::Note && !flag.empty()) message.append({" [-W", flag, "]"});
  return message.str().str();
}

}  // namespace twinpu::compiler
