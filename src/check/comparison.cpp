#include "twinpu/check/comparison.h"

#include <array>
#include <bit>
#include <boost/dynamic_bitset.hpp>
#include <numeric>
#include <ranges>

namespace twinpu::check {
namespace {

constexpr std::uint64_t kWindowBytes = 4 * kMiB;

using Visitor = std::function<void(const Contest&)>;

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
  Comparison(const Visitor& visitor, std::span<Trace* const> nearby)
      : visitor_(visitor), nearby_(nearby) {}

  void compare(std::span<Item> items) {
    std::ranges::sort(items, {}, [](const Item& item) {
      return std::tie(item.trace->phase, item.trace->core, item.trace->first_step);
    });
    Range all{UINTPTR_MAX, 0};
    for (auto& [range, trace] : items) {
      range = trace->extent();
      all.cover(range);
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
                  nearby_});
      }
    });
  }

  const Visitor& visitor_;
  std::span<Trace* const> nearby_;
  std::vector<Trace*> inside_;
  Range window_;
  Cells cells_;
  std::vector<std::uint32_t> owners_;  // for each cell, 1 + an index of inside_
};

}  // namespace

bool may_contest(std::span<Item> items) {
  Range all{UINTPTR_MAX, 0};
  std::uint64_t sizes = 0;
  std::uint64_t runs = 0;
  std::uint64_t longest = 0;
  bool has_reads = false;
  for (const auto& [range, trace] : items) {
    all.cover(trace->extent());
    sizes |= trace->span.begin | trace->span.bytes | trace->span.stride;
    has_reads |= !trace->writes;
    longest = std::max(longest, trace->span.bytes);
    runs += trace->scatter ? trace->scatter->size() : trace->span.count;
    if (trace->scatter)
      sizes = std::reduce(trace->scatter->begin(), trace->scatter->end(), sizes, std::bit_or());
  }
  // A bit stands for the largest unit that no run splits.
  const int shift = std::countr_zero(sizes);
  if (all.bytes() >> shift > 256 * runs || longest >> shift > 16) return true;
  boost::dynamic_bitset<> written(all.bytes() >> shift);
  boost::dynamic_bitset<> read(has_reads ? written.size() : 0);
  const auto for_each_unit = [=](const Trace& trace, const auto& visitor) {
    const std::size_t first = (trace.span.begin - all.begin) >> shift;
    for (std::size_t unit = first; unit < first + (trace.span.bytes >> shift); ++unit) {
      if (trace.scatter) {
        for (const std::uint32_t offset : *trace.scatter) visitor(unit + (offset >> shift));
      } else {
        for (std::size_t i = 0; i < trace.span.count; ++i)
          visitor(unit + (i * (trace.span.stride >> shift)));
      }
    }
  };

  std::ranges::sort(items, {}, [](const Item& item) { return item.trace->core; });
  bool found = false;
  while (!items.empty() && !found) {
    const std::span<Item> own(
        items.begin(), std::ranges::upper_bound(items, items[0].trace->core, {},
                                                [](const Item& item) { return item.trace->core; }));
    items = items.subspan(own.size());
    for (const auto& [range, trace] : own) {
      for_each_unit(*trace, [&](std::size_t unit) { found |= written[unit]; });
      if (trace->writes && has_reads)
        for_each_unit(*trace, [&](std::size_t unit) { found |= read[unit]; });
    }
    for (const auto& [range, trace] : own) {
      boost::dynamic_bitset<>& marks = trace->writes ? written : read;
      for_each_unit(*trace, [&](std::size_t unit) { marks[unit] = true; });
    }
  }
  return found;
}

void compare_runs(std::span<Item> items, std::span<Trace* const> nearby, const Visitor& visitor) {
  Comparison(visitor, nearby).compare(items);
}

}  // namespace twinpu::check
