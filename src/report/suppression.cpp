#include "twinpu/report/suppression.h"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <mutex>
#include <set>

#include "twinpu/base/log.h"
#include "twinpu/report/source_line.h"

namespace twinpu::report {
namespace {

constexpr std::string_view kMarker = "twinpu-ignore";

// The list ends at the first name that no comma follows, so a reason may come after it.
std::vector<std::string> ignored_names(std::string_view line) {
  const std::size_t marker = line.find(kMarker, std::min(line.find("//"), line.find("/*")));
  if (marker == std::string_view::npos) return {};
  std::vector<std::string> names;
  std::vector<std::string> pieces;
  boost::split(pieces, line.substr(marker + kMarker.size()), boost::is_any_of(","));
  for (std::string& piece : pieces) {
    boost::trim_if(piece, boost::is_any_of(": \t"));
    const std::size_t end = piece.find_first_of(" \t*.;:(");
    names.push_back(piece.substr(0, end));
    if (end != std::string::npos) break;
  }
  return names;
}

void warn_of_unknown(const isa::Site& site, const std::string& name) {
  // Never destroyed: queues may still report while the process exits.
  static auto* const warned = new std::set<std::pair<std::string, std::string>>;
  static std::mutex mutex;
  const std::string place = printable(fmt::format("{}:{}", site.file, site.line));
  const std::lock_guard lock(mutex);
  if (!warned->emplace(place, name).second) return;
  log(LogLevel::kWarning,
      name.empty()
          ? fmt::format("{} needs a kind of finding after it", kMarker)
          : fmt::format("{} names '{}', which is not a kind of finding", kMarker, printable(name)),
      place);
}

bool ignores(const isa::Site* site, Kind kind) {
  if (site == nullptr) return false;
  const std::vector<std::string> names = ignored_names(SourceLine(*site).bytes());
  for (const std::string& name : names) {
    if (std::ranges::count(all_kinds(), name, &KindTraits::name) == 0) warn_of_unknown(*site, name);
  }
  return std::ranges::count(names, traits_of(kind).name) > 0;
}

}  // namespace

bool is_marked_to_ignore(const Finding& finding) {
  return ignores(finding.site, finding.kind) ||
         std::ranges::any_of(finding.notes,
                             [&](const Note& note) { return ignores(note.site, finding.kind); });
}

bool is_suppressed(const Finding& finding) {
  // These are made after the launch has ended, and so are never thrown.
  const bool stops = finding.stops || finding.kind == Kind::kDeadlock ||
                     finding.kind == Kind::kDivergentBarrier || finding.kind == Kind::kTimeout;
  return is_marked_to_ignore(finding) && !stops;
}

}  // namespace twinpu::report
