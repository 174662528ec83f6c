#pragma once

// Copies between global memory and the UB, and within the UB.

#include "twinpu_ascend/modes.h"
#include "twinpu_ascend/repeat.h"

namespace AscendC {

// Lengths and gaps count 32-byte blocks, except that DataCopyPad reads them as DataCopyExtParams.
struct DataCopyParams {
  DataCopyParams() = default;
  DataCopyParams(uint16_t count, uint16_t len, uint16_t srcGapIn, uint16_t dstGapIn)
      : blockCount(count), blockLen(len), srcGap(srcGapIn), dstGap(dstGapIn) {}

  uint16_t blockCount = 1;
  uint16_t blockLen = 0;
  union {
    uint16_t srcGap = 0;
    uint16_t srcStride;
  };
  union {
    uint16_t dstGap = 0;
    uint16_t dstStride;
  };
};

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

// A plain copy on the pipe of its path. One to global memory obeys the atomic mode.
inline void move(const Region& to, const Region& from) {
  const bool loads = from.start.space == Space::kGlobal;
  const bool stores = to.start.space == Space::kGlobal;
  const Pointer& local = loads ? to.start : from.start;
  if (!is_for_this_core(local.space == Space::kVector ? kVectorCores : kCubeCores)) return;
  const Pipe pipe = loads ? Pipe::kLoad : stores ? Pipe::kStore : Pipe::kVector;
  const AtomicMode mode = atomic_mode();
  if (!stores || mode.type == Type::kOther) return issue(pipe, Copy{to, from}, order_for(local));
  issue(pipe,
        Atomic{mode.op,
               mode.type,
               {to.bytes / size_of(mode.type), to.inner.count, to.outer.count},
               {to.start, to.inner.stride, to.outer.stride},
               {},
               {from.start, from.inner.stride, from.outer.stride}},
        order_for(local));
}

// `runs` runs of `bytes`, whose starts are the given pitches apart.
inline void copy(Pointer to, int64_t to_pitch, Pointer from, int64_t from_pitch, uint64_t bytes,
                 uint32_t runs) {
  check_range("blockCount", runs, 0, 4095);
  move({to, bytes, {runs, to_pitch}}, {from, bytes, {runs, from_pitch}});
}

// The card moves whole blocks only, and drops the rest.
inline uint64_t whole_blocks_moved(uint64_t bytes, const char* fix) {
  const unsigned long long moved = bytes / kBlock * kBlock;
  if (moved != bytes) {
    twinpu_warn(
        Kind::kRoundedCopy,
        "moves only %llu of its %llu bytes, since the chip rounds down to a multiple of %u\n%s",
        moved, static_cast<unsigned long long>(bytes), kBlock, fix);
  }
  return moved;
}

inline void copy(Pointer to, Pointer from, uint64_t bytes) {
  const char* const fix = to.space == from.space
                              ? "round the count up"
                              : "use DataCopyPad, which moves any number of bytes";
  copy(to, 0, from, 0, whole_blocks_moved(bytes, fix), 1);
}

inline void copy(Pointer to, Pointer from, const AscendC::DataCopyParams& params) {
  const int64_t bytes = int64_t{params.blockLen} * kBlock;
  copy(to, bytes + (int64_t{params.dstGap} * kBlock), from,
       bytes + (int64_t{params.srcGap} * kBlock), bytes, params.blockCount);
}

template <class T>
Pointer pointer(const AscendC::GlobalTensor<T>& tensor) {
  return tensor.twinpu_pointer();
}

inline Pointer in_ub_or_l1(const View& view) {
  return view.pointer(kBlock, view.space == Space::kMatrixCache ? view.space : Space::kVector);
}

template <class T>
uint64_t extent(uint32_t count) {
  return bytes_of<T>(count);
}
template <class T>
AscendC::DataCopyParams extent(const AscendC::DataCopyParams& params) {
  return params;
}

// A DataCopy between on-chip memories of which one is the cube's.
template <class To, class From, class Size>
void copy_for_cube(const View& to, const View& from, const Size& size);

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

// `size` is a count of elements, or DataCopyParams.
#define TWINPU_DATA_COPY(Size)                                                                  \
  template <class T>                                                                            \
  void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Size& size) {      \
    using namespace twinpu::ascend;                                                             \
    copy(in_ub_or_l1(dst.twinpu_view()), pointer(src), extent<PrimT<T>>(size));                 \
  }                                                                                             \
  template <class T>                                                                            \
  void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Size& size) {      \
    using namespace twinpu::ascend;                                                             \
    copy(pointer(dst), kIs3510 ? pointer(src) : in_ub_or_l1(src.twinpu_view()),                 \
         extent<PrimT<T>>(size));                                                               \
  }                                                                                             \
  template <class T, class U>                                                                   \
  void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Size& size) {       \
    using namespace twinpu::ascend;                                                             \
    if (dst.twinpu_view().space != Space::kVector || src.twinpu_view().space != Space::kVector) \
      return copy_for_cube<PrimT<T>, PrimT<U>>(dst.twinpu_view(), src.twinpu_view(), size);     \
    if (!__is_same(PrimT<T>, PrimT<U>)) twinpu_fault("cannot change the type within the UB");   \
    copy(pointer(dst), pointer(src), extent<PrimT<T>>(size));                                   \
  }

