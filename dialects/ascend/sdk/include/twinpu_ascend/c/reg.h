#pragma once

// The C API's registers, masks and address registers. They are those of the Reg API.

#include "twinpu_ascend/reg/api.h"

template <class T>
using twinpu_vector = AscendC::Reg::RegTensor<T>;

using vector_int8_t = twinpu_vector<int8_t>;
using vector_uint8_t = twinpu_vector<uint8_t>;
using vector_int4x2_t = twinpu_vector<int4x2_t>;
using vector_fp4x2_e2m1_t = twinpu_vector<fp4x2_e2m1_t>;
using vector_fp4x2_e1m2_t = twinpu_vector<fp4x2_e1m2_t>;
using vector_hifloat8_t = twinpu_vector<hifloat8_t>;
using vector_fp8_e4m3fn_t = twinpu_vector<fp8_e4m3fn_t>;
using vector_fp8_e5m2_t = twinpu_vector<fp8_e5m2_t>;
using vector_fp8_e8m0_t = twinpu_vector<fp8_e8m0_t>;
using vector_int16_t = twinpu_vector<int16_t>;
using vector_uint16_t = twinpu_vector<uint16_t>;
using vector_half = twinpu_vector<half>;
using vector_bfloat16_t = twinpu_vector<bfloat16_t>;
using vector_int32_t = twinpu_vector<int32_t>;
using vector_uint32_t = twinpu_vector<uint32_t>;
using vector_float = twinpu_vector<float>;
using vector_int64_t = twinpu_vector<int64_t>;
using vector_uint64_t = twinpu_vector<uint64_t>;
using vector_bool = AscendC::Reg::MaskReg;
using vector_load_unalign = AscendC::Reg::UnalignRegForLoad;
using vector_store_unalign = AscendC::Reg::UnalignRegForStore;
using addr_reg = AscendC::Reg::AddrReg;
using iter_reg = addr_reg;

namespace twinpu::ascend {

// The C API has only what the card does in one instruction, so no arithmetic of 64 bits.
constexpr TypeSet kRegNumbers = kAllTypes & ~kLongs;

namespace reg {

using ascend::kRegNumbers;

template <AscendC::Reg::MaskPattern kPattern>
struct Pattern {};

// Of the loops around a call, from the innermost.
struct Turns {
  uint32_t of[4];
};

// The strides are for the innermost loops, and that of the innermost comes last.
template <class T, class... Strides>
TWINPU_INLINE AddrReg follow_loops(const Turns& turns, uint32_t stride, Strides... inner) {
  AddrReg result = AscendC::Reg::CreateAddrReg<T>(turns.of[sizeof...(inner)], stride);
  if constexpr (sizeof...(inner) > 0) {
    const AddrReg rest = follow_loops<T>(turns, inner...);
    result = {result.offset + rest.offset, rest.step};
  }
  return result;
}

}  // namespace reg

}  // namespace twinpu::ascend

// Lists names that may also have a form for memory.
#define TWINPU_C_REG_API(names, ...) \
  TWINPU_LIST(names, "V", "on registers", on_chips(0, (__VA_ARGS__)))

// NOLINTBEGIN(bugprone-macro-parentheses): names and types
#define TWINPU_PATTERN(name) \
  inline constexpr twinpu::ascend::reg::Pattern<AscendC::Reg::MaskPattern::name> PAT_##name{};
// clang-format off
TWINPU_PATTERN(ALL)  TWINPU_PATTERN(VL1)  TWINPU_PATTERN(VL2)  TWINPU_PATTERN(VL3)  TWINPU_PATTERN(VL4)
TWINPU_PATTERN(VL8)  TWINPU_PATTERN(VL16) TWINPU_PATTERN(VL32) TWINPU_PATTERN(VL64) TWINPU_PATTERN(VL128)
TWINPU_PATTERN(M3)   TWINPU_PATTERN(M4)   TWINPU_PATTERN(H)    TWINPU_PATTERN(Q)    TWINPU_PATTERN(ALLF)
// clang-format on
#undef TWINPU_PATTERN

#define TWINPU_TURNS                   \
  twinpu::ascend::reg::Turns turns = { \
      {twinpu_turn(0), twinpu_turn(1), twinpu_turn(2), twinpu_turn(3)}}
