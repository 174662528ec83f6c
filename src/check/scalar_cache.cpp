#include "twinpu/check/scalar_cache.h"

#include <cstring>
#include <set>

#include "twinpu/check/wording.h"
#include "twinpu/machine/report.h"

namespace twinpu::check {
namespace {

Range cache_line(std::uintptr_t number) { return {number * kCacheLine, (number + 1) * kCacheLine}; }

// Of the bytes of a range that lie in one line.
std::uint64_t bits_in_line(Range range) {
  return (~std::uint64_t{0} >> (64 - range.bytes())) << (range.begin % kCacheLine);
}

// The first run that ends after the address.
template <class Runs>
auto first_run_after(Runs& runs, std::uintptr_t address) {
  const auto next = runs.upper_bound(address);
  return next != runs.begin() && std::prev(next)->second.end > address ? std::prev(next) : next;
}

// Takes a range out of the runs, and visits what they had of it.
template <class Visitor>
void cut_runs(DirtyRuns& runs, Range range, const Visitor& visitor) {
  for (auto run = first_run_after(runs, range.begin);
       run != runs.end() && run->first < range.end;) {
    const auto [begin, dirty] = *run;
    run = runs.erase(run);
    visitor(Range{begin, dirty.end}.within(range), dirty);
    if (dirty.end > range.end) runs.emplace(range.end, dirty);
    if (begin < range.begin) runs.emplace(begin, dirty).first->second.end = range.begin;
  }
}

}  // namespace

void ScalarCache::start(machine::Core& core, CacheLedger& ledger) {
  core_ = &core;
  ledger_ = &ledger;
  is_present_ = core.launch().chip.has_scalar_cache;
  dirty_.clear();
  changes_.clear();
  has_lost_stores_ = false;
  flush({});
}

void ScalarCache::finish() {
  settle();
  write_back({0, UINTPTR_MAX}, CacheLedger::kNever);
}

bool ScalarCache::is_new(const isa::Site* site) {
  if (core_->recent.has(site, isa::Kind::kStaleRead, false)) return false;
  core_->recent.add(site, isa::Kind::kStaleRead, false);
  return true;
}

void ScalarCache::look_at(const Use& use, const Span& span, const machine::Buffer& buffer) {
  if (!use.writes && !use.is_cached) check_unflushed(dirty_, use, span, true);
  if (!use.writes && ledger_->has_stranded) {
    const std::lock_guard lock(ledger_->mutex);
    check_unflushed(ledger_->stranded, use, span, false);
  }
  if (!use.is_cached || has_lost_stores_) return;
  // Earlier runs would be pushed out at once.
  for (std::uint64_t i = span.count - std::min<std::uint64_t>(span.count, kLines); i < span.count;
       ++i)
    touch_lines(use, span.run(i), buffer);
  for (std::uint64_t i = 0; use.writes && i < span.count && !has_lost_stores_; ++i) {
    add_dirty(use, span.run(i), buffer);
    has_lost_stores_ = dirty_.size() >= kMostDirty;
  }
}

void ScalarCache::touch_lines(const Use& use, Range run, const machine::Buffer& buffer) {
  run.begin = run.end - std::min(run.bytes(), kLines * kCacheLine);
  has_lines_ = true;
  for (std::uintptr_t number = run.begin / kCacheLine; number * kCacheLine < run.end; ++number) {
    const Range whole = cache_line(number);
    const Range used = run.within(whole);
    Line& line = slot_of(number);
    const auto* const now = reinterpret_cast<const char*>(whole.begin);
    if (line.number != number) {
      line.number = number;
      line.site = use.site;
      std::memcpy(line.bytes.data(), now, kCacheLine);  // all of it is in a page of the buffer
    } else if (const std::uint64_t offset = used.begin - whole.begin;
               !use.writes && changes_.size() < kMostChanges &&
               std::memcmp(line.bytes.data() + offset, now + offset, used.bytes()) != 0) {
      changes_.push_back({used, use.site, line.site, buffer});
    }
  }
}

void ScalarCache::judge_changes() {
  for (const auto& [bytes, site, cached_at, buffer] : changes_) {
    const auto stored = first_run_after(dirty_, bytes.begin);
    if (has_lost_stores_ || (stored != dirty_.end() && stored->first < bytes.end) || !is_new(site))
      continue;
    core_->report(
        {isa::Kind::kStaleRead,
         site,
         fmt::format(
             "reads {}, which have changed since their line came into the scalar unit's cache",
             describe(bytes, buffer, core_->launch().chip)),
         {{cached_at, "the line came into the cache here"}},
         core_->launch().naming.cache_flush() + " before this read"});
  }
  changes_.clear();
}

void ScalarCache::add_dirty(const Use& use, Range run, const machine::Buffer& buffer) {
  auto next = first_run_after(dirty_, run.begin - 1);
  if (next == dirty_.end() || next->first > run.begin)
    next =
        dirty_.emplace(run.begin, Dirty{run.end, use.site, core_->place(), core_->phase(), buffer})
            .first;
  Dirty& joined = next->second;
  joined.end = std::max(joined.end, run.end);
  for (++next; next != dirty_.end() && next->first <= joined.end; next = dirty_.erase(next))
    joined.end = std::max(joined.end, next->second.end);
}

void ScalarCache::check_unflushed(const DirtyRuns& runs, const Use& use, const Span& span,
                                  bool are_own) {
  for (auto run = first_run_after(runs, span.begin); run != runs.end() && run->first < span.end();
       ++run) {
    const Dirty& dirty = run->second;
    const auto bytes = first_common(span, {run->first, dirty.end - run->first});
    if (!bytes || (dirty.place == core_->place()) != are_own) continue;
    if (!is_new(use.site)) return;
    const machine::Launch& launch = core_->launch();
    return core_->report(
        {isa::Kind::kStaleRead,
         use.site,
         fmt::format("reads {}, whose new values may still be in the scalar cache of {}",
                     describe(*bytes, dirty.buffer, launch.chip),
                     are_own ? "this core" : launch.naming.name(dirty.place)),
         {{dirty.site, fmt::format("{} writes them here", dirty.site->callee)}},
         launch.naming.cache_flush() + " after that write"});
  }
}

void ScalarCache::flush(const isa::Flush& flush) {
  if (!is_present_) return;
  flushed_line_ = address_of(flush.address) / kCacheLine;
  if (flush.address != nullptr) {
    if (Line& line = slot_of(flushed_line_); line.number == flushed_line_) line.number = 0;
    return write_back(cache_line(flushed_line_), core_->phase());
  }
  if (std::exchange(has_lines_, false)) {
    for (Line& line : lines_) line.number = 0;
  }
  write_back({0, UINTPTR_MAX}, core_->phase());
}

void ScalarCache::publish() {
  if (dirty_.empty()) return;
  const std::lock_guard lock(ledger_->mutex);
  for (const auto& [begin, dirty] : dirty_) {
    cut_runs(ledger_->stranded, {begin, dirty.end}, [](Range /*bytes*/, const Dirty& /*dirty*/) {});
    ledger_->stranded.emplace(begin, dirty);
  }
  ledger_->has_stranded = true;
}

// A line that is written whole can only be shared in a race, which is found elsewhere.
void ScalarCache::write_back(Range range, std::uint32_t phase) {
  if (dirty_.empty()) return;
  const std::lock_guard lock(ledger_->mutex);
  cut_runs(dirty_, range, [&](Range run, const Dirty& dirty) {
    cut_runs(ledger_->stranded, run, [](Range /*bytes*/, const Dirty& /*dirty*/) {});
    for (const std::uintptr_t number : {run.begin / kCacheLine, (run.end - 1) / kCacheLine}) {
      const Range part = run.within(cache_line(number));
      if (part.bytes() == kCacheLine) continue;
      std::vector<CacheLedger::Part>& parts = ledger_->lines[number];
      if (parts.empty() || parts.back().store.place != dirty.place ||
          parts.back().flush_phase != phase)
        parts.push_back({0, dirty, phase});
      parts.back().bytes |= bits_in_line(part);
    }
  });
}

void CacheLedger::find_shared_lines(const machine::Launch& launch, bool has_polling,
                                    std::vector<report::Finding>& findings) {
  const auto precedes = [&](const Part& a, const Part& b) {
    return a.flush_phase != kNever && (has_polling || a.flush_phase < b.store.phase);
  };
  std::set<std::pair<const isa::Site*, const isa::Site*>> reported;
  for (auto& [number, parts] : lines) {
    std::ranges::sort(
        parts, {}, [](const Part& part) { return std::tie(part.store.phase, part.store.place); });
    const auto first = std::ranges::adjacent_find(parts, [&](const Part& a, const Part& b) {
      return a.store.place != b.store.place && a.bytes != b.bytes && !precedes(a, b) &&
             !precedes(b, a);
    });
    if (first == parts.end()) continue;
    const Dirty& there = first->store;
    const Dirty& here = std::next(first)->store;
    if (!reported.insert(std::minmax(there.site, here.site)).second) continue;
    const Range line = cache_line(number).within(range_of(here.buffer));
    const std::string other = launch.naming.name(there.place);
    findings.push_back(machine::describe(
        launch,
        {isa::Kind::kSharedLine,
         here.site,
         fmt::format("writes a part of {}, a cache line that {} also writes to; each core writes "
                     "the whole line back",
                     describe(line, here.buffer, launch.chip), other),
         {{there.site, fmt::format("{} writes to it here, in {}", there.site->callee, other)}},
         fmt::format("give each core {} bytes of its own, or write with a copy instead",
                     kCacheLine)},
        launch.naming.name(here.place)));
  }
}

}  // namespace twinpu::check
