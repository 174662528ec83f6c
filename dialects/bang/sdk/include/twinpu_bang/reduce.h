#pragma once

// Reductions and pooling.

#include "twinpu_bang/fill.h"

namespace twinpu::bang {

constexpr Fold kHighest = kGeneration < 5 ? Fold::kMaxOrFirst : Fold::kMaxOfNumbers;
constexpr Fold kLowest = kGeneration < 5 ? Fold::kMinOrFirst : Fold::kMinOfNumbers;

inline void check_window(const Window& window) {
  const uint32_t sizes[] = {window.channels, window.rows, window.columns, window.row_step,
                            window.column_step};
  for (const uint32_t size : sizes) check_positive(size);
  if (window.rows <= window.height && window.columns <= window.width) return;
  twinpu_fault("is given a %u x %u kernel, larger than its %u x %u input", window.rows,
               window.columns, window.height, window.width);
}

// The guide forbids overlap, but the vendor's own kernels pool in place.
template <class T>
void pool(Fold fold, T* dst, const T* src, const Window& window) {
  require<T, kFloatTypes>();
  if (__is_mpu()) return;
  check_window(window);
  check_length(uint64_t{window.channels} * sizeof(T));
  if (uint64_t{window.rows} * window.columns > 65536)
    twinpu_fault("is given a kernel of over 65536 elements");
  const bool finite = kIs2xx && fold != kHighest && fold != kLowest;
  issue(Pipe::kVector, Pool{fold, type_of<T>(), window, nram(dst), nram(src), finite});
}

template <class T>
void find_extreme(Fold fold, T* dst, const T* src, uint32_t count) {
  if (__is_mpu()) return;
  check_length(uint64_t{count} * sizeof(T));
  issue(Pipe::kVector,
        Reduce{fold, type_of<T>(), sizeof(uint32_t), 0, count, 1, {nram(dst)}, {nram(src)}});
}

}  // namespace twinpu::bang

#define TWINPU_POOL(name, fold)                                                                   \
  template <class T>                                                                              \
  void name(T* dst, const twinpu::isa::Same<T>* src, uint32_t channel, uint32_t height,           \
            uint32_t width, uint32_t kernel_height, uint32_t kernel_width, uint32_t stride_width, \
            uint32_t stride_height) {                                                             \
    twinpu::bang::pool<T>(                                                                        \
        twinpu::fold, dst, src,                                                                   \
        {channel, height, width, kernel_height, kernel_width, stride_height, stride_width});      \
  }                                                                                               \
  template <class T = half>                                                                       \
  void name(twinpu::isa::Same<T>* dst, const half* src, uint32_t channel, uint32_t height,        \
            uint32_t width, uint32_t kernel_height, uint32_t kernel_width) {                      \
    name(dst, src, channel, height, width, kernel_height, kernel_width, kernel_width,             \
         kernel_height);                                                                          \
  }
#define TWINPU_DILATED_POOL(name, fold)                                                     \
  TWINPU_POOL(name, fold)                                                                   \
  TWINPU_UNSUPPORTED("pooling with dilation")                                               \
  void name(void*, const void*, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, \
            uint32_t, uint32_t in_dh, uint32_t in_dw, uint32_t out_dh, uint32_t out_dw);

TWINPU_POOL(__bang_sumpool, isa::Fold::kSum)
TWINPU_DILATED_POOL(__bang_avgpool, isa::Fold::kMean)
TWINPU_DILATED_POOL(__bang_maxpool, bang::kHighest)
TWINPU_DILATED_POOL(__bang_minpool, bang::kLowest)

#undef TWINPU_DILATED_POOL
#undef TWINPU_POOL

// Sums each 128 bytes into their first element. Only 2xx chips clear the others.
template <class T>
void __bang_reduce_sum(T* dst, const twinpu::isa::Same<T>* src, uint32_t count) {
  using namespace twinpu::bang;
  constexpr uint32_t kGroup = 128 / sizeof(T);
  require<T, kFloatTypes>();
  if (__is_mpu()) return;
  check_multiple(uint64_t{count} * sizeof(T), 128);
  issue(Pipe::kVector, Reduce{Fold::kSum,
                              type_of<T>(),
                              0,
                              0,
                              kGroup,
                              count / kGroup,
                              {{dst, Space::kVector}, 128},
                              {{src, Space::kVector}, 128},
                              kIs2xx});
  if constexpr (kIs2xx)
    fill(Pipe::kVector, Order::kTracked, {dst + 1, Space::kVector}, kGroup - 1, T{},
         {count / kGroup, 128});
}

template <class T>
T __bang_sum(const T* src, uint32_t count) {
  using namespace twinpu::bang;
  require<T, kFloatTypes, 5>();
  T sum{};
  if (__is_mpu()) return sum;
  check_positive(count);
  issue(Pipe::kVector, Reduce{Fold::kSum, type_of<T>(), 0, 0, count, 1, {{&sum}}, {nram(src)}});
  issue(Pipe::kScalar, Fence{only(Pipe::kVector), only(Pipe::kScalar)});
  return sum;
}

// The value, and straight after it its index as an unsigned int. The older name is the only one on
// 2xx, and does not work in place.
#define TWINPU_EXTREME(name, older_name, fold)                                                \
  template <class T>                                                                          \
  void name(T* dst, const twinpu::isa::Same<T>* src, uint32_t count) {                        \
    using namespace twinpu::bang;                                                             \
    require<T, kFloatTypes, 3>();                                                             \
    find_extreme(fold, dst, src, count);                                                      \
  }                                                                                           \
  template <class T>                                                                          \
  void older_name(T* dst, const twinpu::isa::Same<T>* src, uint32_t count) {                  \
    using namespace twinpu::bang;                                                             \
    require<T, kHalfAndFloat>();                                                              \
    if (__is_ipu()) check_apart({dst, sizeof(T) + sizeof(uint32_t), src, count * sizeof(T)}); \
    find_extreme(fold, dst, src, count);                                                      \
  }

TWINPU_EXTREME(__bang_argmax, __bang_max, kHighest)
TWINPU_EXTREME(__bang_argmin, __bang_min, kLowest)

#undef TWINPU_EXTREME
