#pragma once

// Casts between registers. The wider type fills its register. The narrower one has one place, by
// RegLayout, within the bytes of each wide element, or of each two if it has four bits.

#include "twinpu_ascend/reg/compute.h"
#include "twinpu_ascend/rounding.h"

namespace AscendC::Reg {

using AscendC::RoundMode;

enum class RegLayout : int8_t { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode : int8_t { UNKNOWN = -1, NO_SAT, SAT };

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};

}  // namespace AscendC::Reg

namespace twinpu::ascend::reg {

using ascend::has_mode, ascend::kDirected, ascend::kNone, ascend::rounding_of;
using AscendC::RoundMode, AscendC::Reg::RegLayout, AscendC::Reg::SatMode;

inline constexpr AscendC::Reg::CastTrait kUsualCast{RegLayout::ZERO, SatMode::UNKNOWN,
                                                    MaskMergeMode::ZEROING, RoundMode::CAST_RINT};

struct Conversion {
  TypeSet from;
  TypeSet to;
  RoundModes modes;  // 0 if it needs none
  bool may_overflow;
};

// clang-format off
constexpr Conversion kConversions[] = {
    {kTypes<Half>,                             kBytes | kTypes<Int4x2, int16_t>,            kDirected,        true},
    {kTypes<Bfloat16>,                         kTypes<int32_t, Half>,                       kDirected,        true},
    {kTypes<float>,                            kTypes<int16_t, int32_t, int64_t, Bfloat16>, kDirected,        true},
    {kTypes<float>,                            kTypes<Half>,                                kDirected | kOdd, true},
    {kTypes<float>,                            kTypes<Fp8E4M3, Fp8E5M2>,                    kRint,            true},
    {kHalfAndFloat,                            kTypes<HiFloat8>,                            kRoundOrHybrid,   true},
    {kTypes<Half>,                             kTypes<int32_t, Bfloat16>,                   kDirected,        false},
    {kTypes<Bfloat16>,                         kFp4Types,                                   kDirected,        false},
    {kTypes<int16_t>,                          kTypes<Half>,                                kDirected,        false},
    {kTypes<int32_t, int64_t>,                 kTypes<float>,                               kDirected,        false},
    {kTypes<int16_t>,                          kTypes<Int4x2, uint8_t>,                     0,                true},
    {kTypes<uint16_t>,                         kTypes<uint8_t>,                             0,                true},
    {kTypes<int32_t, uint32_t>,                kTypes<uint8_t, int16_t, uint16_t>,          0,                true},
    {kTypes<int64_t>,                          kTypes<int32_t>,                             0,                true},
    {kTypes<Bfloat16>,                         kTypes<Fp8E8M0>,                             0,                false},
    {kTypes<Half, Bfloat16, int16_t>,          kTypes<float>,                               0,                false},
    {kTypes<HiFloat8, Fp8E4M3, Fp8E5M2>,       kTypes<float>,                               0,                false},
    {kBytes | kTypes<HiFloat8, Int4x2>,        kTypes<Half>,                                0,                false},
    {kFp4Types | kTypes<Fp8E8M0, Int4x2>,      kTypes<Bfloat16>,                            0,                false},
    {kTypes<Int4x2, int8_t>,                   kTypes<int16_t>,                             0,                false},
    {kTypes<int8_t, int16_t>,                  kTypes<int32_t>,                             0,                false},
    {kTypes<uint8_t>,                          kTypes<uint16_t>,                            0,                false},
    {kTypes<uint8_t, int16_t, uint16_t>,       kTypes<uint32_t>,                            0,                false},
    {kTypes<int32_t>,                          kTypes<int64_t>,                             0,                false},
};
// clang-format on

template <class To, class From>
constexpr Conversion conversion() {
  for (const Conversion& row : kConversions) {
    if (contains<From>(row.from) && contains<To>(row.to)) return row;
  }
  return {};
}

// The lanes at one place of each of kCount groups.
template <int kCount, int kPlace, class V>
TWINPU_INLINE auto from_place(V lanes) {
  if constexpr (kCount == kLanesOf<V>) {
    return lanes;
  } else {
    using Word = Unsigned<sizeof(LaneOf<V>)>;
    const auto groups = __builtin_bit_cast(Vec<Unsigned<sizeof(V) / kCount>, kCount>, lanes);
    return __builtin_bit_cast(Vec<LaneOf<V>, kCount>,
                              cast_lanes<Word>(groups >> (8 * sizeof(Word) * kPlace)));
  }
}

template <int kPlace, class Register, class V>
TWINPU_INLINE void set_place(Register& dst, V lanes) {
  using Group = Unsigned<sizeof(typename Register::Lanes) / kLanesOf<V>>;
  constexpr Group kShift = Register::kCount == kLanesOf<V> ? 0 : 8 * sizeof(LaneOf<V>) * kPlace;
  dst.set(cast_lanes<Group>(to_bits(lanes)) << kShift);
}

// CTRL decides, unless it leaves that to each instruction.
template <class To>
TWINPU_INLINE Overflow overflow_for(SatMode asked) {
  Control modes = control();
  if (modes.get(Control::kOverridesCasts) == 0) {
    modes.set(is_integer(type_of<To>()) ? Control::kCastsWrap : Control::kFloatsOverflow, 1,
              asked == SatMode::SAT ? 0 : 1);
  }
  return modes.overflow(type_of<To>());
}

// The mask is for the elements of the source.
template <RegLayout kLayout, SatMode kSaturation, RoundMode kRound, class Dst, class Src>
TWINPU_INLINE void cast_register(Dst& dst, const Src& src, const MaskReg& mask) {
  using To = ElementOf<Dst>;
  using From = ElementOf<Src>;
  constexpr Conversion kRule = conversion<To, From>();
  constexpr bool kPacks = is_packed(type_of<To>()), kUnpacks = is_packed(type_of<From>());
  constexpr int kFewer = Dst::kCount < Src::kCount ? Dst::kCount : Src::kCount;
  constexpr int kGroups = kPacks || kUnpacks ? kFewer / 2 : kFewer;
  constexpr int kPlaces = (Dst::kCount + Src::kCount - kFewer) / kGroups;
  constexpr int kPlace = kPlaces == 1 ? 0 : static_cast<int>(kLayout);
  require_reg_if<kRule.from != 0>();
  if constexpr (kRule.from == 0) {
    return;
  } else if constexpr (kRule.modes != 0 && !has_mode(kRule.modes, kRound)) {
    twinpu_reject("is given a RoundMode that " TWINPU_CHIP_NAME " lacks for these types");
  } else if constexpr (kPlace < 0 || kPlace >= kPlaces) {
    twinpu_reject("is given a RegLayout that does not suit the widths of these types");
  } else {
    constexpr Rounding kRounding = rounding_of(kRule.modes != 0 ? kRound : RoundMode::CAST_RINT);
    const Overflow overflow = kRule.may_overflow ? overflow_for<To>(kSaturation) : Overflow::kUsual;
    if constexpr (kPacks) {
      const auto codes = convert<To, From>(src.get(), kRounding, overflow);
      set_place<kPlace>(dst, mask.choose(pack_int4(codes)));
    } else if constexpr (kUnpacks) {
      // Zero is zero in each of these types.
      const auto codes = unpack_int4(from_place<kGroups, kPlace>(mask.choose(src.get())));
      dst.set(convert<To, From>(codes, kRounding, overflow));
    } else {
      const auto result =
          convert<To, From>(from_place<kGroups, kPlace>(src.get()), kRounding, overflow);
      const auto active = from_place<kGroups, kPlace>(mask.active<Src::kCount>());
      set_place<kPlace>(dst, select(active, result, decltype(result){}));
    }
  }
}

}  // namespace twinpu::ascend::reg

