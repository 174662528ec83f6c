#pragma once

// Races between the threads of one block.
//
// A table has the latest write and the latest reads of each word since the block's last barrier. An
// access races with one of another thread unless their warp or tile has met since, or the earlier
// one's warp has since passed a fence and the later one's has since polled or used an atomic. That
// takes any flag to order all that came before it, so it misses a wait on the wrong one. Pieces of
// different sizes meet only if they start together.
//
// It needs a call for each access, so it watches only so many of each block's: see budget_for().

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "twinpu/check/use.h"
#include "twinpu/isa/threads.h"
#include "twinpu/machine/core.h"

namespace twinpu::check {

class ThreadRaces {
 public:
  void start(machine::Core& core);
  void on_event(const machine::ThreadEvent& event);
  // Comes before the running thread's access.
  void observe(const Use& use, Range bytes, const machine::Buffer& buffer);

  [[nodiscard]] bool is_watching() const { return is_running_ && budget_ > 0; }

 private:
  static constexpr std::size_t kWarps = isa::kMostThreads / isa::kWarp;
  static constexpr int kWidths = 7;  // of groups, from a warp to the largest block

  struct Access {
    const isa::Site* site = nullptr;
    std::uint32_t time = 0;
    std::uint16_t thread = 0;
    bool is_atomic = false;
    bool is_flag = false;  // a write that follows a fence, and so may be meant for atomics to see
  };

  struct Cell {
    std::uintptr_t address = 0;
    std::uint32_t time = 0;  // it is free if that is before the last barrier
    Access write;
    std::array<Access, 2> reads;  // of two threads
  };

  struct Race {
    Access earlier;
    Access later;
    bool earlier_writes;
    bool later_writes;
    Range bytes;
    machine::Buffer buffer;
    std::uint32_t old_value = 0;
  };

  Cell& cell_at(std::uintptr_t address);
  void observe_piece(const Access& access, bool writes, Range piece, const machine::Buffer& buffer);
  [[nodiscard]] bool races(const Access& earlier, bool earlier_writes, const Access& later) const;
  void forget();
  void settle();
  void report(const Race& race, bool is_identical);

  machine::Core* core_ = nullptr;
  bool is_running_ = false;
  std::int64_t budget_ = 0;
  std::uint32_t time_ = 0;
  std::uint32_t barrier_ = 0;  // times, as are the next three
  std::array<std::array<std::uint32_t, kWarps>, kWidths> met_{};
  std::array<std::uint32_t, kWarps> fenced_{};
  std::array<std::uint32_t, kWarps> acquired_{};
  std::vector<Cell> cells_;
  std::size_t used_ = 0;
  std::vector<Race> overwrites_;  // that are about to be made, and may change nothing
  std::set<std::tuple<const isa::Site*, const isa::Site*, bool>> reported_;
};

}  // namespace twinpu::check
