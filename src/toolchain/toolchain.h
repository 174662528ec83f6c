#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "twinpu/chip/chip.h"

namespace twinpu::toolchain {

using Arguments = std::vector<std::string>;

// What a vendor's own flags ask for.
struct Target {
  const chip::Chip* chip = nullptr;
  std::vector<std::string> macros;  // NAME=VALUE
  std::vector<std::string> device_macros;
  unsigned banks = 1;            // of the banked memory
  std::vector<Target> others;    // that the code must compile for too, though it will not run there
  std::uint64_t unreserved = 0;  // of a memory's reserved bytes, which the flags give to kernels
  bool launches_by_name = false;  // see isa::kArrayLaunchPrefix
};

// All that the compiler and the twinpu command know of a dialect.
struct Toolchain {
  std::string_view language;
  std::string_view compiler;
  std::string_view version;  // of the vendor's compiler, where builds ask for it
  std::string_view extension;
  std::string_view x_name;  // as in -x
  std::string_view home;    // the SDK's folder in the prefix
  std::string_view home_variable;
  std::string_view chip_flag;
  std::string_view prelude;  // included before every source
  std::string_view library;  // linked unasked
  std::string_view flag_help;
  std::span<const std::string_view> memory_qualifiers;
  std::span<const std::string_view> api_prefixes;  // of the vendor's names
  std::string_view pragma_namespace;
  std::string_view bank_pragma;
  std::optional<chip::Space> stack_space;  // where builtins find plain local variables
  bool tracks_scalar_code = false;         // plain loads and stores have isa::Order::kTracked
  unsigned most_printed_values = 0;        // if set, printf's format must also be a literal
  bool has_dynamic_arrays = false;         // a launch gives `extern T array[]` its size

  // Removes the vendor's flags, and leaves Clang's.
  Target (*take_flags)(Arguments& arguments);

  [[nodiscard]] std::filesystem::path home_path() const;
};

// The folder above the running program's.
const std::filesystem::path& prefix();

// Removes every `name`, `name=value` and, if `separate`, `name value`. Returns the values.
std::vector<std::string> take(Arguments& arguments, std::string_view name, bool separate = false);

void refuse(Arguments& arguments, std::initializer_list<std::string_view> names);

// TWINPU_CHIP if it is set, or else the newest of `names`, or else null.
const chip::Chip* choose_chip(std::string_view language, const std::vector<std::string>& names);

}  // namespace twinpu::toolchain
