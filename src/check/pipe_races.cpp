#include "twinpu/check/pipe_races.h"

#include <bit>
#include <cstring>

#include "twinpu/check/wording.h"

namespace twinpu::check {
namespace {

using chip::only;
using chip::Pipe;
using chip::PipeSet;

template <class Visitor>
TWINPU_INLINE void for_each_pipe(PipeSet pipes, const Visitor& visitor) {
  for (unsigned left = pipes; left != 0; left &= left - 1)
    visitor(static_cast<Pipe>(std::countr_zero(left)));
}

}  // namespace

// Epochs go on counting from the task before, so that no clock needs clearing.
void PipeRaces::start(machine::Core& core, const std::uint64_t& step) {
  own_posts_.clear();
  core_ = &core;
  step_ = &step;
  forget();
  reported_.clear();
  if (chip_ == &core.launch().chip) return;
  chip_ = &core.launch().chip;
  now_.fill(*std::ranges::max_element(now_) + 1);
  drained_ = now_;
  unwatched_ = chip_->ordering.pipes;
  for_each_pipe(chip_->ordering.pipes, [&](Pipe pipe) {
    const std::size_t index = index_of(pipe);
    watched_[0][index] = ~chip_->ordering.always[index];
    // A pipe learns nothing from following itself.
    watched_[1][index] = watched_[0][index] & ~(chip_->ordering.tracked[index] & only(pipe));
    unwatched_ &= chip_->ordering.always[index];
  });
}

PipeRaces::Clock PipeRaces::release(Pipe pipe) {
  Clock clock = known_[index_of(pipe)];
  clock[index_of(pipe)] = end_epoch(pipe);
  return clock;
}

// Scalar code comes before all that it issues. Of an epoch that is forgotten, a later one is taken.
PipeRaces::Clock PipeRaces::steps_before(Pipe pipe) const {
  Clock steps;
  steps.fill(*step_);
  for_each_pipe(unfinished(pipe) & ~(only(pipe) | only(Pipe::kScalar)), [&](Pipe other) {
    const std::size_t index = index_of(other);
    const std::uint64_t known = known_[index_of(pipe)][index];
    const std::uint64_t oldest = now_[index] - std::min<std::uint64_t>(now_[index], kRemembered);
    steps[index] = known < drained_[index]
                       ? drained_step_
                       : last_steps_[index][std::max(known, oldest) % kRemembered];
  });
  return steps;
}

std::uint64_t PipeRaces::mark(Pipe pipe) {
  note_work(pipe);
  return now_[index_of(pipe)];
}

void PipeRaces::acquire(PipeSet pipes, const Clock& clock) {
  // The scalar unit issues all later work.
  if ((pipes & only(Pipe::kScalar)) != 0) pipes = chip_->ordering.pipes;
  for_each_pipe(pipes, [&](Pipe pipe) {
    Clock& known = known_[index_of(pipe)];
    for_each_pipe(unfinished(pipe), [&](Pipe other) {
      const std::size_t index = index_of(other);
      known[index] = std::max(known[index], clock[index]);
      if (known[index] >= last_used_[index])
        unfinished_ &= ~(std::uint64_t{only(other)} << (8 * index_of(pipe)));
    });
  });
}

void PipeRaces::fence(const isa::Fence& fence) {
  if ((busy_ & ~fence.awaited) == 0 && (fence.held & only(Pipe::kScalar)) != 0) return drain();
  Clock clock{};
  for_each_pipe(fence.awaited, [&](Pipe pipe) {
    const Clock& known = known_[index_of(pipe)];
    std::ranges::transform(clock, known, clock.begin(), std::ranges::max);
  });
  for_each_pipe(fence.awaited, [&](Pipe pipe) { clock[index_of(pipe)] = end_epoch(pipe); });
  acquire(fence.held, clock);
}

void PipeRaces::forget() {
  for_each_pipe(std::exchange(busy_, 0), [&](Pipe pipe) {
    for (auto& pair : lists_[index_of(pipe)]) {
      for (List& list : pair) list.entries.clear();
    }
    ++now_[index_of(pipe)];
  });
  drained_ = now_;
  drained_step_ = *step_;
  unfinished_ = 0;
  picked_count_ = 0;
}

void PipeRaces::record_picked(const Use& use, const isa::Access& access, Range hull,
                              const machine::Buffer& buffer) {
  if ((unwatched_ & only(use.pipe)) != 0) return;
  List& list = list_for(use.pipe, buffer, use.writes);
  const std::size_t slot = picked_count_++ % kMostPicked;
  list.entries[append(use, {hull.begin, hull.bytes()}, buffer, list)].picked = slot + 1;
  picked_[slot].instruction = instruction_;
  picked_[slot].runs.assign(access);
}

std::size_t PipeRaces::List::halve() {
  entries.erase(entries.begin(), entries.begin() + kMost);
  for (std::size_t index = 0; index < kMost; ++index)
    cover_new(index, entries[index].span.extent());
  return kMost;
}

// Newest first.
template <class Visitor>
void PipeRaces::for_each_rival(const Use& use, Range range, const machine::Buffer& buffer,
                               const Visitor& visitor) {
  for_each_pipe(rivals(use), [&](Pipe pipe) {
    const std::uint64_t& known = known_[index_of(use.pipe)][index_of(pipe)];
    for (const bool writes : {true, false}) {
      const List& list = list_for(pipe, buffer, writes);
      if ((!writes && !use.writes) || !list.all.meets(range)) continue;
      for (std::size_t end = list.entries.size(); end > 0 && list.entries[end - 1].epoch > known;) {
        const Entry& entry = list.entries[--end];
        if (!list.groups[end / kGroup].meets(range)) {
          end = end / kGroup * kGroup;
        } else if (entry.span.extent().meets(range) &&
                   (pipe != use.pipe || entry.instruction != instruction_)) {
          visitor(Use{entry.site, pipe, entry.order, writes}, entry);
        }
      }
    }
  });
}

bool PipeRaces::is_contended(const Use& use, Range range, const machine::Buffer& buffer) {
  bool found = false;
  for_each_rival(use, range, buffer, [&](const auto&... /*rival*/) { found = true; });
  return found;
}

void PipeRaces::search(const Use& use, const Span& span, const machine::Buffer& buffer) {
  for_each_rival(use, span.extent(), buffer, [&](const Use& earlier, const Entry& entry) {
    Picked* const picked = entry.picked != 0 ? &picked_[entry.picked - 1] : nullptr;
    if (picked != nullptr && picked->instruction != entry.instruction) return;
    const Span& other = entry.span;
    const std::optional<Range> bytes =
        picked != nullptr ? picked->runs.first_common(span) : first_common(span, other);
    if (!bytes) return;
    const bool is_automatic =
        use.order == isa::Order::kTracked && earlier.order == isa::Order::kTracked &&
        (chip_->ordering.tracked[index_of(use.pipe)] & only(earlier.pipe)) != 0;
    if (is_automatic) return acquire(only(use.pipe), release(earlier.pipe));
    // The earlier write has been made, and this one not yet.
    const bool is_identical =
        use.writes && earlier.writes && use.values != nullptr && other.count == 1 &&
        std::memcmp(reinterpret_cast<const void*>(bytes->begin),
                    static_cast<const char*>(use.values) + (bytes->begin - span.begin),
                    bytes->bytes()) == 0;
    // Going on as if the sync were there keeps one mistake to one finding.
    if (report(use, earlier, *bytes, buffer, is_identical))
      acquire(only(use.pipe), release(earlier.pipe));
  });
}

bool PipeRaces::report(const Use& later, const Use& earlier, Range bytes,
                       const machine::Buffer& buffer, bool is_identical) {
  const auto [entry, is_new] = reported_.try_emplace({later.site, earlier.site, is_identical});
  if (!is_new) return entry->second;
  report::Finding finding{
      is_identical ? isa::Kind::kIdenticalWrites : isa::Kind::kPipeRace,
      later.site,
      fmt::format("{} {} on the {} pipe, while {} may still be {} them{}", verb(later.writes),
                  describe(bytes, buffer, *chip_), chip_->pipe_name(later.pipe),
                  earlier.site->callee, earlier.writes ? "writing" : "reading",
                  is_identical ? "; both write the same values" : ""),
      {{earlier.site, fmt::format("{} {} them here, on the {} pipe", earlier.site->callee,
                                  verb(earlier.writes), chip_->pipe_name(earlier.pipe))}},
      add_between(core_->launch().naming.pipe_sync(earlier.pipe, later.pipe), *earlier.site,
                  *later.site)};
  finding.only_warns =
      later.pipe == earlier.pipe && (chip_->ordering.lenient & only(later.pipe)) != 0;
  if (buffer.name == nullptr) note_buffer(finding, buffer);
  entry->second = !is_identical && !report::is_suppressed(finding);
  core_->report(std::move(finding));
  return entry->second;
}

}  // namespace twinpu::check
