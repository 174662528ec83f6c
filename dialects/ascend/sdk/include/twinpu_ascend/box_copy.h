#pragma once

// Copies of many dimensions between global memory and the UB.

#include "twinpu_ascend/padded_copy.h"

namespace twinpu::ascend {

// Loops around a run of bytes, the innermost first.
class Box {
 public:
  explicit Box(uint64_t bytes) : bytes_(bytes) {}

  void add(const Axis& axis) {
    if (axis.count == 1) return;
    if (rank_ == 0 && axis.to == axis.from && static_cast<uint64_t>(axis.to) == bytes_) {
      bytes_ *= axis.count;
    } else {
      axes_[rank_++] = axis;
    }
  }

  // Calls visit(to, from) with regions of its two inner loops.
  template <class Visit>
  void for_each(const Pointer& to, const Pointer& from, const Visit& visit) const {
    uint64_t turns = 1;
    for (int i = 2; i < rank_; ++i) turns *= axes_[i].count;
    for (uint64_t turn = 0; turn < turns; ++turn) {
      Axis offset;
      uint64_t rest = turn;
      for (int i = 2; i < rank_; rest /= axes_[i++].count) {
        offset.to += static_cast<int64_t>(rest % axes_[i].count) * axes_[i].to;
        offset.from += static_cast<int64_t>(rest % axes_[i].count) * axes_[i].from;
      }
      visit(Region{anywhere(to, offset.to),
                   bytes_,
                   {axes_[0].count, axes_[0].to},
                   {axes_[1].count, axes_[1].to}},
            Region{anywhere(from, offset.from),
                   bytes_,
                   {axes_[0].count, axes_[0].from},
                   {axes_[1].count, axes_[1].from}});
    }
  }

  static constexpr int kMostAxes = 8;

 private:
  uint64_t bytes_;
  Axis axes_[kMostAxes];
  int rank_ = 0;
};

// One element at a time is slow, so a part that is a transposition is done as one.
inline void load_part(const Region& to, const Region& from) {
  const auto size = static_cast<int64_t>(to.bytes);
  if (size > 8 || to.inner.stride != size || from.outer.stride != size) return move(to, from);
  issue(Pipe::kLoad,
        Transpose{static_cast<uint32_t>(size),
                  {to.start, size * to.inner.count, to.outer},
                  {from.start, size * from.outer.count, from.inner}},
        order_for(to.start));
}

// Its strides count elements.
struct PaddedAxis {
  Axis axis;
  uint8_t left = 0;
  uint8_t right = 0;
};

// Pads with `value`, or with the nearest element if that is null.
inline void load_box(const Pointer& to, const Pointer& from, uint32_t size, const PaddedAxis* axes,
                     int rank, const Operand* value) {
  require<kIs3510>();
  if (!does_vector_work()) return;
  int parts = 1;
  for (int i = 0; i < rank; ++i, parts *= 3) {
    check_range("loopSize", static_cast<int64_t>(axes[i].axis.count), 1, (1 << 20) - 1);
    check_range("loopDstStride", axes[i].axis.to, 0, (1 << 20) - 1);
    check_range("loopSrcStride", axes[i].axis.from, 0, (int64_t{1} << 40) - 1);
  }
  // On each axis, a part is the data, the left padding or the right one.
  for (int part = 0; part < parts; ++part) {
    const bool fills = part > 0 && value != nullptr;
    Box box(size);
    Axis offset;
    for (int i = 0, rest = part; i < rank && offset.count > 0; ++i, rest /= 3) {
      const auto& [axis, left, right] = axes[i];
      const auto count = static_cast<int64_t>(axis.count);
      const int side = rest % 3;
      offset.count = side == 0 ? count : side == 1 ? left : right;
      offset.to += (side == 0 ? left : side == 1 ? 0 : left + count) * axis.to * size;
      offset.from += side == 2 ? (count - 1) * axis.from * size : 0;
      box.add({offset.count, axis.to * size, (fills ? axis.to : side == 0 ? axis.from : 0) * size});
    }
    if (offset.count == 0) continue;
    box.for_each(anywhere(to, offset.to), from + offset.from,
                 [&](const Region& into, const Region& source) {
                   if (!fills) return load_part(into, source);
                   issue(Pipe::kLoad,
                         Map{kOpId<op::Move>,
                             unsigned_of(size),
                             false,
                             {into.bytes / size, into.inner.count, into.outer.count},
                             {into.start, into.inner.stride, into.outer.stride},
                             {*value}},
                         order_for(to));
                 });
  }
}

}  // namespace twinpu::ascend

