#pragma once

// The core's identity and memories, and what all of the API shares.

#include "twinpu/isa/listing.h"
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

template <bool kCondition, class A, class B>
struct Conditional {
  using type = twinpu::isa::Choose<kCondition, A, B>;
};

constexpr int32_t AIC = twinpu::ascend::kCubeCores;
constexpr int32_t AIV = twinpu::ascend::kVectorCores;

inline int64_t GetBlockNum() { return twinpu_core()->ids[twinpu::ascend::kBlockNum]; }
inline int64_t GetSubBlockIdx() { return twinpu_core()->ids[twinpu::ascend::kSubBlockIdx]; }
inline int64_t GetSubBlockNum() {
  const int64_t* const ids = twinpu_core()->ids;
  return ids[twinpu::ascend::kCoreType] == AIC ? 1 : ids[twinpu::ascend::kVectorsPerBlock];
}
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetBlockIdx() {
  return (twinpu_core()->ids[twinpu::ascend::kBlockIdx] * GetSubBlockNum()) + GetSubBlockIdx();
}

}  // namespace AscendC

namespace twinpu::ascend {

using namespace isa;

constexpr bool kIs3510 = TWINPU_ARCH == 3510;
constexpr uint32_t kBlock = AscendC::ONE_BLK_SIZE;
constexpr uint32_t kRepeat = AscendC::ONE_REPEAT_BYTE_SIZE;

constexpr TypeSet kHalfAndFloat = kTypes<half, float>;
constexpr TypeSet kBytes = kTypes<int8_t, uint8_t>;
constexpr TypeSet kCounterTypes = kTypes<uint32_t, uint64_t>;
constexpr TypeSet kLongs = kTypes<int64_t, uint64_t>;

// For the reference: stands for the types of a call that has no choice of them.
constexpr TypeSet kYes = 1U << kTypeCount;

constexpr TypeSet on_chips(TypeSet on_2201, TypeSet on_3510) { return kIs3510 ? on_3510 : on_2201; }

template <bool kAvailable>
void require() {
  if constexpr (!kAvailable) twinpu_reject("is not available on " TWINPU_CHIP_NAME);
}

template <class T, TypeSet kOn2201, TypeSet kOn3510>
void require() {
  require<contains<T>(on_chips(kOn2201, kOn3510))>();
}

constexpr uint64_t whole_blocks(uint64_t bytes) { return (bytes + kBlock - 1) / kBlock * kBlock; }

constexpr Space space_of(AscendC::TPosition position) {
  constexpr Space kByPosition[] = {
      Space::kGlobal,      Space::kMatrixCache, Space::kMatrixLeft,  Space::kMatrixCache,
      Space::kMatrixRight, Space::kMatrixCache, Space::kMatrixBias,  Space::kMatrixSum,
      Space::kGlobal,      Space::kVector,      Space::kVector,      Space::kVector,
      Space::kGlobal,      Space::kMatrixCache, Space::kMatrixScale, Space::kMatrixScale};
  return position < AscendC::TPosition::MAX ? kByPosition[static_cast<int>(position)]
                                            : Space::kGlobal;
}

constexpr AscendC::TPosition position_in(AscendC::Hardware memory) {
  using At = AscendC::TPosition;
  constexpr At kByMemory[] = {At::GM,  At::VECCALC, At::A1,        At::A2, At::B2,
                              At::CO1, At::C2,      At::C2PIPE2GM, At::MAX};
  return kByMemory[static_cast<int>(memory)];
}

inline int64_t id(Id which) { return twinpu_core()->ids[which]; }
inline bool is_cube_core() { return id(kCoreType) == kCubeCores; }

// Whether work for that kind of core is this core's. In a mixed kernel, the other kind skips it.
inline bool is_for_this_core(Cores cores) {
  if (id(kCoreType) == cores) return true;
  if ((id(kCoreTypes) & cores) == 0) {
    twinpu_stop(Kind::kLaunchShape,
                "needs a %s core, which this kernel does not have\ndeclare it %s",
                cores == kCubeCores ? "cube" : "vector",
                cores == kCubeCores ? "__cube__ or __mix__(1, 2)" : "__vector__ or __mix__(1, 2)");
  }
  return false;
}

// The same, for work that says which cores a plain __aicore__ kernel gets.
TWINPU_TRAIT(kUsesCube) inline bool does_cube_work() { return is_for_this_core(kCubeCores); }
TWINPU_TRAIT(kUsesVector) inline bool does_vector_work() { return is_for_this_core(kVectorCores); }

// The vendor's compiler orders work on tensors, but not on raw pointers or on a cube core.
inline Order order_for(const Pointer& on_chip) {
  return on_chip.buffer < kWholeMemory && on_chip.space == Space::kVector ? kUsualOrder
                                                                          : Order::kManual;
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

// Lists names, with spaces between them, with their pipe and their types on dav-2201 and dav-3510.
#define TWINPU_API(names, pipe, ...) TWINPU_LIST(names, pipe, "", on_chips(__VA_ARGS__))

TWINPU_SECTION("The core")
TWINPU_API(GetBlockNum GetBlockIdx GetSubBlockNum GetSubBlockIdx GetTaskRatio GetVecLen
               GetDataBlockSizeInBytes CeilDivision,
           "S", kYes, kYes)
