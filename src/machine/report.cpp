#include "twinpu/machine/report.h"

#include <fmt/format.h>

#include <algorithm>

namespace twinpu::machine {

report::Finding describe(const Launch& launch, report::Finding finding, std::string_view cores) {
  const bool has_callee = finding.site != nullptr && *finding.site->callee != '\0';
  finding.message = fmt::format("{}{}{} (kernel {}, {})", has_callee ? finding.site->callee : "",
                                has_callee ? " " : "", finding.message, launch.kernel.name, cores);
  return finding;
}

void Report::add_printed(Place place, std::string text) {
  if (text.empty()) return;
  const std::lock_guard lock(mutex_);
  printed_.emplace(place, std::move(text));
}

void Report::add_finding(Place place, report::Finding finding) {
  fold(findings_, place, std::move(finding));
}

void Report::add_fault(Place place, report::Finding fault) {
  const std::lock_guard lock(mutex_);
  faults_.emplace(place, std::move(fault));
}

void Report::add_deadlock(Place place, report::Finding obstacle) {
  fold(obstacles_, place, std::move(obstacle));
}

void Report::fold(Folds& folds, Place place, report::Finding finding) {
  const std::lock_guard lock(mutex_);
  Fold& same = folds[{finding.kind, finding.site,
                      finding.notes.empty() ? nullptr : finding.notes.front().site}];
  if (same.places.empty() || place < *same.places.begin()) same.finding = std::move(finding);
  same.places.insert(place);
}

Outcome Report::outcome(const Launch& launch) {
  const std::lock_guard lock(mutex_);
  Outcome outcome{.stopped = !faults_.empty() || !obstacles_.empty()};
  for (const auto& [place, text] : printed_) outcome.printed += text;

  const auto add = [&](const Folds& folds) {
    const std::size_t start = outcome.findings.size();
    for (const auto& [key, same] : folds) {
      std::string cores = launch.naming.name(*same.places.begin());
      // How many cores got as far before a fault depends on the schedule.
      if (same.places.size() > 1 && faults_.empty())
        cores += fmt::format(" and {} more", same.places.size() - 1);
      outcome.findings.push_back(describe(launch, same.finding, cores));
    }
    report::sort_by_place(std::span(outcome.findings).subspan(start));
  };
  add(findings_);
  if (!faults_.empty()) {
    const auto& [place, fault] = *faults_.begin();
    outcome.findings.push_back(describe(launch, fault, launch.naming.name(place)));
  }
  add(obstacles_);
  for (Observer* observer : launch.observers) observer->on_launch_end(launch, outcome);
  return outcome;
}

}  // namespace twinpu::machine
