#pragma once

// A thread's atomics, its loads and stores with a cache hint, and its address spaces.

#include "twinpu_ascend/coherence.h"
#include "twinpu_ascend/simt/warp.h"

namespace twinpu::ascend {

constexpr TypeSet kWordTypes = kTypes<int32_t, uint32_t, int64_t, uint64_t>;

template <class T>
constexpr bool kIsShortPair = __is_same(T, half2) || __is_same(T, bfloat16x2_t);

TWINPU_FOR_SHORT_FLOATS Pair<T> larger(Pair<T> a, Pair<T> b) {
  return {larger(a.x, b.x), larger(a.y, b.y)};
}
TWINPU_FOR_SHORT_FLOATS Pair<T> smaller(Pair<T> a, Pair<T> b) {
  return {smaller(a.x, b.x), smaller(a.y, b.y)};
}

// Returns the old value. Those of 64 bits work only in global memory.
template <TypeSet kLegal, class T, class Change>
TWINPU_INLINE T update(T* address, const Change& change) {
  require<contains<T>(kLegal) || (kIsShortPair<T> && contains<float>(kLegal))>();
  constexpr Space kSpace = sizeof(T) == 8 ? Space::kGlobal : Space::kRegister;
  twinpu_converge();
  return change_atomically<kSpace>(address, change);
}

template <class T>
TWINPU_INLINE T* in_global_memory(T* address) {
  static_assert(__is_trivially_copyable(T) && sizeof(T) <= sizeof(long4) && !__is_same(T, double),
                "this takes a number or a short vector");
  return checked<Space::kGlobal, alignof(T)>(address);
}

inline Space space_at(const void* pointer) { return twinpu_space_of(twinpu_core(), pointer); }

// Addresses in the UB and the stack are the low bits of the host's.
inline void* address_near(const void* known, size_t low_bits) {
  const auto distance = static_cast<int32_t>(low_bits - reinterpret_cast<uintptr_t>(known));
  return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(known) + distance);
}

}  // namespace twinpu::ascend

#define TWINPU_ATOMIC(name, types, result)                                         \
  TWINPU_SIMT(name, types)                                                         \
  template <class T>                                                               \
  T name(T* address, twinpu::isa::Same<T> val) {                                   \
    using namespace twinpu::ascend;                                                \
    return update<types>(address, [&]([[maybe_unused]] T old) { return result; }); \
  }

TWINPU_SECTION("SIMT: atomics, of which those for float also take half2 and bfloat16x2_t")
TWINPU_ATOMIC(asc_atomic_add, kWordTypes | kFloatTypes, sum_of(old, val))
TWINPU_ATOMIC(asc_atomic_sub, kWordTypes | kTypes<float>, sum_of<T>(old, -val))
TWINPU_ATOMIC(asc_atomic_max, kWordTypes | kFloatTypes, larger(old, val))
TWINPU_ATOMIC(asc_atomic_min, kWordTypes | kFloatTypes, smaller(old, val))
TWINPU_ATOMIC(asc_atomic_exch, kWordTypes | kTypes<float>, val)
TWINPU_ATOMIC(asc_atomic_and, kWordTypes, old& val)
TWINPU_ATOMIC(asc_atomic_or, kWordTypes, old | val)
TWINPU_ATOMIC(asc_atomic_xor, kWordTypes, old ^ val)
TWINPU_ATOMIC(asc_atomic_inc, kCounterTypes, old >= val ? 0 : old + 1)
TWINPU_ATOMIC(asc_atomic_dec, kCounterTypes, old == 0 || old > val ? val : old - 1)
#undef TWINPU_ATOMIC

TWINPU_SIMT(asc_atomic_cas, kWordTypes | kTypes<float>)
template <class T>
T asc_atomic_cas(T* address, twinpu::isa::Same<T> compare, twinpu::isa::Same<T> val) {
  using namespace twinpu::ascend;
  using Bits = Unsigned<sizeof(T)>;
  return update<kWordTypes | kTypes<float>>(address, [&](T old) {
    return __builtin_bit_cast(Bits, old) == __builtin_bit_cast(Bits, compare) ? val : old;
  });
}

TWINPU_SECTION("SIMT: memory")
TWINPU_LIST(asc_ldca asc_ldcg asc_stcg asc_stwt, "SIMT", "also short vectors; no cache is modelled",
            on_chips(0, kAllTypes))
template <class T>
T asc_ldca(const T* address) {
  return *twinpu::ascend::in_global_memory(address);
}
template <class T>
T asc_ldcg(const T* address) {
  return asc_ldca(address);
}
template <class T>
void asc_stwt(T* address, twinpu::isa::Same<T> val) {
  *twinpu::ascend::in_global_memory(address) = val;
}
template <class T>
void asc_stcg(T* address, twinpu::isa::Same<T> val) {
  asc_stwt(address, val);
}

TWINPU_SIMT(__isGlobal __isUbuf __isLocal, kYes)
inline unsigned __isGlobal(const void* ptr) {
  constexpr uintptr_t kLowest = 4096;
  return reinterpret_cast<uintptr_t>(ptr) >= kLowest &&
         twinpu::ascend::space_at(ptr) == twinpu::isa::Space::kGlobal;
}
inline unsigned __isUbuf(const void* ptr) {
  return twinpu::ascend::space_at(ptr) == twinpu::isa::Space::kVector;
}
inline unsigned __isLocal(const void* ptr) {
  return twinpu::ascend::space_at(ptr) == twinpu::isa::Space::kRegister;
}

TWINPU_SIMT(asc_dcci_entire, kYes)
inline void asc_dcci_entire(void* dst) { asc_dcci_single(dst); }

TWINPU_LIST(asc_nop, "SIMT", "it only takes time on the card", on_chips(0, kYes))
inline void asc_nop() {}

TWINPU_SIMT(__cvta_generic_to_global __cvta_generic_to_ubuf __cvta_generic_to_local
                __cvta_global_to_generic __cvta_ubuf_to_generic __cvta_local_to_generic,
            kYes)
inline size_t __cvta_generic_to_global(const void* ptr) { return reinterpret_cast<size_t>(ptr); }
inline size_t __cvta_generic_to_ubuf(const void* ptr) {
  return static_cast<uint32_t>(reinterpret_cast<size_t>(ptr));
}
inline size_t __cvta_generic_to_local(const void* ptr) { return __cvta_generic_to_ubuf(ptr); }
inline void* __cvta_global_to_generic(size_t rawbits) { return reinterpret_cast<void*>(rawbits); }
inline void* __cvta_ubuf_to_generic(size_t rawbits) {
  return twinpu::ascend::address_near(twinpu_dynamic_memory(), rawbits);
}
inline void* __cvta_local_to_generic(size_t rawbits) {
  return twinpu::ascend::address_near(__builtin_frame_address(0), rawbits);
}

#define TWINPU_MAKERS(name, T)                                          \
  TWINPU_SIMT(make_##name##2 make_##name##3 make_##name##4, kYes)       \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
TWINPU_SHORT_VECTOR_TYPES(TWINPU_MAKERS)
#undef TWINPU_MAKERS

TWINPU_SIMT(make_half2 make_bfloat162, kYes)
constexpr half2 make_half2(half x, half y) { return {x, y}; }
constexpr bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
