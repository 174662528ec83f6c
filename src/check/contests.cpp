// Nearly always the traces fall into groups that lie apart, by address, by a barrier or by column,
// with one core or no write in each. Only what is left is compared run by run.

#include "twinpu/check/contests.h"

#include <numeric>
#include <ranges>
#include <set>

#include "twinpu/check/comparison.h"

namespace twinpu::check {
namespace {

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

// Visits the items between each two barriers that all their cores pass, if cores share them.
template <class GroupVisitor>
void for_each_era(std::span<Item> items, const CoreOrder& order, const GroupVisitor& visitor) {
  const auto phase_of = [](const Item& item) { return item.trace->phase; };
  const auto [first, last] = std::ranges::minmax(items | std::views::transform(phase_of));
  if (first == last) return visitor(items);
  std::set<std::uint64_t> cores;
  for (const Item& item : items) cores.insert(item.trace->core);
  const std::vector<std::uint32_t> starts =
      order.common_phases(std::vector(cores.begin(), cores.end()), first, last);
  for (Item& item : items) {
    const std::uintptr_t era = std::ranges::upper_bound(starts, phase_of(item)) - starts.begin();
    item.range = {era, era + 1};
  }
  for_each_group(items, [&](std::span<Item> era) {
    for (Item& item : era) item.range = item.trace->extent();
    for_each_group(era, visitor);
  });
}

}  // namespace

void for_each_contest(Zone& zone, const CoreOrder& order,
                      const std::function<void(const Contest&)>& visitor) {
  std::vector<Item> items;
  items.reserve(zone.traces.size());
  for (Trace& trace : zone.traces) items.push_back({trace.extent(), &trace});
  for_each_group(items, [&](std::span<Item> group) {
    std::vector<Trace*> nearby;
    const auto compare = [&](std::span<Item> rivals) {
      if (!may_contest(rivals)) return;
      for (const Item& item : group.first(nearby.empty() ? group.size() : 0)) {
        if (item.trace->scatter) std::ranges::sort(*item.trace->scatter);
        nearby.push_back(item.trace);
      }
      compare_runs(rivals, nearby, visitor);
    };
    for_each_era(group, order, [&](std::span<Item> era) {
      fold_into_columns(era) ? for_each_group(era, compare) : compare(era);
    });
  });
}

}  // namespace twinpu::check
