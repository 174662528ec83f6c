// The file that aclInit is given.

#include <fstream>
#include <nlohmann/json.hpp>

#include "state.h"

namespace twinpu::ascend {
namespace {

std::uint64_t size_in(const nlohmann::json& value, const std::string& key, std::uint64_t least) {
  constexpr std::uint64_t kMost = 64 * kMiB;
  if (value.is_number_unsigned() && value >= least && value <= kMost) return value;
  throw Error(Status::kInvalidValue, "{} is {}, outside [{}, {}]", key, value.dump(), least, kMost);
}

void read_sizes(const nlohmann::json& settings, Configured& result) {
  for (const auto& [key, value] : settings.items()) {
    if (key == "StackSize" && value.is_object()) {
      read_sizes(value, result);
    } else if (key == "simd_printf_fifo_size_per_core") {
      result.dump_bytes = size_in(value, key, kKiB);
    } else if (key == "simt_printf_fifo_size") {
      size_in(value, key, kMiB);  // here a thread's printing and its stacks have no such limits
    } else if (key == "simt_stack_size" || key == "simt_divergence_stack_size") {
      size_in(value, key, 0);
    } else {
      throw Error(Status::kUnsupported, "the setting '{}' is not supported by twinpu", key);
    }
  }
}

}  // namespace

Configured& configured() {
  static Configured instance;
  return instance;
}

Configured read_configuration(const char* path) {
  Configured result;
  if (path == nullptr || *path == '\0') return result;
  std::ifstream file(path);
  const auto settings = nlohmann::json::parse(file, nullptr, /*allow_exceptions=*/false);
  if (!settings.is_object())
    throw Error(Status::kInvalidValue, "cannot read a JSON object from '{}'", path);
  read_sizes(settings, result);
  return result;
}

}  // namespace twinpu::ascend
