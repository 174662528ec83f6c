#pragma once

// The C API's products, and its copies out of L0C.

#include "twinpu_ascend/c/common.h"
#include "twinpu_ascend/cube/fixpipe.h"
#include "twinpu_ascend/cube/mmad.h"
#include "twinpu_ascend/sync.h"

enum QuantMode_post : uint8_t {
  NoConv,
  QS162B8_POST,
  VQS162B8_POST,
  QF162B8_POST,
  VQF162B8_POST,
  QS162S4_POST,
  VQS162S4_POST,
  QF162S4_POST,
  VQF162S4_POST,
  QS162S16_POST,
  VQS162S16_POST,
  QF162S16_POST,
  VQF162S16_POST,
};

namespace twinpu::ascend::cube {

// `option` is k_direction_align on dav-2201, and disable_gemv on dav-3510.
template <Product kProduct, class Sum, class Left, class Right>
void multiply_at(Sum* c, const Left* a, const Right* b, AscendC::MmadParams params, bool option) {
  (kIs3510 ? params.disableGemv : params.kDirectionAlign) = option;
  if (does_cube_work())
    multiply<kProduct, Sum, Left, Right>({in(kL0C, c), in(kL0A, a), in(kL0B, b)}, params);
}

// The arguments that all copies out of L0C have. `stride` counts elements, but in NZ on dav-2201
// blocks.
template <class To, class From>
void drain_at(Space space, To* dst, const From* src, Drain drain, uint32_t stride) {
  if constexpr (!__is_same(To, void) && !__is_same(To, int16_t)) {
    if (!does_cube_work()) return;
    const Pointer to = in(space, dst);
    drain.to_stride = kIs3510 ? stride * int64_t{sizeof(To)}
                              : older_stride<To>(to, stride, drain.layout == CO2Layout::NZ);
    drain_sums<To, From>(to, in(kL0C, src), from_registers(drain, sizeof(To)));
  } else {
    twinpu_reject("into int16_t or a type of 4 bits is not supported by twinpu");
  }
}

inline CO2Layout layout_for(bool makes_nd, bool makes_dn) {
  if (makes_nd && makes_dn) twinpu_fault("is given both nz2nd_en and nz2dn_en");
  return makes_nd ? CO2Layout::ROW_MAJOR : makes_dn ? CO2Layout::COLUMN_MAJOR : CO2Layout::NZ;
}

// The manual names these stages, but does not say what they compute.
template <class... Options>
void check_no_later_stage(Options... options) {
  require<kIs3510 && sizeof...(Options) != 0>();
  if (((options != 0) || ...))
    unsupported("with clipping, a post stage, an elementwise stage, padding or a broadcast");
}

}  // namespace twinpu::ascend::cube

TWINPU_SECTION("C API: the cube")
#define TWINPU_C_MMAD(name, product)                                                               \
  template <class Sum, class Left, class Right>                                                    \
  void name(Sum* c_matrix, Left* a_matrix, Right* b_matrix, uint16_t left_height, uint16_t n_dim,  \
            uint16_t right_width, uint8_t unit_flag, bool option, bool c_matrix_source,            \
            bool c_matrix_init_val) {                                                              \
    using namespace twinpu::ascend::cube;                                                          \
    multiply_at<Product::product>(                                                                 \
        c_matrix, a_matrix, b_matrix,                                                              \
        {left_height, right_width, n_dim, unit_flag, c_matrix_source, c_matrix_init_val}, option); \
  }
TWINPU_API(asc_mmad, "M", kFloatTypes | kTypes<int8_t>, cube::kFactorsOn3510)
TWINPU_C_MMAD(asc_mmad, kPlain)
TWINPU_API(asc_mmad_mx, "M", 0, cube::kFp8Factors | kFp4Types)
TWINPU_C_MMAD(asc_mmad_mx, kScaled)
#undef TWINPU_C_MMAD

