#pragma once

// Copies out of L0C, which quantise, rectify and change the layout on the way.

#include "twinpu_ascend/cube/copy.h"
#include "twinpu_ascend/sync.h"

// After the casts, each mode with one factor comes before its twin with one for each column.
enum QuantMode_t : uint8_t {
  NoQuant,
  F322F16,
  F322BF16,
  DEQF16,
  VDEQF16,
  QF322B8_PRE,
  VQF322B8_PRE,
  REQ8,
  VREQ8,
  QF322FP8_PRE,
  VQF322FP8_PRE,
  QF322HIF8_PRE,
  VQF322HIF8_PRE,
  QF322HIF8_PRE_HYBRID,
  VQF322HIF8_PRE_HYBRID,
  QS322BF16_PRE,
  VQS322BF16_PRE,
  QF322F16_PRE,
  VQF322F16_PRE,
  QF322BF16_PRE,
  VQF322BF16_PRE,
  QF322F32_PRE,
  VQF322F32_PRE,
};

namespace AscendC {

using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

// In NZ, dstStride counts blocks. srcNdStride counts fractals, but on dav-3510 their rows.
struct FixpipeParamsV220 {
  FixpipeParamsV220() = default;
  FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t fromStride, uint32_t toStride,
                    bool rectifies, QuantMode_t mode = NoQuant, uint64_t factor = 0,
                    uint16_t count = 1, uint16_t fromMatrixStride = 0, uint16_t toMatrixStride = 0,
                    uint8_t flag = 0)
      : nSize(columns),
        mSize(rows),
        srcStride(fromStride),
        dstStride(toStride),
        quantPre(mode),
        deqScalar(factor),
        ndNum(count),
        srcNdStride(fromMatrixStride),
        dstNdStride(toMatrixStride),
        reluEn(rectifies),
        unitFlag(flag) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint16_t dstNdStride = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  union {
    bool isChannelSplit = false;
    bool channelSplit;
  };
};

struct Nz2NdParams {
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint32_t dstNdStride = 0;
};

struct Nz2DnParams {
  uint16_t dnNum = 1;
  uint16_t srcNzMatrixStride = 0;
  uint32_t dstDnMatrixStride = 0;
  uint16_t srcNzC0Stride = 0;
};

template <CO2Layout format>
struct TransformParams {
  using PARAMS = __type_pack_element<static_cast<int>(format), uint8_t, Nz2NdParams, Nz2DnParams>;
};

// The destination's strides count elements, and the source's count rows of a fractal.
template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
  FixpipeParamsArch3510() = default;
  FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t fromStride, uint32_t toStride)
      : nSize(columns), mSize(rows), srcStride(fromStride), dstStride(toStride) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  typename TransformParams<format>::PARAMS params{};
  union {
    uint8_t dualDstCtl = 0;
    uint8_t dualDstCtrl;
  };
  bool subBlockId = false;
  bool isChannelSplit = false;
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

struct DataCopyCO12DstParams {
  DataCopyCO12DstParams() = default;
  DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t toStride, uint16_t fromStride,
                        QuantMode_t mode, uint8_t relu, bool splits, bool makesNd)
      : nSize(columns),
        mSize(rows),
        dstStride(toStride),
        srcStride(fromStride),
        quantPre(mode),
        reluPre(relu),
        channelSplit(splits),
        nz2ndEn(makesNd) {}

  uint8_t sid = 0;
  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  uint8_t unitFlag = 0;
  uint8_t clipReluPre = 0;
  uint8_t eltWiseOp = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
};

}  // namespace AscendC

