#pragma once

// Barriers, fences, and what the threads of a warp do together.

#include "twinpu_ascend/simt/block.h"

namespace twinpu::ascend {

inline uint32_t thread_in_block() { return thread_number(twinpu_core()->ids); }
inline uint32_t lane() { return thread_in_block() % kWarp; }

// What each thread of a group has brought to a meeting.
template <class T>
class Offers {
 public:
  Offers(uint32_t width, T own) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &own, sizeof own);
    meeting_ = twinpu_meet(width, bits);
  }

  T operator[](uint32_t index) const { return load<T>(meeting_.values + index); }
  [[nodiscard]] uint32_t present() const { return meeting_.present; }

 private:
  static_assert(sizeof(T) <= sizeof(uint64_t));

  Meeting meeting_;
};

template <class T>
T shuffle(T value, uint32_t from) {
  return Offers<T>(kWarp, value)[from];
}

inline uint32_t vote(bool yes) {
  const Offers<uint8_t> votes(kWarp, yes ? 1 : 0);
  uint32_t lanes = 0;
  for (uint32_t i = 0; i < kWarp; ++i) lanes |= (votes[i] & 1U) << i;
  return lanes & votes.present();
}

// As a tree, in which neighbours come together first.
template <class T, class Combine>
T reduce_warp(T value, const Combine& combine) {
  const Offers<T> offers(kWarp, value);
  T parts[kWarp];
  for (uint32_t i = 0; i < kWarp; ++i) parts[i] = offers[i];
  uint32_t present = offers.present();
  for (uint32_t step = 1; step < kWarp; present |= present >> step, step *= 2) {
    for (uint32_t i = 0; i < kWarp; i += 2 * step) {
      if ((present >> (i + step) & 1) == 0) continue;
      parts[i] = (present >> i & 1) != 0 ? combine(parts[i], parts[i + step]) : parts[i + step];
    }
  }
  return parts[0];
}

// The part of a warp that a shuffle stays in.
struct Segment {
  explicit Segment(int32_t lanes) : width(lanes), own(lane()), first(own & -width) {
    if (lanes < 1 || width > kWarp || (width & (width - 1)) != 0)
      twinpu_fault("is given width = %d, which is not a power of 2 up to 32", lanes);
  }

  [[nodiscard]] uint32_t at(uint32_t rank) const { return first + (rank % width); }
  [[nodiscard]] uint32_t up(uint32_t delta) const {
    return delta <= own - first ? own - delta : own;
  }
  [[nodiscard]] uint32_t down(uint32_t delta) const {
    return delta < first + width - own ? own + delta : own;
  }
  [[nodiscard]] uint32_t across(uint32_t mask) const {
    return (own ^ mask) < first + width ? own ^ mask : own;
  }

  uint32_t width;
  uint32_t own;
  uint32_t first;
};

// NaN loses to any number, and -0 is less than 0.
template <class T>
T larger(T a, T b) {
  if constexpr (__is_integral(T)) {
    return a > b ? a : b;
  } else {
    return a > b || __builtin_isnan(b) || (a == b && !__builtin_signbit(float{a})) ? a : b;
  }
}
template <class T>
T smaller(T a, T b) {
  if constexpr (__is_integral(T)) {
    return a < b ? a : b;
  } else {
    return -larger<T>(-a, -b);
  }
}

// Integers wrap.
template <class T>
T sum_of(T a, T b) {
  if constexpr (__is_integral(T)) {
    return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  } else {
    return a + b;
  }
}

}  // namespace twinpu::ascend

TWINPU_SECTION("SIMT: barriers and warps")
TWINPU_SIMT(asc_syncthreads asc_threadfence asc_threadfence_block, kYes)
inline void asc_syncthreads() { twinpu_meet(twinpu::isa::kMostThreads, 0); }
inline void asc_threadfence() { twinpu_publish(); }
inline void asc_threadfence_block() { twinpu_publish(); }

TWINPU_SIMT(laneid lanemask_eq lanemask_lt lanemask_le lanemask_gt lanemask_ge, kYes)
inline int32_t laneid() { return static_cast<int32_t>(twinpu::ascend::lane()); }
inline int32_t lanemask_eq() { return static_cast<int32_t>(1U << laneid()); }
inline int32_t lanemask_ge() { return static_cast<int32_t>(~0U << laneid()); }
inline int32_t lanemask_gt() { return static_cast<int32_t>(~1U << laneid()); }
inline int32_t lanemask_lt() { return ~lanemask_ge(); }
inline int32_t lanemask_le() { return ~lanemask_gt(); }

TWINPU_SIMT(asc_ballot asc_activemask asc_any asc_all, kYes)
inline uint32_t asc_ballot(int32_t predicate) { return twinpu::ascend::vote(predicate != 0); }
inline uint32_t asc_activemask() { return twinpu_meet(twinpu::isa::kWarp, 0).present; }
inline int32_t asc_any(int32_t predicate) { return twinpu::ascend::vote(predicate != 0) != 0; }
inline int32_t asc_all(int32_t predicate) { return twinpu::ascend::vote(predicate == 0) == 0; }

#define TWINPU_SHUFFLE(T, name, Amount, source)                                         \
  inline T name(T var, Amount amount, int32_t width = warpSize) {                       \
    return twinpu::ascend::shuffle(var, twinpu::ascend::Segment(width).source(amount)); \
  }
#define TWINPU_SHUFFLES(T)                         \
  TWINPU_SHUFFLE(T, asc_shfl, int32_t, at)         \
  TWINPU_SHUFFLE(T, asc_shfl_up, uint32_t, up)     \
  TWINPU_SHUFFLE(T, asc_shfl_down, uint32_t, down) \
  TWINPU_SHUFFLE(T, asc_shfl_xor, int32_t, across)
TWINPU_LIST(asc_shfl asc_shfl_up asc_shfl_down asc_shfl_xor, "SIMT", "also half2 and bfloat16x2_t",
            on_chips(0, kFloatTypes | kLongs | kTypes<int32_t, uint32_t>))
TWINPU_SHUFFLES(int32_t)
TWINPU_SHUFFLES(uint32_t)
TWINPU_SHUFFLES(int64_t)
TWINPU_SHUFFLES(uint64_t)
TWINPU_SHUFFLES(float)
TWINPU_SHUFFLES(half)
TWINPU_SHUFFLES(bfloat16_t)
TWINPU_SHUFFLES(half2)
TWINPU_SHUFFLES(bfloat16x2_t)
#undef TWINPU_SHUFFLES
#undef TWINPU_SHUFFLE

#define TWINPU_REDUCTION(T, name, combine)                                                      \
  template <class = void>                                                                       \
  T name(T val) {                                                                               \
    return twinpu::ascend::reduce_warp(val,                                                     \
                                       [](T a, T b) { return twinpu::ascend::combine(a, b); }); \
  }
#define TWINPU_REDUCTIONS(T)                  \
  TWINPU_REDUCTION(T, asc_reduce_add, sum_of) \
  TWINPU_REDUCTION(T, asc_reduce_max, larger) \
  TWINPU_REDUCTION(T, asc_reduce_min, smaller)
TWINPU_SIMT(asc_reduce_add asc_reduce_max asc_reduce_min, kHalfAndFloat | kTypes<int32_t, uint32_t>)
TWINPU_REDUCTIONS(int32_t)
TWINPU_REDUCTIONS(uint32_t)
TWINPU_REDUCTIONS(float)
TWINPU_REDUCTIONS(half)
#undef TWINPU_REDUCTIONS
#undef TWINPU_REDUCTION
