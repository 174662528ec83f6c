#pragma once

// Reductions: of pairs, blocks, repeats and whole tensors.

#include "twinpu_ascend/vector.h"

namespace AscendC {

enum class ReduceOrder : uint8_t {
  ORDER_VALUE_INDEX,
  ORDER_INDEX_VALUE,
  ORDER_ONLY_VALUE,
  ORDER_ONLY_INDEX
};

}  // namespace AscendC

namespace twinpu::ascend {

using AscendC::ReduceOrder;

constexpr Fold fold_of(AscendC::ReduceType type) {
  return type == AscendC::ReduceType::SUM   ? Fold::kPairwiseSum
         : type == AscendC::ReduceType::MAX ? Fold::kMax
                                            : Fold::kMin;
}

inline bool sums_saturate() { return control().get(Control::kFloatsOverflow) == 0; }

// Folds each kGroup elements. `dst_stride` counts the results of one repeat.
template <Fold kFold, class To, class T, uint32_t kGroup, class Work>
void reduce_groups(const Work& work, Pointer dst, int64_t dst_stride, const Operand& src,
                   ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE) {
  constexpr uint32_t kResults = kRepeat / sizeof(T) / kGroup;
  constexpr bool kWidens = kFold == Fold::kPairwiseSum && kResults == 1 && contains<T>(kShorts);
  require<T, kHalfAndFloat, kResults == 1 ? kArithmetic | kShorts | kInts : kHalfAndFloat>();
  require<kWidens ? sizeof(To) == 4 && __is_integral(To) && __is_signed(To) == __is_signed(T)
                  : __is_same(To, T)>();
  if constexpr (__is_same(Work, Repeated)) check_range("repeatTime", work.repeats, 0, 255);
  check_range("dstRepStride", dst_stride, 0, UINT16_MAX);
  if (kFold == Fold::kPairwiseSum) order = ReduceOrder::ORDER_ONLY_VALUE;
  const bool has_value = order != ReduceOrder::ORDER_ONLY_INDEX;
  const uint8_t index_bytes = order == ReduceOrder::ORDER_ONLY_VALUE ? 0
                              : has_value                            ? sizeof(T)
                                                                     : 4;
  const int64_t unit = kResults * ((has_value ? sizeof(To) : 0) + index_bytes);
  dst.alignment = unit < kBlock ? unit : kBlock;
  const auto field = [&](bool is_second) {
    return Operand{{dst.at(is_second ? sizeof(T) : 0), dst.space,
                    is_second ? uint16_t{1} : dst.alignment, dst.buffer},
                   0,
                   dst_stride * unit};
  };
  const Operand value = has_value ? field(order == ReduceOrder::ORDER_INDEX_VALUE) : Operand{};
  const Operand index =
      index_bytes > 0 ? field(order == ReduceOrder::ORDER_VALUE_INDEX) : Operand{};
  const auto fold = [&](Shape shape, uint64_t done) {
    if (shape.count * shape.outer == 0 || (shape.masked && (shape.mask[0] | shape.mask[1]) == 0))
      return;
    if (src.inner_stride == kBlock)
      shape = {
          shape.count * shape.inner, 1, shape.outer, shape.masked, {shape.mask[0], shape.mask[1]}};
    issue_vector(dst,
                 FoldGroups{kFold, type_of<To>(), type_of<T>(), kGroup, shape, after(value, done),
                            after(index, done), after(src, done), index_bytes,
                            kIs3510 && !vector_registers().counts, sums_saturate(),
                            !kIs3510 && kFold != Fold::kPairwiseSum && kResults == 1
                                ? &vector_registers().extreme
                                : nullptr});
  };
  if constexpr (__is_same(Work, Counted)) {
    constexpr uint64_t kLanes = kRepeat / sizeof(T);
    fold({kLanes, 1, work.count / kLanes}, 0);
    fold({work.count % kLanes}, work.count / kLanes);
  } else {
    for_each_part(work, sizeof(T), fold);
  }
}

// The bytes of sharedTmpBuffer that the manual asks for.
template <class T, class Work>
uint64_t scratch_bytes(Fold fold, uint64_t repeats, bool with_index) {
  if (fold == Fold::kPairwiseSum) {
    const bool is_tree = !__is_same(Work, Counted) || (kIs3510 && repeats > 4 && sizeof(T) < 8);
    return is_tree ? whole_blocks(repeats * sizeof(T)) : 0;
  }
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

// Into dst[0], which the index of an extreme may follow.
template <Fold kFold, class T, class Work>
void reduce(const Work& work, const View& dst, const Operand& src, const View& scratch,
            bool with_index) {
  constexpr TypeSet kIntegers = kInts | kLongs | (kFold == Fold::kPairwiseSum ? 0 : kShorts);
  require<T, kHalfAndFloat, (kHalfAndFloat | kIntegers) & ~kOnlyCounted<Work>>();
  const uint8_t index_bytes = with_index ? sizeof(T) : 0;
  const Pointer result = dst.pointer(sizeof(T) + index_bytes);
  VectorRegisters& registers = vector_registers();
  Shape shape;
  for_each_part(work, sizeof(T), [&](const Shape& part, uint64_t /*done*/) { shape = part; });
  if (registers.counts && (!__is_same(Work, Counted) || shape.inner > 1)) {
    if (src.outer_stride != kRepeat)
      twinpu_stop(
          Kind::kUnsupported,
          "in the counter mode with a srcRepStride other than 8 is not supported by twinpu");
    shape = {static_cast<uint32_t>(~registers.masked_off[0])};
  }
  const uint64_t count = shape.count * shape.inner * shape.outer;
  if (count == 0) return;
  shape = join_rows(shape, Side{src, sizeof(T)});
  if (__is_same(Work, Counted) && !__is_integral(T) && !shape.masked && !sums_saturate()) {
    // dav-2201 adds up the repeats' sums one after another, and dav-3510 as a tree.
    issue_vector(result, Reduce{kFold,
                                type_of<T>(),
                                index_bytes,
                                kIs3510 ? 0 : kRepeat / sizeof(T),
                                count,
                                1,
                                {result},
                                src,
                                false,
                                false,
                                kFold == Fold::kPairwiseSum ? &registers.total.bits
                                                            : &registers.extreme.bits});
  } else {
    issue_vector(result,
                 FoldGroups{kFold,
                            type_of<T>(),
                            type_of<T>(),
                            0,
                            shape,
                            {result},
                            with_index ? Operand{dst.pointer(1) + sizeof(T)} : Operand{},
                            src,
                            index_bytes,
                            true,
                            sums_saturate(),
                            kFold == Fold::kPairwiseSum ? &registers.total : &registers.extreme});
  }

  // The result may lie in the working space.
  Pointer start = scratch.pointer();
  auto bytes =
      static_cast<int64_t>(scratch_bytes<T, Work>(kFold, count * sizeof(T) / kRepeat, with_index));
  if (const int64_t kept = result.at(result.alignment) - start.at(); kept > 0 && kept <= bytes) {
    start = scratch.pointer(1) + kept;
    bytes -= kept;
  }
  spoil(start, bytes);
}

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Reductions")
TWINPU_API(ReduceSum, "V", kHalfAndFloat, kHalfAndFloat | kInts | kLongs)
template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<T>& sharedTmpBuffer, int32_t count) {
  using namespace twinpu::ascend;
  reduce<Fold::kPairwiseSum, PrimT<T>>(counted<isSetMask>(count), dst.twinpu_view(), strided(src),
                                       sharedTmpBuffer.twinpu_view(), false);
}

template <class T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<T>& sharedTmpBuffer, twinpu::ascend::Mask mask, int32_t repeatTime,
               int32_t srcRepStride) {
  using namespace twinpu::ascend;
  reduce<Fold::kPairwiseSum, PrimT<T>>(repeated(mask, repeatTime), dst.twinpu_view(),
                                       strided(src, 1, srcRepStride), sharedTmpBuffer.twinpu_view(),
                                       false);
}

