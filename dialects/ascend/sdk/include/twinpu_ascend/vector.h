#pragma once

// Elementwise operations on tensors. Each line of the tables gives a meaning and the element types
// on dav-2201 and on dav-3510, and makes the count form and both mask forms.

#include "twinpu_ascend/map.h"
#include "twinpu_ascend/options.h"

namespace AscendC {

// Stands for a template argument that is left to be deduced.
struct BinaryDefaultType;

// Which source is the scalar, if both are tensors.
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {1};

// The algorithms differ in speed, and in bits that twinpu does not reproduce.
#define TWINPU_CONFIG(name, NAME)            \
  struct name##Config {                      \
    name##Algo algo = name##Algo::INTRINSIC; \
  };                                         \
  inline constexpr name##Config DEFAULT_##NAME##_CONFIG = {};
TWINPU_CONFIG(Exp, EXP)
TWINPU_CONFIG(Ln, LN)
TWINPU_CONFIG(Sqrt, SQRT)
TWINPU_CONFIG(Rsqrt, RSQRT)
TWINPU_CONFIG(Reciprocal, RECIPROCAL)
TWINPU_CONFIG(Div, DIV)
#undef TWINPU_CONFIG

}  // namespace AscendC

namespace twinpu::ascend {

template <class T>
constexpr bool kIsTensor = false;
template <class T>
inline constexpr bool kIsTensor<AscendC::LocalTensor<T>> = true;

// The two sources of an operation with a scalar. On dav-3510 that may come first, and may be the
// first element of a tensor. Named is the type that the caller gave, if any.
template <class T, class Named, int kScalarIndex, class A, class B>
struct WithScalar {
  static constexpr bool kScalarIsFirst = !kIsTensor<A> || (kIsTensor<B> && kScalarIndex == 0);
  static_assert(kIsTensor<A> || kIsTensor<B>, "one of the sources must be a tensor");

  WithScalar(const A& a, const B& b, uint32_t block_stride = 1, uint32_t repeat_stride = kBlocks)
      : first(operand<kScalarIsFirst>(a, block_stride, repeat_stride)),
        second(operand<!kScalarIsFirst>(b, block_stride, repeat_stride)) {
    require<kIs3510 || !(kScalarIsFirst || kIsTensor<B>)>();
    if constexpr (!kIs3510 && kIsTensor<A> && !kIsTensor<B> && !__is_same(B, T) &&
                  __is_same(Named, AscendC::BinaryDefaultType))
      twinpu_reject("needs a scalar of the tensor's type on " TWINPU_CHIP_NAME);
  }

  template <bool kIsScalar, class Source>
  static Operand operand(const Source& source, uint32_t block_stride, uint32_t repeat_stride) {
    if constexpr (!kIsTensor<Source>) {
      return immediate(static_cast<T>(source));
    } else {
      static_assert(__is_same(typename Source::PrimType, T), "the tensors must have one type");
      return kIsScalar ? immediate(fetch<T>(pointer(source, sizeof(T))))
                       : strided(source, block_stride, repeat_stride);
    }
  }

  Operand first;
  Operand second;
};

constexpr TypeSet kForScalars = (kAllTypes & ~kTypes<uint16_t, uint32_t>) | kComplexTypes;
constexpr TypeSet kHalfFloatLongs = kHalfAndFloat | kLongs;

}  // namespace twinpu::ascend

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define TWINPU_UNARY_FORMS(name, Op, Config, ...)                                            \
  template <class T Config()>                                                                \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {    \
    using namespace twinpu::ascend;                                                          \
    map<op::Op, PrimT<T>, __VA_ARGS__>(counted(count), strided(dst), strided(src));          \
  }                                                                                          \
  template <class T, bool isSetMask = true Config()>                                         \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, twinpu::ascend::Mask mask, \
            uint8_t repeatTime, const UnaryRepeatParams& p) {                                \
    using namespace twinpu::ascend;                                                          \
    map<op::Op, PrimT<T>, __VA_ARGS__>(repeated<isSetMask>(mask, repeatTime),                \
                                       strided(dst, p.dstBlkStride, p.dstRepStride),         \
                                       strided(src, p.srcBlkStride, p.srcRepStride));        \
  }                                                                                          \
  TWINPU_API(name, "V", __VA_ARGS__)

