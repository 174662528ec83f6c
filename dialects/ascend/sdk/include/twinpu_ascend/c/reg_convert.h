#pragma once

// The C API's casts between registers. A name is asc_<from>2<to>, then the rounding if there is a
// choice, then _sat to saturate, then _v2 to _v4 for the later places of the narrower type.

#include "twinpu_ascend/c/reg.h"

// NOLINTBEGIN(bugprone-macro-parentheses): names and types
#define TWINPU_CAST(name, From, To, round, saturation, place)                               \
  template <class Mask>                                                                     \
  TWINPU_INLINE void name(twinpu_vector<To>& dst, const twinpu_vector<From>& src,           \
                          const Mask& mask) {                                               \
    using namespace twinpu::ascend::reg;                                                    \
    cast_register<RegLayout::place, SatMode::saturation, RoundMode::round>(dst, src, mask); \
  }
#define TWINPU_PLACES_1(name, ...) TWINPU_CAST(name, __VA_ARGS__, ZERO)
#define TWINPU_PLACES_2(name, ...) \
  TWINPU_PLACES_1(name, __VA_ARGS__) TWINPU_CAST(name##_v2, __VA_ARGS__, ONE)
#define TWINPU_PLACES_4(name, ...)   \
  TWINPU_PLACES_2(name, __VA_ARGS__) \
  TWINPU_CAST(name##_v3, __VA_ARGS__, TWO) TWINPU_CAST(name##_v4, __VA_ARGS__, THREE)
#define TWINPU_PLAIN(name, places, ...) TWINPU_PLACES_##places(name, __VA_ARGS__, NO_SAT)
#define TWINPU_SAT(name, places, ...) \
  TWINPU_PLAIN(name, places, __VA_ARGS__) TWINPU_PLACES_##places(name##_sat, __VA_ARGS__, SAT)
#define TWINPU_EXACT(SAT, name, ...) SAT(name, __VA_ARGS__, CAST_NONE)
#define TWINPU_RN(SAT, name, ...) SAT(name##_rn, __VA_ARGS__, CAST_RINT)
#define TWINPU_RNA_RH(SAT, name, ...) \
  SAT(name##_rna, __VA_ARGS__, CAST_ROUND) SAT(name##_rh, __VA_ARGS__, CAST_HYBRID)
#define TWINPU_DIRECTED(SAT, name, ...)    \
  TWINPU_RN(SAT, name, __VA_ARGS__)        \
  SAT(name##_rna, __VA_ARGS__, CAST_ROUND) \
  SAT(name##_rd, __VA_ARGS__, CAST_FLOOR)  \
  SAT(name##_ru, __VA_ARGS__, CAST_CEIL) SAT(name##_rz, __VA_ARGS__, CAST_TRUNC)
#define TWINPU_WITH_ODD(SAT, name, ...) \
  TWINPU_DIRECTED(SAT, name, __VA_ARGS__) SAT(name##_ro, __VA_ARGS__, CAST_ODD)
#define TWINPU_CASTS(name, From, To, roundings, saturations, places)                   \
  TWINPU_LIST(name, "V", "on registers, with its suffixes", on_chips(0, kTypes<From>)) \
  TWINPU_##roundings(TWINPU_##saturations, name, places, From, To)
// NOLINTEND(bugprone-macro-parentheses)

TWINPU_SECTION("C API: casts between registers")
// clang-format off
TWINPU_CASTS(asc_bfloat162e1m2x2, bfloat16_t,   fp4x2_e1m2_t, DIRECTED, PLAIN, 4)
TWINPU_CASTS(asc_bfloat162e2m1x2, bfloat16_t,   fp4x2_e2m1_t, DIRECTED, PLAIN, 4)
TWINPU_CASTS(asc_bfloat162float,  bfloat16_t,   float,        EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_bfloat162half,   bfloat16_t,   half,         DIRECTED, SAT,   1)
TWINPU_CASTS(asc_bfloat162int32,  bfloat16_t,   int32_t,      DIRECTED, SAT,   2)
TWINPU_CASTS(asc_e1m2x22bfloat16, fp4x2_e1m2_t, bfloat16_t,   EXACT,    PLAIN, 4)
TWINPU_CASTS(asc_e2m1x22bfloat16, fp4x2_e2m1_t, bfloat16_t,   EXACT,    PLAIN, 4)
TWINPU_CASTS(asc_e4m32float,      fp8_e4m3fn_t, float,        EXACT,    PLAIN, 4)
TWINPU_CASTS(asc_e5m22float,      fp8_e5m2_t,   float,        EXACT,    PLAIN, 4)
TWINPU_CASTS(asc_float2bfloat16,  float,        bfloat16_t,   DIRECTED, SAT,   2)
TWINPU_CASTS(asc_float2e4m3,      float,        fp8_e4m3fn_t, RN,       SAT,   4)
TWINPU_CASTS(asc_float2e5m2,      float,        fp8_e5m2_t,   RN,       SAT,   4)
TWINPU_CASTS(asc_float2half,      float,        half,         WITH_ODD, SAT,   2)
TWINPU_CASTS(asc_float2hif8,      float,        hifloat8_t,   RNA_RH,   SAT,   4)
TWINPU_CASTS(asc_float2int16,     float,        int16_t,      DIRECTED, SAT,   2)
TWINPU_CASTS(asc_float2int32,     float,        int32_t,      DIRECTED, SAT,   1)
TWINPU_CASTS(asc_float2int64,     float,        int64_t,      DIRECTED, SAT,   2)
TWINPU_CASTS(asc_half2bfloat16,   half,         bfloat16_t,   DIRECTED, PLAIN, 1)
TWINPU_CASTS(asc_half2float,      half,         float,        EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_half2hif8,       half,         hifloat8_t,   RNA_RH,   SAT,   2)
TWINPU_CASTS(asc_half2int16,      half,         int16_t,      DIRECTED, SAT,   1)
TWINPU_CASTS(asc_half2int32,      half,         int32_t,      DIRECTED, PLAIN, 2)
TWINPU_CASTS(asc_half2int4x2,     half,         int4x2_t,     DIRECTED, SAT,   4)
TWINPU_CASTS(asc_half2int8,       half,         int8_t,       DIRECTED, SAT,   2)
TWINPU_CASTS(asc_half2uint8,      half,         uint8_t,      DIRECTED, SAT,   2)
TWINPU_CASTS(asc_hif82float,      hifloat8_t,   float,        EXACT,    PLAIN, 4)
TWINPU_CASTS(asc_hif82half,       hifloat8_t,   half,         EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_int162float,     int16_t,      float,        EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_int162half,      int16_t,      half,         DIRECTED, PLAIN, 1)
TWINPU_CASTS(asc_int162int32,     int16_t,      int32_t,      EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_int162uint32,    int16_t,      uint32_t,     EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_int162uint8,     int16_t,      uint8_t,      EXACT,    SAT,   2)
TWINPU_CASTS(asc_int322float,     int32_t,      float,        DIRECTED, PLAIN, 1)
TWINPU_CASTS(asc_int322int16,     int32_t,      int16_t,      EXACT,    SAT,   2)
TWINPU_CASTS(asc_int322int64,     int32_t,      int64_t,      EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_int322uint16,    int32_t,      uint16_t,     EXACT,    SAT,   2)
TWINPU_CASTS(asc_int322uint8,     int32_t,      uint8_t,      EXACT,    SAT,   4)
TWINPU_CASTS(asc_int4x22bfloat16, int4x2_t,     bfloat16_t,   EXACT,    PLAIN, 4)
TWINPU_CASTS(asc_int4x22half,     int4x2_t,     half,         EXACT,    PLAIN, 4)
TWINPU_CASTS(asc_int4x22int16,    int4x2_t,     int16_t,      EXACT,    PLAIN, 4)
TWINPU_CASTS(asc_int642float,     int64_t,      float,        DIRECTED, PLAIN, 2)
TWINPU_CASTS(asc_int642int32,     int64_t,      int32_t,      EXACT,    SAT,   2)
TWINPU_CASTS(asc_int82half,       int8_t,       half,         EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_int82int16,      int8_t,       int16_t,      EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_int82int32,      int8_t,       int32_t,      EXACT,    PLAIN, 4)
TWINPU_CASTS(asc_uint162uint32,   uint16_t,     uint32_t,     EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_uint162uint8,    uint16_t,     uint8_t,      EXACT,    SAT,   2)
TWINPU_CASTS(asc_uint322int16,    uint32_t,     int16_t,      EXACT,    SAT,   2)
TWINPU_CASTS(asc_uint322uint16,   uint32_t,     uint16_t,     EXACT,    SAT,   2)
TWINPU_CASTS(asc_uint322uint8,    uint32_t,     uint8_t,      EXACT,    SAT,   4)
TWINPU_CASTS(asc_uint82half,      uint8_t,      half,         EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_uint82uint16,    uint8_t,      uint16_t,     EXACT,    PLAIN, 2)
TWINPU_CASTS(asc_uint82uint32,    uint8_t,      uint32_t,     EXACT,    PLAIN, 4)
// clang-format on

#undef TWINPU_CASTS
#undef TWINPU_WITH_ODD
#undef TWINPU_DIRECTED
#undef TWINPU_RNA_RH
#undef TWINPU_RN
#undef TWINPU_EXACT
#undef TWINPU_SAT
#undef TWINPU_PLAIN
#undef TWINPU_PLACES_4
#undef TWINPU_PLACES_2
#undef TWINPU_PLACES_1
#undef TWINPU_CAST
