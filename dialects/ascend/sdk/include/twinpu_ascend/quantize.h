#pragma once

// Operations that compute and cast in one step.

#include "twinpu_ascend/cast.h"

namespace twinpu::ascend {

constexpr int kDeqLanes = kBlock / sizeof(int16_t);

constexpr uint64_t deq_factor(float scale, int16_t offset, bool is_signed) {
  return __builtin_bit_cast(uint32_t, scale) | (uint64_t{offset & 0x1FFU} << Rescale::kOffset) |
         (uint64_t{is_signed} << Rescale::kSigned);
}

inline void set_deq_scale(uint64_t bits, Pointer table = {}) {
  VectorRegisters& registers = vector_registers();
  registers.has_deq_scale = true;
  registers.deq_scale = bits;
  registers.deq_table = table;
}

inline void set_deq_table(Pointer table, const float* scales, const int16_t* offsets,
                          const bool* signs) {
  if (!does_vector_work()) return;
  set_deq_scale(0, table);
  after_last_step();
  for (int lane = 0; lane < kDeqLanes; ++lane) {
    const Pointer entry = within_blocks(table) + (lane * int64_t{sizeof(uint64_t)});
    const Operand factor = immediate(deq_factor(scales[lane], offsets[lane], signs[lane]));
    issue_vector(entry, Map{kOpId<op::Move>, Type::kUint64, false, {1}, {entry}, {factor}});
  }
  after_last_step();
}

// Each block of int16_t gives half a block of bytes.
template <class To, class Work>
void quantize(const Work& work, const Operand& to, const Operand& from, bool by_table,
              bool second_half) {
  if (!does_vector_work()) return;
  const Operand one = immediate(deq_scale());
  const Pointer table = vector_registers().deq_table;
  if (by_table != (table.space == Space::kVector)) {
    twinpu_fault(by_table ? "needs a SetDeqScale with a table of 16 scales"
                          : "needs a SetDeqScale with one scale");
  }
  // Lanes [first, first + count) of `rows` blocks, which start so many bytes on.
  const auto rescale = [&](const Operand& dst, const Operand& src, uint32_t block, uint32_t first,
                           uint32_t count, uint32_t rows) {
    if (count == 0 || rows == 0) return;
    const auto tiles = [&](const Operand& operand, Type type, int64_t bytes) {
      const Pointer start = within_blocks(operand.start) + ((block * operand.inner_stride) + bytes);
      return Tiles::plain(start, type, operand.outer_stride);
    };
    const Pointer entry = within_blocks(table) + (first * int64_t{sizeof(uint64_t)});
    issue_vector(dst.start,
                 Rescale{{tiles(dst, type_of<To>(), first + (second_half ? kDeqLanes : 0)),
                          tiles(src, Type::kInt16, 2 * int64_t{first}), rows, count},
                         by_table ? Operand{entry} : one});
  };
  for_each_part(work, sizeof(int16_t), [&](const Shape& shape, uint64_t done) {
    if (shape.inner == 1) {
      const Operand dst{to.start, kBlock, kBlock}, src{from.start, kBlock, kBlock};
      rescale(dst, src, 0, 0, kDeqLanes, shape.count / kDeqLanes);
      return rescale(dst, src, shape.count / kDeqLanes, 0, shape.count % kDeqLanes, 1);
    }
    check_block_stride(shape, to);
    for_each_run(shape, [&](uint64_t lane, uint64_t count) {
      for (const uint64_t end = lane + count; lane < end;) {
        const uint64_t room = kDeqLanes - (lane % kDeqLanes);
        const uint64_t taken = end - lane < room ? end - lane : room;
        rescale(after(to, done), after(from, done), lane / kDeqLanes, lane % kDeqLanes, taken,
                shape.outer);
        lane += taken;
      }
    });
  });
}

template <class To, class From, class Work>
void dequantize(const Work& work, const Operand& to, const Operand& from, bool by_table,
                bool second_half) {
  if constexpr (__is_same(To, half) && __is_same(From, int32_t)) {
    if (!does_vector_work()) return;
    Convert how = scaled_to_halves(to, from);
    how.overflow = Overflow::kSaturate;
    convert_all(work, how);
  } else {
    require<contains<To>(kBytes) && __is_same(From, int16_t)>();
    quantize<To>(work, to, from, by_table, second_half);
  }
}

// The cast of a product, or of a rectified sum or difference. From int32_t it is also scaled.
template <class Op, bool kScales, class To, class From, class Work>
void combine_and_cast(const Work& work, const Operand& to, const Operand& left,
                      const Operand& right) {
  constexpr bool kMultiplies = __is_same(Op, op::Mul);
  constexpr TypeSet kResults = kScales ? (__is_same(From, int32_t) ? kTypes<half> : 0)
                               : __is_same(From, int64_t) ? on_chips(0, kTypes<float, int32_t>)
                               : __is_same(From, half)    ? (kMultiplies ? kBytes : kTypes<int8_t>)
                               : kMultiplies              ? 0
                               : __is_same(From, int16_t) ? kTypes<int8_t>
                               : __is_same(From, float)   ? kTypes<half>
                                                          : 0;
  constexpr bool kRepeats =
      !__is_same(From, int64_t) || (__is_same(Op, op::Add) && __is_same(To, float));
  require<contains<To>(kResults) && (kRepeats || __is_same(Work, Counted))>();
  if (!does_vector_work()) return;
  Convert how =
      kScales ? scaled_to_halves(to, left) : conversion<To, From>(Rounding::kNearestEven, to, left);
  using Saturating = Choose<__is_same(Op, op::Add), op::AddSaturating, op::SubSaturating>;
  how.with = right;
  how.combine = kOpId<Choose<__is_same(From, int16_t), Saturating, Op>>;
  how.rectifies = !kMultiplies;
  convert_all(work, how);
}

}  // namespace twinpu::ascend

