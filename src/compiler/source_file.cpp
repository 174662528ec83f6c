#include "twinpu/compiler/source_file.h"

#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/Utils.h>
#include <clang/FrontendTool/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include "twinpu/base/error.h"
#include "twinpu/compiler/declarations.h"
#include "twinpu/compiler/diagnostic_printer.h"
#include "twinpu/compiler/host_watch.h"
#include "twinpu/compiler/lower.h"
#include "twinpu/compiler/preprocessor_watch.h"

namespace twinpu::compiler {
namespace {

class ParseAction : public clang::EmitLLVMOnlyAction {
 public:
  ParseAction(llvm::LLVMContext& context, PreprocessorWatch& watch,
              const toolchain::Toolchain& toolchain)
      : EmitLLVMOnlyAction(&context), watch_(watch), toolchain_(toolchain) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& instance,
                                                        llvm::StringRef file) override {
    watch_.attach(instance.getPreprocessor());
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(make_declaration_consumer(toolchain_.has_dynamic_arrays));
    consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(instance, file));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  PreprocessorWatch& watch_;
  const toolchain::Toolchain& toolchain_;
};

// Clang's own writes its file at the end of every parse.
class Dependencies : public clang::DependencyFileGenerator {
 public:
  using DependencyFileGenerator::DependencyFileGenerator;

  void finishedMainFile(clang::DiagnosticsEngine& /*engine*/) override {}
  void write(clang::DiagnosticsEngine& engine) {
    DependencyFileGenerator::finishedMainFile(engine);
  }
};

// Vendors parse a file once for the device and once for the host, with different macros. One parse
// serves as both unless the user's code asks about such a macro.
class SourceFile {
 public:
  SourceFile(const Options& options, const clang::CompilerInvocation& invocation)
      : options_(options),
        invocation_(invocation),
        files_(new RewritingFileSystem(options.toolchain.memory_qualifiers)),
        printer_(options.toolchain, *files_, invocation_.getDiagnosticOpts()),
        watch_(options, *files_) {
    context_.setDiscardValueNames(false);
    clang::PreprocessorOptions& preprocessor = invocation_.getPreprocessorOpts();
    preprocessor.Includes.emplace(preprocessor.Includes.begin(), options.toolchain.prelude);
    preprocessor.addMacroDef(fmt::format("TWINPU_ARCH={}", options.target.chip->arch));
    preprocessor.addMacroDef(fmt::format("TWINPU_CHIP_NAME=\"{}\"", options.target.chip->name));
    for (const std::string& macro : options.target.macros) preprocessor.addMacroDef(macro);
    // It would turn a kernel's printf and memcpy into host functions.
    preprocessor.addMacroUndef("_FORTIFY_SOURCE");

    clang::CodeGenOptions& code = invocation_.getCodeGenOpts();
    code.DiscardValueNames = 0;  // they name the on-chip variables
    code.ClearASTBeforeBackend = 0;
    code.DebugColumnInfo = 1;
    if (code.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
      code.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    // One list of dependencies covers both parses.
    if (std::string& file = invocation_.getDependencyOutputOpts().OutputFile; !file.empty()) {
      dependencies_ = std::make_shared<Dependencies>(invocation_.getDependencyOutputOpts());
      file.clear();
    }
  }

  bool compile() {
    switch (invocation_.getFrontendOpts().ProgramAction) {
      case clang::frontend::EmitObj:
        return generate(clang::Backend_EmitObj);
      case clang::frontend::EmitAssembly:
        return generate(clang::Backend_EmitAssembly);
      case clang::frontend::EmitLLVM:
        return generate(clang::Backend_EmitLL);
      case clang::frontend::EmitBC:
        return generate(clang::Backend_EmitBC);
      case clang::frontend::ParseSyntaxOnly:
        return parse_and_lower() != nullptr && write_dependencies();
      case clang::frontend::RunPreprocessorOnly:  // as for -M
        return leave_to_clang(/*for_device=*/true) && leave_to_clang(/*for_device=*/false) &&
               write_dependencies();
      default:
        return leave_to_clang(/*for_device=*/true) && write_dependencies();
    }
  }

 private:
  bool leave_to_clang(bool for_device) {
    return clang::ExecuteCompilerInvocation(&make_instance(for_device));
  }

  clang::CompilerInstance& make_instance(bool for_device) {
    auto invocation = std::make_shared<clang::CompilerInvocation>(invocation_);
    if (for_device) {
      for (const std::string& macro : options_.target.device_macros)
        invocation->getPreprocessorOpts().addMacroDef(macro);
    } else {
      invocation->getPreprocessorOpts().addMacroDef("TWINPU_HOST_VIEW");
      invocation->getFrontendOpts().SkipFunctionBodies = 1;  // as the declaration consumer says
      // The other parse has seen all the uses.
      invocation->getDiagnosticOpts().Warnings.emplace_back("no-unused");
    }
    clang::CompilerInstance& instance = instances_.emplace_back(std::move(invocation));
    instance.setVirtualFileSystem(files_);
    instance.createDiagnostics(&printer_, /*ShouldOwnClient=*/false);
    instance.createFileManager();
    instance.setVerboseOutputStream(llvm::nulls());
    if (dependencies_) instance.addDependencyCollector(dependencies_);
    return instance;
  }

  std::unique_ptr<llvm::Module> parse(bool for_device) {
    clang::CompilerInstance& instance = make_instance(for_device);
    instance.getCodeGenOpts().DisableLLVMPasses = 1;
    ParseAction action(context_, watch_, options_.toolchain);
    return instance.ExecuteAction(action) ? action.takeModule() : nullptr;
  }

  std::unique_ptr<llvm::Module> parse_and_lower() {
    std::unique_ptr<llvm::Module> device = parse(/*for_device=*/true);
    if (!device) return nullptr;
    llvm::Module& device_view = *device;
    std::unique_ptr<llvm::Module> host =
        watch_.views_differ() ? parse(/*for_device=*/false) : std::move(device);
    const bool optimise = invocation_.getCodeGenOpts().OptimizationLevel > 0;
    const LowerOptions options{options_, watch_.banks(), optimise};
    if (!host || !lower(*host, device_view, options)) return nullptr;
    invocation_.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
        [options](llvm::PassBuilder& passes) { watch_host_memory(passes, options); });
    return host;
  }

