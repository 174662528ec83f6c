#pragma once

// The C API's copies into L1, and from there into the cube's other memories.

#include "twinpu_ascend/c/cube_compute.h"
#include "twinpu_ascend/cube/unfold.h"

union asc_fill_value_config {
  uint64_t config = 0;
  struct {
    uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17;
  };
};

union asc_l13d_fmatrix_config {
  uint64_t config = 0;
  struct {
    uint16_t l1_height, l1_width;
    uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
  };
};

union asc_load3d_v2_config {
  uint64_t config = twinpu::ascend::cube::Repeats::kAtStart;
  struct {
    uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39;
  };
};

namespace twinpu::ascend::cube {

// Modes 1 to 5 make a block of each 1, 2, 4, 8 or 16 bytes. Modes 6 to 8 keep the first 4, 8 or 16
// bytes of each block. The side that has no blocks has no gaps either.
inline void copy_to_l1(void* dst, const void* src, const Runs& runs, uint32_t mode,
                       uint32_t padding) {
  if (!does_cube_work()) return;
  check_range("pad_func_mode", mode, 0, 8);
  const Pointer to = in(kL1, dst);
  const Pointer from = in(Space::kGlobal, src);
  if (mode == 0) return copy_runs(Pipe::kLoad, to, from, runs);
  const uint64_t blocks = runs.bytes / kBlock;
  const uint64_t kept = mode <= 5 ? 1U << (mode - 1) : 1U << (mode - 4);
  const auto packed = [&](Pointer start) {
    return Region{start,
                  kept,
                  {blocks, static_cast<int64_t>(kept)},
                  {runs.count, static_cast<int64_t>(blocks * kept)}};
  };
  if (mode > 5)
    return emit(Pipe::kLoad,
                Copy{packed(to), {from, kept, {blocks, kBlock}, {runs.count, runs.from_pitch}}});
  emit(Pipe::kLoad, Copy{{to, kept, {blocks, kBlock}, {runs.count, runs.to_pitch}}, packed(from)});
  const Type type = mode == 1 ? Type::kUint8 : Type::kUint16;
  emit(Pipe::kLoad, Map{kOpId<op::Move>,
                        type,
                        false,
                        {(kBlock - kept) / size_of(type), blocks, runs.count},
                        {unaligned(to + static_cast<int64_t>(kept)), kBlock, runs.to_pitch},
                        {immediate(padding)}});
}

// The rest of the arguments are in a register.
template <class T>
void copy_to_nz_at(T* dst, const T* src, uint64_t pitch, uint32_t rows, uint32_t columns,
                   uint64_t matrix_stride, bool is_column_major, bool has_small_c0) {
  require<T, 0, kNzTypesOn3510>();
  if (!does_cube_work()) return;
  const auto fields = __builtin_bit_cast(Vec<uint16_t, 4>, modes().nz_fields);
  copy_to_nz(in(kL1, dst), in(Space::kGlobal, src),
             {sizeof(T),
              {fields[0], static_cast<int64_t>(matrix_stride), int64_t{fields[3]} * kBlock},
              rows,
              columns,
              static_cast<int64_t>(pitch),
              fields[2],
              fields[1],
              is_column_major,
              has_small_c0});
}

// The value's bits fill the memory, whatever its type.
template <class T, class Value>
void fill_at(Space space, T* dst, Value value, const asc_fill_value_config& config) {
  require<contains<T>(k16Bits | k32Bits) && (sizeof(Value) == 2 || __is_integral(Value))>();
  if (!does_cube_work()) return;
  fill(in(space, dst), config.repeat, config.blk_num, config.dst_gap,
       static_cast<Choose<sizeof(Value) == 2, Value, uint32_t>>(value));
}

}  // namespace twinpu::ascend::cube