namespace AscendC {

constexpr uint8_t VDEQ_TENSOR_SIZE = twinpu::ascend::kDeqLanes;

struct VdeqInfo {
  VdeqInfo() = default;
  VdeqInfo(const float* vdeqScaleIn, const int16_t* vdeqOffsetIn, const bool* vdeqSignModeIn) {
    __builtin_memcpy(vdeqScale, vdeqScaleIn, sizeof vdeqScale);
    __builtin_memcpy(vdeqOffset, vdeqOffsetIn, sizeof vdeqOffset);
    __builtin_memcpy(vdeqSignMode, vdeqSignModeIn, sizeof vdeqSignMode);
  }

  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

TWINPU_API(SetDeqScale, "S", kYes, kYes)
inline void SetDeqScale(half scale) {
  twinpu::ascend::set_deq_scale(__builtin_bit_cast(uint16_t, scale));
}

inline void SetDeqScale(float scale, int16_t offset, bool signMode) {
  twinpu::ascend::set_deq_scale(twinpu::ascend::deq_factor(scale, offset, signMode));
}

template <class T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& vdeqInfo) {
  using namespace twinpu::ascend;
  require<__is_same(PrimT<T>, uint64_t)>();
  set_deq_table(pointer(vdeq), vdeqInfo.vdeqScale, vdeqInfo.vdeqOffset, vdeqInfo.vdeqSignMode);
}

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define TWINPU_DEQUANT(name)                                                                      \
  TWINPU_API(name, "V", kTypes<int16_t, int32_t>, kTypes<int16_t, int32_t>)                       \
  template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                        \
  void name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {               \
    using namespace twinpu::ascend;                                                               \
    dequantize<PrimT<T>, PrimT<U>>(counted(count), strided(dst), strided(src), isVecDeq,          \
                                   halfBlock);                                                    \
  }                                                                                               \
  template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true> \
  void name(const LocalTensor<T>& dst, const LocalTensor<U>& src, twinpu::ascend::Mask mask,      \
            uint8_t repeatTime, const UnaryRepeatParams& p) {                                     \
    using namespace twinpu::ascend;                                                               \
    dequantize<PrimT<T>, PrimT<U>>(                                                               \
        repeated<isSetMask>(mask, repeatTime), strided(dst, p.dstBlkStride, p.dstRepStride),      \
        strided(src, p.srcBlkStride, p.srcRepStride), isVecDeq, halfBlock);                       \
  }
#define TWINPU_COMBINED(name, Op, scales, ...)                                                 \
  TWINPU_API(name, "V", __VA_ARGS__)                                                           \
  template <class T, class U>                                                                  \
  void name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
            uint32_t count) {                                                                  \
    using namespace twinpu::ascend;                                                            \
    combine_and_cast<op::Op, scales, PrimT<T>, PrimT<U>>(counted(count), strided(dst),         \
                                                         strided(src0), strided(src1));        \
  }                                                                                            \
  template <class T, class U, bool isSetMask = true>                                           \
  void name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
            twinpu::ascend::Mask mask, uint8_t repeatTime, const BinaryRepeatParams& p) {      \
    using namespace twinpu::ascend;                                                            \
    combine_and_cast<op::Op, scales, PrimT<T>, PrimT<U>>(                                      \
        repeated<isSetMask>(mask, repeatTime), strided(dst, p.dstBlkStride, p.dstRepStride),   \
        strided(src0, p.src0BlkStride, p.src0RepStride),                                       \
        strided(src1, p.src1BlkStride, p.src1RepStride));                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
TWINPU_DEQUANT(CastDequant)
TWINPU_DEQUANT(CastDeq)
TWINPU_COMBINED(MulCast,     Mul, false, kTypes<half>,                 kTypes<half, int64_t>)
TWINPU_COMBINED(AddReluCast, Add, false, kTypes<half, float, int16_t>, kTypes<half, float, int16_t, int64_t>)
TWINPU_COMBINED(SubReluCast, Sub, false, kTypes<half, float, int16_t>, kTypes<half, float, int16_t, int64_t>)
TWINPU_COMBINED(AddDeqRelu,  Add, true,  kTypes<int32_t>,              kTypes<int32_t>)
// clang-format on

#undef TWINPU_COMBINED
#undef TWINPU_DEQUANT

template <bool isSetMask, class T, class U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                twinpu::ascend::Mask mask, uint8_t repeatTime, const BinaryRepeatParams& p) {
  AddDeqRelu<T, U, isSetMask>(dst, src0, src1, mask, repeatTime, p);
}

TWINPU_API(MulsCast, "V", 0, kTypes<float>)
template <class T0 = BinaryDefaultType, class T1 = BinaryDefaultType,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T2, class T3, class T4>
void MulsCast(const T2& dst, const T3& src0, const T4& src1, uint32_t count) {
  using namespace twinpu::ascend;
  using Sources = WithScalar<float, float, config.scalarTensorIndex, T3, T4>;
  require<kIs3510&& __is_same(typename T2::PrimType, half)>();
  const Sources sources(src0, src1);
  const Operand& scalar = Sources::kScalarIsFirst ? sources.first : sources.second;
  Convert how = conversion<half, float>(Rounding::kNearestAway, strided(dst),
                                        Sources::kScalarIsFirst ? sources.second : sources.first);
  how.factor = __builtin_bit_cast(float, static_cast<uint32_t>(scalar.value));
  convert_all(counted(count), how);
}

}  // namespace AscendC
