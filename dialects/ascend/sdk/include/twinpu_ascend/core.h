#pragma once

// The core's identity and memories, and what all of the API shares.

#include "twinpu_ascend/prelude.h"

namespace AscendC {

enum class TPosition : uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

constexpr uint32_t ONE_BLK_SIZE = 32;
constexpr uint32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;

constexpr uint32_t GetVecLen() { return ONE_REPEAT_BYTE_SIZE; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr int32_t CeilDivision(int32_t value, int32_t divisor) {
  return divisor == 0 ? 0 : (value + divisor - 1) / divisor;
}
constexpr uint32_t DivCeil(uint32_t value, uint32_t divisor) {
  return (value + divisor - 1) / divisor;
}

template <class A, class B>
struct IsSameType {
  static constexpr bool value = __is_same(A, B);
};

inline int64_t GetBlockIdx() { return twinpu_core()->ids[twinpu::ascend::kBlockIdx]; }
inline int64_t GetBlockNum() { return twinpu_core()->ids[twinpu::ascend::kBlockNum]; }

// Every kernel has one vector core to a block.
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetSubBlockNum() { return 1; }
inline int64_t GetTaskRatio() { return 1; }

// Puts the mode registers to their defaults. No API of ours changes them yet, so they already are.
inline void InitSocState() {}

}  // namespace AscendC

namespace twinpu::ascend {

using namespace isa;

constexpr bool kIs3510 = TWINPU_ARCH == 3510;
constexpr uint32_t kBlock = AscendC::ONE_BLK_SIZE;
constexpr uint32_t kRepeat = AscendC::ONE_REPEAT_BYTE_SIZE;

constexpr TypeSet kHalfAndFloat = kTypes<half, float>;
constexpr TypeSet kBytes = kTypes<int8_t, uint8_t>;
constexpr TypeSet kLongs = kTypes<int64_t, uint64_t>;

template <bool kAvailable>
void require() {
  if constexpr (!kAvailable) twinpu_reject("is not available on " TWINPU_CHIP_NAME);
}

template <class T, TypeSet kOn2201, TypeSet kOn3510>
void require() {
  require<contains<T>(kIs3510 ? kOn3510 : kOn2201)>();
}

constexpr uint64_t whole_blocks(uint64_t bytes) { return (bytes + kBlock - 1) / kBlock * kBlock; }

constexpr bool is_in_ub(AscendC::TPosition position) {
  return position >= AscendC::TPosition::VECIN && position <= AscendC::TPosition::VECCALC;
}

template <bool kInUb>
void require_ub() {
  if constexpr (!kInUb) twinpu_reject("outside the UB is not supported by twinpu");
}

inline void check_range(const char* what, int64_t value, int64_t low, int64_t high) {
  if (value >= low && value <= high) return;
  twinpu_fault("is given %s = %lld, outside [%lld, %lld]", what, static_cast<long long>(value),
               static_cast<long long>(low), static_cast<long long>(high));
}

inline void check_whole_blocks(const char* what, uint32_t bytes) {
  if (bytes % kBlock != 0)
    twinpu_stop(Kind::kMisaligned, "is given %s = %u, which is not a multiple of %u bytes", what,
                bytes, kBlock);
}

}  // namespace twinpu::ascend
