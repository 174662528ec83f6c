#pragma once

#include <span>

#include "twinpu/isa/abi.h"
#include "twinpu/isa/footprint.h"

namespace twinpu::machine {

class Core;
struct Launch;
struct Outcome;

struct Event {
  Core& core;
  chip::Pipe pipe;
  const isa::Site* site;
  isa::Instruction instruction;
  isa::Order order;
  std::span<const isa::Access> accesses;
  // For a Copy of one run, an observer may name a sum to add the digest of its result to.
  mutable std::uint64_t* digest = nullptr;
};

struct ThreadEvent {
  // A pause is a change between the threads and the core's scalar code, either way.
  enum Kind : std::uint8_t { kStart, kPause, kEnd, kMeeting, kFence };

  Kind kind;
  std::uint32_t first = 0;  // of the group that has met
  std::uint32_t width = 0;
};

// Watches one launch. Calls for one core come from one thread, and for different cores at the same
// time. An instruction is announced when its pipe is ready to run it, and before it has any effect,
// so a wait always comes after what released it. Throwing an Error stops the kernel there.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_core_start(Core& /*core*/) {}
  virtual void on_instruction(const Event& event) = 0;
  virtual void on_task_end(Core& /*core*/) {}
  virtual void on_threads(Core& /*core*/, const ThreadEvent& /*event*/) {}
  // The kernel has returned, and the pipes have drained.
  virtual void on_core_end(Core& /*core*/) {}
  // Also after a fault. It must not throw.
  virtual void on_core_exit(Core& /*core*/) {}
  virtual void on_launch_end(const Launch& /*launch*/, Outcome& /*outcome*/) {}
};

}  // namespace twinpu::machine