// Opens a function that only one chip has, and that the other kind of core skips.
#define TWINPU_ON_CUBE_OF(arch)         \
  using namespace twinpu::ascend;       \
  using namespace twinpu::ascend::cube; \
  require<TWINPU_ARCH == (arch)>();     \
  if (!does_cube_work()) return

TWINPU_API(asc_copy_gm2l1, "MTE2", kYes, kYes)
TWINPU_API(asc_copy_gm2l1_pad1 asc_copy_gm2l1_pad2 asc_copy_gm2l1_pad3 asc_copy_gm2l1_pad4
               asc_copy_gm2l1_pad5 asc_copy_gm2l1_pad6 asc_copy_gm2l1_pad7 asc_copy_gm2l1_pad8,
           "MTE2", kYes, 0)
#define TWINPU_C_PADDED(name, mode)                                                  \
  inline void name(void* dst, const void* src, uint32_t size) {                      \
    TWINPU_ON_CUBE_OF(2201);                                                         \
    copy_to_l1(dst, src, Runs::of(size), mode, modes().unfolding[0].padding);        \
  }                                                                                  \
  inline void name(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst, \
                   uint16_t src_gap, uint16_t dst_gap) {                             \
    TWINPU_ON_CUBE_OF(2201);                                                         \
    copy_to_l1(dst, src, Runs::of({n_burst, len_burst, src_gap, dst_gap}), mode,     \
               modes().unfolding[0].padding);                                        \
  }
