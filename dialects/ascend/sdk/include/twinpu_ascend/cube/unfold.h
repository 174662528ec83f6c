#pragma once

// The 3D loads, which unfold an image in L1 into a matrix, and their mode registers.

#include "twinpu_ascend/cube/load.h"

namespace AscendC {

constexpr int32_t PAD_SIZE = 4;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

template <class T>
struct LoadData3DParamsV2 {
  LoadData3DParamsV2() = default;
  LoadData3DParamsV2(const uint8_t (&margins)[PAD_SIZE], uint16_t height, uint16_t width,
                     uint16_t channels, uint16_t kCount, uint16_t mCount, uint16_t kStart,
                     uint16_t mStart, uint8_t stepW, uint8_t stepH, uint8_t columns, uint8_t rows,
                     uint8_t dilationW, uint8_t dilationH, bool transposes, bool smallK, T padding,
                     bool widens = false, bool heightens = false, bool usesRightMap = false)
      : padList{margins[0], margins[1], margins[2], margins[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(kCount),
        mExtension(mCount),
        kStartPt(kStart),
        mStartPt(mStart),
        strideW(stepW),
        strideH(stepH),
        filterW(columns),
        filterH(rows),
        dilationFilterW(dilationW),
        dilationFilterH(dilationH),
        enTranspose(transposes),
        enSmallK(smallK),
        padValue(padding),
        filterSizeW(widens),
        filterSizeH(heightens),
        fMatrixCtrl(usesRightMap) {}

  uint8_t padList[PAD_SIZE] = {};
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t channelSize = 0;
  uint16_t kExtension = 0;
  uint16_t mExtension = 0;
  uint16_t kStartPt = 0;
  uint16_t mStartPt = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  T padValue{};
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x10101010101;
};

struct Load3DBitModeConfig0 {
  uint64_t kStep : 16, mStep : 16, kPos : 16, mPos : 16;
};
struct Load3DBitModeConfig1 {
  uint64_t strideW : 6, strideH : 6, Wk : 8, Hk : 8, dilationW : 8, dilationH : 8, filterW : 1,
      filterH : 1, transpose : 1, fmatrixCtrl : 1, sizeChannel : 16;
};

struct Load3DBitModeParam {
  Load3DBitModeParam() = default;
  template <class T>
  Load3DBitModeParam(const LoadData3DParamsV2<T>& from)
      : config0BitMode{from.kExtension, from.mExtension, from.kStartPt, from.mStartPt},
        config1BitMode{from.strideW,     from.strideH,         from.filterW,
                       from.filterH,     from.dilationFilterW, from.dilationFilterH,
                       from.filterSizeW, from.filterSizeH,     from.enTranspose,
                       from.fMatrixCtrl, from.channelSize} {}

  TWINPU_BIT_FIELD(uint64_t, Config0, config0)
  TWINPU_BIT_FIELD(uint64_t, Config1, config1)
  TWINPU_BIT_FIELD(uint16_t, KExtension, config0BitMode.kStep)
  TWINPU_BIT_FIELD(uint16_t, MExtension, config0BitMode.mStep)
  TWINPU_BIT_FIELD(uint16_t, KStartPt, config0BitMode.kPos)
  TWINPU_BIT_FIELD(uint16_t, MStartPt, config0BitMode.mPos)
  TWINPU_BIT_FIELD(uint8_t, StrideW, config1BitMode.strideW)
  TWINPU_BIT_FIELD(uint8_t, StrideH, config1BitMode.strideH)
  TWINPU_BIT_FIELD(uint8_t, FilterW, config1BitMode.Wk)
  TWINPU_BIT_FIELD(uint8_t, FilterH, config1BitMode.Hk)
  TWINPU_BIT_FIELD(uint8_t, DilationFilterW, config1BitMode.dilationW)
  TWINPU_BIT_FIELD(uint8_t, DilationFilterH, config1BitMode.dilationH)
  TWINPU_BIT_FIELD(bool, FilterSizeW, config1BitMode.filterW)
  TWINPU_BIT_FIELD(bool, FilterSizeH, config1BitMode.filterH)
  TWINPU_BIT_FIELD(bool, Transpose, config1BitMode.transpose)
  TWINPU_BIT_FIELD(bool, FmatrixCtrl, config1BitMode.fmatrixCtrl)
  TWINPU_BIT_FIELD(uint16_t, ChannelSize, config1BitMode.sizeChannel)

  union {
    uint64_t config0 = 0;
    Load3DBitModeConfig0 config0BitMode;
  };
  union {
    uint64_t config1 = 0;
    Load3DBitModeConfig1 config1BitMode;
  };
};

struct SetFMatrixBitModeConfig0 {
  uint16_t l1H;
  uint16_t l1W;
  uint8_t padList0;
  uint8_t padList1;
  uint8_t padList2;
  uint8_t padList3;
};

struct SetFMatrixBitModeParams {
  SetFMatrixBitModeParams() = default;
  template <class T>
  SetFMatrixBitModeParams(const LoadData3DParamsV2<T>& from)
      : config0BitMode{from.l1H,        from.l1W,        from.padList[0],
                       from.padList[1], from.padList[2], from.padList[3]} {}

  TWINPU_BIT_FIELD(uint64_t, Config0, config0)
  TWINPU_BIT_FIELD(uint16_t, L1H, config0BitMode.l1H)
  TWINPU_BIT_FIELD(uint16_t, L1W, config0BitMode.l1W)
  void SetPadList(const uint8_t padList[PAD_SIZE]) {
    config0BitMode = {GetL1H(), GetL1W(), padList[0], padList[1], padList[2], padList[3]};
  }

  union {
    uint64_t config0 = 0;
    SetFMatrixBitModeConfig0 config0BitMode;
  };
};

struct LoadDataRepeatParam {
  LoadDataRepeatParam() = default;
  LoadDataRepeatParam(uint16_t stride, uint8_t times, uint8_t mode, uint16_t toStride = 0)
      : repeatStride(stride), repeatTime(times), repeatMode(mode), dstStride(toStride) {}

  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1;
  uint8_t repeatMode = 0;
  uint16_t dstStride = 0;
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

}  // namespace AscendC

namespace twinpu::ascend::cube {

constexpr TypeSet kImageTypesOn2201 = kPlainTypes | kInt4;
constexpr TypeSet kImageTypesOn3510 = kPlainTypes | kFp8Types;

// The arguments of a 3D load, in the order of the C API.
struct Unfolding {
  uint16_t columns;
  uint16_t rows;
  uint16_t first_column;
  uint16_t first_row;
  uint8_t step_w;
  uint8_t step_h;
  uint8_t filter_w;
  uint8_t filter_h;
  uint8_t dilation_w;
  uint8_t dilation_h;
  bool widens;  // the filter by 256
  bool heightens;
  bool transposes;
  bool uses_right_map;
  uint16_t channels;
};

struct Repeats {
  static constexpr uint64_t kAtStart = 1 << 16;

  uint64_t stride : 16, count : 8, goes_across : 1, : 7, to_stride : 16, to_start : 16;
};

inline void set_repeats(bool is_right, uint64_t bits) {
  modes().unfolding[is_right ? 1 : 0].repeat = bits ^ Repeats::kAtStart;
}

inline void set_feature_map(bool is_right, const FeatureMap& map) {
  check_range("l1H", map.height, 0, 32767);
  check_range("l1W", map.width, 0, 32767);
  modes().unfolding[is_right ? 1 : 0].map = map;
}

template <class T>
uint32_t padding_bits(T value) {
  return static_cast<uint32_t>(immediate(value).value);
}

inline void set_boundary(uint64_t bytes) {
  if (bytes != 0) check_range("boundaryValue", static_cast<int64_t>(bytes), 1024, 512 * 1024);
  modes().boundary = bytes;
}

// All but where the block is and goes.
inline Unfold unfold_of(Pointer from, Type type, const Unfolding& load) {
  const Modes::Unfolding& mode = modes().unfolding[load.uses_right_map ? 1 : 0];
  const uint8_t* const margins = mode.map.margins;
  const uint32_t bits = bits_of(type);
  const uint32_t ones = UINT32_MAX >> (32 - bits);
  Unfold unfold{
      {},
      from,
      {load.channels, uint32_t{mode.map.height} + margins[2] + margins[3],
       uint32_t{mode.map.width} + margins[0] + margins[1],
       load.filter_h + (load.heightens ? 256U : 0), load.filter_w + (load.widens ? 256U : 0),
       load.step_h, load.step_w, load.dilation_h, load.dilation_w},
      per_block(type),
      margins[0],
      margins[1],
      margins[2],
      margins[3],
      (mode.padding & ones) * (UINT32_MAX / ones)};
  if (const uint64_t ring = modes().boundary; ring != 0) {
    const uint64_t lead = twinpu_place_of(kL1, from.address);
    if (lead >= ring) twinpu_fault("is given a source beyond the boundary that was set for L1");
    if (lead + isa::bytes_of(type, uint64_t{load.channels} * mode.map.height * mode.map.width) >
        ring) {
      unfold.from = at_address(kL1, 0);
      unfold.ring = ring;
      unfold.lead = lead;
    }
  }
  return unfold;
}

inline void check_unfolding(const Unfold& unfold, Type type, const Unfolding& load) {
  const Window& window = unfold.window;
  check_range("strideW", load.step_w, 0, 63);
  check_range("strideH", load.step_h, 0, 63);
  if (load.step_w == 0) unsupported("with strideW = 0");
  check_multiple("kStartPt", load.first_column, per_block(type));
  const uint32_t rest = load.channels % per_block(type);
  if ((rest & (rest - 1)) != 0 || rest % (is_packed(type) ? 8 : 4) != 0)
    twinpu_fault("is given channelSize = %u, whose last block cannot have %u", load.channels, rest);
  if (window.column_span() > window.width || window.row_span() > window.height)
    twinpu_fault("is given a filter that is larger than the padded feature map");
}

// Where a matrix of `rows` by `columns` goes in L0A or L0B.
inline Tiles unfolded_tiles(Pointer to, Type type, uint32_t rows, uint32_t columns,
                            const Repeats& repeats) {
  const uint32_t across = parts(columns, per_block(type));
  if (!kIs3510)
    return to.space == kL0A ? fractals(to, type, across, 1)
                            : fractals(to, type, 1, parts(rows, kSide));
  if (repeats.to_stride == 0 && across > 1) {
    twinpu_warn(Kind::kInvalidArgument,
                "needs a dstStride on " TWINPU_CHIP_NAME
                "\n"
                "set it with SetLoadDataRepeat or SetLoadDataRepeatWithStride");
  }
  return fractals(to + (repeats.to_start * kFractal), type, 1,
                  repeats.to_stride != 0 ? repeats.to_stride : parts(rows, kSide));
}

inline void load_unfolded(Pointer to, Pointer from, Type type, const Unfolding& load) {
  if (!does_cube_work()) return;
  const Modes::Unfolding& mode = modes().unfolding[load.uses_right_map ? 1 : 0];
  const auto repeats = __builtin_bit_cast(Repeats, mode.repeat ^ Repeats::kAtStart);
  Unfold unfold = unfold_of(from, type, load);
  const uint64_t depth = unfold.window.taps() * load.channels;
  if (depth == 0 || mode.map.height == 0 || mode.map.width == 0 || load.rows == 0 ||
      load.columns == 0)
    return;
  check_unfolding(unfold, type, load);
  unfold.transposes = load.transposes || to.space == kL0B;
  if (unfold.transposes && !kIs3510 && bits_of(type) < 16) lacks("with a transpose of this type");

  // The repeats make one matrix, each with whole fractals.
  const uint32_t block = per_block(type);
  const bool across = repeats.goes_across != 0;
  const uint32_t height = parts(load.rows, kSide) * kSide;
  const uint32_t width = parts(load.columns, block) * block;
  const uint32_t all_rows = height * (across ? 1 : repeats.count);
  const uint32_t all_columns = width * (across ? repeats.count : 1);
  const Tiles tiles = unfold.transposes ? unfolded_tiles(to, type, all_columns, all_rows, repeats)
                                        : unfolded_tiles(to, type, all_rows, all_columns, repeats);
  for (uint32_t i = 0; i < repeats.count; ++i) {
    const uint32_t row = across ? 0 : i * height;
    const uint32_t column = across ? i * width : 0;
    unfold.first_row = load.first_row + (across ? 0 : i * repeats.stride * kSide);
    unfold.first_column = load.first_column + (across ? i * repeats.stride * block : 0);
    if (unfold.first_column >= depth)
      twinpu_fault("starts beyond the %u columns of the unfolded matrix",
                   static_cast<unsigned>(depth));
    unfold.rows = load.rows;
    unfold.columns = __builtin_elementwise_min(uint64_t{load.columns}, depth - unfold.first_column);
    unfold.to = tiles;
    unfold.to.start =
        tiles.start + (unfold.transposes ? tiles.offset(column, isa::bytes_of(type, row))
                                         : tiles.offset(row, isa::bytes_of(type, column)));
    if (i > 0) unfold.to.start.alignment = 1;
    emit(Pipe::kMove, unfold);
  }
}

template <class T>
void load_unfolded(Pointer to, Pointer from, const Unfolding& load) {
  require<T, kImageTypesOn2201, kImageTypesOn3510>();
  load_unfolded(to, from, type_of<T>(), load);
}

inline void check_small_k(bool enabled) {
  if (enabled) lacks("with enSmallK");
}

}  // namespace twinpu::ascend::cube

namespace AscendC {

TWINPU_API(SetFmatrix SetLoadDataPaddingValue SetLoadDataRepeat, "S", kYes, kYes)
inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE],
                       const FmatrixMode& fmatrixMode) {
  twinpu::ascend::cube::set_feature_map(
      fmatrixMode == FmatrixMode::FMATRIX_RIGHT,
      {l1H, l1W, {padList[0], padList[1], padList[2], padList[3]}});
}

inline void SetFmatrix(const SetFMatrixBitModeParams& param, const FmatrixMode& fmatrixMode) {
  using namespace twinpu::ascend;
  require<kIs3510>();
  cube::set_feature_map(fmatrixMode == FmatrixMode::FMATRIX_RIGHT,
                        __builtin_bit_cast(cube::FeatureMap, param.config0));
}

template <class T>
void SetLoadDataPaddingValue(T padValue) {
  using namespace twinpu::ascend;
  require<sizeof(T) <= 4>();
  for (auto& mode : cube::modes().unfolding) mode.padding = cube::padding_bits(padValue);
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& repeatParams) {
  using namespace twinpu::ascend;
  check_range("repeatMode", repeatParams.repeatMode, 0, 1);
  if (!kIs3510 && repeatParams.dstStride != 0) cube::lacks("with dstStride");
  const uint64_t bits = repeatParams.repeatStride | uint64_t{repeatParams.repeatTime} << 16 |
                        uint64_t{repeatParams.repeatMode} << 24 |
                        uint64_t{repeatParams.dstStride} << 32;
  cube::set_repeats(false, bits);
  cube::set_repeats(true, bits);
}

TWINPU_API(SetLoadDataRepeatWithStride, "S", 0, kYes)
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& repeatParams) {
  twinpu::ascend::require<twinpu::ascend::kIs3510>();
  SetLoadDataRepeat(repeatParams);
}

TWINPU_API(SetLoadDataBoundary, "S", kYes, 0)
inline void SetLoadDataBoundary(uint32_t boundaryValue) {
  twinpu::ascend::require<!twinpu::ascend::kIs3510>();
  twinpu::ascend::cube::set_boundary(boundaryValue);
}

TWINPU_LIST(LoadData, "MTE1", "with LoadData3DParamsV2, its Pro form or Load3DBitModeParam",
            on_chips(cube::kImageTypesOn2201, cube::kImageTypesOn3510))
template <class T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG,
          class U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2<U>& loadDataParams) {
  using namespace twinpu::ascend;
  static_assert(__is_same(U, PrimT<T>), "padValue must have the tensors' type");
  const LoadData3DParamsV2<U>& given = loadDataParams;
  cube::check_small_k(given.enSmallK);
  if (defaultConfig.isSetFMatrix)
    SetFmatrix(given.l1H, given.l1W, given.padList, static_cast<FmatrixMode>(given.fMatrixCtrl));
  if (defaultConfig.isSetPadding) SetLoadDataPaddingValue(given.padValue);
  cube::load_unfolded<U>(
      cube::in_l0(dst), cube::in(cube::kL1, src),
      {given.kExtension, given.mExtension, given.kStartPt, given.mStartPt, given.strideW,
       given.strideH, given.filterW, given.filterH, given.dilationFilterW, given.dilationFilterH,
       given.filterSizeW, given.filterSizeH, given.enTranspose, given.fMatrixCtrl,
       given.channelSize});
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2Pro& loadDataParams) {
  using namespace twinpu::ascend;
  const LoadData3DParamsV2Pro& given = loadDataParams;
  cube::check_small_k(given.enSmallK);
  const auto block = __builtin_bit_cast(Vec<uint16_t, 4>, given.extConfig);
  const auto filter = __builtin_bit_cast(Vec<uint8_t, 8>, given.filterConfig);
  cube::load_unfolded<PrimT<T>>(
      cube::in_l0(dst), cube::in(cube::kL1, src),
      {block[0], block[1], block[2], block[3], filter[0], filter[1], filter[2], filter[3],
       filter[4], filter[5], given.filterSizeW, given.filterSizeH, given.enTranspose,
       given.fMatrixCtrl, given.channelSize});
}

