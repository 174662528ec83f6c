#pragma once

// The C API's copies between global memory and the UB, or L1. Their strides are gaps on dav-2201,
// and go from start to start on dav-3510. The L2 cache changes no result.

#include "twinpu_ascend/box_copy.h"
#include "twinpu_ascend/c/common.h"

namespace twinpu::ascend {

inline Pointer global(const volatile void* address) {
  return {const_cast<const void*>(address), Space::kGlobal};
}

// A number, in the older forms.
template <class Mode>
struct CachePolicy {
  CachePolicy(Mode /*mode*/) {}
  CachePolicy(uint8_t /*mode*/) {}
};

inline void load_bursts(const Pointer& dst, const void* src, uint32_t runs, uint32_t bytes,
                        Padding padding, int64_t from_pitch, int64_t pitch) {
  check_range("len_burst", bytes, 0, 2097151);
  padding.is_compact = kIs3510 && runs > 1 && pitch == bytes && padding.left + padding.right == 0;
  load_padded(dst, pitch, global(src), from_pitch, bytes, runs, padding);
}

inline void store_bursts(void* dst, const void* src, uint32_t runs, uint32_t bytes,
                         int64_t to_pitch, int64_t pitch) {
  check_range("len_burst", bytes, 0, 2097151);
  if (runs > 1 && pitch != bytes) check_whole_blocks("src_stride", pitch);
  copy(global(dst), to_pitch, pointer(src), pitch, bytes, runs);
}

inline CopyModes::Loops& loops_into(Space space) { return state<CopyModes>().loops_into(space); }

}  // namespace twinpu::ascend

TWINPU_SECTION("C API: copies")
TWINPU_API(asc_copy_gm2ub asc_copy_ub2gm asc_copy_ub2ub asc_copy_gm2ub_align asc_copy_ub2gm_align
               asc_set_copy_pad_val,
           "MTE2, MTE3 or V", kYes, kYes)
inline void asc_copy_gm2ub(void* dst, const void* src, uint32_t size) {
  using namespace twinpu::ascend;
  copy(pointer(dst), global(src), size);
}

inline void asc_copy_gm2ub(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst,
                           uint16_t src_stride, uint16_t dst_stride) {
  using namespace twinpu::ascend;
  if (kIs3510)
    return load_bursts(pointer(dst), src, n_burst, len_burst, {}, src_stride, dst_stride);
  copy(pointer(dst), global(src), {n_burst, len_burst, src_stride, dst_stride});
}

inline void asc_copy_ub2gm(void* dst, const void* src, uint32_t size) {
  using namespace twinpu::ascend;
  copy(global(dst), pointer(src), size);
}

// The source's stride comes first on dav-2201, and last on dav-3510.
inline void asc_copy_ub2gm(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst,
                           uint16_t first_stride, uint16_t second_stride) {
  using namespace twinpu::ascend;
  if (kIs3510) return store_bursts(dst, src, n_burst, len_burst, first_stride, second_stride);
  copy(global(dst), pointer(src), {n_burst, len_burst, first_stride, second_stride});
}

inline void asc_copy_ub2ub(void* dst, const void* src, uint32_t size) {
  using namespace twinpu::ascend;
  copy(pointer(dst), pointer(src), size);
}

inline void asc_copy_ub2ub(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst,
                           uint16_t src_gap, uint16_t dst_gap) {
  using namespace twinpu::ascend;
  copy(pointer(dst), pointer(src), {n_burst, len_burst, src_gap, dst_gap});
}

template <class T>
void asc_copy_gm2ub_align(T* dst, const T* src, uint32_t size) {
  twinpu::ascend::load_bursts(twinpu::ascend::pointer(dst), src, 1, size, {sizeof(T)}, 0, 0);
}

template <class T>
void asc_copy_gm2ub_align(T* dst, const T* src, uint16_t n_burst, uint32_t len_burst,
                          uint8_t left_padding_num, uint8_t right_padding_num, uint32_t src_gap,
                          uint32_t dst_gap) {
  using namespace twinpu::ascend;
  require<!kIs3510 && sizeof(T) <= 4>();
  const Padding padding{sizeof(T), left_padding_num, right_padding_num, pad_register(),
                        left_padding_num + right_padding_num == 0};
  load_bursts(pointer(dst), src, n_burst, len_burst, padding, int64_t{len_burst} + src_gap,
              padding.pitch(len_burst) + (int64_t{dst_gap} * kBlock));
}

