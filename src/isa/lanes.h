#pragma once

// Vectors of any lane count, and how each element type is held and computed in them.

#include "twinpu/isa/type.h"

#define TWINPU_INLINE __attribute__((always_inline)) inline

namespace twinpu::isa {

template <class T, int kLanes>
using Vec = T __attribute__((ext_vector_type(kLanes)));

template <class V>
using LaneOf = __remove_cvref(decltype(V{}[0]));

template <class V>
constexpr int kLanesOf = sizeof(V) / sizeof(LaneOf<V>);

template <class T>
struct Storage : Identity<Choose<contains<T>(kSmallFloatTypes), uint8_t, T>> {};
// Hosts convert bfloat16 vectors poorly, so those are held as bits.
template <>
struct Storage<Bfloat16> : Identity<uint16_t> {};
template <>
struct Storage<bool> : Identity<uint8_t> {};
template <>
struct Storage<Tf32> : Identity<float> {};
template <>
struct Storage<Int4x2> : Identity<int8_t> {};

// A lane of T in memory or, for a packed type, one of the two once unpack_int4() has parted them.
template <class T>
using Stored = typename Storage<T>::Is;

// A lane of T during arithmetic. Float has over twice the digits of the 16-bit types, so rounding
// its sum, product, quotient or root gives their correctly rounded one.
template <class T>
using Computed = Choose<contains<T>(kFloatTypes | kSmallFloatTypes), float, Stored<T>>;

template <class To, class V>
TWINPU_INLINE Vec<To, kLanesOf<V>> cast_lanes(V v) {
  return __builtin_convertvector(v, Vec<To, kLanesOf<V>>);
}

template <class V>
TWINPU_INLINE auto to_bits(V v) {
  return __builtin_bit_cast(Vec<Unsigned<sizeof(LaneOf<V>)>, kLanesOf<V>>, v);
}

template <class V>
TWINPU_INLINE V splat(LaneOf<V> value) {
  return value;
}

// `condition` is the result of a comparison, of any lane width.
template <class Condition, class V>
TWINPU_INLINE V select(Condition condition, V if_true, V if_false) {
  return cast_lanes<Unsigned<sizeof(LaneOf<V>)>>(condition) != 0 ? if_true : if_false;
}

template <class V>
TWINPU_INLINE auto is_nan(V v) {
  return v != v;  // NOLINT(misc-redundant-expression)
}

template <class V>
TWINPU_INLINE auto sign_bit(V v) {
  return (to_bits(v) >> ((8 * sizeof(LaneOf<V>)) - 1)) != 0;
}

template <class V>
TWINPU_INLINE V load(const void* from) {
  V v;
  __builtin_memcpy(&v, from, sizeof v);
  return v;
}

template <class V>
TWINPU_INLINE void store(void* to, V v) {
  __builtin_memcpy(to, &v, sizeof v);
}

// Bytes to twice as many lanes of int8_t.
template <class V>
TWINPU_INLINE auto unpack_int4(V pairs) {
  const auto wide = cast_lanes<uint16_t>(to_bits(pairs));
  return __builtin_bit_cast(Vec<int8_t, 2 * kLanesOf<V>>, (wide << 4 | wide << 8) & 0xF0F0) >> 4;
}

template <class V>
TWINPU_INLINE auto pack_int4(V lanes) {
  const auto wide = __builtin_bit_cast(Vec<uint16_t, kLanesOf<V> / 2>, lanes);
  return cast_lanes<uint8_t>((wide & 0xF) | (wide >> 4 & 0xF0));
}

// Sets the bit that a NaN still has when its low bits are gone.
template <class V>
TWINPU_INLINE auto quiet_bits(V floats) {
  return select(is_nan(floats), to_bits(floats) | 0x400000U, to_bits(floats));
}

// See small_floats.h.
template <class T>
struct SmallFloat;

template <class T, class V>
TWINPU_INLINE auto widen(V stored) {
  if constexpr (contains<T>(kSmallFloatTypes)) {
    return SmallFloat<T>::value_of(cast_lanes<int32_t>(to_bits(stored)));
  } else if constexpr (__is_same(T, Tf32)) {
    return __builtin_bit_cast(V, quiet_bits(stored) & ~0x1FFFU);
  } else if constexpr (__is_same(T, Bfloat16)) {
    return __builtin_bit_cast(Vec<float, kLanesOf<V>>, cast_lanes<uint32_t>(stored) << 16);
  } else if constexpr (__is_same(T, Half)) {
    // That bit is already clear. Clearing it stops LLVM from turning comparisons back into ones of
    // halves, which it does lane by lane.
    return __builtin_bit_cast(Vec<float, kLanesOf<V>>, to_bits(cast_lanes<float>(stored)) & ~1U);
  } else {
    return cast_lanes<Computed<T>>(stored);
  }
}

// The bits of floats, rounded to nearest even at bit kLowest and shifted down by as much.
template <int kLowest, class V>
TWINPU_INLINE auto nearest_high_bits(V floats) {
  const auto bits = to_bits(floats);
  const auto rounded = bits + ((1U << (kLowest - 1)) - 1) + ((bits >> kLowest) & 1U);
  return select(is_nan(floats), quiet_bits(floats), rounded) >> kLowest;
}

// Rounds to nearest even. Small floats need round_to().
template <class T, class V>
TWINPU_INLINE auto narrow(V computed) {
  if constexpr (__is_same(T, Tf32)) {
    return __builtin_bit_cast(V, nearest_high_bits<13>(computed) << 13);
  } else if constexpr (__is_same(T, Bfloat16)) {
    return cast_lanes<uint16_t>(nearest_high_bits<16>(computed));
  } else {
    return cast_lanes<Stored<T>>(computed);
  }
}

template <class V>
TWINPU_INLINE V round_to_whole(V exact, Rounding rounding) {
  const V inner = __builtin_elementwise_trunc(exact);
  const auto outer_if = [&](auto condition) __attribute__((always_inline)) {
    return select(condition, inner + __builtin_elementwise_copysign(splat<V>(1), exact), inner);
  };
  const V rest = exact - inner;
  const V half = splat<V>(0.5);
  switch (rounding) {
    case Rounding::kNearestEven:
      return __builtin_elementwise_roundeven(exact);
    case Rounding::kNearestAway:
    case Rounding::kByLowBits:
    case Rounding::kByLowBitOfHalf:
      return outer_if(__builtin_elementwise_abs(rest) >= half);
    case Rounding::kNearestUp:
      return outer_if(rest >= half || rest < -half);
    case Rounding::kAway:
      return outer_if(rest != 0);
    case Rounding::kUp:
      return __builtin_elementwise_ceil(exact);
    case Rounding::kDown:
      return __builtin_elementwise_floor(exact);
    case Rounding::kOdd:
      return outer_if(rest != 0 && __builtin_elementwise_trunc(inner * half) == inner * half);
    case Rounding::kTowardZero:
      break;
  }
  return inner;
}

template <class Index, Index... kIndex>
struct Sequence {
  template <class V>
  TWINPU_INLINE static V values() {
    return V{static_cast<LaneOf<V>>(kIndex)...};
  }

  // Lane i takes lane Pick::at(i) of the two vectors laid end to end.
  template <class Pick, class V>
  TWINPU_INLINE static auto shuffle(V low, V high) {
    return __builtin_shufflevector(low, high, Pick::at(kIndex)...);
  }
};

template <int kCount>
using Lanes = __make_integer_seq<Sequence, int, kCount>;

// 0, 1, 2, ...
template <class V>
TWINPU_INLINE V iota() {
  return Lanes<kLanesOf<V>>::template values<V>();
}

}  // namespace twinpu::isa
