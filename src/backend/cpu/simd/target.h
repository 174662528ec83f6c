#pragma once

// What differs between the builds of this library.

#include <sleef.h>

#include <cstddef>
#include <cstring>

#include "twinpu/isa/element.h"

#ifdef __AVX512F__
#define TWINPU_SLEEF(name, accuracy) Sleef_##name##f16_##accuracy##avx512f
#define TWINPU_TARGET "AVX-512", 16
#elifdef __AVX2__
#define TWINPU_SLEEF(name, accuracy) Sleef_##name##f8_##accuracy##avx2
#define TWINPU_TARGET "AVX2", 8
#elifdef __x86_64__
#define TWINPU_SLEEF(name, accuracy) Sleef_##name##f4_##accuracy##sse2
#define TWINPU_TARGET "SSE2", 4
#else
#define TWINPU_SLEEF(name, accuracy) Sleef_##name##f4_##accuracy
#define TWINPU_TARGET "NEON", 4
#endif

#ifdef __x86_64__
#define TWINPU_SLEEF_EXACT(name) TWINPU_SLEEF(name, )
#else
#define TWINPU_SLEEF_EXACT(name) Sleef_##name##f4
#endif

namespace twinpu::backend::simd {

constexpr struct {
  const char* name;
  int float_lanes;
} kTarget = {TWINPU_TARGET};

using Floats = isa::Vec<float, kTarget.float_lanes>;

// As many elements of T as one register can compute on.
template <class T>
constexpr int kLanes = sizeof(Floats) / sizeof(isa::Computed<T>);
template <class T>
using Vector = isa::Vec<isa::Stored<T>, kLanes<T>>;

// The coefficients start with the constant.
template <class... Higher>
TWINPU_INLINE Floats polynomial(Floats x, float lowest, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return isa::splat<Floats>(lowest);
  } else {
    return (polynomial(x, higher...) * x) + lowest;
  }
}

// Within 1.3 ULP, and faster than SLEEF's, which works in pairs of floats. The polynomials are
// minimax fits of erf(x) / x - 1 on [0, 1], and of log(erfc(x)) on [1, 4].
TWINPU_INLINE Floats error_function(Floats x) {
  const Floats size = __builtin_elementwise_abs(x);
  const Floats near =
      x + (x * polynomial(x * x, 0.12837917F, -0.3761263F, 0.11283618F, -0.026855126F,
                          0.0051907334F, -0.00080307503F, 7.920303e-05F));
  const Floats past_one = isa::select(size > 4, isa::splat<Floats>(4), size) - 1;
  const Floats far = 1 - TWINPU_SLEEF(exp, u10)(polynomial(past_one, -1.8496056F, -2.6389632F,
                                                           -0.8431649F, -0.04129686F, 0.009517644F,
                                                           -0.0015325195F, 0.000104308136F));
  return isa::select(size < 1, near, __builtin_elementwise_copysign(far, x));
}

struct Math {
  template <isa::Function kFunction>
  TWINPU_INLINE static Floats of(Floats x) {
    using enum isa::Function;
    switch (kFunction) {
      case kExp:
        return TWINPU_SLEEF(exp, u10)(x);
      case kExp2:
        return TWINPU_SLEEF(exp2, u10)(x);
      case kLog:
        return TWINPU_SLEEF(log, u10)(x);
      case kLog2:
        return TWINPU_SLEEF(log2, u10)(x);
      case kSin:
        return TWINPU_SLEEF(sin, u10)(x);
      case kCos:
        return TWINPU_SLEEF(cos, u10)(x);
      case kTanh:
        return TWINPU_SLEEF(tanh, u10)(x);
      case kErf:
        return error_function(x);
      case kLog1p:
        return TWINPU_SLEEF(log1p, u10)(x);
    }
  }

  template <isa::BinaryFunction kFunction>
  TWINPU_INLINE static Floats of(Floats x, Floats y) {
    using enum isa::BinaryFunction;
    switch (kFunction) {
      case kFmod:
        // SLEEF gives up on a quotient over 1e38. A multiple of y leaves the same remainder.
        if (const Floats far = y * 0x1p100F;
            __builtin_reduce_or(__builtin_elementwise_abs(x) > __builtin_elementwise_abs(far)) !=
            0) {
          x = TWINPU_SLEEF_EXACT(fmod)(TWINPU_SLEEF_EXACT(fmod)(x, far * 0x1p100F), far);
        }
        return TWINPU_SLEEF_EXACT(fmod)(x, y);
      case kHypot:
        return TWINPU_SLEEF(hypot, u05)(x, y);
      case kPow:
        return TWINPU_SLEEF(pow, u10)(x, y);
    }
  }
};

// Vectors of which only the first `count` lanes are in memory. The rest are 0.
template <class V>
TWINPU_INLINE V load_first(const char* from, std::size_t count) {
  if (count == isa::kLanesOf<V>) return isa::load<V>(from);
  V v{};
  std::memcpy(&v, from, count * sizeof(isa::LaneOf<V>));
  return v;
}

template <class V>
TWINPU_INLINE void store_first(char* to, V v, std::size_t count) {
  if (count == isa::kLanesOf<V>) return isa::store(to, v);
  std::memcpy(to, &v, count * sizeof(isa::LaneOf<V>));
}

// Calls step(first, lanes) for each whole vector of `count` elements, and for the rest.
template <std::size_t kWidth, class Step>
TWINPU_INLINE void for_each_vector(std::size_t count, const Step& step) {
  std::size_t first = 0;
  for (; first + kWidth <= count; first += kWidth) [[clang::always_inline]]
    step(first, kWidth);
  if (first < count) [[clang::always_inline]]
    step(first, count - first);
}

// Calls visitor.template operator()<T>() if `type` is one of Ts.
template <class... Ts, class Visitor>
bool with_type(isa::Type type, const Visitor& visitor) {
  return ((type == isa::type_of<Ts>() && (visitor.template operator()<Ts>(), true)) || ...);
}

}  // namespace twinpu::backend::simd
