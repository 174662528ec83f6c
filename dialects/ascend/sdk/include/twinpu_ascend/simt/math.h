#pragma once

// A thread's mathematics on float and integers. What the C library has is the host's own.

#include <math.h>
#include <stdlib.h>

#include "twinpu_ascend/integers.h"
#include "twinpu_ascend/simt/warp.h"

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("0x3FFFFF")
#define ASCRT_MIN_DENORM_F __FLT_DENORM_MIN__
#define ASCRT_MAX_NORMAL_F __FLT_MAX__
#define ASCRT_NORM_HUGE_F __FLT_MAX__
#define ASCRT_NEG_ZERO_F (-0.0F)
#define ASCRT_ZERO_F 0.0F
#define ASCRT_ONE_F 1.0F
#define ASCRT_SQRT_HALF_F float(M_SQRT1_2)
#define ASCRT_SQRT_HALF_HI_F ASCRT_SQRT_HALF_F
#define ASCRT_SQRT_HALF_LO_F float(M_SQRT1_2 - ASCRT_SQRT_HALF_F)
#define ASCRT_SQRT_TWO_F float(M_SQRT2)
#define ASCRT_THIRD_F (1.0F / 3)
#define ASCRT_PIO4_F float(M_PI_4)
#define ASCRT_PIO2_F float(M_PI_2)
#define ASCRT_3PIO4_F float(3 * M_PI_4)
#define ASCRT_2_OVER_PI_F float(M_2_PI)
#define ASCRT_SQRT_2_OVER_PI_F float(M_2_SQRTPI * M_SQRT1_2)
#define ASCRT_PI_F float(M_PI)
#define ASCRT_L2E_F float(M_LOG2E)
#define ASCRT_L2T_F float(M_LN10 / M_LN2)
#define ASCRT_LG2_F float(M_LN2 / M_LN10)
#define ASCRT_LGE_F float(M_LOG10E)
#define ASCRT_LN2_F float(M_LN2)
#define ASCRT_LNT_F float(M_LN10)
#define ASCRT_LNPI_F 1.14472988585F
#define ASCRT_TWO_TO_M126_F 0x1p-126F
#define ASCRT_TWO_TO_126_F 0x1p126F
#define ASCRT_TWO_TO_23_F 0x1p23F
#define ASCRT_TWO_TO_24_F 0x1p24F
#define ASCRT_TWO_TO_31_F 0x1p31F
#define ASCRT_TWO_TO_32_F 0x1p32F
#define ASCRT_REMQUO_BITS_F 3
#define ASCRT_REMQUO_MASK_F 7
#define ASCRT_TRIG_PLOSS_F 105615.0F
#define ASCRT_MIN_VAL_S INT32_MIN
#define ASCRT_MAX_VAL_S INT32_MAX

namespace twinpu::ascend {

// Of x times pi, where whole and half turns are exact.
inline double sin_pi(double x) {
  const double turn = remainder(x, 2);
  return sin(M_PI * (fabs(turn) > 0.5 ? copysign(1 - fabs(turn), turn) : turn));
}
inline double cos_pi(double x) { return sin(M_PI * (0.5 - fabs(remainder(x, 2)))); }

// exp(x * x) * erfc(x)
inline double scaled_erfc(double x) {
  if (!(x > 20)) return exp(x * x) * erfc(x);
  const double r = 1 / (2 * x * x);
  return M_2_SQRTPI / (2 * x) * (1 - (r * (1 - (3 * r * (1 - (5 * r))))));
}

// By Newton's method on log(erfc(x)), which is concave. `rest` is 1 - y, as exact as it is known.
inline double inverse_erfc(double y, double rest) {
  if (!(y > 0 && y < 2)) return y == 0 || y == 2 ? copysign(INFINITY, rest) : NAN;
  if (fabs(rest) < 0x1p-14) return rest / M_2_SQRTPI;
  const double target = log(y > 1 ? 2 - y : y);
  double x = sqrt(-target);
  for (int step = 0; step < 8; ++step) x += (log(erfc(x)) - target) * scaled_erfc(x) / M_2_SQRTPI;
  return copysign(x, rest);
}

// The modified Bessel function of order 0 or 1, by its series.
inline double bessel_i(int order, double x) {
  double term = order == 0 ? 1 : x / 2;
  double sum = term;
  for (int k = 1; fabs(term) > 0x1p-40 * fabs(sum) && fabs(sum) < 0x1p200; ++k) {
    term *= x * x / (4.0 * k * (k + order));
    sum += term;
  }
  return isnan(x) ? x : sum;
}

inline double length_of(double a, double b, double c = 0, double d = 0) {
  return hypot(hypot(a, b), hypot(c, d));
}

// The first value counts even if there is none.
TWINPU_INLINE double length_of(int count, const float* values) {
  double length = 0;
  for (int i = 0; i < larger(count, 1); ++i)
    length = hypot(length, double{*checked<Space::kRegister, 1>(values + i)});
  return length;
}

inline float flushed(float x) { return fabsf(x) < 0x1p-126F ? copysignf(0, x) : x; }

}  // namespace twinpu::ascend

