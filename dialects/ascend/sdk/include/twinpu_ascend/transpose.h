#pragma once

// Transposing and interleaving within the UB.

#include "twinpu_ascend/fill.h"

namespace AscendC {

constexpr int NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRep,
                       uint16_t srcRep)
      : dstHighHalf(dstHigh),
        srcHighHalf(srcHigh),
        repeatTimes(repeats),
        dstRepStride(dstRep),
        srcRepStride(srcRep) {}

  bool dstHighHalf = false, srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0, srcRepStride = 0;
};

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
  TransposeParamsExt() = default;
  TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

}  // namespace AscendC

namespace twinpu::ascend {

constexpr int kListed = AscendC::NCHW_CONV_ADDR_LIST_SIZE;

// A matrix with no gaps.
inline void transpose(const Pointer& to, const Pointer& from, uint32_t element_bytes, uint64_t rows,
                      uint64_t columns) {
  const auto side = [&](const Pointer& start, uint64_t runs, uint64_t length) {
    return Region{
        start, length * element_bytes, {runs, static_cast<int64_t>(length * element_bytes)}};
  };
  issue_vector(to, Transpose{element_bytes, side(to, columns, rows), side(from, rows, columns)});
}

// Every `step`th of a list of blocks, as the runs of a region if they are evenly spaced.
struct Blocks {
  const Pointer* list;
  int count;
  int step;
  int64_t offset;

  [[nodiscard]] Pointer at(int index) const {
    Pointer block = list[index * step] + offset;
    if (offset % kBlock != 0) block.alignment = 1;
    return block;
  }
  [[nodiscard]] int64_t stride() const { return at(1).at() - at(0).at(); }
  [[nodiscard]] bool is_even() const {
    for (int i = 1; i < count; ++i) {
      if (at(i).buffer != at(0).buffer || at(i).at() - at(i - 1).at() != stride()) return false;
    }
    return stride() > 0;
  }
};

// The blocks of `from` are a matrix's rows, and those of `to` get its columns.
inline void transpose(Order order, const Blocks& to, const Blocks& from, uint32_t element_bytes) {
  const uint64_t row_bytes = uint64_t{element_bytes} * to.count;
  const uint64_t column_bytes = uint64_t{element_bytes} * from.count;
  const auto reach = [](const Blocks& side) {
    return static_cast<uint64_t>(side.count * side.stride());
  };
  if (to.is_even() && from.is_even() &&
      !Pass{to.at(0).address, reach(to), from.at(0).address, reach(from)}.overlaps()) {
    return issue(
        Pipe::kVector,
        Transpose{element_bytes,
                  {to.at(0), column_bytes, {static_cast<uint64_t>(to.count), to.stride()}},
                  {from.at(0), row_bytes, {static_cast<uint64_t>(from.count), from.stride()}}},
        order);
  }
  char rows[kListed][kBlock];
  for (int i = 0; i < from.count; ++i)
    issue(Pipe::kVector, Copy{{{rows[i]}, row_bytes}, {from.at(i), row_bytes}}, order);
  after_last_step();
  for (int i = 0; i < to.count; ++i) {
    issue(Pipe::kVector,
          Transpose{element_bytes,
                    {to.at(i), column_bytes},
                    {{&rows[0][static_cast<size_t>(i) * element_bytes]},
                     element_bytes,
                     {static_cast<uint64_t>(from.count), kBlock}}},
          order);
  }
  await_registers();
}

inline void transpose_lists(Order order, const Pointer (&to)[kListed],
                            const Pointer (&from)[kListed], uint32_t element_bytes,
                            const AscendC::TransDataTo5HDParams& params) {
  if (!does_vector_work()) return;
  for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
    // A single repeat starts one stride in.
    const int64_t steps = params.repeatTimes == 1 ? 1 : repeat;
    const int64_t to_offset = (steps * params.dstRepStride * kBlock) +
                              (element_bytes == 1 && params.dstHighHalf ? kBlock / 2 : 0);
    const int64_t from_offset = (steps * params.srcRepStride * kBlock) +
                                (element_bytes == 1 && params.srcHighHalf ? kBlock / 2 : 0);
    // A column of 32-bit elements fills two blocks.
    const int parts = element_bytes == 4 ? 2 : 1;
    if (parts == 2 && to[0].at(to_offset) == from[0].at(from_offset))
      twinpu_stop(Kind::kUnsupported, "of 32-bit elements in place is not supported by twinpu");
    for (int part = 0; part < parts; ++part) {
      transpose(order, {to + part, kListed / parts, parts, to_offset},
                {from + (part * kListed / parts), kListed / parts, 1, from_offset}, element_bytes);
    }
  }
}

// An address of a list says nothing of its buffer.
inline Pointer listed(uint64_t address) {
  return {reinterpret_cast<const void*>(address), Space::kVector, kBlock, kWholeMemory};
}

