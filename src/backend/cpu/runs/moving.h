#pragma once

// Executes instructions that move elements or update them in place.

#include <cstring>
#include <vector>
#include "twinpu/backend/cpu/simd/moving.h"

namespace twinpu::backend::runs {

inline void run(const isa::Copy& copy) {
  if (copy.to.inner.count * copy.to.outer.count != 1) return simd::run(copy);
  std::memmove(copy.to.start.at(), copy.from.start.at(), copy.to.bytes);
}

// A matrix may be turned in place if its rows have no gaps.
inline void run(const isa::Transpose& transpose) {
  const isa::Region from = isa::joined(transpose.from);
  if (transpose.to.start.address != from.start.address || from.inner.count * from.outer.count != 1)
    return simd::run(transpose);
  thread_local std::vector<char> rows;
  rows.assign(from.start.at(), from.start.at() + from.bytes);
  isa::Transpose aside = transpose;
  aside.from.start.address = rows.data();
  simd::run(aside);
}

inline void run(const isa::Reverse& reverse) { simd::run(reverse); }
inline void run(const isa::PickedCopy& copy) { simd::run(copy); }
inline void run(const isa::Repack& repack) { simd::run(repack); }
inline void run(const isa::Headroom& headroom) { simd::run(headroom); }
inline void run(const isa::Randomize& randomize) { simd::run(randomize); }

inline void run(const isa::Tally& tally) {
  using enum isa::Tally::Of;
  const isa::Survey survey = simd::survey({tally.count, tally.from});
  const std::uint32_t result = tally.of == kCount   ? survey.count
                               : survey.count == 0  ? UINT32_MAX
                               : tally.of == kFirst ? survey.first
                                                    : survey.last;
  isa::store(tally.to.at(), result);
}

void run(const isa::Atomic& atomic);

}  // namespace twinpu::backend::runs
