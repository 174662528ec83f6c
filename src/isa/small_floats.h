#pragma once

// The floats of 8 and 4 bits. value_of() takes their codes in lanes of int32_t, and code_of() gives
// those. What rounds beyond the largest value overflows, in whichever direction it is rounded.

#include "twinpu/isa/lanes.h"

namespace twinpu::isa {

template <class V>
TWINPU_INLINE auto floats_with_bits(V bits) {
  return __builtin_bit_cast(Vec<float, kLanesOf<V>>, bits);
}

// Ordered like the magnitudes, with NaN above infinity.
template <class V>
TWINPU_INLINE auto magnitude_of(V floats) {
  return __builtin_bit_cast(Vec<int32_t, kLanesOf<V>>, floats) & INT32_MAX;
}

constexpr int32_t kInfinityBits = 0x7F800000;
constexpr int32_t kNanBits = 0x7FC00000;

// A sign, an exponent and a mantissa, with subnormal numbers. kLeast is the exponent of the
// smallest normal number. The codes above kLargest are NaN, after infinity if there is room for
// that.
template <int kBits, int kMantissa, int kLeast, int32_t kLargest>
struct PlainSmallFloat {
  static constexpr int32_t kSign = 1 << (kBits - 1);
  static constexpr bool kHasNan = kLargest < kSign - 1;
  static constexpr bool kHasInfinity = kLargest < kSign - 2;

  template <class V>
  TWINPU_INLINE static auto value_of(V codes) {
    const V size = codes & (kSign - 1);
    const V normal = (size << (23 - kMantissa)) + ((126 + kLeast) << 23);
    const auto step = floats_with_bits(splat<V>((127 + kLeast - kMantissa) << 23));
    V bits = select(size < (1 << kMantissa), magnitude_of(cast_lanes<float>(size) * step), normal);
    if constexpr (kHasNan) bits = select(size > kLargest, splat<V>(kNanBits), bits);
    if constexpr (kHasInfinity) bits = select(size == kLargest + 1, splat<V>(kInfinityBits), bits);
    return floats_with_bits(to_bits(bits) | to_bits(codes & kSign) << (32 - kBits));
  }

  template <class V>
  TWINPU_INLINE static auto code_of(V exact, Rounding rounding, bool saturates) {
    using Codes = Vec<int32_t, kLanesOf<V>>;
    const Codes size = __builtin_elementwise_min(magnitude_of(exact), splat<Codes>(160 << 23));
    const Codes exponent = __builtin_elementwise_max((size >> 23) - 127, splat<Codes>(kLeast));
    const V steps = __builtin_elementwise_copysign(floats_with_bits(size), exact) *
                    floats_with_bits((127 + kMantissa - exponent) << 23);
    const V whole = __builtin_elementwise_abs(round_to_whole(steps, rounding));
    const Codes code = ((exponent - kLeast) << kMantissa) + cast_lanes<int32_t>(whole);
    const auto most = splat<Codes>(kHasNan && !saturates ? kLargest + 1 : kLargest);
    const Codes sign = select(sign_bit(exact), splat<Codes>(kSign), Codes{});
    return select(is_nan(exact), kHasNan ? sign | (kSign - 1) : Codes{},
                  sign | __builtin_elementwise_min(code, most));
  }
};

template <>
struct SmallFloat<Fp8E4M3> : PlainSmallFloat<8, 3, -6, 0x7E> {};
template <>
struct SmallFloat<Fp8E5M2> : PlainSmallFloat<8, 2, -14, 0x7B> {};
template <>
struct SmallFloat<Fp4E2M1x2> : PlainSmallFloat<4, 1, 0, 7> {};
template <>
struct SmallFloat<Fp4E1M2x2> : PlainSmallFloat<4, 2, 0, 7> {};

// A float's exponent field alone: it has no sign, zero or infinity, and 255 is NaN.
template <>
struct SmallFloat<Fp8E8M0> {
  template <class V>
  TWINPU_INLINE static auto value_of(V codes) {
    return floats_with_bits(codes << 23 | select(codes == 0 || codes == 255, V{} + (1 << 22), V{}));
  }

