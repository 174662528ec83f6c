#pragma once

// Races between the pipes of one core.
//
// Each pipe's work is cut into epochs at its signals and fences, and each pipe has a vector clock:
// the last epoch of every pipe that is sure to have ended before its next work starts. An access
// races with an overlapping one from a later epoch than that, unless chip::Ordering orders them.
// It misses a race with an access that over kMost unlike ones of the same pipe have followed.

#include <array>
#include <map>
#include <vector>

#include "twinpu/check/use.h"
#include "twinpu/machine/core.h"

namespace twinpu::check {

class PipeRaces {
 public:
  void start(machine::Core& core);

  void signal(chip::Pipe pipe, std::uint32_t flag) { flags_[flag] = release(pipe); }
  void wait(chip::Pipe pipe, std::uint32_t flag) { acquire(chip::only(pipe), flags_[flag]); }
  void fence(const isa::Fence& fence);
  // All work so far has ended.
  void drain() {
    if (busy_ != 0) forget();
  }

  TWINPU_INLINE void check(const Use& use, const Span& span, const machine::Buffer& buffer) {
    if (rivals(use) != 0) search(use, span, buffer);
  }
  TWINPU_INLINE void record(const Use& use, const Span& span, const machine::Buffer& buffer) {
    if ((unwatched_ & chip::only(use.pipe)) != 0) return;
    List& list = list_for(use.pipe, buffer, use.writes);
    if (const std::size_t index = latest_[use.hash()]; index < list.entries.size()) {
      Entry& entry = list.entries[index];
      if (entry.site == use.site && entry.epoch == now_[index_of(use.pipe)] &&
          entry.buffer == buffer.begin) {
        const Span::Merge merge = entry.span.merge(span);
        if (merge == Span::Merge::kGrown) list.cover(index);
        if (merge != Span::Merge::kApart) return;
      }
    }
    append(list, use, span, buffer);
  }
  // Whether check() could find anything in the range.
  [[nodiscard]] bool is_contended(const Use& use, Range range, const machine::Buffer& buffer);

 private:
  static constexpr std::size_t kMost = 1024;
  static constexpr std::size_t kGroup = 16;

  using Clock = std::array<std::uint64_t, chip::kPipeCount>;

  struct Entry {
    Span span;
    const isa::Site* site;
    const char* buffer;
    std::uint64_t epoch;
    isa::Order order;
  };

  // Oldest first, with the extents of each group of entries and of all.
  struct List {
    std::vector<Entry> entries;
    std::array<Range, 2 * kMost / kGroup> groups;
    Range all;

    void cover(std::size_t index) {
      groups[index / kGroup].cover(entries[index].span.extent());
      all.cover(groups[index / kGroup]);
    }
    void cover_new(std::size_t index);
  };

  static std::size_t index_of(chip::Pipe pipe) { return static_cast<std::size_t>(pipe); }
  List& list_for(chip::Pipe pipe, const machine::Buffer& buffer, bool writes) {
    return lists_[index_of(pipe)][buffer.space == chip::Space::kGlobal ? 1 : 0][writes ? 1 : 0];
  }
  [[nodiscard]] chip::PipeSet rivals(const Use& use) const {
    return unfinished_[index_of(use.pipe)] &
           watched_[use.order == isa::Order::kTracked ? 1 : 0][index_of(use.pipe)];
  }

  Clock release(chip::Pipe pipe);
  void acquire(chip::PipeSet pipes, const Clock& clock);
  void forget();
  void append(List& list, const Use& use, const Span& span, const machine::Buffer& buffer);
  template <class Visitor>
  void for_each_rival(const Use& use, Range range, const machine::Buffer& buffer,
                      const Visitor& visitor);
  void search(const Use& use, const Span& span, const machine::Buffer& buffer);
  bool report(const Use& later, const Use& earlier, Range bytes, const machine::Buffer& buffer);

  machine::Core* core_ = nullptr;
  const chip::Chip* chip_ = nullptr;
  std::array<std::array<chip::PipeSet, chip::kPipeCount>, 2> watched_{};  // by tracked, and pipe
  chip::PipeSet unwatched_ = 0;

  Clock now_{};
  Clock last_used_{};
  std::array<Clock, chip::kPipeCount> known_{};
  std::array<chip::PipeSet, chip::kPipeCount> unfinished_{};  // for each pipe, as far as it knows
  chip::PipeSet busy_ = 0;
  std::array<std::array<std::array<List, 2>, 2>, chip::kPipeCount> lists_;
  std::array<std::uint16_t, 256> latest_{};
  std::array<Clock, isa::kFlagCount> flags_{};
  std::map<std::pair<const isa::Site*, const isa::Site*>, bool> reported_;  // and not suppressed
};

}  // namespace twinpu::check