#define TWINPU_REDUCE(name, fold)                                                                 \
  template <class T>                                                                              \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                 \
            const LocalTensor<T>& sharedTmpBuffer, int32_t count, bool calIndex = false) {        \
    using namespace twinpu::ascend;                                                               \
    reduce<Fold::fold, PrimT<T>>(counted(count), dst.twinpu_view(), strided(src),                 \
                                 sharedTmpBuffer.twinpu_view(), calIndex);                        \
  }                                                                                               \
  template <class T>                                                                              \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                 \
            const LocalTensor<T>& sharedTmpBuffer, twinpu::ascend::Mask mask, int32_t repeatTime, \
            int32_t srcRepStride, bool calIndex = false) {                                        \
    using namespace twinpu::ascend;                                                               \
    reduce<Fold::fold, PrimT<T>>(repeated(mask, repeatTime), dst.twinpu_view(),                   \
                                 strided(src, 1, srcRepStride), sharedTmpBuffer.twinpu_view(),    \
                                 calIndex);                                                       \
  }                                                                                               \
  TWINPU_API(name, "V", kHalfAndFloat, kHalfAndFloat | (kIntegerTypes & ~kBytes))
TWINPU_REDUCE(ReduceMax, kMax)
TWINPU_REDUCE(ReduceMin, kMin)

