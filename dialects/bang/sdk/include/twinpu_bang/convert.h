#pragma once

// Conversions of vectors and scalars. A name with no rounding suffix rounds toward zero.

#include "twinpu/isa/convert.h"
#include "twinpu_bang/core.h"

namespace twinpu::bang {

constexpr bool kNanSaturates = kGeneration < 5;

// An integer stands for itself times 2^fix_position.
inline Convert conversion(Type to, void* dst, Type from, const void* src, uint32_t count,
                          Rounding rounding, int fix_position) {
  const uint64_t dst_bytes = uint64_t{count} * size_of(to);
  const uint64_t src_bytes = uint64_t{count} * size_of(from);
  check_length(dst_bytes < src_bytes ? dst_bytes : src_bytes);
  check_fix_position(fix_position);
  // The guide forbids all overlap when widening, except from uint8 to float. But the vendor's own
  // kernels widen from the upper end of the destination, which works.
  const Pass pass{dst, dst_bytes, src, src_bytes};
  const bool is_forbidden =
      dst_bytes > src_bytes && (from != type_of<uint8_t>() || to != Type::kFloat);
  if (is_forbidden && pass.lead() >= 0)
    check_apart(pass);
  else
    check_keeps_behind(pass);
  const int exponent = to < Type::kHalf ? -fix_position : fix_position;
  return {to, from, rounding, kIs2xx, exponent, {count}, {nram(dst)}, {nram(src)}, kNanSaturates};
}

// Repeats a conversion over segments, which takes it to the Move pipe.
inline void issue_in_segments(Convert convert, uint32_t dst_stride, uint32_t src_stride,
                              uint32_t segnum) {
  const uint64_t count = convert.shape.count;
  check_stride(segments(segnum, dst_stride), count * size_of(convert.to_type));
  if (src_stride != 0)
    check_stride(segments(segnum, src_stride), count * size_of(convert.from_type), "source");
  check_stride_multiple(dst_stride, kIs2xx ? 64 : size_of(convert.to_type));
  check_stride_multiple(src_stride, size_of(convert.from_type));
  convert.shape.inner = uint64_t{segnum} + 1;
  convert.to.inner_stride = dst_stride;
  convert.from.inner_stride = src_stride;
  issue(Pipe::kMove, convert, Order::kBlocking);
}

template <class To, class From>
To convert_scalar(From value, Rounding rounding) {
  auto lanes = splat<Vec<Stored<From>, 2>>(__builtin_bit_cast(Stored<From>, value));
  if constexpr (kNanSaturates) lanes = nan_to_infinity<To, From>(lanes);
  auto converted = isa::convert<To, From>(lanes, rounding);
  if constexpr (kIs2xx && contains<To>(kHalfAndFloat)) {
    const auto limit = static_cast<To>(sizeof(To) == 2 ? __FLT16_MAX__ : __FLT_MAX__);
    converted = apply<op::Saturate, To, MachineMath>(
        converted, splat<decltype(converted)>(__builtin_bit_cast(Stored<To>, limit)));
  }
  const Stored<To> result = converted[0];
  return __builtin_bit_cast(To, result);
}

}  // namespace twinpu::bang

#define TWINPU_ON_IPU(since)         \
  using namespace twinpu::bang;      \
  require<kGeneration >= (since)>(); \
  if (__is_mpu()) return
#define TWINPU_CONVERSION(To, From, rounding, fix_position) \
  conversion(type_of<To>(), dst, type_of<From>(), src, count, Rounding::rounding, fix_position)

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define TWINPU_FLOATING(name, To, From, since, rounding)            \
  inline void name(To* dst, const From* src, uint32_t count) {      \
    TWINPU_ON_IPU(since);                                           \
    issue(Pipe::kVector, TWINPU_CONVERSION(To, From, rounding, 0)); \
  }
#define TWINPU_FIXED(name, To, From, since, rounding)                            \
  inline void name(To* dst, const From* src, uint32_t count, int fix_position) { \
    TWINPU_ON_IPU(since);                                                        \
    issue(Pipe::kVector, TWINPU_CONVERSION(To, From, rounding, fix_position));   \
  }
// The _2D kinds add the overload with strides.
#define TWINPU_FLOATING_2D(name, To, From, since, rounding)                                      \
  TWINPU_FLOATING(name, To, From, since, rounding)                                               \
  inline void name(To* dst, const From* src, uint32_t count, uint32_t dst_stride,                \
                   uint32_t src_stride, uint32_t segnum) {                                       \
    TWINPU_ON_IPU(since);                                                                        \
    issue_in_segments(TWINPU_CONVERSION(To, From, rounding, 0), dst_stride, src_stride, segnum); \
  }
