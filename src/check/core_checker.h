#pragma once

#include "twinpu/check/flags.h"
#include "twinpu/check/pipe_races.h"
#include "twinpu/check/tracer.h"
#include "twinpu/check/unset_flow.h"
#include "twinpu/check/watches.h"

namespace twinpu::check {

// The checks of one core, which instructions and inline code both go through. One serves many tasks
// in turn.
class CoreChecker {
 public:
  // A buffer, with where its state is kept.
  struct Target {
    const machine::Buffer& buffer;
    Shadow* shadow;  // null if all is set
    Zone* zone;      // null if no other core can reach it
  };

  void start(machine::Core& core, Ledger& ledger, std::uint64_t launch_number);
  void on_instruction(const machine::Event& event);
  void finish();

  Target target_for(const machine::Buffer& buffer) {
    if (buffer.space != chip::Space::kGlobal && buffer.space != chip::Space::kShared)
      return shares_own_ ? shared_with_neighbours(buffer) : Target{buffer, &shadow_, nullptr};
    Zone*& zone = zones_[buffer.space == chip::Space::kShared ? 1 : 0]
                        [address_of(buffer.begin) * 0x9E3779B97F4A7C15 >> 59];
    if (zone == nullptr || zone->buffer.begin != buffer.begin)
      zone = &ledger_->zone_for(*core_, buffer);
    return {buffer, zone->shadow.get(), zone};
  }

  // Looks for races of an access that is in bounds, and records it for those to come.
  TWINPU_INLINE void observe(const Use& use, const Span& span, const Target& target) {
    if (watches_.any()) watches_.check(*core_, use, span, target.buffer);
    if (use.order != isa::Order::kBlocking) {
      pipes_.check(use, span, target.buffer);
      pipes_.record(use, span, target.buffer);
    }
    if (target.zone == nullptr) return;
    tracer_.record(use, span, *target.zone);
    if (target.buffer.space == chip::Space::kGlobal) cache_.observe(use, span, target.buffer);
  }
  // The same for inline code, which may be waiting for another core.
  void observe_inline(const Use& use, const Span& span, const Target& target);
  // Likewise for runs at addresses in no order, all within a range of under 2 GB.
  void observe_scatter(const Use& use, std::span<const std::uintptr_t> addresses,
                       std::uint64_t bytes, Range range, const Target& target);

  // Whether more accesses of this kind in the range, before the next instruction, need not be seen.
  bool can_ignore(const Use& use, Range range, const Target& target);

  Watches& watches() { return watches_; }
  Tracer& tracer() { return tracer_; }
  // Whether an instruction has made bytes unset since this was last asked.
  bool take_tainted() { return std::exchange(has_tainted_, false); }

 private:
  // A Collect that some pipes are not yet known to come after.
  struct Collected {
    Passage passage;
    chip::Pipe pipe;
    std::uint64_t mark;
    chip::PipeSet behind;
  };

  // The buffers of a pool may overlap, so a whole memory is one zone.
  Target shared_with_neighbours(const machine::Buffer& buffer);
  void follow_collected();
  bool hops_between_buffers(const isa::Copy& copy);
  // `is_whole`: the event is the machine's own, not a part of one.
  void on_data(const machine::Event& event, bool is_whole);
  void on_picked(const machine::Event& event);
  // Returns whether it may read unset bytes.
  bool observe_picked(const Use& use, const isa::Access& access, const Target& target);
  void check_returned(const machine::Event& event);
  void on_sync(const machine::Event& event);
  // False if a write is out of bounds, and that is suppressed.
  bool find_unset_results(const machine::Event& event);
  void mark_unset_results(const machine::Event& event);

  machine::Core* core_ = nullptr;
  Ledger* ledger_ = nullptr;
  std::uint64_t launch_number_ = 0;
  std::array<std::array<Zone*, 32>, 2> zones_{};  // the device's and the cluster's, by a hash
  Shadow shadow_;
  std::vector<Taint> taints_;
  isa::Survey survey_;  // of the current instruction's picks
  std::vector<isa::Access> simplified_;
  bool has_tainted_ = false;
  Range atomic_result_;
  std::uint64_t lookups_ = 0;
  bool shares_own_ = false;
  std::vector<Collected> collected_;
  Tracer tracer_;
  Flags flags_;
  PipeRaces pipes_;
  ScalarCache cache_;
  Watches watches_;
};

}  // namespace twinpu::check
