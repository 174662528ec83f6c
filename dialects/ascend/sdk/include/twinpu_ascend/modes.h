#pragma once

// A core's mode registers, which later instructions obey.

#include "twinpu_ascend/core.h"

namespace twinpu::ascend {

// Places in isa::CoreState::modes.
enum Family : uint8_t {
  kPipeState,
  kMutexState,
  kSharedModes,
  kVectorModes,
  kCopyModes,
  kAddressLists,
  kCubeModes,
  kTaskModes
};

// T names its Family, and all zeros is its state when a kernel starts.
template <class T>
T& state() {
  static_assert(sizeof(T) <= sizeof CoreState::modes[0] && T::kFamily < kModeSets);
  return *reinterpret_cast<T*>(twinpu_core()->modes[T::kFamily]);
}

// The CTRL register.
struct Control {
  static constexpr Family kFamily = kSharedModes;

  enum Bit : uint8_t {
    kAtomicType = 6,  // 3 bits
    kAtomicOp = 9,    // 2 bits
    kFp8IsHiFloat = 45,
    kFloatsOverflow = 48,
    kKeepsNan = 50,
    kIntegersSaturate = 53,
    kCastsWrap = 59,
    kOverridesCasts = 60,
  };
  static constexpr uint64_t kReset = 1ULL << kOverridesCasts;
  // ACL starts kernels in its Inf/NaN mode.
  static constexpr uint64_t kAtStart = kReset | (1ULL << kFloatsOverflow);

  [[nodiscard]] uint64_t get(int first, int count = 1) const {
    return ((flipped ^ kAtStart) >> first) & (~0ULL >> (64 - count));
  }
  void set(int first, int count, uint64_t value) {
    flipped ^= ((get(first, count) ^ value) & (~0ULL >> (64 - count))) << first;
  }

  // What a cast does with a value beyond its range, if kOverridesCasts is set.
  [[nodiscard]] Overflow overflow(Type to) const {
    if (is_integer(to)) return get(kCastsWrap) != 0 ? Overflow::kWrap : Overflow::kUsual;
    if (get(kFloatsOverflow) != 0 || size_of(to) > 2) return Overflow::kUsual;
    return get(kKeepsNan) != 0 && size_of(to) == 1 ? Overflow::kSaturateKeepingNan
                                                   : Overflow::kSaturate;
  }

  uint64_t flipped;
  uint8_t scalar_atomic_type;  // of SetStoreAtomicConfig
};

inline Control& control() { return state<Control>(); }

// By the value of Control::kAtomicType.
constexpr Type kAtomicTypes[] = {Type::kOther, Type::kFloat, Type::kHalf,     Type::kInt16,
                                 Type::kInt32, Type::kInt8,  Type::kBfloat16, Type::kOther};

// How stores to global memory combine with what is there. `type` is kOther if they replace it.
struct AtomicMode {
  Type type;
  OpId op;
};

inline AtomicMode atomic_mode() {
  constexpr OpId kOps[] = {kOpId<op::Add>, kOpId<op::Max>, kOpId<op::Min>, kOpId<op::Add>};
  return {kAtomicTypes[control().get(Control::kAtomicType, 3)],
          kOps[control().get(Control::kAtomicOp, 2)]};
}

// Puts all but the float overflow mode to their defaults.
inline void reset_modes() {
  const uint64_t overflows = control().get(Control::kFloatsOverflow);
  for (int family = kSharedModes; family <= kCubeModes; ++family)
    __builtin_memset(twinpu_core()->modes[family], 0, sizeof CoreState::modes[0]);
  control().set(Control::kFloatsOverflow, 1, overflows);
}

template <int kFirst, int kLast>
constexpr int control_width() {
  static_assert(kFirst >= 0 && kFirst <= kLast && kLast < 64, "these are not bits of CTRL");
  return kLast - kFirst + 1;
}

template <class T>
void set_atomic_type() {
  require<contains<T>(kFloatTypes | kTypes<int8_t, int16_t, int32_t>)>();
  uint64_t code = 0;
  while (code < 7 && kAtomicTypes[code] != type_of<T>()) ++code;
  control().set(Control::kAtomicType, 3, code);
}

template <class T>
void set_atomic(uint64_t operation) {
  set_atomic_type<T>();
  control().set(Control::kAtomicOp, 2, operation);
}

}  // namespace twinpu::ascend

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, CAST };

