#pragma once

// Strided sets of bytes, kept as descriptors.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "twinpu/isa/lanes.h"
#include "twinpu/isa/operand.h"

namespace twinpu::check {

inline std::uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

struct Range {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] std::uint64_t bytes() const { return end - begin; }
  [[nodiscard]] bool meets(Range other) const { return begin < other.end && other.begin < end; }
  // False for an empty one.
  [[nodiscard]] bool holds(Range other) const {
    return begin <= other.begin && other.end <= end && !other.empty();
  }
  [[nodiscard]] Range within(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  void cover(Range other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
};

// `count` runs of `bytes`, at rising addresses with gaps between them.
struct Span {
  std::uintptr_t begin = 0;
  std::uint64_t bytes = 0;
  std::uint64_t count = 1;
  std::uint64_t stride = 0;

  bool operator==(const Span&) const = default;
  [[nodiscard]] std::uintptr_t end() const { return begin + ((count - 1) * stride) + bytes; }
  [[nodiscard]] Range extent() const { return {begin, end()}; }
  [[nodiscard]] Range run(std::uint64_t index) const {
    return {begin + (index * stride), begin + (index * stride) + bytes};
  }

  // The first run that ends after the address. It may be past the last.
  [[nodiscard]] std::uint64_t run_after(std::uintptr_t address) const {
    if (address < begin + bytes) return 0;
    return count == 1 ? 1 : ((address - begin - bytes) / stride) + 1;
  }

  template <class Visitor>
  void for_each_run(Range window, const Visitor& visitor) const {
    for (std::uint64_t i = run_after(window.begin); i < count && run(i).begin < window.end; ++i)
      visitor(run(i).within(window));
  }

  enum class Merge : std::uint8_t { kApart, kGrown, kInside };

  // Grows by `next` if the result is a span. Runs of `longest` bytes or more only grow by touching.
  Merge merge(const Span& next, std::uint64_t longest = UINT64_MAX) {
    if (count > 1 || next.count > 1) return merge_strided(next);
    if (next.begin == begin + bytes || next.begin + next.bytes == begin) {
      begin = std::min(begin, next.begin);
      bytes += next.bytes;
      return Merge::kGrown;
    }
    if (next.begin >= begin && next.begin + next.bytes <= begin + bytes) return Merge::kInside;
    if (next.bytes != bytes || next.begin < begin + bytes || bytes >= longest) return Merge::kApart;
    stride = next.begin - begin;
    count = 2;
    return Merge::kGrown;
  }

 private:
  Merge merge_strided(const Span& next);
};

// The lowest run of bytes that both have.
std::optional<Range> first_common(const Span& a, const Span& b);

// Takes the repeats that a single span can express into it, and returns the others.
std::span<isa::Repeat> simplify(Span& run, std::span<isa::Repeat> repeats);

// Covers a run that is repeated at several levels. No count is 0.
template <class Visitor>
void for_each_span(Span run, std::span<isa::Repeat> repeats, const Visitor& visitor) {
  const auto repeat = [&](const auto& self, Span span, std::span<isa::Repeat> left) -> void {
    if (left.empty()) return visitor(span);
    for (std::uint64_t i = 0; i < left[0].count; ++i, span.begin += left[0].stride)
      self(self, span, left.subspan(1));
  };
  const std::span<isa::Repeat> others = simplify(run, repeats);
  repeat(repeat, run, others);
}

inline bool is_one_run(const isa::Region& region) {
  return region.inner.count == 1 && region.outer.count == 1;
}

template <class Visitor>
TWINPU_INLINE void for_each_span(const isa::Region& region, const Visitor& visitor) {
  const Span run{address_of(region.start.address), region.bytes};
  if (is_one_run(region)) return visitor(run);
  isa::Repeat repeats[] = {region.inner, region.outer};
  for_each_span(run, repeats, visitor);
}

}  // namespace twinpu::check