namespace twinpu::ascend::cube {

using AscendC::CO2Layout;

constexpr TypeSet kResultsOn2201 = kBytes | kFloatTypes | kTypes<int32_t>;
constexpr TypeSet kResultsOn3510 = kResultsOn2201 | kTypes<Fp8E4M3, HiFloat8>;

// What the stride between two matrices in L0C counts.
constexpr int64_t kMatrixUnit = kIs3510 ? kSumRow : kSumFractal;

constexpr bool has_factors(uint64_t mode) { return mode > DEQF16 && mode % 2 == 0; }

// The mode that converts between the types with no factor, or with one. It may not be the chip's.
constexpr QuantMode_t mode_for(Type to, Type from, bool scales) {
  if (!scales) return to == Type::kHalf ? F322F16 : to == Type::kBfloat16 ? F322BF16 : NoQuant;
  const bool is_whole = from == Type::kInt32;
  if (to == Type::kInt8 || to == Type::kUint8) return is_whole ? REQ8 : QF322B8_PRE;
  if (to == Type::kHalf) return is_whole ? DEQF16 : QF322F16_PRE;
  if (to == Type::kBfloat16) return is_whole ? QS322BF16_PRE : QF322BF16_PRE;
  if (is_whole || to == Type::kInt32) return NoQuant;
  return to == Type::kFloat ? QF322F32_PRE : to == Type::kHiFloat8 ? QF322HIF8_PRE : QF322FP8_PRE;
}

inline void check_mode(uint64_t mode, Type to, Type from) {
  if (mode > (kIs3510 ? VQF322F32_PRE : VREQ8)) lacks("with this quantPre");
  uint64_t plain = has_factors(mode) ? mode - 1 : mode;
  if (plain == QF322HIF8_PRE_HYBRID) plain = QF322HIF8_PRE;
  const bool fits = mode == NoQuant ? to == from
                                    : plain == mode_for(to, from, mode >= DEQF16) &&
                                          (mode >= DEQF16 || from == Type::kFloat);
  if (!fits)
    twinpu_fault(
        "is given a quantPre that does not convert its source's type to its destination's");
}

enum class Halves : uint8_t { kNone, kOfRows, kOfColumns };

// What a copy out of L0C does. The destination's strides count bytes.
struct Drain {
  uint32_t rows;
  uint32_t columns;
  uint32_t from_stride;
  int64_t to_stride;
  CO2Layout layout;
  uint64_t mode;
  Operand factors;
  uint8_t relu;  // 1 for the plain one, and 2 for the leaky
  uint8_t unit_flag;
  bool splits_channels;
  Batch batch{};  // for ND and DN
  uint32_t row_step = 1;
  Halves halves{};  // for the two UBs
  uint32_t sub_block = 0;
};

inline void check_drain(const Pointer& to, Type type, const Drain& drain) {
  check_range("nSize", drain.columns, 0, 4095);
  check_range("mSize", drain.rows, 0,
              drain.layout == CO2Layout::ROW_MAJOR && !kIs3510 ? 8192 : 65535);
  if (drain.to_stride == 0) twinpu_fault("is given dstStride = 0");
  if (drain.relu > 2) unsupported("with a slope for each column");
  if (drain.relu == 2 && type == Type::kInt32) lacks("with a leaky ReLU of integers");
  if (!kIs3510 && to.space == Space::kVector) lacks("into the UB");
  if (!kIs3510 && to.space == kL1 && drain.mode == NoQuant) lacks("into L1 with NoQuant");
  if (drain.layout == CO2Layout::NZ)
    check_multiple("nSize", drain.columns, drain.splits_channels ? 8 : kSide);
  if (drain.layout == CO2Layout::COLUMN_MAJOR) {
    if (!kIs3510) lacks("with COLUMN_MAJOR");
    check_range("srcNzC0Stride", drain.row_step, 1, drain.unit_flag != 0 ? 1 : UINT16_MAX);
  }
  if (drain.layout != CO2Layout::NZ && to.space != Space::kGlobal) {
    const uint32_t line = drain.layout == CO2Layout::ROW_MAJOR ? drain.columns : drain.rows;
    if (line * size_of(type) % kBlock != 0)
      twinpu_error(Kind::kMisaligned,
                   "writes lines of %u bytes on the chip, which must be whole blocks",
                   line * size_of(type));
  }
  if (drain.splits_channels &&
      (type != Type::kFloat || drain.layout != CO2Layout::NZ || drain.unit_flag != 0))
    twinpu_fault("can split channels only of float, in NZ, and with no unitFlag");
  if (drain.halves == Halves::kNone) return;
  check_range("dualDstCtl", static_cast<int>(drain.halves), 0, 2);
  if (drain.layout == CO2Layout::COLUMN_MAJOR || drain.mode != NoQuant || drain.relu != 0)
    twinpu_fault("can write both UBs only in NZ or ND, with no quantPre or ReLU");
  if (drain.halves == Halves::kOfRows) return check_multiple("mSize", drain.rows, 2);
  check_multiple("nSize", drain.columns, 2 * kSide);
}

inline void emit_drain(const Retile& move, const Drain& drain, uint32_t first_column = 0) {
  Rescale rescale{move};
  if (drain.mode >= DEQF16) rescale.factors = drain.factors;
  if (rescale.factors.in_memory())
    rescale.factors.start = rescale.factors.start + (int64_t{first_column} * sizeof(uint64_t));
  rescale.may_shift = !kIs3510;
  rescale.rectifies = drain.relu != 0;
  rescale.slope = drain.relu == 2 ? modes().slope : 0;
  rescale.by_low_bits = drain.mode == QF322HIF8_PRE_HYBRID || drain.mode == VQF322HIF8_PRE_HYBRID;
  rescale.overflow = control().overflow(move.to.type);
  if (const AtomicMode mode = atomic_mode();
      move.to.start.space == Space::kGlobal && mode.type != Type::kOther) {
    if (mode.type != move.to.type) twinpu_fault("stores another type than that of the atomic mode");
    rescale.op = mode.op;
  }
  if (drain.mode == NoQuant && !rescale.rectifies && !rescale.is_atomic())
    return emit(Pipe::kDrain, move);
  emit(Pipe::kDrain, rescale);
}

// The bytes in a row of an NZ result's fractal. Two fractals of bytes make one.
inline uint32_t result_width(uint32_t element_bytes, const Drain& drain) {
  return element_bytes == 4 && !drain.splits_channels ? kSumRow : kBlock;
}

inline void drain_matrix(Pointer to, Type type, Tiles from, uint32_t rows, uint32_t columns,
                         const Drain& drain) {
  if (drain.layout != CO2Layout::NZ) {
    return emit_drain({Tiles::plain(to, type, drain.to_stride), from, rows, columns,
                       drain.layout == CO2Layout::COLUMN_MAJOR},
                      drain);
  }
  const uint32_t width = result_width(size_of(type), drain);
  const uint32_t paired = size_of(type) == 1 ? columns / kBlock * kBlock : columns;
  to.alignment = kBlock;
  if (paired > 0)
    emit_drain({{to, type, width, width, kSide * width, drain.to_stride}, from, rows, paired},
               drain);
  if (paired == columns) return;
  // One that is left over stays narrow.
  from.start = from.start + from.offset(0, paired * 4);
  emit_drain(
      {Tiles::plain(to + (paired / kBlock * drain.to_stride), type, kSide), from, rows, kSide},
      drain, paired);
}

inline void drain_sums(Pointer to, Type to_type, Pointer from, Type from_type, Drain drain) {
  if (!does_cube_work()) return;
  if (!kIs3510 && to.space == kL1 && drain.layout == CO2Layout::ROW_MAJOR)
    drain.layout = CO2Layout::NZ;
  if (to.space != Space::kGlobal && !kIs3510) drain.splits_channels = false;
  if (to.space != Space::kVector) drain.halves = Halves::kNone;
  if (drain.layout != CO2Layout::COLUMN_MAJOR) drain.row_step = 1;
  if (drain.layout == CO2Layout::NZ) drain.batch = {};
  if (drain.rows == 0 || drain.columns == 0) return;
  if (drain.batch.count == 0) {
    return twinpu_warn(Kind::kInvalidArgument,
                       "copies nothing, since its ndNum is 0\n"
                       "give the number of matrices, for DataCopy with SetFixpipeNz2ndFlag");
  }
  check_mode(drain.mode, to_type, from_type);
  check_drain(to, to_type, drain);
  if (has_factors(drain.mode) && !drain.factors.in_memory())
    twinpu_fault("is given a quantPre that needs a tensor of factors");

  const uint32_t rows = drain.rows / (drain.halves == Halves::kOfRows ? 2 : 1);
  const uint32_t columns = drain.columns / (drain.halves == Halves::kOfColumns ? 2 : 1);
  for (uint32_t i = 0; i < drain.batch.count; ++i) {
    Tiles tiles =
        sums(from + (i * drain.batch.from_stride), from_type, drain.from_stride, drain.row_step);
    pass_units(Pipe::kDrain, drain.unit_flag, tiles, drain.rows, drain.columns);
    const bool is_dual = drain.halves != Halves::kNone;
    const Pointer start =
        to.space == Space::kVector ? on_core(to, is_dual ? 1 : 1 + drain.sub_block) : to;
    drain_matrix(start + (i * drain.batch.to_stride), to_type, tiles, rows, columns, drain);
    if (!is_dual) continue;
    tiles.start = tiles.start + tiles.offset(drain.rows - rows, (drain.columns - columns) * 4);
    drain_matrix(on_core(to, 2) + (i * drain.batch.to_stride), to_type, tiles, rows, columns,
                 drain);
  }
}

template <class To, class From>
void drain_sums(Pointer to, Pointer from, const Drain& drain) {
  require<contains<From>(kTypes<float, int32_t>) &&
          contains<To>(on_chips(kResultsOn2201, kResultsOn3510))>();
  drain_sums(to, type_of<To>(), from, type_of<From>(), drain);
}

inline Operand factors_for(uint64_t mode, uint64_t factor, Pointer factors) {
  return has_factors(mode) ? Operand{factors} : immediate(factor);
}

// Completes a copy that takes its factors and its batch from the mode registers.
inline Drain from_registers(Drain drain, int64_t element_bytes) {
  const Modes& mode = modes();
  if (!is_cube_core()) return drain;
  drain.factors = has_factors(drain.mode) ? Operand{at_address(kFB, mode.factors_address)}
                                          : immediate(mode.factor);
  drain.batch = {mode.matrices.count, mode.matrices.from_stride * kMatrixUnit,
                 mode.matrices.to_stride * element_bytes};
  drain.row_step = mode.row_step;
  return drain;
}

inline void clear_units(bool clears) {
  modes().has_cleared_units = clears;
  if (clears) __builtin_memset(modes().full_units, 0, sizeof Modes::full_units);
}

// A stride that counts blocks in NZ and elements otherwise.
template <class T>
int64_t older_stride(const Pointer& to, uint32_t stride, bool is_nz) {
  return int64_t{stride} * (is_nz || (!kIs3510 && to.space == kL1) ? kBlock : sizeof(T));
}

template <class T, CO2Layout kLayout>
Drain drain_of(const Pointer& to, const AscendC::FixpipeParamsV220& params, Pointer factors) {
  require<kLayout != CO2Layout::COLUMN_MAJOR>();
  if (!kIs3510) check_range("srcNdStride", params.srcNdStride, 0, 512);
  return {
      params.mSize,
      params.nSize,
      params.srcStride,
      older_stride<T>(to, params.dstStride, kLayout == CO2Layout::NZ),
      kLayout,
      params.quantPre,
      factors_for(params.quantPre, params.deqScalar, factors),
      params.reluEn,
      params.unitFlag,
      params.isChannelSplit,
      {params.ndNum, params.srcNdStride * kMatrixUnit, params.dstNdStride * int64_t{sizeof(T)}}};
}

template <class T, CO2Layout kLayout>
Drain drain_of(const Pointer& /*to*/, const AscendC::FixpipeParamsArch3510<kLayout>& params,
               Pointer factors) {
  require<kIs3510 && sizeof(T) != 0>();
  constexpr int64_t kSize = sizeof(T);
  Drain drain{params.mSize,
              params.nSize,
              params.srcStride,
              params.dstStride * kSize,
              kLayout,
              params.quantPre,
              factors_for(params.quantPre, params.deqScalar, factors),
              params.reluEn,
              params.unitFlag,
              params.isChannelSplit};
  drain.halves = static_cast<Halves>(params.dualDstCtl);
  drain.sub_block = params.subBlockId;
  const auto& more = params.params;
  if constexpr (kLayout == CO2Layout::ROW_MAJOR) {
    drain.batch = {more.ndNum, more.srcNdStride * kSumRow, more.dstNdStride * kSize};
  } else if constexpr (kLayout == CO2Layout::COLUMN_MAJOR) {
    drain.batch = {more.dnNum, more.srcNzMatrixStride * kSumRow, more.dstDnMatrixStride * kSize};
    drain.row_step = more.srcNzC0Stride;
  }
  return drain;
}

template <class T>
Drain drain_of(const Pointer& to, const AscendC::DataCopyCO12DstParams& params) {
  if (params.clipReluPre != 0 || params.eltWiseOp != 0) lacks("with clipReluPre or eltWiseOp");
  return from_registers({params.mSize,
                         params.nSize,
                         params.srcStride,
                         older_stride<T>(to, params.dstStride, !params.nz2ndEn),
                         params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ,
                         params.quantPre,
                         {},
                         params.reluPre,
                         params.unitFlag,
                         params.channelSplit},
                        sizeof(T));
}

template <class T>
Pointer result_at(const AscendC::GlobalTensor<T>& tensor, bool /*is_in_ub*/) {
  return tensor.twinpu_pointer(1);
}

template <class T>
Pointer result_at(const AscendC::LocalTensor<T>& tensor, bool is_in_ub) {
  return in(is_in_ub ? Space::kVector : kL1, tensor);
}

// The card reads factors from a copy in FB, so a result in L1 may be written over them.
inline Pointer staged(Pointer factors, uint32_t columns) {
  const uint32_t bytes = columns * sizeof(uint64_t);
  if (!is_cube_core() || bytes > twinpu_pool_bytes(kFB)) return factors;
  const Pointer copy = at_address(kFB, 0);
  pipe_barrier(PIPE_FIX);
  copy_runs(Pipe::kDrain, copy, factors, Runs{1, bytes, bytes, bytes});
  pipe_barrier(PIPE_FIX);
  return copy;
}

template <class T, const AscendC::FixpipeConfig& kConfig, class Tensor, class U, class Params>
void fixpipe(const Tensor& result, const AscendC::LocalTensor<U>& sums, const Params& params,
             Pointer factors = {}) {
  const Pointer to = result_at(result, kConfig.isToUB);
  if (factors.address == nullptr && has_factors(params.quantPre) && modes().factors_address != 0)
    factors = at_address(kFB, modes().factors_address);  // from SetFixPipeConfig
  if (to.space == kL1 && factors.space == kL1 && has_factors(params.quantPre))
    factors = staged(factors, params.nSize);
  drain_sums<T, AscendC::PrimT<U>>(to, in(kL0C, sums),
                                   drain_of<T, kConfig.format>(to, params, factors));
}

}  // namespace twinpu::ascend::cube