#define TWINPU_FIXED_2D(name, To, From, since, rounding)                                           \
  TWINPU_FIXED(name, To, From, since, rounding)                                                    \
  inline void name(To* dst, const From* src, uint32_t count, int fix_position,                     \
                   uint32_t dst_stride, uint32_t src_stride, uint32_t segnum) {                    \
    TWINPU_ON_IPU(since);                                                                          \
    issue_in_segments(TWINPU_CONVERSION(To, From, rounding, fix_position), dst_stride, src_stride, \
                      segnum);                                                                     \
  }
// A template, so that only those in use cost compile time.
#define TWINPU_SCALAR(name, To, From, since, rounding)                                       \
  template <class Source = From>                                                             \
  To name(twinpu::isa::Same<Source> value) {                                                 \
    twinpu::bang::require<twinpu::bang::kGeneration >= (since)>();                           \
    return twinpu::bang::convert_scalar<To, Source>(value, twinpu::isa::Rounding::rounding); \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define TWINPU_ROUNDINGS(DEFINE, name, To, From, since)              \
  DEFINE(name##_tz, To, From, since, kTowardZero)                    \
  DEFINE(name##_oz, To, From, since, kAway)                          \
  DEFINE(name##_up, To, From, since, kUp)                            \
  DEFINE(name##_dn, To, From, since, kDown)                          \
  DEFINE(name##_rd, To, From, since, kNearestAway)                   \
  DEFINE(name##_rm, To, From, (since) > 3 ? (since) : 3, kNearestUp) \
  DEFINE(name##_rn, To, From, (since) > 3 ? (since) : 3, kNearestEven)
#define TWINPU_ALL_FORMS(DEFINE, name, To, From, since) \
  DEFINE(name, To, From, since, kTowardZero)            \
  TWINPU_ROUNDINGS(DEFINE, name, To, From, since)

// Where the result is always exact, kNearestEven is the fastest to compute.
// clang-format off
TWINPU_FLOATING_2D(__bang_half2float,  float, half,       2, kNearestEven)
TWINPU_FLOATING_2D(__bang_uchar2half,  half,  uint8_t,    2, kTowardZero)
TWINPU_FLOATING(__bang_uchar2float,    float, uint8_t,    3, kTowardZero)
TWINPU_FLOATING(__bang_bfloat162float, float, bfloat16_t, 3, kNearestEven)
TWINPU_FIXED(__bang_int162float,       float, int16_t,    2, kTowardZero)
TWINPU_FIXED(__bang_int82float,        float, int8_t,     2, kTowardZero)
TWINPU_FIXED_2D(__bang_int82half,      half,  int8_t,     2, kTowardZero)

TWINPU_ALL_FORMS(TWINPU_FLOATING_2D, __bang_float2half,     half,       float,      2)
TWINPU_ALL_FORMS(TWINPU_FLOATING,    __bang_float2bfloat16, bfloat16_t, float,      3)
TWINPU_ALL_FORMS(TWINPU_FIXED,       __bang_float2int32,    int32_t,    float,      3)
TWINPU_ALL_FORMS(TWINPU_FIXED,       __bang_half2int32,     int32_t,    half,       3)
TWINPU_ALL_FORMS(TWINPU_FIXED_2D,    __bang_half2int8,      int8_t,     half,       2)
TWINPU_ALL_FORMS(TWINPU_FIXED,       __bang_int322float,    float,      int32_t,    3)
TWINPU_ALL_FORMS(TWINPU_FIXED,       __bang_int322half,     half,       int32_t,    3)
TWINPU_ALL_FORMS(TWINPU_FIXED,       __bang_int162half,     half,       int16_t,    2)
TWINPU_ROUNDINGS(TWINPU_FIXED,       __bang_float2int16,    int16_t,    float,      2)
TWINPU_ROUNDINGS(TWINPU_FIXED,       __bang_float2int8,     int8_t,     float,      2)
TWINPU_ROUNDINGS(TWINPU_FIXED,       __bang_half2int16,     int16_t,    half,       2)
TWINPU_ALL_FORMS(TWINPU_SCALAR,      __half2float,          float,      half,       2)
TWINPU_ALL_FORMS(TWINPU_SCALAR,      __bfloat162float,      float,      bfloat16_t, 5)
TWINPU_ALL_FORMS(TWINPU_SCALAR,      __float2half,          half,       float,      2)
TWINPU_ALL_FORMS(TWINPU_SCALAR,      __float2bfloat16,      bfloat16_t, float,      5)
TWINPU_ALL_FORMS(TWINPU_SCALAR,      __float2int,           int32_t,    float,      2)
// clang-format on

#undef TWINPU_ALL_FORMS
#undef TWINPU_ROUNDINGS
#undef TWINPU_SCALAR
#undef TWINPU_FIXED_2D
#undef TWINPU_FLOATING_2D
#undef TWINPU_FIXED
#undef TWINPU_FLOATING
#undef TWINPU_CONVERSION
#undef TWINPU_ON_IPU
