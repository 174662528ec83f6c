#pragma once

// A thread's mathematics on half, bfloat16_t and their pairs. Each result is rounded once.

#include "twinpu_ascend/modes.h"
#include "twinpu_ascend/simt/math.h"

#define TWINPU_WITH_BITS(T, bits) __builtin_bit_cast(T, uint16_t{bits})
#define ASCRT_INF_FP16 TWINPU_WITH_BITS(half, 0x7C00)
#define ASCRT_MAX_NORMAL_FP16 TWINPU_WITH_BITS(half, 0x7BFF)
#define ASCRT_MIN_DENORM_FP16 TWINPU_WITH_BITS(half, 1)
#define ASCRT_NAN_FP16 TWINPU_WITH_BITS(half, 0x7FFF)
#define ASCRT_NEG_ZERO_FP16 TWINPU_WITH_BITS(half, 0x8000)
#define ASCRT_ONE_FP16 half(1)
#define ASCRT_ZERO_FP16 half(0)
#define ASCRT_INF_BF16 TWINPU_WITH_BITS(bfloat16_t, 0x7F80)
#define ASCRT_MAX_NORMAL_BF16 TWINPU_WITH_BITS(bfloat16_t, 0x7F7F)
#define ASCRT_MIN_DENORM_BF16 TWINPU_WITH_BITS(bfloat16_t, 1)
#define ASCRT_NAN_BF16 TWINPU_WITH_BITS(bfloat16_t, 0x7FFF)
#define ASCRT_NEG_ZERO_BF16 TWINPU_WITH_BITS(bfloat16_t, 0x8000)
#define ASCRT_ONE_BF16 bfloat16_t(1)
#define ASCRT_ZERO_BF16 bfloat16_t(0)

namespace twinpu::ascend {

// To nearest even, saturating if CTRL says so.
template <class T, class Exact>
T rounded(Exact exact) {
  if (control().get(Control::kFloatsOverflow) != 0) return static_cast<T>(exact);
  const Exact most =
      __is_same(T, half) ? Exact{ASCRT_MAX_NORMAL_FP16} : Exact{ASCRT_MAX_NORMAL_BF16};
  return static_cast<T>(isnan(exact) ? 0 : smaller(larger(exact, -most), most));
}

inline float or_nan(float x, float y, float result) { return isnan(x) || isnan(y) ? NAN : result; }

}  // namespace twinpu::ascend

#define TWINPU_SHORT(names) TWINPU_SIMT(names, kTypes<half, bfloat16_t>)
#define TWINPU_PAIR twinpu::ascend::Pair<T>

// Each row defines a function and its twin for pairs, from an expression of floats.
#define TWINPU_UNARY(name, twin, ...)               \
  TWINPU_SHORT(name twin)                           \
  TWINPU_FOR_SHORT_FLOATS T name(T a) {             \
    const float x = a;                              \
    return twinpu::ascend::rounded<T>(__VA_ARGS__); \
  }                                                 \
  TWINPU_FOR_SHORT_FLOATS TWINPU_PAIR twin(TWINPU_PAIR a) { return {name(a.x), name(a.y)}; }
#define TWINPU_BINARY(name, twin, ...)                                     \
  TWINPU_SHORT(name twin)                                                  \
  TWINPU_FOR_SHORT_FLOATS T name(T a, twinpu::isa::Same<T> b) {            \
    using namespace twinpu::ascend;                                        \
    const float x = a, y = b;                                              \
    return __VA_ARGS__;                                                    \
  }                                                                        \
  TWINPU_FOR_SHORT_FLOATS TWINPU_PAIR twin(TWINPU_PAIR a, TWINPU_PAIR b) { \
    return {name(a.x, b.x), name(a.y, b.y)};                               \
  }
#define TWINPU_TERNARY(name, twin, ...)                                                   \
  TWINPU_SHORT(name twin)                                                                 \
  TWINPU_FOR_SHORT_FLOATS T name(T a, twinpu::isa::Same<T> b, twinpu::isa::Same<T> c) {   \
    const double x = (double{a} * double{b}) + double{c};                                 \
    return twinpu::ascend::rounded<T>(__VA_ARGS__);                                       \
  }                                                                                       \
  TWINPU_FOR_SHORT_FLOATS TWINPU_PAIR twin(TWINPU_PAIR a, TWINPU_PAIR b, TWINPU_PAIR c) { \
    return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)};                                    \
  }
