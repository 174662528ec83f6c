#pragma once

// Casts of tensors and of scalars.

#include <type_traits>

#include "twinpu_ascend/rounding.h"
#include "twinpu_ascend/vector.h"

namespace twinpu::ascend {

constexpr RoundModes kEither = kNone | kDirected;
constexpr RoundModes kTrunc = 0b0010'0000;
constexpr RoundModes kIgnored = 0xFF;

struct CastRule {
  TypeSet from;
  TypeSet to;
  RoundModes on_2201;
  RoundModes on_3510;
};

// clang-format off
constexpr CastRule kCastRules[] = {
    {kBytes | kTypes<int4b_t>,          kTypes<half>,                       kNone,          kNone},
    {kTypes<int16_t, half, bfloat16_t>, kTypes<float>,                      kNone,          kNone},
    {kTypes<int32_t>,                   kTypes<int16_t, int64_t>,           kNone,          kNone},
    {kTypes<int64_t>,                   kTypes<int32_t>,                    kNone,          kNone},
    {kTypes<int16_t>,                   kTypes<half>,                       kEither,        kDirected},
    {kTypes<int32_t>,                   kTypes<float>,                      kEither,        kDirected},
    {kTypes<half>,                      kBytes | kTypes<int4b_t>,           kEither,        kDirected},
    {kHalfAndFloat,                     kTypes<int16_t>,                    kDirected,      kDirected},
    {kFloatTypes,                       kTypes<int32_t>,                    kDirected,      kDirected},
    {kTypes<float>,                     kTypes<bfloat16_t, float, int64_t>, kDirected,      kDirected},
    {kTypes<int64_t>,                   kTypes<float>,                      kDirected,      kDirected},
    {kTypes<float>,                     kTypes<half>,                       kEither | kOdd, kEither | kOdd},
    {kTypes<int32_t>,                   kTypes<half>,                       kIgnored,       kIgnored},
    {kTypes<half>,                      kTypes<bfloat16_t>,                 0,              kDirected},
    {kTypes<bfloat16_t>,                kFp4Types | kTypes<half>,           0,              kDirected},
    {kFp4Types | kTypes<int4b_t>,       kTypes<bfloat16_t>,                 0,              kNone},
    {kTypes<int4b_t>,                   kTypes<int16_t>,                    0,              kNone},
    {kTypes<int8_t>,                    kTypes<int16_t, int32_t>,           0,              kNone},
    {kTypes<uint8_t>,                   kTypes<uint16_t, uint32_t>,         0,              kNone},
    {kTypes<int16_t>,                   kInts | kTypes<int4b_t, uint8_t>,   0,              kNone},
    {kTypes<uint16_t>,                  kTypes<uint8_t, uint32_t>,          0,              kNone},
    {kInts,                             kShorts | kTypes<uint8_t>,          0,              kNone},
    {kTypes<hifloat8_t>,                kHalfAndFloat,                      0,              kNone},
    {kHalfAndFloat,                     kTypes<hifloat8_t>,                 0,              kRoundOrHybrid},
    {kTypes<fp8_e4m3fn_t, fp8_e5m2_t>,  kTypes<float>,                      0,              kNone},
    {kTypes<float>,                     kTypes<fp8_e4m3fn_t, fp8_e5m2_t>,   0,              kRint},
    {kTypes<int64_t>,                   kTypes<double>,                     0,              kDirected},
    {kTypes<double>,                    kTypes<bfloat16_t, float>,          0,              kDirected},
    {kTypes<double>,                    kTypes<int32_t, int64_t>,           0,              kTrunc},
};
// clang-format on

template <class To, class From>
constexpr RoundModes cast_modes() {
  for (const CastRule& rule : kCastRules) {
    if (contains<From>(rule.from) && contains<To>(rule.to))
      return kIs3510 ? rule.on_3510 : rule.on_2201;
  }
  return 0;
}

constexpr TypeSet cast_sources() {
  TypeSet sources = kIs3510 ? kComplexTypes : 0;
  for (const CastRule& rule : kCastRules)
    sources |= (kIs3510 ? rule.on_3510 : rule.on_2201) != 0 ? rule.from : 0;
  return sources;
}

// For work on parts of blocks. A start that is itself misaligned is left to be reported.
inline Pointer within_blocks(Pointer start) {
  if (reinterpret_cast<uintptr_t>(start.address) % kBlock == 0) start.alignment = 1;
  return start;
}

inline void issue_convert(const Convert& convert) {
  issue_vector(convert.to.start, convert);
  // The overlap of 4-bit elements goes by pairs, which a mask does not count.
  const bool packs = is_packed(convert.to_type), unpacks = is_packed(convert.from_type);
  if (convert.shape.masked && (packs || unpacks)) return;
  Shape shape = convert.shape;
  if (packs || unpacks) shape.count /= 2;
  const Side to{convert.to, size_of(convert.to_type) * (unpacks ? 2U : 1U)};
  const uint64_t source_bytes = size_of(convert.from_type) * (packs ? 2U : 1U);
  check_overlap(shape, to, {convert.from, source_bytes});
  if (convert.with.in_memory()) check_overlap(shape, to, {convert.with, source_bytes});
}

// `convert.shape` has a row for each block of the wider type. Several of those go with one block of
// the narrower type, so with gaps between blocks, each of these is an instruction of its own.
inline void convert_blocks(Convert convert) {
  constexpr uint64_t kEvenBits = 0x5555'5555'5555'5555;
  const Shape whole = convert.shape;
  const uint32_t to_bits = bits_of(convert.to_type), from_bits = bits_of(convert.from_type);
  const auto is_unpaired = [](uint64_t bits) { return ((bits ^ (bits >> 1)) & kEvenBits) != 0; };
  if ((to_bits == 4 || from_bits == 4) &&
      (whole.count % 2 != 0 || is_unpaired(whole.mask[0]) || is_unpaired(whole.mask[1])))
    twinpu_fault("takes 4-bit elements only in pairs");
  check_block_stride(whole, convert.to);

  Operand* const operands[] = {&convert.to, &convert.from, &convert.with};
  bool has_gaps = false;
  for (const Operand* operand : operands)
    has_gaps |= whole.inner > 1 && operand->in_memory() && operand->inner_stride != kBlock;
  if (!has_gaps)
    convert.shape = {
        whole.count * whole.inner, 1, whole.outer, whole.masked, {whole.mask[0], whole.mask[1]}};
  if (!has_gaps || to_bits == from_bits) return issue_convert(convert);

  const uint32_t rows = to_bits > from_bits ? to_bits / from_bits : from_bits / to_bits;
  int64_t steps[3] = {};
  for (int i = 0; i < 3; ++i) {
    const bool is_narrow = (i == 0) == (to_bits < from_bits);
    steps[i] = operands[i]->inner_stride * (is_narrow ? 1 : rows);
    if (!is_narrow) continue;
    operands[i]->start = within_blocks(operands[i]->start);
    operands[i]->inner_stride = kBlock / rows;
  }
  convert.shape.inner = rows;
  const uint64_t lanes = rows * whole.count;
  for (uint64_t first = 0; first < kBlocks * whole.count; first += lanes) {
    convert.shape.mask[0] = (whole.mask[first / 64] >> (first % 64)) & (~0ULL >> (64 - lanes));
    convert.shape.mask[1] = 0;
    issue_convert(convert);
    for (int i = 0; i < 3; ++i) {
      if (operands[i]->in_memory()) operands[i]->start = operands[i]->start + steps[i];
    }
  }
}

// A repeat is 256 bytes of the wider type.
template <class Work>
void convert_all(const Work& work, const Convert& how) {
  if (!does_vector_work()) return;
  const uint32_t to_bytes = size_of(how.to_type), from_bytes = size_of(how.from_type);
  for_each_part(work, to_bytes > from_bytes ? to_bytes : from_bytes,
                [&](const Shape& shape, uint64_t done) {
                  Convert part = how;
                  part.shape = shape;
                  part.to = after(how.to, done);
                  part.from = after(how.from, done);
                  part.with = after(how.with, done);
                  convert_blocks(part);
                });
}

template <class To, class From>
Convert conversion(Rounding rounding, const Operand& to, const Operand& from) {
  Convert how{type_of<To>(), type_of<From>(), rounding, false, 0, {}, to, from};
  constexpr bool kWidensInteger = __is_integral(From) && sizeof(To) > sizeof(From);
  if constexpr (!kWidensInteger) how.overflow = control().overflow(how.to_type);
  return how;
}

// The DEQSCALE register.
inline uint64_t deq_scale() {
  if (!vector_registers().has_deq_scale)
    twinpu_error(Kind::kUninitialized, "uses a scale that was never set\ncall SetDeqScale first");
  return vector_registers().deq_scale;
}

inline Convert scaled_to_halves(const Operand& to, const Operand& from) {
  Convert how = conversion<half, int32_t>(Rounding::kNearestEven, to, from);
  how.factor = __builtin_bit_cast(half, static_cast<uint16_t>(deq_scale()));
  return how;
}

// To whole numbers of the same type.
template <class T, class Work>
void round_all(const Work& work, AscendC::RoundMode mode, const Operand& to, const Operand& from) {
  constexpr OpId kByMode[] = {kOpId<op::RoundEven>, kOpId<op::RoundEven>, kOpId<op::Floor>,
                              kOpId<op::Ceil>,      kOpId<op::Round>,     kOpId<op::Trunc>};
  if (!does_vector_work()) return;
  for_each_part(work, sizeof(T), [&](const Shape& shape, uint64_t done) {
    issue_map({kByMode[static_cast<uint8_t>(mode)],
               type_of<T>(),
               false,
               shape,
               after(to, done),
               {after(from, done)}},
              {false, false, __is_same(T, half)});
  });
}

template <class To, class From, class Work>
void cast(const Work& work, AscendC::RoundMode mode, const Operand& to, const Operand& from) {
  constexpr TypeSet kBoth = kTypes<To, From>;
  if constexpr ((kBoth & ~kComplexTypes) == 0 && __is_same(Work, Counted)) {
    require<kIs3510>();
    cast<decltype(To::real), decltype(From::real)>(Counted{2 * work.count}, mode, to, from);
  } else {
    require<cast_modes<To, From>() != 0 &&
            (__is_same(Work, Counted) || !contains<double>(kBoth))>();
    if (!does_vector_work()) return;
    if (!has_mode(cast_modes<To, From>(), mode))
      twinpu_fault("is given a RoundMode that " TWINPU_CHIP_NAME " lacks for these types");
    if constexpr (__is_same(To, From)) {
      round_all<To>(work, mode, to, from);
    } else if constexpr (__is_same(To, half) && __is_same(From, int32_t)) {
      convert_all(work, scaled_to_halves(to, from));
    } else {
      convert_all(work, conversion<To, From>(rounding_of(mode), to, from));
    }
  }
}

template <class To, class From>
To cast_scalar(From value, AscendC::RoundMode mode) {
  const Vec<Stored<From>, 2> lanes = __builtin_bit_cast(Stored<From>, value);
  const Stored<To> result = convert<To, From>(lanes, rounding_of(mode), Overflow::kUsual)[0];
  return __builtin_bit_cast(To, result);
}

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Casts")
TWINPU_LIST(Cast, "V", "of tensors, by the type of the source", cast_sources())
template <class T, class U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode,
          uint32_t count) {
  using namespace twinpu::ascend;
  cast<PrimT<T>, PrimT<U>>(counted(count), roundMode, strided(dst), strided(src));
}

