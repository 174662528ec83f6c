#pragma once

// Loads of whole fractals into L1, L0A and L0B.

#include "twinpu_ascend/cube/copy.h"

namespace AscendC {

// All of these count fractals.
struct LoadData2DParams {
  LoadData2DParams() = default;
  LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t stride, uint8_t id, uint16_t gap,
                   bool transposes, uint8_t mode)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        sid(id),
        dstGap(gap),
        ifTranspose(transposes),
        addrMode(mode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  LoadData2DParamsV2() = default;
  LoadData2DParamsV2(uint32_t mStart, uint32_t kStart, uint16_t mCount, uint16_t kCount,
                     int32_t fromStride, uint16_t toStride, bool transposes, uint8_t id)
      : mStartPosition(mStart),
        kStartPosition(kStart),
        mStep(mCount),
        kStep(kCount),
        srcStride(fromStride),
        dstStride(toStride),
        ifTranspose(transposes),
        sid(id) {}

  uint32_t mStartPosition = 0;
  uint32_t kStartPosition = 0;
  uint16_t mStep = 0;
  uint16_t kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

// A fractal of scales is one block: two for each of 16 rows.
struct LoadData2DMxParams {
  uint16_t xStartPosition = 0;
  uint16_t yStartPosition = 0;
  uint8_t xStep = 0;
  uint8_t yStep = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

// The start and the source's stride count squares, and the gaps fractals.
struct LoadData2dTransposeParams {
  LoadData2dTransposeParams() = default;
  LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                            uint16_t fractalGap, uint8_t mode = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(fractalGap),
        addrMode(mode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};

// All of these count fractals.
struct LoadData2dTransposeParamsV2 {
  LoadData2dTransposeParamsV2() = default;
  LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                              uint16_t fractalGap, uint16_t sourceGap, uint8_t mode = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(fractalGap),
        srcFracGap(sourceGap),
        addrMode(mode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint16_t srcFracGap = 0;
  uint8_t addrMode = 0;
};

struct Load2DBitModeConfig0 {
  uint64_t mStartPosition : 16, kStartPosition : 16, mStep : 8, kStep : 8;
};
struct Load2DBitModeConfig1 {
  int64_t srcStride : 16;
  uint64_t dstStride : 16;
};

struct Load2DBitModeParam {
  Load2DBitModeParam() = default;
  Load2DBitModeParam(const LoadData2DParamsV2& params) : ifTranspose(params.ifTranspose) {
    SetMStartPosition(params.mStartPosition);
    SetKStartPosition(params.kStartPosition);
    SetMStep(params.mStep);
    SetKStep(params.kStep);
    SetSrcStride(params.srcStride);
    SetDstStride(params.dstStride);
  }

  TWINPU_BIT_FIELD(uint64_t, Config0, config0)
  TWINPU_BIT_FIELD(uint64_t, Config1, config1)
  TWINPU_BIT_FIELD(uint32_t, MStartPosition, config0BitMode.mStartPosition)
  TWINPU_BIT_FIELD(uint32_t, KStartPosition, config0BitMode.kStartPosition)
  TWINPU_BIT_FIELD(uint16_t, MStep, config0BitMode.mStep)
  TWINPU_BIT_FIELD(uint16_t, KStep, config0BitMode.kStep)
  TWINPU_BIT_FIELD(int32_t, SrcStride, config1BitMode.srcStride)
  TWINPU_BIT_FIELD(uint16_t, DstStride, config1BitMode.dstStride)
  TWINPU_BIT_FIELD(bool, IfTranspose, ifTranspose)

  union {
    uint64_t config0 = 0;
    Load2DBitModeConfig0 config0BitMode;
  };
  union {
    uint64_t config1 = 0;
    Load2DBitModeConfig1 config1BitMode;
  };
  bool ifTranspose = false;
};

}  // namespace AscendC

namespace twinpu::ascend::cube {

constexpr TypeSet kBlockTypes = kPlainTypes | kInt4 | kSmallFloatTypes;
constexpr TypeSet kMxTypes = kFp8Factors | kFp4Types;

template <class T>
Pointer in_l0(const AscendC::LocalTensor<T>& tensor) {
  return in_either(kL0A, kL0B, tensor);
}

// A line of fractals.
inline void load_line(Pointer to, Pointer from, Type type,
                      const AscendC::LoadData2DParams& params) {
  if (!does_cube_work()) return;
  const bool is_from_gm = from.space == Space::kGlobal;
  if (kIs3510 && is_from_gm && to.space != kL1) lacks("from GM to L0A or L0B");
  const int64_t stride = params.addrMode != 0 ? -int64_t{params.srcStride} : params.srcStride;
  // The manual says that dav-3510 ignores dstGap, but the vendor's samples for it rely on one.
  const int64_t pitch = params.dstGap + 1;
  from = from + (params.startIndex * kFractal);
  if (!params.ifTranspose || is_from_gm)
    return copy_runs(pipe_from(from), to, from,
                     {params.repeatTimes, kFractal, stride * kFractal, pitch * kFractal});
  if (bits_of(type) != 16) lacks("with ifTranspose, for a type that has not 16 bits,");
  emit(Pipe::kMove, Retile{fractals(to, type, 1, pitch), fractals(from, type, stride, 1),
                           params.repeatTimes * kSide, kSide, true});
}

// A block of an NZ matrix.
inline void load_block(Pointer to, Pointer from, Type type,
                       const AscendC::LoadData2DParamsV2& params) {
  if (!does_cube_work()) return;
  check_range("mStep", params.mStep, 0, 255);
  check_range("kStep", params.kStep, 0, 255);
  const int64_t first =
      (int64_t{params.kStartPosition} * __builtin_abs(params.srcStride)) + params.mStartPosition;
  from = from + (first * kFractal);
  if (!params.ifTranspose || from.space == Space::kGlobal) {
    return copy_runs(pipe_from(from), to, from,
                     {params.kStep, params.mStep * kFractal, params.srcStride * kFractal,
                      params.dstStride * kFractal});
  }
  check_multiple("mStep", params.mStep, parts(per_block(type), kSide));
  check_multiple("kStep", params.kStep, parts(kSide, per_block(type)));
  emit(Pipe::kMove,
       Retile{fractals(to, type, 1, params.dstStride), fractals(from, type, 1, params.srcStride),
              params.mStep * kSide, params.kStep * per_block(type), true});
}

inline void load_scales(Pointer to, Pointer from, const AscendC::LoadData2DMxParams& params) {
  if (!does_cube_work()) return;
  const int64_t first = (params.xStartPosition * params.srcStride) + params.yStartPosition;
  copy_runs(Pipe::kMove, to, from + (first * kBlock),
            {params.xStep, int64_t{params.yStep} * kBlock, int64_t{params.srcStride} * kBlock,
             int64_t{params.dstStride} * kBlock});
}

// Transposes squares of as many fractals as that takes. `unit` is how many fractals the start and
// the source's stride count.
inline void load_squares(Pointer to, Pointer from, Type type, int64_t unit,
                         const AscendC::LoadData2dTransposeParamsV2& params) {
  if (!does_cube_work()) return;
  if (to.space == kL0A && (kIs3510 || is_packed(type))) lacks("into L0A");
  const int64_t stride =
      unit * (params.addrMode != 0 ? -int64_t{params.srcStride} : params.srcStride);
  const int64_t pitch = params.dstGap + 1;
  from = from + (params.startIndex * unit * kFractal);
  if (bits_of(type) == 16) {
    return emit(Pipe::kMove, Retile{fractals(to, type, 1, pitch), fractals(from, type, stride, 1),
                                    params.repeatTimes * kSide, kSide, true});
  }
  // A square is either one column of fractals or one row.
  const uint32_t side = per_block(type) > kSide ? per_block(type) : kSide;
  const int64_t to_step = params.dstFracGap + 1;
  const int64_t from_step = params.srcFracGap + 1;
  for (uint32_t i = 0; i < params.repeatTimes; ++i) {
    emit(Pipe::kMove, Retile{fractals(to + (i * pitch * kFractal), type, to_step, to_step),
                             fractals(from + (i * stride * kFractal), type, from_step, from_step),
                             side, side, true});
  }
}

inline void load_squares(Pointer to, Pointer from, Type type,
                         const AscendC::LoadData2dTransposeParams& params) {
  const int64_t unit = is_packed(type) ? 4 : bits_of(type) == 16 ? 1 : 2;
  load_squares(to, from, type, unit,
               {params.startIndex, params.repeatTimes, params.srcStride, params.dstGap,
                params.dstFracGap, 0, params.addrMode});
}

template <class T>
void load_spaced_squares(Pointer to, Pointer from,
                         const AscendC::LoadData2dTransposeParamsV2& params) {
  require<T, 0, kBlockTypes>();
  // The manual does not say in words where their four fractals go.
  if constexpr (sizeof(T) == 4)
    twinpu_reject("with srcFracGap, for 32 bits, is not supported by twinpu");
  load_squares(to, from, type_of<T>(), 1, params);
}

inline void load_sparse(Pointer to, Pointer from, Pointer indices, uint32_t start, uint32_t count) {
  if (!does_cube_work()) return;
  constexpr int64_t kIndices = kFractal / 4;
  copy_runs(Pipe::kMove, to, from + (start * kFractal), {1, count * kFractal, 0, 0});
  copy_runs(Pipe::kMove, companion_of(to), indices + (start * kIndices),
            {1, count * kIndices, 0, 0});
}

}  // namespace twinpu::ascend::cube

namespace AscendC {

TWINPU_SECTION("Loads for the cube")
TWINPU_LIST(LoadData, "MTE1, MTE2", "with LoadData2DParams",
            cube::kPlainTypes | on_chips(cube::kInt4, 0))
template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData2DParams& loadDataParams) {
  using namespace twinpu::ascend;
  require<PrimT<T>, cube::kPlainTypes | cube::kInt4, cube::kPlainTypes>();
  cube::load_line(cube::in_l0(dst), cube::in(cube::kL1, src), type_of<PrimT<T>>(), loadDataParams);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
              const LoadData2DParams& loadDataParams) {
  using namespace twinpu::ascend;
  require<contains<PrimT<T>>(cube::kPlainTypes)>();
  cube::load_line(cube::in_l1_or_l0(dst), src.twinpu_pointer(1), type_of<PrimT<T>>(),
                  loadDataParams);
}

TWINPU_LIST(LoadData, "MTE1, MTE2", "with LoadData2DParamsV2 or Load2DBitModeParam",
            on_chips(0, cube::kBlockTypes))
template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData2DParamsV2& loadDataParams) {
  using namespace twinpu::ascend;
  require<PrimT<T>, 0, cube::kBlockTypes>();
  cube::load_block(cube::in_l0(dst), cube::in(cube::kL1, src), type_of<PrimT<T>>(), loadDataParams);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
              const LoadData2DParamsV2& loadDataParams) {
  using namespace twinpu::ascend;
  require<PrimT<T>, 0, cube::kBlockTypes>();
  cube::load_block(cube::in(cube::kL1, dst), src.twinpu_pointer(1), type_of<PrimT<T>>(),
                   loadDataParams);
}

template <TPosition Dst, TPosition Src, class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const Load2DBitModeParam& loadDataParams) {
  using namespace twinpu::ascend;
  require<PrimT<T>, 0, cube::kBlockTypes>();
  require<space_of(Src) == cube::kL1 && (Dst == TPosition::A2 || Dst == TPosition::B2)>();
  const Load2DBitModeParam& bits = loadDataParams;
  cube::load_block(
      cube::in(space_of(Dst), dst), cube::in(cube::kL1, src), type_of<PrimT<T>>(),
      {bits.GetMStartPosition(), bits.GetKStartPosition(), bits.GetMStep(), bits.GetKStep(),
       bits.GetSrcStride(), bits.GetDstStride(), bits.ifTranspose, 0});
}

TWINPU_LIST(LoadData, "MTE1", "with MX scales", on_chips(0, cube::kMxTypes))
template <class T, class U>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src,
              const LocalTensor<fp8_e8m0_t>& srcMx, const LoadData2DParamsV2& loadDataParams,
              const LoadData2DMxParams& loadMxDataParams) {
  using namespace twinpu::ascend;
  require<PrimT<T>, 0, __is_same(T, U) ? cube::kMxTypes : 0>();
  if (!does_cube_work()) return;
  const twinpu::isa::Pointer to = cube::in_l0(dst);
  cube::load_block(to, cube::in(cube::kL1, src), type_of<PrimT<T>>(), loadDataParams);
  cube::load_scales(cube::companion_of(to), cube::in(cube::kL1, srcMx), loadMxDataParams);
}

TWINPU_API(LoadDataWithTranspose, "MTE1", cube::kPlainTypes | cube::kInt4, cube::kPlainTypes)
template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& loadDataParams) {
  using namespace twinpu::ascend;
  require<PrimT<T>, cube::kPlainTypes | cube::kInt4, cube::kPlainTypes>();
  cube::load_squares(cube::in_l0(dst), cube::in(cube::kL1, src), type_of<PrimT<T>>(),
                     loadDataParams);
}

TWINPU_LIST_MISSING(LoadDataWithTranspose, "LoadData2dTransposeParamsV2 for types of 32 bits")
template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParamsV2& loadDataParams) {
  using namespace twinpu::ascend;
  cube::load_spaced_squares<PrimT<T>>(cube::in_l0(dst), cube::in(cube::kL1, src), loadDataParams);
}

TWINPU_API(LoadDataWithSparse, "MTE1", kTypes<int8_t>, 0)
template <class T = int8_t, class U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<U>& idx, const LoadData2dParams& loadDataParam) {
  using namespace twinpu::ascend;
  require<!kIs3510 && __is_same(PrimT<T>, int8_t) && __is_same(PrimT<U>, uint8_t)>();
  cube::load_sparse(cube::in(cube::kL0B, dst), cube::in(cube::kL1, src), cube::in(cube::kL1, idx),
                    loadDataParam.startIndex, loadDataParam.repeatTimes);
}

}  // namespace AscendC
