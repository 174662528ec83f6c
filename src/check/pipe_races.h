#pragma once

// Races between the pipes of one core.
//
// Each pipe's work is cut into epochs at its signals and fences, and each pipe has a vector clock:
// the last epoch of every pipe that is sure to have ended before its next work starts. An access
// races with an overlapping one from a later epoch than that, unless chip::Ordering orders them.
// It misses a race with an access that over kMost unlike ones of the same pipe have followed, or
// with a picked one that kMostPicked others have.

#include <array>
#include <bit>
#include <map>
#include <vector>

#include "twinpu/check/picked.h"
#include "twinpu/check/use.h"
#include "twinpu/machine/core.h"

namespace twinpu::check {

class PipeRaces {
 public:
  using Clock = std::array<std::uint64_t, chip::kPipeCount>;

  // `step` goes up with each access to memory that cores share.
  void start(machine::Core& core, const std::uint64_t& step);

  void signal(chip::Pipe pipe, std::uint32_t flag) { flags_[flag] = release(pipe); }
  void wait(chip::Pipe pipe, std::uint32_t flag) { acquire(chip::only(pipe), flags_[flag]); }
  // A flag between cores that this core also gets orders its own pipes.
  void post(chip::Pipe pipe, std::uint16_t flag) { own_posts_[flag] = release(pipe); }
  void collect(chip::Pipe pipe, std::uint16_t flag) {
    if (const auto post = own_posts_.extract(flag)) acquire(chip::only(pipe), post.mapped());
  }
  void fence(const isa::Fence& fence);
  // For each pipe, the last step that is sure to have ended once earlier work on this one has.
  [[nodiscard]] Clock steps_before(chip::Pipe pipe) const;
  // Marks the present on a pipe, for follows().
  std::uint64_t mark(chip::Pipe pipe);
  [[nodiscard]] bool follows(chip::Pipe pipe, chip::Pipe marked, std::uint64_t mark) const {
    return pipe == marked || marked == chip::Pipe::kScalar ||
           (unfinished(pipe) & chip::only(marked)) == 0 ||
           known_[index_of(pipe)][index_of(marked)] >= mark;
  }
  // The accesses of one instruction do not race with each other.
  void next_instruction() { ++instruction_; }
  // All work so far has ended.
  void drain() {
    if (busy_ != 0) forget();
  }

  TWINPU_INLINE void check(const Use& use, const Span& span, const machine::Buffer& buffer) {
    for (unsigned left = rivals(use); left != 0; left &= left - 1) {
      const auto pipe = static_cast<chip::Pipe>(std::countr_zero(left));
      if (may_meet(use, span.extent(), pipe, list_for(pipe, buffer, true)) ||
          (use.writes && may_meet(use, span.extent(), pipe, list_for(pipe, buffer, false))))
        return search(use, span, buffer);
    }
  }
  TWINPU_INLINE void record(const Use& use, const Span& span, const machine::Buffer& buffer) {
    if ((unwatched_ & chip::only(use.pipe)) != 0) return;
    List& list = list_for(use.pipe, buffer, use.writes);
    const std::uint64_t epoch = now_[index_of(use.pipe)];
    if (const std::size_t index = latest_[use.hash()]; index < list.entries.size()) {
      Entry& entry = list.entries[index];
      if (entry.site == use.site && entry.epoch == epoch && entry.buffer == buffer.begin &&
          entry.picked == 0) {
        const Span::Merge merge = entry.span.merge(span);
        if (merge == Span::Merge::kGrown) list.cover(index, span.extent());
        if (merge != Span::Merge::kApart) {
          entry.instruction = instruction_;
          return;
        }
      }
    }
    latest_[use.hash()] = append(use, span, buffer, list);
  }
  void record_picked(const Use& use, const isa::Access& access, Range hull,
                     const machine::Buffer& buffer);
  // Whether check() could find anything in the range.
  [[nodiscard]] bool is_contended(const Use& use, Range range, const machine::Buffer& buffer);

 private:
  static constexpr std::size_t kMost = 1024;
  static constexpr std::size_t kGroup = 16;
  static constexpr std::size_t kMostPicked = 64;

  static constexpr std::size_t kRemembered = 64;

  struct Entry {
    Span span;
    const isa::Site* site;
    const char* buffer;
    std::uint64_t epoch;
    std::uint32_t instruction;  // the latest that added to it
    isa::Order order;
    std::uint8_t picked;  // if not 0, the span is only the hull of picked_[picked - 1]
  };

  struct Picked {
    std::uint32_t instruction = 0;
    PickedRuns runs;
  };

  // Oldest first, with the extents of each group of entries and of all.
  struct List {
    std::vector<Entry> entries;
    std::array<Range, 2 * kMost / kGroup> groups;
    Range all;

