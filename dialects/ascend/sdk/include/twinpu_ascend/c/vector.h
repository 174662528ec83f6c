#pragma once

// The C API's operations on the UB. Most are only dav-2201's.

#include "twinpu_ascend/c/common.h"
#include "twinpu_ascend/compare.h"
#include "twinpu_ascend/gather.h"
#include "twinpu_ascend/reduce.h"
#include "twinpu_ascend/sort.h"
#include "twinpu_ascend/transpose.h"

constexpr int ASC_C_API_MRGSORT_ELEMENT_LEN = 4;

enum ub_addr8_t : uint8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

namespace twinpu::ascend {

// The VA registers, in blocks from the first address that one was given.
struct AddressLists {
  static constexpr Family kFamily = kAddressLists;

  const char* anchor;
  uint8_t set;  // a bit for each
  int16_t blocks[VA7 + 1][kBlocks];

  void get(ub_addr8_t first, Pointer (&list)[kListed]) const {
    if (first % 2 != 0 || (set >> first & 3) != 3)
      twinpu_fault(
          "needs VA%d, which must be even, and the next register\ncall asc_set_va_reg for both",
          first);
    for (int i = 0; i < kListed; ++i)
      list[i] = pointer(anchor + (int64_t{blocks[first + (i / kBlocks)][i % kBlocks]} * kBlock));
  }
};

inline void transpose_by_registers(ub_addr8_t dst, ub_addr8_t src, uint32_t element_bytes,
                                   const AscendC::TransDataTo5HDParams& params) {
  Pointer to[kListed];
  Pointer from[kListed];
  state<AddressLists>().get(dst, to);
  state<AddressLists>().get(src, from);
  transpose_lists(Order::kManual, to, from, element_bytes, params);
}

}  // namespace twinpu::ascend

// NOLINTBEGIN(bugprone-macro-parentheses): types and parameters
// Both forms of a call. Its body has `work`, and the operands that the strides are for.
#define TWINPU_FORMS(name, types, Operands, Strides, ...)                               \
  template <class T, class U = T>                                                       \
  void name(Operands(), uint32_t count) {                                               \
    using namespace twinpu::ascend;                                                     \
    require<T, types, 0>();                                                             \
    [&](const Counted& work, Strides(= 1, = kBlocks)) { __VA_ARGS__; }(counted(count)); \
  }                                                                                     \
  template <class T, class U = T>                                                       \
  void name(Operands(), uint8_t repeat, Strides(, )) {                                  \
    using namespace twinpu::ascend;                                                     \
    require<T, types, 0>();                                                             \
    const Repeated work{repeat};                                                        \
    __VA_ARGS__;                                                                        \
  }                                                                                     \
  TWINPU_THEN_SYNC(name)                                                                \
  TWINPU_API(name, "V", types, 0)

#define TWINPU_ONE() T *dst, const T *src
#define TWINPU_TWO() T *dst, const T *src0, const T *src1
#define TWINPU_SCALAR() T *dst, const T *src, twinpu::isa::Same<T> value
#define TWINPU_SHIFT() T *dst, const T *src, int64_t value
#define TWINPU_FILL() T *dst, twinpu::isa::Same<T> value
#define TWINPU_WIDER_TWO() T *dst, const U *src0, const U *src1
#define TWINPU_WIDER_SCALAR() T *dst, const U *src, twinpu::isa::Same<U> value
#define TWINPU_STRIDES1(block, repeat) uint16_t dst_block block, uint16_t dst_repeat repeat
#define TWINPU_STRIDES2(block, repeat)                                            \
  uint16_t dst_block block, uint16_t src_block block, uint16_t dst_repeat repeat, \
      uint16_t src_repeat repeat
#define TWINPU_STRIDES3(block, repeat)                                         \
  uint8_t dst_block block, uint8_t src0_block block, uint8_t src1_block block, \
      uint8_t dst_repeat repeat, uint8_t src0_repeat repeat, uint8_t src1_repeat repeat
#define TWINPU_FOLD_STRIDES(block, repeat) \
  uint16_t dst_repeat block, uint16_t src_block block, uint16_t src_repeat repeat
#define TWINPU_AT(name) strided(name, name##_block, name##_repeat)

#define TWINPU_UNARY(name, Op, types)                    \
  TWINPU_FORMS(name, types, TWINPU_ONE, TWINPU_STRIDES2, \
               map<op::Op, T, types, 0>(work, TWINPU_AT(dst), TWINPU_AT(src)))