TWINPU_C_PADDED(asc_copy_gm2l1, 0)
#define TWINPU_C_PAD_MODE(mode)                   \
  TWINPU_C_PADDED(asc_copy_gm2l1_pad##mode, mode) \
  TWINPU_THEN_SYNC(asc_copy_gm2l1_pad##mode)
TWINPU_C_PAD_MODE(1)
TWINPU_C_PAD_MODE(2)
TWINPU_C_PAD_MODE(3)
TWINPU_C_PAD_MODE(4)
TWINPU_C_PAD_MODE(5)
TWINPU_C_PAD_MODE(6)
TWINPU_C_PAD_MODE(7)
TWINPU_C_PAD_MODE(8)
#undef TWINPU_C_PAD_MODE
#undef TWINPU_C_PADDED

// The strides are from one start to the next.
inline void asc_copy_gm2l1(void* dst, const void* src, uint32_t n_burst, uint32_t len_burst,
                           uint8_t pad_func_mode, uint64_t src_stride, uint32_t dst_stride) {
  TWINPU_ON_CUBE_OF(3510);
  if (pad_func_mode >= 1 && pad_func_mode <= 5) check_range("len_burst", len_burst, 1, 1);
  copy_to_l1(dst, src,
             {n_burst, int64_t{len_burst} * kBlock, static_cast<int64_t>(src_stride * kBlock),
              int64_t{dst_stride} * kBlock},
             pad_func_mode, modes().l1_padding);
}

TWINPU_LIST_MISSING(asc_copy_gm2l1,
                    "the 2D form of dav-3510, whose source stride has no documented setter")
TWINPU_UNSUPPORTED("the 2D form of asc_copy_gm2l1 on dav-3510")
void asc_copy_gm2l1(void* dst, const void* src, uint32_t m_start_position,
                    uint32_t k_start_position, uint16_t dst_stride, uint16_t m_step,
                    uint16_t k_step, uint8_t decomp_mode, uint8_t l2_cache_ctl);

TWINPU_API(asc_copy_gm2l0a asc_copy_gm2l0b, "MTE2", cube::kPlainTypes | cube::kInt4, 0)
TWINPU_API(asc_copy_l12l0a asc_copy_l12l0b, "MTE1", cube::kPlainTypes | cube::kInt4,
           cube::kBlockTypes)
#define TWINPU_C_LINE(name, to, from)                                                  \
  template <class T, std::enable_if_t<!__is_same(T, void), int> = 0>                   \
  void name(T* dst, T* src, uint16_t start_index, uint8_t repeat, uint16_t src_stride, \
            uint16_t dst_gap) {                                                        \
    TWINPU_ON_CUBE_OF(2201);                                                           \
    require<T, kPlainTypes | kInt4, 0>();                                              \
    load_line(in(to, dst), in(from, src), type_of<T>(),                                \
              {start_index, repeat, src_stride, 0, dst_gap, false, 0});                \
  }
TWINPU_C_LINE(asc_copy_gm2l1, kL1, Space::kGlobal)
TWINPU_C_LINE(asc_copy_gm2l0a, kL0A, Space::kGlobal)
TWINPU_C_LINE(asc_copy_gm2l0b, kL0B, Space::kGlobal)

#define TWINPU_C_BLOCK(name, to, transposes)                                                      \
  template <class T>                                                                              \
  void name(T* dst, T* src, uint16_t m_start_position, uint16_t k_start_position, uint8_t m_step, \
            uint8_t k_step, int16_t src_stride, uint16_t dst_stride) {                            \
    TWINPU_ON_CUBE_OF(3510);                                                                      \
    require<T, 0, kBlockTypes>();                                                                 \
    load_block(in(to, dst), in(kL1, src), type_of<T>(),                                           \
               {m_start_position, k_start_position, m_step, k_step, src_stride, dst_stride,       \
                transposes, 0});                                                                  \
  }

TWINPU_API(asc_copy_l12l0a_transpose asc_copy_l12l0b_transpose, "MTE1", 0, cube::kBlockTypes)
TWINPU_API(asc_copy_l12l0a_trans, "MTE1", cube::kPlainTypes, 0)
TWINPU_API(asc_copy_l12l0b_trans, "MTE1", cube::kPlainTypes, cube::kBlockTypes & ~cube::k32Bits)
TWINPU_API(asc_copy_l12l0a_mx asc_copy_l12l0b_mx, "MTE1", 0, kTypes<fp8_e8m0_t>)
#define TWINPU_C_LOADS(name, to, scales)                                                           \
  TWINPU_C_LINE(name, to, kL1)                                                                     \
  TWINPU_C_BLOCK(name, to, false)                                                                  \
  TWINPU_C_BLOCK(name##_transpose, to, true)                                                       \
  template <class T>                                                                               \
  void name(T* dst, T* src, uint16_t k_extension, uint16_t m_extension, uint16_t k_start_pt,       \
            uint16_t m_start_pt, uint8_t stride_w, uint8_t stride_h, uint8_t filter_w,             \
            uint8_t filter_h, uint8_t dilation_filter_w, uint8_t dilation_filter_h,                \
            bool filter_size_w, bool filter_size_h, bool transpose, bool f_matrix_ctrl,            \
            uint16_t channel_size) {                                                               \
    TWINPU_ON_CUBE_OF(TWINPU_ARCH);                                                                \
    load_unfolded<T>(in(to, dst), in(kL1, src),                                                    \
                     {k_extension, m_extension, k_start_pt, m_start_pt, stride_w, stride_h,        \
                      filter_w, filter_h, dilation_filter_w, dilation_filter_h, filter_size_w,     \
                      filter_size_h, transpose, f_matrix_ctrl, channel_size});                     \
  }                                                                                                \
  /* The last two arguments differ between the chips. */                                           \
  template <class T>                                                                               \
  void name##_trans(T* dst, T* src, uint16_t index_id, uint8_t repeat, uint16_t src_stride,        \
                    uint16_t dst_gap, uint16_t seventh, uint16_t eighth) {                         \
    TWINPU_ON_CUBE_OF(TWINPU_ARCH);                                                                \
    if constexpr (kIs3510) {                                                                       \
      load_spaced_squares<T>(in(to, dst), in(kL1, src),                                            \
                             {index_id, repeat, src_stride, dst_gap, seventh, eighth});            \
    } else {                                                                                       \
      require<contains<T>(kPlainTypes)>();                                                         \
      load_squares(in(to, dst), in(kL1, src), type_of<T>(),                                        \
                   {index_id, repeat, src_stride, dst_gap, eighth, seventh != 0});                 \
    }                                                                                              \
  }                                                                                                \
  inline void name##_mx(uint64_t dst, const fp8_e8m0_t* src, uint16_t x_start_pos,                 \
                        uint16_t y_start_pos, uint8_t x_step, uint8_t y_step, uint16_t src_stride, \
                        uint16_t dst_stride) {                                                     \
    TWINPU_ON_CUBE_OF(3510);                                                                       \
    load_scales(scales_at(scales, dst), in(kL1, src),                                              \
                {x_start_pos, y_start_pos, x_step, y_step, src_stride, dst_stride});               \
  }                                                                                                \
  TWINPU_THEN_SYNC(name)                                                                           \
  TWINPU_THEN_SYNC(name##_transpose)                                                               \
  TWINPU_THEN_SYNC(name##_trans)                                                                   \
  TWINPU_THEN_SYNC(name##_mx)
TWINPU_C_LOADS(asc_copy_l12l0a, kL0A, Space::kLeftScale)
TWINPU_C_LOADS(asc_copy_l12l0b, kL0B, Space::kRightScale)
#undef TWINPU_C_LOADS
#undef TWINPU_C_BLOCK
#undef TWINPU_C_LINE

TWINPU_API(asc_copy_l12l0b_sparse, "MTE1", kTypes<int8_t>, 0)
inline void asc_copy_l12l0b_sparse(int8_t* dst, const int8_t* src, const int8_t* index,
                                   uint16_t start_index, uint8_t repeat) {
  TWINPU_ON_CUBE_OF(2201);
  load_sparse(in(kL0B, dst), in(kL1, src), in(kL1, index), start_index, repeat);
}

TWINPU_API(asc_copy_gm2l1_nd2nz, "MTE2", cube::kPlainTypes, cube::kNzTypesOn3510)
template <class T>
void asc_copy_gm2l1_nd2nz(T* dst, T* src, uint16_t nd_num, uint16_t n_value, uint16_t d_value,
                          uint16_t src_nd_matrix_stride, uint16_t src_d_value,
                          uint16_t dst_nz_c0_stride, uint16_t dst_nz_n_stride,
                          uint16_t dst_nz_matrix_stride) {
  TWINPU_ON_CUBE_OF(2201);
  require<T, kPlainTypes, 0>();
  copy_to_nz(in(kL1, dst), in(Space::kGlobal, src),
             tiling_of<T>({nd_num, n_value, d_value, src_nd_matrix_stride, src_d_value,
                           dst_nz_c0_stride, dst_nz_n_stride, dst_nz_matrix_stride}));
}

#define TWINPU_C_TO_NZ(name, is_column_major)                                                      \
  template <class T>                                                                               \
  void name(T* dst, T* src, uint64_t loop1_src_stride, uint8_t /*l2_cache_ctl*/, uint16_t n_value, \
            uint32_t d_value, uint64_t loop4_src_stride, bool smallc0_en) {                        \
    twinpu::ascend::cube::copy_to_nz_at(dst, src, loop1_src_stride, n_value, d_value,              \
                                        loop4_src_stride, is_column_major, smallc0_en);            \
  }
TWINPU_C_TO_NZ(asc_copy_gm2l1_nd2nz, false)
TWINPU_API(asc_copy_gm2l1_dn2nz, "MTE2", 0, cube::kNzTypesOn3510)
TWINPU_C_TO_NZ(asc_copy_gm2l1_dn2nz, true)
#undef TWINPU_C_TO_NZ

TWINPU_API(asc_copy_l12bt, "MTE1", kYes, kYes)
// Unless it is typed, what conv_control converts is half.
template <class T>
void asc_copy_l12bt(uint64_t dst, T* src, uint16_t conv_control, uint16_t n_burst,
                    uint16_t len_burst, uint16_t source_gap, uint16_t dst_gap) {
  TWINPU_ON_CUBE_OF(TWINPU_ARCH);
  const Type narrow = __is_same(__remove_cv(T), bfloat16_t) ? Type::kBfloat16 : Type::kHalf;
  copy_bias(at_address(kBT, dst), in(kL1, src), conv_control != 0 ? narrow : Type::kFloat,
            Runs::of({n_burst, len_burst, source_gap, dst_gap}, kBiasUnit));
}

inline void asc_copy_l12bt(uint64_t dst, const void* src, uint32_t size) {
  TWINPU_ON_CUBE_OF(TWINPU_ARCH);
  check_whole_blocks("size", size);
  copy_bias(at_address(kBT, dst), in(kL1, src), Type::kFloat, Runs::of(size));
}

TWINPU_API(asc_copy_l12fb, "FIX", kYes, kYes)
inline void asc_copy_l12fb(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst,
                           uint16_t src_gap_size, uint16_t dst_gap_size) {
  TWINPU_ON_CUBE_OF(TWINPU_ARCH);
  copy_factors(in(kFB, dst), in(kL1, src),
               Runs::of({n_burst, len_burst, src_gap_size, dst_gap_size}, kFactorUnit));
}

inline void asc_copy_l12fb(void* dst, const void* src, uint32_t size) {
  TWINPU_ON_CUBE_OF(TWINPU_ARCH);
  check_whole_blocks("size", size);
  copy_factors(in(kFB, dst), in(kL1, src), Runs::of(size));
}

TWINPU_API(asc_copy_l12gm, "MTE3", kYes, 0)
inline void asc_copy_l12gm(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst,
                           uint16_t src_gap, uint16_t dst_gap) {
  TWINPU_ON_CUBE_OF(2201);
  copy(in(Space::kGlobal, dst), in(kL1, src),
       AscendC::DataCopyParams(n_burst, len_burst, src_gap, dst_gap));
}

TWINPU_API(asc_copy_l12ub, "MTE1", 0, kYes)
inline void asc_copy_l12ub(void* dst_addr, const void* src_addr, bool sub_blockid, uint16_t n_burst,
                           uint16_t len_burst, uint16_t src_gap, uint16_t dst_gap) {
  TWINPU_ON_CUBE_OF(3510);
  copy_l1_to_ub(in(Space::kVector, dst_addr), in(kL1, src_addr), sub_blockid,
                Runs::of({n_burst, len_burst, src_gap, dst_gap}));
}

TWINPU_API(asc_copy_ub2l1, "MTE3", 0, kYes)
inline void asc_copy_ub2l1(void* dst, const void* src, uint32_t size) {
  using namespace twinpu::ascend;
  require<kIs3510>();
  cube::copy_ub_to_l1(cube::in(cube::kL1, dst), cube::in(Space::kVector, src),
                      cube::Runs::of(size));
}

inline void asc_copy_ub2l1(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst,
                           uint16_t src_gap, uint16_t dst_gap) {
  using namespace twinpu::ascend;
  require<kIs3510>();
  cube::copy_ub_to_l1(cube::in(cube::kL1, dst), cube::in(Space::kVector, src),
                      cube::Runs::of({n_burst, len_burst, src_gap, dst_gap}));
}

TWINPU_API(asc_fill_l1, "MTE2", cube::k16Bits | cube::k32Bits, cube::k16Bits | cube::k32Bits)
TWINPU_API(asc_fill_l0a asc_fill_l0b, "MTE1", cube::k16Bits | cube::k32Bits, 0)
#define TWINPU_C_FILL(name, space)                                      \
  template <class T, class Value>                                       \
  void name(T* dst, Value value, const asc_fill_value_config& config) { \
    using namespace twinpu::ascend::cube;                               \
    fill_at(space, dst, value, config);                                 \
  }                                                                     \
  TWINPU_THEN_SYNC(name)
TWINPU_C_FILL(asc_fill_l1, kL1)
TWINPU_C_FILL(asc_fill_l0a, kL0A)
TWINPU_C_FILL(asc_fill_l0b, kL0B)
#undef TWINPU_C_FILL

TWINPU_THEN_SYNC(asc_copy_gm2l1)
TWINPU_THEN_SYNC(asc_copy_gm2l0a)
TWINPU_THEN_SYNC(asc_copy_gm2l0b)
TWINPU_THEN_SYNC(asc_copy_gm2l1_nd2nz)
TWINPU_THEN_SYNC(asc_copy_gm2l1_dn2nz)
TWINPU_THEN_SYNC(asc_copy_l12l0b_sparse)
TWINPU_THEN_SYNC(asc_copy_l12bt)
TWINPU_THEN_SYNC(asc_copy_l12fb)
TWINPU_THEN_SYNC(asc_copy_l12gm)
TWINPU_THEN_SYNC(asc_copy_l12ub)
TWINPU_THEN_SYNC(asc_copy_ub2l1)

TWINPU_API(asc_set_l13d_fmatrix asc_set_l13d_fmatrix_b asc_set_l13d_padding asc_set_l13d_rpt, "S",
           kYes, kYes)
inline void asc_set_l13d_fmatrix(const asc_l13d_fmatrix_config& config) {
  using namespace twinpu::ascend::cube;
  set_feature_map(false, __builtin_bit_cast(FeatureMap, config.config));
}

inline void asc_set_l13d_fmatrix_b(const asc_l13d_fmatrix_config& config) {
  using namespace twinpu::ascend::cube;
  set_feature_map(true, __builtin_bit_cast(FeatureMap, config.config));
}

// dav-2201 has one register of padding and one of repeats for both feature maps.
template <class T>
void asc_set_l13d_padding(T config) {
  using namespace twinpu::ascend;
  for (int i = 0; i < (kIs3510 ? 1 : 2); ++i)
    cube::modes().unfolding[i].padding = cube::padding_bits(config);
}

inline void asc_set_l13d_rpt(const asc_load3d_v2_config& config) {
  using namespace twinpu::ascend;
  cube::set_repeats(false, config.config);
  if (!kIs3510) cube::set_repeats(true, config.config);
}

TWINPU_API(asc_set_l13d_size, "S", kYes, 0)
inline void asc_set_l13d_size(uint64_t value) {
  TWINPU_ON_CUBE_OF(2201);
  set_boundary(value);
}

TWINPU_API(asc_set_l3d_rpt_b asc_set_l12l0_padding_val asc_set_gm2l1_nz_para asc_set_gm2l1_pad, "S",
           0, kYes)
inline void asc_set_l3d_rpt_b(uint64_t config) {
  TWINPU_ON_CUBE_OF(3510);
  set_repeats(true, config);
}

inline void asc_set_l12l0_padding_val(uint64_t config) {
  TWINPU_ON_CUBE_OF(3510);
  if ((config >> 32 & 3) != 0) unsupported("with padding by channel");
  modes().unfolding[1].padding = config;
}

inline void asc_set_gm2l1_nz_para(uint64_t config) {
  TWINPU_ON_CUBE_OF(3510);
  modes().nz_fields = config;
}

inline void asc_set_gm2l1_pad(uint32_t pad_val) {
  TWINPU_ON_CUBE_OF(3510);
  modes().l1_padding = pad_val;
}

TWINPU_LIST_MISSING(asc_copy_l12l0c, "the manual does not give its units")
template <class... Args>
TWINPU_UNSUPPORTED("asc_copy_l12l0c")
void asc_copy_l12l0c(Args... args);

#undef TWINPU_ON_CUBE_OF
