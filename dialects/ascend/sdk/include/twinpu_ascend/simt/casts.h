#pragma once

// A thread's conversions, whose names spell both types, the rounding and whether they saturate.

#include "twinpu/isa/convert.h"
#include "twinpu_ascend/simt/short_floats.h"

namespace twinpu::ascend {

// CTRL overrides the name where a float narrows, and alone decides where one does not.
template <class To, class From>
Overflow overflow_for(bool saturates) {
  constexpr bool kNarrows =
      sizeof(To) < sizeof(From) || (__is_same(To, half) && __is_same(From, bfloat16_t));
  if constexpr (__is_integral(To) || __is_same(To, float)) return Overflow::kUsual;
  if (!__is_integral(From) && (!kNarrows || control().get(Control::kOverridesCasts) != 0))
    return control().overflow(type_of<To>());
  return saturates ? Overflow::kSaturate : Overflow::kUsual;
}

// Within one type, it rounds to a whole number.
template <class To, class From>
struct Caster {
  static To cast(From from, Rounding rounding, bool saturates) {
    const auto lanes = splat<Vec<Stored<From>, 2>>(__builtin_bit_cast(Stored<From>, from));
    const Overflow overflow = overflow_for<To, From>(saturates);
    Stored<To> to;
    if constexpr (__is_same(To, From)) {
      to = round_to<To>(round_to_whole(widen<From>(lanes), rounding), rounding, overflow)[0];
    } else {
      to = convert<To, From>(lanes, rounding, overflow)[0];
    }
    return __builtin_bit_cast(To, to);
  }
};

template <class To, class From>
struct Caster<Pair<To>, Pair<From>> {
  static Pair<To> cast(Pair<From> from, Rounding rounding, bool saturates) {
    return {Caster<To, From>::cast(from.x, rounding, saturates),
            Caster<To, From>::cast(from.y, rounding, saturates)};
  }
};

}  // namespace twinpu::ascend

// A template costs nothing until it is used.
#define TWINPU_CAST(name, From, To, rounding, saturates)                                  \
  TWINPU_SIMT(name, kYes)                                                                 \
  template <class Result = To>                                                            \
  Result name(From x) {                                                                   \
    return twinpu::ascend::Caster<Result, From>::cast(x, twinpu::isa::Rounding::rounding, \
                                                      saturates);                         \
  }