template <TPosition Dst, TPosition Src, class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const Load3DBitModeParam& loadDataParams) {
  using namespace twinpu::ascend;
  require<kIs3510 && space_of(Src) == cube::kL1 &&
          (Dst == TPosition::A2 || Dst == TPosition::B2)>();
  const Load3DBitModeParam& bits = loadDataParams;
  cube::load_unfolded<PrimT<T>>(
      cube::in(space_of(Dst), dst), cube::in(cube::kL1, src),
      {bits.GetKExtension(), bits.GetMExtension(), bits.GetKStartPt(), bits.GetMStartPt(),
       bits.GetStrideW(), bits.GetStrideH(), bits.GetFilterW(), bits.GetFilterH(),
       bits.GetDilationFilterW(), bits.GetDilationFilterH(), bits.GetFilterSizeW(),
       bits.GetFilterSizeH(), bits.GetTranspose(), bits.GetFmatrixCtrl(), bits.GetChannelSize()});
}

TWINPU_API(LoadDataWithStride, "MTE1", 0, cube::kImageTypesOn3510)
template <class T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG,
          class U = PrimT<T>>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LoadData3DParamsV2<U>& loadDataParams) {
  twinpu::ascend::require<U, 0, twinpu::ascend::cube::kImageTypesOn3510>();
  LoadData<T, defaultConfig, U>(dst, src, loadDataParams);
}

}  // namespace AscendC
