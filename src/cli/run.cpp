#include <llvm/ADT/STLExtras.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "twinpu/base/error.h"
#include "twinpu/cli/commands.h"
#include "twinpu/cli/compile_cache.h"
#include "twinpu/cli/dialects.h"
#include "twinpu/toolchain/response_files.h"

namespace twinpu::cli {
namespace {

// With @FILE expanded, so that the cache sees what is in it.
toolchain::Arguments compiler_flags(const RunOptions& options) {
  toolchain::Arguments flags = toolchain::expand_response_files(options.compiler_flags);
  for (const std::string& flag : flags) {
    if (flag.starts_with("-o") ||
        llvm::is_contained({"-c", "-S", "-E", "-M", "-MM", "-shared", "-fsyntax-only"}, flag)) {
      throw Error(Status::kInvalidValue, "twinpu run makes its own program, and cannot take {}",
                  flag);
    }
  }
  return flags;
}

}  // namespace

int run_file(const RunOptions& options) {
  const toolchain::Toolchain& toolchain = toolchain_for(options.file);
  std::vector<std::string> command = {toolchain::prefix() / "bin" / toolchain.compiler,
                                      options.file};
  toolchain::Arguments flags = compiler_flags(options);
  command.insert(command.end(), flags.begin(), flags.end());
  if (!options.chip.empty()) {
    // It overrides the vendor's flags, and any TWINPU_CHIP of the user's.
    setenv("TWINPU_CHIP", std::string(chip::find(options.chip, toolchain.language).name).c_str(),
           1);
  } else if (toolchain.take_flags(flags).chip == nullptr) {
    command.push_back(
        fmt::format("{}={}", toolchain.chip_flag, chip::newest(toolchain.language).name));
  }
  const auto program = build_cached(command);
  if (!program) return 1;

  if (options.seconds != 0) setenv("TWINPU_TIMEOUT", std::to_string(options.seconds).c_str(), 1);
  std::vector<std::string> arguments = options.program_arguments;
  arguments.insert(arguments.begin(), options.file.stem());
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& argument) { return argument.data(); });
  execv(program->c_str(), pointers.data());
  throw Error(Status::kInternal, "cannot run '{}': {}", program->string(), std::strerror(errno));
}

}  // namespace twinpu::cli
