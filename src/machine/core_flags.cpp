#include "twinpu/machine/core_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "twinpu/base/settings.h"

namespace twinpu::machine {

CoreFlags::Round CoreFlags::meeting_of(const isa::Post& post, Place place) {
  return {first_of(post.scope, place),
          (static_cast<std::uint32_t>(post.scope) << 16) | post.meeting, 0};
}

CoreFlags::Round CoreFlags::next_round(const isa::Post& post, Place place) {
  const std::lock_guard lock(mutex_);
  Round round = meeting_of(post, place);
  round.number = meetings_[{round.first, round.meeting}].posts[place] + 1;
  return round;
}

void CoreFlags::post(const isa::Post& post, Rendezvous::Visitor visitor, std::uint32_t phase,
                     Report& report) {
  const std::lock_guard lock(mutex_);
  Round round = meeting_of(post, visitor.place);
  Meeting& meeting = meetings_[{round.first, round.meeting}];
  round.number = ++meeting.posts[visitor.place];
  const std::size_t index = round.number - meeting.closed - 1;
  if (round.number <= meeting.closed) {
    throw report::Stop({isa::Kind::kFlagMisuse, visitor.site,
                        "sets a flag that another core has set in its place"});
  }
  if (index == meeting.open.size()) meeting.open.emplace_back();
  Gathering& gathering = meeting.open[index];
  gathering.phase = std::max(gathering.phase, phase);
  if (++gathering.joined < post.senders) return;

  bool has_room = true;
  const std::uint64_t clusters =
      post.scope == isa::Scope::kCluster
          ? 1
          : grid_.clusters * (post.scope == isa::Scope::kGang ? 1 : grid_.gangs);
  for (std::uint64_t cluster = 0; cluster < clusters; ++cluster) {
    for (std::uint32_t core = 0; core < grid_.cores; ++core) {
      if ((post.receivers >> core & 1) == 0) continue;
      const Place receiver{
          round.first.gang + (cluster / grid_.clusters),
          round.first.cluster + static_cast<std::uint32_t>(cluster % grid_.clusters), core};
      has_room &= raise(receiver, post, round, gathering.phase);
    }
  }
  meeting.open.pop_front();
  ++meeting.closed;
  if (has_room || !settings().check) return;
  report.add_finding(
      visitor.place,
      {isa::Kind::kFlagMisuse,
       visitor.site,
       fmt::format("may set a flag more than {} times before another core waits for it", post.most),
       {},
       "make that core answer with a flag of its own, and wait for that"});
}

// The collect that makes room has to come before the post, and so at no later phase.
bool CoreFlags::raise(Place place, const isa::Post& post, Round round, std::uint32_t phase) {
  Flag& flag = flags_[{place, post.flag}];
  flag.raised.emplace_back(round, phase);
  if (const auto waiter = waiting_.extract(place)) waiter.mapped()->wake();
  if (flag.raised.size() + flag.lowered.size() <= post.most) return true;
  if (flag.lowered.empty()) return false;
  const std::uint32_t made_room = flag.lowered.front();
  flag.lowered.pop_front();
  return made_room <= phase;
}

bool CoreFlags::is_raised(Place place, std::uint16_t flag, Strand& strand) {
  const std::lock_guard lock(mutex_);
  if (!flags_[{place, flag}].raised.empty()) return true;
  waiting_[place] = &strand;
  return false;
}

CoreFlags::Round CoreFlags::raised_by(Place place, std::uint16_t flag) {
  const std::lock_guard lock(mutex_);
  return flags_[{place, flag}].raised.front().first;
}

void CoreFlags::collect(Place place, std::uint16_t flag, std::uint32_t& phase) {
  const std::lock_guard lock(mutex_);
  auto& [raised, lowered] = flags_[{place, flag}];
  phase = std::max(phase, raised.front().second) + 1;
  raised.pop_front();
  lowered.push_back(phase);
}

void CoreFlags::forget(Place place) {
  const std::lock_guard lock(mutex_);
  waiting_.erase(place);
}

}  // namespace twinpu::machine
