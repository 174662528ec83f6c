#pragma once

// How checked code tells the machine of its own loads and stores. The compiler emits these field by
// field, so every field has 8 bytes.
//
// Beside each value that comes from such a load, checked code keeps its "unset mask": bit i is set
// if the i-th 64th of the value was never initialised. For a scalar that is 0 or all ones.

#include "twinpu/isa/abi.h"

namespace twinpu::isa {

// One load or store in the source.
struct InlineAccess {
  enum Trait : uint8_t {
    kWrites = 1,
    kTracked = 2,     // see Order::kTracked
    kPolls = 4,       // it is volatile, or a loop waits for what it loads to change
    kMayOverrun = 8,  // bytes past the buffer's end are no fault, and count as unset
    kAtomic = 16,     // an atomic of C++
    kUncached = 32,   // it goes around the scalar unit's cache
  };

  const Site* site;
  uint64_t probe;  // in CoreState::probes
  uint64_t traits;
  uint64_t space;  // that the address must be in, or Space::kRegister for any
  uint64_t alignment;
};

// A core's fast path for one InlineAccess. If the address is aligned, `address - begin < starts`,
// `next != end`, the size is `bytes` and a stored value is wholly set, a load's unset mask is 0,
// and the code does `*next++ = address` unless `next` is null. Otherwise it calls twinpu_access. A
// load whose bytes are overwritten at once need not be logged.
struct Probe {
  uintptr_t begin = 0;
  uint64_t starts = 0;
  uint64_t bytes = 0;
  uintptr_t* next = nullptr;
  uintptr_t* end = nullptr;
};

// All that one InlineAccess does in a nest of loops.
struct Sweep {
  static constexpr int kLevels = 4;

  const InlineAccess* access;
  const void* base;
  const void* first;
  uint64_t bytes;
  Repeat levels[kLevels];  // in any order; a count of 0 means no access at all
};

// The bytes that the running Task has stored from registers since its last fence, which a load may
// overtake. Probes lose the order of accesses, so a dialect's headers keep this up themselves.
// They also name each register with any number but 0: a load into the same one waits for the store.
struct Unfenced {
  static constexpr uintptr_t kBlock = 32;
  static constexpr uintptr_t kBlocks = 8192;  // addresses go round, so the memory is no larger
  static constexpr int kMostAtOnce = 16;

  static uintptr_t block_of(const void* address) {
    return reinterpret_cast<uintptr_t>(address) / kBlock;
  }

  // Each lane has the bits of one block, from that of the address on.
  template <class V>
  TWINPU_INLINE void add(const void* address, V more, const Site* site, uint16_t name) {
    using Sites = Vec<uintptr_t, kLanesOf<V>>;
    const uintptr_t writer = reinterpret_cast<uintptr_t>(site) << 16 | name;
    const uintptr_t block = block_of(address);
    first = block < first ? block : first;
    last = block > last ? block : last;
    uint32_t* const words = bits + (block % kBlocks);
    uintptr_t* const writers = sites + (block % kBlocks);
    store(words, load<V>(words) | more);
    store(writers, select(more != 0, splat<Sites>(writer), load<Sites>(writers)));
  }

  [[nodiscard]] TWINPU_INLINE bool has(const void* address) const {
    const uintptr_t byte = reinterpret_cast<uintptr_t>(address) % kBlock;
    return (bits[block_of(address) % kBlocks] >> byte & 1) != 0;
  }

  uintptr_t first = UINTPTR_MAX;  // of the blocks at which a store began
  uintptr_t last = 0;
  alignas(64) uint32_t bits[kBlocks + kMostAtOnce] = {};
  alignas(64) uintptr_t sites[kBlocks + kMostAtOnce] = {};  // each above a register's name
};

enum class Decision : uint8_t { kBranch, kAddress, kArgument };

}  // namespace twinpu::isa

extern "C" {

// Comes before the access. `base` is the pointer that `address` was derived from, and `unset` is
// the mask of a stored value. Returns the mask of a loaded one.
uint64_t twinpu_access(const twinpu::isa::InlineAccess* access, const void* base,
                       const void* address, uint64_t bytes, uint64_t unset);
// Comes before loops that issue no instruction and never yield. If it returns true, the accesses
// are accounted for, and all that they load is set. Otherwise none is, and each needs its own
// check.
bool twinpu_sweep(const twinpu::isa::Sweep* sweeps, uint64_t count);
// Whether the bytes are in a buffer, so that a loop's bound may be read early. It announces
// nothing.
bool twinpu_readable(const void* address, uint64_t bytes);
// A value that is not wholly set decides something.
void twinpu_decide(const twinpu::isa::Site* site, twinpu::isa::Decision decision);
// twinpu_access for each run of active lanes. Bit i of `active` is lane i.
// `any_lane` is `access` with no alignment, and with a probe of its own.
void twinpu_access_lanes(const twinpu::isa::InlineAccess* access,
                         const twinpu::isa::InlineAccess* any_lane, const void* base,
                         const void* address, uint64_t bytes, uint64_t unset,
                         const uint64_t* active, uint64_t lanes);

// These three need CoreState::unfenced. The first adds bytes at any address to it, the second
// reports a load of a byte that it has, with the `fence` that is missing, and the third empties it.
void twinpu_add_unfenced(const void* address, uint64_t bytes, uint16_t name) noexcept;
__attribute__((cold)) void twinpu_load_unfenced(const void* address, uint16_t name,
                                                const char* fence);
void twinpu_fence_stores() noexcept;

// For a dialect's headers, whose own loads and stores are otherwise not checked. These are never
// defined: the compiler replaces them, and they cost nothing in the raw version.

// Returns `address`. What goes through that is checked in the name of the builtin that the user
// called. Unless `end` is null, it also has to end by there, or else it has left `buffer`.
__attribute__((const)) void* twinpu_mark(const void* address, uint64_t traits, uint64_t space,
                                         uint64_t alignment, const void* end,
                                         twinpu::isa::BufferId buffer) noexcept;
// Stores those of `lanes` values whose counterparts in `active`, of the same width, are not 0.
void twinpu_store_lanes(void* address, const void* values, const void* active, uint64_t lanes,
                        uint64_t lane_bytes) noexcept;
// Makes it an error for a kernel to reach the calling builtin other than through a Task.
void twinpu_require_task() noexcept;
// How many turns a loop around the call has finished: the innermost for a `level` of 0. It is 0 if
// there is no such loop. As a default argument, it counts the loops of a builtin's caller.
uint32_t twinpu_turn(uint32_t level) noexcept;
}

namespace twinpu::isa {

template <Space kSpace, uint64_t kAlignment, uint64_t kTraits = 0, class T>
TWINPU_INLINE T* checked(T* address, const void* end = nullptr,
                         BufferId buffer = kBufferAtAddress) {
  return static_cast<T*>(
      twinpu_mark(address, kTraits, static_cast<uint64_t>(kSpace), kAlignment, end, buffer));
}

}  // namespace twinpu::isa

// Marks a vector function: a call of it from scalar code issues it as a Task.
#define TWINPU_TASK __attribute__((annotate("twinpu.task")))
