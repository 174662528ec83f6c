#include "twinpu/ascend_tools/toolchain.h"

#include <algorithm>
#include <array>

#include "twinpu/base/arithmetic.h"
#include "twinpu/base/error.h"
#include "twinpu/base/log.h"

namespace twinpu::ascend {
namespace {

using toolchain::take;

constexpr std::string_view kLanguage = "Ascend C";

bool has(toolchain::Arguments& arguments, std::string_view flag) {
  return !take(arguments, flag).empty();
}

// Those of --npu-arch, or else the chips of the products that --npu-soc names.
std::vector<std::string> take_chips(toolchain::Arguments& arguments) {
  std::vector<std::string> chips = take(arguments, "--npu-arch", true);
  const std::vector<std::string> products = take(arguments, "--npu-soc", true);
  if (!chips.empty()) return chips;
  for (const std::string& product : products)
    chips.emplace_back(chip::find_product(product, kLanguage).name);
  return chips;
}

// What Ascend C's own functions and the stack of vector functions keep of the UB.
void free_reserved_ub(toolchain::Target& target, bool of_api, bool of_stack) {
  const bool has_stack = target.chip->arch == 3510;
  const unsigned kib = (of_api ? (has_stack ? 2 : 8) : 0) + (of_stack && has_stack ? 6 : 0);
  target.unreserved = kib * kKiB;
  if (kib > 0) target.macros.push_back(fmt::format("TWINPU_UNRESERVED={}", kib));
}

toolchain::Target take_flags(toolchain::Arguments& arguments) {
  toolchain::refuse(arguments, {"-lib", "--cce-build-static-lib"});
  take(arguments, "--cce-simd-vf-fusion");  // it tunes the card's code, and changes no result
  take(arguments, "--sanitizer");           // every kernel has its checks
  if (has(arguments, "--cce-res-usage")) {
    log(LogLevel::kWarning, "--cce-res-usage prints nothing, since no code is made for the card",
        "bisheng");
  }
  const bool is_simt = has(arguments, "--enable-simt");
  const bool frees_api_ub = has(arguments, "--cce-disable-asc-reserved-ubuf");
  const bool frees_stack_ub = has(arguments, "--cce-disable-vf-stack-reserved-ubuf");
  const bool is_relocatable = has(arguments, "-dc");
  if (is_relocatable && std::ranges::any_of(arguments, [](const std::string& argument) {
        return argument.ends_with(".asc") || argument.starts_with("-x");
      }))
    arguments.emplace_back("-c");
  bool syncs = true;
  for (const std::string& value : take(arguments, "--cce-auto-sync")) {
    if (!value.empty() && value != "on" && value != "off")
      throw Error(Status::kInvalidValue, "unknown --cce-auto-sync '{}'; choose on or off", value);
    syncs = value != "off";
  }

  std::string mode = "npu";
  for (std::string& value : take(arguments, "--run-mode", true)) {
    if (value != "npu" && value != "cpu" && value != "sim") {
      throw Error(Status::kInvalidValue, "unknown --run-mode '{}'; choose npu, cpu or sim", value);
    }
    mode = std::move(value);
  }

  toolchain::Target target{toolchain::choose_chip(kLanguage, take_chips(arguments))};
  target.launches_by_name = has(arguments, "--twinpu-launch-by-name");  // from aclrtc
  if (target.chip == nullptr) return target;
  // In cpu mode the vendor builds host and device code as one.
  (mode == "cpu" ? target.macros : target.device_macros)
      .push_back(fmt::format("__NPU_ARCH__={}", target.chip->arch));
  if (mode == "cpu") target.macros.emplace_back("ASCENDC_CPU_DEBUG=1");
  if (is_simt && target.chip->arch != 3510)
    throw Error(Status::kInvalidValue, "--enable-simt is not available on {}", target.chip->name);
  if (is_simt) target.macros.emplace_back("TWINPU_ENABLE_SIMT=1");
  if (is_relocatable) target.macros.emplace_back("TWINPU_RELOCATABLE=1");
  free_reserved_ub(target, frees_api_ub, frees_stack_ub);
  if (!syncs) target.macros.emplace_back("TWINPU_NO_AUTO_SYNC=1");
  return target;
}

constexpr auto kQualifiers =
    std::to_array<std::string_view>({"__gm__", "__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__",
                                     "__biasbuf__", "__fbuf__", "__ssbuf__"});
constexpr auto kApiPrefixes = std::to_array<std::string_view>(
    {"AscendC",     "acl",          "ACL_",        "asc_",       "ascendc_",     "fp4x2_",
     "fp8_",        "hifloat8_t",   "int4b_t",     "kernel_",    "tiling/",      "lib/",
     "c_api/",      "simt_api/",    "tensor_api/", "basic_api/", "utils/debug/", "register/",
     "GET_TILING_", "COPY_TILING_", "TILING_KEY_"});

constexpr toolchain::Toolchain kToolchain{
    .language = kLanguage,
    .compiler = "bisheng",
    .extension = ".asc",
    .x_name = "asc",
    .home = "cann",
    .home_variable = "ASCEND_HOME_PATH",
    .chip_flag = "--npu-arch",
    .prelude = "twinpu_ascend/prelude.h",
    .library = "ascendcl",
    .flag_help =
        "  --npu-arch=CHIP          a chip from `twinpu chips` (required)\n"
        "  --enable-simt            kernels are SIMT, and launches name their threads\n"
        "  -dc                      an object whose __aicore__ functions other files may share\n"
        "  --run-mode=npu|cpu|sim   all run on the virtual device; cpu defines ASCENDC_CPU_DEBUG\n",
    .memory_qualifiers = kQualifiers,
    .api_prefixes = kApiPrefixes,
    .has_dynamic_arrays = true,
    .take_flags = take_flags,
};

}  // namespace

const toolchain::Toolchain& toolchain() { return kToolchain; }

}  // namespace twinpu::ascend
