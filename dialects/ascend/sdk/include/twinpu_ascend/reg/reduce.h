#pragma once

// Reductions of a register, and its histograms.

#include "twinpu_ascend/reg/arithmetic.h"

namespace AscendC::Reg {

enum class ReduceType : uint8_t { SUM, MAX, MIN };
enum class PairReduce : uint8_t { SUM };
enum class HistogramsBinType : uint8_t { BIN0, BIN1 };
enum class HistogramsType : uint8_t { FREQUENCY, ACCUMULATE };

}  // namespace AscendC::Reg

namespace twinpu::ascend {

constexpr TypeSet kRegReduced = kAllTypes & ~(kBytes | kTypes<Bfloat16>);

namespace reg {

using ascend::kRegReduced;
using AscendC::Reg::ReduceType;

// Joins neighbours, as the card's tree does, until kCount lanes are left.
template <class Op, class T, int kCount, class V>
TWINPU_INLINE auto folded(V lanes) {
  if constexpr (kLanesOf<V> == kCount) {
    return lanes;
  } else {
    const auto joined = apply<Op, T, MachineMath>(every_other<0>(lanes), every_other<1>(lanes));
    return folded<Op, T, kCount>(joined);
  }
}

template <ReduceType kType, class T>
constexpr T neutral() {
  if constexpr (kType == ReduceType::SUM) {
    return 0;
  } else if constexpr (contains<T>(kFloatTypes)) {
    return kType == ReduceType::MAX ? -__builtin_inff() : __builtin_inff();
  } else {
    return static_cast<T>(kType == ReduceType::MAX ? ~kLargestOf<T> : kLargestOf<T>);
  }
}

// The first of the active lanes that is `best`, or 0.
template <class V>
TWINPU_INLINE auto place_of(LaneOf<V> best, V lanes, const MaskReg& mask) {
  using Places = decltype(to_bits(lanes));
  const Places none = splat<Places>(kLanesOf<V>);
  const auto is_best = to_bits(lanes) == to_bits(splat<V>(best)) || is_nan(lanes);
  const Places places = mask.choose(select(is_best, iota<Places>(), none), none);
  return static_cast<LaneOf<Places>>(__builtin_reduce_min(places) % kLanesOf<V>);
}

// Into kCount results at the start of `dst`. One extreme is followed by its place.
template <ReduceType kType, int kCount, TypeSet kLegal, class To, class From>
TWINPU_INLINE void reduce(To& dst, const From& src, const MaskReg& mask) {
  using T = ElementOf<From>;
  constexpr bool kWidens = kType == ReduceType::SUM && contains<T>(kTypes<int16_t, uint16_t>);
  using Result = Choose<kWidens, Choose<__is_signed(T), int32_t, uint32_t>, T>;
  constexpr bool kFits = contains<T>(kLegal) && contains<ElementOf<To>>(kTypes<Result>);
  require_reg_if<kFits>();
  if constexpr (kFits) {
    using Op = __type_pack_element<static_cast<int>(kType), op::Add, op::Max, op::Min>;
    const auto lanes = src.get();
    auto results = folded<Op, Result, kCount>(
        cast_lanes<Result>(mask.choose(lanes, spread<From>(neutral<kType, T>()))));
    if constexpr (__is_same(T, Half)) results = saturated_halves(results);
    auto bits = to_bits(resized<To::kCount>(results));
    if constexpr (kType != ReduceType::SUM && kCount == 1)
      bits[1] = place_of(results[0], lanes, mask);
    dst.set(bits);
  }
}

}  // namespace reg

}  // namespace twinpu::ascend

namespace AscendC::Reg {

TWINPU_REG_API(Reg::Reduce, kRegReduced)
template <ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
TWINPU_INLINE void Reduce(S& dstReg, const V& srcReg, const MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_zeroing<mode>();
  reduce<type, 1, kRegReduced>(dstReg, srcReg, mask);
}

TWINPU_REG_API(Reg::ReduceDataBlock, kRegReduced & ~kLongs)
template <ReduceType type = ReduceType::SUM, class T = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class V>
TWINPU_INLINE void ReduceDataBlock(U& dstReg, const V& srcReg, const MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_zeroing<mode>();
  reduce<type, kRegisterBytes / kBlock, kRegReduced & ~kLongs>(dstReg, srcReg, mask);
}

TWINPU_REG_API(Reg::PairReduceElem, kHalfAndFloat)
template <PairReduce type = PairReduce::SUM, class T = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class U>
TWINPU_INLINE void PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_zeroing<mode>();
  reduce<ReduceType::SUM, U::kCount / 2, kHalfAndFloat>(dstReg, srcReg, mask);
}

TWINPU_REG_API(Reg::Histograms, kTypes<uint8_t>)
template <class T = DefaultType, class U = DefaultType, HistogramsBinType mode, HistogramsType type,
          class S, class V>
TWINPU_INLINE void Histograms(V& dstReg, S& srcReg, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_reg_if<__is_same(ElementOf<S>, uint8_t) && __is_same(ElementOf<V>, uint16_t)>();
  uint8_t values[kRegisterBytes], active[kRegisterBytes];
  uint16_t counts[256] = {};
  store(values, srcReg.get());
  store(active, mask.bytes);
  for (int lane = 0; lane < kRegisterBytes; ++lane) counts[values[lane]] += active[lane];
  if constexpr (type == HistogramsType::ACCUMULATE) {
    for (int value = 1; value < 256; ++value) counts[value] += counts[value - 1];
  }
  dstReg.set(dstReg.get() +
             load<typename V::Lanes>(counts + (mode == HistogramsBinType::BIN0 ? 0 : 128)));
}

}  // namespace AscendC::Reg
