#pragma once

// Fills. The type of the value, not of the destination, gives the size of an element.

#include "twinpu_bang/memory.h"

namespace twinpu::bang {

template <class T>
void fill(Pipe pipe, Order order, Pointer dst, uint32_t count, T value, Repeat inner = {},
          Repeat outer = {}) {
  require<contains<T>(kChipTypes | kInts)>();
  if (dst.space == Space::kShared) check_has_sram();
  if (__is_mpu() != (dst.space == Space::kShared)) return;
  const uint64_t bytes = uint64_t{count} * sizeof(T);
  check_positive(count);
  check_stride(inner, bytes);
  check_stride(outer, inner.count == 1 ? bytes : inner.count * inner.stride);
  issue(pipe,
        Map{kOpId<op::Move>,
            type_of<T>(),
            false,
            {count, inner.count, outer.count},
            {dst, inner.stride, outer.stride},
            {immediate(value)}},
        order);
}

}  // namespace twinpu::bang

#define TWINPU_FILL_1D(name, pipe, order, space)                           \
  template <class T>                                                       \
  void name(void* dst, uint32_t count, T value) {                          \
    twinpu::bang::fill(twinpu::isa::Pipe::pipe, twinpu::isa::Order::order, \
                       {dst, twinpu::isa::Space::space}, count, value);    \
  }
#define TWINPU_FILL_3D(name, pipe, order, space)                                                  \
  template <class T>                                                                              \
  void name(void* dst, uint32_t count, T value, uint32_t stride0, uint32_t segnum1,               \
            uint32_t stride1, uint32_t segnum2) {                                                 \
    using namespace twinpu::bang;                                                                 \
    require<kGeneration >= 3>();                                                                  \
    fill(Pipe::pipe, Order::order, {dst, Space::space}, count, value, segments(segnum1, stride0), \
         segments(segnum2, stride1));                                                             \
  }
#define TWINPU_FILL_2D_3D(name, pipe, order, space)                                 \
  TWINPU_FILL_3D(name, pipe, order, space)                                          \
  template <class T>                                                                \
  void name(void* dst, uint32_t count, T value, uint32_t stride, uint32_t segnum) { \
    name(dst, count, value, stride, segnum, 0, 0);                                  \
  }
#define TWINPU_FILLS(name, pipe, order, space) \
  TWINPU_FILL_1D(name, pipe, order, space)     \
  TWINPU_FILL_2D_3D(name, pipe, order, space)

TWINPU_FILL_1D(__memset_nram, kMove, kBlocking, kVector)
TWINPU_FILL_1D(__memset_nram_async, kMove, kManual, kVector)
TWINPU_FILL_2D_3D(__nramset, kMove, kBlocking, kVector)
TWINPU_FILL_2D_3D(__nramset_async, kMove, kManual, kVector)
TWINPU_FILL_3D(__bang_write_value, kVector, kTracked, kVector)
TWINPU_FILLS(__gdramset, kLoad, kBlocking, kGlobal)
TWINPU_FILLS(__ldramset, kLoad, kBlocking, kPrivate)
TWINPU_FILLS(__sramset, kMove, kBlocking, kShared)
TWINPU_FILLS(__sramset_async, kMove, kManual, kShared)

#undef TWINPU_FILLS
#undef TWINPU_FILL_2D_3D
#undef TWINPU_FILL_3D
#undef TWINPU_FILL_1D

template <class T>
void __bang_write_value(void* dst, uint32_t count, T value) {
  using namespace twinpu::bang;
  if (__is_ipu()) check_length(uint64_t{count} * sizeof(T), 64);
  fill(Pipe::kVector, Order::kTracked, nram(dst), count, value);
}

template <class T>
void __bang_write_zero(T* dst, uint32_t count) {
  if (__is_ipu()) twinpu::bang::check_length(uint64_t{count} * sizeof(T));
  __bang_write_value(dst, count, T{});
}

// The older names of __bang_write_value.
template <class T>
void __nramset(void* dst, uint32_t count, T value) {
  __bang_write_value(dst, count, value);
}
inline void __nramset_half(half* dst, uint32_t count, half value) { __nramset(dst, count, value); }
inline void __nramset_float(float* dst, uint32_t count, float value) {
  __nramset(dst, count, value);
}
inline void __nramset_int(int* dst, uint32_t count, int value) { __nramset(dst, count, value); }
