#pragma once

// How the scalar unit and threads alike get at what other cores have written.

#include "twinpu_ascend/core.h"

namespace twinpu::ascend {

// Returns the old value.
template <Space kSpace, class T, class Change>
TWINPU_INLINE T change_atomically(T* address, const Change& change) {
  using Bits = Unsigned<sizeof(T)>;
  Bits* const bits = checked<kSpace, sizeof(T)>(reinterpret_cast<Bits*>(address));
  for (;;) {
    Bits old = __atomic_load_n(bits, __ATOMIC_ACQUIRE);
    const T value = __builtin_bit_cast(T, old);
    if (__atomic_compare_exchange_n(bits, &old, __builtin_bit_cast(Bits, T(change(value))), true,
                                    __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
      return value;
  }
}

// One line of the scalar unit's cache, or all if that is null.
inline void flush(const void* address) { issue(Pipe::kScalar, Flush{address}); }

}  // namespace twinpu::ascend

TWINPU_SECTION("Caches")
TWINPU_LIST(asc_dcci_single, "S or SIMT", "a thread's loads are never stale here", kYes)
inline void asc_dcci_single(const volatile void* dst) {
  using namespace twinpu::ascend;
  const void* const address = const_cast<const void*>(dst);
  if (address == nullptr || twinpu_space_of(twinpu_core(), address) != Space::kGlobal)
    twinpu_stop(Kind::kAddressSpace, "is given an address that is not in GM");
  twinpu_in_task() ? __atomic_thread_fence(__ATOMIC_ACQUIRE) : flush(address);
}