// `sources` orders a, b and the destination z.
#define TWINPU_BINARY_FORMS(name, Op, Config, sources, ...)                                      \
  template <class T Config()>                                                                    \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,   \
            const int32_t& count) {                                                              \
    using namespace twinpu::ascend;                                                              \
    const Operand z = strided(dst);                                                              \
    map<Op, PrimT<T>, __VA_ARGS__>(counted(count), z, sources(strided(src0), strided(src1), z)); \
  }                                                                                              \
  template <class T, bool isSetMask = true Config()>                                             \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,   \
            twinpu::ascend::Mask mask, uint8_t repeatTime, const BinaryRepeatParams& p) {        \
    using namespace twinpu::ascend;                                                              \
    const Operand z = strided(dst, p.dstBlkStride, p.dstRepStride);                              \
    map<Op, PrimT<T>, __VA_ARGS__>(repeated<isSetMask>(mask, repeatTime), z,                     \
                                   sources(strided(src0, p.src0BlkStride, p.src0RepStride),      \
                                           strided(src1, p.src1BlkStride, p.src1RepStride), z)); \
  }                                                                                              \
  TWINPU_API(name, "V", __VA_ARGS__)

// The last two forms are for callers that name the scalar's type too.
#define TWINPU_SCALAR(name, Op, ...)                                                            \
  template <class T = BinaryDefaultType, bool isSetMask = true,                                 \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B>      \
  void name(const LocalTensor<U>& dst, const A& src0, const B& src1, const int32_t& count) {    \
    using namespace twinpu::ascend;                                                             \
    const WithScalar<PrimT<U>, T, config.scalarTensorIndex, A, B> sources(src0, src1);          \
    map<op::Op, PrimT<U>, __VA_ARGS__>(counted<isSetMask>(count), strided(dst), sources.first,  \
                                       sources.second);                                         \
  }                                                                                             \
  template <class T = BinaryDefaultType, bool isSetMask = true,                                 \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B>      \
  void name(const LocalTensor<U>& dst, const A& src0, const B& src1, twinpu::ascend::Mask mask, \
            uint8_t repeatTime, const UnaryRepeatParams& p) {                                   \
    using namespace twinpu::ascend;                                                             \
    const WithScalar<PrimT<U>, T, config.scalarTensorIndex, A, B> sources(                      \
        src0, src1, p.srcBlkStride, p.srcRepStride);                                            \
    map<op::Op, PrimT<U>, __VA_ARGS__>(repeated<isSetMask>(mask, repeatTime),                   \
                                       strided(dst, p.dstBlkStride, p.dstRepStride),            \
                                       sources.first, sources.second);                          \
  }                                                                                             \
  template <class T, class U, bool isSetMask = true>                                            \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
            const twinpu::isa::Same<U>& scalarValue, const int32_t& count) {                    \
    name<T, isSetMask>(dst, src, scalarValue, count);                                           \
  }                                                                                             \
  template <class T, class U, bool isSetMask = true>                                            \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
            const twinpu::isa::Same<U>& scalarValue, twinpu::ascend::Mask mask,                 \
            uint8_t repeatTime, const UnaryRepeatParams& p) {                                   \
    name<T, isSetMask>(dst, src, scalarValue, mask, repeatTime, p);                             \
  }                                                                                             \
  TWINPU_API(name, "V", __VA_ARGS__)