#define TWINPU_BINARY(name, Op, types)                   \
  TWINPU_FORMS(name, types, TWINPU_TWO, TWINPU_STRIDES3, \
               map<op::Op, T, types, 0>(work, TWINPU_AT(dst), TWINPU_AT(src0), TWINPU_AT(src1)))
#define TWINPU_WITH(name, Op, types)                        \
  TWINPU_FORMS(name, types, TWINPU_SCALAR, TWINPU_STRIDES2, \
               map<op::Op, T, types, 0>(work, TWINPU_AT(dst), TWINPU_AT(src), immediate(value)))
#define TWINPU_SHIFTS(name, Op, types)                     \
  TWINPU_FORMS(name, types, TWINPU_SHIFT, TWINPU_STRIDES2, \
               map<Op, T, types, 0>(work, TWINPU_AT(dst), TWINPU_AT(src), shift_by<T>(value)))
#define TWINPU_TIMES_DST(name, Op)                                                                 \
  TWINPU_FORMS(name, kHalfAndFloat, TWINPU_TWO, TWINPU_STRIDES3,                                   \
               map<Op, T, kHalfAndFloat, 0>(work, TWINPU_AT(dst), TWINPU_AT(src0), TWINPU_AT(dst), \
                                            TWINPU_AT(src1)))