// For pairs, a test gives ones and zeros, a mask, or whether it holds of both.
#define TWINPU_TEST(name, ...)                                                                \
  TWINPU_SHORT(__h##name __h##name##x2 __h##name##x2_mask __hb##name##x2)                     \
  TWINPU_FOR_SHORT_FLOATS bool __h##name(T x, twinpu::isa::Same<T> y) { return __VA_ARGS__; } \
  TWINPU_FOR_SHORT_FLOATS TWINPU_PAIR __h##name##x2(TWINPU_PAIR a, TWINPU_PAIR b) {           \
    return {T(__h##name(a.x, b.x)), T(__h##name(a.y, b.y))};                                  \
  }                                                                                           \
  TWINPU_FOR_SHORT_FLOATS unsigned __h##name##x2_mask(TWINPU_PAIR a, TWINPU_PAIR b) {         \
    return (__h##name(a.x, b.x) ? 0xFFFFU : 0) | (__h##name(a.y, b.y) ? 0xFFFF0000U : 0);     \
  }                                                                                           \
  TWINPU_FOR_SHORT_FLOATS bool __hb##name##x2(TWINPU_PAIR a, TWINPU_PAIR b) {                 \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                        \
  }

TWINPU_SECTION("SIMT: half, bfloat16_t and their pairs")
TWINPU_UNARY(__habs, __habsx2, fabsf(x))
TWINPU_UNARY(__hneg, __hnegx2, -x)
TWINPU_UNARY(hceil, h2ceil, ceilf(x))
TWINPU_UNARY(hfloor, h2floor, floorf(x))
TWINPU_UNARY(hrint, h2rint, rintf(x))
TWINPU_UNARY(htrunc, h2trunc, truncf(x))
TWINPU_UNARY(hrcp, h2rcp, 1 / x)
TWINPU_UNARY(hsqrt, h2sqrt, sqrtf(x))
TWINPU_UNARY(hrsqrt, h2rsqrt, rsqrtf(x))
TWINPU_UNARY(hexp, h2exp, expf(x))
TWINPU_UNARY(hexp2, h2exp2, exp2f(x))
TWINPU_UNARY(hexp10, h2exp10, exp10f(x))
TWINPU_UNARY(hlog, h2log, logf(x))
TWINPU_UNARY(hlog2, h2log2, log2f(x))
TWINPU_UNARY(hlog10, h2log10, log10f(x))
TWINPU_UNARY(hsin, h2sin, sinf(x))
TWINPU_UNARY(hcos, h2cos, cosf(x))
TWINPU_UNARY(htanh, h2tanh, tanhf(x))
TWINPU_BINARY(__hadd, __haddx2, rounded<T>(x + y))
TWINPU_BINARY(__hsub, __hsubx2, rounded<T>(x - y))
TWINPU_BINARY(__hmul, __hmulx2, rounded<T>(x* y))
TWINPU_BINARY(__hdiv, __hdivx2, rounded<T>(x / y))
TWINPU_BINARY(__hmax_nan, __hmaxx2_nan, T(or_nan(x, y, larger(x, y))))
TWINPU_BINARY(__hmin_nan, __hminx2_nan, T(or_nan(x, y, smaller(x, y))))
TWINPU_TERNARY(__hfma, __hfmax2, x)
TWINPU_TERNARY(__hfma_relu, __hfmax2_relu, x < 0 ? 0 : x)
TWINPU_TEST(eq, x == y)
TWINPU_TEST(ne, x != y)
TWINPU_TEST(lt, x < y)
TWINPU_TEST(le, x <= y)
TWINPU_TEST(gt, x > y)
TWINPU_TEST(ge, x >= y)
TWINPU_TEST(equ, !(x < y || x > y))
TWINPU_TEST(neu, x != y)
TWINPU_TEST(ltu, !(x >= y))
TWINPU_TEST(leu, !(x > y))
TWINPU_TEST(gtu, !(x <= y))
TWINPU_TEST(geu, !(x < y))
#undef TWINPU_UNARY
#undef TWINPU_BINARY
#undef TWINPU_TERNARY
#undef TWINPU_TEST

// Unlike those for single numbers, the extremes of pairs keep NaN.
TWINPU_SHORT(__hmax __hmin __hmaxx2 __hminx2)
TWINPU_FOR_SHORT_FLOATS T __hmax(T x, twinpu::isa::Same<T> y) {
  return twinpu::ascend::larger(x, y);
}
TWINPU_FOR_SHORT_FLOATS T __hmin(T x, twinpu::isa::Same<T> y) {
  return twinpu::ascend::smaller(x, y);
}
TWINPU_FOR_SHORT_FLOATS TWINPU_PAIR __hmaxx2(TWINPU_PAIR a, TWINPU_PAIR b) {
  const TWINPU_PAIR most = __hmaxx2_nan(a, b);
  return {twinpu::ascend::rounded<T, float>(most.x), twinpu::ascend::rounded<T, float>(most.y)};
}
TWINPU_FOR_SHORT_FLOATS TWINPU_PAIR __hminx2(TWINPU_PAIR a, TWINPU_PAIR b) {
  return -__hmaxx2(-a, -b);
}

TWINPU_SHORT(__hisnan __hisinf __isnanx2 __hcmadd)
TWINPU_FOR_SHORT_FLOATS bool __hisnan(T x) { return isnan(float{x}); }
TWINPU_FOR_SHORT_FLOATS bool __hisinf(T x) { return isinf(float{x}); }
TWINPU_FOR_SHORT_FLOATS TWINPU_PAIR __isnanx2(TWINPU_PAIR x) { return __hnex2(x, x); }
TWINPU_FOR_SHORT_FLOATS TWINPU_PAIR __hcmadd(TWINPU_PAIR x, TWINPU_PAIR y, TWINPU_PAIR z) {
  return {__hfma<T>(-x.y, y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))};
}

