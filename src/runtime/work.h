#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>

#include "twinpu/check/usage.h"
#include "twinpu/runtime/call.h"
#include "twinpu/runtime/clock.h"

namespace twinpu::runtime {

// What a vendor calls the means of ordering work.
struct Vocabulary {
  std::string_view queue = "queue";
  std::string_view sync = "a sync";
  std::string_view record = "an event";
  std::string_view wait = "a wait for it";
};

// A launch, a transfer or a release of memory, as one end of a race.
struct Work {
  enum class Deed : std::uint8_t { kAccess, kKernel, kFree, kEndOfScope };

  Work(const Call& call, Deed what) : name(call.name), deed(what) {
    if (call.site != nullptr) site = *call.site;
  }

  const char* name;  // of the call or the kernel
  Deed deed;
  std::optional<isa::Site> site;  // a copy, since that of a launch is a temporary
  bool spares_kernels = false;    // it races only with transfers

  // The timeline sets these.
  std::size_t lane = Clock::kHost;
  std::uint64_t ticket = 0;
  Clock known;
  const Vocabulary* vocabulary = nullptr;  // of its queue

  [[nodiscard]] const isa::Site* where() const { return site ? &*site : nullptr; }
  [[nodiscard]] bool follows(const Work& other) const {
    return known.at(other.lane) >= other.ticket;
  }

  // The same for each time that one call in the source is made.
  using Origin = std::tuple<const char*, const char*, std::uint64_t, std::uint64_t>;
  [[nodiscard]] Origin origin() const {
    return site ? Origin(name, site->file, site->line, site->column) : Origin(name, nullptr, 0, 0);
  }
};

using Use = check::Usage::Use;

inline Use use_of(const void* start, std::uint64_t bytes, bool writes) {
  return {.span = {check::address_of(start), bytes}, .writes = writes};
}

}  // namespace twinpu::runtime
