#include "twinpu/ascend_tools/toolchain.h"

#include <array>

#include "twinpu/base/error.h"

namespace twinpu::ascend {
namespace {

using toolchain::take;

constexpr std::string_view kLanguage = "Ascend C";

toolchain::Target take_flags(toolchain::Arguments& arguments) {
  toolchain::refuse(arguments, {"--enable-simt", "-dc", "-lib", "--cce-build-static-lib",
                                "--npu-soc", "--sanitizer", "--cce-disable-asc-reserved-ubuf",
                                "--cce-disable-vf-stack-reserved-ubuf"});
  take(arguments, "--cce-simd-vf-fusion");  // it tunes the card's code, and changes no result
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

  toolchain::Target target{toolchain::choose_chip(kLanguage, take(arguments, "--npu-arch", true))};
  if (target.chip == nullptr) return target;
  // In cpu mode the vendor builds host and device code as one.
  (mode == "cpu" ? target.macros : target.device_macros)
      .push_back(fmt::format("__NPU_ARCH__={}", target.chip->arch));
  if (mode == "cpu") target.macros.emplace_back("ASCENDC_CPU_DEBUG=1");
  if (!syncs) target.macros.emplace_back("TWINPU_NO_AUTO_SYNC=1");
  return target;
}

constexpr auto kQualifiers =
    std::to_array<std::string_view>({"__gm__", "__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__",
                                     "__biasbuf__", "__fbuf__", "__ssbuf__"});
constexpr auto kApiPrefixes = std::to_array<std::string_view>(
    {"AscendC", "acl", "ACL_", "asc_", "ascendc_", "fp4x2_", "fp8_", "hifloat8_t", "int4b_t",
     "kernel_", "tiling/", "lib/", "c_api/", "simt_api/", "tensor_api/", "basic_api/",
     "utils/debug/", "register/"});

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
        "  --run-mode=npu|cpu|sim   all run on the virtual device; cpu defines ASCENDC_CPU_DEBUG\n",
    .memory_qualifiers = kQualifiers,
    .api_prefixes = kApiPrefixes,
    .take_flags = take_flags,
};

}  // namespace

const toolchain::Toolchain& toolchain() { return kToolchain; }

}  // namespace twinpu::ascend
