// A masked store is checked as one store for each run of its active lanes.

#include <algorithm>
#include <bit>

#include "twinpu/isa/probe.h"

namespace {

constexpr uint64_t kParts = 64;

// The first lane from `lane` on whose bit is as wanted, or `lanes`.
uint64_t find(const uint64_t* active, uint64_t lane, uint64_t lanes, bool wanted) {
  for (; lane < lanes; lane += kParts - (lane % kParts)) {
    const uint64_t rest =
        (wanted ? active[lane / kParts] : ~active[lane / kParts]) >> (lane % kParts);
    if (rest != 0) return std::min(lanes, lane + std::countr_zero(rest));
  }
  return lanes;
}

}  // namespace

extern "C" void twinpu_access_lanes(const twinpu::isa::InlineAccess* access,
                                    const twinpu::isa::InlineAccess* any_lane, const void* base,
                                    const void* address, uint64_t bytes, uint64_t unset,
                                    const uint64_t* active, uint64_t lanes) {
  if (find(active, 0, lanes, false) == lanes) {
    twinpu_access(access, base, address, bytes, unset);
    return;
  }
  const uint64_t width = bytes / lanes;
  if (reinterpret_cast<uintptr_t>(address) % access->alignment != 0)
    twinpu_access(access, base, address, width, 0);

  const auto is_unset = [&](uint64_t lane) { return (unset >> (lane * kParts / lanes)) & 1; };
  for (uint64_t begin = find(active, 0, lanes, true); begin < lanes;) {
    const uint64_t end = find(active, begin, lanes, false);
    for (uint64_t from = begin; from < end;) {
      uint64_t to = unset == 0 ? end : from + 1;
      while (to < end && is_unset(to) == is_unset(from)) ++to;
      twinpu_access(any_lane, base, static_cast<const char*>(address) + (from * width),
                    (to - from) * width, -is_unset(from));
      from = to;
    }
    begin = find(active, end, lanes, true);
  }
}
