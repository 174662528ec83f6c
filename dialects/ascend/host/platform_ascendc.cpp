#include "tiling/platform/platform_ascendc.h"

#include <array>

#include "state.h"
#include "twinpu/base/log.h"
#include "twinpu/runtime/process.h"

namespace platform_ascendc {
namespace {

using twinpu::chip::Space;

std::uint64_t no_figure(const char* function, CoreMemType type) {
  log(twinpu::LogLevel::kError,
      fmt::format("{} has no figure for the CoreMemType {}", function, static_cast<int>(type)));
  return 0;
}

}  // namespace

uint32_t PlatformAscendC::GetCoreNumAic() const {
  return chip_->clusters * chip_->matrix_cores_per_cluster;
}

uint32_t PlatformAscendC::GetCoreNumAiv() const { return chip_->vector_cores(); }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the vendor's signature
uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum,
                                            uint32_t aivCoreNum) const {
  if (aicCoreNum == 0 || aivCoreNum == 0) return sliceNum;
  return twinpu::ceil_div(sliceNum, std::max(aivCoreNum / aicCoreNum, 1U));
}

SocVersion PlatformAscendC::GetSocVersion() const {
  return GetCurNpuArch() == NpuArch::DAV_2201 ? SocVersion::ASCEND910B : SocVersion::ASCEND950;
}

NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(chip_->arch); }

uint32_t PlatformAscendC::GetVecRegLen() const {
  return GetCurNpuArch() == NpuArch::DAV_2201 ? 0 : chip_->rates.vector_bytes_per_cycle;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
  constexpr std::array kSpaces = {Space::kMatrixLeft,  Space::kMatrixRight, Space::kMatrixSum,
                                  Space::kMatrixCache, Space::kGlobal,      Space::kVector,
                                  Space::kGlobal,      Space::kMatrixScale, Space::kMatrixBias};
  if (memType >= CoreMemType::RESERVED) {
    size = no_figure(__func__, memType);
  } else if (memType == CoreMemType::L2) {
    size = chip_->rates.cache_bytes;
  } else {
    size = chip_->memory(kSpaces[static_cast<std::size_t>(memType)]).bytes;
  }
  if (memType != CoreMemType::UB) return;
  // As in ASC_UB_SIZE, dav-2201 counts what some of its builtins need.
  size = size + (GetCurNpuArch() == NpuArch::DAV_2201 ? 8 * twinpu::kKiB : 0) - reserved_;
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const {
  const twinpu::chip::Rates& rates = chip_->rates;
  const double all =
      memType == CoreMemType::L2 ? rates.cache_gb_per_second : rates.global_gb_per_second;
  bwSize = memType == CoreMemType::L2 || memType == CoreMemType::HBM
               ? static_cast<std::uint64_t>(all / rates.clock_ghz / GetCoreNumAic())
               : no_figure(__func__, memType);
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* customSocVersion) {
  PlatformAscendC* result = nullptr;
  twinpu::ascend::call(__func__, [&] {
    static PlatformAscendC instance(customSocVersion != nullptr
                                        ? twinpu::chip::find_product(customSocVersion, "Ascend C")
                                        : twinpu::runtime::program_chip("Ascend C"));
    result = &instance;
  });
  return result;
}

}  // namespace platform_ascendc
