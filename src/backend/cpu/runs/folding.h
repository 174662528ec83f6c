#pragma once

// Executes instructions that fold many elements into each result.

#include "twinpu/backend/cpu/runs/lanewise.h"
#include "twinpu/backend/cpu/simd/folding.h"

namespace twinpu::backend::runs {

inline void run(const isa::Reduce& reduce) {
  simd::run(reduce);
  for (std::uint64_t row = 0; reduce.finite && row < reduce.rows; ++row) {
    saturate(reduce.to.start.at(static_cast<std::int64_t>(row) * reduce.to.inner_stride),
             reduce.type, 1);
  }
  if (reduce.kept != nullptr)
    std::memcpy(reduce.kept, reduce.to.start.address, size_of(reduce.type));
}

inline void run(const isa::Pool& pool) {
  simd::run(pool);
  if (pool.finite)
    saturate(pool.to.at(), pool.type, pool.window.positions() * pool.window.channels);
}

inline void run(const isa::Unpool& unpool) { simd::run(unpool); }
inline void run(const isa::Prune& prune) { simd::run(prune); }
inline void run(const isa::Histogram& histogram) { simd::run(histogram); }

inline void run(const isa::FoldGroups& fold) { simd::run(fold); }
inline void run(const isa::Sort& sort) { simd::run(sort); }
inline void run(const isa::Merge& merge) { simd::run(merge); }
inline void run(const isa::Ramp& ramp) { simd::run(ramp); }

inline void run(const isa::Convolve& convolve) {
  simd::run(convolve);
  if (convolve.finite) {
    saturate(convolve.to.at(), convolve.to_type,
             convolve.window.positions() * convolve.filter.outputs);
  }
}

}  // namespace twinpu::backend::runs
