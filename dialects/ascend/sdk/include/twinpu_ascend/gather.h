#pragma once

// Gathers and scatters within the UB.

#include "twinpu_ascend/fill.h"

namespace twinpu::ascend {

// Moves elements between `rows`, in order, and places in `table` at offsets in bytes.
template <class T, class Work>
void move_by_offsets(const Work& work, bool scatters, const Operand& rows, Pointer table,
                     uint32_t base, const Pointer& offsets) {
  constexpr uint64_t kLanes = kRepeat / sizeof(T);
  table = table + base;
  table.alignment = sizeof(T);
  for_each_part(work, sizeof(T), [&](Shape shape, uint64_t done) {
    shape = join_rows(shape, Side{rows, sizeof(T)});
    for (uint64_t repeat = done; repeat < done + shape.outer; ++repeat) {
      for_each_run(shape, [&](uint64_t first, uint64_t count) {
        Pointer row = after(rows, repeat).start + static_cast<int64_t>(first * sizeof(T));
        Pointer indices =
            offsets + static_cast<int64_t>(((repeat * kLanes) + first) * sizeof(uint32_t));
        if (first > 0) row.alignment = indices.alignment = 1;
        const Places ordered{row, sizeof(T)};
        const Places indexed{table, 1, Placing::kIndexed};
        issue_vector(row, PickedCopy{sizeof(T),
                                     {count, {}, indices},
                                     scatters ? indexed : ordered,
                                     scatters ? ordered : indexed});
      });
    }
  });
}

inline void gather_blocks(Operand dst, const Pointer& src, const Pointer& offsets,
                          uint8_t repeats) {
  if (dst.inner_stride == 0) dst.inner_stride = kBlock;
  const uint64_t together = dst.outer_stride == kBlocks * dst.inner_stride ? repeats : 1;
  for (uint64_t repeat = 0; repeat < repeats; repeat += together) {
    issue_vector(src,
                 PickedCopy{kBlock,
                            {together * kBlocks,
                             {},
                             offsets + static_cast<int64_t>(repeat * kBlocks * sizeof(uint32_t))},
                            {after(dst, repeat).start, static_cast<uint64_t>(dst.inner_stride)},
                            {src, 1, Placing::kIndexed}});
  }
}

// Packs the chosen ones of the first `lanes` elements of each repeat, and returns how many they
// are. `pattern` is from 1 to 7, or 0 if `bits` choose.
inline uint64_t filter(uint32_t element_bytes, Pointer to, const Operand& from, uint64_t lanes,
                       uint64_t repeats, uint8_t pattern, const Operand& bits) {
  check_range("src1Pattern", pattern, bits.in_memory() ? 0 : 1, 7);
  const uint64_t period = pattern == 7 ? 1 : pattern <= 2 ? 2 : 4;
  const uint64_t phase = pattern == 7 ? 0 : pattern <= 2 ? pattern - 1 : pattern - 3;
  const uint64_t per_block = kBlock / element_bytes;
  const bool has_gaps = from.inner_stride != kBlock;
  if (!has_gaps && lanes % per_block == 0 &&
      static_cast<uint64_t>(from.outer_stride) == lanes * element_bytes &&
      (pattern != 0 || static_cast<uint64_t>(bits.outer_stride) * 8 == lanes)) {
    lanes *= repeats;
    repeats = 1;
  }
  uint64_t total = 0;
  for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
    for (uint64_t first = 0; first < lanes; first += has_gaps ? per_block : lanes) {
      const uint64_t count = has_gaps && per_block < lanes - first ? per_block : lanes - first;
      Pointer source =
          after(from, repeat).start + static_cast<int64_t>(first / per_block * from.inner_stride);
      auto kept = static_cast<uint32_t>((count + period - 1 - phase) / period);
      if (total > 0 && to.address == from.start.address) after_last_step();
      const Pointer end{to.at(static_cast<int64_t>(total * element_bytes)), to.space,
                        total == 0 ? to.alignment : uint16_t{1}, to.buffer};
      if (pattern == 0) {
        Pointer chooser = after(bits, repeat).start + static_cast<int64_t>(first / 8);
        if (first > 0) chooser.alignment = 1;
        kept = 0;
        issue_vector(to, PickedCopy{element_bytes,
                                    {count, {chooser}},
                                    {end, element_bytes, Placing::kPacked},
                                    {source, element_bytes},
                                    &kept});
        await_registers();
      } else {
        if (phase > 0) source.alignment = 1;
        issue_vector(to, Copy{{end, element_bytes, {kept, element_bytes}},
                              {source + static_cast<int64_t>(phase * element_bytes),
                               element_bytes,
                               {kept, static_cast<int64_t>(period * element_bytes)}}});
      }
      total += kept;
    }
  }
  return vector_registers().gathered = total;
}

}  // namespace twinpu::ascend

