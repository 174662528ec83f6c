#include "twinpu/compiler/driver.h"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/LangStandard.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Driver/Tool.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

#include <set>

#include "twinpu/base/error.h"
#include "twinpu/base/log.h"
#include "twinpu/compiler/device_link.h"
#include "twinpu/compiler/source_file.h"
#include "twinpu/toolchain/response_files.h"

namespace twinpu::compiler {
namespace {

namespace id = clang::options;
using toolchain::Arguments;
using toolchain::Toolchain;

// The command line in Clang's terms.
struct CommandLine {
  Arguments arguments;
  std::set<std::string> sources;  // those in the dialect
  bool names_a_cpu = false;
};

std::vector<const char*> pointers_to(const Arguments& arguments) {
  std::vector<const char*> pointers;
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  return pointers;
}

// Our headers need C++17.
bool is_too_old(llvm::StringRef standard) {
  const clang::LangStandard* known = clang::LangStandard::getLangStandardForName(standard);
  return known != nullptr && known->isCPlusPlus() && !known->isCPlusPlus17();
}

CommandLine translate(const Toolchain& toolchain, const Arguments& given) {
  const std::vector<const char*> pointers = pointers_to(given);
  unsigned missing_at = 0;
  unsigned missing = 0;
  const llvm::opt::InputArgList list = clang::getDriverOptTable().ParseArgs(
      pointers, missing_at, missing, llvm::opt::Visibility(id::ClangOption));
  if (missing > 0) throw Error(Status::kInvalidValue, "{} needs a value", given[missing_at]);
  if (!list.hasArg(id::OPT_INPUT)) {  // a question such as -v, or a mistake that Clang reports
    CommandLine line{given};
    line.arguments.insert(line.arguments.begin(), TWINPU_CLANG);
    return line;
  }
  // It would hand the preprocessed text to a plain Clang.
  if (list.hasArg(id::OPT_save_temps_EQ))
    throw Error(Status::kUnsupported, "-save-temps is not supported by twinpu");
  // Other sanitizers add calls to kernels before they are lowered.
  for (const std::string& name : list.getAllArgValues(id::OPT_fsanitize_EQ)) {
    if (!llvm::is_contained({"address", "leak", "thread"}, name))
      throw Error(Status::kUnsupported, "-fsanitize={} is not supported by twinpu", name);
  }
  const llvm::opt::Arg* debug = list.getLastArg(id::OPT_g_Group);
  const bool debugs = debug != nullptr && !debug->getOption().matches(id::OPT_g0);

  // Arithmetic is rounded as it is written, and kernels view one array as many types.
  CommandLine line{{TWINPU_CLANG, "--start-no-unused-arguments", "-fexcess-precision=16",
                    "-ffp-contract=off", "-fno-strict-aliasing", "-fsigned-char",
                    debugs ? "-O0" : "-O2", "--end-no-unused-arguments"}};
  line.names_a_cpu = list.hasArg(id::OPT_march_EQ, id::OPT_mcpu_EQ);
  std::string language = "none";
  for (const llvm::opt::Arg* argument : list) {
    const llvm::opt::Option& option = argument->getOption();
    if (option.matches(id::OPT_x)) {
      language = argument->getValue();
    } else if (option.matches(id::OPT_INPUT)) {
      const std::string file = argument->getValue();
      const bool in_dialect = language == toolchain.x_name ||
                              (language == "none" && file.ends_with(toolchain.extension));
      if (in_dialect && file == "-" && !list.hasArg(id::OPT_E))
        throw Error(Status::kUnsupported, "a source on standard input is not supported by twinpu");
      if (in_dialect) line.sources.insert(file);
      const std::string type = in_dialect                     ? "c++"
                               : language == toolchain.x_name ? "none"
                                                              : language;
      line.arguments.insert(line.arguments.end(), {"-x", type, file});
    } else if (option.matches(id::OPT_std_EQ) && is_too_old(argument->getValue())) {
      line.arguments.insert(line.arguments.end(), {"-Wno-register", "-Wno-dynamic-exception-spec"});
    } else if (!option.matches(id::OPT_flto_EQ)) {  // it would hide an object's device functions
      llvm::opt::ArgStringList rendered;
      argument->render(list, rendered);
      line.arguments.insert(line.arguments.end(), rendered.begin(), rendered.end());
    }
  }

  const std::string libraries = toolchain.home_path() / "lib64";
  const auto add = [&](std::initializer_list<std::string> more) {
    line.arguments.insert(line.arguments.end(), more);
  };
  // How the host would pass a vector register is no concern of a kernel's.
  add({"--start-no-unused-arguments", "-Wno-dollar-in-identifier-extension", "-Wno-psabi",
       "-isystem", toolchain.home_path() / "include", "-isystem", toolchain::prefix() / "include",
       "-fuse-ld=lld"});
  if (!list.hasArg(id::OPT_r)) {
    // Findings point into a library after dlclose.
    add({"-Wl,-z,nodelete", "--rtlib=compiler-rt", "--unwindlib=libgcc", "-L", libraries, "-rpath",
         libraries, "-l" + std::string(toolchain.library)});
  }
  add({"--end-no-unused-arguments"});
  return line;
}

// The static libraries that -l finds in the folders of -L.
std::vector<std::string> archives_in(const llvm::opt::ArgList& arguments) {
  std::vector<std::string> archives;
  for (const std::string& name : arguments.getAllArgValues(id::OPT_l)) {
    for (const std::string& folder : arguments.getAllArgValues(id::OPT_L)) {
      const std::string stem = folder + "/lib" + name;
      if (llvm::sys::fs::exists(stem + ".so")) break;
      if (!llvm::sys::fs::exists(stem + ".a")) continue;
      archives.push_back(stem + ".a");
      break;
    }
  }
  return archives;
}

// Gives a link the kernels that call into other files.
void add_linked_kernels(const Toolchain& toolchain, clang::driver::Compilation& compilation,
                        clang::driver::Command& link) {
  std::vector<std::string> files;
  for (const clang::driver::InputInfo& input : link.getInputInfos()) {
    if (input.isFilename()) files.emplace_back(input.getFilename());
  }
  llvm::append_range(files, archives_in(compilation.getArgs()));
  const auto temporary = [&](llvm::StringRef extension) {
    return compilation.addTempFile(compilation.getArgs().MakeArgString(
        compilation.getDriver().GetTemporaryPath("kernels", extension)));
  };
  llvm::opt::ArgStringList arguments = link.getArguments();
  for (const std::string& bitcode : link_kernels(toolchain, files)) {
    const char* const source = temporary("bc");
    const char* const object = temporary("o");
    if (llvm::sys::writeFileWithEncoding(source, bitcode) ||
        llvm::sys::ExecuteAndWait(TWINPU_CLANG, {TWINPU_CLANG, "-c", "-O2", "-fPIC",
                                                 "-ffp-contract=off", source, "-o", object}) != 0)
      throw Error(Status::kInternal, "cannot compile the linked kernels in {}", source);
    arguments.insert(llvm::find(arguments, llvm::StringRef(files.front())), object);
  }
  link.replaceArguments(arguments);
}

int run_jobs(const Options& options, const CommandLine& line) {
  clang::DiagnosticOptions diagnostic_options;
  clang::TextDiagnosticPrinter printer(llvm::errs(), diagnostic_options);
  printer.setPrefix(std::string(options.toolchain.compiler));
  clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), diagnostic_options, &printer,
                                  false);
  clang::driver::Driver driver(TWINPU_CLANG, llvm::sys::getDefaultTargetTriple(), engine);
  const std::unique_ptr<clang::driver::Compilation> compilation(
      driver.BuildCompilation(pointers_to(line.arguments)));
  if (!compilation || compilation->containsError() || engine.hasErrorOccurred()) return 1;
  if (compilation->getArgs().hasArg(id::OPT__HASH_HASH_HASH)) {
    compilation->getJobs().Print(llvm::errs(), "\n", /*Quote=*/true);
    return 0;
  }

