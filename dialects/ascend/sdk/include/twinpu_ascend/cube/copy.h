#pragma once

// Copies into the NZ layout, between L1 and the UB, and from L1 to the bias and scale tables.

#include "twinpu_ascend/copy.h"
#include "twinpu_ascend/cube/fractals.h"

namespace AscendC {

// The destination's strides between rows and columns count blocks. The rest count elements.
struct Nd2NzParams {
  using Wide = twinpu::isa::Choose<twinpu::ascend::kIs3510, uint32_t, uint16_t>;
  using Stride = twinpu::isa::Choose<twinpu::ascend::kIs3510, uint64_t, uint16_t>;

  Nd2NzParams() = default;
  Nd2NzParams(uint16_t count, uint16_t rows, Wide columns, Stride srcMatrixStride, Stride srcPitch,
              uint16_t dstC0Stride, uint16_t dstNStride, Wide dstMatrixStride)
      : ndNum(count),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(srcMatrixStride),
        srcDValue(srcPitch),
        dstNzC0Stride(dstC0Stride),
        dstNzNStride(dstNStride),
        dstNzMatrixStride(dstMatrixStride) {}

  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  Wide dValue = 0;
  Stride srcNdMatrixStride = 0;
  Stride srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  Wide dstNzMatrixStride = 0;
};

struct Dn2NzParams {
  Dn2NzParams() = default;
  Dn2NzParams(uint16_t count, uint16_t rows, uint32_t columns, uint64_t srcMatrixStride,
              uint64_t srcPitch, uint16_t dstC0Stride, uint16_t dstNStride,
              uint32_t dstMatrixStride)
      : dnNum(count),
        nValue(rows),
        dValue(columns),
        srcDnMatrixStride(srcMatrixStride),
        srcDValue(srcPitch),
        dstNzC0Stride(dstC0Stride),
        dstNzNStride(dstNStride),
        dstNzMatrixStride(dstMatrixStride) {}

  uint16_t dnNum = 0;
  uint16_t nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
};

// Counts blocks in L1, and fractals in L0A and L0B.
template <class T>
struct InitConstValueParams {
  InitConstValueParams() = default;
  InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue{};
};

enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// Only older chips obey these.
struct DataCopyEnhancedParams {
  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  uint8_t padMode = 0;
  uint64_t padValue = 0;
  uint64_t deqTensorAddr = 0;
};

}  // namespace AscendC

