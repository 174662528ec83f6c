#include "twinpu/report/finding.h"

#include <algorithm>
#include <tuple>

namespace twinpu::report {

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