#define TWINPU_PLAIN(name, From, To, rounding) TWINPU_CAST(name, From, To, rounding, false)
#define TWINPU_WITH_SAT(name, From, To, rounding) \
  TWINPU_CAST(name, From, To, rounding, false)    \
  TWINPU_CAST(name##_sat, From, To, rounding, true)
#define TWINPU_CASTS(FORM, name, From, To) \
  FORM(name##_rn, From, To, kNearestEven)  \
  FORM(name##_rna, From, To, kNearestAway) \
  FORM(name##_rz, From, To, kTowardZero)   \
  FORM(name##_rd, From, To, kDown)         \
  FORM(name##_ru, From, To, kUp)
#define TWINPU_INTEGER_CASTS(FORM_FROM_WORDS, name, T)              \
  TWINPU_CASTS(TWINPU_PLAIN, __##name##2##name, T, T)               \
  TWINPU_CASTS(TWINPU_PLAIN, __##name##2int, T, int)                \
  TWINPU_CASTS(TWINPU_PLAIN, __##name##2uint, T, unsigned)          \
  TWINPU_CASTS(TWINPU_PLAIN, __##name##2ll, T, long long)           \
  TWINPU_CASTS(TWINPU_PLAIN, __##name##2ull, T, unsigned long long) \
  TWINPU_CASTS(FORM_FROM_WORDS, __int2##name, int, T)               \
  TWINPU_CASTS(FORM_FROM_WORDS, __uint2##name, unsigned, T)         \
  TWINPU_CASTS(TWINPU_PLAIN, __ll2##name, long long, T)             \
  TWINPU_CASTS(TWINPU_PLAIN, __ull2##name, unsigned long long, T)

TWINPU_SECTION("SIMT: conversions")
TWINPU_INTEGER_CASTS(TWINPU_PLAIN, float, float)
TWINPU_INTEGER_CASTS(TWINPU_WITH_SAT, half, half)
TWINPU_INTEGER_CASTS(TWINPU_PLAIN, bfloat16, bfloat16_t)
TWINPU_CASTS(TWINPU_WITH_SAT, __float2half, float, half)
TWINPU_CASTS(TWINPU_WITH_SAT, __float22half2, float2, half2)
TWINPU_CASTS(TWINPU_WITH_SAT, __float2bfloat16, float, bfloat16_t)
TWINPU_CASTS(TWINPU_WITH_SAT, __float22bfloat162, float2, bfloat16x2_t)
TWINPU_CASTS(TWINPU_WITH_SAT, __bfloat162half, bfloat16_t, half)
TWINPU_CASTS(TWINPU_PLAIN, __half2bfloat16, half, bfloat16_t)
TWINPU_WITH_SAT(__float2half_ro, float, half, kOdd)
TWINPU_WITH_SAT(__float22half2_ro, float2, half2, kOdd)
TWINPU_WITH_SAT(__float22hif82_rna, float2, hifloat8x2_t, kNearestAway)
TWINPU_WITH_SAT(__float22hif82_rh, float2, hifloat8x2_t, kByLowBits)
TWINPU_WITH_SAT(__half22hif82_rna, half2, hifloat8x2_t, kNearestAway)
TWINPU_WITH_SAT(__half22hif82_rh, half2, hifloat8x2_t, kByLowBits)
TWINPU_PLAIN(__hif822float2, hifloat8x2_t, float2, kNearestEven)
TWINPU_PLAIN(__hif822half2, hifloat8x2_t, half2, kNearestEven)
TWINPU_PLAIN(__e4m3x22float2, float8_e4m3x2_t, float2, kNearestEven)
TWINPU_PLAIN(__e5m2x22float2, float8_e5m2x2_t, float2, kNearestEven)
#undef TWINPU_INTEGER_CASTS
#undef TWINPU_CASTS
#undef TWINPU_WITH_SAT
#undef TWINPU_PLAIN
#undef TWINPU_CAST

// These usual ones avoid vector types, so that loops over threads still vectorise.
TWINPU_MATH(half, __float2half, (float x),
            control().get(Control::kOverridesCasts) != 0 ? rounded<half>(x) : half(x))
TWINPU_MATH(bfloat16_t, __float2bfloat16, (float x),
            control().get(Control::kOverridesCasts) != 0 ? rounded<bfloat16_t>(x) : bfloat16_t(x))
TWINPU_MATH(half2, __floats2half2_rn, (float x, float y), half2{__float2half(x), __float2half(y)})
TWINPU_MATH(bfloat16x2_t, __floats2bfloat162_rn, (float x, float y),
            bfloat16x2_t{__float2bfloat16(x), __float2bfloat16(y)})
TWINPU_MATH(bfloat16x2_t, __float2bfloat162_rn, (float x), __floats2bfloat162_rn(x, x))
#undef TWINPU_MATH

using __asc_fp8x2_storage_t = unsigned short;
enum __asc_saturation_t : uint8_t { __ASC_NOSAT, __ASC_SATFINITE };
enum __asc_fp8_interpretation_t : uint8_t { __ASC_E4M3, __ASC_E5M2 };

TWINPU_SIMT(__asc_cvt_float2_to_fp8x2, kYes)
template <class From = float2>
__asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(twinpu::isa::Same<From> x,
                                                __asc_saturation_t saturate,
                                                __asc_fp8_interpretation_t fp8_interpretation) {
  using namespace twinpu::ascend;
  const auto to = [&](auto pair) {
    return __builtin_bit_cast(
        __asc_fp8x2_storage_t,
        Caster<decltype(pair), From>::cast(x, Rounding::kNearestEven, saturate == __ASC_SATFINITE));
  };
  return fp8_interpretation == __ASC_E4M3 ? to(float8_e4m3x2_t{}) : to(float8_e5m2x2_t{});
}
