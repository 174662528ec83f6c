#pragma once

// What kernels and the host library agree on.

#include "twinpu/isa/threads.h"

namespace twinpu::ascend {

// Places in isa::CoreState::ids.
enum Id : uint8_t { kBlockIdx, kBlockNum, kCoreType, kSubBlockIdx, kVectorsPerBlock, kCoreTypes };

// The values of g_coreType. Ored together, they are those of kCoreTypes.
enum Cores : uint8_t { kCubeCores = 1, kVectorCores = 2 };

// The bits of isa::Kernel::traits. The first six are in the order of KernelMetaType.
enum Trait : uint8_t {
  kOnlyVector = 1 << 0,
  kOnlyCube = 1 << 1,
  kMix01 = 1 << 2,
  kMix10 = 1 << 3,
  kMix11 = 1 << 4,
  kMix12 = 1 << 5,
  kUsesCube = 1 << 6,  // these two decide for a kernel that declares none of those
  kUsesVector = 1 << 7,
};

// The 4 bits from here on count the KB of reserved UB that the kernel may use.
constexpr int kUnreservedShift = 32;
constexpr uint64_t kIsSilent = 1ULL << 36;

// 0 for a ratio that no chip has.
constexpr uint16_t mix_trait(int cube, int vector) {
  if (cube == 0) return vector == 1 ? kMix01 : 0;
  return cube == 1 && vector >= 0 && vector <= 2 ? kMix10 << vector : 0;
}

struct Configuration {
  int64_t blocks;
  uint64_t dynamic_ub_bytes;
  void* stream;
  isa::Triple grid;  // these two replace `blocks` in a SIMT launch
  isa::Triple threads;
  bool is_simt;
  uint64_t usual_cores;  // a Trait, for a kernel that declares none
};

using Launch = isa::LaunchScope<Configuration>;

void submit(const isa::PendingLaunch& launch, const isa::Kernel& kernel, const void* arguments);

}  // namespace twinpu::ascend