namespace twinpu::ascend::cube {

constexpr TypeSet kNzTypesOn2201 = kPlainTypes | kInt4;
constexpr TypeSet kNzTypesOn3510 = kPlainTypes | kSmallFloatTypes | kTypes<complex32>;

// Copies a matrix into tiles, and fills the last tile of each row with zeros.
inline void retile_and_pad(Pipe pipe, const Retile& retile, Order order = Order::kManual) {
  issue(pipe, retile, order);
  const Tiles& to = retile.to;
  const uint32_t rows = retile.transposes ? retile.columns : retile.rows;
  const uint32_t bytes = isa::bytes_of(to.type, retile.transposes ? retile.rows : retile.columns);
  if (to.width == Tiles::kWhole || bytes % to.width == 0) return;
  const auto pad = [&](uint32_t row, uint32_t height, uint32_t bands) {
    if (height == 0 || bands == 0) return;
    issue(pipe,
          Map{kOpId<op::Move>,
              Type::kUint8,
              false,
              {-bytes % to.width, height, bands},
              {unaligned(to.start + to.offset(row, bytes)), to.pitch, to.down}},
          order);
  };
  pad(0, kSide, rows / kSide);
  pad(rows / kSide * kSide, rows % kSide, 1);
}

// Plain matrices that become NZ ones of `rows` by `columns`.
struct Tiling {
  uint32_t element_bytes;  // a pair of 4-bit elements counts as one
  Batch batch;
  uint32_t rows;
  uint32_t columns;
  int64_t from_pitch;
  uint32_t column_stride;  // these two count blocks
  uint32_t row_stride;
  bool is_column_major = false;
  bool has_small_c0 = false;  // rows then have four elements, and no gaps
};

inline void copy_to_nz(Pointer to, Pointer from, const Tiling& tiling) {
  const Space local = from.space == Space::kGlobal ? to.space : from.space;
  if (!is_for_this_core(local == Space::kVector ? kVectorCores : kCubeCores)) return;
  check_range("ndNum", tiling.batch.count, 0, 4095);
  check_range("nValue", tiling.rows, 0, 16384);
  check_range("dValue", tiling.columns, 0, (1 << 21) - 1);
  if (tiling.batch.count == 0 || tiling.rows == 0 || tiling.columns == 0) return;
  const uint32_t size = tiling.element_bytes;
  const Type type = size == 1 ? Type::kUint8 : size == 2 ? Type::kUint16 : Type::kUint32;
  const bool is_small = tiling.has_small_c0 && tiling.columns <= 4;
  const uint32_t width = is_small ? 4 * size : kBlock;
  const int64_t pitch = is_small ? width : int64_t{tiling.row_stride} * kBlock;
  if (!is_small) {
    check_range("dstNzC0Stride", tiling.column_stride, tiling.columns * size > kBlock ? 1 : 0,
                16384);
    check_range("dstNzNStride", tiling.row_stride, tiling.rows > 1 ? 1 : 0, 16384);
  }
  const Pipe pipe = from.space == Space::kGlobal ? Pipe::kLoad : Pipe::kStore;
  const Order order = order_for(from.space == Space::kGlobal ? to : from);
  if (from.space == Space::kVector) to = on_core(to, 0);
  const bool turns = tiling.is_column_major;
  for (uint32_t i = 0; i < tiling.batch.count; ++i) {
    const Pointer start = to + (i * tiling.batch.to_stride);
    retile_and_pad(
        pipe,
        {{start, type, width, pitch, kSide * pitch, int64_t{tiling.column_stride} * kBlock},
         Tiles::plain(from + (i * tiling.batch.from_stride), type, tiling.from_pitch),
         turns ? tiling.columns : tiling.rows,
         turns ? tiling.rows : tiling.columns,
         turns},
        order);
    const uint32_t bytes = tiling.rows * width;
    if (bytes % kBlock == 0) continue;
    issue(pipe,
          Map{kOpId<op::Move>, Type::kUint8, false, {-bytes % kBlock}, {unaligned(start + bytes)}},
          order);
  }
}

template <class T>
Tiling tiling_of(const AscendC::Nd2NzParams& params) {
  constexpr int64_t kSize = sizeof(T);
  return {kSize,
          {params.ndNum, static_cast<int64_t>(params.srcNdMatrixStride) * kSize,
           params.dstNzMatrixStride * kSize},
          params.nValue,
          params.dValue,
          static_cast<int64_t>(params.srcDValue) * kSize,
          params.dstNzC0Stride,
          params.dstNzNStride};
}

// Runs of `bytes`, whose starts are the given pitches apart.
struct Runs {
  uint32_t count;
  int64_t bytes;
  int64_t from_pitch;
  int64_t to_pitch;

  // From a length and a destination's gap that count `unit` bytes, and a source's gap in blocks.
  static Runs of(const AscendC::DataCopyParams& params, int64_t unit = kBlock) {
    const int64_t bytes = params.blockLen * unit;
    return {params.blockCount, bytes, bytes + (int64_t{params.srcGap} * kBlock),
            bytes + (params.dstGap * unit)};
  }