#define TWINPU_ONLY_COUNT(name, Op, ...)                                                       \
  template <class T>                                                                           \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
            uint32_t count) {                                                                  \
    using namespace twinpu::ascend;                                                            \
    map<op::Op, PrimT<T>, __VA_ARGS__>(counted(count), strided(dst), strided(src0),            \
                                       strided(src1));                                         \
  }                                                                                            \
  TWINPU_API(name, "V", __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

#define TWINPU_PLAIN()
#define TWINPU_DIV() , const DivConfig& config = DEFAULT_DIV_CONFIG
#define TWINPU_EXP() , const ExpConfig& config = DEFAULT_EXP_CONFIG
#define TWINPU_LN() , const LnConfig& config = DEFAULT_LN_CONFIG
#define TWINPU_SQRT() , const SqrtConfig& config = DEFAULT_SQRT_CONFIG
#define TWINPU_RSQRT() , const RsqrtConfig& config = DEFAULT_RSQRT_CONFIG
#define TWINPU_RECIPROCAL() , const ReciprocalConfig& config = DEFAULT_RECIPROCAL_CONFIG
#define TWINPU_A_B(a, b, z) a, b
#define TWINPU_A_Z_B(a, b, z) a, z, b
#define TWINPU_UNARY(name, Op, ...) TWINPU_UNARY_FORMS(name, Op, TWINPU_PLAIN, __VA_ARGS__)
#define TWINPU_BINARY(name, Op, ...) \
  TWINPU_BINARY_FORMS(name, op::Op, TWINPU_PLAIN, TWINPU_A_B, __VA_ARGS__)

TWINPU_SECTION("Elementwise")
// clang-format off
TWINPU_BINARY(Add,         Add,       kArithmetic,   kAllTypes | kComplexTypes)
TWINPU_BINARY(Sub,         Sub,       kArithmetic,   kAllTypes | kComplexTypes)
TWINPU_BINARY(Mul,         Mul,       kArithmetic,   (kAllTypes & ~kBytes) | kComplexTypes)
TWINPU_BINARY(Max,         Max,       kArithmetic,   kAllTypes)
TWINPU_BINARY(Min,         Min,       kArithmetic,   kAllTypes)
TWINPU_BINARY(And,         BitAnd,    kShorts,       kIntegerTypes)
TWINPU_BINARY(Or,          BitOr,     kShorts,       kIntegerTypes)
TWINPU_BINARY(AddRelu,     AddRelu,   kHalfAndFloat | kTypes<int16_t>, kHalfFloatLongs | kTypes<int16_t>)
TWINPU_BINARY(SubRelu,     SubRelu,   kHalfAndFloat | kTypes<int16_t>, kHalfFloatLongs | kTypes<int16_t>)
TWINPU_SCALAR(Adds,        Add,       kArithmetic,   kForScalars)
TWINPU_SCALAR(Subs,        Sub,       0,             kForScalars & ~kBytes)
TWINPU_SCALAR(Muls,        Mul,       kArithmetic,   kForScalars & ~kBytes)
TWINPU_SCALAR(Divs,        Div,       0,             kHalfFloatLongs | kComplexTypes)
TWINPU_SCALAR(Maxs,        Max,       kArithmetic,   kForScalars & ~kComplexTypes)
TWINPU_SCALAR(Mins,        Min,       kArithmetic,   kForScalars & ~kComplexTypes)
TWINPU_SCALAR(Ands,        BitAnd,    0,             kShorts | kLongs)
TWINPU_SCALAR(Ors,         BitOr,     0,             kShorts | kLongs)
TWINPU_SCALAR(LeakyRelu,   LeakyRelu, kHalfAndFloat, kHalfAndFloat)
TWINPU_ONLY_COUNT(Prelu,   LeakyRelu, 0,             kHalfAndFloat)
TWINPU_ONLY_COUNT(AbsSub,  AbsSub,    0,             kHalfAndFloat)
TWINPU_UNARY(Abs,          Abs,       kHalfAndFloat, kHalfAndFloat | kSignedTypes)
TWINPU_UNARY(Relu,         Relu,      kHalfAndFloat | kTypes<int32_t>, kHalfAndFloat | kTypes<int32_t, int64_t>)
TWINPU_UNARY(Not,          BitNot,    kShorts,       kHalfAndFloat | kIntegerTypes)
TWINPU_UNARY_FORMS(Exp,        Exp,        TWINPU_EXP,        kHalfAndFloat, kHalfAndFloat)
TWINPU_UNARY_FORMS(Ln,         Log,        TWINPU_LN,         kHalfAndFloat, kHalfAndFloat)
TWINPU_UNARY_FORMS(Sqrt,       Sqrt,       TWINPU_SQRT,       kHalfAndFloat, kHalfAndFloat)
TWINPU_UNARY_FORMS(Rsqrt,      Rsqrt,      TWINPU_RSQRT,      kHalfAndFloat, kHalfAndFloat)
TWINPU_UNARY_FORMS(Reciprocal, Reciprocal, TWINPU_RECIPROCAL, kHalfAndFloat, kHalfFloatLongs)
TWINPU_BINARY_FORMS(Div,             op::Div,        TWINPU_DIV,   TWINPU_A_B,   kHalfAndFloat, (kAllTypes & ~(kBytes | kTypes<bfloat16_t>)) | kComplexTypes)
TWINPU_BINARY_FORMS(FusedMulAdd,     MultiplyAdd,    TWINPU_PLAIN, TWINPU_A_Z_B, kHalfAndFloat, kFloatTypes | kLongs)
TWINPU_BINARY_FORMS(MulAddRelu,      op::MulAddRelu, TWINPU_PLAIN, TWINPU_A_Z_B, kHalfAndFloat, kHalfFloatLongs)
TWINPU_BINARY_FORMS(FusedMulAddRelu, op::MulAddRelu, TWINPU_PLAIN, TWINPU_A_Z_B, kHalfAndFloat, kHalfFloatLongs)
// clang-format on

TWINPU_LIST_MISSING(Mul Div Adds Subs Muls Divs Abs, "complex elements")
TWINPU_LIST_MISSING(Reciprocal, "64-bit integers")

template <class T, class Part>
TWINPU_UNSUPPORTED("Abs of complex elements")
void Abs(const LocalTensor<T>& dst, const LocalTensor<Complex<Part>>& src, const int32_t& count);

TWINPU_API(Neg, "V", 0, kHalfAndFloat | kSignedTypes)
template <class T>
void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  using namespace twinpu::ascend;
  map<op::Neg, PrimT<T>, 0, kHalfAndFloat | kSignedTypes>(counted(count), strided(dst),
                                                          strided(src));
}

