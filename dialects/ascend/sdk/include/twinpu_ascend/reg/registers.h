#pragma once

// The registers of the Reg API. A register is too small for a call to the machine each time, so
// all of this API is inline code over Clang's vector types.

#include "twinpu/isa/probe.h"
#include "twinpu_ascend/modes.h"

namespace twinpu::ascend {

// The types that registers hold, by width.
constexpr TypeSet kRegB8 = kBytes | kSmallFloatTypes | kTypes<Int4x2>;
constexpr TypeSet kRegB16 = kTypes<int16_t, uint16_t, Half, Bfloat16>;
constexpr TypeSet kRegB32 = kTypes<int32_t, uint32_t, float, Complex<Half>>;
constexpr TypeSet kRegB64 = kLongs | kTypes<Complex<float>>;
constexpr TypeSet kRegUpToB32 = kRegB8 | kRegB16 | kRegB32;
constexpr TypeSet kRegAny = kRegUpToB32 | kRegB64;

}  // namespace twinpu::ascend

// Lists names that only dav-3510 has, with their types.
#define TWINPU_REG_API(names, ...) TWINPU_API(names, "V", 0, (__VA_ARGS__))

namespace twinpu::ascend::reg {

using namespace isa;
using ascend::Control, ascend::control, ascend::kBlock, ascend::kIs3510, ascend::state;
using ascend::kBytes, ascend::kHalfAndFloat, ascend::kLongs;
using ascend::kRegAny, ascend::kRegUpToB32;
using ascend::kRegB8, ascend::kRegB16, ascend::kRegB32, ascend::kRegB64;

constexpr int kRegisterBytes = AscendC::GetVecLen();

template <class T>
constexpr int kLanes = kRegisterBytes / sizeof(T);

// A register as unsigned integers of T's width.
template <class T>
using Words = Vec<Unsigned<sizeof(T)>, kLanes<T>>;

template <class T>
using Cell = Choose<contains<T>(kComplexTypes), Unsigned<sizeof(T)>, Stored<T>>;

template <bool kAvailable>
TWINPU_INLINE void require_reg_if() {
  require<kIs3510 && kAvailable>();
  if constexpr (kIs3510) twinpu_require_task();
}

template <class T, TypeSet kLegal = kRegAny>
TWINPU_INLINE void require_reg() {
  require_reg_if<contains<T>(kLegal)>();
}

// Lane i takes lane kFirst + i * kTimes / kPer.
template <int kFirst, int kTimes = 1, int kPer = 1>
struct Stepping {
  static constexpr int at(int lane) { return kFirst + (lane * kTimes / kPer); }
};

template <int kLast>
struct UpTo {
  static constexpr int at(int lane) { return lane < kLast ? lane : kLast; }
};

template <int kCount>
struct Cycling {
  static constexpr int at(int lane) { return lane % kCount; }
};

// Takes lanes in turn from two vectors of kCount.
template <int kCount, int kFirst = 0>
struct Alternating {
  static constexpr int at(int lane) { return kFirst + (lane / 2) + (lane % 2 * kCount); }
};

// kCount lanes, from the two vectors laid end to end.
template <int kCount, class Pick, class V>
TWINPU_INLINE auto pick(V low, V high = V{}) {
  return __builtin_bit_cast(Vec<LaneOf<V>, kCount>,
                            Lanes<kCount>::template shuffle<Pick>(low, high));
}

// The even lanes for a kParity of 0, and the odd ones for 1.
template <int kParity, class V>
TWINPU_INLINE auto every_other(V lanes) {
  return pick<kLanesOf<V> / 2, Stepping<kParity, 2>>(lanes);
}

template <class V>
TWINPU_INLINE auto interleaved(V even, V odd) {
  return pick<2 * kLanesOf<V>, Alternating<kLanesOf<V>>>(even, odd);
}

template <class V>
TWINPU_INLINE auto joined(V low, V high) {
  return pick<2 * kLanesOf<V>, Stepping<0>>(low, high);
}

// Cut short, or filled up with zeros.
template <int kCount, class V>
TWINPU_INLINE auto resized(V lanes) {
  return pick<kCount, UpTo<kLanesOf<V>>>(lanes);
}

// Tells registers apart for the checker, by the places of their declarations.
struct Declaration {
  uint32_t line;
  uint32_t column;
};

}  // namespace twinpu::ascend::reg

namespace AscendC::Reg {

struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1};
inline constexpr RegTrait RegTraitNumTwo{2};

enum class MaskMergeMode : uint8_t { UNKNOWN, MERGING, ZEROING };
enum class HighLowPart : uint8_t { LOWEST, HIGHEST };

