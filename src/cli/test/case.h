#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "twinpu/cli/commands.h"

namespace twinpu::cli {

enum class Verdict : std::uint8_t {
  kPassed,
  kUnchecked,  // it ran to its end, but printed no verdict
  kSkipped,    // its project refuses this chip, at least in this scenario
  kUnsupported,
  kConfigureError,
  kCompileError,
  kScriptError,
  kKernelError,
  kWrongResult,
  kCrash,
  kBadExit,
  kTimeout,
};

std::string_view to_string(Verdict verdict);

struct Step {
  std::vector<std::string> command;
  Verdict on_failure;  // unless its output tells more
  bool gives_verdict = false;
};

// One program of a sample, in one scenario, mode and chip.
struct Case {
  std::filesystem::path folder;
  std::string sample;  // the folder, as it is shown
  std::string variant;
  std::filesystem::path working_folder;  // within the sample's
  std::vector<std::string> variables;    // NAME=VALUE
  std::vector<Step> steps;
  std::vector<std::string> shown_output;  // the lines that the README says it prints
};

struct Result {
  Verdict verdict = Verdict::kUnchecked;
  std::string detail;  // the line that tells most
  std::string output;
  double seconds = 0;

  [[nodiscard]] bool failed() const { return verdict > Verdict::kSkipped; }
};

// discover.cpp
std::vector<Case> discover(const TestOptions& options);

// execute.cpp: runs the case in a copy of its folder.
Result execute(const Case& test, unsigned seconds);

// judge.cpp: takes one step's exit status and output into account.
void judge(const Step& step, int status, const std::string& output, Result& result);
// judge.cpp: lets what the README shows settle a case with no verdict, or one meant to fail.
void compare_with_readme(const Case& test, Result& result);
// judge.cpp: the lines, each after a line break, that say where unfinished kernels were.
std::string places_of_cores(const std::string& output);

// junit.cpp
void write_junit(const std::filesystem::path& file, const std::vector<Case>& cases,
                 const std::vector<Result>& results);

}  // namespace twinpu::cli
