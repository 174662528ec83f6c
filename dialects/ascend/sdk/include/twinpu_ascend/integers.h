#pragma once

// The integer functions that the vendor's compiler has built in.

#include "twinpu_ascend/core.h"

TWINPU_SECTION("Scalars")
TWINPU_LIST(min max clz bcnt0 bcnt1 sff0 sff1, "S or SIMT", "the compiler's own, on integers",
            kIntegerTypes)
// As templates they give way to a program's own functions, and as fixed ones they beat std::min.
#define TWINPU_EXTREMES(T)    \
  template <int = 0>          \
  constexpr T max(T x, T y) { \
    return x < y ? y : x;     \
  }                           \
  template <int = 0>          \
  constexpr T min(T x, T y) { \
    return y < x ? y : x;     \
  }
TWINPU_EXTREMES(char)
TWINPU_EXTREMES(unsigned char)
TWINPU_EXTREMES(short)
TWINPU_EXTREMES(unsigned short)
TWINPU_EXTREMES(int)
TWINPU_EXTREMES(unsigned)
TWINPU_EXTREMES(long)
TWINPU_EXTREMES(unsigned long)
TWINPU_EXTREMES(long long)
TWINPU_EXTREMES(unsigned long long)
#undef TWINPU_EXTREMES

template <int = 0>
constexpr int64_t clz(uint64_t x) {
  return __builtin_clzg(x, 64);
}
template <int = 0>
constexpr int64_t bcnt1(uint64_t x) {
  return __builtin_popcountg(x);
}
template <int = 0>
constexpr int64_t bcnt0(uint64_t x) {
  return bcnt1(~x);
}
template <int = 0>
constexpr int64_t sff1(uint64_t x) {
  return __builtin_ctzg(x, -1);
}
template <int = 0>
constexpr int64_t sff0(uint64_t x) {
  return sff1(~x);
}
