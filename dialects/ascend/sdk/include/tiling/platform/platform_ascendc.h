#pragma once

// What host code can ask about the chip.

#include <cstdint>

#include "twinpu_ascend/workspace.h"

// NOLINTNEXTLINE(performance-enum-size): as wide as the vendor's
enum class NpuArch : uint32_t { DAV_2201 = 2201, DAV_3510 = 3510, DAV_RESV = 0xFFFF };

namespace twinpu::chip {
struct Chip;
}  // namespace twinpu::chip

namespace platform_ascendc {

enum class CoreMemType : uint8_t { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize : uint8_t { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion : uint8_t { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950 };

class PlatformAscendC {
 public:
  explicit PlatformAscendC(const twinpu::chip::Chip& chip) : chip_(&chip) {}

  [[nodiscard]] uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  [[nodiscard]] uint32_t GetCoreNumAic() const;
  [[nodiscard]] uint32_t GetCoreNumAiv() const;
  // These chips have no vector cores apart from their AI cores.
  [[nodiscard]] static uint32_t GetCoreNumVector() { return 0; }
  [[nodiscard]] uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum,
                                           uint32_t aivCoreNum) const;
  [[nodiscard]] uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum,
                                          uint32_t aivCoreNum) const {
    return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
  }

  [[nodiscard]] SocVersion GetSocVersion() const;
  [[nodiscard]] NpuArch GetCurNpuArch() const;
  [[nodiscard]] uint32_t GetVecRegLen() const;

  // Each gives 0, with a message, for a memory that it has no figure for.
  void GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const;
  void GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const;
  void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192U << static_cast<int>(size); }

  [[nodiscard]] static uint32_t GetLibApiWorkSpaceSize() {
    return twinpu::ascend::kSystemWorkspaceBytes;
  }
  __attribute__((
      error("GetResGroupBarrierWorkSpaceSize is not supported by twinpu"))) static uint32_t
  GetResGroupBarrierWorkSpaceSize();
  __attribute__((error("GetResCubeGroupWorkSpaceSize is not supported by twinpu"))) static uint32_t
  GetResCubeGroupWorkSpaceSize();

 private:
  const twinpu::chip::Chip* chip_;
  uint32_t reserved_ = 0;
};

class PlatformAscendCManager {
 public:
  // The first call that succeeds chooses the chip: that of the named product, or else the device's.
  static PlatformAscendC* GetInstance(const char* customSocVersion = nullptr);
};

}  // namespace platform_ascendc
