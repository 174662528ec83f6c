#pragma once

// Atomic updates of GDRAM.

#include "twinpu_bang/elementwise.h"

namespace twinpu::bang {

template <class T, class Source>
void atomic_add(Order order, Pointer old, T* target, Source source, uint32_t count) {
  require<contains<T>((kChipTypes | kInts) & ~kTypes<int8_t, uint8_t>)>();
  if (__is_mpu()) return;
  check_positive(count);
  Operand addend = operand<T>(source);
  addend.start.alignment = 1;  // unlike vector arithmetic, also on 2xx
  issue(
      Pipe::kLoad,
      Atomic{kOpId<op::Add>, type_of<T>(), count, {target, Space::kGlobal, sizeof(T)}, old, addend},
      order);
}

}  // namespace twinpu::bang

// `addend` is a vector in NRAM or a scalar.
#define TWINPU_ATOMICS(name, reduce_name, order)                                            \
  template <class T, class Source>                                                          \
  void name(T* old, T* target, Source addend, uint32_t count = 1) {                         \
    if (old == nullptr && __is_ipu()) twinpu_fault("is given a null destination");          \
    twinpu::bang::atomic_add(twinpu::isa::Order::order, {old, twinpu::isa::Space::kVector}, \
                             target, addend, count);                                        \
  }                                                                                         \
  template <class T, class Source>                                                          \
  void reduce_name(T* target, Source addend, uint32_t count = 1) {                          \
    twinpu::bang::require<T, twinpu::bang::kSigned, 3>();                                   \
    twinpu::bang::atomic_add(twinpu::isa::Order::order, {}, target, addend, count);         \
  }                                                                                         \
  TWINPU_UNSUPPORTED("an atomic with strides")                                              \
  void name(void*, void*, const void*, uint32_t, uint32_t, ...);                            \
  TWINPU_UNSUPPORTED("an atomic with strides")                                              \
  void reduce_name(void*, const void*, uint32_t, uint32_t, ...);

TWINPU_ATOMICS(__bang_atomic_add, __bang_atomic_reduce_add, kBlocking)
TWINPU_ATOMICS(__bang_atomic_add_async, __bang_atomic_reduce_add_async, kManual)

#undef TWINPU_ATOMICS