// Moves between `count` elements in a row and every other one of twice as many.
template <class T>
void zip(bool zips, const AscendC::LocalTensor<T>& pairs, uint32_t parity,
         const AscendC::LocalTensor<T>& row, uint64_t first, uint64_t count) {
  constexpr int64_t kSize = sizeof(AscendC::PrimT<T>);
  require<AscendC::PrimT<T>, 0, kAllTypes>();
  const Region spread{
      pointer(pairs, parity == 0 ? kBlock : 1) + (parity * kSize), kSize, {count, 2 * kSize}};
  const Region dense{pointer(row, first == 0 ? kBlock : 1) + static_cast<int64_t>(first * kSize),
                     kSize,
                     {count, kSize}};
  issue_vector(dense.start, zips ? Copy{spread, dense} : Copy{dense, spread});
  if (Pass{spread.start.address, 2 * count * kSize, dense.start.address, count * kSize}.overlaps())
    twinpu_error(Kind::kOverlap,
                 "is given a destination that overlaps a source\ngive it a buffer of its own");
}

inline uint32_t half_of(const char* what, int32_t count) {
  check_range(what, count, 0, INT32_MAX);
  if (count % 2 != 0) twinpu_fault("is given %s = %d, which is odd", what, count);
  return count / 2;
}

template <class T>
Pointer listed(const AscendC::LocalTensor<T>& tensor) {
  return pointer(tensor);
}

// An item is an address or a tensor.
template <class T, class Item>
void transpose_listed(const Item* dst, const Item* src,
                      const AscendC::TransDataTo5HDParams& params) {
  require<T, (kWords | kBytes) & ~kTypes<bfloat16_t>, kWords | kBytes>();
  Pointer to[kListed];
  Pointer from[kListed];
  for (int i = 0; i < kListed; ++i) {
    to[i] = listed(dst[i]);
    from[i] = listed(src[i]);
  }
  transpose_lists(kUsualOrder, to, from, sizeof(T), params);
}

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Filling and rearranging")
TWINPU_API(Transpose TransDataTo5HD, "V", (kWords | kBytes) & ~kTypes<bfloat16_t>, kWords | kBytes)
template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  using namespace twinpu::ascend;
  require<PrimT<T>, kShorts | kTypes<half>, kShorts | kTypes<half>>();
  transpose(pointer(dst), pointer(src), 2, 16, 16);
}

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<uint8_t>& sharedTmpBuffer, const TransposeParamsExt& p) {
  using namespace twinpu::ascend;
  constexpr uint32_t kSize = sizeof(PrimT<T>);
  require<PrimT<T>, (kWords | kBytes) & ~kTypes<bfloat16_t>,
          kWords | kBytes | kSmallFloatTypes | kTypes<int4x2_t, complex32>>();
  if (p.transposeType == TransposeType::TRANSPOSE_TYPE_NONE) return;
  if (p.transposeType == TransposeType::TRANSPOSE_ND2ND_B16 && kSize == 2)
    return transpose(pointer(dst), pointer(src), kSize, 16, 16);
  const bool gathers_channels = p.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
  if (!gathers_channels && p.transposeType != TransposeType::TRANSPOSE_NHWC2NCHW)
    twinpu_fault("is given a transposeType that " TWINPU_CHIP_NAME " lacks for this type");
  const uint32_t pixels = p.hSize * p.wSize;
  check_range("cSize", p.cSize, 0, 4095);
  check_range("hSize * wSize", pixels, 0, 4095);
  check_whole_blocks("hSize * wSize * sizeof(T)", pixels * kSize);
  const int64_t image = int64_t{pixels} * p.cSize * kSize;
  if (image * p.nSize == 0) return;
  if (dst.GetPhyAddr() == src.GetPhyAddr())
    twinpu_error(Kind::kOverlap,
                 "is given one buffer as both dst and src\ngive dst a buffer of its own");
  for (int64_t n = 0; n < p.nSize; ++n) {
    transpose(pointer(dst) + (n * image), pointer(src) + (n * image), kSize,
              gathers_channels ? p.cSize : pixels, gathers_channels ? pixels : p.cSize);
  }
  spoil(pointer(sharedTmpBuffer), uint64_t{gathers_channels ? p.cSize + 2U : (2U * p.cSize) + 1} *
                                      (kSize == 1 ? 32 : 16) * kBlock);
}

template <class T>
void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList,
                    const TransDataTo5HDParams& params) {
  twinpu::ascend::transpose_listed<PrimT<T>>(dstList, srcList, params);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const TransDataTo5HDParams& params) {
  twinpu::ascend::transpose_listed<PrimT<T>>(dstList, srcList, params);
}

template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params) {
  using namespace twinpu::ascend;
  struct List {
    uint64_t addresses[kListed];
  };
  TransDataTo5HD<T>(fetch<List>(pointer(dst)).addresses, fetch<List>(pointer(src)).addresses,
                    params);
}

TWINPU_API(Interleave DeInterleave, "V", 0, kAllTypes)
template <class T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int32_t count) {
  using namespace twinpu::ascend;
  const uint32_t part = half_of("count", count);
  for (uint32_t i = 0; i < 4; ++i)
    zip(true, i < 2 ? dst0 : dst1, i % 2, i % 2 == 0 ? src0 : src1, i < 2 ? 0 : part, part);
}

template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                  const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count) {
  using namespace twinpu::ascend;
  const uint32_t part = half_of("count", count);
  for (uint32_t i = 0; i < 4; ++i)
    zip(false, i < 2 ? src0 : src1, i % 2, i % 2 == 0 ? dst0 : dst1, i < 2 ? 0 : part, part);
}

template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                  int32_t srcCount) {
  using namespace twinpu::ascend;
  zip(false, src, 0, dst0, 0, half_of("srcCount", srcCount));
  zip(false, src, 1, dst1, 0, srcCount / 2);
}

}  // namespace AscendC
