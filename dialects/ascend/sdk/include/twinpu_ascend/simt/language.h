#pragma once

// The words, variables and short vectors that SIMT adds to the language.

#include "twinpu/isa/threads.h"
#include "twinpu_ascend/types.h"

#define __simt_vf__ TWINPU_THREADS(::twinpu::ascend::kUsualThreads)
#define __simt_callee__ __aicore__
#define __callee__ __aicore__
#define __launch_bounds__(threads) TWINPU_MOST_THREADS(::twinpu::ascend::Bounds<(threads)>::kMost)
#define __maxnreg__(registers) __launch_bounds__(::twinpu::ascend::threads_for(registers))
#define __align__(bytes) __attribute__((aligned(bytes)))

namespace twinpu::ascend {

constexpr int kUsualThreads = 1024;

template <int64_t kThreads>
struct Bounds {
  static_assert(kThreads >= 1 && kThreads <= isa::kMostThreads,
                "__launch_bounds__ takes 1 to 2048 threads, and __maxnreg__ 1 to 128 registers");
  static constexpr int kMost = kThreads;
};

// The threads of a block share 32K registers, in portions of 16, 32, 64 or 128.
constexpr int threads_for(int registers) {
  if (registers < 1 || registers > 128) return 0;
  return registers <= 16 ? isa::kMostThreads : threads_for((registers + 1) / 2) / 2;
}

template <class T, int kLanes>
struct ShortVector;
template <class T>
struct alignas(2 * sizeof(T)) ShortVector<T, 2> {
  T x, y;
};
template <class T>
struct alignas(4 * sizeof(T)) ShortVector<T, 3> {
  T x, y, z;
};
template <class T>
struct alignas(4 * sizeof(T)) ShortVector<T, 4> {
  T x, y, z, w;
};

template <class T>
using Pair = ShortVector<T, 2>;

// Keeps an overload to half and bfloat16_t.
template <class T, bool = __is_same(T, half) || __is_same(T, bfloat16_t)>
struct IfShortFloat {};
template <class T>
struct IfShortFloat<T, true> : isa::Identity<int> {};
#define TWINPU_FOR_SHORT_FLOATS \
  template <class T, typename ::twinpu::ascend::IfShortFloat<T>::Is = 0>

#define TWINPU_PAIR_OPERATOR(op)                                              \
  TWINPU_FOR_SHORT_FLOATS Pair<T> operator op(Pair<T> a, Pair<T> b) {         \
    return {static_cast<T>(a.x op b.x), static_cast<T>(a.y op b.y)};          \
  }                                                                           \
  TWINPU_FOR_SHORT_FLOATS Pair<T>& operator op## = (Pair<T> & a, Pair<T> b) { \
    return *isa::checked<isa::Space::kRegister, 1>(&a) =                      \
               *isa::checked<isa::Space::kRegister, 1>(&a) op b;              \
  }
TWINPU_PAIR_OPERATOR(+)
TWINPU_PAIR_OPERATOR(-)
TWINPU_PAIR_OPERATOR(*)
TWINPU_PAIR_OPERATOR(/)
#undef TWINPU_PAIR_OPERATOR

TWINPU_FOR_SHORT_FLOATS Pair<T> operator-(Pair<T> a) { return {-a.x, -a.y}; }
TWINPU_FOR_SHORT_FLOATS Pair<T> operator++(Pair<T>& a) { return a += Pair<T>{1, 1}; }
TWINPU_FOR_SHORT_FLOATS Pair<T> operator--(Pair<T>& a) { return a -= Pair<T>{1, 1}; }
TWINPU_FOR_SHORT_FLOATS Pair<T> operator++(Pair<T>& a, int) {
  const Pair<T> old = *isa::checked<isa::Space::kRegister, 1>(&a);
  return ++a, old;
}
TWINPU_FOR_SHORT_FLOATS Pair<T> operator--(Pair<T>& a, int) {
  const Pair<T> old = *isa::checked<isa::Space::kRegister, 1>(&a);
  return --a, old;
}

}  // namespace twinpu::ascend

#define TWINPU_SHORT_VECTOR_TYPES(row)                                                           \
  row(char, signed char) row(uchar, unsigned char) row(short, short) row(ushort, unsigned short) \
      row(int, int) row(uint, unsigned) row(long, long) row(ulong, unsigned long)                \
          row(longlong, long long) row(ulonglong, unsigned long long) row(float, float)

// Programs for the other chip may use these names for themselves.
#if TWINPU_ARCH == 3510

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}

  unsigned x, y, z;
};

TWINPU_BUILTIN_VARIABLE(dim3, threadIdx, twinpu::isa::kThreadIndex);
TWINPU_BUILTIN_VARIABLE(dim3, blockDim, twinpu::isa::kBlockShape);
TWINPU_BUILTIN_VARIABLE(dim3, blockIdx, twinpu::isa::kBlockIndex);
TWINPU_BUILTIN_VARIABLE(dim3, gridDim, twinpu::isa::kGridShape);
constexpr int32_t warpSize = twinpu::isa::kWarp;

#define TWINPU_SHORT_VECTORS(name, T)                \
  using name##2 = twinpu::ascend::ShortVector<T, 2>; \
  using name##3 = twinpu::ascend::ShortVector<T, 3>; \
  using name##4 = twinpu::ascend::ShortVector<T, 4>;
TWINPU_SHORT_VECTOR_TYPES(TWINPU_SHORT_VECTORS)
#undef TWINPU_SHORT_VECTORS

using half2 = twinpu::ascend::Pair<half>;
using bfloat16x2_t = twinpu::ascend::Pair<bfloat16_t>;
using float8_e4m3x2_t = twinpu::ascend::Pair<fp8_e4m3fn_t>;
using float8_e5m2x2_t = twinpu::ascend::Pair<fp8_e5m2_t>;
using hifloat8x2_t = twinpu::ascend::Pair<hifloat8_t>;

#else

#undef __simt_vf__
#define __simt_vf__ __attribute__((unavailable("SIMT is not available on " TWINPU_CHIP_NAME)))

#endif
