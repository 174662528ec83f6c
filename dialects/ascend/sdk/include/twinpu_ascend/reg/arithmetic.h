#pragma once

// What computation on registers means beyond isa/element.h: complex numbers, fused and carried
// sums, flushed subnormal numbers, and the saturating modes of CTRL.

#include "twinpu_ascend/reg/registers.h"

namespace twinpu::ascend::reg {

#define TWINPU_MEANING           \
  template <class Math, class V> \
  TWINPU_INLINE static V of

struct CommonLog : op::Takes<1, kFloatTypes> {
  TWINPU_MEANING(V a) { return op::Log::of<Math>(a) * 0.43429448F; }
};

// a * b + c with one rounding, to T.
template <class T>
struct MulAdd : op::Takes<3, kAllTypes> {
  TWINPU_MEANING(V a, V b, V c) {
    if constexpr (__is_same(T, float)) {
      return __builtin_elementwise_fma(a, b, c);
    } else if constexpr (contains<T>(kFloatTypes)) {
      // The product is exact in float. A sum that is rounded to odd may be rounded again.
      const V product = a * b, sum = product + c, added = sum - product;
      const V lost = (product - (sum - added)) + (c - added);
      const auto bits = to_bits(sum);
      const auto odd = select(sign_bit(lost) != sign_bit(sum), bits - 1, bits) | 1;
      return select(lost < 0 || lost > 0, __builtin_bit_cast(V, odd), sum);
    } else {
      return (a * b) + c;
    }
  }
};

#undef TWINPU_MEANING

// The real parts for a kPart of 0, and the imaginary ones for 1, in a type that holds their
// squares.
template <class T, int kPart, class V>
TWINPU_INLINE auto complex_part(V numbers) {
  using Part = decltype(T::real);
  return cast_lanes<Choose<sizeof(Part) == 2, float, double>>(
      every_other<kPart>(__builtin_bit_cast(Vec<Part, 2 * kLanesOf<V>>, numbers)));
}

template <class Op, class T, class V>
TWINPU_INLINE V on_complex(V left, V right) {
  const auto a = complex_part<T, 0>(left), b = complex_part<T, 1>(left);
  const auto c = complex_part<T, 0>(right), d = complex_part<T, 1>(right);
  const auto join = [](auto real, auto imaginary) __attribute__((always_inline)) {
    return __builtin_bit_cast(V, cast_lanes<decltype(T::real)>(interleaved(real, imaginary)));
  };
  if constexpr (__is_same(Op, op::Mul)) {
    return join((a * c) - (b * d), (a * d) + (b * c));
  } else if constexpr (__is_same(Op, op::Div)) {
    const auto norm = (c * c) + (d * d);
    return join(((a * c) + (b * d)) / norm, ((b * c) - (a * d)) / norm);
  } else {
    return join(Op::template of<MachineMath>(a, c), Op::template of<MachineMath>(b, d));
  }
}

template <class T, class V>
TWINPU_INLINE V flushed(V lanes) {
  if constexpr (contains<T>(kHalfAndFloat)) {
    using Word = Unsigned<sizeof(T)>;
    constexpr Word kExponent = sizeof(T) == 2 ? 0x7C00 : 0x7F800000;
    constexpr Word kSign = Word{1} << ((8 * sizeof(T)) - 1);
    const auto bits = to_bits(lanes);
    return __builtin_bit_cast(V, select((bits & kExponent) == 0, bits & kSign, bits));
  } else {
    return lanes;
  }
}

// In that mode of CTRL, infinite halves become the largest, and NaN becomes 0.
template <class V>
TWINPU_INLINE V saturated_halves(V halves) {
  const Control& modes = control();
  if (modes.get(Control::kFloatsOverflow) != 0 || modes.get(Control::kOverridesCasts) == 0)
    return halves;
  const auto bits = to_bits(halves), size = bits & 0x7FFF;
  return __builtin_bit_cast(
      V, select(size > 0x7C00, decltype(bits){}, select(size == 0x7C00, bits - 1, bits)));
}

template <class Op, class T, class V, class... Vs>
TWINPU_INLINE V calculate(V first, Vs... rest) {
  if constexpr (contains<T>(kComplexTypes) && !Op::kOnBits) {
    return on_complex<Op, T>(first, rest...);
  } else {
    if constexpr (contains<T>(op::kShortIntegers) &&
                  List<op::Add, op::Sub, op::Mul>::find<Op>() < 3) {
      if (control().get(Control::kIntegersSaturate) != 0) {
        if constexpr (__is_same(Op, op::Mul)) {
          return resize<T>(op::MulWide::of<MachineMath>(first, rest...), Overflow::kUsual);
        } else {
          using Saturating = Choose<__is_same(Op, op::Add), op::AddSaturating, op::SubSaturating>;
          return Saturating::template of<MachineMath>(first, rest...);
        }
      }
    }
    const V result = apply<Op, T, MachineMath>(first, rest...);
    if constexpr (__is_same(T, Half) && !Op::kOnBits) return saturated_halves(result);
    return result;
  }
}

template <class Op, TypeSet kLegal, MaskMergeMode kMode = MaskMergeMode::ZEROING, class Register,
          class... Lanes>
TWINPU_INLINE void compute(Register& dst, const MaskReg& mask, Lanes... sources) {
  using T = ElementOf<Register>;
  require_reg<T, kLegal>();
  if constexpr (contains<T>(kLegal)) {
    dst.set(mask.choose(calculate<Op, T>(sources...),
                        kMode == MaskMergeMode::MERGING ? dst.get() : typename Register::Lanes{}));
  }
}

// For the card's approximate instructions, which take and give no subnormal numbers.
template <class Op, TypeSet kLegal, class Register, class... Lanes>
TWINPU_INLINE void compute_flushing(Register& dst, const MaskReg& mask, Lanes... sources) {
  using T = ElementOf<Register>;
  constexpr bool kSeesSubnormals = !__is_same(Op, op::Exp);
  compute<Op, kLegal>(dst, mask, (kSeesSubnormals ? flushed<T>(sources) : sources)...);
  dst.set(flushed<T>(dst.get()));
}

// A difference is the sum with the complement, and its carry means that nothing was borrowed.
template <bool kSubtracts, class Register>
TWINPU_INLINE void add_with_carry(MaskReg& carry, Register& dst, const Register& left,
                                  const Register& right, MaskReg carry_in, MaskReg mask) {
  require_reg<ElementOf<Register>, kTypes<int32_t, uint32_t>>();
  const auto a = to_bits(left.get());
  const auto partial = a + (kSubtracts ? ~to_bits(right.get()) : to_bits(right.get()));
  const auto sum = partial + carry_in.choose(decltype(a){} + 1);
  dst.set(mask.choose(sum));
  carry = MaskReg::where(mask.choose(partial < a || sum < partial));
}

}  // namespace twinpu::ascend::reg