TWINPU_API(Mull, "V", 0, kInts)
template <class T>
void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
          const LocalTensor<T>& src1, uint32_t count) {
  using namespace twinpu::ascend;
  const auto is_source = [&](const LocalTensor<T>& dst) {
    return dst.GetPhyAddr() == src0.GetPhyAddr() || dst.GetPhyAddr() == src1.GetPhyAddr();
  };
  const auto low = [&] {
    map<op::Mul, PrimT<T>, 0, kInts>(counted(count), strided(dst0), strided(src0), strided(src1));
  };
  if (is_source(dst0) && is_source(dst1))
    twinpu_stop(Kind::kUnsupported, "with both results in place is not supported by twinpu");
  if (!is_source(dst0)) low();
  map<op::MulHigh, PrimT<T>, 0, kInts>(counted(count), strided(dst1), strided(src0), strided(src1));
  if (is_source(dst0)) low();
}

TWINPU_API(ExpSub, "V", 0, kHalfAndFloat)
template <class T, class U>
void ExpSub(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
            uint32_t count) {
  using namespace twinpu::ascend;
  constexpr bool kWidens = __is_same(PrimT<T>, float) && __is_same(PrimT<U>, half);
  require<kWidens || __is_same(PrimT<T>, PrimT<U>)>();
  map<op::ExpSub, PrimT<T>, 0, kHalfAndFloat, kWidens ? 0b11 : 0>(counted(count), strided(dst),
                                                                  strided(src0), strided(src1));
}

// dst = src * scalarValue + dst
TWINPU_API(Axpy, "V", kHalfAndFloat, kFloatTypes | kLongs)
template <class T, class U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& scalarValue,
          const int32_t& count) {
  using namespace twinpu::ascend;
  accumulate<PrimT<T>, U, kFloatTypes | kLongs>(counted(count), strided(dst), strided(src),
                                                scalarValue);
}

template <class T, class U, bool isSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& scalarValue,
          twinpu::ascend::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& p) {
  using namespace twinpu::ascend;
  accumulate<PrimT<T>, U, kFloatTypes>(repeated<isSetMask>(mask, repeatTime),
                                       strided(dst, p.dstBlkStride, p.dstRepStride),
                                       strided(src, p.srcBlkStride, p.srcRepStride), scalarValue);
}

// dst = src0 * src1 + dst
TWINPU_API(MulAddDst, "V", kHalfAndFloat, kHalfFloatLongs)
template <class T, class U>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
               const int32_t& count) {
  using namespace twinpu::ascend;
  accumulate<PrimT<T>, PrimT<U>, kHalfFloatLongs>(counted(count), strided(dst), strided(src0),
                                                  strided(src1));
}

