#pragma once

// Instructions that run inline code, or order pipes and cores.

#include "twinpu/isa/operand.h"

namespace twinpu::isa {

// Inline code that runs in its turn on a pipe.
struct Task {
  void (*run)(const void* arguments) = nullptr;
  const void* arguments = nullptr;
  uint32_t argument_bytes = 0;
};

// Announces an access that inline code is about to make.
struct Touch {
  Region region;
  bool writes = false;
};

// Counting flags between the pipes of one core. A wait holds up its pipe until the flag is raised.
constexpr uint32_t kFlagCount = 896;
struct Signal {
  uint32_t flag = 0;
  uint32_t most = 0;  // if set, it counts no higher, and must be back at 0 when the kernel ends
};
struct Wait {
  uint32_t flag = 0;
};

// Later work on the `held` pipes starts after earlier work on the `awaited` pipes has ended.
struct Fence {
  PipeSet awaited = 0;
  PipeSet held = 0;
};

enum class Scope : uint8_t { kCluster, kGang, kLaunch };

// The two halves of a barrier, which opens when `cores` have arrived.
struct Arrive {
  Scope scope{};
  uint16_t barrier = 0;
  uint32_t cores = 0;
};
struct Await {
  Scope scope{};
  uint16_t barrier = 0;
};

// Counting flags between cores. A core's n-th Post to a meeting joins its n-th round, once earlier
// work on that pipe has ended. When `senders` have joined, `flag` goes up by one on the receivers.
// A Collect holds up its pipe until its core's flag is raised, and lowers it.
struct Post {
  Scope scope{};
  uint16_t meeting = 0;
  uint32_t senders = 1;
  uint32_t receivers = 0;  // a bit for each core of a cluster, in every cluster of the scope
  uint16_t flag = 0;
  uint16_t most = 0;  // that the flag can count to
};
struct Collect {
  uint16_t flag = 0;
};

// Writes back and drops the scalar unit's cached line at an address, or all lines if that is null.
struct Flush {
  const void* address = nullptr;
};

// Messages between the cores of a cluster arrive in order on each channel.
struct Message {
  uint64_t words[8] = {};
};
struct Send {
  uint32_t core = 0;
  uint32_t channel = 0;
  Message message;
};
struct Receive {
  uint32_t channel = 0;
  Message* into = nullptr;  // optional
};

// Takes or frees a lock that the cores of a cluster share. What its holder did before freeing it
// comes before all that later holders do.
struct Lock {
  uint32_t number = 0;
  bool takes = false;
};

using ControlInstructions = List<Lock, Task, Touch, Signal, Wait, Fence, Arrive, Await, Post,
                                 Collect, Flush, Send, Receive>;

}  // namespace twinpu::isa
