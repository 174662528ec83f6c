#pragma once

// The scalar unit's cache of device memory, which sees nothing that other cores and pipes do.
//
// Loads: a core keeps a copy of the latest lines that it has loaded from. A load whose bytes differ
// from that copy may get the old ones on the card.
// Stores: they stay in the cache until it is flushed. Other cores and the core's own pipes may read
// the old bytes until then, and a line goes back whole, over what another core has stored in it.
//
// It misses loads of lines that later ones have pushed out, loads in no pattern, and all that a
// core does once it has kMostDirty separate runs of stores.

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "twinpu/check/use.h"
#include "twinpu/machine/core.h"

namespace twinpu::check {

constexpr std::uint64_t kCacheLine = 64;

// Stores that are in a cache, by their first byte.
struct Dirty {
  std::uintptr_t end;
  const isa::Site* site;
  machine::Place place;
  std::uint32_t phase;
  machine::Buffer buffer;
};
using DirtyRuns = std::map<std::uintptr_t, Dirty>;

// What the caches of a launch know of each other.
struct CacheLedger {
  // A core's stores to a part of a line.
  struct Part {
    std::uint64_t bytes;  // a bit for each
    Dirty store;
    std::uint32_t flush_phase;  // kNever if only the kernel's end writes it back
  };
  static constexpr std::uint32_t kNever = UINT32_MAX;

  // Reports lines that two cores may have held at once. Polled flags order more than phases show.
  void find_shared_lines(const machine::Launch& launch, bool has_polling,
                         std::vector<report::Finding>& findings);

  std::mutex mutex;
  std::map<std::uintptr_t, std::vector<Part>> lines;
  DirtyRuns stranded;  // those that were unflushed when their core met another
  std::atomic<bool> has_stranded = false;
};

class ScalarCache {
 public:
  void start(machine::Core& core, CacheLedger& ledger);
  // All scalar accesses so far have been observed. Until then, a change may be the core's own
  // store.
  void settle() {
    if (!changes_.empty()) judge_changes();
  }
  void finish();

  // Of device memory.
  TWINPU_INLINE void observe(const Use& use, const Span& span, const machine::Buffer& buffer) {
    if (is_present_ &&
        (use.is_cached || !dirty_.empty() || ledger_->has_stranded.load(std::memory_order_relaxed)))
      look_at(use, span, buffer);
  }
  void flush(const isa::Flush& flush);
  // The core is about to let another go on.
  void publish();
  // Whether the core has just flushed that line, as it does to look at a flag again.
  [[nodiscard]] bool was_just_flushed(std::uintptr_t address) const {
    return is_present_ && address / kCacheLine == flushed_line_;
  }

 private:
  static constexpr std::size_t kLines = 256;
  static constexpr std::size_t kMostDirty = 4096;
  static constexpr std::size_t kMostChanges = 16;

  struct Line {
    std::uintptr_t number = 0;
    const isa::Site* site = nullptr;
    std::array<char, kCacheLine> bytes;
  };

  struct Change {
    Range bytes;
    const isa::Site* site;
    const isa::Site* cached_at;
    machine::Buffer buffer;
  };

  // Allocations start at round addresses, so the higher bits have a say.
  Line& slot_of(std::uintptr_t number) {
    return lines_[(number + (number / kLines * 37)) % kLines];
  }
  void judge_changes();
  void look_at(const Use& use, const Span& span, const machine::Buffer& buffer);
  void touch_lines(const Use& use, Range run, const machine::Buffer& buffer);
  void add_dirty(const Use& use, Range run, const machine::Buffer& buffer);
  void check_unflushed(const DirtyRuns& runs, const Use& use, const Span& span, bool are_own);
  void write_back(Range range, std::uint32_t phase);
  bool is_new(const isa::Site* site);

  machine::Core* core_ = nullptr;
  CacheLedger* ledger_ = nullptr;
  bool is_present_ = false;
  std::uintptr_t flushed_line_ = 0;
  bool has_lines_ = false;
  std::array<Line, kLines> lines_;
  DirtyRuns dirty_;
  bool has_lost_stores_ = false;
  std::vector<Change> changes_;
};

}  // namespace twinpu::check
