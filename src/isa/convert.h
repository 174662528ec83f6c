#pragma once

// What a conversion means, for any lane count: scale exactly, round once, and saturate integers.

#include "twinpu/isa/small_floats.h"

namespace twinpu::isa {

template <class Integer>
constexpr uint64_t kLargestOf =
    UINT64_MAX >> (64 - bits_of(type_of<Integer>()) + (contains<Integer>(kUnsignedTypes) ? 0 : 1));

template <class To, class V>
TWINPU_INLINE auto saturate_to_integer(V whole, bool nan_saturates = false) {
  using Lane = LaneOf<V>;
  using Wide = Choose<sizeof(To) >= 4, To, int32_t>;
  constexpr bool kSigned = !contains<To>(kUnsignedTypes);
  constexpr auto kHalfway = (kLargestOf<To> / 2) + 1;
  constexpr Lane kEnd = 2 * static_cast<Lane>(kHalfway);
  const V for_nan = __builtin_elementwise_copysign(splat<V>(nan_saturates ? kEnd * 2 : 0), whole);
  const V number = select(is_nan(whole), for_nan, whole);
  const V lowest = splat<V>(kSigned ? -kEnd : 0);
  const V low = select(number > lowest, number, lowest);
  if constexpr (sizeof(To) < sizeof(Lane)) {
    const V highest = splat<V>(kEnd - 1);
    return cast_lanes<Stored<To>>(cast_lanes<Wide>(select(low < highest, low, highest)));
  } else {
    const auto too_high = low >= kEnd;  // the highest is no float
    const auto highest = splat<Vec<Wide, kLanesOf<V>>>(static_cast<Wide>(kLargestOf<To>));
    return select(too_high, highest, cast_lanes<Wide>(select(too_high, V{}, low)));
  }
}

// The low bits of whole numbers. Infinity saturates, and NaN gives 0.
template <class To, class V>
TWINPU_INLINE auto wrap_to_integer(V whole) {
  using Word = Unsigned<sizeof(To) < 4 ? 4 : sizeof(To)>;
  constexpr LaneOf<V> kModulus = sizeof(Word) == 4 ? 0x1p32F : 0x1p64F;
  const V size = __builtin_elementwise_abs(whole);
  const auto is_finite = size < __builtin_inff();
  const V rest = size - (__builtin_elementwise_trunc(size * (1 / kModulus)) * kModulus);
  const auto low = cast_lanes<Word>(select(is_finite, rest, V{}));
  return select(is_finite, cast_lanes<Stored<To>>(select(whole < 0, -low, low)),
                saturate_to_integer<To>(whole));
}

// From integers to integers.
template <class To, class V>
TWINPU_INLINE auto resize(V from, Overflow overflow) {
  using Lane = LaneOf<V>;
  if (overflow != Overflow::kWrap) {
    if constexpr (kLargestOf<To> < kLargestOf<Lane>) {
      from = __builtin_elementwise_min(from, splat<V>(static_cast<Lane>(kLargestOf<To>)));
      if constexpr (__is_signed(Lane) && !contains<To>(kUnsignedTypes))
        from = __builtin_elementwise_max(from, splat<V>(static_cast<Lane>(~kLargestOf<To>)));
    }
    if constexpr (contains<To>(kUnsignedTypes)) from = __builtin_elementwise_max(from, V{});
  }
  return cast_lanes<Stored<To>>(from);
}

// From 64-bit integers to doubles. With kOdd, the result may be rounded again to a shorter type.
template <class V>
TWINPU_INLINE auto long_to_double(V from, Rounding rounding) {
  const auto size = to_bits(select(from < 0, -from, from));
  // Both parts are exact, and so is what their sum loses.
  const auto high = cast_lanes<double>(size & ~uint64_t{0x7FF});
  const auto low = cast_lanes<double>(size & 0x7FF);
  const auto nearest = high + low;
  const auto lost = low - (nearest - high);
  using Doubles = __remove_cv(decltype(nearest));
  const auto inner_bits = select(lost < 0, to_bits(nearest) - 1, to_bits(nearest));
  const auto inner = __builtin_bit_cast(Doubles, inner_bits);
  const auto step = __builtin_bit_cast(Doubles, inner_bits + 1) - inner;
  // As a small number of steps with the same parity and fraction, which any rounding can take.
  const auto parity = cast_lanes<double>(inner_bits & 1);
  const auto steps = parity + ((lost + (nearest - inner)) / select(lost == 0, Doubles{} + 1, step));
  const auto whole = round_to_whole(select(from < 0, -steps, steps), rounding);
  const Doubles result = select(__builtin_elementwise_abs(whole) > parity, inner + step, inner);
  return select(from < 0, -result, result);
}

// Lanes of float or double as a number of the steps between neighbouring values of To.
template <class To, class V>
class Steps {
 public:
  TWINPU_INLINE explicit Steps(V exact) : exact_(exact) {
    const V binade = __builtin_bit_cast(V, to_bits(exact) & to_bits(infinity()));
    const V smallest = splat<V>(kIsHalf ? 0x1p-14F : 0x1p-126F);
    binade_ = select(binade > smallest, binade, smallest);
  }

  [[nodiscard]] TWINPU_INLINE V count() const {
    const V two_over_binade = __builtin_bit_cast(V, to_bits(infinity()) - to_bits(binade_));
    return exact_ * two_over_binade * (kPerBinade / 2);
  }