// A pair of registers has the low halves of its elements in one, and the high halves in the other.
template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  static constexpr int REG_NUM = regTrait.REG_NUM;
  static constexpr int kCount = REG_NUM * twinpu::ascend::reg::kLanes<T>;
  static_assert(REG_NUM == 1 || sizeof(T) == 8 || __is_same(T, complex32),
                "RegTraitNumTwo is for complex32 and 64-bit types");
  using Lanes = twinpu::isa::Vec<twinpu::ascend::reg::Cell<T>, kCount>;
  using RegType =
      twinpu::isa::Choose<REG_NUM == 1, Lanes,
                          twinpu::ascend::reg::Words<twinpu::isa::Unsigned<sizeof(T) / REG_NUM>>>;

  TWINPU_INLINE RegTensor(twinpu::ascend::reg::Declaration place = {__builtin_LINE(),
                                                                    __builtin_COLUMN()})
      : name(((place.line << 6) + place.column) | 0x8000) {
    using namespace twinpu::ascend::reg;
    reg[0] = reg[REG_NUM - 1] = __builtin_bit_cast(RegType, splat<Words<uint32_t>>(kFreshPattern));
  }
  RegTensor(const RegTensor&) = default;
  template <class U>
  TWINPU_INLINE explicit RegTensor(const RegTensor<U, regTrait>& other) : name(other.name) {
    set(other.get());
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): plain data
  TWINPU_INLINE RegTensor& operator=(const RegTensor& other) {
    reg[0] = other.reg[0];
    reg[REG_NUM - 1] = other.reg[REG_NUM - 1];
    return *this;
  }

  [[nodiscard]] TWINPU_INLINE Lanes get() const {
    if constexpr (REG_NUM == 1) {
      return reg[0];
    } else {
      return __builtin_bit_cast(Lanes, twinpu::ascend::reg::interleaved(reg[0], reg[1]));
    }
  }

  // From the bits of any vector of its size.
  template <class V>
  TWINPU_INLINE void set(V bits) {
    using namespace twinpu::ascend::reg;
    if constexpr (REG_NUM == 1) {
      reg[0] = __builtin_bit_cast(RegType, bits);
    } else {
      const auto halves = __builtin_bit_cast(Vec<LaneOf<RegType>, 2 * kCount>, bits);
      reg[0] = every_other<0>(halves);
      reg[1] = every_other<1>(halves);
    }
  }

  RegType reg[REG_NUM];
  uint16_t name;
};

// One bit for each byte of a register, of which an element heeds its first. Each is held as a byte
// of 0 or 1, so that viewing the mask at any width costs nothing.
class MaskReg {
 public:
  using Bytes = twinpu::ascend::reg::Words<uint8_t>;
  template <int kCount>
  using Groups = twinpu::isa::Vec<twinpu::isa::Unsigned<sizeof(Bytes) / kCount>, kCount>;

  // From the lowest bit of each lane.
  template <class Condition>
  TWINPU_INLINE static MaskReg where(Condition condition) {
    using namespace twinpu::isa;
    return {__builtin_bit_cast(
        Bytes, __builtin_convertvector(condition, Groups<kLanesOf<Condition>>) & 1)};
  }

  template <int kCount>
  [[nodiscard]] TWINPU_INLINE auto active() const {
    return (__builtin_bit_cast(Groups<kCount>, bytes) & 1) != 0;
  }

  // The active lanes of `lanes`, and the others of `rest`.
  template <class V>
  [[nodiscard]] TWINPU_INLINE V choose(V lanes, V rest = V{}) const {
    return twinpu::isa::select(active<twinpu::isa::kLanesOf<V>>(), lanes, rest);
  }

  Bytes bytes{};
};

}  // namespace AscendC::Reg

namespace twinpu::ascend::reg {

using AscendC::Reg::HighLowPart, AscendC::Reg::MaskMergeMode, AscendC::Reg::MaskReg;
using AscendC::Reg::RegTensor;

template <class Register>
using ElementOf = typename Register::ActualT;

template <class Register, class Scalar>
TWINPU_INLINE typename Register::Lanes spread(Scalar value) {
  using T = ElementOf<Register>;
  return splat<typename Register::Lanes>(__builtin_bit_cast(Cell<T>, static_cast<T>(value)));
}

template <MaskMergeMode kMode>
constexpr void require_zeroing() {
  static_assert(kMode != MaskMergeMode::MERGING, "the card has only ZEROING for this operation");
}

}  // namespace twinpu::ascend::reg
