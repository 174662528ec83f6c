#include "twinpu/check/core_races.h"

#include <bit>

#include "twinpu/check/wording.h"
#include "twinpu/machine/report.h"

namespace twinpu::check {
namespace {

// Of looks at other traces, for telling what two writes wrote.
constexpr std::int64_t kMostWork = 50'000'000;

machine::Place place_of(std::uint64_t core, const machine::Grid& grid) {
  return {core / grid.cores / grid.clusters,
          static_cast<std::uint32_t>(core / grid.cores % grid.clusters),
          static_cast<std::uint32_t>(core % grid.cores)};
}

bool have_same_shape(const Trace& a, const Trace& b) {
  return a.span == b.span &&
         (a.scatter && b.scatter ? *a.scatter == *b.scatter : a.scatter == b.scatter);
}

// The run that both have from that address on.
Range common_run(const Contest& contest) {
  constexpr std::uint64_t kFar = std::uint64_t{1} << 40;
  Range common{contest.address, contest.address + kFar};
  for (const Trace* trace : {&contest.earlier, &contest.later}) {
    std::uintptr_t end = common.begin;
    trace->for_each_run(common,
                        [&](Range run) { end = run.begin <= end ? std::max(end, run.end) : end; });
    common.end = end;
  }
  return common;
}

// Whether the bytes are what a copy would read for nothing if its length was rounded up.
bool is_rounding(const Trace& read, Range bytes) {
  const std::uint64_t multiple = std::max<std::uint64_t>(32, std::bit_ceil(bytes.bytes() + 1));
  if (read.is_inline || read.scatter || multiple > 128 || read.span.bytes % multiple != 0)
    return false;
  return read.span.run(read.span.run_after(bytes.begin)).end == bytes.end;
}

}  // namespace

struct CoreRaces::Search {
  CoreRaces& races;
  const machine::Launch& launch;
  CoreOrder& order;
  bool is_final;
  const Zone* zone = nullptr;
  std::int64_t work_left = kMostWork;

  void judge(const Contest& contest) {
    const Trace& a = contest.earlier;
    const Trace& b = contest.later;
    if (a.polls || b.polls) return;
    const auto key = std::minmax(a.site, b.site);
    const auto known = races.findings_.find(key);
    const machine::Place one = place_of(a.core, launch.grid);
    const machine::Place other = place_of(b.core, launch.grid);
    const int distance = one.gang != other.gang ? 2 : one.cluster != other.cluster ? 1 : 0;
    const auto is_news = [&](Verdict verdict) {
      return known == races.findings_.end() ||
             known->second.rank < std::pair(verdict, verdict == Verdict::kRace ? distance : 0);
    };
    const bool is_identical = a.writes && b.writes && !a.atomic && !b.atomic &&
                              have_same_shape(a, b) && a.digest == b.digest;
    if (!is_news(is_identical ? Verdict::kSameBytes : Verdict::kRace) || order.orders(a, b) ||
        order.orders(b, a))
      return;
    const Verdict verdict = verdict_on(contest);
    if (is_news(verdict))
      races.findings_[key] = {{verdict, verdict == Verdict::kRace ? distance : 0},
                              word(contest, verdict)};
  }

  Verdict verdict_on(const Contest& contest) {
    Trace& a = contest.earlier;
    Trace& b = contest.later;
    if (a.atomic || b.atomic) return Verdict::kRace;
    if (a.writes && b.writes) return compare_writes(a, b, contest);

    if (is_rounding(a.writes ? b : a, common_run(contest))) return Verdict::kRoundedRead;
    // A core that reads only what it wrote itself cannot tell another's identical write from its
    // own.
    const Trace& read = a.writes ? b : a;
    const Range byte{contest.address, contest.address + 1};
    Trace* own = nullptr;
    if (work_left -= static_cast<std::int64_t>(contest.nearby.size()); work_left < 0)
      return Verdict::kUnknownBytes;
    for (Trace* other : contest.nearby) {
      bool has_byte = false;
      if (other->core == read.core && other->writes)
        other->for_each_run(byte, [&](Range /*run*/) { has_byte = true; });
      if (!has_byte || other->phase != read.phase) continue;
      if (own != nullptr || other->atomic || other->first_step > read.first_step)
        return Verdict::kRace;
      own = other;
    }
    return own != nullptr ? compare_writes(*own, a.writes ? a : b, contest) : Verdict::kRace;
  }

