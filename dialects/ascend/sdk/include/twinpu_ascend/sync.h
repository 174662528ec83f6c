#pragma once

// Flags and barriers.

#include "twinpu_ascend/core.h"

namespace AscendC {

#define TWINPU_EVENT(from, to) from##_##to = PIPE_##from * 8 + PIPE_##to

enum class HardEvent : uint8_t {
  // clang-format off
  TWINPU_EVENT(S, V),    TWINPU_EVENT(S, MTE2),    TWINPU_EVENT(S, MTE3),
  TWINPU_EVENT(V, S),    TWINPU_EVENT(V, MTE2),    TWINPU_EVENT(V, MTE3),
  TWINPU_EVENT(MTE2, S), TWINPU_EVENT(MTE2, V),    TWINPU_EVENT(MTE2, MTE3),
  TWINPU_EVENT(MTE3, S), TWINPU_EVENT(MTE3, V),    TWINPU_EVENT(MTE3, MTE2),
  // clang-format on
};

#undef TWINPU_EVENT

using TEventID = int8_t;

}  // namespace AscendC

namespace twinpu::ascend {

constexpr uint32_t kEventIds = 8;
constexpr uint32_t kEventKinds = 64;

inline uint32_t flag_of(AscendC::HardEvent event, int32_t id) {
  check_range("eventID", id, 0, kEventIds - 1);
  return (static_cast<uint32_t>(event) * kEventIds) + id;
}

}  // namespace twinpu::ascend

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t eventID) {
  using namespace twinpu::ascend;
  issue(static_cast<Pipe>(static_cast<int>(event) / 8), Signal{flag_of(event, eventID), 1});
}

template <HardEvent event>
void WaitFlag(int32_t eventID) {
  using namespace twinpu::ascend;
  issue(static_cast<Pipe>(static_cast<int>(event) % 8), Wait{flag_of(event, eventID)});
}

template <pipe_t pipe>
void PipeBarrier() {
  using namespace twinpu::ascend;
  require<pipe != PIPE_S>();
  constexpr Pipe kPipe = pipe == PIPE_ALL ? Pipe::kScalar : static_cast<Pipe>(pipe);
  constexpr PipeSet kPipes = pipe == PIPE_ALL ? twinpu::chip::kAllPipes : only(kPipe);
  issue(kPipe, Fence{kPipes, kPipes});
}

template <bool isAIVOnly = true>
void SyncAll() {
  if constexpr (!isAIVOnly) twinpu_reject("with cube cores is not supported by twinpu");
  twinpu::isa::barrier(twinpu::isa::Scope::kLaunch, 0, GetBlockNum());
}

}  // namespace AscendC