  template <class V>
  TWINPU_INLINE static auto code_of(V exact, Rounding /*rounding*/, bool /*saturates*/) {
    const auto size = magnitude_of(exact);
    return select(size == kInfinityBits, size - 1, size) >> 23;
  }
};

// After the sign, a prefix gives the width of the exponent, which is a sign and a magnitude without
// its leading 1. The mantissa has the 3, 2 or 1 bits that remain. Codes 1 to 7 are the powers of
// two from 2^-22, and the negative zero is NaN.
template <>
struct SmallFloat<HiFloat8> {
  static constexpr int32_t kInfinity = 0x6F;
  static constexpr int32_t kNan = 0x80;

  template <class V>
  TWINPU_INLINE static auto value_of(V codes) {
    const V size = codes & 0x7F;
    const V width = select(size < 0x40, splat<V>(3), 4 - (size >> 5));  // of the mantissa
    const V far = (16 | (size & 15)) >> width;
    const V exponent = select(size < 0x20, (size >> 4) * (1 - ((size >> 2) & 2)),
                              select((size & 16) != 0, -far, far));
    const V normal = (127 + exponent) << 23 | ((size << (23 - width)) & 0x7FFFFF);
    V bits = select(size < 8, select(size == 0, V{}, (104 + size) << 23), normal);
    bits = select(size == kInfinity, splat<V>(kInfinityBits), bits);
    bits = select(codes == kNan, splat<V>(kNanBits), bits);
    return floats_with_bits(to_bits(bits) | to_bits(codes & 0x80) << 24);
  }

  // Any rounding but those by low bits is kNearestAway.
  template <class V>
  TWINPU_INLINE static auto code_of(V exact, Rounding rounding, bool saturates) {
    using Codes = Vec<int32_t, kLanesOf<V>>;
    const Codes size = __builtin_elementwise_min(magnitude_of(exact), splat<Codes>(143 << 23));
    const Codes before = (size >> 23) - 127;
    const Codes dropped = 23 - mantissa_bits(before);
    // Halfway to the smallest number, the leading 1 is dropped too.
    const Codes fraction = select(before == -23, (size | 1 << 23) >> 10, size >> (dropped - 14));
    auto threshold = splat<Codes>(0x2000);
    if (rounding >= Rounding::kByLowBits) {
      const Codes low = rounding == Rounding::kByLowBits ? size & 0x3FFF : (size & 0x2000) | 0x1000;
      threshold = select(__builtin_elementwise_abs(before) > 3, low, threshold);
    }
    const Codes carry = select((fraction & 0x3FFF) >= threshold, splat<Codes>(1), Codes{});
    const Codes rounded = ((size >> dropped) + carry) << dropped;

    const Codes exponent = (rounded >> 23) - 127;
    const Codes far = __builtin_elementwise_abs(exponent);
    const Codes width = mantissa_bits(exponent);
    const Codes below = select(exponent < 0, splat<Codes>(16), Codes{});
    const Codes head = select(far < 2, (8 + (8 * far)) | below >> 1,
                              (4 - width) << 5 | below | ((far << width) & 15));
    Codes code = head | (rounded & 0x7FFFFF) >> (23 - width);
    code = select(exponent < -15, select(before < -23, Codes{}, exponent + 23), code);
    code = select(rounded >= 0x47400000, splat<Codes>(kInfinity - (saturates ? 1 : 0)), code);
    code = select(sign_bit(exact) && code != 0, code | 0x80, code);
    return select(is_nan(exact), splat<Codes>(kNan), code);
  }

 private:
  template <class V>
  TWINPU_INLINE static V mantissa_bits(V exponent) {
    const V far = __builtin_elementwise_abs(exponent);
    return 3 + (far > 3) + (far > 7) + (far > 15);  // each truth is -1
  }
};

}  // namespace twinpu::isa
