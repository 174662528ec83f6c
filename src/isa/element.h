#pragma once

// What each elementwise operation means, once, for any lane count. The long vector instructions
// and the register-level APIs both apply these. A new operation is a struct and its entry in Ops.

#include "twinpu/isa/convert.h"

namespace twinpu::isa {

// Functions that each back end supplies: `Math::template of<Function::kExp>(lanes)`.
enum class Function : uint8_t { kExp, kExp2, kLog, kLog2, kSin, kCos, kTanh, kErf, kLog1p };
constexpr int kFunctionCount = static_cast<int>(Function::kLog1p) + 1;
// These are only for the long instructions.
enum class BinaryFunction : uint8_t { kFmod, kHypot, kPow };

namespace op {

template <int kOperands, TypeSet kLegal>
struct Takes {
  static constexpr int kArity = kOperands;
  static constexpr TypeSet kLegalTypes = kLegal;
  static constexpr bool kOnBits = false;    // sees the stored bits, not the number
  static constexpr bool kSignless = false;  // gives signed integers the bits of unsigned ones
  static constexpr Rounding kRounding = Rounding::kNearestEven;  // from float to a narrower type
};

template <int kOperands, TypeSet kLegal = kAllTypes>
struct Signless : Takes<kOperands, kLegal> {
  static constexpr bool kSignless = true;
};

template <int kOperands>
struct TakesBits : Takes<kOperands, kAllTypes> {
  static constexpr bool kOnBits = true;
};

// Those that have a type of twice their width.
constexpr TypeSet kShortIntegers = kIntegerTypes & ~kTypes<int64_t, uint64_t>;

template <class T>
using Doubled = __type_pack_element<static_cast<int>(type_of<T>()), int16_t, uint16_t, int32_t,
                                    uint32_t, int64_t, uint64_t>;

template <class V>
constexpr int kWidthOf = 8 * sizeof(LaneOf<V>);

template <class V, class Condition>
TWINPU_INLINE V one_if(Condition condition) {
  return select(condition, splat<V>(1), V{});
}

#define TWINPU_MEANING           \
  template <class Math, class V> \
  TWINPU_INLINE static auto of

// clang-format off
struct Move : TakesBits<1> { TWINPU_MEANING(V a) { return a; } };
struct BitNot : TakesBits<1> { TWINPU_MEANING(V a) { return ~a; } };
struct BitAnd : TakesBits<2> { TWINPU_MEANING(V a, V b) { return a & b; } };
struct BitOr : TakesBits<2> { TWINPU_MEANING(V a, V b) { return a | b; } };
struct BitXor : TakesBits<2> { TWINPU_MEANING(V a, V b) { return a ^ b; } };
struct Select : TakesBits<3> { TWINPU_MEANING(V flag, V a, V b) { return select(flag != 0, a, b); } };

// A shift by the width or more leaves only zeros, or copies of the sign. A rotation goes round.
struct ShiftLeft : Signless<2, kIntegerTypes> { TWINPU_MEANING(V a, V n) { return select(to_bits(n) < kWidthOf<V>, a << (n & (kWidthOf<V> - 1)), V{}); } };
struct ShiftRight : Takes<2, kIntegerTypes> { TWINPU_MEANING(V a, V n) { return select(to_bits(n) < kWidthOf<V>, a >> (n & (kWidthOf<V> - 1)), a >> (kWidthOf<V> - 1) >> 1); } };
struct RotateLeft : Takes<2, kUnsignedTypes> { TWINPU_MEANING(V a, V n) { return a << (n & (kWidthOf<V> - 1)) | a >> (-n & (kWidthOf<V> - 1)); } };

// Integers wrap.
struct Add : Signless<2> { TWINPU_MEANING(V a, V b) { return a + b; } };
struct Sub : Signless<2> { TWINPU_MEANING(V a, V b) { return a - b; } };
struct Mul : Signless<2> { TWINPU_MEANING(V a, V b) { return a * b; } };
struct Neg : Signless<1> { TWINPU_MEANING(V a) { return -a; } };
struct Square : Signless<1> { TWINPU_MEANING(V a) { return a * a; } };
struct Abs : Takes<1, kFloatTypes | kSignedTypes> { TWINPU_MEANING(V a) { return select(sign_bit(a), -a, a); } };
struct Sign : Takes<1, kFloatTypes> { TWINPU_MEANING(V a) { return select(a >= 0, splat<V>(1), splat<V>(-1)); } };
struct Relu : Takes<1, kFloatTypes | kSignedTypes> { TWINPU_MEANING(V a) { return select(a <= 0, V{}, a); } };
struct LeakyRelu : Takes<2, kFloatTypes> { TWINPU_MEANING(V a, V slope) { return select(sign_bit(a), a * slope, a); } };
struct ReluUpTo : Takes<2, kFloatTypes | kSignedTypes> { TWINPU_MEANING(V a, V most) { return select(a > most, most, Relu::of<Math>(a)); } };

// The whole product, in a type of twice the width, and its upper half.
struct MulWide : Takes<2, kShortIntegers> { TWINPU_MEANING(V a, V b) { return cast_lanes<Doubled<LaneOf<V>>>(a) * cast_lanes<Doubled<LaneOf<V>>>(b); } };
struct MulHigh : Takes<2, kShortIntegers> { TWINPU_MEANING(V a, V b) { return cast_lanes<LaneOf<V>>(MulWide::of<Math>(a, b) >> kWidthOf<V>); } };
struct AddSaturating : Takes<2, kShortIntegers> { TWINPU_MEANING(V a, V b) { return __builtin_elementwise_add_sat(a, b); } };
struct SubSaturating : Takes<2, kShortIntegers> { TWINPU_MEANING(V a, V b) { return __builtin_elementwise_sub_sat(a, b); } };

// These two keep the first operand when either is NaN.
struct MaxOrFirst : Takes<2, kAllTypes> { TWINPU_MEANING(V a, V b) { return select(b > a, b, a); } };
struct MinOrFirst : Takes<2, kAllTypes> { TWINPU_MEANING(V a, V b) { return select(b < a, b, a); } };
// These two pass NaN on, and put -0 below +0.
struct Max : Takes<2, kAllTypes> { TWINPU_MEANING(V a, V b) { return select(b > a || is_nan(b) || (a == b && sign_bit(a)), b, a); } };
struct Min : Takes<2, kAllTypes> { TWINPU_MEANING(V a, V b) { return select(b < a || is_nan(b) || (a == b && sign_bit(b)), b, a); } };
// These two give NaN only when both are.
struct MaxOfNumbers : Takes<2, kAllTypes> { TWINPU_MEANING(V a, V b) { return select(b > a || is_nan(a), b, a); } };
struct MinOfNumbers : Takes<2, kAllTypes> { TWINPU_MEANING(V a, V b) { return select(b < a || is_nan(a), b, a); } };

// Counters that go round [0, last].
struct WrapInc : Takes<2, kIntegerTypes> { TWINPU_MEANING(V a, V last) { return select(a >= last, V{}, a + 1); } };
struct WrapDec : Takes<2, kIntegerTypes> { TWINPU_MEANING(V a, V last) { return select(a == 0 || a > last, last, a - 1); } };

// Truth is 1 or 0 in the operands' type.
struct Equal : Signless<2> { TWINPU_MEANING(V a, V b) { return one_if<V>(a == b); } };
struct NotEqual : Signless<2> { TWINPU_MEANING(V a, V b) { return one_if<V>(a != b); } };
struct Differs : Signless<2> { TWINPU_MEANING(V a, V b) { return one_if<V>(a < b || a > b); } };  // false for NaN
struct Less : Takes<2, kAllTypes> { TWINPU_MEANING(V a, V b) { return one_if<V>(a < b); } };
struct LessEqual : Takes<2, kAllTypes> { TWINPU_MEANING(V a, V b) { return one_if<V>(a <= b); } };
struct Greater : Takes<2, kAllTypes> { TWINPU_MEANING(V a, V b) { return one_if<V>(a > b); } };
struct GreaterEqual : Takes<2, kAllTypes> { TWINPU_MEANING(V a, V b) { return one_if<V>(a >= b); } };
struct Not : Signless<1> { TWINPU_MEANING(V a) { return one_if<V>(a == 0); } };
struct And : Signless<2> { TWINPU_MEANING(V a, V b) { return one_if<V>(a != 0 && b != 0); } };
struct Or : Signless<2> { TWINPU_MEANING(V a, V b) { return one_if<V>(a != 0 || b != 0); } };
struct Xor : Signless<2> { TWINPU_MEANING(V a, V b) { return one_if<V>((a != 0) ^ (b != 0)); } };
// The opposite of a comparison, which so holds for NaN.
template <class Comparison>
struct Unless : Takes<2, kFloatTypes> { TWINPU_MEANING(V a, V b) { return Not::of<Math>(Comparison::template of<Math>(a, b)); } };

template <Rounding kHow>
struct Whole : Takes<1, kFloatTypes> { TWINPU_MEANING(V a) { return round_to_whole(a, kHow); } };
struct Reciprocal : Takes<1, kFloatTypes> { TWINPU_MEANING(V a) { return 1.0F / a; } };
struct Sqrt : Takes<1, kFloatTypes> { TWINPU_MEANING(V a) { return __builtin_elementwise_sqrt(a); } };
struct Rsqrt : Takes<1, kFloatTypes> { TWINPU_MEANING(V a) { return 1.0F / __builtin_elementwise_sqrt(a); } };

template <Function kFunction>
struct Call : Takes<1, kFloatTypes> { TWINPU_MEANING(V a) { return Math::template of<kFunction>(a); } };
template <BinaryFunction kFunction>
struct BinaryCall : Takes<2, kFloatTypes> { TWINPU_MEANING(V a, V b) { return Math::template of<kFunction>(a, b); } };
// clang-format on

using Floor = Whole<Rounding::kDown>;
using Ceil = Whole<Rounding::kUp>;
using Trunc = Whole<Rounding::kTowardZero>;
using Round = Whole<Rounding::kNearestAway>;
using RoundEven = Whole<Rounding::kNearestEven>;
using Hypot = BinaryCall<BinaryFunction::kHypot>;
using Pow = BinaryCall<BinaryFunction::kPow>;
using Erf = Call<Function::kErf>;
using Exp = Call<Function::kExp>;
using Exp2 = Call<Function::kExp2>;
using Log = Call<Function::kLog>;
using Log2 = Call<Function::kLog2>;
using Sin = Call<Function::kSin>;
using Cos = Call<Function::kCos>;
using Tanh = Call<Function::kTanh>;

// An integer quotient by zero has every bit set; no lane may trap, as padding is computed on too.
struct Div : Takes<2, kAllTypes> {
  TWINPU_MEANING(V a, V b) {
    if constexpr (__is_floating_point(LaneOf<V>)) {
      return a / b;
    } else {
      const auto negates = b < 0 && b == ~V{};
      const V divisor = select(b == 0 || negates, splat<V>(1), b);
      // Hosts have no vector division of integers, but floating types give that of short ones.
      using Exact = Choose<sizeof(LaneOf<V>) <= 4, ExactLane<LaneOf<V>>, LaneOf<V>>;
      const V quotient = cast_lanes<LaneOf<V>>(cast_lanes<Exact>(a) / cast_lanes<Exact>(divisor));
      return select(b == 0, ~V{}, select(negates, -quotient, quotient));
    }
  }
};

// With the sign of the dividend, which an integer divisor of zero leaves as it is.
struct Rem : Takes<2, kAllTypes> {
  TWINPU_MEANING(V a, V b) {
    if constexpr (__is_floating_point(LaneOf<V>)) {
      return Math::template of<BinaryFunction::kFmod>(a, b);
    } else {
      return a - (Div::of<Math>(a, b) * b);
    }
  }
};

struct AddTowardZero : Takes<2, kFloatTypes> {
  static constexpr Rounding kRounding = Rounding::kTowardZero;

