#pragma once

// The tensor API's Copy and Mmad. A layout becomes tiles, so one copy serves every pair of formats.

#include "twinpu_ascend/cube/fixpipe.h"
#include "twinpu_ascend/cube/mmad.h"
#include "twinpu_ascend/cube/unfold.h"
#include "twinpu_ascend/te/tensors.h"

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };
enum class MmadType : uint8_t { NORMAL, MX };

struct CopyTrait {};

struct CopyL0C2GMTrait {
  RoundMode roundMode = RoundMode::DEFAULT;
  bool enableRelu = false;
  bool enableChannelSplit = false;
};

struct CopyL0C2UBTrait {
  RoundMode roundMode = RoundMode::DEFAULT;
  bool enableRelu = false;
  bool enableChannelSplit = false;
  DualDstMode dualDstCtl = DUAL_DST_DISABLE;
};

struct FixpipeParams {
  constexpr FixpipeParams(uint8_t flag = 0, bool subBlock = false)
      : unitFlag(flag), subBlockId(subBlock) {}

  uint8_t unitFlag;
  bool subBlockId;
};

template <class T>
struct Img2ColParams {
  uint16_t mExtension = 0;
  uint16_t kExtension = 0;
  uint8_t padList[4] = {};
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool transpose = false;
  bool fMatrixCtrl = false;
  T padValue{};
};

struct MmadTrait {
  constexpr MmadTrait() = default;
  constexpr MmadTrait(int32_t offset, bool aligns, bool fromTable, bool hasNoGemv, MmadType type)
      : fmOffset(offset),
        kDirectionAlign(aligns),
        cmatrixSource(fromTable),
        disableGemv(hasNoGemv),
        mmadType(type) {}

  int32_t fmOffset = 0;
  bool kDirectionAlign = false;
  bool cmatrixSource = false;
  bool disableGemv = true;
  MmadType mmadType = MmadType::NORMAL;
};

struct MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromZero)
      : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixInitVal(fromZero) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixInitVal = false;
};

template <class Trait>
struct DefaultTrait {
  using TraitType = Trait;
  static constexpr Trait value{};
};

#define TWINPU_PATH(Name, from, to, Trait)                \
  struct Name {                                           \
    static constexpr auto kFrom = Location::from::kSpace; \
    static constexpr auto kTo = Location::to::kSpace;     \
    using Default = DefaultTrait<Trait>;                  \
  };                                                      \
  using Name##TraitDefault = Name::Default;
TWINPU_PATH(CopyGM2L1, GM, L1, CopyTrait)
TWINPU_PATH(CopyGM2UB, GM, UB, CopyTrait)
TWINPU_PATH(CopyUB2GM, UB, GM, CopyTrait)
TWINPU_PATH(CopyL12L0A, L1, L0A, CopyTrait)
TWINPU_PATH(CopyL12L0B, L1, L0B, CopyTrait)
TWINPU_PATH(CopyL12L0ScaleA, L1, L0ScaleA, CopyTrait)
TWINPU_PATH(CopyL12L0ScaleB, L1, L0ScaleB, CopyTrait)
TWINPU_PATH(CopyL12BT, L1, BIAS, CopyTrait)
TWINPU_PATH(CopyL12FB, L1, FIXBUF, CopyTrait)
TWINPU_PATH(CopyL0C2GM, L0C, GM, CopyL0C2GMTrait)
TWINPU_PATH(CopyL0C2UB, L0C, UB, CopyL0C2UBTrait)
#undef TWINPU_PATH

struct MmadOperation {};
using MmadTraitDefault = DefaultTrait<MmadTrait>;

template <class OperationType, class TraitType, class ParamsType = FixpipeParams>
struct CopyTraits {
  using Operation = OperationType;
  using Trait = TraitType;
  using Params = ParamsType;
};

template <class AtomType>
struct CopyAtom {
  template <class Params = FixpipeParams>
  [[nodiscard]] constexpr auto with(const Params& given) const {
    return CopyAtom<CopyTraits<typename AtomType::Operation, typename AtomType::Trait, Params>>{
        given};
  }

  typename AtomType::Params params;
};

