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

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
  uint32_t loop1Size = 0, loop2Size = 0;
  uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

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

// A loop of a copy, with its strides in bytes.
struct Axis {
  uint64_t count = 1;
  int64_t to = 0;
  int64_t from = 0;
};

struct CopyModes {
  static constexpr Family kFamily = kCopyModes;
  static constexpr int kMostAxes = 5;

  // The two loops around each copy in one direction.
  class Loops {
   public:
    void set_counts(uint64_t inner, uint64_t outer) {
      require<kIs3510>();
      check_range("a loop's size", static_cast<int64_t>(inner | outer), 0, (1 << 21) - 1);
      axes_[0].count = inner - 1;
      axes_[1].count = outer - 1;
    }
    void set_strides(int level, uint64_t from, uint64_t to) {
      require<kIs3510>();
      check_range("a loop's stride", static_cast<int64_t>(from | to), 0, (int64_t{1} << 40) - 1);
      axes_[level].from = static_cast<int64_t>(from);
      axes_[level].to = static_cast<int64_t>(to);
    }
    Axis operator[](int level) const {
      return {axes_[level].count + 1, axes_[level].to, axes_[level].from};
    }

   private:
    Axis axes_[2];  // with counts that are 1 less
  };

  Loops& loops_into(Space space) {
    return loops[space == Space::kGlobal ? 0 : space == Space::kVector ? 1 : 2];
  }

  Loops loops[3];
  uint64_t pad;
  bool has_pad;
  // The C API's registers for copies of many dimensions.
  uint64_t nd_pad, nd_pad_counts, nd_from[kMostAxes], nd_to[kMostAxes];
};

// Calls visit(to, from) for each turn of the loop mode.
template <class Visit>
void for_each_turn(const Pointer& to, const Pointer& from, const Visit& visit) {
  const bool loads = from.space == Space::kGlobal;
  if (!kIs3510 || !(loads || (to.space == Space::kGlobal && from.space == Space::kVector)))
    return visit(to, from);
  const CopyModes::Loops& loops = state<CopyModes>().loops_into(to.space);
  const Axis inner = loops[0];
  const Axis outer = loops[1];
  for (uint64_t turn = 0; turn < inner.count * outer.count; ++turn) {
    const auto i = static_cast<int64_t>(turn % inner.count);
    const auto j = static_cast<int64_t>(turn / inner.count);
    visit(to + ((i * inner.to) + (j * outer.to)), from + ((i * inner.from) + (j * outer.from)));
  }
}

// `runs` runs of `bytes`, whose starts are the given pitches apart.
inline void copy(Pointer to, int64_t to_pitch, Pointer from, int64_t from_pitch, uint64_t bytes,
                 uint32_t runs) {
  check_range("blockCount", runs, 0, 4095);
  for_each_turn(to, from, [&](const Pointer& first_to, const Pointer& first_from) {
    move({first_to, bytes, {runs, to_pitch}}, {first_from, bytes, {runs, from_pitch}});
  });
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

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Copies")
TWINPU_API(DataCopy, "MTE2, MTE3 or V", kYes, kYes)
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

TWINPU_API(SetLoopModePara ResetLoopModePara, "S", 0, kYes)
inline void SetLoopModePara(const LoopModeParams& p, DataCopyMVType type) {
  using namespace twinpu::ascend;
  CopyModes::Loops& loops = state<CopyModes>().loops_into(
      type == DataCopyMVType::UB_TO_OUT ? Space::kGlobal : Space::kVector);
  loops.set_counts(p.loop1Size, p.loop2Size);
  loops.set_strides(0, p.loop1SrcStride, p.loop1DstStride);
  loops.set_strides(1, p.loop2SrcStride, p.loop2DstStride);
}

inline void ResetLoopModePara(DataCopyMVType type) { SetLoopModePara({1, 1}, type); }

}  // namespace AscendC
