#pragma once

// Reductions of a tensor to dst[0], which the index of an extreme may follow.

#include "twinpu_ascend/vector.h"

namespace twinpu::ascend {

// The bytes of sharedTmpBuffer that the manual asks for.
template <class T>
uint64_t scratch_bytes(Fold fold, uint64_t count, bool with_index) {
  const uint64_t bytes = count * sizeof(T);
  const uint64_t repeats = bytes / kRepeat;
  if (fold == Fold::kPairwiseSum)
    return kIs3510 && bytes > 1024 ? whole_blocks(repeats * sizeof(T)) : 0;
  if constexpr (kIs3510) return 0;
  // Each round leaves a value and an index for each repeat of the round before.
  constexpr uint64_t kPair = 2 * sizeof(T);
  uint64_t round = repeats * kPair;
  uint64_t total = whole_blocks(round);
  while (with_index && round > kPair) {
    round = (round + kRepeat - 1) / kRepeat * kPair;
    total += whole_blocks(round);
  }
  return total;
}

template <class T, TypeSet kIntegersOn3510>
void reduce(Fold fold, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
            const AscendC::LocalTensor<T>& scratch, int32_t count, bool with_index) {
  if constexpr (kIs3510 && contains<T>(kIntegersOn3510))
    twinpu_reject("of integers is not supported by twinpu");
  require<T, kHalfAndFloat, kHalfAndFloat | kIntegersOn3510>();
  check_range("count", count, 0, INT32_MAX);
  const uint8_t index_bytes = with_index ? sizeof(T) : 0;
  const Pointer result = dst.twinpu_view().pointer(sizeof(T) + index_bytes);
  // dav-2201 adds up the repeats' sums one after another, and dav-3510 as a tree.
  issue(Pipe::kVector, Reduce{fold,
                              type_of<T>(),
                              index_bytes,
                              kIs3510 ? 0 : kRepeat / sizeof(T),
                              static_cast<uint64_t>(count),
                              count > 0 ? 1U : 0U,
                              {result},
                              {pointer(src)}});

  // The card overwrites its working space, in which the result may lie.
  Pointer start = pointer(scratch);
  auto bytes = static_cast<int64_t>(scratch_bytes<T>(fold, count, with_index));
  if (const int64_t kept = result.at(result.alignment) - start.at(); kept > 0 && kept <= bytes) {
    start = scratch.twinpu_view().pointer(1) + kept;
    bytes -= kept;
  }
  if (bytes > 0) {
    issue(Pipe::kVector, Fence{only(Pipe::kVector), only(Pipe::kVector)});
    issue(
        Pipe::kVector,
        Map{kOpId<op::Move>, type_of<T>(), false, {bytes / sizeof(T)}, {start}, {kGarbage}, true});
  }
}

}  // namespace twinpu::ascend

namespace AscendC {

template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<T>& sharedTmpBuffer, int32_t count) {
  using namespace twinpu::ascend;
  require_own_mask<isSetMask || kIs3510>();
  reduce<T, kLongs | kTypes<int32_t, uint32_t>>(Fold::kPairwiseSum, dst, src, sharedTmpBuffer,
                                                count, false);
}

template <class T>
void ReduceMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<T>& sharedTmpBuffer, int32_t count, bool calIndex = false) {
  using namespace twinpu::ascend;
  reduce<T, kIntegerTypes & ~kBytes>(Fold::kMax, dst, src, sharedTmpBuffer, count, calIndex);
}

template <class T>
void ReduceMin(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<T>& sharedTmpBuffer, int32_t count, bool calIndex = false) {
  using namespace twinpu::ascend;
  reduce<T, kIntegerTypes & ~kBytes>(Fold::kMin, dst, src, sharedTmpBuffer, count, calIndex);
}

#define TWINPU_NO_MASK_FORM(name)                                                \
  template <class T>                                                             \
  TWINPU_UNSUPPORTED("the mask form")                                            \
  void name(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&, \
            twinpu::ascend::Mask, int32_t, int32_t, bool = false);
TWINPU_NO_MASK_FORM(ReduceSum)
TWINPU_NO_MASK_FORM(ReduceMax)
TWINPU_NO_MASK_FORM(ReduceMin)
#undef TWINPU_NO_MASK_FORM

}  // namespace AscendC
