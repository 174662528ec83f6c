#pragma once

// Order among the pipes of one core: flags, barriers and mutexes.

#include "twinpu_ascend/modes.h"

namespace AscendC {

#define TWINPU_EVENT(from, to) from##_##to = PIPE_##from * 8 + PIPE_##to

enum class HardEvent : uint8_t {
  // clang-format off
  TWINPU_EVENT(S, V),       TWINPU_EVENT(S, MTE2),    TWINPU_EVENT(S, MTE3),    TWINPU_EVENT(S, M),
  TWINPU_EVENT(S, MTE1),    TWINPU_EVENT(S, FIX),
  TWINPU_EVENT(V, S),       TWINPU_EVENT(V, V),       TWINPU_EVENT(V, MTE2),    TWINPU_EVENT(V, MTE3),
  TWINPU_EVENT(M, S),       TWINPU_EVENT(M, MTE1),    TWINPU_EVENT(M, MTE2),    TWINPU_EVENT(M, FIX),
  TWINPU_EVENT(MTE1, S),    TWINPU_EVENT(MTE1, M),    TWINPU_EVENT(MTE1, MTE2), TWINPU_EVENT(MTE1, MTE3),
  TWINPU_EVENT(MTE1, FIX),
  TWINPU_EVENT(MTE2, S),    TWINPU_EVENT(MTE2, V),    TWINPU_EVENT(MTE2, M),    TWINPU_EVENT(MTE2, MTE1),
  TWINPU_EVENT(MTE2, MTE3), TWINPU_EVENT(MTE2, FIX),
  TWINPU_EVENT(MTE3, S),    TWINPU_EVENT(MTE3, V),    TWINPU_EVENT(MTE3, MTE1), TWINPU_EVENT(MTE3, MTE2),
  TWINPU_EVENT(MTE3, FIX),
  TWINPU_EVENT(FIX, S),     TWINPU_EVENT(FIX, M),     TWINPU_EVENT(FIX, MTE1),  TWINPU_EVENT(FIX, MTE2),
  TWINPU_EVENT(FIX, MTE3),  TWINPU_EVENT(FIX, FIX),
  // clang-format on
};

#undef TWINPU_EVENT

using TEventID = int8_t;
using MutexID = uint8_t;

}  // namespace AscendC

namespace twinpu::ascend {

// The core's flags are those of the events, then two for each buffer, then the mutexes'.
constexpr uint32_t kEventIds = 8;
constexpr uint32_t kEventKinds = 64;
constexpr uint32_t kSlots = 128;
constexpr uint32_t kFirstSlotFlag = kEventKinds * kEventIds;
constexpr uint32_t kFirstMutexFlag = kFirstSlotFlag + (2 * kSlots);
constexpr uint32_t kMutexFlags = kFlagCount - kFirstMutexFlag;

// A sync that names a pipe of the other kind of core is for that one.
inline bool has_pipe(pipe_t pipe) {
  if (pipe == PIPE_V) return !is_cube_core();
  return (pipe != PIPE_M && pipe != PIPE_MTE1 && pipe != PIPE_FIX) || is_cube_core();
}

inline uint32_t flag_of(pipe_t from, pipe_t to, int32_t id) {
  check_range("eventID", id, 0, kEventIds - 1);
  if (from >= PIPE_ALL || to >= PIPE_ALL) twinpu_fault("is given PIPE_ALL, but needs single pipes");
  return (((from * 8) + to) * kEventIds) + id;
}

inline void set_flag(pipe_t from, pipe_t to, int32_t id) {
  const uint32_t flag = flag_of(from, to, id);
  if (has_pipe(from) && has_pipe(to)) issue(static_cast<Pipe>(from), Signal{flag, 1});
}

inline void wait_flag(pipe_t from, pipe_t to, int32_t id) {
  const uint32_t flag = flag_of(from, to, id);
  if (has_pipe(from) && has_pipe(to)) issue(static_cast<Pipe>(to), Wait{flag});
}

inline void pipe_barrier(pipe_t pipe) {
  const Pipe on = pipe == PIPE_ALL ? Pipe::kScalar : static_cast<Pipe>(pipe);
  const PipeSet pipes = pipe == PIPE_ALL ? chip::kAllPipes : only(on);
  issue(on, Fence{pipes, pipes});
}

// Each Unlock raises a flag of its own, for which the next Lock waits unless it is on the same
// pipe.
class Mutexes {
 public:
  static constexpr Family kFamily = kMutexState;
  static constexpr uint32_t kCount = 32;
  static constexpr uint32_t kForUsers = 28;

  void lock(pipe_t pipe, uint32_t id) {
    if (!admits(pipe, id)) return;
    if (holder_[id] != 0)
      twinpu_stop(Kind::kFlagMisuse, "is given mutex %u, which is still locked\ncall Unlock first",
                  id);
    holder_[id] = pipe + 1;
    if (latest_[id] == 0) return;
    const uint32_t flag = latest_[id] - 1;
    latest_[id] = 0;
    if (raiser_[flag] != pipe + 1) lower(flag, pipe);
  }