namespace AscendC {

#define TWINPU_FIXPIPE(Tensor, Params)                                                         \
  template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                     \
  void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const Params& intriParams) {   \
    twinpu::ascend::cube::fixpipe<PrimT<T>, config>(dst, src, intriParams);                    \
  }                                                                                            \
  template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, class S = uint64_t> \
  void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src,                                \
               const LocalTensor<S>& cbufWorkspace, const Params& intriParams) {               \
    using namespace twinpu::ascend::cube;                                                      \
    static_assert(__is_same(PrimT<S>, uint64_t), "factors must be uint64_t");                  \
    fixpipe<PrimT<T>, config>(dst, src, intriParams, in(kL1, cbufWorkspace));                  \
  }

#define TWINPU_COPY_OF_SUMS(Tensor)                                                         \
  TWINPU_FIXPIPE(Tensor, FixpipeParamsV220)                                                 \
  TWINPU_FIXPIPE(Tensor, FixpipeParamsArch3510<config.format>)                              \
  template <class T, class U>                                                               \
  void DataCopy(const Tensor<T>& dst, const LocalTensor<U>& src,                            \
                const DataCopyCO12DstParams& intriParams) {                                 \
    using namespace twinpu::ascend::cube;                                                   \
    const auto to = result_at(dst, false);                                                  \
    drain_sums<PrimT<T>, PrimT<U>>(to, in(kL0C, src), drain_of<PrimT<T>>(to, intriParams)); \
  }

