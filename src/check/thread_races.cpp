#include "twinpu/check/thread_races.h"

#include <bit>
#include <cstring>

#include "twinpu/check/wording.h"

namespace twinpu::check {
namespace {

using isa::kWarp;
using machine::ThreadEvent;

constexpr std::uint64_t kWord = 4;
constexpr std::size_t kFewestCells = 4096;
// Words of device memory are seldom used twice, so their cells outgrow the host's caches.
constexpr int kGlobalCost = 8;

// In words. Most races are in every block, or else in the first or the last.
std::int64_t budget_for(std::uint64_t block, std::uint64_t blocks) {
  constexpr std::uint64_t kAtEachEnd = 1 << 18;
  constexpr std::uint64_t kBetween = 1 << 20;
  constexpr std::uint64_t kMostSharers = 256;
  if (block == 0 || block == blocks - 1) return kAtEachEnd;
  return blocks <= kMostSharers ? static_cast<std::int64_t>(std::min(kAtEachEnd, kBetween / blocks))
                                : 0;
}

std::uint32_t value_of(Range piece) {
  std::uint32_t value = 0;
  std::memcpy(&value, reinterpret_cast<const void*>(piece.begin), piece.bytes());
  return value;
}

}  // namespace

void ThreadRaces::start(machine::Core& core) {
  core_ = &core;
  is_running_ = false;
  budget_ = -1;
  overwrites_.clear();
  reported_.clear();
  if (time_ < UINT32_MAX / 2) return;
  *this = {};
  start(core);
}

void ThreadRaces::on_event(const ThreadEvent& event) {
  settle();
  if (event.kind == ThreadEvent::kStart) {
    const isa::Triple grid = isa::triple_at(core_->ids, isa::kGridShape);
    // The vector functions of one block share its budget.
    if (budget_ < 0 || core_->launch().grid.blocks_per_gang > 1) {
      budget_ =
          budget_for(grid.number_of(isa::triple_at(core_->ids, isa::kBlockIndex)), grid.volume());
    }
    is_running_ = true;
    if (budget_ > 0) forget();
  }
  if (event.kind == ThreadEvent::kEnd) is_running_ = false;
  if (!is_watching()) return;
  if (event.kind == ThreadEvent::kFence) fenced_[isa::thread_number(core_->ids) / kWarp] = ++time_;
  if (event.kind != ThreadEvent::kMeeting) return;
  if (event.width == isa::kMostThreads) return forget();
  met_[std::countr_zero(event.width / kWarp)][event.first / event.width] = ++time_;
}

void ThreadRaces::forget() {
  barrier_ = ++time_;
  used_ = 0;
}

ThreadRaces::Cell& ThreadRaces::cell_at(std::uintptr_t address) {
  if (2 * used_ >= cells_.size()) {
    const std::vector<Cell> old =
        std::exchange(cells_, std::vector<Cell>(std::max(kFewestCells, 4 * cells_.size())));
    used_ = 0;
    for (const Cell& cell : old) {
      if (cell.time > barrier_) cell_at(cell.address) = cell;
    }
  }
  // Neighbouring words stay together, for the host's caches.
  std::size_t index = ((address / 64 * 0x9E3779B97F4A7C15) >> 32) + (address % 64 / kWord);
  for (;; ++index) {
    Cell& cell = cells_[index & (cells_.size() - 1)];
    if (cell.time > barrier_ && cell.address == address) return cell;
    if (cell.time > barrier_) continue;
    ++used_;
    return cell = {address, time_};
  }
}

void ThreadRaces::observe(const Use& use, Range bytes, const machine::Buffer& buffer) {
  settle();
  const auto thread = static_cast<std::uint16_t>(isa::thread_number(core_->ids));
  const Access access{use.site, ++time_, thread, use.atomic, fenced_[thread / kWarp] > barrier_};
  if (use.polls) {
    acquired_[thread / kWarp] = time_;
    --budget_;
    return;
  }
  const int cost = buffer.space == chip::Space::kGlobal ? kGlobalCost : 1;
  for (std::uintptr_t begin = bytes.begin; begin < bytes.end && budget_ > 0;
       begin += kWord, budget_ -= cost)
    observe_piece(access, use.writes, bytes.within({begin, begin + kWord}), buffer);
}

void ThreadRaces::observe_piece(const Access& access, bool writes, Range piece,
                                const machine::Buffer& buffer) {
  Cell& cell = cell_at(piece.begin);
  const bool meets_write = races(cell.write, true, access);
  if (!writes) {
    if (meets_write) report({cell.write, access, true, false, piece, buffer}, false);
    if (cell.reads[0].thread != access.thread) cell.reads[1] = cell.reads[0];
    cell.reads[0] = access;
    return;
  }
  if (meets_write && !access.is_atomic && !cell.write.is_atomic) {
    overwrites_.push_back({cell.write, access, true, true, piece, buffer, value_of(piece)});
  } else if (meets_write) {
    report({cell.write, access, true, true, piece, buffer}, false);
  } else {
    for (const Access& read : cell.reads) {
      if (races(read, false, access)) report({read, access, false, true, piece, buffer}, false);
    }
  }
  cell.write = access;
  cell.reads = {};
}

bool ThreadRaces::races(const Access& earlier, bool earlier_writes, const Access& later) const {
  if (earlier.site == nullptr || earlier.thread == later.thread) return false;
  if (earlier.is_atomic && later.is_atomic) return false;
  const std::size_t from = earlier.thread / kWarp;
  const std::size_t to = later.thread / kWarp;
  if (earlier_writes &&
      ((earlier.is_flag && later.is_atomic) || (earlier.is_atomic && later.is_flag)))
    return false;
  for (int width = std::bit_width(from ^ to); width < kWidths; ++width) {
    if (met_[width][from >> width] > earlier.time) return false;
  }
  // Only a write needs a fence before it is handed on.
  const bool is_released = fenced_[from] > earlier.time ||
                           ((!earlier_writes || earlier.is_atomic) && acquired_[from] > barrier_);
  return !is_released || acquired_[to] < earlier.time;
}

void ThreadRaces::settle() {
  for (const Race& race : overwrites_) report(race, value_of(race.bytes) == race.old_value);
  overwrites_.clear();
}

void ThreadRaces::report(const Race& race, bool is_identical) {
  if (!reported_.emplace(race.earlier.site, race.later.site, is_identical).second) return;
  const auto does = [](const Access& access, bool writes) {
    return access.is_atomic ? "updates" : verb(writes);
  };
  const std::string other = core_->thread_name(race.earlier.thread);
  const char* const other_does = does(race.earlier, race.earlier_writes);
  report::Finding finding{
      is_identical ? isa::Kind::kIdenticalWrites : isa::Kind::kThreadRace,
      race.later.site,
      fmt::format("in {} {} {}, which {} {} with no sync between them{}",
                  core_->thread_name(race.later.thread), does(race.later, race.later_writes),
                  describe(race.bytes, race.buffer, core_->launch().chip), other, other_does,
                  is_identical ? "; both write the same value" : ""),
      {{race.earlier.site, fmt::format("{} {} them here", other, other_does)}}};
  const std::string sync = core_->launch().naming.thread_sync();
  if (race.earlier.site->line != race.later.site->line) {
    finding.fix = fmt::format("put {} between them, or give each thread its own bytes", sync);
  } else if (race.earlier_writes && race.later_writes) {
    finding.fix = "give each thread its own bytes, or let only one of them write";
  } else {
    finding.fix = fmt::format("use an atomic, or put {} between the read and the write", sync);
  }
  core_->report(std::move(finding));
}

}  // namespace twinpu::check