template <class AtomType>
struct MmadAtom {
  [[nodiscard]] constexpr MmadAtom with(const MmadParams& given) const { return {given}; }

  MmadParams params;
};

}  // namespace AscendC::Te

namespace twinpu::ascend::nested {

// Matrices as they are stored: a turned one's rows are the columns of what it stands for.
struct Matrices {
  Tiles tiles;
  uint32_t rows;
  uint32_t columns;
  bool is_turned;
  uint32_t count = 1;
  int64_t stride = 0;

  [[nodiscard]] Tiles at(uint32_t index) const {
    Tiles one = tiles;
    one.start = tiles.start + (index * stride);
    return one;
  }
  [[nodiscard]] bool is_plain() const { return tiles.width == Tiles::kWhole; }
};

// Steps within a fractal and between fractals, in elements.
struct Axis {
  uint64_t inner;
  uint64_t outer;
  uint64_t inner_stride;
  uint64_t outer_stride;

  [[nodiscard]] uint64_t step() const { return inner == 1 ? outer_stride : inner_stride; }
};

template <class Size, class Step>
Axis axis_of(const Size& size, const Step& step) {
  const auto number = [](auto value) { return static_cast<uint64_t>(value); };
  if constexpr (is_tuple_v<Size>) {
    return {number(get<0>(size)), number(get<1>(size)), number(get<0>(step)), number(get<1>(step))};
  } else {
    return {1, number(size), 0, number(step)};
  }
}

inline Matrices matrices_of(Pointer start, Type type, const Axis& down, const Axis& across,
                            bool is_turned) {
  const auto bytes = [type](uint64_t count) {
    return static_cast<int64_t>(isa::bytes_of(type, count));
  };
  const int64_t pitch = bytes(down.step());
  const Tiles tiles{start,
                    type,
                    across.inner == 1 ? Tiles::kWhole : static_cast<uint32_t>(bytes(across.inner)),
                    pitch,
                    down.inner == 1 ? Tiles::kRows * pitch : bytes(down.outer_stride),
                    bytes(across.outer_stride)};
  const auto columns = static_cast<uint32_t>(across.inner * across.outer);
  if ((across.step() != 1 && columns > 1) || (down.inner != 1 && down.inner != Tiles::kRows) ||
      (tiles.width & (tiles.width - 1)) != 0 || (!tiles.is_evenly_spaced() && pitch != tiles.width))
    twinpu_fault("is given a layout that is in none of the chip's formats");
  return {tiles, static_cast<uint32_t>(down.inner * down.outer), columns, is_turned};
}

template <class Pattern, class Shape, class Stride>
Matrices matrices_of(Pointer start, Type type, const Shape& shape, const Stride& stride) {
  if constexpr (has_batch<Shape>()) {
    Matrices all = matrices_of<Pattern>(start, type, get<1>(shape), get<1>(stride));
    all.count = get<0>(shape);
    all.stride = static_cast<int64_t>(isa::bytes_of(type, get<0>(stride)));
    return all;
  } else {
    static_assert(rank_of<Shape>() == 2, "the layout must be that of a matrix, or of a batch");
    const Axis rows = axis_of(get<0>(shape), get<0>(stride));
    const Axis columns = axis_of(get<1>(shape), get<1>(stride));
    const bool is_turned =
        __is_same(Pattern, AscendC::Std::ignore_t) ? columns.step() != 1 : kIsTurned<Pattern>;
    return matrices_of(start, type, is_turned ? columns : rows, is_turned ? rows : columns,
                       is_turned);
  }
}

// A matrix of pixels by channels for each line of an image.
template <class Pattern, class Shape, class Stride>
Matrices lines_of(Pointer start, Type type, const Shape& shape, const Stride& stride) {
  constexpr size_t kLine = __is_same(Pattern, Te::NHWCLayoutPtn) ? 1 : 2;
  constexpr size_t kChannel = kLine == 1 ? 3 : 1;
  constexpr bool kTurned = __is_same(Pattern, Te::NCHWLayoutPtn);
  const Axis pixels = axis_of(get<kLine + 1>(shape), get<kLine + 1>(stride));
  Axis channels = axis_of(get<kChannel>(shape), get<kChannel>(stride));
  const Axis images = axis_of(get<0>(shape), get<0>(stride));
  if constexpr (rank_of<Shape>() == 5) {
    if (images.outer > 1 && images.outer_stride != channels.outer * channels.outer_stride)
      cube::unsupported("with gaps between images");
    channels = {static_cast<uint64_t>(get<4>(shape)), images.outer * channels.outer, 1,
                channels.outer_stride};
  } else {
    check_range("N", static_cast<int64_t>(images.outer), 1, 1);
  }
  Matrices all =
      matrices_of(start, type, kTurned ? channels : pixels, kTurned ? pixels : channels, kTurned);
  all.count = get<kLine>(shape);
  all.stride = static_cast<int64_t>(isa::bytes_of(type, get<kLine>(stride)));
  return all;
}

// The same as one matrix.
inline Matrices joined(Matrices lines) {
  uint32_t& pixels = lines.is_turned ? lines.columns : lines.rows;
  const int64_t pixel = lines.is_turned ? size_of(lines.tiles.type) : lines.tiles.pitch;
  if (lines.count > 1 && lines.stride != pixels * pixel)
    cube::lacks("with gaps between an image's lines");
  pixels *= lines.count;
  lines.count = 1;
  return lines;
}

template <class Tensor>
using PatternOf = Te::GetLayoutPattern<typename Tensor::layoutType>;

template <Space kSpace, class Tensor>
Pointer start_of(const Tensor& tensor) {
  constexpr Space kNamed = Tensor::iterator::Place::kSpace;
  static_assert(kNamed == kSpace || kNamed == Space::kRegister,
                "the tensor is in the wrong memory");
  return cube::in(kSpace, tensor.Data().Get());
}

template <Space kSpace, class Tensor>
Matrices matrices_in(const Tensor& tensor) {
  using Pattern = PatternOf<Tensor>;
  constexpr Type kType = type_of<typename Tensor::valueType>();
  if constexpr (kIsImage<Pattern>) {
    return lines_of<Pattern>(start_of<kSpace>(tensor), kType, tensor.Shape(), tensor.Stride());
  } else {
    return matrices_of<Pattern>(start_of<kSpace>(tensor), kType, tensor.Shape(), tensor.Stride());
  }
}

// Copies as much as both have.
inline void copy_matrices(const Matrices& to, const Matrices& from) {
  using AscendC::Std::min;
  const Space space = to.tiles.start.space;
  const bool turns = to.is_turned != from.is_turned;
  const uint32_t count = min(to.count, from.count);
  const uint32_t rows = min(from.rows, turns ? to.columns : to.rows);
  const uint32_t columns = min(from.columns, turns ? to.rows : to.columns);
  const auto bytes = static_cast<int64_t>(isa::bytes_of(from.tiles.type, columns));
  if (space == cube::kL1 || space == cube::kL0A || space == cube::kL0B ||
      space >= Space::kLeftScale) {
    if (!does_cube_work() || rows == 0 || columns == 0) return;
    const bool is_right = space == cube::kL0B || space == Space::kRightScale;
    if (space == cube::kL1 ? to.is_plain() && (turns || !from.is_plain())
                           : to.is_plain() || from.is_plain() || to.is_turned != is_right)
      cube::lacks("between these formats");
    for (uint32_t i = 0; i < count; ++i)
      cube::retile_and_pad(cube::pipe_from(from.tiles.start),
                           {to.at(i), from.at(i), rows, columns, turns});
    return;
  }
  if (turns || !to.is_plain() || !from.is_plain()) cube::unsupported("between these formats");
  for (uint32_t i = 0; i < count; ++i) {
    const Pointer into = to.at(i).start;
    const Pointer source = from.at(i).start;
    if (space == cube::kBT) {
      cube::copy_bias(into, source, from.tiles.type, {1, rows * bytes, 0, 0});
    } else if (space == cube::kFB) {
      cube::copy_factors(into, source, {1, rows * bytes, 0, 0});
    } else {
      copy(into, to.tiles.pitch, source, from.tiles.pitch, bytes, rows);
    }
  }
}

template <class T>
void unfold_image(const Matrices& to, const Matrices& lines, const Te::Img2ColParams<T>& params) {
  AscendC::SetFmatrix(lines.count, lines.rows, params.padList,
                      static_cast<AscendC::FmatrixMode>(params.fMatrixCtrl));
  AscendC::SetLoadDataPaddingValue(params.padValue);
  AscendC::SetLoadDataRepeat({0, 1, 0, static_cast<uint16_t>(to.tiles.across / cube::kFractal)});
  cube::load_unfolded<T>(
      to.tiles.start, joined(lines).tiles.start,
      {params.kExtension, params.mExtension, 0, 0, params.strideW, params.strideH, params.filterW,
       params.filterH, params.dilationFilterW, params.dilationFilterH, params.filterSizeW,
       params.filterSizeH, params.transpose, params.fMatrixCtrl,
       static_cast<uint16_t>(lines.columns)});
}

// Completes `drain` from the layouts. `factor_stride` is between those of two matrices.
template <class To, class From>
void drain_matrices(const Matrices& to, const Matrices& from, cube::Drain drain,
                    int64_t factor_stride) {
  using AscendC::CO2Layout;
  using AscendC::Std::min;
  if (from.is_turned || from.tiles.width != cube::kSumRow)
    twinpu_fault("needs a source in NZ, with a C0 of 16");
  drain.rows = min(from.rows, to.is_turned ? to.columns : to.rows);
  drain.columns = min(from.columns, to.is_turned ? to.rows : to.columns);
  drain.from_stride = from.tiles.across / cube::kSumRow;
  drain.to_stride = to.is_plain() ? to.tiles.pitch : to.tiles.across;
  drain.layout = !to.is_plain() ? CO2Layout::NZ
                 : to.is_turned ? CO2Layout::COLUMN_MAJOR
                                : CO2Layout::ROW_MAJOR;
  if (!to.is_plain() && (to.is_turned || to.tiles.width != cube::result_width(sizeof(To), drain)))
    cube::lacks("into this format");
  for (uint32_t i = 0; i < min(to.count, from.count); ++i) {
    cube::drain_sums<To, From>(to.at(i).start, from.at(i).start, drain);
    drain.factors.start = drain.factors.start + factor_stride;
  }
}

// `quant` is nothing, a factor, or a tensor of them.
template <class Atom, class Dst, class Src, class Quant>
void drain(const Te::FixpipeParams& params, const Dst& dst, const Src& src, const Quant& quant) {
  using To = typename Dst::valueType;
  using From = typename Src::valueType;
  constexpr auto kTrait = Atom::Trait::value;
  constexpr bool kScales = !__is_same(Quant, AscendC::Std::ignore_t);
  constexpr bool kIsHybrid = kTrait.roundMode == Te::RoundMode::HYBRID;
  constexpr QuantMode_t kMode =
      kIsHybrid ? QF322HIF8_PRE_HYBRID : cube::mode_for(type_of<To>(), type_of<From>(), kScales);
  require<kIs3510 && (kScales ? kMode != NoQuant : !kIsHybrid)>();
  cube::Drain drain{};
  drain.mode = kMode;
  drain.relu = kTrait.enableRelu;
  drain.splits_channels = kTrait.enableChannelSplit;
  drain.unit_flag = params.unitFlag;
  drain.sub_block = params.subBlockId;
  if constexpr (Atom::Operation::kTo == Space::kVector)
    drain.halves = static_cast<cube::Halves>(kTrait.dualDstCtl);
  int64_t factor_stride = 0;
  if constexpr (Te::IsAttrTensorV<Quant>) {
    const Matrices factors = matrices_in<cube::kL1>(quant);
    ++drain.mode;
    drain.factors = {factors.tiles.start};
    factor_stride = factors.stride;
  } else if constexpr (kScales) {
    drain.factors = immediate(static_cast<uint64_t>(quant));
  }
  const Matrices to = matrices_in<Atom::Operation::kTo>(dst);
  drain_matrices<To, From>(kIsImage<PatternOf<Dst>> ? joined(to) : to, matrices_in<cube::kL0C>(src),
                           drain, factor_stride);
}

template <class Trait, class Dst, class Left, class Right>
void multiply(const Te::MmadParams& given, const Dst& dst, const Left& left, const Right& right,
              Pointer bias) {
  using cube::Product;
  constexpr Te::MmadTrait kTrait = Trait::value;
  require<kIs3510 && sizeof(Trait) != 0>();
  AscendC::MmadParams params(given.m, given.n, given.k, given.unitFlag, kTrait.cmatrixSource,
                             given.cmatrixInitVal && bias.space != cube::kBT);
  params.disableGemv = kTrait.disableGemv;
  cube::multiply<kTrait.mmadType == Te::MmadType::MX ? Product::kScaled : Product::kPlain,
                 typename Dst::valueType, typename Left::valueType, typename Right::valueType>(
      {start_of<cube::kL0C>(dst), start_of<cube::kL0A>(left), start_of<cube::kL0B>(right), bias},
      params);
}

}  // namespace twinpu::ascend::nested

