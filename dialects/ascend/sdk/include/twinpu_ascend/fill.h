#pragma once

// Operations that fill or copy within the UB.

#include "twinpu_ascend/vector.h"

namespace twinpu::ascend {

constexpr TypeSet kStorable = kAllTypes | kSmallFloatTypes | kComplexTypes;

// Each of the 8 elements that a repeat reads fills a block.
inline void broadcast(const Operand& dst, const Pointer& src, uint32_t element_bytes,
                      uint8_t repeats) {
  check_block_stride({1, kBlocks}, dst);
  const uint64_t bytes = uint64_t{repeats} * kBlocks * element_bytes;
  issue_vector(
      src, Transpose{element_bytes,
                     {dst.start, kBlock, {kBlocks, dst.inner_stride}, {repeats, dst.outer_stride}},
                     {src, bytes, {kBlock / element_bytes, 0}}});
  if (repeats > 0 && dst.start.address == src.address)
    twinpu_error(Kind::kOverlap,
                 "is given one buffer as both dst and src\ngive dst a buffer of its own");
}

template <class T, class Work>
void count_up(const Work& work, const Operand& dst, T first) {
  require<T, kArithmetic, (kArithmetic | kSignedTypes) & ~kOnlyCounted<Work>>();
  for_each_part(work, sizeof(T), [&](const Shape& shape, uint64_t done) {
    const auto start =
        static_cast<T>(first + static_cast<Computed<T>>(done * (kRepeat / sizeof(T))));
    check_block_stride(shape, dst);
    issue_vector(dst.start, Ramp{type_of<T>(), join_rows(shape, Side{dst, sizeof(T)}),
                                 after(dst, done), immediate(start).value});
  });
}

}  // namespace twinpu::ascend

namespace AscendC {

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  BrcbRepeatParams(uint16_t dstBlk, uint16_t dstRep) : dstBlkStride(dstBlk), dstRepStride(dstRep) {}

  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

struct CopyRepeatParams {
  CopyRepeatParams() = default;
  CopyRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint16_t dstRep, uint16_t srcRep)
      : dstStride(dstBlk), srcStride(srcBlk), dstRepeatSize(dstRep), srcRepeatSize(srcRep) {}

  uint16_t dstStride = DEFAULT_BLK_STRIDE, srcStride = DEFAULT_BLK_STRIDE;
  uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE, srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

TWINPU_SECTION("Filling and rearranging")
TWINPU_API(Duplicate Copy, "V", kWords, kStorable)
template <class T>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalarValue, const int32_t& count) {
  using namespace twinpu::ascend;
  map<op::Move, PrimT<T>, kWords, kStorable>(counted(kBitsOf<PrimT<T>> == 4 ? count / 2 : count),
                                             strided(dst), immediate(scalarValue));
}

template <class T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {
  using namespace twinpu::ascend;
  require<PrimT<T>, 0, kStorable>();
  Duplicate(dst, fetch<PrimT<T>>(pointer(src, sizeof(PrimT<T>))), count);
}

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalarValue, twinpu::ascend::Mask mask,
               uint8_t repeatTime, uint16_t dstBlockStride, uint8_t dstRepeatStride) {
  using namespace twinpu::ascend;
  map<op::Move, PrimT<T>, kWords, kWords>(repeated<isSetMask>(mask, repeatTime),
                                          strided(dst, dstBlockStride, dstRepeatStride),
                                          immediate(scalarValue));
}

template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  using namespace twinpu::ascend;
  map<op::Move, PrimT<T>, 0, kStorable>(counted(kBitsOf<PrimT<T>> == 4 ? count / 2 : count),
                                        strided(dst), strided(src));
}

// In the counter mode, the mask is the length of each repeat.
template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, twinpu::ascend::Mask mask,
          uint8_t repeatTime, const CopyRepeatParams& p) {
  using namespace twinpu::ascend;
  using Element = PrimT<T>;
  if constexpr (kIs3510 && contains<Element>(kBytes | kSmallFloatTypes))
    twinpu_reject("of bytes under a mask is not supported by twinpu");
  require<Element, kWords, kAllTypes | kSmallFloatTypes>();
  check_range("dstRepeatSize", p.dstRepeatSize, 0, 4095);
  check_range("srcRepeatSize", p.srcRepeatSize, 0, 4095);
  if (isSetMask) mask.set(sizeof(Element));
  const bool counts = vector_registers().counts;
  const Operand to = strided(dst, p.dstStride, p.dstRepeatSize);
  const Operand from = strided(src, p.srcStride, p.srcRepeatSize);
  const auto along_blocks = [&](Operand operand, uint32_t repeat) {
    operand = after(operand, repeat);
    if (counts) operand.outer_stride = kBlocks * operand.inner_stride;
    return operand;
  };
  for (uint32_t repeat = 0; repeat < (counts ? repeatTime : 1); ++repeat) {
    for_each_part(Repeated{repeatTime}, sizeof(Element), [&](const Shape& shape, uint64_t done) {
      issue_map({kOpId<op::Move>,
                 unsigned_of(sizeof(Element)),
                 false,
                 shape,
                 after(along_blocks(to, repeat), done),
                 {after(along_blocks(from, repeat), done)}},
                {});
    });
  }
}

TWINPU_API(Brcb, "V", kWords, kAllTypes)
template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime,
          const BrcbRepeatParams& p) {
  using namespace twinpu::ascend;
  require<PrimT<T>, kWords, kAllTypes>();
  broadcast(strided(dst, p.dstBlkStride, p.dstRepStride), pointer(src), sizeof(PrimT<T>),
            repeatTime);
}

TWINPU_API(CreateVecIndex, "V", kArithmetic, kArithmetic | kSignedTypes)
template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, uint32_t count) {
  using namespace twinpu::ascend;
  count_up(counted(count), strided(dst), firstValue);
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue,
                    twinpu::ascend::Mask mask, uint8_t repeatTime, uint16_t dstBlkStride,
                    uint8_t dstRepStride) {
  using namespace twinpu::ascend;
  count_up(repeated(mask, repeatTime), strided(dst, dstBlkStride, dstRepStride), firstValue);
}

}  // namespace AscendC