namespace AscendC::Reg {

TWINPU_SECTION("Reg: casts")
TWINPU_LIST(Reg::Cast, "V", "by the type of the source",
            on_chips(0, kRegAny & ~(kComplexTypes | kTypes<uint64_t>)))
template <class T = DefaultType, class U = DefaultType,
          const CastTrait& trait = twinpu::ascend::reg::kUsualCast, class S, class V>
TWINPU_INLINE void Cast(S& dstReg, V& srcReg, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_zeroing<trait.mrgMode>();
  cast_register<trait.layoutMode, trait.satMode, trait.roundMode>(dstReg, srcReg, mask);
}

TWINPU_REG_API(Reg::Truncate, kFloatTypes)
template <class T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
TWINPU_INLINE void Truncate(S& dstReg, S& srcReg, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_zeroing<mode>();
  if constexpr (!has_mode(kDirected | kNone, roundMode))
    twinpu_reject("is given a RoundMode that " TWINPU_CHIP_NAME " lacks for these types");
  compute<op::Whole<rounding_of(roundMode)>, kFloatTypes>(dstReg, mask, srcReg.get());
}

TWINPU_REG_API(Reg::ExpSub, kHalfAndFloat)
template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
TWINPU_INLINE void ExpSub(S& dstReg, V& srcReg0, V& srcReg1, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_reg_if<contains<ElementOf<V>>(kHalfAndFloat) && __is_same(ElementOf<S>, float) &&
                 (V::kCount == S::kCount || layout == RegLayout::ZERO ||
                  layout == RegLayout::ONE)>();
  constexpr int kCount = kLanes<float>, kPlace = layout == RegLayout::ONE ? 1 : 0;
  const auto left = cast_lanes<float>(from_place<kCount, kPlace>(srcReg0.get()));
  const auto right = cast_lanes<float>(from_place<kCount, kPlace>(srcReg1.get()));
  const MaskReg active = MaskReg::where(from_place<kCount, kPlace>(mask.active<V::kCount>()));
  approximate<op::Exp, kTypes<float>, mode>(dstReg, active, left - right);
}

TWINPU_REG_API(Reg::MulsCast, kTypes<float>)
template <class T0 = DefaultType, class T1 = DefaultType, class T2,
          RegLayout layout = RegLayout::ZERO, class T3, class T4>
TWINPU_INLINE void MulsCast(T3& dstReg, T4& srcReg, T2 scalarValue, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_reg_if<__is_same(ElementOf<T3>, half) && __is_same(ElementOf<T4>, float)>();
  T4 product;
  Muls(product, srcReg, scalarValue, mask);
  cast_register<layout, SatMode::NO_SAT, RoundMode::CAST_ROUND>(dstReg, product, mask);
}

}  // namespace AscendC::Reg