namespace AscendC {

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;

  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad;
  uint16_t loopRpSize = unsetPad;
  bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig;

template <uint8_t dim>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[dim] = {};
  uint32_t loopDstStride[dim] = {};
  uint32_t loopSize[dim] = {};
  uint8_t loopLpSize[dim] = {};
  uint8_t loopRpSize[dim] = {};
};

template <class T, uint8_t dim>
struct NdDmaParams {
  NdDmaLoopInfo<dim> loopInfo;
  T constantValue;
};

struct SliceInfo {
  SliceInfo() = default;
  SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t blocks, uint32_t extent = 0)
      : startIndex(start), endIndex(end), stride(gap), burstLen(blocks), shapeValue(extent) {}

  uint32_t startIndex = 0, endIndex = ONE_BLK_SIZE - 1, stride = 0, burstLen = 1, shapeValue = 0;
};

struct Nz2NdParamsFull {
  Nz2NdParamsFull() = default;
  Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t srcMatrix,
                  uint16_t srcN, uint16_t dstD, uint16_t dstMatrix)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(srcMatrix),
        srcNStride(srcN),
        dstDStride(dstD),
        dstNdMatrixStride(dstMatrix) {}

  uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0,
           dstNdMatrixStride = 1;
};

}  // namespace AscendC

namespace twinpu::ascend {

// One side of a sliced copy, an axis at a time.
class Slicer {
 public:
  Slicer(const Pointer& start, uint32_t element_bytes, const AscendC::ShapeInfo& shape)
      : start_(start), unit_(element_bytes), shape_(shape) {}

  // `width` is that of a piece, in elements.
  Repeat next(const AscendC::SliceInfo& slice, uint32_t width) {
    const uint32_t extent =
        slice.shapeValue != 0 || axis_ >= shape_.shapeDim ? slice.shapeValue : shape_.shape[axis_];
    const uint32_t span = slice.endIndex - slice.startIndex + 1 + slice.stride;
    if (slice.endIndex < slice.startIndex || slice.endIndex > extent ||
        span % (width + slice.stride) != 0)
      twinpu_fault(
          "is given a slice in dimension %u that is not whole pieces within its shapeValue", axis_);
    start_ = start_ + (slice.startIndex * unit_);
    const Repeat pieces{span / (width + slice.stride), (width + slice.stride) * unit_};
    unit_ *= extent;
    ++axis_;
    return pieces;
  }

  [[nodiscard]] const Pointer& start() const { return start_; }

