#pragma once

// Copies within and between memories.

#include "twinpu_bang/core.h"

namespace twinpu::bang {

constexpr int direction(Space from, Space to) {
  return (static_cast<int>(from) << 4) | static_cast<int>(to);
}

}  // namespace twinpu::bang

#define TWINPU_DIRECTION(from, to) \
  twinpu::bang::direction(twinpu::isa::Space::from, twinpu::isa::Space::to)
#define TWINPU_DIRECTIONS_TO(name, space)                                                         \
  GDRAM2##name = TWINPU_DIRECTION(kGlobal, space),                                                \
  LDRAM2##name = TWINPU_DIRECTION(kPrivate, space),                                               \
  NRAM2##name = TWINPU_DIRECTION(kVector, space), SRAM2##name = TWINPU_DIRECTION(kShared, space), \
  WRAM2##name = TWINPU_DIRECTION(kWeight, space)

enum mluMemcpyDirection_t : uint8_t {
  TWINPU_DIRECTIONS_TO(GDRAM, kGlobal),
  TWINPU_DIRECTIONS_TO(LDRAM, kPrivate),
  TWINPU_DIRECTIONS_TO(NRAM, kVector),
  TWINPU_DIRECTIONS_TO(SRAM, kShared),
  TWINPU_DIRECTIONS_TO(WRAM, kWeight),
};

#undef TWINPU_DIRECTIONS_TO
#undef TWINPU_DIRECTION

namespace twinpu::bang {

inline uint32_t wram_banks() { return twinpu_core()->kernel->banks; }
inline uint32_t wram_bank_stride() { return __MLU_WRAM_SIZE__ * 1024 / wram_banks(); }

inline void check_has_sram() {
  if (twinpu_core()->ids[kClusterDim] == 0)
    twinpu_stop(
        Kind::kAddressSpace,
        "uses SRAM, which needs a Union task\nlaunch the kernel as cnrtFuncTypeUnion1 or wider");
}

// Which core and which pipe move data between two memories.
struct Route {
  Route(mluMemcpyDirection_t dir, Order ordered)
      : from(static_cast<Space>(dir >> 4)), to(static_cast<Space>(dir & 15)), order(ordered) {}

  [[nodiscard]] bool has(Space space) const { return from == space || to == space; }

  // Every core runs the call, but only the one that owns the path acts on it.
  [[nodiscard]] bool is_for_this_core() const {
    if (from > Space::kPrivate || to > Space::kPrivate ||
        (from == Space::kWeight && to == Space::kWeight)) {
      twinpu_stop(Kind::kAddressSpace, "is given a direction that no chip has");
    }
    if (has(Space::kShared)) check_has_sram();
    return __is_mpu() == (has(Space::kShared) && !has(Space::kVector) && !has(Space::kWeight));
  }

  [[nodiscard]] Pipe pipe() const {
    return has(Space::kGlobal) || has(Space::kPrivate) ? Pipe::kLoad : Pipe::kMove;
  }
  static Pointer in(Space space, const void* address) {
    return {address, space, static_cast<uint16_t>(space == Space::kWeight ? 8 : 1)};
  }

  Space from;
  Space to;
  Order order;
};

inline void copy(Route route, void* dst, const void* src, uint32_t size) {
  if (!route.is_for_this_core()) return;
  if (route.from == Space::kVector && route.to == Space::kVector) {
    check_length(size);
    return issue(Pipe::kVector, Copy{{nram(dst), size}, {nram(src), size}}, route.order);
  }
  // WRAM takes an equal share into each bank.
  const uint32_t runs = route.has(Space::kWeight) ? wram_banks() : 1;
  check_multiple(size, runs);
  const auto side = [&](Space space, const void* address) {
    return Region{Route::in(space, address),
                  size / runs,
                  {runs, space == Space::kWeight ? wram_bank_stride() : size / runs}};
  };
  issue(route.pipe(), Copy{side(route.to, dst), side(route.from, src)}, route.order);
}

inline void copy_segments(Pipe pipe, const Region& to, const Region& from,
                          Order order = Order::kTracked) {
  check_positive(to.bytes);
  check_stride(to.inner, to.bytes);
  check_stride(to.outer, to.bytes);
  if (to.inner.count * to.outer.count != from.inner.count * from.outer.count)
    twinpu_fault("is given different numbers of source and destination segments");
  issue(pipe, Copy{to, from}, order);
}

inline void copy(Route route, void* dst, const void* src, uint32_t size, Repeat dst_inner,
                 Repeat dst_outer, Repeat src_inner, Repeat src_outer) {
  if (!route.is_for_this_core()) return;
  if (route.to == Space::kWeight) {
    check_stride_multiple(dst_inner.stride, 8);
    check_stride_multiple(dst_outer.stride, 8);
  }
  copy_segments(route.pipe(), {Route::in(route.to, dst), size, dst_inner, dst_outer},
                {Route::in(route.from, src), size, src_inner, src_outer}, route.order);
}

}  // namespace twinpu::bang