template <class T>
void asc_copy_gm2ub_align(T* dst, const T* src, uint16_t n_burst, uint32_t len_burst,
                          uint8_t left_padding_num, uint8_t right_padding_num,
                          bool enable_constant_pad,
                          twinpu::ascend::CachePolicy<asc_load_l2_cache_mode> /*l2_cache_mode*/,
                          uint64_t src_stride, uint32_t dst_stride) {
  using namespace twinpu::ascend;
  require<kIs3510 && sizeof(T) <= 4>();
  load_bursts(
      pointer(dst), src, n_burst, len_burst,
      {sizeof(T), left_padding_num, right_padding_num, pad_register(), !enable_constant_pad},
      static_cast<int64_t>(src_stride), dst_stride);
}

template <class T>
void asc_copy_ub2gm_align(T* dst, const T* src, uint32_t size) {
  twinpu::ascend::store_bursts(dst, src, 1, size, 0, 0);
}

template <class T>
void asc_copy_ub2gm_align(T* dst, const T* src, uint16_t n_burst, uint32_t len_burst,
                          uint8_t left_padding_num, uint8_t right_padding_num, uint32_t src_gap,
                          uint32_t dst_gap) {
  using namespace twinpu::ascend;
  require<!kIs3510 && sizeof(T) <= 8>();
  if (left_padding_num + right_padding_num > 0)
    twinpu_stop(Kind::kUnsupported, "with padding is not supported by twinpu");
  store_bursts(dst, src, n_burst, len_burst, int64_t{len_burst} + dst_gap,
               Padding{}.pitch(len_burst) + (int64_t{src_gap} * kBlock));
}

template <class T>
void asc_copy_ub2gm_align(T* dst, const T* src, uint16_t n_burst, uint32_t len_burst,
                          twinpu::ascend::CachePolicy<asc_store_l2_cache_mode> /*l2_cache_mode*/,
                          uint64_t dst_stride, uint32_t src_stride) {
  using namespace twinpu::ascend;
  require<kIs3510 && sizeof(T) <= 4>();
  store_bursts(dst, src, n_burst, len_burst, static_cast<int64_t>(dst_stride), src_stride);
}

TWINPU_API(asc_copy_gm2l1_align, "MTE2", 0, kYes)
template <class T>
void asc_copy_gm2l1_align(T* dst, const T* src, uint32_t n_burst, uint32_t len_burst,
                          uint8_t left_padding_count, uint8_t right_padding_count,
                          bool data_select_bit, uint8_t /*l2_cache_ctl*/, uint64_t burst_src_stride,
                          uint32_t burst_dst_stride) {
  using namespace twinpu::ascend;
  require<kIs3510 && sizeof(T) <= 4>();
  if (data_select_bit)
    twinpu_fault("is given data_select_bit, which is not available on " TWINPU_CHIP_NAME);
  load_bursts({dst, Space::kMatrixCache, kBlock}, src, n_burst, len_burst,
              {sizeof(T), left_padding_count, right_padding_count},
              static_cast<int64_t>(burst_src_stride), burst_dst_stride);
}

TWINPU_THEN_SYNC(asc_copy_gm2l1_align)
TWINPU_THEN_SYNC(asc_copy_gm2ub)
TWINPU_THEN_SYNC(asc_copy_ub2gm)
TWINPU_THEN_SYNC(asc_copy_ub2ub)
TWINPU_THEN_SYNC(asc_copy_gm2ub_align)
TWINPU_THEN_SYNC(asc_copy_ub2gm_align)

template <class T>
void asc_set_copy_pad_val(T pad_value) {
  using namespace twinpu::ascend;
  require<contains<T>(kAllTypes & ~kLongs)>();
  set_pad(pad_value);
}

TWINPU_API(asc_set_gm2ub_pad, "S", 0, kYes)
inline void asc_set_gm2ub_pad(uint32_t pad_val) {
  twinpu::ascend::require<twinpu::ascend::kIs3510>();
  asc_set_copy_pad_val(pad_val);
}

