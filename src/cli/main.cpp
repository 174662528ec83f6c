#include <CLI/CLI.hpp>
#include <algorithm>

#include "twinpu/base/log.h"
#include "twinpu/base/settings.h"
#include "twinpu/cli/commands.h"
#include "twinpu/cli/dialects.h"

namespace twinpu::cli {
namespace {

int dispatch(int argc, char** argv) {
  CLI::App app("twinpu runs BANG C and Ascend C programs with no card and no vendor SDK.",
               "twinpu");
  app.set_version_flag("--version", "twinpu " TWINPU_VERSION);
  app.require_subcommand(0, 1);

  RunOptions run;
  CLI::App* run_command = app.add_subcommand("run", "Compile (cached) and run a .mlu or .asc file");
  run_command->add_option("FILE", run.file, "The source")->required()->check(CLI::ExistingFile);
  run_command->add_option("--chip", run.chip, "A chip from `twinpu chips` (default: the newest)");
  run_command
      ->add_option("--timeout", run.seconds,
                   "Seconds for each kernel, after which its cores' places are reported")
      ->check(CLI::Range(1, 86400));
  run_command->allow_extras()->footer(
      "Other flags go to the compiler, and what follows -- goes to the program:\n"
      "  twinpu run add.mlu --chip mtp_372 -DTILE=4096 -- input.bin");

  TestOptions test{.jobs = settings().threads};
  CLI::App* test_command =
      app.add_subcommand("test", "Find, build and run every sample under a folder");
  test_command->add_option("DIR", test.folder, "The folder")
      ->required()
      ->check(CLI::ExistingDirectory);
  test_command
      ->add_option("--chip", test.chips, "Only these chips (default: those that each sample names)")
      ->delimiter(',')
      ->allow_extra_args(false);
  test_command->add_option("--mode", test.modes, "Run modes of CMake samples")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"npu", "cpu", "sim"}))
      ->capture_default_str();
  test_command->add_option("--timeout", test.seconds, "Seconds for each case")
      ->check(CLI::Range(1, 86400))
      ->capture_default_str();
  test_command->add_option("-j,--jobs", test.jobs, "Cases to run at once")
      ->check(CLI::Range(1, 1024))
      ->capture_default_str();
  test_command->add_option("--junit", test.junit, "Write the results to this file as JUnit XML");

  const CLI::App* env_command =
      app.add_subcommand("env", "Print the shell lines that make build scripts find twinpu");
  const CLI::App* chips_command = app.add_subcommand("chips", "List the chips");

  char** const end = argv + argc;
  char** dashes = end;
  if (argc > 1 && argv[1] == run_command->get_name()) {
    dashes = std::find(argv, end, std::string_view("--"));
    // With FILE first, the value of a compiler flag cannot be taken for it.
    char** const file = std::find_if(
        argv + 2, dashes, [](const char* word) { return word[0] != '-' && is_source(word); });
    if (file != dashes) std::rotate(argv + 2, file, file + 1);
  }
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  if (run_command->parsed()) {
    run.compiler_flags = run_command->remaining();
    if (dashes != end) run.program_arguments.assign(dashes + 1, end);
    return run_file(run);
  }
  if (test_command->parsed()) return test_samples(test);
  if (env_command->parsed()) return print_environment();
  if (chips_command->parsed()) return print_chips();
  std::cerr << app.help();
  return 2;
}

}  // namespace
}  // namespace twinpu::cli

int main(int argc, char** argv) {
  try {
    return twinpu::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    twinpu::log(twinpu::LogLevel::kError, error.what());
    return 1;
  }
}
