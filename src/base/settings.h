#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "twinpu/base/log.h"

namespace twinpu {

// Everything that users set through TWINPU_* environment variables.
struct Settings {
  unsigned threads = 1;
  unsigned devices = 4;
  std::string chip;
  std::filesystem::path cache_dir;
  LogLevel log_level = LogLevel::kWarning;
  std::string log_file;
  bool check = true;
  std::string report_file;       // absolute
  unsigned timeout_seconds = 0;  // for each kernel; 0 is none
};

// Reads the environment once. A bad value ends the process with a message that names it, since a
// program that ignores error codes must not run on with a setting other than the one asked for.
const Settings& settings();

std::optional<std::string> environment(const char* name);

std::optional<unsigned> parse_unsigned(std::string_view text);

}  // namespace twinpu