template <class Sum, class T>
void asc_mmad(Sum* c_matrix, T* a_matrix, T* b_matrix, uint16_t left_height, uint16_t n_dim,
              uint16_t right_width, uint8_t /*feat_offset*/, uint8_t /*smask_offset*/,
              uint8_t unit_flag, bool k_direction_align, bool is_weight_offset,
              bool c_matrix_source, bool c_matrix_init_val) {
  using namespace twinpu::ascend;
  require<T, cube::kFactorsOn2201, 0>();
  if (is_weight_offset) cube::unsupported("with is_weight_offset");
  asc_mmad(c_matrix, a_matrix, b_matrix, left_height, n_dim, right_width, unit_flag,
           k_direction_align, c_matrix_source, c_matrix_init_val);
}

TWINPU_API(asc_mmad_s4, "M", cube::kInt4, 0)
template <class... Args>
void asc_mmad_s4(int32_t* c_matrix, int4b_t* a_matrix, int4b_t* b_matrix, Args... args) {
  asc_mmad(c_matrix, a_matrix, b_matrix, args...);
}

TWINPU_API(asc_mmad_sparse, "M", kTypes<int8_t>, 0)
template <class Sum, class T>
void asc_mmad_sparse(Sum* c, T* a, T* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag,
                     bool c_matrix_source, bool c_matrix_init_val) {
  using namespace twinpu::ascend::cube;
  multiply_at<Product::kSparse>(c, a, b, {m, n, k, unit_flag, c_matrix_source, c_matrix_init_val},
                                false);
}

TWINPU_THEN_SYNC(asc_mmad)
TWINPU_THEN_SYNC(asc_mmad_s4)
TWINPU_THEN_SYNC(asc_mmad_mx)
TWINPU_THEN_SYNC(asc_mmad_sparse)

TWINPU_API(asc_enable_hf32 asc_set_fp32_mode asc_enable_hf32_trans, "S", kYes, kYes)
inline void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
inline void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
inline void asc_enable_hf32_trans(uint32_t mode) {
  twinpu::ascend::check_range("mode", mode, 0, 1);
  AscendC::SetHF32TransMode(mode == 1);
}

TWINPU_API(asc_enable_hif8 asc_enable_fp8, "S", 0, kYes)
inline void asc_enable_hif8() {
  constexpr int kBit = twinpu::ascend::Control::kFp8IsHiFloat;
  AscendC::SetCtrlSpr<kBit, kBit>(1);
}
inline void asc_enable_fp8() {
  constexpr int kBit = twinpu::ascend::Control::kFp8IsHiFloat;
  AscendC::SetCtrlSpr<kBit, kBit>(0);
}

TWINPU_LIST(asc_set_mmad_direction_m asc_set_mmad_direction_n, "S",
            "the order in which fractals are made, which changes no result", kYes)
inline void asc_set_mmad_direction_m() { AscendC::SetMMColumnMajor(); }
inline void asc_set_mmad_direction_n() { AscendC::SetMMRowMajor(); }

TWINPU_API(asc_copy_l0c2gm asc_copy_l0c2l1, "FIX", cube::kResultsOn2201, cube::kResultsOn3510)
TWINPU_LIST_MISSING(asc_copy_l0c2gm asc_copy_l0c2l1 asc_copy_l0c2ub,
                    "results of int16_t or 4 bits, and the stages after ReLU")
