#include "twinpu/check/core_order.h"

#include <unordered_map>
#include <unordered_set>

namespace twinpu::check {

CoreOrder::CoreOrder(std::deque<Passage>& passages, std::span<Zone* const> zones) {
  std::ranges::sort(passages, {},
                    [](const Passage& passage) { return std::tie(passage.key, passage.moment); });
  const Passage* previous = nullptr;
  for (const Passage& passage : passages) {
    if (previous == nullptr || previous->key != passage.key) hubs_.emplace_back();
    if (passage.arrives) {
      releases_.push_back({passage.moment, hubs_.size() - 1});
    } else {
      hubs_.back().push_back(passage.moment);
    }
    previous = &passage;
  }
  for (const Zone* zone : zones) {
    if (zone->is_written) add_flags(*zone);
  }
  std::ranges::sort(releases_, {}, &Release::moment);
}

void CoreOrder::add_flags(const Zone& zone) {
  std::vector<std::pair<Range, const Trace*>> waits;
  for (const Trace& trace : zone.traces) {
    if (trace.acquires) waits.emplace_back(trace.extent(), &trace);
  }
  std::ranges::sort(waits, {}, [](const auto& wait) { return wait.first.begin; });

  struct Flag {
    Range bytes;
    std::size_t hub;
    bool is_polled = false;
  };
  std::vector<Flag> flags;
  for (const auto& [bytes, trace] : waits) {
    if (flags.empty() || !flags.back().bytes.meets(bytes)) {
      flags.push_back({bytes, hubs_.size()});
      hubs_.emplace_back();
    }
    flags.back().bytes.cover(bytes);
    flags.back().is_polled |= trace->polls;
    hubs_.back().push_back({trace->core, trace->first_step});
  }
  if (flags.empty()) return;
  for (const Flag& flag : flags) std::ranges::sort(hubs_[flag.hub]);

  for (const Trace& trace : zone.traces) {
    if (!trace.writes) continue;
    const Range bytes = trace.extent();
    const Moment end{trace.core, trace.last_step};
    for (auto flag = std::ranges::partition_point(
             flags, [&](const Flag& f) { return f.bytes.end <= bytes.begin; });
         flag != flags.end() && flag->bytes.begin < bytes.end; ++flag) {
      // A plain write to a counter hands it on only if it unlocks it. One that clears it does not.
      if (flag->is_polled || trace.atomic || has_acquired(flag->hub, end))
        releases_.push_back({end, flag->hub});
    }
  }
}

bool CoreOrder::has_acquired(std::size_t hub, Moment by) const {
  const auto first = std::ranges::lower_bound(hubs_[hub], Moment{by.core, 0});
  return first != hubs_[hub].end() && *first <= by;
}

std::span<const CoreOrder::Release> CoreOrder::releases_from(Moment moment) const {
  return {std::ranges::lower_bound(releases_, moment, {}, &Release::moment),
          std::ranges::lower_bound(releases_, Moment{moment.core + 1, 0}, {}, &Release::moment)};
}

bool CoreOrder::orders(const Trace& first, const Trace& second) {
  // A trace may have gone on growing past a flag's write, so each gets the benefit of the doubt.
  const Moment from{first.core, first.first_step};
  const Moment to{second.core, second.last_step};
  if (from.core == to.core) return from < to;
  if (work_left_ < 0) return true;
  const std::span<const Release> own = releases_from(from);
  for (const Release& release : own) {
    --work_left_;
    if (has_acquired(release.hub, to)) return true;
  }
  return !own.empty() && search(from, to);
}

bool CoreOrder::search(Moment from, Moment to) {
  constexpr std::int64_t kStepCost = 8;  // of a hash table's, against a comparison
  std::unordered_map<std::uint64_t, std::uint64_t> earliest;
  std::unordered_set<std::size_t> seen;
  std::deque<Moment> reached = {from};
  for (; !reached.empty(); reached.pop_front()) {
    std::uint64_t& done_from = earliest.try_emplace(reached.front().core, UINT64_MAX).first->second;
    for (const Release& release : releases_from(reached.front())) {
      if (release.moment.step >= done_from) break;
      if (!seen.insert(release.hub).second) continue;
      work_left_ -= kStepCost * static_cast<std::int64_t>(1 + hubs_[release.hub].size());
      if (has_acquired(release.hub, to) || work_left_ < 0) return true;
      reached.insert(reached.end(), hubs_[release.hub].begin(), hubs_[release.hub].end());
    }
    done_from = std::min(done_from, reached.front().step);
  }
  return false;
}

}  // namespace twinpu::check
