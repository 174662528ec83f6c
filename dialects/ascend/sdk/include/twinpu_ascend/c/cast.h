#pragma once

// The C API's casts in the UB, which are dav-2201's, and of scalars. A name is asc_<from>2<to>,
// then the rounding if there is a choice.

#include "twinpu_ascend/c/common.h"
#include "twinpu_ascend/quantize.h"

constexpr int ASC_VDEQ_SIZE = twinpu::ascend::kDeqLanes;

// Both forms of a call, for the types that are `legal`. Its body has `work`, `to` and `from`.
// NOLINTBEGIN(bugprone-macro-parentheses): names and types
#define TWINPU_CONVERTS(name, legal, ...)                                                        \
  template <class To, class From>                                                                \
  void name(To* dst, const From* src, uint32_t count) {                                          \
    using namespace twinpu::ascend;                                                              \
    require<!kIs3510 && (legal)>();                                                              \
    const Operand to = strided(dst), from = strided(src);                                        \
    const Counted work = counted(count);                                                         \
    __VA_ARGS__;                                                                                 \
  }                                                                                              \
  template <class To, class From>                                                                \
  void name(To* dst, const From* src, uint8_t repeat, uint16_t dst_block_stride,                 \
            uint16_t src_block_stride, uint16_t dst_repeat_stride, uint16_t src_repeat_stride) { \
    using namespace twinpu::ascend;                                                              \
    require<!kIs3510 && (legal)>();                                                              \
    const Operand to = strided(dst, dst_block_stride, dst_repeat_stride);                        \
    const Operand from = strided(src, src_block_stride, src_repeat_stride);                      \
    const Repeated work{repeat};                                                                 \
    __VA_ARGS__;                                                                                 \
  }                                                                                              \
  TWINPU_THEN_SYNC(name)
#define TWINPU_CAST(name, Source, Result, mode)                           \
  TWINPU_CONVERTS(name, __is_same(From, Source) && __is_same(To, Result), \
                  cast<To, From>(work, AscendC::RoundMode::mode, to, from))
