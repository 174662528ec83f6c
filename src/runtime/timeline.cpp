// Each lane has a vector clock. Submission passes the host's to a queue, a sync or a successful
// query passes a queue's to the host, and an event passes one on. When the bytes that some work
// uses become known, which for a kernel is when it ends, they are compared with those of the work
// in other lanes that neither comes before nor after. So who finishes first does not matter.
//
// The host's threads share one lane, since their own locks cannot be seen. That misses a race that
// only another thread's sync prevents. A kernel that polls for what it does not write itself may be
// waiting for anything, and so comes after all that was asked for before its end.

#include "twinpu/runtime/timeline.h"

#include <utility>

#include "twinpu/base/settings.h"
#include "twinpu/isa/host_calls.h"
#include "twinpu/machine/address_space.h"

twinpu::isa::HostWatch twinpu_host_watch;

namespace twinpu::runtime {
namespace {

constexpr std::chrono::seconds kTimeToSettle(2);

void watch(bool all_memory) {
  const isa::AddressRange& devices = machine::AddressSpace::of_devices().range();
  __atomic_store_n(&twinpu_host_watch.begin, devices.begin, __ATOMIC_RELAXED);
  __atomic_store_n(&twinpu_host_watch.bytes, all_memory ? UINT64_MAX : devices.end - devices.begin,
                   __ATOMIC_RELAXED);
}

// In a usage, an atomic read is a poll.
bool polls_for_others(const check::Usage& usage) {
  check::Usage polls;
  for (const Use& use : usage.uses) {
    if (use.atomic && !use.writes) polls.uses.push_back({use.span});
  }
  return !polls.uses.empty() && !check::find_clash(polls, usage);
}

}  // namespace

Timeline& Timeline::instance() {
  static auto* const timeline = new Timeline;  // queues may still run while the process exits
  return *timeline;
}

Timeline::Timeline() : is_on_(settings().check), lanes_(1), host_(std::make_shared<Clock>()) {
  if (is_on_) watch(false);
}

void Timeline::submit(Lane& lane, const Work* work, check::Usage host_memory) {
  if (!is_on_) return;
  const std::lock_guard lock(mutex_);
  if (lane.number == Clock::kHost) {
    lane.number = std::ranges::find(lanes_, false, &State::is_open) - lanes_.begin();
    if (lane.number == lanes_.size()) lanes_.emplace_back();
    lanes_[lane.number].is_open = true;
  }
  State& state = lanes_[lane.number];
  state.pending.push_back({++tickets_, host_});
  if (host_memory.uses.empty()) return;
  const auto copy = std::make_shared<Work>(*work);
  copy->lane = lane.number;
  copy->ticket = tickets_;
  copy->vocabulary = &lane.vocabulary;
  state.host_memory.add(copy, std::move(host_memory));
  ++generation_;
  watch(true);
}

void Timeline::learn(const Clock& clock) {
  if (!is_on_) return;
  const std::lock_guard lock(mutex_);
  advance_host(clock);
}

void Timeline::close(const Lane& lane) {
  if (lane.number == Clock::kHost) return;
  const std::lock_guard lock(mutex_);
  State& state = lanes_[lane.number];
  advance_host(std::exchange(state.clock, {}));
  state.done.clear();
  state.is_open = false;
}

void Timeline::host_uses(Work work, check::Usage usage) {
  if (!is_on_) return;
  const std::lock_guard lock(mutex_);
  work.ticket = ++tickets_;
  work.known = *host_;
  compare(work, usage, &State::done);
  if (is_busy())
    lanes_[Clock::kHost].done.add(std::make_shared<Work>(std::move(work)), std::move(usage));
}

void Timeline::forget(check::Range bytes) {
  const std::lock_guard lock(mutex_);
  for (State& state : lanes_) {
    state.done.forget(bytes);
    state.host_memory.forget(bytes);
  }
}

void Timeline::settle() {
  std::unique_lock lock(mutex_);
  if (lanes_[Clock::kHost].done.latest() == 0) return;
  progressed_.wait_for(lock, kTimeToSettle, [this] { return !is_busy(); });
}

void Timeline::begin(const Lane& lane) {
  if (!is_on_) return;
  const std::lock_guard lock(mutex_);
  State& state = lanes_[lane.number];
  const auto& [ticket, known] = state.pending.front();
  state.clock.join(*known);
  state.clock.advance(Clock::kHost, ticket);
  state.clock.advance(lane.number, ticket);
}

void Timeline::follow(const Lane& lane, const Clock& clock) {
  if (!is_on_) return;
  const std::lock_guard lock(mutex_);
  lanes_[lane.number].clock.join(clock);
}

void Timeline::uses(const Lane& lane, Work work, check::Usage usage) {
  if (!is_on_ || usage.uses.empty()) return;
  const bool polls = polls_for_others(usage);
  const std::lock_guard lock(mutex_);
  State& state = lanes_[lane.number];
  for (std::size_t other = 0; polls && other < lanes_.size(); ++other) {
    if (other != lane.number) state.clock.advance(other, tickets_);
  }
  work.lane = lane.number;
  work.ticket = state.pending.front().ticket;
  work.known = state.clock;
  work.vocabulary = &lane.vocabulary;
  compare(work, usage, &State::done);
  state.done.add(std::make_shared<Work>(std::move(work)), std::move(usage));
}

void Timeline::end(const Lane& lane) {
  if (!is_on_) return;
  const std::lock_guard lock(mutex_);
  lanes_[lane.number].pending.pop_front();
  progressed_.notify_all();
}

bool Timeline::is_synchronized() {
  const std::lock_guard lock(mutex_);
  for (std::size_t lane = Clock::kHost + 1; lane < lanes_.size(); ++lane) {
    if (lanes_[lane].clock.at(lane) > host_->at(lane)) return false;
  }
  return !is_busy();
}

Clock Timeline::clock_of(const Lane& lane) {
  if (!is_on_) return {};
  const std::lock_guard lock(mutex_);
  return lanes_[lane.number].clock;
}

bool Timeline::is_queued(const Use& use) {
  const std::lock_guard lock(mutex_);
  bool found = false;
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    lanes_[lane].host_memory.visit_rivals(use, host_->at(lane),
                                          [&](const auto&, const Use&) { found = true; });
  }
  return found;
}

