#pragma once

// Sorting of records of a score and an index.

#include "twinpu_ascend/vector.h"

namespace AscendC {

constexpr int MRG_SORT_ELEMENT_LEN = 4;

template <class T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                 const LocalTensor<T>& third, const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1, src2, src3, src4;
};

struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t* lengths, bool stops, uint16_t lists, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops),
        validBit(lists),
        repeatTimes(repeats) {}

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;
};

}  // namespace AscendC

namespace twinpu::ascend {

template <class T>
void sort(const Pointer& dst, const Pointer& scores, const Pointer& indices, int32_t repeats) {
  require<T, kHalfAndFloat, kHalfAndFloat>();
  check_range("repeatTime", repeats, 0, 255);
  issue_vector(dst, Sort{type_of<T>(), static_cast<uint64_t>(repeats), dst, scores, indices});
}

inline void merge_once(Merge merge, bool stops) {
  const Pointer dst = merge.to;
  // How much it writes depends on the data, so a first pass only counts.
  if (stops) {
    uint16_t* const taken = vector_registers().merged;
    issue_vector(dst,
                 Merge{merge.type,
                       {},
                       {merge.from[0], merge.from[1], merge.from[2], merge.from[3]},
                       {merge.lengths[0], merge.lengths[1], merge.lengths[2], merge.lengths[3]},
                       taken});
    await_registers();
    for (int i = 0; i < Merge::kLists; ++i) merge.lengths[i] = taken[i];
  }
  issue_vector(dst, merge);
  for (int i = 0; i < Merge::kLists; ++i) {
    if (merge.lengths[i] > 0 &&
        Pass{dst.address, merge.total() * kRecordBytes, merge.from[i].address,
             uint64_t{merge.lengths[i]} * kRecordBytes}
            .overlaps())
      twinpu_error(Kind::kOverlap,
                   "is given a dst that overlaps a source\ngive dst a buffer of its own");
  }
}

template <class T>
void merge(const Pointer& dst, const Pointer (&lists)[Merge::kLists],
           const AscendC::MrgSort4Info& info) {
  require<T, kHalfAndFloat, kHalfAndFloat>();
  if (info.validBit != 3 && info.validBit != 7 && info.validBit != 15)
    twinpu_fault("is given validBit = %u, which is not 3, 7 or 15", info.validBit);
  check_range("repeatTimes", info.repeatTimes, 0, 255);
  Merge step{type_of<T>(), dst};
  bool can_repeat = !info.ifExhaustedSuspension && info.validBit == 15;
  for (int i = 0; (info.validBit >> i & 1) != 0; ++i) {
    check_range("a length", info.elementLengths[i], 0, 4095);
    step.from[i] = lists[i];
    step.lengths[i] = info.elementLengths[i];
    can_repeat &= step.lengths[i] == step.lengths[0] &&
                  lists[i].address == lists[0].at(int64_t{i} * step.lengths[0] * kRecordBytes);
  }
  if (info.repeatTimes > 1 && !can_repeat)
    twinpu_fault(
        "can repeat only over four lists of one length that follow each other, and without "
        "stopping early");
  for (uint32_t repeat = 0; repeat < info.repeatTimes; ++repeat) {
    merge_once(step, info.ifExhaustedSuspension);
    const auto bytes = static_cast<int64_t>(step.total() * kRecordBytes);
    step.to = step.to + bytes;
    for (Pointer& list : step.from) list = list + bytes;
  }
}

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Sorting")
TWINPU_API(Sort32 MrgSort, "V", kHalfAndFloat, kHalfAndFloat)
template <class T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
            const LocalTensor<uint32_t>& src1, int32_t repeatTime) {
  using namespace twinpu::ascend;
  sort<PrimT<T>>(pointer(dst), pointer(src0), pointer(src1), repeatTime);
}

template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
  using namespace twinpu::ascend;
  merge<PrimT<T>>(pointer(dst),
                  {pointer(src.src1, kRecordBytes), pointer(src.src2, kRecordBytes),
                   pointer(src.src3, kRecordBytes), pointer(src.src4, kRecordBytes)},
                  params);
}

TWINPU_API(GetMrgSortResult, "S", kYes, kYes)
inline void GetMrgSortResult(uint16_t& mrgSortList1, uint16_t& mrgSortList2, uint16_t& mrgSortList3,
                             uint16_t& mrgSortList4) {
  const uint16_t* const taken = twinpu::ascend::vector_registers().merged;
  mrgSortList1 = taken[0];
  mrgSortList2 = taken[1];
  mrgSortList3 = taken[2];
  mrgSortList4 = taken[3];
}

#define TWINPU_ONLY_OLDER_CHIPS(name)                     \
  template <class... Arguments>                           \
  void name(const Arguments&... /*arguments*/) {          \
    twinpu::ascend::require<sizeof...(Arguments) == 0>(); \
  }                                                       \
  TWINPU_API(name, "V", 0, 0)
TWINPU_ONLY_OLDER_CHIPS(ProposalConcat)
TWINPU_ONLY_OLDER_CHIPS(ProposalExtract)
TWINPU_ONLY_OLDER_CHIPS(RpSort16)
TWINPU_ONLY_OLDER_CHIPS(MrgSort4)
TWINPU_ONLY_OLDER_CHIPS(VectorPadding)

#undef TWINPU_ONLY_OLDER_CHIPS

}  // namespace AscendC
