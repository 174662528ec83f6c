#pragma once

#include <array>

#include "twinpu/check/ledger.h"
#include "twinpu/check/use.h"

namespace twinpu::check {

// Gathers one core's traces, merging those of a loop, and hands them to the ledger at barriers.
class Tracer {
 public:
  void start(machine::Core& core, Ledger& ledger);
  void finish();

  TWINPU_INLINE void record(const Use& use, const Span& span, Zone& zone) {
    ++step_;
    std::size_t index = latest_[use.hash()];
    if (index >= entries_.size() || !merge(index, use, span, zone)) index = append(use, span, zone);
    if (!use.writes || use.atomic) {
      last_read_ = index;
    } else if (use.digest != nullptr) {
      *use.digest = &entries_[index].trace.digest;
    } else if (use.values != nullptr) {
      entries_[index].trace.digest +=
          digest_of(use.values, span.bytes, span.begin, core_->launch().executor);
    } else {
      unsettled_.push_back({index, span});
    }
  }
  void record_scatter(const Use& use, std::span<const std::uintptr_t> addresses,
                      std::uint64_t bytes, std::uintptr_t base, Zone& zone);

  // Runs of lowest.bytes at these offsets from its start. The lowest is 0.
  void record_scatter(const Use& use, const Span& lowest,
                      std::unique_ptr<std::vector<std::uint32_t>> offsets, std::uint32_t highest,
                      Zone& zone);

  // The writes recorded so far have been made.
  void settle() {
    if (!unsettled_.empty() || entries_.size() >= kBatch || scattered_ >= kMostScattered)
      digest_and_commit();
  }
  // They may not have been.
  void bound_memory();

  void arrive(const isa::Arrive& arrive);
  void await(const isa::Await& await);
  void send(const isa::Send& send);
  void receive(const isa::Receive& receive);
  // `ended` has the last step of each pipe that is sure to come before the post.
  void post(const isa::Post& post, const std::array<std::uint64_t, chip::kPipeCount>& ended);
  // Returns the passage, to be given to follow() for each pipe once that comes after it.
  Passage collect(const isa::Collect& collect);
  void follow(Passage passage, chip::Pipe pipe);
  [[nodiscard]] const std::uint64_t& step() const { return step_; }
  void pass_lock(const isa::Lock& lock);
  // The core waits on what its latest read brought, or looks at the result of its latest atomic.
  void acquire_last_read(bool polls);

 private:
  static constexpr std::size_t kBatch = 4096;
  static constexpr std::uint64_t kMostScattered = 128 * kKiB;  // offsets in one batch
  // Longer runs stay apart, which makes cores' tiles quick to tell from each other.
  static constexpr std::uint64_t kLongestStrided = 4096;

  struct Unsettled {
    std::size_t index;
    Span span;
  };

  TWINPU_INLINE bool merge(std::size_t index, const Use& use, const Span& span, const Zone& zone) {
    Trace& trace = entries_[index].trace;
    if (trace.site != use.site || entries_[index].zone != &zone || trace.writes != use.writes ||
        trace.scatter)
      return false;
    const Span::Merge merge = trace.span.merge(span, kLongestStrided);
    if (merge == Span::Merge::kApart) return false;
    if (use.writes && !use.atomic && merge == Span::Merge::kInside && !rewrite(index, span))
      return false;
    trace.last_step = step_;
    return true;
  }
  bool rewrite(std::size_t index, const Span& span);
  std::size_t append(const Use& use, const Span& span, Zone& zone);
  void digest_and_commit();
  void digest();
  void commit();
  void pass_message(std::uint32_t receiver, std::uint32_t channel, bool sends);
  Passage passage(isa::Scope scope, std::uint16_t barrier, bool arrives);
  Passage passage(const machine::CoreFlags::Round& round, bool arrives);
  void complete_arrival();

  machine::Core* core_ = nullptr;
  Ledger* ledger_ = nullptr;
  std::uint64_t number_ = 0;
  std::uint64_t step_ = 0;
  std::vector<Ledger::Entry> entries_;
  std::vector<Passage> passages_;
  std::vector<Unsettled> unsettled_;
  std::uint64_t scattered_ = 0;
  std::size_t last_read_ = SIZE_MAX;
  std::array<std::uint32_t, 256> latest_{};
  std::optional<std::pair<isa::Arrive, Passage>> arrival_;
};

}  // namespace twinpu::check