#define TWINPU_FOLD(name, fold, bytes, order)                        \
  TWINPU_FORMS(name, kHalfAndFloat, TWINPU_ONE, TWINPU_FOLD_STRIDES, \
               reduce_groups<Fold::fold, T, T, (bytes) / sizeof(T)>( \
                   work, pointer(dst), dst_repeat, TWINPU_AT(src), ReduceOrder::ORDER_##order))
#define TWINPU_EXTREME(name, fold)                                                \
  TWINPU_FOLD(asc_datablock_reduce_##name, fold, kBlock, ONLY_VALUE)              \
  TWINPU_FOLD(asc_repeat_reduce_##name##_index_value, fold, kRepeat, INDEX_VALUE) \
  TWINPU_FOLD(asc_repeat_reduce_##name##_value_index, fold, kRepeat, VALUE_INDEX) \
  TWINPU_FOLD(asc_repeat_reduce_##name##_only_value, fold, kRepeat, ONLY_VALUE)   \
  TWINPU_FOLD(asc_repeat_reduce_##name##_only_index, fold, kRepeat, ONLY_INDEX)   \
  template <class T>                                                              \
  void asc_get_reduce_##name##_cnt(T& val, uint32_t& index) {                     \
    T low_bits;                                                                   \
    AscendC::GetReduceRepeatMaxMinSpr(val, low_bits);                             \
    index = twinpu::ascend::vector_registers().extreme.index;                     \
  }                                                                               \
  TWINPU_API(asc_get_reduce_##name##_cnt, "S", kHalfAndFloat, 0)

// The results have no gaps, so they have no use for their strides.
#define TWINPU_COMPARISON(name, mode)                                                        \
  template <class T>                                                                         \
  void name(const T* src0, const T* src1, uint8_t /*repeat*/,                                \
            TWINPU_STRIDES3([[maybe_unused]], [[maybe_unused]])) {                           \
    using namespace twinpu::ascend;                                                          \
    require<T, kHalfAndFloat, 0>();                                                          \
    compare_into_register<T>(AscendC::CMPMODE::mode, Repeated{1}, TWINPU_AT(src0),           \
                             TWINPU_AT(src1));                                               \
  }                                                                                          \
  template <class T>                                                                         \
  void name(uint8_t* dst, const T* src0, const T* src1, uint8_t repeat,                      \
            TWINPU_STRIDES3([[maybe_unused]], [[maybe_unused]])) {                           \
    using namespace twinpu::ascend;                                                          \
    require<T, kComparable, 0>();                                                            \
    compare<T>(AscendC::CMPMODE::mode, Repeated{repeat}, pointer(dst), TWINPU_AT(src0),      \
               TWINPU_AT(src1));                                                             \
  }                                                                                          \
  template <class T>                                                                         \
  void name##_scalar(uint8_t* dst, const T* src, twinpu::isa::Same<T> value, uint8_t repeat, \
                     TWINPU_STRIDES2([[maybe_unused]], [[maybe_unused]])) {                  \
    using namespace twinpu::ascend;                                                          \
    require<T, kComparable, 0>();                                                            \
    compare<T>(AscendC::CMPMODE::mode, Repeated{repeat}, pointer(dst), TWINPU_AT(src),       \
               immediate(value));                                                            \
  }                                                                                          \
  TWINPU_THEN_SYNC(name)                                                                     \
  TWINPU_THEN_SYNC(name##_scalar)                                                            \
  TWINPU_API(name name##_scalar, "V", kHalfAndFloat, 0)
// NOLINTEND(bugprone-macro-parentheses)

#define TWINPU_RELU_TYPES (kHalfAndFloat | kTypes<int16_t>)

TWINPU_SECTION("C API: operations on the UB")
// clang-format off
TWINPU_UNARY(asc_abs,        Abs,        kHalfAndFloat)
TWINPU_UNARY(asc_exp,        Exp,        kHalfAndFloat)
TWINPU_UNARY(asc_log,        Log,        kHalfAndFloat)
TWINPU_UNARY(asc_rcp,        Reciprocal, kHalfAndFloat)
TWINPU_UNARY(asc_rsqrt,      Rsqrt,      kHalfAndFloat)
TWINPU_UNARY(asc_sqrt,       Sqrt,       kHalfAndFloat)
TWINPU_UNARY(asc_relu,       Relu,       kHalfAndFloat | kTypes<int32_t>)
TWINPU_UNARY(asc_not,        BitNot,     kShorts)
TWINPU_UNARY(asc_copy,       Move,       kShorts | kInts)
TWINPU_BINARY(asc_add,       Add,        kArithmetic)
TWINPU_BINARY(asc_sub,       Sub,        kArithmetic)
TWINPU_BINARY(asc_mul,       Mul,        kArithmetic)
TWINPU_BINARY(asc_div,       Div,        kHalfAndFloat)
TWINPU_BINARY(asc_max,       Max,        kArithmetic)
TWINPU_BINARY(asc_min,       Min,        kArithmetic)
TWINPU_BINARY(asc_and,       BitAnd,     kShorts)
TWINPU_BINARY(asc_or,        BitOr,      kShorts)
TWINPU_BINARY(asc_add_relu,  AddRelu,    TWINPU_RELU_TYPES)
TWINPU_BINARY(asc_sub_relu,  SubRelu,    TWINPU_RELU_TYPES)
TWINPU_WITH(asc_add_scalar,  Add,        kArithmetic)
TWINPU_WITH(asc_sub_scalar,  Sub,        kArithmetic)
TWINPU_WITH(asc_mul_scalar,  Mul,        kArithmetic)
TWINPU_WITH(asc_max_scalar,  Max,        kArithmetic)
TWINPU_WITH(asc_min_scalar,  Min,        kArithmetic)
TWINPU_WITH(asc_leakyrelu,   LeakyRelu,  kHalfAndFloat)
TWINPU_SHIFTS(asc_shiftleft,        ShiftLeftOf<T>,         kShorts | kInts)
TWINPU_SHIFTS(asc_shiftright,       op::ShiftRight,         kShorts | kInts)
TWINPU_SHIFTS(asc_shiftright_round, op::ShiftRightRounding, kArithmetic & ~kHalfAndFloat)
TWINPU_TIMES_DST(asc_mul_add,      MultiplyAdd)
TWINPU_TIMES_DST(asc_mul_add_relu, op::MulAddRelu)
TWINPU_FOLD(asc_pair_reduce_sum,      kPairwiseSum, 2 * sizeof(T), ONLY_VALUE)
TWINPU_FOLD(asc_datablock_reduce_sum, kPairwiseSum, kBlock,        ONLY_VALUE)
TWINPU_FOLD(asc_repeat_reduce_sum,    kPairwiseSum, kRepeat,       ONLY_VALUE)
TWINPU_EXTREME(max, kMax)
TWINPU_EXTREME(min, kMin)
TWINPU_COMPARISON(asc_eq, EQ)
TWINPU_COMPARISON(asc_ne, NE)
TWINPU_COMPARISON(asc_lt, LT)
TWINPU_COMPARISON(asc_le, LE)
TWINPU_COMPARISON(asc_gt, GT)
TWINPU_COMPARISON(asc_ge, GE)
// clang-format on
TWINPU_FORMS(asc_duplicate, kWords, TWINPU_FILL, TWINPU_STRIDES1,
             map<op::Move, T, kWords, 0>(work, TWINPU_AT(dst), immediate(value)))
TWINPU_FORMS(asc_axpy, kHalfAndFloat, TWINPU_WIDER_SCALAR, TWINPU_STRIDES2,
             accumulate<T, U, 0>(work, TWINPU_AT(dst), TWINPU_AT(src), value))
TWINPU_FORMS(asc_fma, kHalfAndFloat, TWINPU_WIDER_TWO, TWINPU_STRIDES3,
             accumulate<T, U, 0>(work, TWINPU_AT(dst), TWINPU_AT(src0), TWINPU_AT(src1)))
TWINPU_FORMS(asc_select, kHalfAndFloat, TWINPU_TWO, TWINPU_STRIDES3,
             blend<T>(work, comparison_register().start, true, TWINPU_AT(dst), TWINPU_AT(src0),
                      TWINPU_AT(src1)))

#undef TWINPU_RELU_TYPES
#undef TWINPU_COMPARISON
#undef TWINPU_EXTREME
#undef TWINPU_FOLD
#undef TWINPU_TIMES_DST
#undef TWINPU_SHIFTS
#undef TWINPU_WITH
#undef TWINPU_BINARY
#undef TWINPU_UNARY
#undef TWINPU_AT
#undef TWINPU_FOLD_STRIDES
#undef TWINPU_STRIDES3
#undef TWINPU_STRIDES2
#undef TWINPU_STRIDES1
#undef TWINPU_WIDER_SCALAR
#undef TWINPU_WIDER_TWO
#undef TWINPU_FILL
#undef TWINPU_SHIFT
#undef TWINPU_SCALAR
#undef TWINPU_TWO
#undef TWINPU_ONE
#undef TWINPU_FORMS

TWINPU_API(asc_set_mask_count asc_set_mask_norm asc_set_vector_mask asc_get_cmp_mask
               asc_set_cmp_mask asc_get_rsvd_count asc_get_vms4_sr,
           "S", kYes, 0)
inline void asc_set_mask_count() { AscendC::SetMaskCount(); }
inline void asc_set_mask_norm() { AscendC::SetMaskNorm(); }
inline void asc_set_vector_mask(uint64_t mask1, uint64_t mask0) {
  twinpu::ascend::set_mask(mask1, mask0);
}
inline void asc_get_cmp_mask(void* dst) {
  twinpu::ascend::get_compared(twinpu::ascend::pointer(dst, 16));
}
inline void asc_set_cmp_mask(const void* sel_mask) {
  twinpu::ascend::set_compared(twinpu::ascend::pointer(sel_mask, 16));
}
inline int64_t asc_get_rsvd_count() { return twinpu::ascend::vector_registers().gathered; }
inline void asc_get_vms4_sr(uint16_t* sorted_num) {
  AscendC::GetMrgSortResult(sorted_num[0], sorted_num[1], sorted_num[2], sorted_num[3]);
}

TWINPU_API(asc_brcb asc_gather_datablock asc_reduce, "V", kTypes<uint16_t, uint32_t>, 0)
template <class T>
void asc_brcb(T* dst, const T* src, uint16_t dst_block_stride, uint16_t dst_repeat_stride,
              uint8_t repeat) {
  using namespace twinpu::ascend;
  require<T, kTypes<uint16_t, uint32_t>, 0>();
  broadcast(strided(dst, dst_block_stride, dst_repeat_stride), pointer(src), sizeof(T), repeat);
}

template <class T>
void asc_gather_datablock(T* dst, const T* src, const uint32_t* src_offset,
                          uint16_t dst_repeat_stride, uint8_t dst_block_stride, uint8_t repeat) {
  using namespace twinpu::ascend;
  require<T, kTypes<uint16_t, uint32_t>, 0>();
  gather_blocks(strided(dst, dst_block_stride, dst_repeat_stride), pointer(src),
                pointer(src_offset), repeat);
}

template <class T>
void asc_reduce(T* dst, const T* src0, const T* src1, uint32_t count) {
  using namespace twinpu::ascend;
  require<T, kTypes<uint16_t, uint32_t>, 0>();
  filter(sizeof(T), pointer(dst), strided(src0), counted(count).count, 1, 0, strided(src1));
}

template <class T>
void asc_reduce(T* dst, const T* src0, const twinpu::isa::Same<T>* src1, uint16_t repeat,
                uint8_t src0_block_stride, uint8_t pattern_mode, uint16_t src0_repeat_stride,
                uint8_t src1_repeat_stride) {
  using namespace twinpu::ascend;
  require<T, kTypes<uint16_t, uint32_t>, 0>();
  filter(sizeof(T), pointer(dst), strided(src0, src0_block_stride, src0_repeat_stride),
         kRepeat / sizeof(T), repeat, pattern_mode, strided(src1, 1, src1_repeat_stride));
}

TWINPU_LIST_MISSING(asc_squeeze, "on the UB: the manual does not say what it does")

TWINPU_API(asc_gather, "V", kWords, 0)
template <class T>
void asc_gather(T* dst, const T* src, const uint32_t* src_offset, uint32_t count) {
  using namespace twinpu::ascend;
  require<T, kWords, 0>();
  move_by_offsets<T>(counted(count), false, strided(dst), pointer(src), 0, pointer(src_offset));
}

template <class T>
void asc_gather(T* dst, const T* src, const uint32_t* src_offset, uint16_t dst_repeat_stride,
                uint8_t repeat) {
  using namespace twinpu::ascend;
  require<T, kWords, 0>();
  move_by_offsets<T>(Repeated{repeat}, false, strided(dst, 1, dst_repeat_stride), pointer(src), 0,
                     pointer(src_offset));
}

TWINPU_API(asc_bitsort asc_mrgsort4, "V", kHalfAndFloat, kHalfAndFloat)
template <class T>
void asc_bitsort(T* dst, const T* src0, const uint32_t* src1, int32_t repeat) {
  using namespace twinpu::ascend;
  sort<T>(pointer(dst), pointer(src0), pointer(src1), repeat);
}

template <class T>
void asc_mrgsort4(T* dst, T* const* src, uint8_t repeat, uint16_t element_length_0,
                  uint16_t element_length_1, uint16_t element_length_2, uint16_t element_length_3,
                  bool if_exhausted_suspension, uint8_t valid_bit) {
  using namespace twinpu::ascend;
  const uint16_t lengths[] = {element_length_0, element_length_1, element_length_2,
                              element_length_3};
  Pointer lists[Merge::kLists];
  for (int i = 0; i < Merge::kLists && (valid_bit >> i & 1) != 0; ++i)
    lists[i] = pointer(src[i], kRecordBytes);
  merge<T>(pointer(dst), lists, {lengths, if_exhausted_suspension, valid_bit, repeat});
}

TWINPU_API(asc_transpose, "V", kShorts, kShorts)
template <class T>
void asc_transpose(T* dst, const T* src) {
  using namespace twinpu::ascend;
  require<T, kShorts, kShorts>();
  transpose(pointer(dst), pointer(src), sizeof(T), 16, 16);
}

TWINPU_API(asc_set_va_reg asc_transto5hd_b8 asc_transto5hd_b16 asc_transto5hd_b32, "V", kYes, kYes)
template <class T>
void asc_set_va_reg(ub_addr8_t addr, T* const* src_array) {
  using namespace twinpu::ascend;
  auto& lists = state<AddressLists>();
  for (uint32_t i = 0; i < kBlocks; ++i) {
    const auto* const address = reinterpret_cast<const char*>(src_array[i]);
    if (lists.anchor == nullptr) lists.anchor = address;
    const int64_t distance = address - lists.anchor;
    if (distance % kBlock != 0)
      twinpu_stop(Kind::kMisaligned, "is given an address that is not aligned to %u bytes", kBlock);
    if (distance / kBlock != static_cast<int16_t>(distance / kBlock))
      twinpu_fault("is given an address that is not in the UB");
    lists.blocks[addr][i] = static_cast<int16_t>(distance / kBlock);
  }
  lists.set |= 1U << addr;
}

inline void asc_transto5hd_b8(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
                              uint16_t src_stride, bool dst_high_half, bool src_high_half) {
  twinpu::ascend::transpose_by_registers(
      dst, src, 1, {dst_high_half, src_high_half, repeat, dst_stride, src_stride});
}

inline void asc_transto5hd_b16(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
                               uint16_t src_stride) {
  twinpu::ascend::transpose_by_registers(dst, src, 2,
                                         {false, false, repeat, dst_stride, src_stride});
}

inline void asc_transto5hd_b32(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
                               uint16_t src_stride) {
  twinpu::ascend::transpose_by_registers(dst, src, 4,
                                         {false, false, repeat, dst_stride, src_stride});
}

TWINPU_THEN_SYNC(asc_brcb)
TWINPU_THEN_SYNC(asc_gather_datablock)
TWINPU_THEN_SYNC(asc_reduce)
TWINPU_THEN_SYNC(asc_gather)
TWINPU_THEN_SYNC(asc_bitsort)
TWINPU_THEN_SYNC(asc_mrgsort4)
TWINPU_THEN_SYNC(asc_transpose)
TWINPU_THEN_SYNC(asc_transto5hd_b8)
TWINPU_THEN_SYNC(asc_transto5hd_b16)
TWINPU_THEN_SYNC(asc_transto5hd_b32)