  static Runs of(uint64_t bytes, int64_t /*unit*/ = kBlock) {
    const auto moved = static_cast<int64_t>(whole_blocks_moved(bytes, "round the count up"));
    return {1, moved, moved, moved};
  }
};

inline void copy_runs(Pipe pipe, Pointer to, Pointer from, const Runs& runs) {
  check_range("blockCount", runs.count, 0, 4095);
  const auto bytes = static_cast<uint64_t>(runs.bytes);
  issue(
      pipe,
      Copy{{to, bytes, {runs.count, runs.to_pitch}}, {from, bytes, {runs.count, runs.from_pitch}}},
      order_for(from));
}

// On dav-2201 the vendor emulates this path, with messages to the server of its Matmul class.
inline void check_path_from_ub() {
  if (!kIs3510) unsupported("from the UB to L1 on dav-2201, which goes through the Matmul class,");
}

inline void copy_ub_to_l1(Pointer to, Pointer from, const Runs& runs) {
  check_path_from_ub();
  if (is_for_this_core(kVectorCores)) copy_runs(Pipe::kStore, on_core(to, 0), from, runs);
}

inline void copy_l1_to_ub(Pointer to, Pointer from, uint32_t sub_block, const Runs& runs) {
  if (does_cube_work()) copy_runs(Pipe::kMove, on_core(to, 1 + sub_block), from, runs);
}

// A bias of 16 bits becomes float. The length is that of the source.
inline void copy_bias(Pointer to, Pointer from, Type type, const Runs& runs) {
  if (!is_for_this_core(kCubeCores)) return;
  if (size_of(type) != 2) return copy_runs(Pipe::kMove, to, from, runs);
  if (type != Type::kHalf && (type != Type::kBfloat16 || !kIs3510)) lacks("with this type of bias");
  check_range("blockCount", runs.count, 0, 4095);
  emit(Pipe::kMove, Convert{Type::kFloat,
                            type,
                            {},
                            false,
                            0,
                            {static_cast<uint64_t>(runs.bytes) / 2, runs.count},
                            {to, runs.to_pitch + runs.bytes},
                            {from, runs.from_pitch}});
}

constexpr int64_t kBiasUnit = kIs3510 ? 32 : 64;
constexpr int64_t kFactorUnit = kIs3510 ? 64 : 128;

inline void copy_factors(Pointer to, Pointer from, const Runs& runs) {
  if (is_for_this_core(kCubeCores)) copy_runs(Pipe::kDrain, to, from, runs);
}

template <class T>
void fill(Pointer to, uint32_t repeats, uint32_t blocks, uint32_t gap, T value) {
  if (!does_cube_work()) return;
  if (kIs3510 && to.space != kL1) lacks("for L0A and L0B");
  check_range("repeatTimes", repeats, 0, 32767);
  check_range("blockNum", blocks, 0, 32767);
  check_range("dstGap", gap, 0, 32767);
  const int64_t unit = to.space == kL1 ? kBlock : kFractal;
  emit(to.space == kL1 ? Pipe::kLoad : Pipe::kMove, Map{kOpId<op::Move>,
                                                        type_of<Unsigned<sizeof(T)>>(),
                                                        false,
                                                        {blocks * unit / sizeof(T), repeats},
                                                        {to, (blocks + gap) * unit},
                                                        {immediate(value)}});
}

// In L0A or L0B if it is there, and otherwise in L1.
template <class T>
Pointer in_l1_or_l0(const AscendC::LocalTensor<T>& tensor) {
  return in_either(tensor.twinpu_view().space == kL0A ? kL0A : kL1, kL0B, tensor);
}

}  // namespace twinpu::ascend::cube

namespace twinpu::ascend {

template <class To, class From, class Size>
void copy_for_cube(const View& to_view, const View& from_view, const Size& size) {
  using namespace cube;
  constexpr bool kHasParams = __is_same(Size, AscendC::DataCopyParams);
  const Pointer to = to_view.pointer(alignment_in(to_view.space), to_view.space);
  const Pointer from = from_view.pointer(kBlock, from_view.space);
  if (to.space == kBT && from.space == kL1) {
    if (sizeof(To) != 4 || (!__is_same(To, From) && (!__is_same(To, float) || sizeof(From) != 2)))
      lacks("with these types of bias");
    if constexpr (kHasParams) check_multiple("blockLen", size.blockLen, kIs3510 ? 2 : 1);
    return copy_bias(to, from, type_of<From>(), Runs::of(extent<From>(size), kBiasUnit));
  }
  if (!__is_same(To, From)) twinpu_fault("cannot change the type between these memories");
  if (to.space == kL1 && from.space == Space::kVector)
    return copy_ub_to_l1(to, from, Runs::of(extent<From>(size)));
  if (to.space != kFB || from.space != kL1) lacks("between these memories");
  Runs runs = Runs::of(extent<From>(size), kFactorUnit);
  if constexpr (kHasParams) {
    // On this path alone, the gaps are from one start to the next.
    runs.from_pitch -= runs.bytes;
    runs.to_pitch = size.dstGap * int64_t{alignment_in(kFB)};
  }
  copy_factors(to, from, runs);
}

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Copies for the cube")
TWINPU_LIST(DataCopy, "MTE2", "with Nd2NzParams or, on dav-3510, Dn2NzParams",
            on_chips(cube::kNzTypesOn2201, cube::kNzTypesOn3510))
template <class T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
              const Nd2NzParams& intriParams) {
  using namespace twinpu::ascend;
  using Stored = Choose<__is_same(PrimT<T>, bool), uint8_t, PrimT<T>>;
  require<Stored, enableSmallC0 ? 0 : cube::kNzTypesOn2201, cube::kNzTypesOn3510>();
  cube::Tiling tiling = cube::tiling_of<Stored>(intriParams);
  tiling.has_small_c0 = enableSmallC0;
  cube::copy_to_nz(cube::in_either(cube::kL1, Space::kVector, dst), src.twinpu_pointer(1), tiling);
}