  for (clang::driver::Command& job : compilation->getJobs()) {
    if (job.getCreator().isLinkJob()) add_linked_kernels(options.toolchain, *compilation, job);
    const llvm::opt::ArgStringList& arguments = job.getArguments();
    if (llvm::StringRef(arguments.front()) == "-cc1" && line.sources.contains(arguments.back())) {
      if (!compile_source_file(options, {arguments.data(), arguments.size()})) return 1;
    } else if (const clang::driver::Command* failed = nullptr;
               compilation->ExecuteCommand(job, failed) != 0) {
      return 1;
    }
  }
  return 0;
}

bool print_information(const Toolchain& toolchain, Arguments& arguments) {
  if (!toolchain::take(arguments, "--version").empty()) {
    fmt::print("{}{}{} (twinpu {}), {} on Clang {}\n", toolchain.compiler,
               toolchain.version.empty() ? "" : " v", toolchain.version, TWINPU_VERSION,
               toolchain.language, LLVM_VERSION_STRING);
    return true;
  }
  if (toolchain::take(arguments, "--help").empty() && toolchain::take(arguments, "-help").empty())
    return false;
  fmt::print(
      "Compiles {} for twinpu's virtual device.\n\nUsage: {} [flags] FILE{}...\n\n{}\nOther flags "
      "are Clang's: -o, -c, -shared, -O, -g, -I, -D, -l and so on.\n",
      toolchain.language, toolchain.compiler, toolchain.extension, toolchain.flag_help);
  return true;
}

}  // namespace

int drive(const Toolchain& toolchain, int argc, const char* const* argv) {
  try {
    Arguments arguments = toolchain::expand_response_files({argv + 1, argv + argc});
    toolchain::Target target = toolchain.take_flags(arguments);
    if (print_information(toolchain, arguments)) return 0;
    const CommandLine line = translate(toolchain, arguments);
    if (target.chip == nullptr && !line.sources.empty()) {
      throw Error(Status::kInvalidValue, "name a chip, as in {}={}", toolchain.chip_flag,
                  chip::newest(toolchain.language).name);
    }
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
    return run_jobs({toolchain, std::move(target), !line.names_a_cpu}, line);
  } catch (const std::exception& error) {
    log(LogLevel::kError, error.what(), toolchain.compiler);
    return 1;
  }
}

}  // namespace twinpu::compiler