  TWINPU_MEANING(V a, V b) {
    const auto size = [](V v)
                          __attribute__((always_inline)) { return __builtin_elementwise_abs(v); };
    const V sum = a + b;
    // Taking the larger term from the sum is exact, so what is left shows which way it was rounded.
    const auto a_is_larger = size(a) > size(b);
    const V added = sum - select(a_is_larger, a, b);
    const V smaller = select(a_is_larger, b, a);
    const auto went_outward = (sum > 0 && added > smaller) || (sum < 0 && added < smaller);
    return __builtin_bit_cast(V, select(went_outward, to_bits(sum) - 1, to_bits(sum)));
  }
};

struct Softplus : Takes<1, kFloatTypes> {
  TWINPU_MEANING(V a) {
    const V rest = Exp::of<Math>(-__builtin_elementwise_abs(a));
    return Relu::of<Math>(a) + Math::template of<Function::kLog1p>(rest);
  }
};

struct Gelu : Takes<1, kFloatTypes> {
  TWINPU_MEANING(V a) {
    return 0.5F * a * (1.0F + Math::template of<Function::kErf>(a * 0.70710678F));
  }
};

// Exactly 0 or 1 beyond the limit, as a lookup table gives.
struct CutSigmoid : Takes<2, kFloatTypes> {
  TWINPU_MEANING(V a, V limit) {
    const V value = 1.0F / (1.0F + Exp::of<Math>(-a));
    return select(a < -limit, V{}, select(a > limit, splat<V>(1), value));
  }
};

// `below` for inputs under the limit, as a lookup table gives.
template <class Op>
struct Cut : Takes<3, kFloatTypes> {
  TWINPU_MEANING(V a, V limit, V below) {
    return select(a < limit, below, Op::template of<Math>(a));
  }
};

template <class First, class Second>
struct Fused
    : Signless<3, __is_same(First, Mul) && __is_same(Second, Add) ? kAllTypes
                                                                  : kFloatTypes | kShortIntegers> {
  TWINPU_MEANING(V a, V b, V c) {
    return Second::template of<Math>(First::template of<Math>(a, b), c);
  }
};

// Into [-limit, limit], and NaN to the limit: for chips that have no infinity.
struct Saturate : Takes<2, kFloatTypes> {
  TWINPU_MEANING(V a, V limit) { return select(a < -limit, -limit, select(a < limit, a, limit)); }
};

// The same, but NaN to 0.
struct Finite : Takes<2, kFloatTypes> {
  TWINPU_MEANING(V a, V limit) { return select(is_nan(a), V{}, Saturate::of<Math>(a, limit)); }
};

// A function of one operand, of the result of another.
template <class First, class Last, TypeSet kLegal = Last::kLegalTypes>
struct Then : Takes<First::kArity, kLegal> {
  template <class Math, class... Vs>
  TWINPU_INLINE static auto of(Vs... operands) {
    return Last::template of<Math>(First::template of<Math>(operands...));
  }
};
using AddRelu = Then<Add, Relu, kTypes<Half, float, int16_t, int64_t, uint64_t>>;
using SubRelu = Then<Sub, Relu, AddRelu::kLegalTypes>;
using MulAddRelu = Then<Fused<Mul, Add>, Relu, kTypes<Half, float, int64_t, uint64_t>>;
using AbsSub = Then<Sub, Abs, kTypes<Half, float>>;
using ExpSub = Then<Sub, Exp, kTypes<Half, float>>;

// The sign bit stays, unless the shift is by more than the width.
struct ShiftLeftKeepingSign : Takes<2, kSignedTypes> {
  TWINPU_MEANING(V a, V n) {
    const V sign = splat<V>(1) << (kWidthOf<V> - 1);
    return select(to_bits(n) > kWidthOf<V>, V{}, (ShiftLeft::of<Math>(a, n) & ~sign) | (a & sign));
  }
};

// Adds the last bit that is shifted out.
struct ShiftRightRounding : Takes<2, kTypes<int16_t, int32_t>> {
  TWINPU_MEANING(V a, V n) {
    return ShiftRight::of<Math>(a, n) + select(n == 0, V{}, ShiftRight::of<Math>(a, n - 1) & 1);
  }
};

#undef TWINPU_MEANING

}  // namespace op

using Ops =
    List<op::Move, op::BitNot, op::BitAnd, op::BitOr, op::BitXor, op::Add, op::Sub, op::Mul,
         op::Div, op::Neg, op::Square, op::Abs, op::Sign, op::Relu, op::LeakyRelu, op::MaxOrFirst,
         op::MinOrFirst, op::Max, op::Min, op::MaxOfNumbers, op::MinOfNumbers, op::WrapInc,
         op::WrapDec, op::Equal, op::NotEqual, op::Differs, op::Less, op::LessEqual, op::Greater,
         op::GreaterEqual, op::Not, op::And, op::Or, op::Xor, op::Reciprocal, op::Sqrt, op::Rsqrt,
         op::Exp, op::Exp2, op::Log, op::Log2, op::Sin, op::Cos, op::Tanh, op::CutSigmoid,
         op::Cut<op::Exp>, op::Cut<op::Gelu>, op::Saturate, op::Fused<op::Mul, op::Add>,
         op::Fused<op::Mul, op::Sub>, op::Fused<op::Add, op::Mul>, op::Fused<op::Sub, op::Mul>,
         op::Fused<op::Add, op::Add>, op::Fused<op::Add, op::Sub>, op::Fused<op::Sub, op::Sub>,
         op::Fused<op::Sub, op::Add>, op::Select, op::ShiftLeft, op::ShiftRight, op::RotateLeft,
         op::ReluUpTo, op::MulWide, op::MulHigh, op::AddSaturating, op::SubSaturating,
         op::AddTowardZero, op::Rem, op::Unless<op::Differs>, op::Unless<op::Less>,
         op::Unless<op::LessEqual>, op::Unless<op::Greater>, op::Unless<op::GreaterEqual>,
         op::Floor, op::Ceil, op::Trunc, op::Round, op::RoundEven, op::Hypot, op::Pow, op::Erf,
         op::Softplus, op::Finite, op::AddRelu, op::SubRelu, op::MulAddRelu, op::AbsSub, op::ExpSub,
         op::ShiftLeftKeepingSign, op::ShiftRightRounding>;

enum class OpId : uint8_t {};

template <class Op>
constexpr OpId kOpId = static_cast<OpId>(Ops::index_of<Op>());

// Applies Op to vectors that hold elements of T as they lie in memory.
template <class Op, class T, class Math, class V, class... Vs>
TWINPU_INLINE auto apply(V first, Vs... rest) {
  if constexpr (Op::kOnBits) {
    return __builtin_bit_cast(V, Op::template of<Math>(to_bits(first), to_bits(rest)...));
  } else if constexpr (!contains<T>(kFloatTypes)) {
    return Op::template of<Math>(first, rest...);
  } else if constexpr (Op::kRounding != Rounding::kNearestEven) {
    return round_to<T>(Op::template of<Math>(widen<T>(first), widen<T>(rest)...), Op::kRounding);
  } else {
    return narrow<T>(Op::template of<Math>(widen<T>(first), widen<T>(rest)...));
  }
}

}  // namespace twinpu::isa
