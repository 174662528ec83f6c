// Runs the threads of a block one at a time, each until it has to wait.
//
// All of them use one stack, and a waiting thread's frames are set aside. Those are a few hundred
// bytes, where a stack each would need gigabytes for a full chip. A warp goes on only when all its
// threads have stopped, and then with those that are furthest behind in the code. So threads that
// part at a branch meet again after it, as on a chip.

#include "twinpu/machine/threads.h"

#include <bit>
#include <cstring>

#include "twinpu/machine/core.h"

namespace twinpu::machine {
namespace {

namespace raw = boost::context::detail;
using isa::kWarp;

constexpr std::size_t kSharedStackBytes = 1 * kMiB;
// Of polling loops, before another warp runs. It is small, since thousands may poll at once.
constexpr std::int64_t kTurns = 64;
constexpr std::uint64_t kFreshValue = isa::kFreshPattern * 0x100000001ULL;

thread_local std::vector<std::unique_ptr<Threads>> idle_blocks;

template <class Visitor>
void for_each_lane(std::uint32_t lanes, const Visitor& visitor) {
  for (; lanes != 0; lanes &= lanes - 1)
    visitor(static_cast<std::uint32_t>(std::countr_zero(lanes)));
}

void append_words(const isa::Position* position, std::vector<std::uint32_t>& words) {
  if (position == nullptr) return;
  append_words(position->caller, words);
  const auto* const first = reinterpret_cast<const std::uint32_t*>(position + 1);
  for (const std::uint32_t word : std::span(first, position->words)) words.push_back(word);
}

}  // namespace

std::unique_ptr<Threads> Threads::start(Core& core, const isa::ThreadCode& code,
                                        const void* arguments, std::uint32_t count) {
  if (idle_blocks.empty()) {
    idle_blocks.push_back(std::make_unique<Threads>());
    idle_blocks.back()->stack_ = Mapping::borrow(kSharedStackBytes);
  }
  std::unique_ptr<Threads> made = std::move(idle_blocks.back());
  idle_blocks.pop_back();
  made->core_ = &core;
  made->code_ = code.run;
  made->arguments_.resize((code.argument_bytes / sizeof(std::max_align_t)) + 1);
  std::memcpy(made->arguments_.data(), arguments, code.argument_bytes);
  made->shape_ = isa::triple_at(core.ids, isa::kBlockShape);
  made->count_ = made->live_ = count;
  made->threads_.resize(std::max<std::size_t>(made->threads_.size(), count));
  made->warps_ = {};
  for (std::uint32_t number = 0; number < count; ++number) {
    made->threads_[number].state = State::kNew;
    made->warps_[number / kWarp].ready |= 1U << (number % kWarp);
  }
  return made;
}

void Threads::recycle(std::unique_ptr<Threads> threads) {
  idle_blocks.push_back(std::move(threads));
}

bool Threads::run() {
  for (;;) {
    bool polls = false;
    for (std::uint32_t warp = 0; warp * kWarp < count_; ++warp) polls |= run_warp(warp);
    if (live_ == 0) return true;
    const bool has_released = release_groups();
    if (polls) return false;
    if (!has_released) report_stuck();
  }
}

bool Threads::run_warp(std::uint32_t index) {
  Warp& warp = warps_[index];
  core_->budget = kTurns;
  while (warp.ready != 0 || release_hindmost(index)) {
    for_each_lane(std::exchange(warp.ready, 0),
                  [&](std::uint32_t lane) { resume((index * kWarp) + lane); });
    if (warp.ready != 0) return true;
  }
  return false;
}

void Threads::enter(raw::transfer_t from) {
  Threads& self = *static_cast<Threads*>(from.data);
  self.outside_ = from.fctx;
  try {
    self.code_(self.arguments_.data());
  } catch (...) {
    self.fault_ = std::current_exception();
  }
  self.pause(State::kEnded);
}

void Threads::resume(std::uint32_t number) {
  Thread& thread = threads_[number];
  char* const top = stack_.data() + stack_.size();
  running_ = number;
  isa::set_triple(core_->ids, isa::kThreadIndex, shape_.index_of(number));
  if (thread.state == State::kNew) {
    core_->position = nullptr;
    thread.context = raw::make_fcontext(top, stack_.size(), enter);
  } else {
    std::memcpy(thread.context, thread.frames.data(), thread.frames.size());
  }
  // A context is the lowest address that its stack uses.
  thread.context = raw::jump_fcontext(thread.context, this).fctx;
  if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
  if (thread.state == State::kEnded) {
    --live_;
  } else {
    thread.frames.assign(static_cast<char*>(thread.context), top);
  }
}

void Threads::pause(State state) {
  const isa::Position* const position = core_->position;
  const isa::Site* const site = core_->site;
  threads_[running_].state = state;
  outside_ = raw::jump_fcontext(outside_, nullptr).fctx;
  core_->position = position;
  core_->site = site;
}

void Threads::yield() {
  core_->budget = kTurns;
  warps_[running_ / kWarp].ready |= 1U << (running_ % kWarp);
  pause(State::kReady);
}

isa::Meeting Threads::meet(std::uint32_t width, std::uint64_t value) {
  const std::uint32_t number = running_;
  Thread& thread = threads_[number];
  thread.width = width;
  thread.value = value;
  thread.site = core_->site;
  if (width <= kWarp) {
    thread.position.clear();
    append_words(core_->position, thread.position);
    warps_[number / kWarp].waiting |= 1U << (number % kWarp);
  }
  pause(State::kWaiting);
  return {&values_[number & -std::max(width, kWarp)], warps_[number / kWarp].present};
}

void Threads::release(std::uint32_t number) {
  threads_[number].state = State::kReady;
  values_[number] = threads_[number].value;
  warps_[number / kWarp].ready |= 1U << (number % kWarp);
}

bool Threads::release_hindmost(std::uint32_t index) {
  Warp& warp = warps_[index];
  const std::uint32_t first = index * kWarp;
  const Thread* hindmost = nullptr;
  for_each_lane(warp.waiting, [&](std::uint32_t lane) {
    const Thread& thread = threads_[first + lane];
    const auto order =
        hindmost != nullptr ? thread.position <=> hindmost->position : std::strong_ordering::less;
    if (std::is_lt(order)) {
      hindmost = &thread;
      warp.present = 0;
    }
    if (std::is_lteq(order)) warp.present |= 1U << lane;
  });
  if (hindmost == nullptr) return false;
  warp.waiting &= ~warp.present;
  std::fill_n(&values_[first], kWarp, kFreshValue);
  for_each_lane(warp.present, [&](std::uint32_t lane) { release(first + lane); });
  core_->announce({ThreadEvent::kMeeting, first, kWarp});
  return true;
}

bool Threads::release_groups() {
  bool has_released = false;
  for (std::uint32_t number = 0; number < count_;) {
    const Thread& thread = threads_[number];
    if (thread.state != State::kWaiting || thread.width <= kWarp) {
      ++number;
      continue;
    }
    const std::uint32_t first = number & -thread.width;
    const std::uint32_t end = std::min(first + thread.width, count_);
    const bool opens = release_group(first, end, thread);
    has_released |= opens;
    // Narrower groups within it may still open.
    number = opens ? end : round_up(number + 1, 2 * kWarp);
  }
  return has_released;
}

bool Threads::release_group(std::uint32_t first, std::uint32_t end, const Thread& waiter) {
  const auto group = std::span(threads_).subspan(first, end - first);
  std::uint32_t ended = 0;
  for (const Thread& thread : group) {
    if (thread.state == State::kEnded) {
      ++ended;
    } else if (thread.state != State::kWaiting || thread.width != waiter.width ||
               thread.site != waiter.site) {
      return false;
    }
  }
  if (ended > 0 && core_->probes != nullptr &&
      !core_->recent.has(waiter.site, isa::Kind::kDivergentBarrier, false)) {
    core_->recent.add(waiter.site, isa::Kind::kDivergentBarrier, false);
    core_->report({isa::Kind::kDivergentBarrier,
                   waiter.site,
                   fmt::format("waits for {} threads, of which {} have ended", group.size(), ended),
                   {},
                   "make every thread reach it, also those that have no work"});
  }
  for (std::uint32_t number = first; number < end; ++number) {
    if (threads_[number].state == State::kWaiting) release(number);
  }
  core_->announce({ThreadEvent::kMeeting, first, waiter.width});
  return true;
}

void Threads::report_stuck() const {
  const auto all = std::span(threads_).first(count_);
  const auto waiter = std::ranges::find(all, State::kWaiting, &Thread::state);
  const auto other = std::ranges::find_if(all, [&](const Thread& thread) {
    return thread.state == State::kWaiting &&
           (thread.site != waiter->site || thread.width != waiter->width);
  });
  const auto number = [&](auto thread) { return static_cast<std::uint32_t>(thread - all.begin()); };
  isa::set_triple(core_->ids, isa::kThreadIndex, shape_.index_of(number(waiter)));
  throw report::Stop({isa::Kind::kDivergentBarrier,
                      waiter->site,
                      "waits for threads that are at another barrier",
                      {{other->site, core_->thread_name(number(other)) + " waits here"}},
                      "make every thread reach the same barriers equally often"});
}

}  // namespace twinpu::machine