#define TWINPU_MATH(Result, name, parameters, ...) \
  TWINPU_SIMT(name, kYes)                          \
  inline Result name parameters {                  \
    using namespace twinpu::ascend;                \
    return static_cast<Result>(__VA_ARGS__);       \
  }

TWINPU_SECTION("SIMT: float and integers")
TWINPU_LIST(acosf acoshf asinf asinhf atan2f atanf atanhf cbrtf ceilf copysignf cosf coshf erfcf
                erff exp10f exp2f expf expm1f fabsf fdimf floorf fmaf fmaxf fminf fmodf frexpf
                    hypotf ilogbf isfinite isinf isnan j0f j1f jnf labs ldexpf lgammaf llabs llrintf
                        llroundf log10f log1pf log2f logbf logf lrintf lroundf modff nearbyintf
                            nextafterf powf remainderf remquof rintf roundf scalblnf scalbnf signbit
                                sincosf sinf sinhf sqrtf tanf tanhf tgammaf truncf y0f y1f ynf,
            "SIMT", "the C library's", on_chips(0, kYes))

// clang-format off
#if !__GLIBC_PREREQ(2, 41)
TWINPU_MATH(float, sinpif, (float x), sin_pi(x))
TWINPU_MATH(float, cospif, (float x), cos_pi(x))
TWINPU_MATH(float, tanpif, (float x), sin_pi(x) / cos_pi(x))
#endif
#if !__GLIBC_PREREQ(2, 42)
TWINPU_MATH(float, rsqrtf, (float x), 1 / sqrtf(x))
#endif
TWINPU_MATH(float, rcbrtf, (float x), 1 / cbrt(double{x}))
TWINPU_MATH(float, fdividef, (float x, float y), flushed(flushed(x) / flushed(y)))
TWINPU_MATH(float, __fdividef, (float x, float y), fdividef(x, y))
TWINPU_MATH(float, __saturatef, (float x), x > 0 ? smaller(x, 1.0F) : 0)
TWINPU_MATH(float, erfcxf, (float x), scaled_erfc(x))
TWINPU_MATH(float, erfinvf, (float x), inverse_erfc(1.0 - x, x))
TWINPU_MATH(float, erfcinvf, (float x), inverse_erfc(x, 1.0 - x))
TWINPU_MATH(float, normcdff, (float x), erfc(-x * M_SQRT1_2) / 2)
TWINPU_MATH(float, normcdfinvf, (float x), 0 - (M_SQRT2 * inverse_erfc(2.0 * x, 1 - (2.0 * x))))
TWINPU_MATH(float, cyl_bessel_i0f, (float x), bessel_i(0, x))
TWINPU_MATH(float, cyl_bessel_i1f, (float x), bessel_i(1, x))
TWINPU_MATH(float, rhypotf, (float x, float y), 1 / length_of(x, y))
TWINPU_MATH(float, norm3df, (float a, float b, float c), length_of(a, b, c))
TWINPU_MATH(float, rnorm3df, (float a, float b, float c), 1 / length_of(a, b, c))
TWINPU_MATH(float, norm4df, (float a, float b, float c, float d), length_of(a, b, c, d))
TWINPU_MATH(float, rnorm4df, (float a, float b, float c, float d), 1 / length_of(a, b, c, d))
TWINPU_MATH(float, normf, (int n, const float* a), length_of(n, a))
TWINPU_MATH(float, rnormf, (int n, const float* a), 1 / length_of(n, a))
TWINPU_MATH(void, sincospif, (float x, float* s, float* c),
            *checked<Space::kRegister, 1>(s) = sinpif(x), *checked<Space::kRegister, 1>(c) = cospif(x))

