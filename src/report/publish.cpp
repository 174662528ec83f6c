// Where every finding of a process ends up: the log, the SARIF file and the exit status.

#include <array>
#include <atomic>
#include <mutex>
#include <set>

#include "twinpu/base/settings.h"
#include "twinpu/report/sarif.h"
#include "twinpu/report/source_line.h"
#include "twinpu/report/suppression.h"

namespace twinpu::report {
namespace {

// Of errors and of warnings each, so that warnings never crowd out an error.
constexpr unsigned kMostShown = 50;

std::atomic<bool> failed = false;

struct Published {
  std::mutex mutex;
  std::set<std::string> identities;
  std::array<unsigned, 2> counts{};
};

// A program with no findings leaves a log that says so.
__attribute__((constructor)) void start_log() {
  if (environment("TWINPU_REPORT")) sarif::open();
}

std::string origin(const isa::Site* site) {
  return site != nullptr ? printable(to_string(*site)) : "twinpu";
}

std::string quote(const isa::Site* site) {
  return site != nullptr ? SourceLine(*site).quote() : "";
}

// Findings of one kind at the same places are repeats, whatever their numbers.
std::string identity(const Finding& finding) {
  return fmt::format("{} {} {} {}", traits_of(finding.kind).name, finding.is_error(),
                     finding.site != nullptr ? to_string(*finding.site) : finding.message,
                     origin(finding.notes.empty() ? nullptr : finding.notes.front().site));
}

std::string text_of(const Finding& finding) {
  const std::string_view kind = traits_of(finding.kind).name;
  std::string text =
      fmt::format("{} [{}]{}", printable(finding.message), kind, quote(finding.site));
  for (const Note& note : finding.notes)
    text +=
        fmt::format("\n{}: note: {}{}", origin(note.site), printable(note.text), quote(note.site));
  if (is_marked_to_ignore(finding))
    text += "\ntwinpu: note: twinpu-ignore has no effect here, since nothing can go on after this";
  if (!finding.fix.empty()) text += "\nfix: " + printable(finding.fix);
  return text;
}

}  // namespace

void publish(const Finding& finding) {
  if (is_suppressed(finding)) return;
  if (finding.is_error()) failed = true;

  // Never destroyed: queues may still report while the process exits.
  static auto* const published = new Published;
  const std::lock_guard lock(published->mutex);
  unsigned& count = published->counts[finding.is_error() ? 1 : 0];
  if (count > kMostShown || !published->identities.insert(identity(finding)).second) return;
  const LogLevel level = finding.is_error() ? LogLevel::kError : LogLevel::kWarning;
  if (++count > kMostShown) {
    return log(level, fmt::format("there are more than {} {}; the rest are not shown", kMostShown,
                                  finding.is_error() ? "errors" : "warnings"));
  }
  log(level, text_of(finding), origin(finding.site));
  sarif::add(finding);
}

bool has_published_error() { return failed; }

}  // namespace twinpu::report