TWINPU_API(ReducePairElem ReduceDataBlock, "V", kHalfAndFloat, kHalfAndFloat)
template <ReduceType reduceType, class T, class U = T, bool isSetMask = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, twinpu::ascend::Mask mask,
                    int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride,
                    int32_t srcRepStride) {
  using namespace twinpu::ascend;
  require<reduceType == ReduceType::SUM>();
  reduce_groups<fold_of(reduceType), PrimT<T>, PrimT<U>, 2>(
      repeated<isSetMask>(mask, repeatTime), pointer(dst), dstRepStride,
      strided(src, srcBlkStride, srcRepStride));
}

template <ReduceType reduceType, class T, class U = T, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                     twinpu::ascend::Mask mask, int32_t repeatTime, int32_t dstRepStride,
                     int32_t srcBlkStride, int32_t srcRepStride) {
  using namespace twinpu::ascend;
  reduce_groups<fold_of(reduceType), PrimT<T>, PrimT<U>, kBlock / sizeof(PrimT<U>)>(
      repeated<isSetMask>(mask, repeatTime), pointer(dst), dstRepStride,
      strided(src, srcBlkStride, srcRepStride));
}

TWINPU_API(ReduceRepeat, "V", kHalfAndFloat, kHalfAndFloat | kShorts | kInts)
template <ReduceType reduceType, class T, class U = T, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, twinpu::ascend::Mask mask,
                  int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride,
                  int32_t srcRepStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
  using namespace twinpu::ascend;
  reduce_groups<fold_of(reduceType), PrimT<T>, PrimT<U>, kRepeat / sizeof(PrimT<U>)>(
      repeated<isSetMask>(mask, repeatTime), pointer(dst), dstRepStride,
      strided(src, srcBlkStride, srcRepStride), order);
}

// The older names. All but the Whole ones take the repeats before the mask.
#define TWINPU_BY_GROUPS(name, newer, type)                                            \
  template <class T, bool isSetMask = true>                                            \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,  \
            twinpu::ascend::Mask mask, int32_t dstRepStride, int32_t srcBlkStride,     \
            int32_t srcRepStride) {                                                    \
    newer<ReduceType::type, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, \
                                             srcBlkStride, srcRepStride);              \
  }                                                                                    \
  TWINPU_LIST(name, "V", "an older `" #newer "`", kHalfAndFloat)
#define TWINPU_WHOLE(name, type)                                                                  \
  template <class T, bool isSetMask = true>                                                       \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, twinpu::ascend::Mask mask,      \
            int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride, \
            ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                 \
    ReduceRepeat<ReduceType::type, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride,     \
                                                    srcBlkStride, srcRepStride, order);           \
  }                                                                                               \
  TWINPU_LIST(name, "V", "an older `ReduceRepeat`", kHalfAndFloat)
TWINPU_BY_GROUPS(PairReduceSum, ReducePairElem, SUM)
TWINPU_BY_GROUPS(BlockReduceSum, ReduceDataBlock, SUM)
TWINPU_BY_GROUPS(BlockReduceMax, ReduceDataBlock, MAX)
TWINPU_BY_GROUPS(BlockReduceMin, ReduceDataBlock, MIN)
TWINPU_WHOLE(WholeReduceSum, SUM)
TWINPU_WHOLE(WholeReduceMax, MAX)
TWINPU_WHOLE(WholeReduceMin, MIN)

TWINPU_LIST_MISSING(RepeatReduceSum, "an older name whose parameters the manual no longer gives")

TWINPU_API(GetReduceRepeatSumSpr GetAccVal, "S", kHalfAndFloat, kHalfAndFloat)
template <class T>
T GetReduceRepeatSumSpr() {
  using namespace twinpu::ascend;
  require<T, kHalfAndFloat, kHalfAndFloat>();
  await_registers();
  return load<T>(&vector_registers().total.bits);
}

template <class T>
T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

TWINPU_API(GetReduceRepeatMaxMinSpr GetReduceMaxMinCount, "S", kHalfAndFloat, 0)
template <class T>
void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex) {
  using namespace twinpu::ascend;
  require<T, kHalfAndFloat, 0>();
  await_registers();
  maxMinValue = load<T>(&vector_registers().extreme.bits);
  maxMinIndex = load<T>(&vector_registers().extreme.index);
}

template <class T>
void GetReduceMaxMinCount(T& maxMinValue, T& maxMinIndex) {
  GetReduceRepeatMaxMinSpr(maxMinValue, maxMinIndex);
}

#undef TWINPU_REDUCE
#undef TWINPU_BY_GROUPS
#undef TWINPU_WHOLE

}  // namespace AscendC