#define TWINPU_MEMCPY(name, order)                                                                 \
  inline void name(void* dst, const void* src, uint32_t size, mluMemcpyDirection_t dir) {          \
    twinpu::bang::copy(twinpu::bang::Route(dir, twinpu::isa::Order::order), dst, src, size);       \
  }                                                                                                \
  inline void name(void* dst, const void* src, uint32_t size, mluMemcpyDirection_t dir,            \
                   uint32_t dst_stride, int src_stride, uint32_t segnum) {                         \
    using namespace twinpu::bang;                                                                  \
    if (segnum > 65535 && Route(dir, twinpu::isa::Order::order).is_for_this_core())                \
      twinpu_fault("is given a segnum of %u, over 65535", segnum);                                 \
    copy(Route(dir, twinpu::isa::Order::order), dst, src, size, segments(segnum, dst_stride), {},  \
         segments(segnum, src_stride), {});                                                        \
  }                                                                                                \
  inline void name(void* dst, const void* src, uint32_t size, mluMemcpyDirection_t dir,            \
                   int dst_stride0, uint32_t dst_segnum1, int dst_stride1, uint32_t dst_segnum2,   \
                   int src_stride0, uint32_t src_segnum1, int src_stride1, uint32_t src_segnum2) { \
    using namespace twinpu::bang;                                                                  \
    require<kGeneration >= 3>();                                                                   \
    copy(Route(dir, twinpu::isa::Order::order), dst, src, size,                                    \
         segments(dst_segnum1, dst_stride0), segments(dst_segnum2, dst_stride1),                   \
         segments(src_segnum1, src_stride0), segments(src_segnum2, src_stride1));                  \
  }                                                                                                \
  TWINPU_TO_CLUSTER(name, uint32_t)                                                                \
  TWINPU_TO_CLUSTER(name, uint32_t, int, uint32_t, uint32_t)                                       \
  TWINPU_TO_CLUSTER(name, int, uint32_t, int, uint32_t, int, uint32_t, int, uint32_t, uint32_t)
#define TWINPU_TO_CLUSTER(name, ...)              \
  TWINPU_UNSUPPORTED("a copy to another cluster") \
  void name(void*, const void*, uint32_t, mluMemcpyDirection_t, __VA_ARGS__);

TWINPU_MEMCPY(__memcpy, kBlocking)
TWINPU_MEMCPY(__memcpy_async, kManual)

#undef TWINPU_TO_CLUSTER
#undef TWINPU_MEMCPY

inline void __bang_move(void* dst, const void* src, uint32_t size) {
  twinpu::bang::copy({NRAM2NRAM, twinpu::isa::Order::kTracked}, dst, src, size);
}

inline void __bang_move(void* dst, const void* src, uint32_t size, uint32_t dst_stride,
                        uint32_t src_stride, uint32_t segnum) {
  using namespace twinpu::bang;
  if (__is_mpu()) return;
  // The guide has this rule of size for mtp_372 too, but the vendor's own kernels break it.
  check_length(size);
  if constexpr (kGeneration < 5) check_apart({dst, size, src, size});
  if constexpr (kIs2xx) {
    check_stride_multiple(dst_stride, 64);
    check_stride_multiple(src_stride, 64);
  }
  copy_segments(Pipe::kVector, {nram(dst), size, segments(segnum, dst_stride)},
                {nram(src), size, segments(segnum, src_stride)});
}

inline void __bang_move(void* dst, const void* src, uint32_t size, uint32_t dst_stride0,
                        uint32_t dst_segnum1, uint32_t dst_stride1, uint32_t dst_segnum2,
                        uint32_t src_stride0, uint32_t src_segnum1, uint32_t src_stride1,
                        uint32_t src_segnum2) {
  using namespace twinpu::bang;
  require<kGeneration >= 3>();
  if (__is_mpu()) return;
  copy_segments(
      Pipe::kVector,
      {nram(dst), size, segments(dst_segnum1, dst_stride0), segments(dst_segnum2, dst_stride1)},
      {nram(src), size, segments(src_segnum1, src_stride0), segments(src_segnum2, src_stride1)});
}

template <class T>
void __bang_transpose(T* dst, const twinpu::isa::Same<T>* src, uint32_t height, uint32_t width) {
  using namespace twinpu::bang;
  require<contains<T>(kChipTypes | kInts)>();
  if (__is_mpu()) return;
  check_length(uint64_t{height} * sizeof(T), 64);
  check_length(uint64_t{width} * sizeof(T), 64);
  const uint64_t bytes = uint64_t{height} * width * sizeof(T);
  check_apart({dst, bytes, src, bytes});
  issue(Pipe::kVector, Transpose{sizeof(T), height, width, nram(dst), nram(src)});
}
