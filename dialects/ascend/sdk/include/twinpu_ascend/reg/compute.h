#pragma once

// Computation on registers. Each line of the table gives a meaning, its element types, and whether
// the inactive lanes may keep their values.

#include "twinpu_ascend/options.h"
#include "twinpu_ascend/reg/registers.h"

namespace twinpu::ascend {

using AscendC::Reg::MaskMergeMode;

template <class Register, class Scalar>
TWINPU_INLINE typename Register::Lanes spread(Scalar value) {
  using T = typename Register::ActualT;
  return splat<typename Register::Lanes>(__builtin_bit_cast(Stored<T>, static_cast<T>(value)));
}

template <class Op, TypeSet kLegal, bool kCanMerge, MaskMergeMode kMode, class Register,
          class... Lanes>
TWINPU_INLINE void compute(Register& dst, const AscendC::Reg::MaskReg& mask,
                           const Lanes&... sources) {
  using T = typename Register::ActualT;
  constexpr bool kMerges = kMode == MaskMergeMode::MERGING;
  static_assert(kCanMerge || !kMerges, "the card has only ZEROING for this operation");
  require_reg<T, kLegal>();
  if constexpr (contains<T>(kLegal)) {
    dst.lanes = select(mask.active<T>(), apply<Op, T, MachineMath>(sources...),
                       kMerges ? dst.lanes : typename Register::Lanes{});
  }
}

// By CMPMODE.
template <AscendC::CMPMODE kMode>
using Comparison = __type_pack_element<static_cast<int>(kMode), op::Less, op::Greater, op::Equal,
                                       op::LessEqual, op::GreaterEqual, op::NotEqual>;

}  // namespace twinpu::ascend

namespace AscendC::Reg {

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define TWINPU_UNARY(name, Op, types)                                                    \
  template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U> \
  TWINPU_INLINE void name(U& dstReg, U& srcReg, MaskReg& mask) {                         \
    using namespace twinpu::ascend;                                                      \
    compute<op::Op, types, false, mode>(dstReg, mask, srcReg.lanes);                     \
  }
#define TWINPU_BINARY(name, Op, types, can_merge)                                        \
  template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U> \
  TWINPU_INLINE void name(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {            \
    using namespace twinpu::ascend;                                                      \
    compute<op::Op, types, can_merge, mode>(dstReg, mask, srcReg0.lanes, srcReg1.lanes); \
  }
#define TWINPU_SCALAR(name, Op, types)                                                            \
  template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S> \
  TWINPU_INLINE void name(S& dstReg, S& srcReg, U scalarValue, MaskReg& mask) {                   \
    using namespace twinpu::ascend;                                                               \
    compute<op::Op, types, false, mode>(dstReg, mask, srcReg.lanes, spread<S>(scalarValue));      \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
TWINPU_BINARY(Add,  Add,  kAllTypes,                                  true)
TWINPU_BINARY(Sub,  Sub,  kAllTypes,                                  false)
TWINPU_BINARY(Mul,  Mul,  kAllTypes & ~kBytes,                        false)
TWINPU_BINARY(Div,  Div,  kAllTypes & ~(kBytes | kTypes<bfloat16_t>), false)
TWINPU_BINARY(Max,  Max,  kAllTypes,                                  true)
TWINPU_BINARY(Min,  Min,  kAllTypes,                                  true)
TWINPU_SCALAR(Adds, Add,  kAllTypes)
TWINPU_SCALAR(Muls, Mul,  kAllTypes & ~(kBytes | kTypes<bfloat16_t>))
TWINPU_SCALAR(Maxs, Max,  kAllTypes)
TWINPU_SCALAR(Mins, Min,  kAllTypes)
TWINPU_UNARY(Abs,   Abs,  kHalfAndFloat | kSignedTypes)
TWINPU_UNARY(Neg,   Neg,  kHalfAndFloat | kSignedTypes)
TWINPU_UNARY(Relu,  Relu, (kHalfAndFloat | kTypes<int32_t, int64_t>))
TWINPU_UNARY(Exp,   Exp,  kHalfAndFloat)
TWINPU_UNARY(Ln,    Log,  kHalfAndFloat)
TWINPU_UNARY(Sqrt,  Sqrt, kHalfAndFloat)
// clang-format on

#undef TWINPU_SCALAR
#undef TWINPU_BINARY
#undef TWINPU_UNARY

template <class T = DefaultType, class U, class S>
TWINPU_INLINE void Duplicate(S& dstReg, U scalarValue) {
  twinpu::ascend::require_reg<typename S::ActualT>();
  dstReg.lanes = twinpu::ascend::spread<S>(scalarValue);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class S>
TWINPU_INLINE void Duplicate(S& dstReg, U scalarValue, MaskReg& mask) {
  using namespace twinpu::ascend;
  if constexpr (__is_same(U, S)) {  // the first lane of another register
    compute<op::Move, kAllTypes, true, mode>(dstReg, mask,
                                             splat<typename S::Lanes>(scalarValue.lanes[0]));
  } else {
    compute<op::Move, kAllTypes, true, mode>(dstReg, mask, spread<S>(scalarValue));
  }
}

template <class T = DefaultType, class U>
TWINPU_INLINE void Select(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {
  twinpu::ascend::require_reg<typename U::ActualT>();
  dstReg.lanes =
      twinpu::isa::select(mask.active<typename U::ActualT>(), srcReg0.lanes, srcReg1.lanes);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U>
TWINPU_INLINE void Compare(MaskReg& dst, U& srcReg0, U& srcReg1, MaskReg& mask) {
  using namespace twinpu::ascend;
  U truth;
  compute<Comparison<mode>, kAllTypes, false, MaskMergeMode::ZEROING>(truth, mask, srcReg0.lanes,
                                                                      srcReg1.lanes);
  dst = MaskReg::where<typename U::ActualT>(to_bits(truth.lanes) != 0);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>
TWINPU_INLINE void Compares(MaskReg& dst, U& srcReg, S scalarValue, MaskReg& mask) {
  U scalars{twinpu::ascend::spread<U>(scalarValue)};
  Compare<T, mode>(dst, srcReg, scalars, mask);
}

}  // namespace AscendC::Reg