template <class T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
              const Dn2NzParams& intriParams) {
  using namespace twinpu::ascend;
  require<PrimT<T>, 0, cube::kNzTypesOn3510>();
  constexpr int64_t kSize = sizeof(PrimT<T>);
  cube::copy_to_nz(cube::in(cube::kL1, dst), src.twinpu_pointer(1),
                   {kSize,
                    {intriParams.dnNum, static_cast<int64_t>(intriParams.srcDnMatrixStride) * kSize,
                     intriParams.dstNzMatrixStride * kSize},
                    intriParams.nValue,
                    intriParams.dValue,
                    static_cast<int64_t>(intriParams.srcDValue) * kSize,
                    intriParams.dstNzC0Stride,
                    intriParams.dstNzNStride,
                    true,
                    enableSmallC0});
}

TWINPU_LIST(DataCopy DataCopyPad, "MTE3", "from the UB to L1", on_chips(0, cube::kNzTypesOn3510))
template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const Nd2NzParams& intriParams) {
  using namespace twinpu::ascend;
  require<sizeof(PrimT<T>) <= 4>();
  cube::check_path_from_ub();
  check_range("ndNum", intriParams.ndNum, 1, 1);
  cube::copy_to_nz(cube::in(cube::kL1, dst), pointer(src), cube::tiling_of<PrimT<T>>(intriParams));
}

// The vendor copies the runs to global memory, and takes the matrix from there.
template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyExtParams& dataCopyParams, const Nd2NzParams& nd2nzParams) {
  using namespace twinpu::ascend;
  cube::check_path_from_ub();
  check_range("ndNum", nd2nzParams.ndNum, 1, 1);
  cube::Tiling tiling = cube::tiling_of<PrimT<T>>(nd2nzParams);
  const int64_t bytes = dataCopyParams.blockLen;
  if (dataCopyParams.blockCount > 1) {
    if (tiling.from_pitch != bytes + dataCopyParams.dstStride ||
        tiling.columns * tiling.element_bytes > bytes)
      cube::unsupported("with several runs that are not the matrix's rows");
    check_range("nValue", tiling.rows, 0, dataCopyParams.blockCount);
    tiling.from_pitch =
        static_cast<int64_t>(whole_blocks(bytes)) + (dataCopyParams.srcStride * kBlock);
  }
  // Two words stand for an element of 64 bits.
  if constexpr (sizeof(PrimT<T>) == 8) {
    tiling.element_bytes /= 2;
    tiling.columns *= 2;
  }
  cube::copy_to_nz(cube::in(cube::kL1, dst), pointer(src), tiling);
}

TWINPU_LIST(DataCopy, "MTE1, FIX", "from L1 to the bias table and the Fixpipe buffer",
            kHalfAndFloat | kTypes<int32_t, uint64_t> | on_chips(0, kTypes<bfloat16_t>))
TWINPU_LIST(DataCopy, "any", "with DataCopyEnhancedParams, which these chips ignore", kYes)
template <class To, class From>
void DataCopy(const To& dst, const From& src, const DataCopyParams& intriParams,
              const DataCopyEnhancedParams& /*enhancedParams*/) {
  DataCopy(dst, src, intriParams);
}

TWINPU_API(DataCopyL1ToUB, "MTE1", 0, kYes)
template <class T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                    const DataCopyParams& repeatParams) {
  using namespace twinpu::ascend;
  require<kIs3510 && subBlockId <= 1>();
  cube::copy_l1_to_ub(pointer(dst), cube::in(cube::kL1, src), subBlockId,
                      cube::Runs::of(repeatParams));
}

template <class T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  using namespace twinpu::ascend;
  require<kIs3510 && subBlockId <= 1>();
  cube::copy_l1_to_ub(pointer(dst), cube::in(cube::kL1, src), subBlockId,
                      cube::Runs::of(extent<PrimT<T>>(count)));
}

TWINPU_API(Fill InitConstValue, "MTE2, MTE1", cube::k16Bits | cube::k32Bits,
           cube::k16Bits | cube::k32Bits)
template <class T, class U = PrimT<T>>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& initConstValueParams) {
  using namespace twinpu::ascend;
  static_assert(__is_same(U, PrimT<T>), "the value must have the tensor's type");
  require<contains<U>(cube::k16Bits | cube::k32Bits)>();
  cube::fill(cube::in_l1_or_l0(dst), initConstValueParams.repeatTimes,
             initConstValueParams.blockNum, initConstValueParams.dstGap,
             initConstValueParams.initValue);
}

template <class T, class U = PrimT<T>>
void InitConstValue(const LocalTensor<T>& dst,
                    const InitConstValueParams<U>& initConstValueParams) {
  Fill(dst, initConstValueParams);
}

}  // namespace AscendC