  // A result that overflows is infinite only on a side to which rounding may go outward.
  [[nodiscard]] TWINPU_INLINE auto value_at(V whole, bool may_fall, bool may_rise) const {
    const V largest = splat<V>((2 - (1 / kPerBinade)) * (kIsHalf ? 0x1p15F : 0x1p127F));
    const V least = may_fall ? -infinity() : -largest;
    const V most = may_rise ? infinity() : largest;
    const V value = whole * (1 / kPerBinade) * binade_;
    const V low = select(value > least, value, least);
    return narrow<To>(
        cast_lanes<float>(select(binade_ == infinity(), exact_, select(low < most, low, most))));
  }

 private:
  static constexpr bool kIsHalf = __is_same(To, Half);
  static constexpr LaneOf<V> kPerBinade = __is_same(To, float)      ? 0x1p23F
                                          : __is_same(To, Bfloat16) ? 0x1p7F
                                                                    : 0x1p10F;
  TWINPU_INLINE static V infinity() { return splat<V>(__builtin_inff()); }

  V exact_;
  V binade_;  // the power of two at or below the magnitude
};

// Rounds lanes of float or double to To. NaN gives the integer 0, or else the extreme of its sign.
template <class To, class V>
TWINPU_INLINE auto round_to(V exact, Rounding rounding, bool nan_saturates = false) {
  constexpr bool kFromFloat = __is_same(LaneOf<V>, float);
  if constexpr (is_integer(type_of<To>())) {
    return saturate_to_integer<To>(round_to_whole(exact, rounding), nan_saturates);
  } else if constexpr (__is_same(To, double) || (__is_same(To, float) && kFromFloat)) {
    return cast_lanes<To>(exact);
  } else if constexpr (contains<To>(kSmallFloatTypes)) {
    return cast_lanes<uint8_t>(
        SmallFloat<To>::code_of(round_to<float>(exact, Rounding::kOdd), rounding, false));
  } else {
    if ((kFromFloat || __is_same(To, float)) && rounding == Rounding::kNearestEven)
      return narrow<To>(cast_lanes<float>(exact));
    const bool inward = rounding == Rounding::kTowardZero || rounding == Rounding::kOdd;
    const Steps<To, V> steps(exact);
    return steps.value_at(round_to_whole(steps.count(), rounding),
                          !inward && rounding != Rounding::kUp,
                          !inward && rounding != Rounding::kDown);
  }
}

template <class To, class V>
TWINPU_INLINE auto round_to(V exact, Rounding rounding, Overflow overflow) {
  const bool saturates = overflow >= Overflow::kSaturate;
  if constexpr (is_integer(type_of<To>())) {
    const V whole = round_to_whole(exact, rounding);
    return overflow == Overflow::kWrap ? wrap_to_integer<To>(whole)
                                       : saturate_to_integer<To>(whole);
  } else {
    if (overflow == Overflow::kSaturate && !__is_same(To, Fp8E8M0))
      exact = select(is_nan(exact), V{}, exact);
    if constexpr (contains<To>(kSmallFloatTypes)) {
      return cast_lanes<uint8_t>(
          SmallFloat<To>::code_of(round_to<float>(exact, Rounding::kOdd), rounding, saturates));
    } else {
      const V largest = splat<V>(__is_same(To, Half)       ? 65504
                                 : __is_same(To, Bfloat16) ? 0x1.FEp127F
                                                           : __FLT_MAX__);
      if (saturates && !__is_same(To, double))
        exact = select(exact > largest, largest, select(exact < -largest, -largest, exact));
      return round_to<To>(exact, rounding);
    }
  }
}

constexpr int kNoiseBits = 13;

// Adds the low bits of `noise`, as a fraction of a step, to the magnitude, and rounds toward zero.
template <class To, class V, class Noise>
TWINPU_INLINE auto round_by_noise(V exact, Noise noise) {
  const Steps<To, V> steps(exact);
  const V count = steps.count();
  const V inner = __builtin_elementwise_trunc(count);
  const V needed = 1 - (cast_lanes<LaneOf<V>>(noise & ((1 << kNoiseBits) - 1)) / (1 << kNoiseBits));
  const V outer = inner + __builtin_elementwise_copysign(splat<V>(1), count);
  return steps.value_at(select(__builtin_elementwise_abs(count - inner) >= needed, outer, inner),
                        true, true);
}

// The narrowest lane that holds every value of T or, for a 64-bit integer, enough to round it.
template <class T>
using ExactLane = Choose<sizeof(T) >= 4 && !contains<T>(kTypes<float, Tf32>), double, float>;

template <class From, class V>
TWINPU_INLINE auto to_exact(V stored) {
  if constexpr (contains<From>(kTypes<int64_t, uint64_t>)) {
    return long_to_double(stored, Rounding::kOdd);
  } else {
    return cast_lanes<ExactLane<From>>(widen<From>(stored));
  }
}

template <class To, class From, class V>
TWINPU_INLINE auto convert(V stored, Rounding rounding, bool nan_saturates = false) {
  return round_to<To>(to_exact<From>(stored), rounding, nan_saturates);
}

// Between any two types that are not complex. A packed type has a lane for each element.
template <class To, class From, class V>
TWINPU_INLINE auto convert(V stored, Rounding rounding, Overflow overflow) {
  if constexpr (is_integer(type_of<From>()) && is_integer(type_of<To>())) {
    return resize<To>(stored, overflow);
  } else if constexpr (contains<From>(kTypes<int64_t, uint64_t>) && __is_same(To, double)) {
    return long_to_double(stored, rounding);
  } else {
    if (__is_same(From, Half) && rounding == Rounding::kByLowBits)
      rounding = Rounding::kByLowBitOfHalf;
    return round_to<To>(to_exact<From>(stored), rounding, overflow);
  }
}

}  // namespace twinpu::isa
