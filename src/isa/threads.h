#pragma once

// Blocks of threads, which run one function together as a Task. A warp is 32 of them in a row.

#include "twinpu/isa/abi.h"

namespace twinpu::isa {

constexpr uint32_t kWarp = 32;
constexpr uint32_t kMostThreads = 2048;

struct Triple {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t z = 0;

  [[nodiscard]] constexpr uint64_t volume() const { return uint64_t{x} * y * z; }
  // As a shape: from a number to its index, with x changing fastest, and back.
  [[nodiscard]] constexpr Triple index_of(uint32_t number) const {
    if (number < x) return {number, 0, 0};
    return {number % x, number / x % y, number / x / y};
  }
  [[nodiscard]] constexpr uint32_t number_of(Triple index) const {
    return index.x + (x * (index.y + (y * index.z)));
  }
};

// Places in CoreState::ids, of which a Triple takes two.
enum ThreadId : uint8_t { kThreadIndex = 8, kBlockShape = 10, kBlockIndex = 12, kGridShape = 14 };

inline Triple triple_at(const int64_t* ids, ThreadId id) {
  Triple triple;
  __builtin_memcpy(&triple, ids + id, sizeof triple);
  return triple;
}
inline void set_triple(int64_t* ids, ThreadId id, Triple triple) {
  __builtin_memcpy(ids + id, &triple, sizeof triple);
}
inline uint32_t thread_number(const int64_t* ids) {
  return triple_at(ids, kBlockShape).number_of(triple_at(ids, kThreadIndex));
}

// The bits of Kernel::traits that the compiler sets.
constexpr uint64_t kReachesThreads = 1ULL << 61;
constexpr uint64_t kIsThreads = 1ULL << 62;    // the kernel itself is the function of each thread
constexpr uint64_t kIsPlainLoop = 1ULL << 63;  // and those never wait, nor use on-chip memory

// What the threads of a block run. The compiler emits it field by field.
struct ThreadCode {
  void (*run)(const void* arguments);
  uint64_t argument_bytes;
  uint64_t most_threads;
  uint64_t loops;  // if not 0, one call runs every thread
};

// Where a thread is within one function. The words that follow it are the place and the turn of
// each loop, from the outermost in, and then the place of the call. Of two threads, the one with
// the lower words is behind.
struct Position {
  const Position* caller;
  uint64_t words;  // of 32 bits
};

struct Meeting {
  const uint64_t* values;  // of each thread of the group
  uint32_t present;        // in a warp, a bit for each of them that has come
};

}  // namespace twinpu::isa

extern "C" {

// Runs the block that CoreState::ids describes. Scalar code runs the core's blocks of the launch.
void twinpu_run_threads(const twinpu::isa::ThreadCode* code, const void* arguments);
// Waits for the others of a group of `width` threads. A warp's are those that take the same way
// through the code. A wider group needs all of its threads, and kMostThreads is the whole block.
twinpu::isa::Meeting twinpu_meet(uint32_t width, uint64_t value);
// Keeps a warp in step before an access that other threads may be watching. A plain loop has no
// need.
void twinpu_converge();
// What the thread has written so far is seen before what it writes next.
void twinpu_publish();
// The on-chip memory whose size the launch gives.
void* twinpu_dynamic_memory() noexcept;
}

// Marks a function that each thread of a block runs, when a launch or a builtin calls it once.
#define TWINPU_THREADS(most) __attribute__((annotate("twinpu.threads", static_cast<int>(most))))
// Gives such a function another limit.
#define TWINPU_MOST_THREADS(most) \
  __attribute__((annotate("twinpu.most_threads", static_cast<int>(most))))
