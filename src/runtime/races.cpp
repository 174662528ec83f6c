#include "twinpu/runtime/races.h"

#include <fmt/core.h>

#include "twinpu/check/wording.h"
#include "twinpu/runtime/allocation.h"

namespace twinpu::runtime {
namespace {

using Deed = Work::Deed;

std::string name_of(const Work& work) {
  return fmt::format("{}{}", work.deed == Deed::kKernel ? "kernel " : "", work.name);
}

std::string_view verb_of(const Races::End& end) {
  if (end.work->deed == Deed::kFree) return "frees";
  if (end.work->deed == Deed::kEndOfScope) return "leaves the scope of";
  return check::verb(end.use.writes);
}

std::string add_between(const std::string& what, const Work& earlier, const Work& later) {
  if (earlier.site && later.site) return check::add_between(what, *earlier.site, *later.site);
  return fmt::format("add {} between {} and {}", what, name_of(earlier), name_of(later));
}

report::Finding describe(const Races::End& earlier, const Races::End& later, check::Range bytes) {
  const Vocabulary& words = *earlier.work->vocabulary;
  const bool by_host = later.work->lane == Clock::kHost;
  const auto* const first = reinterpret_cast<const void*>(bytes.begin);
  const std::optional<Allocation> allocation = find_allocation(first);
  report::Finding finding{
      isa::Kind::kHostRace, later.work->where(),
      fmt::format("{} {} {}, which {}{} may still be {}", name_of(*later.work), verb_of(later),
                  describe_bytes(allocation, first, bytes.bytes()), name_of(*earlier.work),
                  by_host ? "" : fmt::format(" on another {}", words.queue),
                  earlier.use.writes ? "writing" : "reading")};

  if (earlier.work->site)
    finding.notes.push_back({earlier.work->where(), name_of(*earlier.work) + " is queued here"});
  for (const Races::End* end : {&earlier, &later}) {
    if (end->use.site == nullptr) continue;
    finding.notes.push_back(
        {end->use.site, fmt::format("{} {} them here", name_of(*end->work), verb_of(*end))});
  }
  if (allocation) allocation->add_notes(finding);

  const std::string means =
      by_host ? std::string(words.sync) : fmt::format("{} and {}", words.record, words.wait);
  finding.fix = add_between(means, *earlier.work, *later.work);
  if (!by_host) finding.fix += fmt::format(", or use one {}", words.queue);
  return finding;
}

}  // namespace

void Races::consider(End first, End second) {
  if (first.work->ticket > second.work->ticket) std::swap(first, second);
  if (second.work->spares_kernels && first.work->deed == Deed::kKernel) return;
  const Calls calls(first.work->origin(), second.work->origin());
  if (published_.contains(calls)) return;
  const std::optional<check::Range> bytes = check::first_common(first.use.span, second.use.span);
  if (!bytes || (first.use.atomic && second.use.atomic)) return;

  // The same one whichever end was the last to finish.
  const auto rank = [](const Race& race) {
    const auto line = [](const End& end) { return end.use.site ? end.use.site->line : 0; };
    return std::tuple(race.later.work->ticket, race.earlier.work->ticket, !race.earlier.use.writes,
                      !race.later.use.writes, line(race.earlier), line(race.later),
                      race.bytes.begin, race.bytes.end);
  };
  const Race race{first, second, *bytes};
  const auto [kept, is_new] = found_.emplace(calls, race);
  if (!is_new && rank(race) < rank(kept->second)) kept->second = race;
}

void Races::publish() {
  std::vector<report::Finding> findings;
  for (const auto& [calls, race] : std::exchange(found_, {})) {
    published_.insert(calls);
    findings.push_back(describe(race.earlier, race.later, race.bytes));
  }
  report::sort_by_place(findings);
  for (const report::Finding& finding : findings) report::publish(finding);
}

}  // namespace twinpu::runtime
