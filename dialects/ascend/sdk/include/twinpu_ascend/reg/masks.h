#pragma once

// Making masks, and their logic. Those that move their bits are in rearrange.h.

#include "twinpu_ascend/reg/registers.h"
#include "twinpu_ascend/repeat.h"

namespace AscendC::Reg {

enum class MaskPattern : uint8_t {
  ALL,
  VL1,
  VL2,
  VL3,
  VL4,
  VL8,
  VL16,
  VL32,
  VL64,
  VL128,
  M3,
  M4,
  H,
  Q,
  ALLF = 15
};

}  // namespace AscendC::Reg

namespace twinpu::ascend::reg {

template <int kCount>
TWINPU_INLINE MaskReg first_lanes(uint32_t count) {
  using Lane = Unsigned<kCount == kRegisterBytes ? 2 : kRegisterBytes / kCount>;  // holds 256
  return MaskReg::where(iota<Vec<Lane, kCount>>() <
                        static_cast<Lane>(count < kCount ? count : kCount));
}

// LLVM 22.1 miscompiles the conversion of a long vector of bool to bytes for AVX2.
template <class V>
TWINPU_INLINE V from_bits(Vec<uint8_t, kLanesOf<V> / 8> bits) {
  using Bytes = Vec<uint8_t, kLanesOf<V>>;
  const Bytes own = splat<Bytes>(1) << (iota<Bytes>() & 7);
  return __builtin_convertvector((pick<kLanesOf<V>, Stepping<0, 1, 8>>(bits) & own) != 0, V) & 1;
}

// Spreads the bits of one piece of memory over a mask, each over all of an element's.
template <class T>
TWINPU_INLINE MaskReg spread_bits(const void* pieces, int piece) {
  using Word = Unsigned<sizeof(T)>;
  require_reg<T, kRegB16 | kRegB32>();
  const auto bits =
      load<Vec<uint8_t, kLanes<T> / 8>>(static_cast<const char*>(pieces) + (piece * kLanes<T> / 8));
  return {__builtin_bit_cast(MaskReg::Bytes,
                             from_bits<Words<T>>(bits) * static_cast<Word>(0x01010101))};
}

}  // namespace twinpu::ascend::reg

namespace AscendC::Reg {

TWINPU_SECTION("Reg: masks")
TWINPU_REG_API(Reg::CreateMask Reg::UpdateMask, kRegAny)
template <class T, const RegTrait& regTrait = RegTraitNumOne>
TWINPU_INLINE MaskReg UpdateMask(uint32_t& scalarValue) {
  using namespace twinpu::ascend::reg;
  constexpr int kCount = regTrait.REG_NUM * kLanes<T>;
  require_reg<Unsigned<sizeof(T)>>();
  const MaskReg mask = first_lanes<kCount>(scalarValue);
  scalarValue = scalarValue < kCount ? 0 : scalarValue - kCount;
  return mask;
}

template <class T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
TWINPU_INLINE MaskReg CreateMask() {
  using namespace twinpu::ascend::reg;
  constexpr int kCount = regTrait.REG_NUM * kLanes<T>;
  require_reg<Unsigned<sizeof(T)>>();
  if constexpr (mode == MaskPattern::M3 || mode == MaskPattern::M4) {
    constexpr uint8_t kPeriod = mode == MaskPattern::M3 ? 3 : 4;
    return MaskReg::where(iota<MaskReg::Groups<kCount>>() % kPeriod == 0);
  } else {
    constexpr int kCounts[] = {kCount, 1,   2, 3, 4,          8,          16, 32,
                               64,     128, 0, 0, kCount / 2, kCount / 4, 0,  0};
    constexpr int kActive = kCounts[static_cast<int>(mode)];
    return first_lanes<kCount>(kActive);
  }
}

TWINPU_REG_API(Reg::MoveMask Reg::MaskGenWithRegTensor, kRegB16 | kRegB32)
template <class T>
TWINPU_INLINE MaskReg MoveMask() {
  const uint64_t* const masked_off = twinpu::ascend::vector_registers().masked_off;
  const uint64_t bits[] = {~masked_off[0], ~masked_off[1]};
  return twinpu::ascend::reg::spread_bits<T>(bits, 0);
}

template <class T = DefaultType, int16_t offset, class U>
TWINPU_INLINE void MaskGenWithRegTensor(MaskReg& dst, U& srcReg) {
  using namespace twinpu::ascend::reg;
  static_assert(offset >= 0 && offset < 8 * static_cast<int>(sizeof(ElementOf<U>)),
                "the offset is outside the register");
  dst = spread_bits<ElementOf<U>>(srcReg.reg, offset);
}

// These also take registers, and are listed with those forms.
// NOLINTBEGIN(bugprone-macro-parentheses): whole expressions
#define TWINPU_MASK_LOGIC(name, value, ...)                \
  template <class T = DefaultType>                         \
  TWINPU_INLINE void name(MaskReg& dst, __VA_ARGS__) {     \
    twinpu::ascend::reg::require_reg_if<sizeof(T) != 0>(); \
    dst.bytes = value;                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
TWINPU_MASK_LOGIC(Move,   src.bytes,                              MaskReg& src)
TWINPU_MASK_LOGIC(Move,   src.bytes & mask.bytes,                 MaskReg& src, MaskReg& mask)
TWINPU_MASK_LOGIC(Not,    ~src.bytes & mask.bytes,                MaskReg& src, MaskReg& mask)
TWINPU_MASK_LOGIC(And,    src0.bytes & src1.bytes & mask.bytes,   MaskReg& src0, MaskReg& src1, MaskReg& mask)
TWINPU_MASK_LOGIC(Or,     (src0.bytes | src1.bytes) & mask.bytes, MaskReg& src0, MaskReg& src1, MaskReg& mask)
TWINPU_MASK_LOGIC(Xor,    (src0.bytes ^ src1.bytes) & mask.bytes, MaskReg& src0, MaskReg& src1, MaskReg& mask)
TWINPU_MASK_LOGIC(Select, mask.choose(src0.bytes, src1.bytes),    MaskReg& src0, MaskReg& src1, MaskReg& mask)
// clang-format on

#undef TWINPU_MASK_LOGIC

}  // namespace AscendC::Reg