#define TWINPU_C_DRAIN(name, space)                                                              \
  template <class To, class From>                                                                \
  void name(To* dst, From* src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride,           \
            uint16_t src_stride, uint8_t unit_flag_mode, uint64_t quant_pre, uint8_t relu_pre,   \
            bool channel_split, bool nz2nd_en) {                                                 \
    using namespace twinpu::ascend;                                                              \
    require<From, kYes - 1, 0>();                                                                \
    cube::drain_at(space, dst, src,                                                              \
                   {m_size,                                                                      \
                    n_size,                                                                      \
                    src_stride,                                                                  \
                    0,                                                                           \
                    cube::layout_for(nz2nd_en, false),                                           \
                    quant_pre,                                                                   \
                    {},                                                                          \
                    relu_pre,                                                                    \
                    unit_flag_mode,                                                              \
                    channel_split},                                                              \
                   dst_stride);                                                                  \
  }                                                                                              \
  template <class To, class From, class... Later>                                                \
  void name(To* dst, From* src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride,           \
            uint16_t src_stride, uint8_t /*l2_cache_ctl*/, uint8_t clip_relu_pre,                \
            uint8_t unit_flag_ctl, uint64_t quant_pre, uint8_t relu_pre, bool split_en,          \
            bool nz2nd_en, uint64_t quant_post, uint8_t relu_post, bool clip_relu_post,          \
            uint8_t eltwise_op, bool eltwise_antq_en, bool c0_pad_en, bool broadcast_en,         \
            bool nz2dn_en) {                                                                     \
    using namespace twinpu::ascend;                                                              \
    cube::check_no_later_stage(clip_relu_pre, quant_post, relu_post, clip_relu_post, eltwise_op, \
                               eltwise_antq_en, c0_pad_en, broadcast_en);                        \
    cube::drain_at(space, dst, src,                                                              \
                   {m_size,                                                                      \
                    n_size,                                                                      \
                    src_stride,                                                                  \
                    0,                                                                           \
                    cube::layout_for(nz2nd_en, nz2dn_en),                                        \
                    quant_pre,                                                                   \
                    {},                                                                          \
                    relu_pre,                                                                    \
                    unit_flag_ctl,                                                               \
                    split_en},                                                                   \
                   dst_stride);                                                                  \
  }
TWINPU_C_DRAIN(asc_copy_l0c2gm, Space::kGlobal)
TWINPU_C_DRAIN(asc_copy_l0c2l1, cube::kL1)
#undef TWINPU_C_DRAIN

template <class To, class From>
void asc_copy_l0c2l1(To* dst, From* src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride,
                     uint16_t src_stride, uint8_t clip_relu_pre, uint8_t unit_flag_mode,
                     uint64_t quant_pre, uint8_t relu_pre, bool channel_split, bool nz2nd_en,
                     uint64_t quant_post, uint8_t relu_post, bool clip_relu_post,
                     uint8_t eltwise_op, uint8_t eltwise_antq_en, bool c0_pad_en) {
  asc_copy_l0c2l1(dst, src, n_size, m_size, dst_stride, src_stride, 0, clip_relu_pre,
                  unit_flag_mode, quant_pre, relu_pre, channel_split, nz2nd_en, quant_post,
                  relu_post, clip_relu_post, eltwise_op, eltwise_antq_en, c0_pad_en, false, false);
}

TWINPU_API(asc_copy_l0c2ub, "FIX", 0, cube::kResultsOn3510)
template <class To, class From>
void asc_copy_l0c2ub(To* dst_addr, From* src_addr, uint16_t n_size, uint16_t m_size,
                     uint32_t loop_dst_stride, uint16_t loop_src_stride, uint8_t dual_dst_ctl,
                     bool sub_blockid, uint8_t clip_relu_pre, uint8_t unit_flag_ctl,
                     uint64_t quant_pre, uint8_t relu_pre, bool split_en, bool nz2nd_en,
                     uint64_t quant_post, uint8_t relu_post, bool clip_relu_post,
                     uint8_t eltwise_op, bool eltwise_antq_en, bool c0_pad_en, bool broadcast_en,
                     bool nz2dn_en) {
  using namespace twinpu::ascend;
  cube::check_no_later_stage(clip_relu_pre, quant_post, relu_post, clip_relu_post, eltwise_op,
                             eltwise_antq_en, c0_pad_en, broadcast_en);
  cube::Drain drain{
      m_size, n_size,   loop_src_stride, 0,       cube::layout_for(nz2nd_en, nz2dn_en), quant_pre,
      {},     relu_pre, unit_flag_ctl,   split_en};
  drain.halves = static_cast<cube::Halves>(dual_dst_ctl);
  drain.sub_block = sub_blockid;
  cube::drain_at(Space::kVector, dst_addr, src_addr, drain, loop_dst_stride);
}

