#pragma once

// Elementwise computation on registers. A line of a table gives a meaning and its element types.

#include "twinpu_ascend/map.h"
#include "twinpu_ascend/options.h"
#include "twinpu_ascend/reg/arithmetic.h"
#include "twinpu_ascend/reg/masks.h"

namespace twinpu::ascend {

constexpr TypeSet kRegSums = kAllTypes | kComplexTypes;
constexpr TypeSet kRegProducts = kRegSums & ~kBytes;
constexpr TypeSet kRegQuotients = kRegProducts & ~kTypes<Bfloat16>;
constexpr TypeSet kRegSigned = kHalfAndFloat | kSignedTypes;

}  // namespace twinpu::ascend

namespace AscendC::Reg {

// Each of these modes says which types have it, and whether subnormal numbers stay.
// NOLINTBEGIN(bugprone-macro-parentheses): types
#define TWINPU_SPECIFIC_MODE(name, Algo)                                              \
  struct name {                                                                       \
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;                                   \
    Algo algo = Algo::INTRINSIC;                                                      \
                                                                                      \
    static constexpr twinpu::isa::TypeSet types() { return twinpu::ascend::kRegAny; } \
    constexpr bool flushes() const { return algo != Algo::PRECISION_1ULP_FTZ_FALSE; } \
  };
// NOLINTEND(bugprone-macro-parentheses)
TWINPU_SPECIFIC_MODE(ExpSpecificMode, ExpAlgo)
TWINPU_SPECIFIC_MODE(LnSpecificMode, LnAlgo)
TWINPU_SPECIFIC_MODE(LogSpecificMode, LogAlgo)
TWINPU_SPECIFIC_MODE(Log2SpecificMode, Log2Algo)
TWINPU_SPECIFIC_MODE(Log10SpecificMode, Log10Algo)
#undef TWINPU_SPECIFIC_MODE

struct DivSpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  DivAlgo algo = DivAlgo::INTRINSIC;

  [[nodiscard]] constexpr twinpu::isa::TypeSet types() const {
    using namespace twinpu::ascend::reg;
    if (algo == DivAlgo::INTRINSIC || algo == DivAlgo::PRECISION_1ULP_FTZ_TRUE) return kRegAny;
    if (algo == DivAlgo::PRECISION_1ULP_FTZ_FALSE) return kHalfAndFloat;
    return flushes() ? kTypes<float, complex64> : kTypes<float>;
  }
  [[nodiscard]] constexpr bool flushes() const {
    return algo != DivAlgo::PRECISION_0ULP_FTZ_FALSE && algo != DivAlgo::PRECISION_1ULP_FTZ_FALSE;
  }
};

struct SqrtSpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  SqrtAlgo algo = SqrtAlgo::INTRINSIC;

  [[nodiscard]] constexpr twinpu::isa::TypeSet types() const {
    return flushes() || algo == SqrtAlgo::PRECISION_1ULP_FTZ_FALSE ? twinpu::ascend::kRegAny
                                                                   : twinpu::isa::kTypes<float>;
  }
  [[nodiscard]] constexpr bool flushes() const {
    return algo == SqrtAlgo::INTRINSIC || algo == SqrtAlgo::PRECISION_1ULP_FTZ_TRUE;
  }
};

}  // namespace AscendC::Reg

namespace twinpu::ascend::reg {

using ascend::kRegProducts, ascend::kRegQuotients, ascend::kRegSigned, ascend::kRegSums;

// kMode is a MaskMergeMode, or points to one of the structures above.
template <class Op, TypeSet kLegal, auto kMode, class Register, class... Lanes>
TWINPU_INLINE void approximate(Register& dst, const MaskReg& mask, Lanes... sources) {
  if constexpr (__is_same(decltype(kMode), MaskMergeMode)) {
    require_zeroing<kMode>();
    compute_flushing<Op, kLegal>(dst, mask, sources...);
  } else if constexpr (kMode->flushes()) {
    approximate<Op, kLegal & kMode->types(), kMode->mrgMode>(dst, mask, sources...);
  } else {
    require_zeroing<kMode->mrgMode>();
    compute<Op, kLegal & kMode->types()>(dst, mask, sources...);
  }
}

template <class Op, class Register, class Counts>
TWINPU_INLINE void shift(Register& dst, const Register& src, Counts counts, const MaskReg& mask) {
  compute<Op, kIntegerTypes>(dst, mask, src.get(),
                             __builtin_bit_cast(typename Register::Lanes, counts));
}

// By CMPMODE.
template <AscendC::CMPMODE kMode>
using Comparison = __type_pack_element<static_cast<int>(kMode), op::Less, op::Greater, op::Equal,
                                       op::LessEqual, op::GreaterEqual, op::NotEqual>;

template <AscendC::CMPMODE kMode, class T, class V>
TWINPU_INLINE MaskReg compared(V left, V right, const MaskReg& mask) {
  require_reg<T, kAllTypes>();
  const auto truth = Comparison<kMode>::template of<MachineMath>(widen<T>(left), widen<T>(right));
  return MaskReg::where(mask.choose(truth != 0));
}

}  // namespace twinpu::ascend::reg

