#pragma once

// The subcommands. Each returns the exit status.

#include <filesystem>
#include <string>
#include <vector>

namespace twinpu::cli {

struct RunOptions {
  std::filesystem::path file;
  std::string chip;
  unsigned seconds = 0;  // 0 leaves TWINPU_TIMEOUT as it is
  std::vector<std::string> compiler_flags;
  std::vector<std::string> program_arguments;
};

struct TestOptions {
  std::filesystem::path folder;
  std::vector<std::string> chips;
  std::vector<std::string> modes = {"npu"};
  unsigned seconds = 300;
  unsigned jobs = 1;
  std::filesystem::path junit;
};

int run_file(const RunOptions& options);
int test_samples(const TestOptions& options);
int print_environment();
int print_chips();

}  // namespace twinpu::cli