TWINPU_DATA_COPY(uint32_t)
TWINPU_DATA_COPY(DataCopyParams)

#undef TWINPU_DATA_COPY

// Each run is padded on both sides, and then to whole blocks.
template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyExtParams& dataCopyParams,
                 const DataCopyPadExtParams<T>& padParams) {
  using namespace twinpu::ascend;
  using Bits = Unsigned<sizeof(T)>;
  check_runs(dataCopyParams, sizeof(T), true);
  check_range("leftPadding", padParams.leftPadding, 0, kBlock / sizeof(T));
  check_range("rightPadding", padParams.rightPadding, 0, kBlock / sizeof(T));
  if (sizeof(T) == 8 && padParams.isPad && __builtin_bit_cast(Bits, padParams.paddingValue) != 0)
    twinpu_fault("can pad 64-bit elements only with 0");
  const uint32_t runs = dataCopyParams.blockLen == 0 ? 0 : dataCopyParams.blockCount;
  const int64_t left = padParams.leftPadding * sizeof(T);
  const int64_t end = left + dataCopyParams.blockLen;
  const auto padded =
      static_cast<int64_t>(whole_blocks(end + (padParams.rightPadding * sizeof(T))));
  const int64_t pitch = padded + (static_cast<int64_t>(dataCopyParams.dstStride) * kBlock);
  const int64_t from_pitch = int64_t{dataCopyParams.blockLen} + dataCopyParams.srcStride;
  const Pointer unaligned = dst.twinpu_view().pointer(1);
  const Pointer from = src.twinpu_pointer(1);

  // Without a padding value, the card pads with anything.
  const Operand value = padParams.isPad ? immediate(padParams.paddingValue) : kGarbage;
  const auto pad = [&](Pointer start, int64_t bytes) {
    issue(Pipe::kLoad, Map{kOpId<op::Move>,
                           type_of<Bits>(),
                           false,
                           {bytes / sizeof(T), runs},
                           {start, pitch},
                           {value},
                           !padParams.isPad});
  };
  if (left > 0) pad(pointer(dst), left);
  copy(left == 0 ? pointer(dst) : unaligned + left, pitch, from, from_pitch,
       dataCopyParams.blockLen, runs);
  if (padded == end) return;
  if (left > 0 || padParams.rightPadding > 0) return pad(unaligned + end, padded - end);
  // If no padding is asked for, a run's first element fills its last block.
  const uint64_t dummies = (padded - end) / sizeof(T);
  issue(Pipe::kLoad,
        twinpu::isa::Copy{{unaligned + end, sizeof(T), {dummies, sizeof(T)}, {runs, pitch}},
                          {from, sizeof(T), {dummies, 0}, {runs, from_pitch}}});
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyExtParams& dataCopyParams) {
  using namespace twinpu::ascend;
  check_runs(dataCopyParams, sizeof(T), false);
  const auto padded = static_cast<int64_t>(whole_blocks(dataCopyParams.blockLen));
  copy(dst.twinpu_pointer(1), int64_t{dataCopyParams.blockLen} + dataCopyParams.dstStride,
       pointer(src), padded + (static_cast<int64_t>(dataCopyParams.srcStride) * kBlock),
       dataCopyParams.blockLen, dataCopyParams.blockCount);
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyParams& dataCopyParams, const DataCopyPadParams& padParams) {
  using namespace twinpu::ascend;
  DataCopyPad(dst, src, extended(dataCopyParams),
              {padParams.isPad, padParams.leftPadding, padParams.rightPadding,
               load<T>(&padParams.paddingValue)});
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyParams& dataCopyParams) {
  DataCopyPad(dst, src, twinpu::ascend::extended(dataCopyParams));
}

}  // namespace AscendC