template <class T, class U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode,
          twinpu::ascend::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& p) {
  using namespace twinpu::ascend;
  cast<PrimT<T>, PrimT<U>>(repeated<isSetMask>(mask, repeatTime), roundMode,
                           strided(dst, p.dstBlkStride, p.dstRepStride),
                           strided(src, p.srcBlkStride, p.srcRepStride));
}

TWINPU_API(Truncate, "V", 0, kFloatTypes)
template <class T, RoundMode roundMode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  using namespace twinpu::ascend;
  require<kIs3510 && contains<PrimT<T>>(kFloatTypes) && has_mode(kDirected, roundMode)>();
  round_all<PrimT<T>>(counted(count), roundMode, strided(dst), strided(src));
}

TWINPU_LIST(Cast ScalarCast, "S", "of a scalar, with a rounding", kTypes<float>)
template <class T, class U, RoundMode roundMode>
U Cast(T valueIn) {
  using namespace twinpu::ascend;
  constexpr RoundModes kModes = __is_same(U, half)      ? kOdd
                                : __is_same(U, int32_t) ? kDirected & ~kTrunc
                                                        : 0;
  require<__is_same(T, float) && has_mode(kModes, roundMode)>();
  return cast_scalar<U>(valueIn, roundMode);
}

template <class T, class U, RoundMode roundMode>
U ScalarCast(T valueIn) {
  return Cast<T, U, roundMode>(valueIn);
}

