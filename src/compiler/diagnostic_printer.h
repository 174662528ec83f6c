#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Frontend/TextDiagnostic.h>

#include <optional>
#include <set>
#include <string>

#include "twinpu/compiler/rewriting_file_system.h"
#include "twinpu/toolchain/toolchain.h"

namespace twinpu::compiler {

// Prints as Clang does, but quotes the text from before the rewrite, says each thing once however
// often the file is parsed, and explains missing names that look like the vendor's.
class DiagnosticPrinter : public clang::DiagnosticConsumer {
 public:
  DiagnosticPrinter(const toolchain::Toolchain& toolchain, RewritingFileSystem& files,
                    clang::DiagnosticOptions& options)
      : toolchain_(toolchain), files_(files), options_(options) {}

  void BeginSourceFile(const clang::LangOptions& language,
                       const clang::Preprocessor* preprocessor) override;
  void EndSourceFile() override;
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& info) override;

 private:
  [[nodiscard]] clang::SourceLocation original(clang::SourceLocation location,
                                               const clang::SourceManager& sources) const;
  [[nodiscard]] std::string message_of(clang::DiagnosticsEngine::Level level,
                                       const clang::Diagnostic& info) const;

  const toolchain::Toolchain& toolchain_;
  RewritingFileSystem& files_;
  clang::DiagnosticOptions& options_;
  std::optional<clang::TextDiagnostic> text_;
  std::set<std::string> said_in_earlier_parses_;
  std::set<std::string> said_;
  bool is_repeat_ = false;
  bool last_was_mismatch_ = false;
};

}  // namespace twinpu::compiler