 private:
  Pointer start_;
  int64_t unit_;
  AscendC::ShapeInfo shape_;
  uint32_t axis_ = 0;
};

template <class To, class From>
void copy_slices(const To& dst, const From& src, const AscendC::SliceInfo* to_slices,
                 const AscendC::SliceInfo* from_slices, uint32_t rank) {
  constexpr uint32_t kSize = sizeof(typename To::PrimType);
  check_range("dimValue", rank, 1, Box::kMostAxes);
  check_range("burstLen", from_slices[0].burstLen, 1, UINT16_MAX);
  Slicer to(pointer(dst), kSize, dst.GetShapeInfo());
  Slicer from(pointer(src), kSize, src.GetShapeInfo());
  Box box(uint64_t{from_slices[0].burstLen} * kBlock);
  for (uint32_t i = 0; i < rank; ++i) {
    const uint32_t burst = from_slices[i].burstLen;
    if (to_slices[i].burstLen != burst || (i > 0 && burst != 1))
      twinpu_fault("needs the same burstLen on both sides, and 1 after the first dimension");
    const Repeat written = to.next(to_slices[i], i == 0 ? burst * kBlock / kSize : 1);
    const Repeat read = from.next(from_slices[i], i == 0 ? burst * kBlock / kSize : 1);
    if (written.count != read.count)
      twinpu_stop(Kind::kUnsupported,
                  "between slices of different shapes is not supported by twinpu");
    box.add({read.count, written.stride, read.stride});
  }
  box.for_each(to.start(), from.start(), move);
}

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Copies")
template <class T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
              const NdDmaParams<T, dim>& params) {
  using namespace twinpu::ascend;
  static_assert(dim >= 1 && dim <= CopyModes::kMostAxes, "dim must be from 1 to 5");
  require<!config.ascOptimize && (sizeof(T) < 8 || !config.isNearestValueMode)>();
  const Operand value = immediate(params.constantValue);
  if (sizeof(T) == 8 && value.value != 0) twinpu_fault("can pad 64-bit elements only with 0");
  const auto width = [](uint16_t shared, uint8_t own) -> uint8_t {
    return shared == NdDmaConfig::unsetPad ? own : shared;
  };
  const NdDmaLoopInfo<dim>& info = params.loopInfo;
  PaddedAxis axes[dim];
  for (int i = 0; i < dim; ++i) {
    axes[i] = {
        {info.loopSize[i], info.loopDstStride[i], static_cast<int64_t>(info.loopSrcStride[i])},
        width(config.loopLpSize, info.loopLpSize[i]),
        width(config.loopRpSize, info.loopRpSize[i])};
  }
  load_box(pointer(dst, sizeof(T)), src.twinpu_pointer(1), sizeof(T), axes, dim,
           config.isNearestValueMode ? nullptr : &value);
}

TWINPU_LIST(NdDmaDci, "MTE2", "this cache is not modelled, so leaving the call out is not reported",
            on_chips(0, kYes))
inline void NdDmaDci() { twinpu::ascend::require<twinpu::ascend::kIs3510>(); }

template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo* dstSliceInfo,
              const SliceInfo* srcSliceInfo, uint32_t dimValue = 1) {
  twinpu::ascend::copy_slices(dst, src, dstSliceInfo, srcSliceInfo, dimValue);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo* dstSliceInfo,
              const SliceInfo* srcSliceInfo, uint32_t dimValue = 1) {
  twinpu::ascend::copy_slices(dst, src, dstSliceInfo, srcSliceInfo, dimValue);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& p) {
  using namespace twinpu::ascend;
  constexpr int64_t kSize = sizeof(PrimT<T>);
  constexpr int64_t kSide = 16;
  check_range("ndNum", p.ndNum, 0, 4095);
  check_range("nValue", p.nValue, 1, 8192);
  check_range("dValue", p.dValue, 1, 8192);
  check_range("srcNdMatrixStride", p.srcNdMatrixStride, p.ndNum > 1 ? 1 : 0, 512);
  check_range("srcNStride", p.srcNStride, 0, 4096);
  if (p.dValue % kSide != 0)
    twinpu_fault("is given dValue = %u, which is not a multiple of 16", p.dValue);
  Box box(kSide * kSize);
  box.add({p.nValue, p.dstDStride * kSize, kSide * kSize});
  box.add({static_cast<uint64_t>(p.dValue / kSide), kSide * kSize, p.srcNStride * kSide * kSize});
  box.add({p.ndNum, p.dstNdMatrixStride * kSize, p.srcNdMatrixStride * kSide * kSide * kSize});
  box.for_each(pointer(dst), in_ub_or_l1(src.twinpu_view()), move);
}

}  // namespace AscendC
