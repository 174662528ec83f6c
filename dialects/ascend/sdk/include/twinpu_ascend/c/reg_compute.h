#pragma once

// The C API's computation on registers. Each line names its function of the Reg API.

#include <type_traits>

#include "twinpu_ascend/c/reg.h"

// `call` sees the Reg API's names. Each shape of parameters below has `T` as an element type.
// NOLINTBEGIN(bugprone-macro-parentheses): names, types and parameters
#define TWINPU_SPELLING(name, parameters, types, ...)             \
  TWINPU_C_REG_API(name, types)                                   \
  template <class T>                                              \
  TWINPU_INLINE void name parameters {                            \
    using namespace twinpu::ascend::reg;                          \
    using namespace AscendC::Reg;                                 \
    using AscendC::Reg::Compare, AscendC::Reg::Reduce;            \
    using AscendC::Reg::GatherMaskMode, AscendC::Reg::ReduceType; \
    require_reg<T, types>();                                      \
    __VA_ARGS__;                                                  \
  }
#define TWINPU_UNARY(name, types, ...)                                                           \
  TWINPU_SPELLING(name, (twinpu_vector<T> & dst, twinpu_vector<T> src, vector_bool mask), types, \
                  __VA_ARGS__(dst, src, mask))
#define TWINPU_BINARY(name, types, ...)                                                         \
  TWINPU_SPELLING(                                                                              \
      name,                                                                                     \
      (twinpu_vector<T> & dst, twinpu_vector<T> src0, twinpu_vector<T> src1, vector_bool mask), \
      types, __VA_ARGS__(dst, src0, src1, mask))
#define TWINPU_SCALAR(name, Scalar, types, ...)                                                   \
  TWINPU_SPELLING(name,                                                                           \
                  (twinpu_vector<T> & dst, twinpu_vector<T> src, twinpu::isa::Same<Scalar> value, \
                   vector_bool mask),                                                             \
                  types, __VA_ARGS__(dst, src, value, mask))
// T is the type of the source.
#define TWINPU_MIXED(name, types, ...)                                                 \
  TWINPU_C_REG_API(name, types)                                                        \
  template <class U, class T, class... Mask>                                           \
  TWINPU_INLINE void name(twinpu_vector<U>& dst, twinpu_vector<T> src, Mask... mask) { \
    using namespace twinpu::ascend::reg;                                               \
    using namespace AscendC::Reg;                                                      \
    using AscendC::Reg::Compare, AscendC::Reg::Reduce;                                 \
    using AscendC::Reg::GatherMaskMode, AscendC::Reg::ReduceType;                      \
    require_reg<T, types>();                                                           \
    __VA_ARGS__(dst, src, mask...);                                                    \
  }
#define TWINPU_ON_MASKS(name, ...)                                            \
  template <class... Masks>                                                   \
  TWINPU_INLINE void name(vector_bool& dst, vector_bool src, Masks... rest) { \
    using namespace AscendC::Reg;                                             \
    __VA_ARGS__(dst, src, rest...);                                           \
  }