TWINPU_MATH(int, __float_as_int, (float x), __builtin_bit_cast(int, x))
TWINPU_MATH(unsigned, __float_as_uint, (float x), __builtin_bit_cast(unsigned, x))
TWINPU_MATH(float, __int_as_float, (int x), __builtin_bit_cast(float, x))
TWINPU_MATH(float, __uint_as_float, (unsigned x), __builtin_bit_cast(float, x))

TWINPU_MATH(unsigned, umax, (unsigned x, unsigned y), larger(x, y))
TWINPU_MATH(unsigned, umin, (unsigned x, unsigned y), smaller(x, y))
TWINPU_MATH(long long, llmax, (long long x, long long y), larger(x, y))
TWINPU_MATH(long long, llmin, (long long x, long long y), smaller(x, y))
TWINPU_MATH(unsigned long long, ullmax, (unsigned long long x, unsigned long long y), larger(x, y))
TWINPU_MATH(unsigned long long, ullmin, (unsigned long long x, unsigned long long y), smaller(x, y))
TWINPU_MATH(long long, __mul_i32toi64, (int x, int y), int64_t{x} * y)
TWINPU_MATH(unsigned long long, __mul_i32toi64, (unsigned x, unsigned y), uint64_t{x} * y)
TWINPU_MATH(int, __mulhi, (int x, int y), int64_t{x} * y >> 32)
TWINPU_MATH(unsigned, __umulhi, (unsigned x, unsigned y), uint64_t{x} * y >> 32)
TWINPU_MATH(long long, __mul64hi, (long long x, long long y), __int128_t{x} * y >> 64)
TWINPU_MATH(unsigned long long, __umul64hi, (unsigned long long x, unsigned long long y),
            __uint128_t{x} * y >> 64)
TWINPU_MATH(int, __mul24, (int x, int y), int64_t{_BitInt(24)(x)} * _BitInt(24)(y))
TWINPU_MATH(unsigned, __umul24, (unsigned x, unsigned y), (x & 0xFFFFFF) * (y & 0xFFFFFF))
TWINPU_MATH(int, __hadd, (int x, int y), (int64_t{x} + y) >> 1)
TWINPU_MATH(int, __rhadd, (int x, int y), (int64_t{x} + y + 1) >> 1)
TWINPU_MATH(unsigned, __uhadd, (unsigned x, unsigned y), (uint64_t{x} + y) >> 1)
TWINPU_MATH(unsigned, __urhadd, (unsigned x, unsigned y), (uint64_t{x} + y + 1) >> 1)
TWINPU_MATH(unsigned, __sad, (int x, int y, unsigned z), labs(int64_t{x} - y) + z)
TWINPU_MATH(unsigned, __usad, (unsigned x, unsigned y, unsigned z), labs(int64_t{x} - y) + z)
// clang-format on

TWINPU_SIMT(__byte_perm, kYes)
inline unsigned __byte_perm(unsigned x, unsigned y, unsigned s) {
  const auto byte = [&](int place) {
    return static_cast<unsigned>((uint64_t{y} << 32 | x) >> (8 * (s >> (4 * place) & 7)) & 0xFF)
           << (8 * place);
  };
  return byte(0) | byte(1) | byte(2) | byte(3);
}

#define TWINPU_BIT_FUNCTIONS(T)                                                                 \
  TWINPU_MATH(unsigned T, __brev, (unsigned T x),                                               \
              __builtin_bitreverse64(x) >> (64 - (8 * sizeof x)))                               \
  TWINPU_MATH(int, __popc, (unsigned T x), __builtin_popcountg(x))                              \
  TWINPU_MATH(int, __clz, (T x), __builtin_clzg(static_cast<unsigned T>(x), int{8 * sizeof x})) \
  TWINPU_MATH(int, __ffs, (T x), __builtin_ffsll(x))
TWINPU_BIT_FUNCTIONS(int)
TWINPU_BIT_FUNCTIONS(long)
TWINPU_BIT_FUNCTIONS(long long)
#undef TWINPU_BIT_FUNCTIONS