template <class T, class U, bool isSetMask = true>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
               twinpu::ascend::Mask mask, uint8_t repeatTime, const BinaryRepeatParams& p) {
  using namespace twinpu::ascend;
  accumulate<PrimT<T>, PrimT<U>, kHalfAndFloat>(repeated<isSetMask>(mask, repeatTime),
                                                strided(dst, p.dstBlkStride, p.dstRepStride),
                                                strided(src0, p.src0BlkStride, p.src0RepStride),
                                                strided(src1, p.src1BlkStride, p.src1RepStride));
}

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define TWINPU_SHIFT(name, Op)                                                                   \
  template <class T, bool isSetMask = true>                                                      \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalarValue,   \
            const int32_t& count) {                                                              \
    using namespace twinpu::ascend;                                                              \
    map<Op, PrimT<T>, kShorts | kInts, kIntegerTypes>(                                           \
        counted<isSetMask>(count), strided(dst), strided(src), shift_by<PrimT<T>>(scalarValue)); \
  }                                                                                              \
  template <class T, bool isSetMask = true>                                                      \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalarValue,   \
            twinpu::ascend::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& p) {         \
    using namespace twinpu::ascend;                                                              \
    map<Op, PrimT<T>, kShorts | kInts, kIntegerTypes>(                                           \
        repeated<isSetMask>(mask, repeatTime), strided(dst, p.dstBlkStride, p.dstRepStride),     \
        strided(src, p.srcBlkStride, p.srcRepStride), shift_by<PrimT<T>>(scalarValue));          \
  }                                                                                              \
  template <class T, class U>                                                                    \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1,   \
            const int32_t& count) {                                                              \
    using namespace twinpu::ascend;                                                              \
    require<sizeof(PrimT<T>) == sizeof(PrimT<U>) && contains<PrimT<U>>(kSignedTypes)>();         \
    map<Op, PrimT<T>, 0, kIntegerTypes>(counted(count), strided(dst), strided(src0),             \
                                        strided(src1));                                          \
  }                                                                                              \
  TWINPU_API(name, "V", kShorts | kInts, kIntegerTypes)
// NOLINTEND(bugprone-macro-parentheses)
TWINPU_SHIFT(ShiftLeft, ShiftLeftOf<PrimT<T>>)
TWINPU_SHIFT(ShiftRight, op::ShiftRight)

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalarValue,
                twinpu::ascend::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& p,
                bool roundEn) {
  using namespace twinpu::ascend;
  if (kIs3510 && roundEn)
    twinpu_fault("is given roundEn, which is not available on " TWINPU_CHIP_NAME);
  if constexpr (!kIs3510 && contains<PrimT<T>>(op::ShiftRightRounding::kLegalTypes)) {
    if (roundEn) {
      return map<op::ShiftRightRounding, PrimT<T>, kSignedTypes, 0>(
          repeated<isSetMask>(mask, repeatTime), strided(dst, p.dstBlkStride, p.dstRepStride),
          strided(src, p.srcBlkStride, p.srcRepStride), shift_by<PrimT<T>>(scalarValue));
    }
  }
  ShiftRight<T, isSetMask>(dst, src, scalarValue, mask, repeatTime, p);
}

#define TWINPU_OPERATOR(symbol, name)                                                   \
  template <class T>                                                                    \
  struct name##Of {                                                                     \
    using IsExpression = void;                                                          \
    void assign_to(const LocalTensor<T>& dst) const { name(dst, a, b, dst.GetSize()); } \
    LocalTensor<T> a, b;                                                                \
  };                                                                                    \
  template <class T>                                                                    \
  name##Of<T> operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) {       \
    return {a, b};                                                                      \
  }
TWINPU_OPERATOR(+, Add)
TWINPU_OPERATOR(-, Sub)
TWINPU_OPERATOR(*, Mul)
TWINPU_OPERATOR(/, Div)
TWINPU_OPERATOR(&, And)
TWINPU_OPERATOR(|, Or)

#undef TWINPU_UNARY_FORMS
#undef TWINPU_BINARY_FORMS
#undef TWINPU_SCALAR
#undef TWINPU_ONLY_COUNT
#undef TWINPU_PLAIN
#undef TWINPU_DIV
#undef TWINPU_EXP
#undef TWINPU_LN
#undef TWINPU_SQRT
#undef TWINPU_RSQRT
#undef TWINPU_RECIPROCAL
#undef TWINPU_A_B
#undef TWINPU_A_Z_B
#undef TWINPU_UNARY
#undef TWINPU_BINARY
#undef TWINPU_SHIFT
#undef TWINPU_OPERATOR

}  // namespace AscendC