#define TWINPU_LOGIC(name, Name, types)                                                         \
  TWINPU_SPELLING(                                                                              \
      name,                                                                                     \
      (twinpu_vector<T> & dst, twinpu_vector<T> src0, twinpu_vector<T> src1, vector_bool mask), \
      types, compute<op::Bit##Name, kRegAny>(dst, mask, src0.get(), src1.get()))                \
  TWINPU_ON_MASKS(name, Name)
#define TWINPU_COMPARISON(name, mode)                                                            \
  TWINPU_SPELLING(                                                                               \
      name, (vector_bool & dst, twinpu_vector<T> src0, twinpu_vector<T> src1, vector_bool mask), \
      kRegNumbers, Compare<T, AscendC::CMPMODE::mode>(dst, src0, src1, mask))                    \
  TWINPU_SPELLING(                                                                               \
      name##_scalar,                                                                             \
      (vector_bool & dst, twinpu_vector<T> src, twinpu::isa::Same<T> value, vector_bool mask),   \
      kRegNumbers, Compares<T, AscendC::CMPMODE::mode>(dst, src, value, mask))
#define TWINPU_SHIFT(name, Name)                                                 \
  TWINPU_SCALAR(name##_scalar, int16_t, op::kShortIntegers, Name##s)             \
  TWINPU_SPELLING(name,                                                          \
                  (twinpu_vector<T> & dst, twinpu_vector<T> src0,                \
                   twinpu_vector<std::make_signed_t<T>> src1, vector_bool mask), \
                  op::kShortIntegers, Name(dst, src0, src1, mask))
#define TWINPU_CARRYING(name, Name)                                                    \
  TWINPU_SPELLING(name,                                                                \
                  (vector_bool & carry, twinpu_vector<T> & dst, twinpu_vector<T> src0, \
                   twinpu_vector<T> src1, vector_bool mask),                           \
                  kTypes<uint32_t>, Name(carry, dst, src0, src1, mask))                \
  TWINPU_SPELLING(name##c,                                                             \
                  (vector_bool & carry, twinpu_vector<T> & dst, twinpu_vector<T> src0, \
                   twinpu_vector<T> src1, vector_bool carry_src, vector_bool mask),    \
                  kTypes<uint32_t>, Name##C(carry, dst, src0, src1, carry_src, mask))
#define TWINPU_WEAVE(name, Name)                                                            \
  TWINPU_SPELLING(name,                                                                     \
                  (twinpu_vector<T> & dst0, twinpu_vector<T> & dst1, twinpu_vector<T> src0, \
                   twinpu_vector<T> src1),                                                  \
                  kRegUpToB32, Name(dst0, dst1, src0, src1))
#define TWINPU_HALF_OF(name, Name, part, types)            \
  TWINPU_MIXED(name, types, Name<U, T, HighLowPart::part>) \
  TWINPU_ON_MASKS(name, Name<HighLowPart::part>)
#define TWINPU_HISTOGRAM(name, type, bin) \
  TWINPU_MIXED(name, kTypes<uint8_t>,     \
               Histograms<T, U, HistogramsBinType::bin, HistogramsType::type>)
#define TWINPU_BY_PLACE(suffix, place)                                                            \
  TWINPU_SPELLING(                                                                                \
      asc_exp_sub##suffix,                                                                        \
      (vector_float & dst, twinpu_vector<T> src0, twinpu_vector<T> src1, vector_bool mask),       \
      kHalfAndFloat, ExpSub<float, T, RegLayout::place>(dst, src0, src1, mask))                   \
  TWINPU_SPELLING(                                                                                \
      asc_muls##suffix, (vector_half & dst, twinpu_vector<T> src, float value, vector_bool mask), \
      kTypes<float>, MulsCast<half, T, float, RegLayout::place>(dst, src, value, mask))
// NOLINTEND(bugprone-macro-parentheses)

TWINPU_SECTION("C API: computation on registers")
// clang-format off
TWINPU_UNARY(asc_abs,                  kRegNumbers & kRegSigned, Abs)
TWINPU_UNARY(asc_neg,                  kRegNumbers & kRegSigned, Neg)
TWINPU_UNARY(asc_relu,                 kHalfAndFloat | kTypes<int32_t>, Relu)
TWINPU_UNARY(asc_exp,                  kHalfAndFloat, Exp)
TWINPU_UNARY(asc_ln,                   kHalfAndFloat, Ln)
TWINPU_UNARY(asc_sqrt,                 kHalfAndFloat, Sqrt)
TWINPU_UNARY(asc_not,                  kRegNumbers & ~kTypes<Bfloat16>, Not)
TWINPU_UNARY(asc_rint,                 kFloatTypes,   Truncate<T, RoundMode::CAST_RINT>)
TWINPU_UNARY(asc_round,                kFloatTypes,   Truncate<T, RoundMode::CAST_ROUND>)
TWINPU_UNARY(asc_floor,                kFloatTypes,   Truncate<T, RoundMode::CAST_FLOOR>)
TWINPU_UNARY(asc_ceil,                 kFloatTypes,   Truncate<T, RoundMode::CAST_CEIL>)
TWINPU_UNARY(asc_trunc,                kFloatTypes,   Truncate<T, RoundMode::CAST_TRUNC>)
TWINPU_UNARY(asc_copy,                 kRegNumbers,   Move)
TWINPU_UNARY(asc_duplicate,            kRegUpToB32,   Duplicate)
TWINPU_UNARY(asc_squeeze,              kRegUpToB32,   Squeeze)
TWINPU_UNARY(asc_squeeze_v2,           kRegUpToB32,   Squeeze<T, GatherMaskMode::STORE_REG>)
TWINPU_UNARY(asc_squeeze_with_status,  kRegUpToB32,   Squeeze<T, GatherMaskMode::STORE_REG>)
TWINPU_UNARY(asc_pair_reduce_sum,      kHalfAndFloat, PairReduceElem)
TWINPU_UNARY(asc_reduce_max,           kRegNumbers & kRegReduced, Reduce<ReduceType::MAX>)
TWINPU_UNARY(asc_reduce_min,           kRegNumbers & kRegReduced, Reduce<ReduceType::MIN>)
TWINPU_UNARY(asc_reduce_max_datablock, kRegNumbers & kRegReduced, ReduceDataBlock<ReduceType::MAX>)
TWINPU_UNARY(asc_reduce_min_datablock, kRegNumbers & kRegReduced, ReduceDataBlock<ReduceType::MIN>)
TWINPU_MIXED(asc_reduce_sum,           kRegNumbers & kRegReduced, Reduce<ReduceType::SUM>)
TWINPU_MIXED(asc_reduce_sum_datablock, kRegNumbers & kRegReduced, ReduceDataBlock<ReduceType::SUM>)
TWINPU_BINARY(asc_add,     kRegNumbers,                 Add)
TWINPU_BINARY(asc_sub,     kRegNumbers,                 Sub)
TWINPU_BINARY(asc_mul,     kRegNumbers & kRegProducts,  Mul)
TWINPU_BINARY(asc_div,     kRegNumbers & kRegQuotients, Div)
TWINPU_BINARY(asc_max,     kRegNumbers,                 Max)
TWINPU_BINARY(asc_min,     kRegNumbers,                 Min)
TWINPU_BINARY(asc_prelu,   kHalfAndFloat,               Prelu)
TWINPU_BINARY(asc_abs_sub, kHalfAndFloat,               AbsSub)
TWINPU_BINARY(asc_madd,    kHalfAndFloat,               MulDstAdd)
TWINPU_BINARY(asc_select,  kRegUpToB32,                 Select)
TWINPU_SCALAR(asc_add_scalar, T, kRegNumbers,                 Adds)
TWINPU_SCALAR(asc_mul_scalar, T, kRegNumbers & kRegQuotients, Muls)
TWINPU_SCALAR(asc_max_scalar, T, kRegNumbers,                 Maxs)
TWINPU_SCALAR(asc_min_scalar, T, kRegNumbers,                 Mins)
TWINPU_SCALAR(asc_leakyrelu,  T, kHalfAndFloat,               LeakyRelu)
TWINPU_SCALAR(asc_axpy,       T, kHalfAndFloat,               Axpy)
TWINPU_LOGIC(asc_and, And, (kRegNumbers | kTypes<Fp8E4M3, Fp8E5M2>))
TWINPU_LOGIC(asc_or,  Or,  kRegNumbers & ~kTypes<Bfloat16>)
TWINPU_LOGIC(asc_xor, Xor, op::kShortIntegers)
TWINPU_ON_MASKS(asc_not,    Not)
TWINPU_ON_MASKS(asc_select, Select)
TWINPU_ON_MASKS(asc_copy,   Move)
TWINPU_COMPARISON(asc_eq, EQ)
TWINPU_COMPARISON(asc_ne, NE)
TWINPU_COMPARISON(asc_lt, LT)
TWINPU_COMPARISON(asc_le, LE)
TWINPU_COMPARISON(asc_gt, GT)
TWINPU_COMPARISON(asc_ge, GE)
TWINPU_SHIFT(asc_shiftleft,  ShiftLeft)
TWINPU_SHIFT(asc_shiftright, ShiftRight)
TWINPU_CARRYING(asc_add, Add)
TWINPU_CARRYING(asc_sub, Sub)
TWINPU_WEAVE(asc_intlv,   Interleave)
TWINPU_WEAVE(asc_deintlv, DeInterleave)
TWINPU_HALF_OF(asc_pack_to_low,  Pack,   LOWEST,  op::kShortIntegers & ~kBytes)
TWINPU_HALF_OF(asc_pack_to_high, Pack,   HIGHEST, op::kShortIntegers & ~kBytes)
TWINPU_HALF_OF(asc_pack,         Pack,   LOWEST,  op::kShortIntegers & ~kBytes)
TWINPU_HALF_OF(asc_pack_v2,      Pack,   HIGHEST, op::kShortIntegers & ~kBytes)
TWINPU_HALF_OF(asc_unpack_lower, UnPack, LOWEST,  op::kShortIntegers & ~kRegB32)
TWINPU_HALF_OF(asc_unpack_upper, UnPack, HIGHEST, op::kShortIntegers & ~kRegB32)
TWINPU_HISTOGRAM(asc_frequency_histogram_bin0,  FREQUENCY,  BIN0)
TWINPU_HISTOGRAM(asc_frequency_histogram_bin1,  FREQUENCY,  BIN1)
TWINPU_HISTOGRAM(asc_cumulative_histogram_bin0, ACCUMULATE, BIN0)
TWINPU_HISTOGRAM(asc_cumulative_histogram_bin1, ACCUMULATE, BIN1)
TWINPU_BY_PLACE(,    ZERO)
TWINPU_BY_PLACE(_v2, ONE)
TWINPU_SPELLING(asc_mull, (twinpu_vector<T>& dst0, twinpu_vector<T>& dst1, twinpu_vector<T> src0, twinpu_vector<T> src1, vector_bool mask),
                kRegB32 & kIntegerTypes, Mull(dst0, dst1, src0, src1, mask))
TWINPU_SPELLING(asc_duplicate_scalar, (twinpu_vector<T>& dst, twinpu::isa::Same<T> value, vector_bool mask = AscendC::Reg::CreateMask<T>()),
                kRegUpToB32, Duplicate(dst, value, mask))
TWINPU_SPELLING(asc_arange, (twinpu_vector<T>& dst, twinpu::isa::Same<T> value),
                kRegNumbers & kRegSigned, Arange(dst, value))
TWINPU_SPELLING(asc_arange_descend, (twinpu_vector<T>& dst, twinpu::isa::Same<T> value),
                kRegNumbers & kRegSigned, Arange<T, IndexOrder::DECREASE_ORDER>(dst, value))
TWINPU_SPELLING(asc_unsqueeze, (twinpu_vector<T>& dst, vector_bool mask),
                op::kShortIntegers, Unsqueeze(dst, mask))
TWINPU_SPELLING(asc_gather, (twinpu_vector<T>& dst, twinpu_vector<T> src, twinpu_vector<twinpu::isa::Unsigned<sizeof(T)>> index),
                kRegUpToB32, Gather(dst, src, index))
TWINPU_SPELLING(asc_copy, (vector_bool& dst, twinpu_vector<T> src, int16_t part),
                kUnsignedTypes & (kRegB16 | kRegB32),
                twinpu::ascend::check_range("part", part, 0, (8 * sizeof(T)) - 1);
                dst = spread_bits<T>(src.reg, part))
// clang-format on

#undef TWINPU_BY_PLACE
#undef TWINPU_HISTOGRAM
#undef TWINPU_HALF_OF
#undef TWINPU_WEAVE
#undef TWINPU_CARRYING
#undef TWINPU_SHIFT
#undef TWINPU_COMPARISON
#undef TWINPU_LOGIC
#undef TWINPU_ON_MASKS
#undef TWINPU_MIXED
#undef TWINPU_SCALAR
#undef TWINPU_BINARY
#undef TWINPU_UNARY
#undef TWINPU_SPELLING
