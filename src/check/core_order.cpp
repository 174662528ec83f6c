#include "twinpu/check/core_order.h"

namespace twinpu::check {
namespace {

constexpr std::uint64_t kNever = UINT64_MAX;

}  // namespace

std::optional<std::uint64_t> CoreOrder::Member::opening_from(std::uint64_t step) const {
  const auto found = std::ranges::lower_bound(arrivals, step, {}, &Visit::step);
  return found != arrivals.end() ? std::optional(found->opening) : std::nullopt;
}

std::uint64_t CoreOrder::Member::step_after(std::uint64_t opening) const {
  const auto found = std::ranges::lower_bound(departures, opening, {}, &Visit::opening);
  return found != departures.end() ? found->step : kNever;
}

CoreOrder::Member& CoreOrder::member(std::uint64_t core, HubId hub) {
  const auto [entry, is_new] = members_.try_emplace({core, hub});
  if (is_new) hubs_[hub].members.emplace_back(core, &entry->second);
  return entry->second;
}

const CoreOrder::Member& CoreOrder::on_pipe(const std::pair<std::uint64_t, HubId>& key,
                                            const Member& whole, chip::Pipe pipe) const {
  const auto found = key.second.kind == HubId::kMeeting ? pipes_.find(key) : pipes_.end();
  return found != pipes_.end() ? found->second[static_cast<std::size_t>(pipe)] : whole;
}

std::uint64_t CoreOrder::add(const Passage& passage) {
  Member& passer =
      passage.pipe
          ? pipes_[{passage.moment.core, passage.hub}][static_cast<std::size_t>(*passage.pipe)]
          : member(passage.moment.core, passage.hub);
  std::vector<Visit>& visits = passage.arrives ? passer.arrivals : passer.departures;
  // Passages on several pipes may come out of order, and the searches need them sorted.
  const Visit last = visits.empty() || !passage.pipe ? Visit{} : visits.back();
  visits.push_back(
      {std::max(passage.opening, last.opening), std::max(passage.moment.step, last.step)});
  if (!passage.arrives && passage.hub.kind == HubId::kBarrier) {
    std::vector<std::uint32_t>& phases = hubs_[passage.hub].phases;
    if (phases.empty() || phases.back() < passage.phase) phases.push_back(passage.phase);
  }
  return visits.size() == 1 ? 128 : 2 * sizeof(Visit);
}

void CoreOrder::add_flags(const Zone& zone) {
  std::vector<std::pair<Range, const Trace*>> waits;
  for (const Trace& trace : zone.traces) {
    if (trace.acquires) waits.emplace_back(trace.extent(), &trace);
  }
  if (waits.empty()) return;
  std::ranges::sort(waits, {}, [](const auto& wait) { return wait.first.begin; });

  struct Flag {
    Range bytes;
    HubId hub;
    bool is_polled = false;
  };
  std::vector<Flag> flags;
  for (const auto& [bytes, trace] : waits) {
    if (flags.empty() || !flags.back().bytes.meets(bytes))
      flags.push_back({bytes, {HubId::kFlag, 0, ++flag_count_}});
    flags.back().bytes.cover(bytes);
    flags.back().is_polled |= trace->polls;
    Member& waiter = member(trace->core, flags.back().hub);
    waiter.departures = {{0, std::min(waiter.step_after(0), trace->first_step)}};
  }

  for (const Trace& trace : zone.traces) {
    if (!trace.writes) continue;
    const Range bytes = trace.extent();
    for (auto flag = std::ranges::partition_point(
             flags, [&](const Flag& f) { return f.bytes.end <= bytes.begin; });
         flag != flags.end() && flag->bytes.begin < bytes.end && --work_left_ >= 0; ++flag) {
      Member& writer = member(trace.core, flag->hub);
      // A plain write to a counter hands it on only if it unlocks it. One that clears it does not.
      const bool releases =
          flag->is_polled || trace.atomic || writer.step_after(0) <= trace.last_step;
      if (releases && !writer.opening_from(trace.last_step))
        writer.arrivals = {{0, trace.last_step}};
    }
  }
}

bool CoreOrder::orders(const Trace& first, const Trace& second) {
  // A trace may have gone on growing past a flag's write, so each gets the benefit of the doubt.
  const Moment from{first.core, first.first_step};
  const Moment to{second.core, second.last_step};
  if (from.core == to.core) return from < to;
  bool arrives = false;
  for (const auto& [key, giver] : hubs_of(from.core)) {
    const std::optional<std::uint64_t> opening =
        on_pipe(key, giver, first.pipe).opening_from(from.step);
    if (!opening) continue;
    arrives = true;
    const auto taker = members_.find({to.core, key.second});
    if (taker != members_.end() &&
        on_pipe(taker->first, taker->second, second.pipe).step_after(*opening) <= to.step)
      return true;
  }
  return work_left_ < 0 || (arrives && reaches(from, first.pipe, to, second.pipe));
}

bool CoreOrder::reaches(Moment from, chip::Pipe from_pipe, Moment to, chip::Pipe to_pipe) {
  if (!reach_ || reach_->from != from || reach_->pipe != from_pipe)
    reach_ = Reach{from, from_pipe, {from}};
  auto& [start, pipe, unexplored, steps, openings] = *reach_;
  const auto leads_there = [&](const auto& entry) {
    const auto opening = reach_->openings.find(entry.first.second);
    return opening != reach_->openings.end() &&
           on_pipe(entry.first, entry.second, to_pipe).step_after(opening->second) <= to.step;
  };
  for (; (steps.try_emplace(to.core, kNever).first->second > to.step ||
          std::ranges::none_of(hubs_of(to.core), leads_there)) &&
         work_left_ >= 0;
       unexplored.pop_front()) {
    if (unexplored.empty()) return false;
    const Moment now = unexplored.front();
    for (const auto& [key, giver] : hubs_of(now.core)) {
      const std::uint64_t opening = (now == from ? on_pipe(key, giver, from_pipe) : giver)
                                        .opening_from(now.step)
                                        .value_or(kNever);
      std::uint64_t& earliest = openings.try_emplace(key.second, kNever).first->second;
      if (opening >= earliest) continue;
      earliest = opening;
      for (const auto& [core, taker] : hubs_[key.second].members) {
        --work_left_;
        std::uint64_t& known = steps.try_emplace(core, kNever).first->second;
        if (const std::uint64_t step = taker->step_after(opening); step < known)
          unexplored.push_back({core, known = step});
      }
    }
  }
  return true;
}

std::vector<std::uint32_t> CoreOrder::common_phases(std::span<const std::uint64_t> cores,
                                                    std::uint32_t first, std::uint32_t last) const {
  std::vector<std::uint32_t> phases;
  for (const auto& [key, visits] : hubs_of(cores.front())) {
    const std::vector<std::uint32_t>& all = hubs_.at(key.second).phases;
    const auto waits_there = [&](std::uint64_t core) {
      const auto found = members_.find({core, key.second});
      return found != members_.end() && !found->second.departures.empty();
    };
    if (!all.empty() && std::ranges::all_of(cores, waits_there))
      phases.insert(phases.end(), std::ranges::upper_bound(all, first),
                    std::ranges::upper_bound(all, last));
  }
  std::ranges::sort(phases);
  return phases;
}

}  // namespace twinpu::check