TWINPU_LIST(Cast ToBfloat16, "S", "of a scalar, to bfloat16_t", kTypes<float>)
inline bfloat16_t Cast(const float& fVal) { return static_cast<bfloat16_t>(fVal); }
inline bfloat16_t ToBfloat16(const float& fVal) { return Cast(fVal); }

// Of two 4-bit elements, it takes the first.
TWINPU_LIST(Cast ToFloat, "S", "of a scalar, to float",
            kTypes<bfloat16_t> | on_chips(0, kSmallFloatTypes & ~kTypes<fp8_e8m0_t>))
template <class T, class U = float,
          class = std::enable_if_t<twinpu::isa::contains<T>(twinpu::isa::kSmallFloatTypes |
                                                            twinpu::isa::kTypes<bfloat16_t>)>>
constexpr U Cast(T bVal) {
  using namespace twinpu::ascend;
  if constexpr (__is_same(T, bfloat16_t)) {
    return static_cast<U>(bVal);
  } else {
    require<kIs3510&& __is_same(U, float) && !__is_same(T, fp8_e8m0_t)>();
    return cast_scalar<U>(bVal, RoundMode::CAST_NONE);
  }
}

template <class T>
constexpr float ToFloat(const T& bVal) {
  return Cast<T>(bVal);
}

}  // namespace AscendC