TWINPU_SHORT(__low2float __high2float __lowhigh2highlow)
TWINPU_FOR_SHORT_FLOATS float __low2float(TWINPU_PAIR x) { return x.x; }
TWINPU_FOR_SHORT_FLOATS float __high2float(TWINPU_PAIR x) { return x.y; }
TWINPU_FOR_SHORT_FLOATS TWINPU_PAIR __lowhigh2highlow(TWINPU_PAIR x) { return {x.y, x.x}; }
#undef TWINPU_PAIR
#undef TWINPU_SHORT

#define TWINPU_HALVES(name, T, Two)                                                \
  TWINPU_MATH(float, __##name##2float, (T x), x)                                   \
  TWINPU_MATH(float2, __##name##22float2, (Two x), float2{x.x, x.y})               \
  TWINPU_MATH(T, __ushort_as_##name, (unsigned short x), __builtin_bit_cast(T, x)) \
  TWINPU_MATH(T, __low2##name, (Two x), x.x)                                       \
  TWINPU_MATH(T, __high2##name, (Two x), x.y)                                      \
  TWINPU_MATH(Two, __low2##name##2, (Two x), Two{x.x, x.x})                        \
  TWINPU_MATH(Two, __high2##name##2, (Two x), Two{x.y, x.y})                       \
  TWINPU_MATH(Two, __lows2##name##2, (Two x, Two y), Two{x.x, y.x})                \
  TWINPU_MATH(Two, __highs2##name##2, (Two x, Two y), Two{x.y, y.y})               \
  TWINPU_MATH(Two, __halves2##name##2, (T x, T y), Two{x, y})
TWINPU_HALVES(half, half, half2)
TWINPU_HALVES(bfloat16, bfloat16_t, bfloat16x2_t)
#undef TWINPU_HALVES
TWINPU_MATH(bfloat16x2_t, __bfloat162bfloat162, (bfloat16_t x), bfloat16x2_t{x, x})