TWINPU_SECTION("Copies out of L0C")
TWINPU_API(Fixpipe, "FIX", cube::kResultsOn2201, cube::kResultsOn3510)
TWINPU_LIST(DataCopy, "FIX", "with DataCopyCO12DstParams",
            on_chips(cube::kResultsOn2201, cube::kResultsOn3510))
TWINPU_COPY_OF_SUMS(GlobalTensor)
TWINPU_COPY_OF_SUMS(LocalTensor)

#undef TWINPU_COPY_OF_SUMS
#undef TWINPU_FIXPIPE

TWINPU_API(SetFixPipeConfig SetFixpipePreQuantFlag SetFixpipeNz2ndFlag, "S", kYes, kYes)
// A tensor in L0C stands for none.
template <class T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
  using namespace twinpu::ascend;
  require<!setRelu>();
  cube::clear_units(isUnitFlag);
  if (preData.twinpu_view().space != cube::kL0C)
    cube::modes().factors_address = preData.GetPhyAddr();
}

template <class T>
void SetFixPipeConfig(const LocalTensor<T>& reluPre, const LocalTensor<T>& quantPre,
                      bool isUnitFlag = false) {
  twinpu::ascend::cube::modes().slopes_address = reluPre.GetPhyAddr();
  SetFixPipeConfig(quantPre, isUnitFlag);
}

inline void SetFixpipePreQuantFlag(uint64_t config) {
  twinpu::ascend::cube::modes().factor = config;
}

inline void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride) {
  using namespace twinpu::ascend;
  if (!kIs3510) {
    check_range("srcNdStride", srcNdStride, 0, 512);
    check_range("dstNdStride", dstNdStride, 0, UINT16_MAX);
  }
  cube::modes().matrices = {ndNum, srcNdStride, dstNdStride};
}

}  // namespace AscendC