namespace AscendC {

using GatherRepeatParams = BrcbRepeatParams;

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct GatherMaskParams {
  GatherMaskParams() = default;
  GatherMaskParams(uint8_t blockStride, uint16_t repeats, uint16_t repeatStride,
                   uint8_t patternStride)
      : src0BlockStride(blockStride),
        repeatTimes(repeats),
        src0RepeatStride(repeatStride),
        src1RepeatStride(patternStride) {}

  uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

TWINPU_SECTION("Gathering")
TWINPU_API(Gather, "V", kWords, kAllTypes)
template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, uint32_t count) {
  using namespace twinpu::ascend;
  require<PrimT<T>, kWords, kAllTypes>();
  move_by_offsets<PrimT<T>>(counted(count), false, strided(dst), pointer(src), srcBaseAddr,
                            pointer(srcOffset));
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, twinpu::ascend::Mask mask,
            uint8_t repeatTime, uint16_t dstRepStride) {
  using namespace twinpu::ascend;
  require<PrimT<T>, kWords, kWords | kLongs>();
  move_by_offsets<PrimT<T>>(repeated(mask, repeatTime), false, strided(dst, 1, dstRepStride),
                            pointer(src), srcBaseAddr, pointer(srcOffset));
}

TWINPU_API(Scatter, "V", 0, kAllTypes)
template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& dstOffset, uint32_t dstBaseAddr, uint32_t count) {
  using namespace twinpu::ascend;
  require<PrimT<T>, 0, kAllTypes>();
  move_by_offsets<PrimT<T>>(counted(count), true, strided(src), pointer(dst), dstBaseAddr,
                            pointer(dstOffset));
}

template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& dstOffset, uint32_t dstBaseAddr,
             twinpu::ascend::Mask mask, uint8_t repeatTime, uint8_t srcRepStride) {
  using namespace twinpu::ascend;
  require<PrimT<T>, 0, kWords | kLongs>();
  move_by_offsets<PrimT<T>>(repeated(mask, repeatTime), true, strided(src, 1, srcRepStride),
                            pointer(dst), dstBaseAddr, pointer(dstOffset));
}

TWINPU_API(Gatherb, "V", kTypes<uint16_t, uint32_t>, kAllTypes)
template <class T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& offset, uint8_t repeatTime, const GatherRepeatParams& p) {
  using namespace twinpu::ascend;
  require<PrimT<T>, kTypes<uint16_t, uint32_t>, kAllTypes>();
  gather_blocks(strided(dst, p.dstBlkStride, p.dstRepStride), pointer(src), pointer(offset),
                repeatTime);
}

TWINPU_API(GatherMask, "V", kWords, kWords | kBytes)
template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                const LocalTensor<U>& src1Pattern, bool reduceMode, uint32_t mask,
                const GatherMaskParams& p, uint64_t& rsvdCnt) {
  using namespace twinpu::ascend;
  require<PrimT<T>, kWords, kWords | kBytes>();
  require<__is_same(PrimT<U>, Unsigned<sizeof(PrimT<T>)>)>();
  SetMaskNorm();
  rsvdCnt =
      filter(sizeof(PrimT<T>), pointer(dst), strided(src0, p.src0BlockStride, p.src0RepeatStride),
             reduceMode ? mask : kRepeat / sizeof(PrimT<T>), p.repeatTimes, 0,
             strided(src1Pattern, 1, p.src1RepeatStride));
}

template <class T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& p, uint64_t& rsvdCnt) {
  using namespace twinpu::ascend;
  require<PrimT<T>, kWords, kWords | kBytes>();
  SetMaskNorm();
  rsvdCnt =
      filter(sizeof(PrimT<T>), pointer(dst), strided(src0, p.src0BlockStride, p.src0RepeatStride),
             reduceMode ? mask : kRepeat / sizeof(PrimT<T>), p.repeatTimes, src1Pattern, {});
}

TWINPU_API(BilinearInterpolation, "V", kTypes<half>, kTypes<half>)
// For each of vRepeat rows: the sum of hRepeat gathered repeats, each times its weights.
template <class T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1,
                           twinpu::ascend::Mask mask, uint8_t hRepeat, bool repeatMode,
                           uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat,
                           const LocalTensor<uint8_t>& /*sharedTmpBuffer*/) {
  using namespace twinpu::ascend;
  require<PrimT<T>, kTypes<half>, kTypes<half>>();
  check_range("hRepeat", hRepeat, 1, 255);
  check_range("vRepeat", vRepeat, 1, 255);
  check_range("vROffset", vROffset, 128, 65534);
  mask.set(sizeof(half));
  const Shape active = repeats_of(sizeof(half), 1, ~vector_registers().masked_off[0],
                                  ~vector_registers().masked_off[1]);
  for (uint32_t step = 0; step < uint32_t{hRepeat} * vRepeat; ++step) {
    const Operand row = strided(dst[step / hRepeat * vROffset], dstBlkStride);
    for (uint32_t block = 0; block < kBlocks; ++block) {
      const uint32_t number = (step * kBlocks) + block;
      const uint64_t lanes = (active.mask[block / 4] >> (block % 4 * 16)) & 0xFFFF;
      if (lanes == 0) continue;
      const Operand sum{row.start + (block * row.inner_stride)};
      const Operand values{pointer(src0) + fetch<uint32_t>(pointer(src0Offset[number], 1))};
      const Operand weight = immediate(fetch<half>(pointer(src1[repeatMode ? number : step], 1)));
      const bool is_first = step % hRepeat == 0;
      after_last_step();
      issue_vector(sum.start, Map{is_first ? kOpId<op::Mul> : kOpId<MultiplyAdd>,
                                  Type::kHalf,
                                  false,
                                  {16, 1, 1, true, {lanes}},
                                  sum,
                                  {values, weight, is_first ? Operand{} : sum}});
    }
  }
}

}  // namespace AscendC