#define TWINPU_LOOPS(path, space)                                                                  \
  inline void asc_set_##path##_loop_size(uint64_t loop1_size, uint64_t loop2_size) {               \
    twinpu::ascend::loops_into(twinpu::isa::Space::space).set_counts(loop1_size, loop2_size);      \
  }                                                                                                \
  inline void asc_set_##path##_loop1_stride(uint64_t src_stride, uint64_t dst_stride) {            \
    twinpu::ascend::loops_into(twinpu::isa::Space::space).set_strides(0, src_stride, dst_stride);  \
  }                                                                                                \
  inline void asc_set_##path##_loop2_stride(uint64_t src_stride, uint64_t dst_stride) {            \
    twinpu::ascend::loops_into(twinpu::isa::Space::space).set_strides(1, src_stride, dst_stride);  \
  }                                                                                                \
  TWINPU_API(                                                                                      \
      asc_set_##path##_loop_size asc_set_##path##_loop1_stride asc_set_##path##_loop2_stride, "S", \
      0, kYes)
TWINPU_LOOPS(gm2ub, kVector)
TWINPU_LOOPS(gm2l1, kMatrixCache)
TWINPU_LOOPS(ub2gm, kGlobal)
#undef TWINPU_LOOPS

constexpr uint64_t ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE = 0;
union asc_ndim_pad_count_config {
  uint64_t config = ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE;
  struct {
    uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count, loop3_lp_count,
        loop3_rp_count, loop4_lp_count, loop4_rp_count;
  };
};

#define TWINPU_STRIDE(axis)                                                                \
  inline void asc_set_ndim_loop##axis##_stride(uint64_t dst_stride, uint64_t src_stride) { \
    using namespace twinpu::ascend;                                                        \
    require<kIs3510>();                                                                    \
    state<CopyModes>().nd_to[axis] = dst_stride;                                           \
    state<CopyModes>().nd_from[axis] = src_stride;                                         \
  }                                                                                        \
  TWINPU_API(asc_set_ndim_loop##axis##_stride, "S", 0, kYes)
TWINPU_STRIDE(0)
TWINPU_STRIDE(1)
TWINPU_STRIDE(2)
TWINPU_STRIDE(3)
TWINPU_STRIDE(4)
#undef TWINPU_STRIDE

TWINPU_API(asc_set_ndim_pad_count asc_set_ndim_pad_value asc_ndim_copy_gm2ub, "MTE2", 0, kYes)
inline void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& config) {
  using namespace twinpu::ascend;
  require<kIs3510>();
  state<CopyModes>().nd_pad_counts = config.config;
}

template <class T>
void asc_set_ndim_pad_value(T pad_value) {
  using namespace twinpu::ascend;
  require<T, 0, kAllTypes & ~kLongs>();
  state<CopyModes>().nd_pad = immediate(pad_value).value;
}

template <class T>
void asc_ndim_copy_gm2ub(T* dst, const T* src, uint32_t loop0_size, uint32_t loop1_size,
                         uint32_t loop2_size, uint32_t loop3_size, uint32_t loop4_size,
                         uint8_t loop0_lp_count, uint8_t loop0_rp_count, bool padding_mode,
                         twinpu::ascend::CachePolicy<asc_load_l2_cache_mode> /*l2_cache_mode*/) {
  using namespace twinpu::ascend;
  require<sizeof(T) <= 4>();
  const CopyModes& modes = state<CopyModes>();
  const uint32_t sizes[] = {loop0_size, loop1_size, loop2_size, loop3_size, loop4_size};
  PaddedAxis axes[CopyModes::kMostAxes];
  for (int i = 0; i < CopyModes::kMostAxes; ++i) {
    const uint64_t counts =
        i == 0 ? loop0_lp_count | (loop0_rp_count << 8) : modes.nd_pad_counts >> (16 * (i - 1));
    axes[i] = {
        {sizes[i], static_cast<int64_t>(modes.nd_to[i]), static_cast<int64_t>(modes.nd_from[i])},
        static_cast<uint8_t>(counts),
        static_cast<uint8_t>(counts >> 8)};
  }
  const Operand value = immediate(modes.nd_pad);
  load_box(pointer(dst, sizeof(T)), global(src), sizeof(T), axes, CopyModes::kMostAxes,
           padding_mode ? &value : nullptr);
}
