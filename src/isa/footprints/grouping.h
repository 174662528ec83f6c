#pragma once

// The accesses and work of instructions that work on groups of neighbours.

#include "twinpu/isa/footprints/accesses.h"

namespace twinpu::isa::footprints {

inline void list(const FoldGroups& fold, Accesses accesses) {
  const Shape results = fold.results();
  accesses.add(fold.from, fold.type, fold.shape, kRead);
  accesses.add(fold.to, fold.to_type, results, kWrite);
  if (fold.index.in_memory())
    accesses.add(fold.index, unsigned_of(fold.index_bytes), results, kWrite);
}

inline std::uint64_t work_of(const FoldGroups& fold) { return work_of(fold.shape); }

inline std::uint64_t work_of(const Sort& sort) { return product(sort.groups, Sort::kLength); }

inline void list(const Sort& sort, Accesses accesses) {
  accesses.add({sort.scores, product(work_of(sort), size_of(sort.type))}, kRead);
  accesses.add({sort.numbers, product(work_of(sort), sizeof(std::uint32_t))}, kRead);
  accesses.add({sort.to, product(work_of(sort), kRecordBytes)}, kWrite);
}

inline void list(const Merge& merge, Accesses accesses) {
  for (int i = 0; i < Merge::kLists; ++i)
    accesses.add({merge.from[i], product(merge.lengths[i], kRecordBytes)}, kRead);
  accesses.add({merge.to, merge.total() * kRecordBytes}, kWrite);
}

inline std::uint64_t work_of(const Merge& merge) { return merge.total(); }

inline void list(const Ramp& ramp, Accesses accesses) {
  accesses.add(ramp.to, ramp.type, ramp.shape, kWrite);
}

inline std::uint64_t work_of(const Ramp& ramp) { return work_of(ramp.shape); }

}  // namespace twinpu::isa::footprints