    void cover(std::size_t index, Range range) {
      groups[index / kGroup].cover(range);
      all.cover(range);
    }
    void cover_new(std::size_t index, Range range) {
      if (index % kGroup == 0) groups[index / kGroup] = range;
      if (index == 0) all = range;
      cover(index, range);
    }
    // Forgets the older half, and returns how many are left.
    std::size_t halve();
  };

  static std::size_t index_of(chip::Pipe pipe) { return static_cast<std::size_t>(pipe); }
  List& list_for(chip::Pipe pipe, const machine::Buffer& buffer, bool writes) {
    return lists_[index_of(pipe)][buffer.space == chip::Space::kGlobal ? 1 : 0][writes ? 1 : 0];
  }
  [[nodiscard]] chip::PipeSet unfinished(chip::Pipe pipe) const {
    return unfinished_ >> (8 * index_of(pipe));
  }
  [[nodiscard]] chip::PipeSet rivals(const Use& use) const {
    return unfinished(use.pipe) &
           watched_[use.order == isa::Order::kTracked ? 1 : 0][index_of(use.pipe)];
  }

  TWINPU_INLINE std::size_t append(const Use& use, const Span& span, const machine::Buffer& buffer,
                                   List& list) {
    const std::uint64_t epoch = now_[index_of(use.pipe)];
    // Filled in place, since copying what was just stored field by field stalls.
    const std::size_t index = list.entries.size() < 2 * kMost ? list.entries.size() : list.halve();
    Entry& entry = list.entries.emplace_back();
    entry.span.begin = span.begin;
    entry.site = use.site;
    entry.span.bytes = span.bytes;
    entry.buffer = buffer.begin;
    entry.span.count = span.count;
    entry.span.stride = span.stride;
    entry.epoch = epoch;
    entry.order = use.order;
    entry.instruction = instruction_;
    list.cover_new(index, span.extent());
    note_work(use.pipe);
    return index;
  }
  TWINPU_INLINE void note_work(chip::Pipe pipe) {
    last_used_[index_of(pipe)] = now_[index_of(pipe)];
    busy_ |= chip::only(pipe);
    unfinished_ |= chip::only(pipe) * 0x0101010101010101U;
  }
  // Returns the epoch that has ended.
  std::uint64_t end_epoch(chip::Pipe pipe) {
    last_steps_[index_of(pipe)][now_[index_of(pipe)] % kRemembered] = *step_;
    return now_[index_of(pipe)]++;
  }

  // Settles the usual case, of a few accesses in flight elsewhere.
  [[nodiscard]] TWINPU_INLINE bool may_meet(const Use& use, Range range, chip::Pipe pipe,
                                            const List& list) const {
    if (!list.all.meets(range)) return false;
    const std::uint64_t known = known_[index_of(use.pipe)][index_of(pipe)];
    std::size_t looked_at = 0;
    for (auto entry = list.entries.rbegin(); entry != list.entries.rend() && entry->epoch > known;
         ++entry) {
      if (entry->span.extent().meets(range) || ++looked_at == kGroup) return true;
    }
    return false;
  }

  Clock release(chip::Pipe pipe);
  void acquire(chip::PipeSet pipes, const Clock& clock);
  void forget();
  template <class Visitor>
  void for_each_rival(const Use& use, Range range, const machine::Buffer& buffer,
                      const Visitor& visitor);
  void search(const Use& use, const Span& span, const machine::Buffer& buffer);
  bool report(const Use& later, const Use& earlier, Range bytes, const machine::Buffer& buffer,
              bool is_identical);

  machine::Core* core_ = nullptr;
  const chip::Chip* chip_ = nullptr;
  std::array<std::array<chip::PipeSet, chip::kPipeCount>, 2> watched_{};  // by tracked, and pipe
  chip::PipeSet unwatched_ = 0;

  std::uint32_t instruction_ = 0;
  Clock now_{};
  Clock last_used_{};
  const std::uint64_t* step_ = nullptr;
  std::array<std::array<std::uint64_t, kRemembered>, chip::kPipeCount> last_steps_{};  // by epoch
  Clock drained_{};  // the first epochs since all work last ended
  std::uint64_t drained_step_ = 0;
  std::array<Clock, chip::kPipeCount> known_{};
  std::uint64_t unfinished_ =
      0;  // a PipeSet for each pipe: those that may be at work, for all it knows
  chip::PipeSet busy_ = 0;
  std::array<std::array<std::array<List, 2>, 2>, chip::kPipeCount> lists_;
  std::array<std::uint16_t, 256> latest_{};
  std::array<Picked, kMostPicked> picked_;  // a ring
  std::size_t picked_count_ = 0;
  std::array<Clock, isa::kFlagCount> flags_{};
  std::map<std::uint16_t, Clock> own_posts_;
  // Whether each counts as an error.
  std::map<std::tuple<const isa::Site*, const isa::Site*, bool>, bool> reported_;
};

}  // namespace twinpu::check