  Verdict compare_writes(Trace& a, Trace& b, const Contest& contest) {
    if (!a.has_digest || !b.has_digest) return Verdict::kUnknownBytes;
    if (have_same_shape(a, b)) return a.digest == b.digest ? Verdict::kSameBytes : Verdict::kRace;
    Verdict verdict = Verdict::kSameBytes;
    for (Trace* write : {&a, &b}) {
      if (is_final && zone->buffer.space == chip::Space::kGlobal)
        write->learn_fate(launch.executor);
      if (write->fate == Trace::Fate::kChanged && !is_rewritten(*write, contest))
        return Verdict::kRace;
      if (write->fate != Trace::Fate::kIntact) verdict = Verdict::kUnknownBytes;
    }
    return verdict;
  }

  // Whether a write that is in order after it accounts for a change of its bytes.
  bool is_rewritten(const Trace& write, const Contest& contest) {
    if (work_left -= static_cast<std::int64_t>(contest.nearby.size()); work_left < 0) return true;
    return std::ranges::any_of(contest.nearby, [&](const Trace* other) {
      return other != &write && other->writes && overlap(write, *other) &&
             order.orders(write, *other);
    });
  }

  [[nodiscard]] report::Finding word(const Contest& contest, Verdict verdict) const {
    const auto does = [](const Trace& trace) {
      return trace.atomic ? "updates" : verb(trace.writes);
    };
    // The line that waits for the other usually comes after it.
    const bool swaps = contest.earlier.site->line > contest.later.site->line;
    const Trace& here = swaps ? contest.earlier : contest.later;
    const Trace& there = swaps ? contest.later : contest.earlier;
    const machine::Place place = place_of(here.core, launch.grid);
    const machine::Place other_place = place_of(there.core, launch.grid);
    const std::string other = launch.naming.name(other_place);
    constexpr std::array kRemarks = {
        "; both cores write the same values", "; both cores may write the same values",
        "; that is harmless only if the read was rounded up and they go unused", ""};
    const char* const values = kRemarks.at(static_cast<std::size_t>(verdict));
    report::Finding finding{
        verdict >= Verdict::kRoundedRead ? isa::Kind::kCoreRace : isa::Kind::kIdenticalWrites,
        here.site,
        fmt::format("{} {}, which {} {} with no sync between them{}", does(here),
                    describe(common_run(contest), zone->buffer, launch.chip), other,
                    here.writes == there.writes ? fmt::format("also {}", does(there)) : does(there),
                    values),
        {{there.site,
          fmt::format("{} {} them here, in {}", there.site->callee, does(there), other)}}};
    finding.only_warns = verdict == Verdict::kRoundedRead;
    if (zone->buffer.name == nullptr) note_buffer(finding, zone->buffer);

    const std::string sync = launch.naming.core_sync(other_place, place);
    const bool is_one_statement = here.site->line == there.site->line &&
                                  std::string_view(here.site->file) == there.site->file;
    if (verdict == Verdict::kRoundedRead) {
      finding.fix = "copy only the bytes that are needed";
    } else if (is_one_statement && here.writes != there.writes) {
      finding.fix = "use an atomic, or give each core its own bytes";
    } else if (is_one_statement || verdict != Verdict::kRace) {
      finding.fix = "give each core its own bytes, or let only one of them write";
    } else if (sync.empty()) {
      finding.fix =
          "these cores can meet at no barrier: give each its own bytes, or use two kernels";
    } else {
      finding.fix =
          add_between(sync, *there.site, *here.site) + ", or give each core its own bytes";
    }
    return machine::describe(launch, std::move(finding), launch.naming.name(place));
  }
};

void CoreRaces::search(const machine::Launch& launch, CoreOrder& order,
                       std::span<Zone* const> zones, bool is_final) {
  Search search{*this, launch, order, is_final};
  for (Zone* zone : zones) {
    search.zone = zone;
    if (zone->is_written)
      for_each_contest(*zone, order, [&](const Contest& contest) { search.judge(contest); });
  }
}

std::vector<report::Finding> CoreRaces::findings() const {
  std::vector<report::Finding> all;
  all.reserve(findings_.size());
  for (const auto& [sites, worst] : findings_) all.push_back(worst.finding);
  report::sort_by_place(all);
  return all;
}

std::uint64_t number_of(machine::Place place, const machine::Grid& grid) {
  return (((place.gang * grid.clusters) + place.cluster) * grid.cores) + place.core;
}

}  // namespace twinpu::check