void Timeline::host_code_uses(Work work, const Use& use) {
  std::unique_lock lock(mutex_);
  Clock copies;
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    lanes_[lane].host_memory.visit_rivals(use, host_->at(lane), [&](const auto& copy, const Use&) {
      copies.advance(lane, copy->ticket);
    });
  }
  // It polls for the end of those copies, and goes on only when it has seen that.
  if (use.atomic) return advance_host(copies);

  work.ticket = ++tickets_;
  work.known = *host_;
  compare(work, {{use}}, &State::host_memory);
  if (work.deed == Work::Deed::kAccess) return;
  // The memory is about to be something else's, which the copies must not corrupt.
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    const std::deque<Pending>& pending = lanes_[lane].pending;
    progressed_.wait(lock,
                     [&] { return pending.empty() || pending.front().ticket > copies.at(lane); });
  }
  lock.unlock();
  forget(use.span.extent());
}

void Timeline::compare(const Work& work, const check::Usage& usage, UseIndex State::* index) {
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    UseIndex& others = lanes_[lane].*index;
    if (lane == work.lane || others.latest() <= work.known.at(lane)) continue;
    for (const Use& use : usage.uses) {
      others.visit_rivals(use, work.known.at(lane), [&](const auto& other, const Use& its_use) {
        if (!other->follows(work)) races_.consider({&work, use}, {other.get(), its_use});
      });
    }
  }
  races_.publish();
}

void Timeline::advance_host(const Clock& clock) {
  const auto joined = std::make_shared<Clock>(*host_);
  joined->join(clock);
  host_ = joined;
  prune();
}

// Drops what all work that is yet to be compared comes after.
void Timeline::prune() {
  bool has_copies = false;
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    State& state = lanes_[lane];
    if (state.host_memory.latest() <= host_->at(lane)) state.host_memory.clear();
    has_copies |= state.host_memory.latest() != 0;

    const std::uint64_t latest = state.done.latest();
    const auto comes_after = [&](const State& other) {
      if (other.pending.empty() || &other == &state) return true;
      const auto& [ticket, known] = other.pending.front();
      return (lane == Clock::kHost ? ticket : known->at(lane)) >= latest;
    };
    if (latest != 0 && (lane == Clock::kHost || latest <= host_->at(lane)) &&
        std::ranges::all_of(lanes_, comes_after))
      state.done.clear();
  }
  watch(has_copies);
}

bool Timeline::is_busy() const {
  return std::ranges::any_of(lanes_, [](const State& state) { return !state.pending.empty(); });
}

}  // namespace twinpu::runtime