  bool generate(clang::BackendAction kind) {
    const std::unique_ptr<llvm::Module> module = parse_and_lower();
    if (!module) return false;

    clang::CompilerInstance& instance = instances_.back();
    llvm::SmallString<0> bytes;
    clang::emitBackendOutput(instance, invocation_.getCodeGenOpts(), module->getDataLayoutStr(),
                             module.get(), kind, files_,
                             std::make_unique<llvm::raw_svector_ostream>(bytes));
    if (instance.getDiagnostics().hasErrorOccurred() || context_.getDiagHandlerPtr()->HasErrors)
      return false;
    llvm::Error failure = llvm::writeToOutput(invocation_.getFrontendOpts().OutputFile,
                                              [&](llvm::raw_ostream& stream) {
                                                stream << bytes;
                                                return llvm::Error::success();
                                              });
    if (failure)
      throw Error(Status::kInternal, "cannot write {}", llvm::toString(std::move(failure)));
    return write_dependencies();
  }

  bool write_dependencies() {
    clang::DiagnosticsEngine& engine = instances_.back().getDiagnostics();
    if (dependencies_) dependencies_->write(engine);
    return !engine.hasErrorOccurred();
  }

  const Options& options_;
  clang::CompilerInvocation invocation_;
  llvm::IntrusiveRefCntPtr<RewritingFileSystem> files_;
  DiagnosticPrinter printer_;
  PreprocessorWatch watch_;
  std::shared_ptr<Dependencies> dependencies_;
  llvm::LLVMContext context_;
  std::list<clang::CompilerInstance> instances_;
};

bool compiles_for(const toolchain::Target& target, const Options& options,
                  clang::CompilerInvocation invocation) {
  clang::frontend::ActionKind& action = invocation.getFrontendOpts().ProgramAction;
  if (action == clang::frontend::PrintPreprocessedInput ||
      action == clang::frontend::RunPreprocessorOnly)
    return true;
  action = clang::frontend::ParseSyntaxOnly;
  invocation.getCodeGenOpts().OptimizationLevel = 0;
  invocation.getDependencyOutputOpts() = {};
  // The main target repeats them.
  invocation.getDiagnosticOpts().IgnoreWarnings |=
      llvm::is_contained(invocation.getDiagnosticOpts().Warnings, "error") ? 0 : 1;
  if (SourceFile({options.toolchain, target, false}, invocation).compile()) return true;
  llvm::errs() << "note: while compiling for " << target.chip->name << '\n';
  return false;
}

}  // namespace

bool compile_source_file(const Options& options, std::span<const char* const> cc1_arguments) {
  clang::CompilerInvocation invocation;
  clang::DiagnosticOptions diagnostic_options;
  const auto engine = clang::CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(),
                                                                 diagnostic_options);
  if (!clang::CompilerInvocation::CreateFromArgs(
          invocation, {cc1_arguments.data(), cc1_arguments.size()}, *engine)) {
    return false;
  }
  return llvm::all_of(options.target.others,
                      [&](const toolchain::Target& other) {
                        return compiles_for(other, options, invocation);
                      }) &&
         SourceFile(options, invocation).compile();
}

}  // namespace twinpu::compiler
