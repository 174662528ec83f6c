#include "twinpu/base/settings.h"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>

namespace twinpu {
namespace {

struct Setting {
  const char* name;
  const char* expected;
  bool (*parse)(Settings&, const std::string&);
};

template <unsigned Settings::* kField, unsigned kMost>
bool parse_count(Settings& into, const std::string& text) {
  into.*kField = parse_unsigned(text).value_or(0);
  return into.*kField >= 1 && into.*kField <= kMost;
}

template <auto kField>
bool parse_text(Settings& into, const std::string& text) {
  into.*kField = text;
  return true;
}

bool parse_level(Settings& into, const std::string& text) {
  constexpr std::array<std::string_view, 4> kNames = {"debug", "warning", "error", "off"};
  const auto* found = std::ranges::find(kNames, text);
  if (found == kNames.end()) return false;
  into.log_level = static_cast<LogLevel>(found - kNames.begin());
  return true;
}

bool parse_check(Settings& into, const std::string& text) {
  into.check = text == "on";
  return into.check || text == "off";
}

bool parse_log_file(Settings& into, const std::string& text) {
  into.log_file = text;
  return std::ofstream(text, std::ios::app).good();
}

// It is read back and rewritten, so it cannot be a pipe or a terminal. It is not made here, since
// the compilers read the settings too.
bool parse_report(Settings& into, const std::string& text) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path path = fs::absolute(text, ignored);
  into.report_file = path;
  if (!fs::exists(path, ignored)) return access((path.parent_path() / ".").c_str(), W_OK) == 0;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), R_OK | W_OK) == 0;
}

constexpr std::array kTable = {
    Setting{"TWINPU_THREADS", "a number from 1 to 1024", parse_count<&Settings::threads, 1024>},
    Setting{"TWINPU_DEVICES", "a number from 1 to 64", parse_count<&Settings::devices, 64>},
    Setting{"TWINPU_CHIP", "a chip", parse_text<&Settings::chip>},
    Setting{"TWINPU_CACHE_DIR", "a folder", parse_text<&Settings::cache_dir>},
    Setting{"TWINPU_LOG_LEVEL", "debug, warning, error or off", parse_level},
    Setting{"TWINPU_LOG_FILE", "a file that can be written", parse_log_file},
    Setting{"TWINPU_CHECK", "on or off", parse_check},
    Setting{"TWINPU_REPORT", "a regular file that can be written", parse_report},
    Setting{"TWINPU_TIMEOUT", "seconds from 1 to 86400",
            parse_count<&Settings::timeout_seconds, 86400>},
};

Settings read_settings() {
  Settings result;
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  result.threads = std::max(1, CPU_COUNT(&allowed));
  result.cache_dir =
      environment("XDG_CACHE_HOME").value_or(environment("HOME").value_or(".") + "/.cache");
  result.cache_dir /= "twinpu";

  for (const Setting& setting : kTable) {
    const auto text = environment(setting.name);
    if (text && !text->empty() && !setting.parse(result, *text)) {
      fmt::print(stderr, "twinpu: error: {}='{}': expected {}\n", setting.name, *text,
                 setting.expected);
      std::_Exit(2);
    }
  }
  return result;
}

}  // namespace

const Settings& settings() {
  static const auto* const instance = new Settings(read_settings());
  return *instance;
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<unsigned> parse_unsigned(std::string_view text) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace twinpu