#define TWINPU_EXACT(name, ...) TWINPU_CAST(name, __VA_ARGS__, CAST_NONE)
#define TWINPU_DIRECTED(name, ...)                 \
  TWINPU_CAST(name##_rn, __VA_ARGS__, CAST_RINT)   \
  TWINPU_CAST(name##_rna, __VA_ARGS__, CAST_ROUND) \
  TWINPU_CAST(name##_rd, __VA_ARGS__, CAST_FLOOR)  \
  TWINPU_CAST(name##_ru, __VA_ARGS__, CAST_CEIL) TWINPU_CAST(name##_rz, __VA_ARGS__, CAST_TRUNC)
#define TWINPU_EITHER(...) TWINPU_EXACT(__VA_ARGS__) TWINPU_DIRECTED(__VA_ARGS__)
#define TWINPU_WITH_ODD(name, ...) \
  TWINPU_EITHER(name, __VA_ARGS__) TWINPU_CAST(name##_ro, __VA_ARGS__, CAST_ODD)
#define TWINPU_CASTS(name, Source, Result, roundings)                                 \
  TWINPU_LIST(name, "V", "in the UB, with its suffixes", on_chips(kTypes<Source>, 0)) \
  TWINPU_##roundings(name, Source, Result)
#define TWINPU_DEQUANT(name, Source, by_table, second_half) \
  TWINPU_API(name, "V", kTypes<Source>, 0)                  \
  TWINPU_CONVERTS(name, __is_same(From, Source),            \
                  dequantize<To, From>(work, to, from, by_table, second_half))
// Beside those of c/vector.h, whose operands all have one type, some of these are overloads.
#define TWINPU_COMBINED(name, Op, Source, Result)                                                  \
  TWINPU_LIST(name, "V", "to " #Result, on_chips(kTypes<Source>, 0))                               \
  template <class Work = twinpu::ascend::Counted>                                                  \
  void name(Result* dst, const Source* src0, const Source* src1, uint32_t count) {                 \
    using namespace twinpu::ascend;                                                                \
    require<Work, ~0U, 0>();                                                                       \
    combine_and_cast<op::Op, false, Result, Source, Work>(counted(count), strided(dst),            \
                                                          strided(src0), strided(src1));           \
  }                                                                                                \
  template <class Work = twinpu::ascend::Repeated>                                                 \
  void name(Result* dst, const Source* src0, const Source* src1, uint8_t repeat,                   \
            uint8_t dst_block, uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat,         \
            uint8_t src0_repeat, uint8_t src1_repeat) {                                            \
    using namespace twinpu::ascend;                                                                \
    require<Work, ~0U, 0>();                                                                       \
    combine_and_cast<op::Op, false, Result, Source>(                                               \
        Work{repeat}, strided(dst, dst_block, dst_repeat), strided(src0, src0_block, src0_repeat), \
        strided(src1, src1_block, src1_repeat));                                                   \
  }
#define TWINPU_SCALAR(suffix, mode)                                                     \
  TWINPU_LIST(asc_float2int32_##suffix, "S", "of a scalar", on_chips(0, kTypes<float>)) \
  template <class T = float>                                                            \
  int32_t asc_float2int32_##suffix(float value) {                                       \
    twinpu::ascend::require<T, 0, twinpu::isa::kFloatTypes>();                          \
    return AscendC::Cast<T, int32_t, AscendC::RoundMode::mode>(value);                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWINPU_SECTION("C API: casts")
// clang-format off
TWINPU_CASTS(asc_bfloat162float, bfloat16_t, float,      EXACT)
TWINPU_CASTS(asc_bfloat162int32, bfloat16_t, int32_t,    DIRECTED)
TWINPU_CASTS(asc_float2bfloat16, float,      bfloat16_t, DIRECTED)
TWINPU_CASTS(asc_float2float,    float,      float,      DIRECTED)
TWINPU_CASTS(asc_float2half,     float,      half,       WITH_ODD)
TWINPU_CASTS(asc_float2int16,    float,      int16_t,    DIRECTED)
TWINPU_CASTS(asc_float2int32,    float,      int32_t,    DIRECTED)
TWINPU_CASTS(asc_float2int64,    float,      int64_t,    DIRECTED)
TWINPU_CASTS(asc_half2float,     half,       float,      EXACT)
TWINPU_CASTS(asc_half2int16,     half,       int16_t,    DIRECTED)
TWINPU_CASTS(asc_half2int32,     half,       int32_t,    DIRECTED)
TWINPU_CASTS(asc_half2int4,      half,       int4b_t,    EITHER)
TWINPU_CASTS(asc_half2int8,      half,       int8_t,     EITHER)
TWINPU_CASTS(asc_half2uint8,     half,       uint8_t,    EITHER)
TWINPU_CASTS(asc_int162float,    int16_t,    float,      EXACT)
TWINPU_CASTS(asc_int162half,     int16_t,    half,       EITHER)
TWINPU_CASTS(asc_int322float,    int32_t,    float,      EITHER)
TWINPU_CASTS(asc_int322int16,    int32_t,    int16_t,    EXACT)
TWINPU_CASTS(asc_int322int64,    int32_t,    int64_t,    EXACT)
TWINPU_CASTS(asc_int42half,      int4b_t,    half,       EXACT)
TWINPU_CASTS(asc_int642float,    int64_t,    float,      DIRECTED)
TWINPU_CASTS(asc_int642int32,    int64_t,    int32_t,    EXACT)
TWINPU_CASTS(asc_int82half,      int8_t,     half,       EXACT)
TWINPU_CASTS(asc_uint82half,     uint8_t,    half,       EXACT)
TWINPU_DEQUANT(asc_deq_int322half,  int32_t, false, false)
TWINPU_DEQUANT(asc_deq_int162b8_l,  int16_t, false, false)
TWINPU_DEQUANT(asc_deq_int162b8_h,  int16_t, false, true)
TWINPU_DEQUANT(asc_vdeq_int162b8_l, int16_t, true,  false)
TWINPU_DEQUANT(asc_vdeq_int162b8_h, int16_t, true,  true)
TWINPU_COMBINED(asc_mul_cast_half2int8,  Mul, half,    int8_t)
TWINPU_COMBINED(asc_mul_cast_half2uint8, Mul, half,    uint8_t)
TWINPU_COMBINED(asc_add_relu,            Add, int16_t, int8_t)
TWINPU_COMBINED(asc_add_relu,            Add, half,    int8_t)
TWINPU_COMBINED(asc_add_relu,            Add, float,   half)
TWINPU_COMBINED(asc_sub_relu,            Sub, int16_t, int8_t)
TWINPU_COMBINED(asc_sub_relu,            Sub, half,    int8_t)
TWINPU_COMBINED(asc_sub_relu,            Sub, float,   half)
TWINPU_THEN_SYNC(asc_mul_cast_half2int8)
TWINPU_THEN_SYNC(asc_mul_cast_half2uint8)
TWINPU_SCALAR(rn,  CAST_RINT)
TWINPU_SCALAR(rna, CAST_ROUND)
TWINPU_SCALAR(rd,  CAST_FLOOR)
TWINPU_SCALAR(ru,  CAST_CEIL)
// clang-format on

#undef TWINPU_SCALAR
#undef TWINPU_COMBINED
#undef TWINPU_DEQUANT
#undef TWINPU_CASTS
#undef TWINPU_WITH_ODD
#undef TWINPU_EITHER
#undef TWINPU_DIRECTED
#undef TWINPU_EXACT
#undef TWINPU_CAST
#undef TWINPU_CONVERTS

TWINPU_API(asc_set_deq_scale, "S", kYes, 0)
template <class T = half>
void asc_set_deq_scale(half scale) {
  twinpu::ascend::require<T, ~0U, 0>();
  AscendC::SetDeqScale(scale);
}

template <class T = float>
void asc_set_deq_scale(float scale, int16_t offset, bool sign_mode) {
  twinpu::ascend::require<T, ~0U, 0>();
  AscendC::SetDeqScale(scale, offset, sign_mode);
}

template <class T>
void asc_set_deq_scale(T* tmp, const float* scale_arr, const int16_t* offset_arr,
                       const bool* sign_mode_arr) {
  using namespace twinpu::ascend;
  require<T, kTypes<uint64_t>, 0>();
  set_deq_table(pointer(tmp), scale_arr, offset_arr, sign_mode_arr);
}
