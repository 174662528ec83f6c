#pragma once

// Moving lanes within and between registers, and the bits of masks.

#include "twinpu_ascend/reg/task.h"

namespace twinpu::ascend::reg {

// Which of two results, kPart, comes of weaving the vectors together or of parting them again.
template <bool kParts, int kPart, class V>
TWINPU_INLINE V woven(V low, V high) {
  constexpr int kCount = kLanesOf<V>;
  return pick<kCount, Choose<kParts, Stepping<kPart, 2>, Alternating<kCount, kPart * kCount / 2>>>(
      low, high);
}

template <bool kParts, class Register>
TWINPU_INLINE void weave(Register& dst0, Register& dst1, const Register& src0,
                         const Register& src1) {
  require_reg<ElementOf<Register>, Register::REG_NUM == 2 ? kLongs : kRegUpToB32>();
  const auto low = src0.get(), high = src1.get();
  dst0.set(woven<kParts, 0>(low, high));
  dst1.set(woven<kParts, 1>(low, high));
}

// A mask as a register whose elements are the groups of bits for those of T.
template <class T>
TWINPU_INLINE RegTensor<Unsigned<sizeof(T)>> as_register(const MaskReg& mask) {
  RegTensor<Unsigned<sizeof(T)>> result;
  result.set(mask.bytes);
  return result;
}

template <class Register>
TWINPU_INLINE MaskReg as_mask(const Register& groups) {
  return {__builtin_bit_cast(MaskReg::Bytes, groups.get())};
}

template <bool kParts, class T>
TWINPU_INLINE void weave_masks(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0,
                               const MaskReg& src1) {
  auto low = as_register<T>(src0), high = as_register<T>(src1);
  weave<kParts>(low, high, low, high);
  dst0 = as_mask(low);
  dst1 = as_mask(high);
}

}  // namespace twinpu::ascend::reg