namespace AscendC::Te {

TWINPU_API(Te::MakeCopy Te::Copy, "any", 0, kYes)
template <class CopyOperationType, class CopyTraitType = typename CopyOperationType::Default>
constexpr auto MakeCopy(const CopyOperationType& /*copyOperation*/,
                        const CopyTraitType& /*copyTrait*/ = {}) {
  return CopyAtom<CopyTraits<CopyOperationType, CopyTraitType>>{};
}

template <class AtomType, class DstTensor, class SrcTensor>
void Copy(const CopyAtom<AtomType>& atomCopy, const DstTensor& dst, const SrcTensor& src) {
  using namespace twinpu::ascend;
  using Path = typename AtomType::Operation;
  using To = typename DstTensor::valueType;
  using From = typename SrcTensor::valueType;
  if constexpr (Path::kFrom == cube::kL0C) {
    nested::drain<AtomType>(atomCopy.params, dst, src, Std::ignore);
  } else {
    constexpr bool kWidens =
        __is_same(To, float) && contains<From>(kFloatTypes) && Path::kTo == cube::kBT;
    require<kIs3510 && (__is_same(To, From) || kWidens)>();
    const nested::Matrices to = nested::matrices_in<Path::kTo>(dst);
    const nested::Matrices from = nested::matrices_in<Path::kFrom>(src);
    if constexpr (Path::kTo == cube::kL0A && nested::kIsImage<nested::PatternOf<SrcTensor>>) {
      nested::unfold_image<To>(to, from, atomCopy.params);
    } else {
      nested::copy_matrices(to, from);
    }
  }
}

template <class AtomType, class DstTensor, class SrcTensor, class QuantParam>
void Copy(const CopyAtom<AtomType>& atomCopy, const DstTensor& dst, const SrcTensor& src,
          const QuantParam& quant) {
  static_assert(AtomType::Operation::kFrom == twinpu::ascend::cube::kL0C,
                "only copies from L0C quantise");
  nested::drain<AtomType>(atomCopy.params, dst, src, quant);
}

TWINPU_API(Te::MakeMmad Te::Mmad, "M", 0, cube::kFactorsOn3510 | kFp4Types)
template <class MmadOperationType, class MmadTraitType = MmadTraitDefault>
constexpr auto MakeMmad(const MmadOperationType& /*mmadOperation*/,
                        const MmadTraitType& /*mmadTrait*/ = {}) {
  return MmadAtom<MmadTraitType>{};
}

template <class AtomType, class DstTensor, class FmTensor, class FilterTensor>
void Mmad(const MmadAtom<AtomType>& atomMmad, const DstTensor& dst, const FmTensor& fm,
          const FilterTensor& filter) {
  nested::multiply<AtomType>(atomMmad.params, dst, fm, filter, {});
}

template <class AtomType, class DstTensor, class FmTensor, class FilterTensor, class BiasTensor>
void Mmad(const MmadAtom<AtomType>& atomMmad, const DstTensor& dst, const FmTensor& fm,
          const FilterTensor& filter, const BiasTensor& bias) {
  using namespace twinpu::ascend;
  require<__is_same(typename BiasTensor::valueType, typename DstTensor::valueType)>();
  nested::multiply<AtomType>(atomMmad.params, dst, fm, filter, nested::start_of<cube::kBT>(bias));
}

}  // namespace AscendC::Te
