#include "twinpu/check/core_checker.h"

#include "twinpu/check/bounds.h"
#include "twinpu/check/ranges.h"
#include "twinpu/check/wording.h"
#include "twinpu/isa/walk.h"

namespace twinpu::check {
namespace {

// How many of a scatter's runs later work on other pipes is checked against.
constexpr std::size_t kSampled = 4;
// Keeping every lookup in a table would cost far more than making it. So while nothing has written
// to the table, a core's lookups count for races with later writes only in this many lists.
constexpr std::uint64_t kKeptLookups = 4;
constexpr std::size_t kMostCollected = 32;

isa::Region run_at(const isa::Region& region, const char* start) {
  return {region.start + (start - region.start.at()), region.bytes};
}

Range old_values_of(const isa::Atomic& atomic) {
  if (!atomic.old.in_memory()) return {};
  const std::uintptr_t start = address_of(atomic.old.start.address);
  return {start, start + isa::reach_of(atomic.old, atomic.type, atomic.shape)};
}

}  // namespace

void CoreChecker::start(machine::Core& core, Ledger& ledger, std::uint64_t launch_number) {
  core_ = &core;
  ledger_ = &ledger;
  if (std::exchange(launch_number_, launch_number) != launch_number) zones_[0] = {};
  zones_[1] = {};
  atomic_result_ = {};
  lookups_ = 0;
  if (watches_.any()) watches_ = {};
  shares_own_ = core.launch().grid.reaches_neighbours;

  const machine::LocalMemory& memory = core.memory().own();
  shadow_.reset({address_of(memory.at(0)), address_of(memory.at(memory.layout().bytes))});
  for (const machine::Layout::Variable& variable : memory.layout().variables) {
    if (variable.object->contents == nullptr) continue;
    machine::Buffer buffer = variable.buffer;
    buffer.begin = memory.at(variable.offset);
    target_for(buffer).shadow->set({address_of(buffer.begin), buffer.bytes});
  }
  tracer_.start(core, ledger);
  flags_.start();
  cache_.start(core, ledger.caches());
  pipes_.start(core, tracer_.step());
  collected_.clear();
}

void CoreChecker::finish() {
  flags_.finish(*core_);
  cache_.finish();
  tracer_.finish();
}

void CoreChecker::on_instruction(const machine::Event& event) {
  tracer_.settle();
  cache_.settle();
  if (event.order == isa::Order::kBlocking) pipes_.drain();
  if (event.accesses.empty()) return on_sync(event);
  if (event.accesses.back().picks != nullptr) return on_picked(event);
  const auto* const copy = event.instruction.as<isa::Copy>();
  if (copy == nullptr || is_one_run(copy->to) || !hops_between_buffers(*copy))
    return on_data(event, true);

  isa::Cursor to(copy->to);
  isa::Cursor from(copy->from);
  for (std::uint64_t runs = copy->to.inner.count * copy->to.outer.count; runs > 0; --runs) {
    const isa::Copy run{run_at(copy->to, to.next()), run_at(copy->from, from.next())};
    const std::array<isa::Access, 2> accesses = {{{run.from, false}, {run.to, true}}};
    on_data({event.core, event.pipe, event.site, isa::Instruction::of(run), event.order, accesses},
            false);
  }
}

// A stride may be the distance between two buffers, to copy a piece of each at once.
bool CoreChecker::hops_between_buffers(const isa::Copy& copy) {
  const auto hops = [&](const isa::Region& region) {
    const std::uint64_t stride =
        std::max(std::abs(region.inner.stride), std::abs(region.outer.stride));
    if (stride < machine::margin_for(0) || region.start.buffer != isa::kBufferAtAddress)
      return false;
    const isa::Region second = run_at(
        region, region.start.at(static_cast<std::uint64_t>(std::abs(region.inner.stride)) == stride
                                    ? region.inner.stride
                                    : region.outer.stride));
    const machine::Buffer* const buffer = core_->memory().find(second);
    return buffer != nullptr && !buffer->is_near(region.start.address) &&
           !find_bad_access({second}, buffer, *core_, nullptr);
  };
  return hops(copy.from) || hops(copy.to);
}

void CoreChecker::on_data(const machine::Event& event, bool is_whole) {
  const auto* const atomic = event.instruction.as<isa::Atomic>();
  const auto* const map = event.instruction.as<isa::Map>();
  const auto* const copy = event.instruction.as<isa::Copy>();
  const auto* const rescale = event.instruction.as<isa::Rescale>();
  bool reads_unset = map != nullptr && map->undefined;
  pipes_.next_instruction();
  Use use{event.site, event.pipe, event.order, false};
  if (copy != nullptr && is_one_run(copy->to)) {
    use.values = copy->from.start.address;
    if (is_whole && copy->to.bytes >= kKiB) use.digest = &event.digest;
  }
  for (const isa::Access& access : event.accesses) {
    // The reads all come first.
    if (access.writes && !use.writes && reads_unset && !find_unset_results(event)) return;
    const machine::Buffer* const buffer = core_->memory().find(access.region);
    if (access.picks == nullptr && !check_bounds(access, buffer, *core_, event.site)) return;
    const Target target = target_for(*buffer);
    use.writes = access.writes;
    use.atomic = atomic != nullptr ? access.region.start.address == atomic->target.start.address
                                   : rescale != nullptr && rescale->is_atomic() &&
                                         access.region.start.space == rescale->move.to.start.space;
    if (access.picks != nullptr) {
      reads_unset |= observe_picked(use, access, target);
      continue;
    }
    for_each_span(access.region, [&](const Span& span) __attribute__((always_inline)) {
      if (access.writes || !use.atomic) observe(use, span, target);
      if (target.shadow == nullptr) return;
      if (access.writes) return target.shadow->set(span);
      reads_unset |=
          span.count == 1 ? !target.shadow->is_set(span.extent()) : !target.shadow->is_set(span);
    });
    ++use.operand;
  }
  if (map != nullptr && (map->approximate || map->range.is_set())) check_range(event);
  if (reads_unset && use.writes) mark_unset_results(event);
  if (reads_unset && !use.writes && event.instruction.as<isa::Tally>() != nullptr)
    check_returned(event);
  if (atomic != nullptr) atomic_result_ = old_values_of(*atomic);
}

void CoreChecker::on_picked(const machine::Event& event) {
  // The indices and the mask have to be in bounds before they can be looked at.
  for (const isa::Access& access : event.accesses) {
    if (access.picks == nullptr &&
        !check_bounds(access, core_->memory().find(access.region), *core_, event.site))
      return;
  }
  survey_ = core_->launch().executor.survey(*event.accesses.back().picks);
  simplified_.clear();
  for (const isa::Access& access : event.accesses) {
    if (access.picks != nullptr && survey_.count == 0) {
      check_unpicked(access, event);
      continue;
    }
    simplified_.push_back(access.picks != nullptr ? simplified(access, survey_) : access);
    if (simplified_.back().picks != nullptr && !check_picked_bounds(access, survey_, event)) return;
  }
  on_data({event.core, event.pipe, event.site, event.instruction, event.order, simplified_}, false);
  if (const auto* copy = event.instruction.as<isa::PickedCopy>();
      copy != nullptr && survey_.count > 0)
    check_picked_overlap(*copy, survey_, event);
}

bool CoreChecker::observe_picked(const Use& use, const isa::Access& access, const Target& target) {
  const Range hull = hull_of(access, survey_);
  const bool is_observed = use.writes || !use.atomic;
  if (watches_.any()) {
    for_each_picked_run(access, [&](Range run) {
      watches_.check(*core_, use, {run.begin, run.bytes()}, target.buffer);
    });
  }
  if (is_observed && use.order != isa::Order::kBlocking) {
    if (pipes_.is_contended(use, hull, target.buffer)) {
      for_each_picked_run(
          access, [&](Range run) { pipes_.check(use, {run.begin, run.bytes()}, target.buffer); });
    }
    pipes_.record_picked(use, access, hull, target.buffer);
  }
  if (is_observed && target.zone != nullptr) {
    if (hull.bytes() - access.region.bytes > UINT32_MAX)
      throw report::Stop({isa::Kind::kUnsupported, use.site,
                          "is not supported by twinpu with a mask over more than 4 GB"});
    auto offsets = std::make_unique<std::vector<std::uint32_t>>(offsets_of(access, survey_));
    tracer_.record_scatter(use, {hull.begin, access.region.bytes}, std::move(offsets),
                           hull.bytes() - access.region.bytes, *target.zone);
  }
  if (target.shadow == nullptr || target.shadow->is_set(hull)) return false;
  if (!use.writes) return true;
  for_each_picked_run(access, [&](Range run) { target.shadow->set({run.begin, run.bytes()}); });
  return false;
}

// A register has no shadow. A count or a place is only asked for to decide something.
void CoreChecker::check_returned(const machine::Event& event) {
  if (core_->recent.has(event.site, isa::Kind::kUninitialized, false)) return;
  if (!find_unset_results(event) || taints_.empty()) return;
  core_->recent.add(event.site, isa::Kind::kUninitialized, false);
  const Origin& origin = *taints_.front().origin;
  core_->report({isa::Kind::kUninitialized,
                 event.site,
                 "returns a value that depends on uninitialised data",
                 {{origin.site, origin.text}},
                 "set that data before it is read"});
}

bool CoreChecker::find_unset_results(const machine::Event& event) {
  machine::MemoryMap& memory = core_->memory();
  for (const isa::Access& access : event.accesses) {
    if (access.writes && access.picks == nullptr &&
        !check_bounds(access, memory.find(access.region), *core_, event.site))
      return false;
  }
  taints_.clear();
  find_taints(
      event,
      [&](const isa::Pointer& pointer) {
        const machine::Buffer* const buffer = memory.find({pointer});
        return Source{buffer != nullptr ? target_for(*buffer).shadow : nullptr, buffer};
      },
      taints_);
  return true;
}

void CoreChecker::mark_unset_results(const machine::Event& event) {
  const char* done = nullptr;
  for (const isa::Access& access : event.accesses) {
    if (!access.writes) continue;
    const Target target = target_for(*core_->memory().find(access.region));
    if (target.shadow == nullptr || std::exchange(done, target.buffer.begin) == target.buffer.begin)
      continue;
    for (const auto& [bytes, origin] : taints_) {
      if (bytes.meets(range_of(target.buffer))) target.shadow->unset(bytes, origin);
    }
  }
  has_tainted_ = true;
}

void CoreChecker::on_sync(const machine::Event& event) {
  if (const auto* signal = event.instruction.as<isa::Signal>()) {
    flags_.signal(*core_, event.site, *signal);
    pipes_.signal(event.pipe, signal->flag);
  } else if (const auto* wait = event.instruction.as<isa::Wait>()) {
    flags_.wait(wait->flag);
    pipes_.wait(event.pipe, wait->flag);
  } else if (const auto* fence = event.instruction.as<isa::Fence>()) {
    pipes_.fence(*fence);
  } else if (const auto* arrive = event.instruction.as<isa::Arrive>()) {
    cache_.publish();
    tracer_.arrive(*arrive);
  } else if (const auto* await = event.instruction.as<isa::Await>()) {
    tracer_.await(*await);
  } else if (const auto* send = event.instruction.as<isa::Send>()) {
    tracer_.send(*send);
  } else if (const auto* receive = event.instruction.as<isa::Receive>()) {
    tracer_.receive(*receive);
  } else if (const auto* lock = event.instruction.as<isa::Lock>()) {
    tracer_.pass_lock(*lock);
  } else if (const auto* post = event.instruction.as<isa::Post>()) {
    cache_.publish();
    tracer_.post(*post, pipes_.steps_before(event.pipe));
    if ((post->receivers >> core_->place().core & 1) != 0) pipes_.post(event.pipe, post->flag);
  } else if (const auto* flush = event.instruction.as<isa::Flush>()) {
    cache_.flush(*flush);
  } else if (const auto* collect = event.instruction.as<isa::Collect>()) {
    const Passage passage = tracer_.collect(*collect);
    pipes_.collect(event.pipe, collect->flag);
    // Only the latest of a meeting matters to a pipe that has not yet followed the earlier ones.
    if (collected_.size() >= kMostCollected) {
      std::erase_if(collected_,
                    [&](const Collected& old) { return old.passage.hub == passage.hub; });
    }
    collected_.push_back({passage, event.pipe, pipes_.mark(event.pipe), chip::kAllPipes});
  }
  if (!collected_.empty()) follow_collected();
}

void CoreChecker::follow_collected() {
  for (auto& [passage, pipe, mark, behind] : collected_) {
    for (unsigned left = behind; left != 0; left &= left - 1) {
      const auto other = static_cast<chip::Pipe>(std::countr_zero(left));
      if (!pipes_.follows(other, pipe, mark)) continue;
      tracer_.follow(passage, other);
      behind &= ~chip::only(other);
    }
  }
  std::erase_if(collected_, [](const Collected& collected) { return collected.behind == 0; });
}

CoreChecker::Target CoreChecker::shared_with_neighbours(const machine::Buffer& buffer) {
  if (buffer.space != chip::Space::kVector && buffer.space != chip::Space::kMatrixCache)
    return {buffer, &shadow_, nullptr};
  Zone*& zone = zones_[1][(buffer.core.value_or(core_->place().core) * 2) +
                          (buffer.space == chip::Space::kVector ? 1 : 0)];
  if (zone == nullptr) zone = &ledger_->zone_for(*core_, core_->whole_memory_of(buffer));
  return {buffer, zone->shadow.get(), zone};
}

void CoreChecker::observe_inline(const Use& use, const Span& span, const Target& target) {
  if (use.is_cached && !use.writes && !use.polls && cache_.was_just_flushed(span.begin)) {
    Use again = use;
    again.polls = true;
    return observe(again, span, target);
  }
  if (use.polls && target.buffer.space == chip::Space::kVector &&
      (core_->kernel->traits & isa::kReachesThreads) != 0) {
    // Threads and their core's scalar code run side by side, and may wait for each other there.
    const chip::Pipe other =
        use.pipe == chip::Pipe::kScalar ? chip::Pipe::kVector : chip::Pipe::kScalar;
    return pipes_.fence({chip::only(other), chip::only(use.pipe)});
  }
  observe(use, span, target);
  if (use.writes) return target.shadow != nullptr ? target.shadow->set(span) : void();
  // A core that waits on a copy of a flag is waiting on the flag.
  if (target.zone == nullptr && (use.polls || span.extent().meets(atomic_result_)))
    tracer_.acquire_last_read(use.polls);
}

void CoreChecker::observe_scatter(const Use& use, std::span<const std::uintptr_t> addresses,
                                  std::uint64_t bytes, Range range, const Target& target) {
  if (watches_.any() || pipes_.is_contended(use, range, target.buffer)) {
    for (const std::uintptr_t address : addresses) {
      watches_.check(*core_, use, {address, bytes}, target.buffer);
      pipes_.check(use, {address, bytes}, target.buffer);
    }
  }
  for (const std::uintptr_t address : addresses.last(kSampled))
    pipes_.record(use, {address, bytes}, target.buffer);
  if (target.zone != nullptr)
    tracer_.record_scatter(use, addresses, bytes, range.begin, *target.zone);
  if (use.writes && target.buffer.space == chip::Space::kGlobal) {
    for (const std::uintptr_t address : addresses)
      cache_.observe(use, {address, bytes}, target.buffer);
  }
  if (!use.writes || target.shadow == nullptr || target.shadow->is_set(range)) return;
  for (const std::uintptr_t address : addresses) target.shadow->set({address, bytes});
}

bool CoreChecker::can_ignore(const Use& use, Range range, const Target& target) {
  if (use.polls || watches_.any() || pipes_.is_contended(use, range, target.buffer)) return false;
  if (target.zone != nullptr)
    return !use.writes && !target.zone->is_written && ++lookups_ >= kKeptLookups;
  return !use.writes || target.shadow->is_set(range);
}

}  // namespace twinpu::check