TWINPU_THEN_SYNC(asc_copy_l0c2gm)
TWINPU_THEN_SYNC(asc_copy_l0c2l1)
TWINPU_THEN_SYNC(asc_copy_l0c2ub)

TWINPU_API(asc_set_l0c2gm_config asc_set_l0c_copy_prequant asc_set_l0c2gm_lrelu_alpha, "S", kYes,
           kYes)
// The addresses count 128 bytes.
inline void asc_set_l0c2gm_config(uint64_t relu_pre, uint64_t quant_pre, bool enable_unit_flag) {
  using namespace twinpu::ascend::cube;
  modes().slopes_address = relu_pre * alignment_in(kFB);
  modes().factors_address = quant_pre * alignment_in(kFB);
  clear_units(enable_unit_flag);
}

inline void asc_set_l0c_copy_prequant(uint64_t config) { AscendC::SetFixpipePreQuantFlag(config); }

inline void asc_set_l0c2gm_lrelu_alpha(float config) {
  using namespace twinpu::ascend;
  cube::modes().slope =
      __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, config) & Rescale::kScaleBits);
}

TWINPU_API(asc_get_l0c2gm_relu asc_get_l0c2gm_prequant asc_get_l0c2gm_unitflag
               asc_set_l0c_copy_params,
           "S", kYes, 0)
#define TWINPU_C_GETTER(name, value)                     \
  inline uint64_t name() {                               \
    using namespace twinpu::ascend::cube;                \
    twinpu::ascend::require<!twinpu::ascend::kIs3510>(); \
    return value;                                        \
  }
TWINPU_C_GETTER(asc_get_l0c2gm_relu, modes().slopes_address / alignment_in(kFB))
TWINPU_C_GETTER(asc_get_l0c2gm_prequant, modes().factors_address / alignment_in(kFB))
TWINPU_C_GETTER(asc_get_l0c2gm_unitflag, modes().has_cleared_units ? 1 : 0)
#undef TWINPU_C_GETTER

inline void asc_set_l0c_copy_params(uint16_t nd_num, uint16_t src_nd_stride,
                                    uint16_t dst_nd_stride) {
  twinpu::ascend::require<!twinpu::ascend::kIs3510>();
  AscendC::SetFixpipeNz2ndFlag(nd_num, src_nd_stride, dst_nd_stride);
}

TWINPU_API(asc_set_l0c2gm_nz2nd asc_set_l0c2gm_channel_para asc_set_l0c2gm_relu_alpha, "S", 0, kYes)
inline void asc_set_l0c2gm_nz2nd(uint64_t nd_num, uint64_t src_nd_stride, uint64_t dst_nd_stride) {
  using namespace twinpu::ascend;
  require<kIs3510>();
  check_range("nd_num", static_cast<int64_t>(nd_num), 0, UINT16_MAX);
  check_range("src_nd_stride", static_cast<int64_t>(src_nd_stride), 0, UINT16_MAX);
  check_range("dst_nd_stride", static_cast<int64_t>(dst_nd_stride), 0, UINT32_MAX);
  AscendC::SetFixpipeNz2ndFlag(nd_num, src_nd_stride, dst_nd_stride);
}

inline void asc_set_l0c2gm_channel_para(uint64_t config) {
  twinpu::ascend::require<twinpu::ascend::kIs3510>();
  twinpu::ascend::cube::modes().row_step = config >> 48;
}

inline void asc_set_l0c2gm_relu_alpha(uint64_t config) {
  twinpu::ascend::require<twinpu::ascend::kIs3510>();
  asc_set_l0c2gm_lrelu_alpha(__builtin_bit_cast(float, static_cast<uint32_t>(config)));
}

TWINPU_LIST_MISSING(asc_set_l0c2gm_quant_post, "the post stage")
TWINPU_UNSUPPORTED("the post stage") void asc_set_l0c2gm_quant_post(uint64_t config);
