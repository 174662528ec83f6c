#pragma once

// How registers reach the UB: addresses, and the accesses that the checker sees. `name` is that of
// a register, since the card orders a store and a load that use the same one.

#include "twinpu_ascend/reg/masks.h"

namespace AscendC::Reg {

enum class PostLiteral : uint8_t { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode : uint8_t { DATA_BLOCK_COPY };
enum class MaskDist : uint8_t { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
enum class MemType : uint8_t {
  VEC_STORE,
  VEC_LOAD,
  SCALAR_STORE,
  SCALAR_LOAD,
  VEC_ALL,
  SCALAR_ALL
};

// In bytes.
struct AddrReg {
  int32_t offset = 0;
  int32_t step = 0;  // of the innermost loop
};

}  // namespace AscendC::Reg

namespace twinpu::ascend::reg {

using AscendC::Reg::AddrReg, AscendC::Reg::MaskDist, AscendC::Reg::MemType;
using AscendC::Reg::PostLiteral;

constexpr uint16_t kNameless = 0;
constexpr int kBlocksPerRegister = kRegisterBytes / kBlock;

template <class T>
TWINPU_INLINE T* moved(T* address, int64_t bytes) {
  return (T*)((const char*)address + bytes);
}

template <PostLiteral kMode, class T>
TWINPU_INLINE void advance(T*& address, int64_t bytes) {
  static_assert(kMode == PostLiteral::POST_MODE_UPDATE, "the card has only POST_MODE_UPDATE");
  address = moved(address, bytes);
}

template <class T>
constexpr int64_t in_bytes(int64_t elements) {
  return elements * static_cast<int64_t>(sizeof(T));
}

// The two meanings of a repeatStride. Returns where this access starts.
template <PostLiteral kMode, class T>
TWINPU_INLINE T* step_by_blocks(T*& address, uint32_t blocks) {
  T* const before = address;
  T* const after = moved(address, int64_t{blocks} * kBlock);
  if constexpr (kMode == PostLiteral::POST_MODE_NORMAL) return after;
  address = after;
  return before;
}

TWINPU_INLINE void check_aligned(const void* address, unsigned alignment) {
  if (reinterpret_cast<uintptr_t>(address) % alignment != 0)
    twinpu_stop(Kind::kMisaligned, "is given an address that is not aligned to %u bytes",
                alignment);
}

// A load may pass the end of its buffer: programs load whole registers and mask the rest away.
template <class V, uint64_t kAlignment>
TWINPU_INLINE V load_from_ub(const void* address, uint16_t name) {
  require_reg<uint8_t>();
  const V value = load<V>(checked<Space::kVector, kAlignment, InlineAccess::kMayOverrun>(address));
  const Unfenced* const stores = twinpu_core()->unfenced;
  if (stores != nullptr && stores->has(address))
    twinpu_load_unfenced(address, name, "LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>()");
  return value;
}

// For each block of lanes, a bit for each byte of those that are active.
template <class Truths>
TWINPU_INLINE auto bits_by_block(Truths active) {
  constexpr int kSize = sizeof(Truths);
  return __builtin_bit_cast(
      Vec<uint32_t, kSize / kBlock>,
      __builtin_convertvector(__builtin_bit_cast(Vec<int8_t, kSize>, active), Vec<bool, kSize>));
}

template <uint64_t kAlignment, class V, class Condition>
TWINPU_INLINE void store_active(void* address, V lanes, Condition condition) {
  require_reg<uint8_t>();
  const auto active = cast_lanes<Unsigned<sizeof(LaneOf<V>)>>(condition);
  twinpu_store_lanes(checked<Space::kVector, kAlignment>(address), &lanes, &active, kLanesOf<V>,
                     sizeof(LaneOf<V>));
}

// Stores the active lanes from the start of a block on.
template <class V, class Condition>
TWINPU_INLINE void store_aligned(void* address, V lanes, Condition condition, uint16_t name) {
  store_active<kBlock>(address, lanes, condition);
  const CoreState& core = *twinpu_core();
  if (core.unfenced == nullptr) return;
  const auto active = cast_lanes<Unsigned<sizeof(LaneOf<V>)>>(condition);
  core.unfenced->add(address, bits_by_block(active), core.site, name);
}

TWINPU_INLINE void note_store(const void* address, uint64_t bytes, uint16_t name) {
  if (twinpu_core()->unfenced != nullptr) twinpu_add_unfenced(address, bytes, name);
}

template <uint64_t kAlignment, class V>
TWINPU_INLINE void store_whole(void* address, V value, uint16_t name) {
  require_reg<uint8_t>();
  store(checked<Space::kVector, kAlignment>(address), value);
  note_store(address, sizeof value, name);
}

// Inline loads and stores take effect in order, so only the checker has to know.
template <class T = uint8_t>
TWINPU_INLINE void fence(bool loads_await_stores) {
  require_reg<T>();
  if (loads_await_stores && twinpu_core()->unfenced != nullptr) twinpu_fence_stores();
}

constexpr bool is_fence(MemType first, MemType then) {
  const auto is_scalar = [](MemType type) {
    return type == MemType::SCALAR_STORE || type == MemType::SCALAR_LOAD ||
           type == MemType::SCALAR_ALL;
  };
  if (is_scalar(first) && is_scalar(then)) return false;
  if (first >= MemType::VEC_ALL || then >= MemType::VEC_ALL)
    return first >= MemType::VEC_ALL && then >= MemType::VEC_ALL;
  return first == MemType::VEC_STORE || first == MemType::SCALAR_STORE ||
         then == MemType::VEC_STORE || then == MemType::SCALAR_STORE;
}

}  // namespace twinpu::ascend::reg

namespace AscendC::Reg {

TWINPU_SECTION("Reg: loads and stores")
TWINPU_REG_API(Reg::LocalMemBar, kYes)
template <MemType src, MemType dst>
TWINPU_INLINE void LocalMemBar() {
  static_assert(twinpu::ascend::reg::is_fence(src, dst), "the card has no such LocalMemBar");
  twinpu::ascend::reg::fence((src == MemType::VEC_STORE || src == MemType::VEC_ALL) &&
                             (dst == MemType::VEC_LOAD || dst == MemType::VEC_ALL));
}

// Takes an index and a stride for each of up to four loops, from the outermost.
TWINPU_REG_API(Reg::CreateAddrReg, kRegAny)
template <class T, class... Inner>
TWINPU_INLINE AddrReg CreateAddrReg(uint16_t index, uint32_t stride, Inner... inner) {
  static_assert(sizeof...(Inner) <= 6, "an address register follows at most four loops");
  twinpu::ascend::reg::require_reg<twinpu::isa::Unsigned<sizeof(T)>>();
  const uint32_t step = stride * sizeof(T);
  AddrReg result{0, static_cast<int32_t>(step)};
  if constexpr (sizeof...(Inner) > 0) result = CreateAddrReg<T>(inner...);
  result.offset += static_cast<int32_t>(index * step);
  return result;
}

}  // namespace AscendC::Reg
