#pragma once

// Copies of any number of bytes between global memory and the UB.

#include "twinpu_ascend/copy.h"

namespace AscendC {

enum class PaddingMode : uint8_t { Normal, Compact };

// The length counts bytes. A gap counts bytes in global memory, and blocks in the UB.
struct DataCopyExtParams {
  using Gap = twinpu::isa::Choose<twinpu::ascend::kIs3510, int64_t, uint32_t>;

  DataCopyExtParams() = default;
  DataCopyExtParams(uint16_t count, uint32_t len, Gap srcGap, Gap dstGap, uint32_t reserved)
      : blockCount(count), blockLen(len), srcStride(srcGap), dstStride(dstGap), rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  Gap srcStride = 0;
  Gap dstStride = 0;
  uint32_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue{};
};

// The value is the bits of an element.
using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;

}  // namespace AscendC

namespace twinpu::ascend {

struct Padding {
  uint32_t element_bytes = 1;
  uint32_t left = 0;  // in elements
  uint32_t right = 0;
  Operand value = kGarbage;
  bool by_first = true;     // a run's first element stands in for the value
  bool is_compact = false;  // runs have no gaps, and only the last is padded

  [[nodiscard]] int64_t pitch(uint64_t bytes) const {
    return static_cast<int64_t>(
        is_compact ? bytes : whole_blocks(bytes + (uint64_t{left + right} * element_bytes)));
  }
};

template <class T>
void set_pad(T value) {
  state<CopyModes>().pad = immediate(value).value;
  state<CopyModes>().has_pad = true;
}

// Without one, the card pads with anything.
inline Operand pad_register() {
  return state<CopyModes>().has_pad ? immediate(state<CopyModes>().pad) : kGarbage;
}

inline Pointer anywhere(Pointer start, int64_t offset) {
  if (offset != 0) start.alignment = 1;
  return start + offset;
}

// Each run is padded on both sides, and then to whole blocks.
inline void load_padded(const Pointer& dst, int64_t pitch, const Pointer& src, int64_t from_pitch,
                        uint32_t bytes, uint32_t runs, const Padding& padding) {
  const uint32_t size = padding.element_bytes;
  check_range("blockCount", runs, 0, 4095);
  check_range("leftPadding", padding.left, 0, kBlock / size);
  check_range("rightPadding", padding.right, 0, kBlock / size);
  if (bytes == 0 || runs == 0 ||
      !is_for_this_core(dst.space == Space::kVector ? kVectorCores : kCubeCores))
    return;
  if (runs > 1 && !padding.is_compact) check_whole_blocks("the stride on the chip", pitch);
  for_each_turn(dst, src, [&](const Pointer& to, const Pointer& from) {
    const uint32_t rows = padding.is_compact ? 1 : runs;
    const auto pad = [&](int64_t start, int64_t end) {
      const uint64_t count = (end - start) / size;
      if (count == 0) return;
      if (padding.by_first) {
        return move({anywhere(to, start), size, {count, size}, {rows, pitch}},
                    {from, size, {count, 0}, {rows, from_pitch}});
      }
      issue(Pipe::kLoad,
            Map{kOpId<op::Move>,
                unsigned_of(size),
                false,
                {count, rows},
                {anywhere(to, start), pitch},
                {padding.value},
                padding.value.value == kGarbage.value},
            order_for(to));
    };
    const int64_t left = padding.is_compact ? 0 : int64_t{padding.left} * size;
    const int64_t end = left + (int64_t{bytes} * runs / rows);
    pad(0, left);
    move({anywhere(to, left), bytes, {runs, pitch}}, {from, bytes, {runs, from_pitch}});
    pad(end, padding.is_compact ? static_cast<int64_t>(whole_blocks(end)) : padding.pitch(bytes));
  });
}

inline void check_runs(const AscendC::DataCopyExtParams& params, uint32_t element_bytes,
                       bool loads) {
  check_range("blockLen", params.blockLen, 0, 2097151);
  if (params.blockLen % element_bytes != 0)
    twinpu_stop(Kind::kMisaligned, "is given a blockLen of %u bytes, which is not whole elements",
                params.blockLen);
  if constexpr (kIs3510) {
    constexpr int64_t kMostInGm = (int64_t{1} << 40) - 1;
    check_range("srcStride", params.srcStride, loads ? -int64_t{params.blockLen} : 0,
                loads ? kMostInGm : UINT16_MAX);
    check_range("dstStride", params.dstStride, 0, loads ? UINT16_MAX : kMostInGm);
  }
}

inline AscendC::DataCopyExtParams extended(const AscendC::DataCopyParams& params) {
  return {params.blockCount, params.blockLen, params.srcGap, params.dstGap, 0};
}

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Copies")
TWINPU_API(DataCopyPad, "MTE2 or MTE3", kYes, kYes)
template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& p,
                 const DataCopyPadExtParams<PrimT<T>>& padParams) {
  using namespace twinpu::ascend;
  constexpr bool kIsCompact = mode == PaddingMode::Compact;
  require<kIs3510 || !kIsCompact>();
  check_runs(p, sizeof(PrimT<T>), true);
  if (sizeof(PrimT<T>) == 8 && padParams.isPad && immediate(padParams.paddingValue).value != 0)
    twinpu_fault("can pad 64-bit elements only with 0");
  const bool is_asked = (kIs3510 && padParams.isPad) ||
                        (kIsCompact ? state<CopyModes>().has_pad
                                    : padParams.leftPadding + padParams.rightPadding > 0);
  const Padding padding{sizeof(PrimT<T>),
                        padParams.leftPadding,
                        padParams.rightPadding,
                        padParams.isPad ? immediate(padParams.paddingValue) : pad_register(),
                        !is_asked,
                        kIsCompact};
  load_padded(
      kIs3510 ? in_ub_or_l1(dst.twinpu_view()) : pointer(dst),
      padding.pitch(p.blockLen) + (kIsCompact ? 0 : static_cast<int64_t>(p.dstStride) * kBlock),
      src.twinpu_pointer(1), int64_t{p.blockLen} + p.srcStride, p.blockLen, p.blockCount, padding);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyExtParams& p) {
  using namespace twinpu::ascend;
  require<kIs3510 || mode == PaddingMode::Normal>();
  check_runs(p, sizeof(PrimT<T>), false);
  const int64_t pitch =
      mode == PaddingMode::Compact
          ? p.blockLen
          : Padding{}.pitch(p.blockLen) + (static_cast<int64_t>(p.srcStride) * kBlock);
  copy(dst.twinpu_pointer(1), int64_t{p.blockLen} + p.dstStride, pointer(src), pitch, p.blockLen,
       p.blockCount);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyParams& dataCopyParams, const DataCopyPadParams& padParams) {
  using namespace twinpu::ascend;
  DataCopyPad<T, mode>(dst, src, extended(dataCopyParams),
                       {padParams.isPad, padParams.leftPadding, padParams.rightPadding,
                        load<PrimT<T>>(&padParams.paddingValue)});
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyParams& dataCopyParams) {
  DataCopyPad<T, mode>(dst, src, twinpu::ascend::extended(dataCopyParams));
}

TWINPU_API(SetPadValue, "S", kYes, kYes)
template <class T, TPosition pos = TPosition::MAX>
void SetPadValue(T paddingValue) {
  using namespace twinpu::ascend;
  require<pos == TPosition::MAX || space_of(pos) == Space::kVector>();
  set_pad(paddingValue);
}

}  // namespace AscendC
