#pragma once

// Stops the kernel before it uses memory that is freed or of the wrong kind, is misaligned, or
// leaves its buffer.
//
// An operand's buffer is the one that its tensor came from or, for a plain pointer, the one nearest
// to it. So this misses a pointer that is off by enough to land inside another buffer, which is
// over eight times its own size away.

#include "twinpu/check/span.h"
#include "twinpu/machine/core.h"

namespace twinpu::check {

inline bool is_aligned(const isa::Pointer& pointer) {
  return (address_of(pointer.address) & (pointer.alignment - 1U)) == 0;
}

std::optional<report::Finding> find_bad_access(const isa::Access& access,
                                               const machine::Buffer* buffer,
                                               const machine::Core& core, const isa::Site* site);

// Throws what find_bad_access finds, or returns false if that is suppressed.
bool examine_bounds(const isa::Access& access, const machine::Buffer* buffer,
                    const machine::Core& core, const isa::Site* site);

// The same, settling nearly every access in a few comparisons.
TWINPU_INLINE bool check_bounds(const isa::Access& access, const machine::Buffer* buffer,
                                const machine::Core& core, const isa::Site* site) {
  const isa::Region& region = access.region;
  if (buffer != nullptr && buffer->space == region.start.space && !buffer->freed &&
      is_aligned(region.start) && is_one_run(region)) {
    const std::uint64_t offset = region.start.at() - buffer->begin;
    if (offset <= buffer->bytes && region.bytes <= buffer->bytes - offset) return true;
  }
  return examine_bounds(access, buffer, core, site);
}

// The bytes of a repeated run that are furthest out, counted from the start of a buffer.
struct Extent {
  using Wide = __int128;  // users' counts and strides can be anything

  Extent(const machine::Buffer& buffer, const void* start, std::uint64_t bytes)
      : begin(static_cast<const char*>(start) - buffer.begin), end(begin + bytes) {}

  void repeat(const isa::Repeat& repeat) {
    constexpr Wide kFar = Wide{1} << 100;
    const Wide reach = std::clamp(Wide{repeat.count - 1} * repeat.stride, -kFar, kFar);
    (reach < 0 ? begin : end) += reach;
  }

  [[nodiscard]] bool fits(std::uint64_t bytes) const { return begin >= 0 && end <= bytes; }

  Wide begin;
  Wide end;
};

}  // namespace twinpu::check
