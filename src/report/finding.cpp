#include "twinpu/report/finding.h"

#include <algorithm>
#include <atomic>
#include <tuple>

#include "twinpu/base/log.h"

namespace twinpu::report {
namespace {

std::atomic<bool> failed = false;

}  // namespace

void publish(const Finding& finding) {
  const KindTraits& traits = traits_of(finding.kind);
  if (finding.is_error()) failed = true;
  std::string text = fmt::format("{} [{}]", finding.message, traits.name);
  for (const Note& note : finding.notes)
    text += fmt::format("\n{}: note: {}", note.site != nullptr ? to_string(*note.site) : "twinpu",
                        note.text);
  if (!finding.fix.empty()) text += "\nfix: " + finding.fix;
  log(finding.is_error() ? LogLevel::kError : LogLevel::kWarning, text,
      finding.site != nullptr ? to_string(*finding.site) : "twinpu");
}

bool is_suppressed(const Finding& /*finding*/) { return false; }

bool has_published_error() { return failed; }

void sort_by_place(std::span<Finding> findings) {
  const auto place = [](const isa::Site* site) {
    return site != nullptr ? std::tuple(std::string_view(site->file), site->line, site->column)
                           : std::tuple<std::string_view, uint64_t, uint64_t>();
  };
  std::ranges::sort(findings, {}, [&](const Finding& finding) {
    return std::tuple(place(finding.site), finding.kind,
                      place(finding.notes.empty() ? nullptr : finding.notes.front().site),
                      std::string_view(finding.message));
  });
}

std::string to_string(const isa::Site& site) {
  return site.column == 0 ? fmt::format("{}:{}", site.file, site.line)
                          : fmt::format("{}:{}:{}", site.file, site.line, site.column);
}

}  // namespace twinpu::report