  void unlock(pipe_t pipe, uint32_t id) {
    if (!admits(pipe, id)) return;
    if (holder_[id] != pipe + 1)
      twinpu_stop(Kind::kFlagMisuse, "is given mutex %u, which this pipe has not locked", id);
    holder_[id] = 0;
    const uint32_t flag = spare_flag();
    raiser_[flag] = pipe + 1;
    latest_[id] = flag + 1;
    issue(static_cast<Pipe>(pipe), Signal{kFirstMutexFlag + flag});
  }

  uint32_t allocate() {
    const uint32_t id = __builtin_ctz(~allocated_);
    if (id >= kForUsers)
      twinpu_stop(Kind::kFlagMisuse,
                  "finds every mutex taken\ncall ReleaseMutexID for each AllocMutexID");
    allocated_ |= 1U << id;
    return id;
  }

  void release(uint32_t id) {
    if (id >= kForUsers || (allocated_ >> id & 1) == 0)
      twinpu_stop(Kind::kFlagMisuse, "is given mutex %u, which is not from AllocMutexID", id);
    allocated_ ^= 1U << id;
  }

 private:
  static bool admits(pipe_t pipe, uint32_t id) {
    check_range("id", id, 0, kCount - 1);
    if (pipe >= PIPE_ALL) twinpu_fault("is given PIPE_ALL, but needs a single pipe");
    return has_pipe(pipe);
  }

  void lower(uint32_t flag, pipe_t pipe) {
    raiser_[flag] = 0;
    issue(static_cast<Pipe>(pipe), Wait{kFirstMutexFlag + flag});
  }

  uint32_t spare_flag() {
    for (;;) {
      next_ = (next_ + 1) % kMutexFlags;
      // This orders nothing. It keeps a flag's last use from being still in a queue.
      if (next_ == 0) issue(Pipe::kScalar, Fence{chip::kAllPipes, 0});
      if (raiser_[next_] == 0) return next_;
      bool is_awaited = false;
      for (const uint8_t latest : latest_) is_awaited |= latest == next_ + 1;
      if (is_awaited) continue;
      lower(next_, static_cast<pipe_t>(raiser_[next_] - 1));
      return next_;
    }
  }

  // These three count from 1.
  uint8_t holder_[kCount];       // a pipe
  uint8_t latest_[kCount];       // a flag
  uint8_t raiser_[kMutexFlags];  // a pipe
  uint32_t next_;
  uint32_t allocated_;
};

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Sync within a core")
TWINPU_API(SetFlag WaitFlag TQueSync PipeBarrier DataSyncBarrier, "any", kYes, kYes)
template <HardEvent event>
void SetFlag(int32_t eventID) {
  constexpr int kPipes = static_cast<int>(event);
  twinpu::ascend::set_flag(pipe_t{kPipes / 8}, pipe_t{kPipes % 8}, eventID);
}

template <HardEvent event>
void WaitFlag(int32_t eventID) {
  constexpr int kPipes = static_cast<int>(event);
  twinpu::ascend::wait_flag(pipe_t{kPipes / 8}, pipe_t{kPipes % 8}, eventID);
}

template <pipe_t src, pipe_t dst>
struct TQueSync {
  void SetFlag(TEventID id) { twinpu::ascend::set_flag(src, dst, id); }
  void WaitFlag(TEventID id) { twinpu::ascend::wait_flag(src, dst, id); }
};

template <pipe_t pipe>
void PipeBarrier() {
  twinpu::ascend::require<pipe != PIPE_S>();
  twinpu::ascend::pipe_barrier(pipe);
}

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

// It orders the scalar unit's own accesses.
template <MemDsbT arg0>
void DataSyncBarrier() {
  twinpu::ascend::pipe_barrier(PIPE_S);
}

TWINPU_API(Mutex Lock Unlock AllocMutexID ReleaseMutexID, "any", 0, kYes)
struct Mutex {
  template <pipe_t pipe>
  static void Lock(MutexID id) {
    using namespace twinpu::ascend;
    require<kIs3510 && pipe != PIPE_ALL>();
    state<Mutexes>().lock(pipe, id);
  }

  template <pipe_t pipe>
  static void Unlock(MutexID id) {
    using namespace twinpu::ascend;
    require<kIs3510 && pipe != PIPE_ALL>();
    state<Mutexes>().unlock(pipe, id);
  }
};

inline MutexID AllocMutexID() {
  using namespace twinpu::ascend;
  require<kIs3510>();
  return state<Mutexes>().allocate();
}

inline void ReleaseMutexID(MutexID id) {
  using namespace twinpu::ascend;
  require<kIs3510>();
  state<Mutexes>().release(id);
}

// Launches of one stream never overlap here, which is an order that these allow.
TWINPU_LIST(SetNextTaskStart WaitPreTaskEnd, "S", "kernels of a stream still run one after another",
            kYes)
template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
void SetNextTaskStart() {}
template <bool FORCE = false>
void WaitPreTaskEnd() {}

}  // namespace AscendC