TWINPU_SECTION("Mode registers")
TWINPU_API(InitSocState GetCtrlSpr SetCtrlSpr, "S", kYes, kYes)
inline void InitSocState() { twinpu::ascend::reset_modes(); }

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr() {
  using namespace twinpu::ascend;
  return static_cast<int64_t>(control().get(startBit, control_width<startBit, endBit>()));
}

template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value) {
  using namespace twinpu::ascend;
  constexpr int kWidth = control_width<startBit, endBit>();
  constexpr uint64_t kWritable = kIs3510 ? 0x1825'2000'0000'07C0 : 1ULL << Control::kFloatsOverflow;
  require<((~0ULL >> (64 - kWidth) << startBit) & ~kWritable) == 0>();
  check_range("value", value, 0, static_cast<int64_t>(~0ULL >> (64 - kWidth)));
  control().set(startBit, kWidth, value);
}

TWINPU_API(ResetCtrlSpr, "S", 0, kYes)
template <int8_t startBit, int8_t endBit>
void ResetCtrlSpr() {
  using namespace twinpu::ascend;
  require<kIs3510 && (startBit > Control::kFp8IsHiFloat || endBit < Control::kFp8IsHiFloat)>();
  SetCtrlSpr<startBit, endBit>((Control::kReset >> startBit) & (~0ULL >> (63 - endBit + startBit)));
}

TWINPU_API(SetSaturationFlag GetSaturationFlag, "S", kYes, 0)
template <SaturationMode mode>
void SetSaturationFlag(bool enableSat) {
  using namespace twinpu::ascend;
  require<!kIs3510 && mode <= SaturationMode::CAST>();
  control().set(mode == SaturationMode::FLOAT ? Control::kFloatsOverflow : Control::kCastsWrap, 1,
                enableSat ? 0 : 1);
}

template <SaturationMode mode>
bool GetSaturationFlag() {
  using namespace twinpu::ascend;
  require<!kIs3510 && mode <= SaturationMode::CAST>();
  return control().get(mode == SaturationMode::FLOAT ? Control::kFloatsOverflow
                                                     : Control::kCastsWrap) == 0;
}

TWINPU_API(SetAtomicAdd SetAtomicMax SetAtomicMin SetAtomicType, "S",
           kFloatTypes | kTypes<int8_t, int16_t, int32_t>,
           kFloatTypes | kTypes<int8_t, int16_t, int32_t>)
template <class T>
void SetAtomicAdd() {
  twinpu::ascend::set_atomic<T>(0);
}
template <class T>
void SetAtomicMax() {
  twinpu::ascend::set_atomic<T>(1);
}
template <class T>
void SetAtomicMin() {
  twinpu::ascend::set_atomic<T>(2);
}
template <class T>
void SetAtomicType() {
  twinpu::ascend::set_atomic_type<T>();
}

TWINPU_API(DisableDmaAtomic SetAtomicNone, "S", kYes, kYes)
inline void DisableDmaAtomic() {
  twinpu::ascend::control().set(twinpu::ascend::Control::kAtomicType, 5, 0);
}
inline void SetAtomicNone() { DisableDmaAtomic(); }

enum class AtomicDtype : uint8_t {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum class AtomicOp : uint8_t { ATOMIC_SUM };

TWINPU_LIST(SetStoreAtomicConfig GetStoreAtomicConfig, "S",
            "a register that no documented instruction obeys", kYes)
template <AtomicDtype type, AtomicOp op>
void SetStoreAtomicConfig() {
  twinpu::ascend::control().scalar_atomic_type = static_cast<uint8_t>(type);
}

inline void GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp) {
  atomicType = twinpu::ascend::control().scalar_atomic_type;
  atomicOp = static_cast<uint16_t>(AtomicOp::ATOMIC_SUM);
}

}  // namespace AscendC
