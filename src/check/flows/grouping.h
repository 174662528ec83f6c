#pragma once

// How unset bytes flow through instructions that work on groups of neighbours.

#include "twinpu/check/flows/folding.h"

namespace twinpu::check::flows {

inline void follow(const isa::FoldGroups& fold, Flow& flow) {
  flow.use(fold.from.start);
  isa::for_each_row(fold.shape, [&](const isa::Row& row) {
    const std::uint64_t lane = (row.inner * fold.shape.count) + row.first;
    const isa::Row step{fold.group == 0 ? 0 : row.outer, 0, 0, 1};
    flow.unset_in(row.in(fold.from, fold.type), row.count, size_of(fold.type),
                  [&](std::uint64_t first, std::uint64_t end) {
                    first = fold.group == 0 ? 0 : (lane + first) / fold.group;
                    end = fold.group == 0 ? 1 : ceil_div(lane + end, fold.group);
                    if (fold.to.in_memory())
                      flow.taint(step.in(fold.to, fold.to_type), first, end, size_of(fold.to_type));
                    if (fold.index.in_memory())
                      flow.taint(step.in(fold.index, fold.type), 0, 1, fold.index_bytes);
                  });
  });
}

// Numbers are often left unset when only the scores matter, so a record's halves are kept apart.
inline void taint_records(Flow& flow, const isa::Pointer& to, std::uint64_t first,
                          std::uint64_t end, bool only_numbers) {
  if (!only_numbers) return flow.taint(to.at(), first, end, isa::kRecordBytes);
  for (; first < end; ++first)
    flow.taint(to.at(), (2 * first) + 1, (2 * first) + 2, isa::kRecordBytes / 2);
}

inline void follow(const isa::Sort& sort, Flow& flow) {
  constexpr std::uint64_t kLength = isa::Sort::kLength;
  for (const bool of_numbers : {false, true}) {
    const isa::Pointer& from = of_numbers ? sort.numbers : sort.scores;
    const std::uint64_t size = of_numbers ? sizeof(std::uint32_t) : size_of(sort.type);
    flow.use(from);
    flow.unset_in(from.at(), sort.groups, kLength * size,
                  [&](std::uint64_t first, std::uint64_t end) {
                    taint_records(flow, sort.to, first * kLength, end * kLength, of_numbers);
                  });
  }
}

inline void follow(const isa::Merge& merge, Flow& flow) {
  if (merge.to.space == isa::Space::kRegister) return;
  bool has_numbers = true;
  bool has_scores = true;
  for (int i = 0; i < isa::Merge::kLists; ++i) {
    flow.use(merge.from[i]);
    flow.unset_in(merge.from[i].at(), 2ULL * merge.lengths[i], isa::kRecordBytes / 2,
                  [&](std::uint64_t first, std::uint64_t end) {
                    has_numbers = false;
                    has_scores &= first % 2 != 0 && end == first + 1;
                  });
  }
  if (!has_numbers) taint_records(flow, merge.to, 0, merge.total(), has_scores);
}

inline void follow(const isa::Ramp& /*ramp*/, Flow& /*flow*/) {}  // it reads nothing

}  // namespace twinpu::check::flows
