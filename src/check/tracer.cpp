#include "twinpu/check/tracer.h"

namespace twinpu::check {

void Tracer::start(machine::Core& core, Ledger& ledger) {
  core_ = &core;
  ledger_ = &ledger;
  number_ = number_of(core.place(), core.launch().grid);
  step_ = 0;
  last_read_ = SIZE_MAX;
  entries_.clear();
  passages_.clear();
  unsettled_.clear();
  arrival_.reset();
}

void Tracer::finish() {
  complete_arrival();
  digest();
  commit();
  ledger_->leave(*core_);
}

bool Tracer::rewrite(std::size_t index, const Span& span) {
  Trace& trace = entries_[index].trace;
  if (span != trace.span) return false;
  trace.digest = 0;
  std::erase_if(unsettled_, [&](const Unsettled& write) { return write.index == index; });
  return true;
}

std::size_t Tracer::append(const Use& use, const Span& span, Zone& zone) {
  const std::size_t index = entries_.size();
  entries_.push_back({&zone,
                      {.span = span,
                       .site = use.site,
                       .core = number_,
                       .first_step = step_,
                       .last_step = step_,
                       .phase = core_->phase(),
                       .writes = use.writes,
                       .atomic = use.atomic,
                       .polls = use.polls,
                       .acquires = use.polls,
                       .is_inline = use.is_inline,
                       .pipe = use.pipe}});
  if (use.polls) ledger_->note_polling();
  latest_[use.hash()] = index;
  return index;
}

void Tracer::record_scatter(const Use& use, std::span<const std::uintptr_t> addresses,
                            std::uint64_t bytes, std::uintptr_t base, Zone& zone) {
  auto offsets = std::make_unique<std::vector<std::uint32_t>>(addresses.size());
  std::ranges::transform(addresses, offsets->begin(),
                         [base](std::uintptr_t address) { return address - base; });
  // As signed numbers, these are quick to compare on any host.
  std::int32_t low = INT32_MAX;
  std::int32_t high = 0;
  for (const std::int32_t offset : *offsets) {
    low = std::min(low, offset);
    high = std::max(high, offset);
  }
  for (std::uint32_t& offset : *offsets) offset -= low;
  record_scatter(use, {base + low, bytes}, std::move(offsets), high - low, zone);
}

void Tracer::record_scatter(const Use& use, const Span& lowest,
                            std::unique_ptr<std::vector<std::uint32_t>> offsets,
                            std::uint32_t highest, Zone& zone) {
  ++step_;
  scattered_ += offsets->size();
  const std::size_t index = append(use, lowest, zone);
  entries_[index].trace.scatter = std::move(offsets);
  entries_[index].trace.last_offset = highest;
  if (use.atomic) {
    last_read_ = index;
  } else if (use.writes) {
    unsettled_.push_back({index, {}});
  }
}

void Tracer::digest() {
  machine::Executor& executor = core_->launch().executor;
  for (const auto& [index, span] : unsettled_) {
    Trace& trace = entries_[index].trace;
    trace.digest += trace.scatter ? trace.digest_now(executor) : digest_of(span, executor);
  }
  unsettled_.clear();
}

void Tracer::digest_and_commit() {
  digest();
  bound_memory();
}

void Tracer::bound_memory() {
  if (entries_.size() < kBatch && unsettled_.size() < kBatch && scattered_ < kMostScattered) return;
  for (const Unsettled& write : unsettled_) entries_[write.index].trace.has_digest = false;
  unsettled_.clear();
  // The core may yet turn out to be waiting on its latest read.
  std::optional<Ledger::Entry> kept;
  if (last_read_ < entries_.size()) {
    kept = std::move(entries_[last_read_]);
    entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(last_read_));
  }
  commit();
  if (!kept) return;
  entries_.push_back(std::move(*kept));
  last_read_ = 0;
}

void Tracer::commit() {
  ledger_->commit(core_->launch(), entries_, passages_);
  scattered_ = 0;
  last_read_ = SIZE_MAX;
}

void Tracer::acquire_last_read(bool polls) {
  if (last_read_ >= entries_.size()) return;
  Trace& trace = entries_[last_read_].trace;
  if (!polls && !trace.atomic) return;
  trace.acquires = true;
  trace.polls |= polls;
  ledger_->note_polling();
}

Passage Tracer::passage(isa::Scope scope, std::uint16_t barrier, bool arrives) {
  const machine::Place first = first_of(scope, core_->place());
  return {{HubId::kBarrier, (static_cast<std::uint32_t>(scope) << 16) | barrier,
           number_of(first, core_->launch().grid)},
          core_->ticket(scope, barrier),
          {number_, ++step_},
          core_->phase(),
          arrives};
}

// Cores may take turns at a barrier, so which opening one joins is known only once it has.
void Tracer::complete_arrival() {
  if (!arrival_) return;
  auto& [arrive, passed] = *arrival_;
  passed.opening = core_->ticket(arrive.scope, arrive.barrier);
  passages_.push_back(passed);
  arrival_.reset();
}

void Tracer::arrive(const isa::Arrive& arrive) {
  complete_arrival();
  arrival_.emplace(arrive, passage(arrive.scope, arrive.barrier, true));
  commit();
}

void Tracer::await(const isa::Await& await) {
  complete_arrival();
  passages_.push_back(passage(await.scope, await.barrier, false));
}

void Tracer::pass_message(std::uint32_t receiver, std::uint32_t channel, bool sends) {
  const machine::Place place{core_->place().gang, core_->place().cluster, receiver};
  passages_.push_back({{HubId::kChannel, channel, number_of(place, core_->launch().grid)},
                       0,
                       {number_, ++step_},
                       core_->phase(),
                       sends});
}

void Tracer::send(const isa::Send& send) {
  pass_message(send.core, send.channel, true);
  commit();
}

void Tracer::receive(const isa::Receive& receive) {
  pass_message(core_->place().core, receive.channel, false);
}

Passage Tracer::passage(const machine::CoreFlags::Round& round, bool arrives) {
  return {{HubId::kMeeting, round.meeting, number_of(round.first, core_->launch().grid)},
          round.number,
          {number_, ++step_},
          core_->phase(),
          arrives};
}

void Tracer::post(const isa::Post& post, const std::array<std::uint64_t, chip::kPipeCount>& ended) {
  Passage passed = passage(core_->core_flags().next_round(post, core_->place()), true);
  passages_.push_back(passed);
  for (std::size_t pipe = 0; pipe < ended.size(); ++pipe) {
    passed.pipe = static_cast<chip::Pipe>(pipe);
    passed.moment.step = ended[pipe];
    passages_.push_back(passed);
  }
  commit();
}

Passage Tracer::collect(const isa::Collect& collect) {
  return passages_.emplace_back(
      passage(core_->core_flags().raised_by(core_->place(), collect.flag), false));
}

void Tracer::follow(Passage passage, chip::Pipe pipe) {
  passage.pipe = pipe;
  passage.moment.step = ++step_;
  passages_.push_back(passage);
}

void Tracer::pass_lock(const isa::Lock& lock) {
  const machine::Place first{core_->place().gang, core_->place().cluster};
  passages_.push_back({{HubId::kLock, lock.number, number_of(first, core_->launch().grid)},
                       core_->turn_at(lock.number) + (lock.takes ? 0 : 1),
                       {number_, ++step_},
                       core_->phase(),
                       !lock.takes});
  commit();
}

}  // namespace twinpu::check
