#pragma once

#include "twinpu_ascend/rounding.h"
#include "twinpu_ascend/vector.h"

namespace twinpu::ascend {

constexpr uint8_t kEither = kNone | kDirected;
constexpr uint8_t kAnyMode = kEither | kOdd;

struct CastRule {
  TypeSet from;
  TypeSet to;
  uint8_t on_2201;
  uint8_t on_3510;
};

// clang-format off
constexpr CastRule kCastRules[] = {
    {kBytes,                            kTypes<half>,                          kNone,     kNone},
    {kTypes<int16_t, half, bfloat16_t>, kTypes<float>,                         kNone,     kNone},
    {kTypes<int32_t>,                   kTypes<int16_t>,                       kNone,     kNone},
    {kTypes<int16_t>,                   kTypes<half>,                          kEither,   kDirected},
    {kTypes<int32_t>,                   kTypes<float>,                         kEither,   kDirected},
    {kTypes<half>,                      kBytes,                                kEither,   kDirected},
    {kTypes<half, float>,               kTypes<int16_t>,                       kDirected, kDirected},
    {kFloatTypes,                       kTypes<int32_t>,                       kDirected, kDirected},
    {kTypes<float>,                     kTypes<bfloat16_t>,                    kDirected, kDirected},
    {kTypes<float>,                     kTypes<half>,                          kAnyMode,  kAnyMode},
    {kTypes<half>,                      kTypes<bfloat16_t>,                    0,         kDirected},
    {kTypes<bfloat16_t>,                kTypes<half>,                          0,         kDirected},
    {kTypes<int8_t>,                    kTypes<int16_t, int32_t>,              0,         kNone},
    {kTypes<uint8_t>,                   kTypes<uint16_t, uint32_t>,            0,         kNone},
    {kTypes<int16_t>,                   kTypes<uint8_t, int32_t, uint32_t>,    0,         kNone},
    {kTypes<uint16_t>,                  kTypes<uint8_t, uint32_t>,             0,         kNone},
    {kTypes<int32_t, uint32_t>,         kTypes<uint8_t, int16_t, uint16_t>,    0,         kNone},
};
// clang-format on

template <class To, class From>
constexpr uint8_t cast_modes() {
  for (const CastRule& rule : kCastRules) {
    if (contains<From>(rule.from) && contains<To>(rule.to))
      return kIs3510 ? rule.on_3510 : rule.on_2201;
  }
  return 0;
}

template <class To, class From>
constexpr bool kCastIsMissing =
    contains<To>(kTypes<int64_t>) || contains<From>(kTypes<int64_t>) ||
    (kIs3510 && __is_same(From, double)) || (__is_same(To, float) && __is_same(From, float)) ||
    (__is_same(To, half) && __is_same(From, int32_t));

template <class To, class From>
void cast(AscendC::RoundMode round_mode, const Shape& shape, Operand to, Operand from) {
  if constexpr (kCastIsMissing<To, From>) twinpu_reject("is not supported by twinpu");
  require<kCastIsMissing<To, From> || cast_modes<To, From>() != 0>();
  const auto mode = static_cast<unsigned>(round_mode);
  if (mode > 7 || ((cast_modes<To, From>() >> mode) & 1) == 0)
    twinpu_fault("is given a RoundMode that " TWINPU_CHIP_NAME " lacks for these types");
  issue_vector(to.start, Convert{type_of<To>(), type_of<From>(), rounding_of(round_mode), false, 0,
                                 shape, to, from});
  check_overlap(shape, {to, sizeof(To)}, {from, sizeof(From)});
}

}  // namespace twinpu::ascend

namespace AscendC {

template <class T, class U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode,
          uint32_t count) {
  using namespace twinpu::ascend;
  cast<T, U>(roundMode, {counted(count).count}, strided(dst), strided(src));
}

// A repeat is 256 bytes of the wider type.
template <class T, class U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode,
          twinpu::ascend::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& p) {
  using namespace twinpu::ascend;
  const Operand to = strided(dst, p.dstBlkStride, p.dstRepStride);
  const Operand from = strided(src, p.srcBlkStride, p.srcRepStride);
  const auto part = [&](Shape shape, uint64_t done) {
    check_block_stride(shape, to);
    if (p.dstBlkStride == 1 && p.srcBlkStride == 1) {
      shape.count *= shape.inner;
      shape.inner = 1;
    } else if (sizeof(T) != sizeof(U)) {
      twinpu_stop(Kind::kUnsupported,
                  "between widths with a block stride other than 1 is not supported by twinpu");
    }
    cast<T, U>(roundMode, shape, after(to, done), after(from, done));
  };
  for_each_part(repeated<isSetMask>(mask, repeatTime),
                sizeof(T) > sizeof(U) ? sizeof(T) : sizeof(U), part);
}

}  // namespace AscendC
