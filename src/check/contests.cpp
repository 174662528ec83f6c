// Nearly always the traces fall into groups that lie apart, by address or by column, with one core
// or no write in each. Only what is left is compared run by run.

#include "twinpu/check/contests.h"

#include <array>
#include <bit>
#include <numeric>
#include <ranges>

namespace twinpu::check {
namespace {

constexpr std::uint64_t kWindowBytes = 4 * kMiB;

using Visitor = std::function<void(const Contest&)>;

struct Item {
  Range range;
  Trace* trace;
};

// The stretches of a window within which no write starts or ends.
class Cells {
 public:
  void reset(Range window) {
    begin_ = window.begin;
    cuts_.assign((window.bytes() / 64) + 1, 0);
  }

  void cut(std::uintptr_t address) {
    cuts_[(address - begin_) / 64] |= std::uint64_t{1} << ((address - begin_) % 64);
  }

  std::size_t number() {
    before_.resize(cuts_.size());
    std::uint32_t count = 0;
    for (std::size_t i = 0; i < cuts_.size(); ++i) {
      before_[i] = count;
      if (cuts_[i] != 0) count += std::popcount(cuts_[i]);
    }
    return count + 1;
  }

  [[nodiscard]] std::size_t at(std::uintptr_t address) const {
    const std::uint64_t offset = address - begin_;
    return before_[offset / 64] + std::popcount(cuts_[offset / 64] << (63 - (offset % 64)));
  }

  // The first byte of the run that is in the cell.
  [[nodiscard]] std::uintptr_t start_in(Range run, std::size_t cell) const {
    return *std::ranges::partition_point(
        std::views::iota(run.begin, run.end),
        [&](std::uintptr_t address) { return at(address) < cell; });
  }

 private:
  std::uintptr_t begin_ = 0;
  std::vector<std::uint64_t> cuts_;
  std::vector<std::uint32_t> before_;
};

class Comparison {
 public:
  explicit Comparison(const Visitor& visitor) : visitor_(visitor) {}

  void compare(std::span<Item> items) {
    std::ranges::sort(items, {}, [](const Item& item) {
      return std::tie(item.trace->phase, item.trace->core, item.trace->first_step);
    });
    traces_.clear();
    Range all{UINTPTR_MAX, 0};
    for (auto& [range, trace] : items) {
      if (trace->scatter) std::ranges::sort(*trace->scatter);
      range = trace->extent();
      all.cover(range);
      traces_.push_back(trace);
    }
    for (std::uintptr_t begin = all.begin; begin < all.end; begin += kWindowBytes) {
      window_ = all.within({begin, begin + kWindowBytes});
      inside_.clear();
      for (const auto& [range, trace] : items) {
        if (range.meets(window_)) inside_.push_back(trace);
      }
      compare_window();
    }
  }

 private:
  void compare_window() {
    cells_.reset(window_);
    for (const Trace* trace : inside_) {
      if (trace->writes)
        trace->for_each_run(window_,
                            [&](Range run) { cells_.cut(run.begin), cells_.cut(run.end); });
    }
    owners_.resize(cells_.number());
    compare_with([](const Trace& trace) { return trace.writes && !trace.atomic; },
                 [](const Trace& trace) { return !trace.writes || trace.atomic; }, true);
    compare_with([](const Trace& trace) { return trace.atomic; },
                 [](const Trace& trace) { return !trace.writes; }, false);
  }

  template <class IsOwner, class IsGuest>
  void compare_with(const IsOwner& is_owner, const IsGuest& is_guest, bool owners_clash) {
    const bool has_guests =
        std::ranges::any_of(inside_, [&](const Trace* trace) { return is_guest(*trace); });
    if (std::ranges::none_of(inside_, [&](const Trace* trace) { return is_owner(*trace); })) return;
    for (const bool forwards : {true, false}) {
      if (!has_guests && !(forwards && owners_clash)) continue;
      std::ranges::fill(owners_, 0);
      for (std::uint32_t i = 0; i < inside_.size(); ++i) {
        const std::uint32_t index = forwards ? i : inside_.size() - 1 - i;
        const bool owns = is_owner(*inside_[index]);
        if (owns || is_guest(*inside_[index]))
          pass(index, owns, !owns || (forwards && owners_clash));
      }
    }
  }

  // Takes one trace over its cells.
  void pass(std::uint32_t index, bool owns, bool compares) {
    Trace& trace = *inside_[index];
    std::array<std::uint32_t, 64> met{};
    trace.for_each_run(window_, [&](Range run) {
      for (std::size_t cell = cells_.at(run.begin), last = cells_.at(run.end - 1); cell <= last;
           ++cell) {
        const std::uint32_t owner = owners_[cell];
        if (owns) owners_[cell] = index + 1;
        if (owner == 0 || !compares || std::exchange(met[owner % met.size()], owner) == owner)
          continue;
        Trace& other = *inside_[owner - 1];
        if (other.core == trace.core) continue;
        const bool is_later = owner <= index;
        visitor_({is_later ? other : trace, is_later ? trace : other, cells_.start_in(run, cell),
                  traces_});
      }
    });
  }

  const Visitor& visitor_;
  std::vector<Trace*> traces_;
  std::vector<Trace*> inside_;
  Range window_;
  Cells cells_;
  std::vector<std::uint32_t> owners_;  // for each cell, 1 + an index of inside_
};

bool is_shared(std::span<const Item> items) {
  return std::ranges::any_of(items, [](const Item& item) { return item.trace->writes; }) &&
         std::ranges::any_of(items, [&](const Item& item) {
           return item.trace->core != items.front().trace->core;
         });
}

// Visits each set of items whose ranges are linked by overlaps, if cores share it.
template <class GroupVisitor>
void for_each_group(std::span<Item> items, const GroupVisitor& visitor) {
  std::ranges::sort(items, {}, [](const Item& item) { return item.range.begin; });
  while (!items.empty()) {
    std::size_t count = 1;
    for (std::uintptr_t end = items[0].range.end;
         count < items.size() && items[count].range.begin < end; ++count)
      end = std::max(end, items[count].range.end);
    if (is_shared(items.first(count))) visitor(items.first(count));
    items = items.subspan(count);
  }
}

// If the items, sorted by address, are columns of one matrix, makes those columns their ranges.
bool fold_into_columns(std::span<Item> items) {
  std::uint64_t pitch = 0;
  for (const Item& item : items) {
    if (item.trace->scatter) return false;
    pitch = std::gcd(pitch, item.trace->span.stride);
  }
  if (pitch == 0) return false;
  const auto columns = [&, origin = items[0].range.begin](const Item& item) {
    const std::uint64_t first = (item.trace->span.begin - origin) % pitch;
    return Range{first, first + item.trace->span.bytes};
  };
  if (std::ranges::any_of(items, [&](const Item& item) { return columns(item).end > pitch; }))
    return false;
  for (Item& item : items) item.range = columns(item);
  return true;
}

}  // namespace

void for_each_contest(Zone& zone, const Visitor& visitor) {
  std::vector<Item> items;
  items.reserve(zone.traces.size());
  for (Trace& trace : zone.traces) items.push_back({trace.extent(), &trace});
  Comparison comparison(visitor);
  const auto compare = [&](std::span<Item> group) { comparison.compare(group); };
  for_each_group(items, [&](std::span<Item> group) {
    if (fold_into_columns(group)) return for_each_group(group, compare);
    compare(group);
  });
}

}  // namespace twinpu::check
