#include "twinpu/bang_tools/toolchain.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "twinpu/base/arithmetic.h"
#include "twinpu/base/error.h"
#include "twinpu/base/log.h"
#include "twinpu/base/settings.h"

namespace twinpu::bang {
namespace {

using chip::Space;
using toolchain::take;

constexpr std::string_view kLanguage = "BANG C";
constexpr auto kOtherChips = std::to_array<std::string_view>(
    {"MLU220", "mtp_220", "tp_220", "tp_270", "tp_322", "mtp_322", "tp_520", "mtp_613", "mtp_617"});

// The vendor's compiler is Clang 11 with an `abs` of its own, so a build that passes -Werror there
// may have these.
constexpr auto kWarningsTheVendorLacks = std::to_array<std::string_view>(
    {"absolute-value", "array-parameter", "bitwise-instead-of-logical", "deprecated-builtins",
     "missing-designated-field-initializers", "null-pointer-subtraction",
     "single-bit-bitfield-constant-conversion", "unqualified-std-cast-call",
     "unused-but-set-parameter", "unused-but-set-variable", "vla-cxx-extension"});

// compute_30 stands for the chips numbered 3xx.
std::vector<std::string> chips_of(const std::string& generation) {
  std::vector<std::string> names;
  for (const chip::Chip& chip : chip::all()) {
    if (chip.language == kLanguage && generation == fmt::format("compute_{}0", chip.arch / 100)) {
      names.emplace_back(chip.name);
    }
  }
  if (!names.empty()) return names;
  throw Error(Status::kWrongChip,
              "unknown --bang-arch '{}'; twinpu has compute_20, compute_30, compute_50",
              generation);
}

// A fat binary runs on whichever of its chips the card has, so one of ours among them is enough.
std::vector<std::string> take_chips(toolchain::Arguments& arguments) {
  std::vector<std::string> names;
  std::vector<std::string> lacking;
  for (const std::string& name : take(arguments, "--bang-mlu-arch", true)) {
    const auto is_named = [&](const chip::Chip& chip) {
      return chip.name == name || chip.product == name;
    };
    if (const auto found = std::ranges::find_if(chip::all(), is_named);
        found != chip::all().end()) {
      names.emplace_back(found->name);
    } else {
      (std::ranges::count(kOtherChips, name) > 0 ? lacking : names).push_back(name);
    }
  }
  for (const std::string& generation : take(arguments, "--bang-arch", true)) {
    std::ranges::copy(chips_of(generation), std::back_inserter(names));
  }
  if (lacking.empty()) return names;
  const std::string problem =
      fmt::format("{} is not supported by twinpu", fmt::join(lacking, " or "));
  if (names.empty())
    throw Error(Status::kUnsupported, "{}; `twinpu chips` lists those that are", problem);
  log(LogLevel::kWarning, problem + ", so nothing is checked for it", "cncc");
  return names;
}

// These ask the vendor's tools for checks that twinpu always makes, or say where those tools are.
void take_tool_flags(toolchain::Arguments& arguments) {
  take(arguments, "--neuware-path", true);
  take(arguments, "--no-neuware-version-check");
  take(arguments, "-Xbang-cnas", true);
  for (const std::string& flag : take(arguments, "-mllvm", true)) {
    if (!flag.contains("-fmlu-") && flag != "-enable-mlisa-sanitizer")
      arguments.insert(arguments.end(), {"-mllvm", flag});
  }
}

toolchain::Target target_for(const chip::Chip& chip, const std::vector<std::string>& alignments) {
  unsigned banks = chip.memory(Space::kWeight).banks;
  for (const std::string& value : alignments) {
    if (value != "64" && value != std::to_string(chip.memory(Space::kWeight).banks)) {
      throw Error(Status::kInvalidValue, "{} does not have --wram-align {}", chip.name, value);
    }
    banks = std::stoul(value);
  }

  const auto size = [&](const char* name, Space space) {
    return fmt::format("__MLU_{}_SIZE__={}", name, chip.memory(space).bytes / kKiB);
  };
  return {&chip,
          {"__BANG__=1", size("NRAM", Space::kVector), size("WRAM", Space::kWeight),
           size("SRAM", Space::kShared)},
          {fmt::format("__BANG_ARCH__={}", chip.arch)},
          banks};
}

toolchain::Target take_flags(toolchain::Arguments& arguments) {
  toolchain::refuse(arguments, {"--bang-device-only", "--bang-host-only", "--bang-fatbin-only",
                                "--bang-stack-on-ldram", "-fbang-instrument-kernels"});
  take_tool_flags(arguments);
  // Programs that run on cards have `cnrtDim3_t dim = {count, 1, 1}` with an int.
  const bool names_standard = std::ranges::any_of(arguments, [](const std::string& argument) {
    return argument.starts_with("-std=") || argument.starts_with("--std");
  });
  if (!names_standard) arguments.emplace(arguments.begin(), "-Wno-c++11-narrowing");
  for (const std::string_view warning : kWarningsTheVendorLacks)
    arguments.insert(arguments.begin(), fmt::format("-Wno-error={}", warning));

  const std::vector<std::string> names = take_chips(arguments);
  const std::vector<std::string> alignments = take(arguments, "--wram-align", true);
  const chip::Chip* chosen = toolchain::choose_chip(kLanguage, names);
  toolchain::Target target =
      target_for(chosen != nullptr ? *chosen : chip::newest(kLanguage), alignments);
  for (const chip::Chip& chip : chip::all()) {
    if (&chip != target.chip && settings().chip.empty() && std::ranges::count(names, chip.name) > 0)
      target.others.push_back(target_for(chip, alignments));
  }
  return target;
}

constexpr auto kQualifiers =
    std::to_array<std::string_view>({"__nram__", "__wram__", "__mlu_shared__", "__ldram__"});
constexpr auto kApiPrefixes = std::to_array<std::string_view>(
    {"__bang_",   "__cn_",     "__mlu",    "__memcpy", "__memset", "__sync",   "__gather",
     "__scatter", "__nramset", "__float2", "__half2",  "__load_",  "__store_", "__is_",
     "cnrt",      "CNRT_",     "cnnl",     "cn_api",   "bang_",    "__vv_",    "vv_",
     "CN_",       "CNNL_",     "cncl",     "cndev",    "bang::"});

constexpr toolchain::Toolchain kToolchain{
    .language = kLanguage,
    .compiler = "cncc",
    .version = "4.5.1",
    .extension = ".mlu",
    .x_name = "bang",
    .home = "neuware",
    .home_variable = "NEUWARE_HOME",
    .chip_flag = "--bang-mlu-arch",
    .prelude = "twinpu_bang/prelude.h",
    .library = "cnrt",
    .flag_help =
        "  --bang-mlu-arch=CHIP    a chip from `twinpu chips` (default, and of several: the "
        "newest)\n"
        "  --bang-arch=compute_N0  the newest chip of that generation\n"
        "  --wram-align 16|64      the banks of WRAM, as #pragma bang walign sets\n",
    .memory_qualifiers = kQualifiers,
    .api_prefixes = kApiPrefixes,
    .pragma_namespace = "bang",
    .bank_pragma = "walign",
    .stack_space = Space::kVector,
    .tracks_scalar_code = true,
    .most_printed_values = 16,
    .take_flags = take_flags,
};

}  // namespace

const toolchain::Toolchain& toolchain() { return kToolchain; }

}  // namespace twinpu::bang