namespace AscendC::Reg {

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define TWINPU_UNARY(name, Op, ...)                                                      \
  TWINPU_REG_API(Reg::name, __VA_ARGS__)                                                 \
  template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U> \
  TWINPU_INLINE void name(U& dstReg, U& srcReg, MaskReg& mask) {                         \
    using namespace twinpu::ascend::reg;                                                 \
    require_zeroing<mode>();                                                             \
    compute<Op, __VA_ARGS__>(dstReg, mask, srcReg.get());                                \
  }
#define TWINPU_APPROXIMATE(name, Op)                                            \
  TWINPU_REG_API(Reg::name, kHalfAndFloat)                                      \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U> \
  TWINPU_INLINE void name(U& dstReg, U& srcReg, MaskReg& mask) {                \
    using namespace twinpu::ascend::reg;                                        \
    approximate<Op, kHalfAndFloat, mode>(dstReg, mask, srcReg.get());           \
  }
#define TWINPU_BINARY(name, Op, can_merge, ...)                                          \
  TWINPU_REG_API(Reg::name, __VA_ARGS__)                                                 \
  template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U> \
  TWINPU_INLINE void name(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {            \
    using namespace twinpu::ascend::reg;                                                 \
    if constexpr (!(can_merge)) require_zeroing<mode>();                                 \
    compute<Op, __VA_ARGS__, mode>(dstReg, mask, srcReg0.get(), srcReg1.get());          \
  }
#define TWINPU_SCALAR(name, Op, ...)                                                              \
  TWINPU_REG_API(Reg::name, __VA_ARGS__)                                                          \
  template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S> \
  TWINPU_INLINE void name(S& dstReg, S& srcReg, U scalarValue, MaskReg& mask) {                   \
    using namespace twinpu::ascend::reg;                                                          \
    require_zeroing<mode>();                                                                      \
    compute<Op, __VA_ARGS__>(dstReg, mask, srcReg.get(), spread<S>(scalarValue));                 \
  }
// The scalar is cut to what a byte holds, which is more than any width.
#define TWINPU_SHIFTS(name, Op)                                                                   \
  TWINPU_REG_API(Reg::name Reg::name##s, kIntegerTypes)                                           \
  template <class T = DefaultType, class U = DefaultType,                                         \
            MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>                        \
  TWINPU_INLINE void name(S& dstReg, S& srcReg0, V& srcReg1, MaskReg& mask) {                     \
    using namespace twinpu::ascend::reg;                                                          \
    require_zeroing<mode>();                                                                      \
    require_reg_if<contains<ElementOf<V>>(kSignedTypes) && S::kCount == V::kCount>();             \
    if constexpr (S::kCount == V::kCount) shift<Op>(dstReg, srcReg0, srcReg1.get(), mask);        \
  }                                                                                               \
  template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S> \
  TWINPU_INLINE void name##s(S& dstReg, S& srcReg, U scalarValue, MaskReg& mask) {                \
    using namespace twinpu::ascend::reg;                                                          \
    require_zeroing<mode>();                                                                      \
    twinpu::ascend::check_range("scalarValue", scalarValue, 0, INT16_MAX);                        \
    shift<Op>(dstReg, srcReg, spread<S>(scalarValue < 127 ? scalarValue : 127), mask);            \
  }
#define TWINPU_CARRYING(name, subtracts)                                                           \
  TWINPU_REG_API(Reg::name##C, kTypes<int32_t, uint32_t>)                                          \
  template <class T = DefaultType, class U>                                                        \
  TWINPU_INLINE void name##C(MaskReg& carry, U& dstReg, U& srcReg0, U& srcReg1, MaskReg& carrySrc, \
                             MaskReg& mask) {                                                      \
    twinpu::ascend::reg::add_with_carry<subtracts>(carry, dstReg, srcReg0, srcReg1, carrySrc,      \
                                                   mask);                                          \
  }                                                                                                \
  template <class T = DefaultType, class U>                                                        \
  TWINPU_INLINE void name(MaskReg& carry, U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {      \
    twinpu::ascend::reg::add_with_carry<subtracts>(carry, dstReg, srcReg0, srcReg1,                \
                                                   (subtracts) ? mask : MaskReg{}, mask);          \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWINPU_SECTION("Reg: computation")
// clang-format off
TWINPU_BINARY(Add,       op::Add,       true,  kRegSums)
TWINPU_BINARY(Sub,       op::Sub,       false, kRegSums)
TWINPU_BINARY(Mul,       op::Mul,       false, kRegProducts)
TWINPU_BINARY(Max,       op::Max,       true,  kAllTypes)
TWINPU_BINARY(Min,       op::Min,       true,  kAllTypes)
TWINPU_BINARY(Prelu,     op::LeakyRelu, false, kHalfAndFloat)
TWINPU_BINARY(AbsSub,    op::AbsSub,    false, kHalfAndFloat | kTypes<int64_t>)
TWINPU_BINARY(And,       op::BitAnd,    false, kIntegerTypes)
TWINPU_BINARY(Or,        op::BitOr,     false, kIntegerTypes)
TWINPU_BINARY(Xor,       op::BitXor,    false, kIntegerTypes)
TWINPU_SCALAR(Adds,      op::Add,       kRegSums)
TWINPU_SCALAR(Muls,      op::Mul,       kRegQuotients)
TWINPU_SCALAR(Maxs,      op::Max,       kAllTypes)
TWINPU_SCALAR(Mins,      op::Min,       kAllTypes)
TWINPU_SCALAR(LeakyRelu, op::LeakyRelu, kHalfAndFloat)
TWINPU_UNARY(Abs,        op::Abs,       kRegSigned)
TWINPU_UNARY(Neg,        op::Neg,       kRegSigned)
TWINPU_UNARY(Relu,       op::Relu,      kHalfAndFloat | kTypes<int32_t, int64_t>)
TWINPU_UNARY(Not,        op::BitNot,    kHalfAndFloat | kIntegerTypes)
TWINPU_APPROXIMATE(Exp,   op::Exp)
TWINPU_APPROXIMATE(Ln,    op::Log)
TWINPU_APPROXIMATE(Log,   op::Log)
TWINPU_APPROXIMATE(Log2,  op::Log2)
TWINPU_APPROXIMATE(Log10, CommonLog)
TWINPU_APPROXIMATE(Sqrt,  op::Sqrt)
TWINPU_SHIFTS(ShiftLeft,  twinpu::ascend::ShiftLeftOf<ElementOf<S>>)
TWINPU_SHIFTS(ShiftRight, op::ShiftRight)
TWINPU_CARRYING(Add, false)
TWINPU_CARRYING(Sub, true)
// clang-format on

#undef TWINPU_CARRYING
#undef TWINPU_SHIFTS
#undef TWINPU_SCALAR
#undef TWINPU_BINARY
#undef TWINPU_APPROXIMATE
#undef TWINPU_UNARY

TWINPU_REG_API(Reg::Div, kRegQuotients)
template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U>
TWINPU_INLINE void Div(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  approximate<op::Div, kRegQuotients, mode>(dstReg, mask, srcReg0.get(), srcReg1.get());
}

TWINPU_LIST(Reg::Abs, "V", "the modulus", on_chips(0, kComplexTypes))
template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          class S, class V>
TWINPU_INLINE void Abs(S& dstReg, V& srcReg, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  using Number = ElementOf<V>;
  constexpr bool kFits = __is_same(Number, Complex<ElementOf<S>>);
  require_zeroing<mode>();
  require_reg_if<kFits>();
  if constexpr (kFits) {
    const auto real = complex_part<Number, 0>(srcReg.get());
    const auto imaginary = complex_part<Number, 1>(srcReg.get());
    const auto size = __builtin_elementwise_sqrt((real * real) + (imaginary * imaginary));
    dstReg.set(resized<S::kCount>(cast_lanes<ElementOf<S>>(mask.choose(size))));
  }
}

TWINPU_REG_API(Reg::Mull, kTypes<int32_t, uint32_t>)
template <class T = DefaultType, class U>
TWINPU_INLINE void Mull(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  const auto a = srcReg0.get(), b = srcReg1.get();
  dstReg0.set(mask.choose(a * b));
  compute<op::MulHigh, kTypes<int32_t, uint32_t>>(dstReg1, mask, a, b);
}

TWINPU_REG_API(Reg::Axpy, kHalfAndFloat | kLongs)
template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
TWINPU_INLINE void Axpy(S& dstReg, S& srcReg, U scalarValue, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_zeroing<mode>();
  compute<MulAdd<ElementOf<S>>, kHalfAndFloat | kLongs>(dstReg, mask, srcReg.get(),
                                                        spread<S>(scalarValue), dstReg.get());
}

TWINPU_REG_API(Reg::MulAddDst, kAllTypes & ~kBytes)
template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U>
TWINPU_INLINE void MulAddDst(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_zeroing<mode>();
  compute<MulAdd<ElementOf<U>>, kAllTypes & ~kBytes>(dstReg, mask, srcReg0.get(), srcReg1.get(),
                                                     dstReg.get());
}

TWINPU_REG_API(Reg::MulDstAdd, kFloatTypes)
template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U>
TWINPU_INLINE void MulDstAdd(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_zeroing<mode>();
  compute<MulAdd<ElementOf<U>>, kFloatTypes>(dstReg, mask, dstReg.get(), srcReg0.get(),
                                             srcReg1.get());
}

TWINPU_REG_API(Reg::Compare Reg::Compares, kAllTypes)
template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U>
TWINPU_INLINE void Compare(MaskReg& dst, U& srcReg0, U& srcReg1, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  dst = compared<mode, ElementOf<U>>(srcReg0.get(), srcReg1.get(), mask);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>
TWINPU_INLINE void Compares(MaskReg& dst, U& srcReg, S scalarValue, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  dst = compared<mode, ElementOf<U>>(srcReg.get(), spread<U>(scalarValue), mask);
}

TWINPU_REG_API(Reg::Select Reg::Move Reg::Duplicate, kRegAny)
template <class T = DefaultType, class U>
TWINPU_INLINE void Select(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {
  twinpu::ascend::reg::require_reg<typename U::ActualT>();
  dstReg.set(mask.choose(srcReg0.get(), srcReg1.get()));
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class U>
TWINPU_INLINE auto Move(U& dstReg, U& srcReg, MaskReg mask) -> decltype(dstReg.set(srcReg.get())) {
  static_assert(mode == MaskMergeMode::MERGING, "the card has only MERGING for this operation");
  Select(dstReg, srcReg, dstReg, mask);
}

template <class T = DefaultType, class U>
TWINPU_INLINE void Move(U& dstReg, U& srcReg) {
  twinpu::ascend::reg::require_reg<typename U::ActualT>();
  dstReg = srcReg;
}

template <class T = DefaultType, class U, class S>
TWINPU_INLINE void Duplicate(S& dstReg, U scalarValue) {
  using namespace twinpu::ascend::reg;
  require_reg<ElementOf<S>>();
  dstReg.set(spread<S>(scalarValue));
}

template <class T = DefaultType, HighLowPart pos = HighLowPart::LOWEST,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
TWINPU_INLINE void Duplicate(S& dstReg, S& srcReg, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_reg_if<pos == HighLowPart::LOWEST>();
  compute<op::Move, kRegAny, mode>(dstReg, mask, splat<typename S::Lanes>(srcReg.get()[0]));
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class S>
TWINPU_INLINE void Duplicate(S& dstReg, U scalarValue, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  if constexpr (__is_same(U, S)) {
    Duplicate<T, HighLowPart::LOWEST, mode>(dstReg, scalarValue, mask);
  } else {
    compute<op::Move, kRegAny, mode>(dstReg, mask, spread<S>(scalarValue));
  }
}

enum class IndexOrder : uint8_t { INCREASE_ORDER, DECREASE_ORDER };

TWINPU_REG_API(Reg::Arange, kRegSigned)
template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class U, class S>
TWINPU_INLINE void Arange(S& dstReg, U scalarValue) {
  using namespace twinpu::ascend::reg;
  using Element = ElementOf<S>;
  require_reg<Element, kRegSigned>();
  auto steps = iota<typename S::Lanes>();
  if constexpr (order == IndexOrder::DECREASE_ORDER)
    steps = pick<S::kCount, Stepping<S::kCount - 1, -1>>(steps);
  dstReg.set(apply<op::Add, Element, MachineMath>(steps, spread<S>(scalarValue)));
  if constexpr (__is_same(Element, half)) dstReg.set(saturated_halves(dstReg.get()));
}

}  // namespace AscendC::Reg