namespace AscendC::Reg {

TWINPU_SECTION("Reg: moving lanes")
TWINPU_REG_API(Reg::Interleave Reg::DeInterleave, kRegUpToB32 | kLongs)
template <class T = DefaultType, class U>
TWINPU_INLINE void Interleave(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1) {
  twinpu::ascend::reg::weave<false>(dstReg0, dstReg1, srcReg0, srcReg1);
}

template <class T = DefaultType, class U>
TWINPU_INLINE void DeInterleave(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1) {
  twinpu::ascend::reg::weave<true>(dstReg0, dstReg1, srcReg0, srcReg1);
}

template <class T>
TWINPU_INLINE void Interleave(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1) {
  twinpu::ascend::reg::weave_masks<false, T>(dst0, dst1, src0, src1);
}

template <class T>
TWINPU_INLINE void DeInterleave(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1) {
  twinpu::ascend::reg::weave_masks<true, T>(dst0, dst1, src0, src1);
}

TWINPU_REG_API(Reg::Pack, kIntegerTypes & ~kBytes)
template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST,
          class S, class V>
TWINPU_INLINE void Pack(S& dstReg, V& srcReg) {
  using namespace twinpu::ascend::reg;
  using To = ElementOf<S>;
  constexpr bool kFits = contains<To>(kUnsignedTypes) && contains<ElementOf<V>>(kIntegerTypes) &&
                         2 * sizeof(To) == sizeof(ElementOf<V>) &&
                         (V::REG_NUM == 1 || part == HighLowPart::LOWEST);
  require_reg_if<kFits>();
  if constexpr (kFits) {
    const auto halves = cast_lanes<To>(srcReg.get());
    if constexpr (part == HighLowPart::LOWEST) {
      dstReg.set(resized<S::kCount>(halves));
    } else {
      dstReg.set(joined(decltype(halves){}, halves));
    }
  }
}

TWINPU_REG_API(Reg::UnPack, kIntegerTypes & ~kLongs)
template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST,
          class S, class V>
TWINPU_INLINE void UnPack(S& dstReg, V& srcReg) {
  using namespace twinpu::ascend::reg;
  using To = ElementOf<S>;
  using From = ElementOf<V>;
  constexpr bool kFits = contains<From>(op::kShortIntegers) && contains<To>(kIntegerTypes) &&
                         __is_signed(To) == __is_signed(From) && sizeof(To) == 2 * sizeof(From) &&
                         (S::REG_NUM == 1 || part == HighLowPart::LOWEST);
  require_reg_if<kFits>();
  if constexpr (kFits) {
    using Half = Stepping<part == HighLowPart::LOWEST ? 0 : S::kCount>;
    dstReg.set(cast_lanes<To>(pick<S::kCount, Half>(srcReg.get())));
  }
}

template <HighLowPart part = HighLowPart::LOWEST>
TWINPU_INLINE void Pack(MaskReg& dst, MaskReg& src) {
  using namespace twinpu::ascend::reg;
  auto pairs = as_register<uint16_t>(src);
  RegTensor<uint8_t> bits;
  Pack<uint8_t, uint16_t, part>(bits, pairs);
  dst = as_mask(bits);
}

template <HighLowPart part = HighLowPart::LOWEST>
TWINPU_INLINE void UnPack(MaskReg& dst, MaskReg& src) {
  using namespace twinpu::ascend::reg;
  auto bits = as_register<uint8_t>(src);
  RegTensor<uint16_t> pairs;
  UnPack<uint16_t, uint8_t, part>(pairs, bits);
  dst = as_mask(pairs);
}

// An index goes round the register.
TWINPU_LIST(Reg::Gather, "V", "from a register", on_chips(0, kRegUpToB32))
template <class T = DefaultType, class U = DefaultType, class S, class V>
TWINPU_INLINE void Gather(S& dstReg, S& srcReg, V& indexReg) {
  using namespace twinpu::ascend::reg;
  using Word = Unsigned<sizeof(ElementOf<S>)>;
  require_reg_if<sizeof(Word) < 8 && contains<ElementOf<V>>(kTypes<Word>)>();
  Word values[kLanes<Word>], lanes[kLanes<Word>];
  store(values, srcReg.reg[0]);
  store(lanes, indexReg.reg[0]);
  for (Word& lane : lanes) lane = values[lane % kLanes<Word>];
  dstReg.set(load<typename S::Lanes>(lanes));
}

enum class GatherMaskMode : uint8_t { NO_STORE_REG, STORE_REG };

TWINPU_REG_API(Reg::Squeeze, kRegUpToB32)
template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class U>
TWINPU_INLINE void Squeeze(U& dstReg, U& srcReg, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  using Word = Unsigned<sizeof(ElementOf<U>)>;
  require_reg<ElementOf<U>, kRegUpToB32>();
  Word values[U::kCount], active[U::kCount], kept[U::kCount + 1] = {};
  twinpu::isa::store(values, srcReg.get());
  twinpu::isa::store(active, mask.bytes);
  int count = 0;
  for (int lane = 0; lane < U::kCount; ++lane) {
    kept[count] = values[lane];
    count += active[lane] & 1;
  }
  kept[count] = 0;
  dstReg.set(load<typename U::Lanes>(kept));
  if constexpr (store == GatherMaskMode::STORE_REG) {
    auto& squeezed = state<Squeezed>();
    squeezed.last_bytes = count * static_cast<int64_t>(sizeof(Word));
    squeezed.bytes += squeezed.last_bytes;
    squeezed.awaits_store = true;
  }
}

// Each lane gets the number of active ones before it.
TWINPU_REG_API(Reg::Unsqueeze, op::kShortIntegers)
template <class T = DefaultType, class U>
TWINPU_INLINE void Unsqueeze(U& dstReg, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  using Word = Unsigned<sizeof(ElementOf<U>)>;
  require_reg<ElementOf<U>, op::kShortIntegers>();
  Word lanes[U::kCount], count = 0;
  store(lanes, mask.bytes);
  for (Word& lane : lanes) {
    const Word is_active = lane & 1;
    lane = count;
    count += is_active;
  }
  dstReg.set(load<typename U::Lanes>(lanes));
}

}  // namespace AscendC::Reg