#define TWINPU_ADDRESS_REGISTER(name, Word)                                                 \
  template <class T = Word>                                                                 \
  TWINPU_INLINE addr_reg name(uint32_t offset0, TWINPU_TURNS) {                             \
    return twinpu::ascend::reg::follow_loops<T>(turns, offset0);                            \
  }                                                                                         \
  template <class T = Word>                                                                 \
  TWINPU_INLINE addr_reg name(uint32_t offset0, uint32_t offset1, TWINPU_TURNS) {           \
    return twinpu::ascend::reg::follow_loops<T>(turns, offset0, offset1);                   \
  }                                                                                         \
  template <class T = Word>                                                                 \
  TWINPU_INLINE addr_reg name(uint32_t offset0, uint32_t offset1, uint32_t offset2,         \
                              TWINPU_TURNS) {                                               \
    return twinpu::ascend::reg::follow_loops<T>(turns, offset0, offset1, offset2);          \
  }                                                                                         \
  template <class T = Word>                                                                 \
  TWINPU_INLINE addr_reg name(uint32_t offset0, uint32_t offset1, uint32_t offset2,         \
                              uint32_t offset3, TWINPU_TURNS) {                             \
    return twinpu::ascend::reg::follow_loops<T>(turns, offset0, offset1, offset2, offset3); \
  }
#define TWINPU_BY_WIDTH(bits)                                                                    \
  TWINPU_REG_API(asc_create_mask_b##bits asc_update_mask_b##bits asc_update_addr_reg_b##bits     \
                     asc_create_iter_reg_b##bits asc_intlv_b##bits asc_deintlv_b##bits,          \
                 kYes)                                                                           \
  template <AscendC::Reg::MaskPattern kPattern>                                                  \
  TWINPU_INLINE vector_bool asc_create_mask_b##bits(twinpu::ascend::reg::Pattern<kPattern>) {    \
    return AscendC::Reg::CreateMask<uint##bits##_t, kPattern>();                                 \
  }                                                                                              \
  template <class T = uint##bits##_t>                                                            \
  TWINPU_INLINE vector_bool asc_update_mask_b##bits(uint32_t& value) {                           \
    return AscendC::Reg::UpdateMask<T>(value);                                                   \
  }                                                                                              \
  template <class T = uint##bits##_t>                                                            \
  TWINPU_INLINE void asc_intlv_b##bits(vector_bool& dst0, vector_bool& dst1, vector_bool src0,   \
                                       vector_bool src1) {                                       \
    AscendC::Reg::Interleave<T>(dst0, dst1, src0, src1);                                         \
  }                                                                                              \
  template <class T = uint##bits##_t>                                                            \
  TWINPU_INLINE void asc_deintlv_b##bits(vector_bool& dst0, vector_bool& dst1, vector_bool src0, \
                                         vector_bool src1) {                                     \
    AscendC::Reg::DeInterleave<T>(dst0, dst1, src0, src1);                                       \
  }                                                                                              \
  TWINPU_ADDRESS_REGISTER(asc_update_addr_reg_b##bits, uint##bits##_t)                           \
  TWINPU_ADDRESS_REGISTER(asc_create_iter_reg_b##bits, uint##bits##_t)
    // NOLINTEND(bugprone-macro-parentheses)

    TWINPU_SECTION("C API: masks and special registers") TWINPU_BY_WIDTH(8) TWINPU_BY_WIDTH(16)
        TWINPU_BY_WIDTH(32)

#undef TWINPU_BY_WIDTH
#undef TWINPU_ADDRESS_REGISTER
#undef TWINPU_TURNS

            TWINPU_REG_API(asc_get_mask_spr_b16 asc_get_mask_spr_b32,
                           kYes) template <class T = uint16_t>
            TWINPU_INLINE vector_bool asc_get_mask_spr_b16() {
  return AscendC::Reg::MoveMask<T>();
}

template <class T = uint32_t>
TWINPU_INLINE vector_bool asc_get_mask_spr_b32() {
  return AscendC::Reg::MoveMask<T>();
}

enum MEM_TYPE : uint8_t {
  VV_ALL,
  VST_VLD,
  VLD_VST,
  VST_VST,
  VS_ALL,
  VST_LD,
  VLD_ST,
  VST_ST,
  SV_ALL,
  ST_VLD,
  LD_VST,
  ST_VST,
  SS_ALL,
  ST_LD,
  LD_ST,
  ST_ST
};

TWINPU_REG_API(asc_mem_bar asc_clear_ar_spr asc_get_squeeze_status asc_get_ar_spr, kYes)
template <class T = uint8_t>
TWINPU_INLINE void asc_mem_bar(MEM_TYPE mem_type) {
  twinpu::ascend::reg::fence<T>(mem_type == VV_ALL || mem_type == VST_VLD);
}

template <auto kRegister = AscendC::SpecialPurposeReg::AR>
TWINPU_INLINE void asc_clear_ar_spr() {
  AscendC::Reg::ClearSpr<kRegister>();
}

template <auto kRegister = AscendC::SpecialPurposeReg::AR>
int64_t asc_get_squeeze_status() {
  return AscendC::GetSpr<kRegister>();
}

template <auto kRegister = AscendC::SpecialPurposeReg::AR>
int64_t asc_get_ar_spr() {
  return AscendC::GetSpr<kRegister>();
}
