#pragma once

// What cores leave for the search for races between them.

#include <deque>
#include <memory>
#include <vector>

#include "twinpu/check/shadow.h"
#include "twinpu/isa/digest.h"
#include "twinpu/machine/launch.h"

namespace twinpu::check {

constexpr Range kEverything{0, UINTPTR_MAX};

// A point in the run of one core. Cores are numbered through the launch.
struct Moment {
  std::uint64_t core;
  std::uint64_t step;

  auto operator<=>(const Moment&) const = default;
};

// What one place in the source did, on one core and between two barriers, to memory that cores
// share.
struct Trace {
  // Whether the memory still holds what a write left there.
  enum class Fate : std::uint8_t { kUnknown, kIntact, kChanged };

  Span span;
  // If set, there is a run of span.bytes at each of these offsets from span.begin.
  std::unique_ptr<std::vector<std::uint32_t>> scatter;
  const isa::Site* site = nullptr;
  std::uint64_t core = 0;
  std::uint64_t first_step = 0;
  std::uint64_t last_step = 0;
  std::uint64_t digest = 0;       // of the bytes written
  std::uint32_t phase = 0;        // as Core::phase
  std::uint32_t last_offset = 0;  // the highest of the scatter, whose lowest is 0
  bool writes : 1 = false;
  bool atomic : 1 = false;
  bool polls : 1 = false;     // the core waits for these bytes to change
  bool acquires : 1 = false;  // it polls, or is an atomic whose result the core looks at
  bool is_inline : 1 = false;
  bool has_digest : 1 = true;
  Fate fate = Fate::kUnknown;
  chip::Pipe pipe{};

  [[nodiscard]] Range extent() const { return {span.begin, span.end() + last_offset}; }
  // A scatter must have been sorted, unless the window holds all of it.
  template <class Visitor>
  void for_each_run(Range window, const Visitor& visitor) const {
    if (!scatter) return span.for_each_run(window, visitor);
    const auto ends_before = [&](std::uint32_t offset) {
      return span.begin + offset + span.bytes <= window.begin;
    };
    for (auto next = std::ranges::partition_point(*scatter, ends_before);
         next != scatter->end() && span.begin + *next < window.end; ++next)
      visitor(Range{span.begin + *next, span.begin + *next + span.bytes}.within(window));
  }

  [[nodiscard]] std::uint64_t digest_now(machine::Executor& executor) const;
  void learn_fate(machine::Executor& executor);
  [[nodiscard]] std::uint64_t memory_bytes() const {
    return sizeof *this + (scatter ? scatter->size() * sizeof(std::uint32_t) : 0);
  }
};

// Of the bytes as they would lie at `address`.
TWINPU_INLINE std::uint64_t digest_of(const void* start, std::uint64_t bytes,
                                      std::uintptr_t address, machine::Executor& executor) {
  return bytes < 64 ? isa::digest_by_words(static_cast<const char*>(start), bytes, address)
                    : executor.digest(start, bytes, address);
}
std::uint64_t digest_of(const Span& span, machine::Executor& executor);
bool overlap(const Trace& a, const Trace& b);

// A buffer that cores share, during one launch.
struct Zone {
  machine::Buffer buffer;
  std::shared_ptr<Shadow> shadow;  // null if all is set
  std::deque<Trace> traces;
  std::atomic<bool> is_written = false;
  bool has_ended = false;  // with its gang
};

struct HubId {
  enum Kind : std::uint8_t { kBarrier, kChannel, kLock, kFlag, kMeeting };

  Kind kind{};
  std::uint32_t number = 0;
  std::uint64_t group = 0;  // the first core of those that share it

  auto operator<=>(const HubId&) const = default;
};

// One half of a core's passing a barrier, one end of a message, or its taking or freeing a lock.
struct Passage {
  HubId hub;
  std::uint64_t opening;
  Moment moment;
  std::uint32_t phase;
  bool arrives;
  // A meeting orders single pipes. It has a passage for the core, and then one for each of those.
  std::optional<chip::Pipe> pipe;
};

}  // namespace twinpu::check
