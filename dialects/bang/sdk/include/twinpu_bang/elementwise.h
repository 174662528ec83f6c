#pragma once

// Arithmetic, comparison, logic and activations. Each line of the tables gives a builtin's meaning,
// its element types and the first generation of chips that has it. The guide lists no uint32_t for
// `mul` and `not`, but the vendor's own kernels use it.

#include "twinpu_bang/core.h"

enum mluFusionOpCode : uint8_t {
  FUSION_FMA,
  FUSION_FMS,
  FUSION_FAM,
  FUSION_FSM,
  FUSION_FAA,
  FUSION_FAS,
  FUSION_FSS,
  FUSION_FSA
};

namespace twinpu::bang {

// `count` elements in rows of `period`. The sources after the first are one row, used over and
// over.
inline void map(OpId op, Type type, Range range, uint32_t count, uint32_t period, void* dst,
                Operand a, Operand b = {}, Operand c = {}) {
  if (__is_mpu()) return;
  const int64_t row_bytes = int64_t{period} * size_of(type);
  check_positive(count);
  check_length(row_bytes);
  if (count % period != 0)
    twinpu_fault("is given %u elements, which is not a multiple of the segment's %u", count,
                 period);
  a.inner_stride = row_bytes;
  const uint64_t bytes = uint64_t{count} * size_of(type);
  check_keeps_behind({dst, bytes, a.start.address, bytes});
  const auto check_row = [&](const Operand& row) {
    // A row that is used again must not be written at all.
    const Pass pass{dst, bytes, row.start.address, static_cast<uint64_t>(row_bytes)};
    if (row.in_memory()) check_keeps_behind(pass, count > period);
  };
  check_row(b);
  check_row(c);
  issue(Pipe::kVector, Map{op,
                           type,
                           kIs2xx,
                           {period, count / period},
                           {nram(dst), row_bytes},
                           {a, b, c},
                           false,
                           range});
}

// A vector in NRAM, or a scalar that converts to T.
template <class T, class Source>
Operand operand(Source source) {
  if constexpr (__is_pointer(Source)) {
    return {nram(static_cast<const T*>(source))};
  } else {
    return immediate(static_cast<T>(source));
  }
}

template <class Op, TypeSet kLegal, int kSince, class T, class... Sources>
void elementwise(T* dst, uint32_t count, uint32_t period, Sources... sources) {
  require<T, kLegal, kSince>();
  map(kOpId<Op>, type_of<T>(), {}, count, period, dst, operand<T>(sources)...);
}

// Bitwise builtins work on plain bytes on every chip.
template <class Op, class T, class... Sources>
void bitwise(T* dst, uint32_t count, uint32_t period, Sources... sources) {
  require<contains<T>(kIs2xx ? kTypes<int8_t> : kInts)>();
  map(kOpId<Op>, type_of<T>(), {}, count, period, dst, operand<T>(sources)...);
}

// Only 5xx takes NaN to be unequal to everything.
using NotEqual = Choose<(kGeneration >= 5), op::NotEqual, op::Differs>;

// What a lookup table gives below its range.
constexpr float kTableFloor = 5.96e-8F;

constexpr float kUnbounded = __builtin_inff();
constexpr float kTurn = 6.2831855F;

// A lookup table, with the inputs that the guide gives it for half and for float.
template <class Op, class T, class... Constants>
void look_up(T* dst, const T* src, uint32_t count, Range for_half, Range for_float,
             Constants... constants) {
  require<T, kHalfAndFloat>();
  // A bound such as 0.005 stands for the nearest half.
  const Range range =
      sizeof(T) == 4 ? for_float
                     : Range{static_cast<half>(for_half.least), static_cast<half>(for_half.most)};
  map(kOpId<Op>, type_of<T>(), range, count, count, dst, operand<T>(src), operand<T>(constants)...);
}

}  // namespace twinpu::bang

// Arguments after `since` are constants of the operation.
#define TWINPU_UNARY(name, Op, types, since, ...)                                     \
  template <class T>                                                                  \
  void name(T* dst, const twinpu::isa::Same<T>* src, uint32_t count) {                \
    using namespace twinpu::bang;                                                     \
    elementwise<Op, types, since>(dst, count, count, src __VA_OPT__(, ) __VA_ARGS__); \
  }
#define TWINPU_TABLE(name, Op, ...)                                                    \
  template <class T>                                                                   \
  void __bang_active_##name(T* dst, const twinpu::isa::Same<T>* src, uint32_t count) { \
    using namespace twinpu::bang;                                                      \
    look_up<Op>(dst, src, count, __VA_ARGS__);                                         \
  }
#define TWINPU_BINARY(name, Op, types, since)                                           \
  template <class T>                                                                    \
  void name(T* dst, const twinpu::isa::Same<T>* src0, const twinpu::isa::Same<T>* src1, \
            uint32_t count) {                                                           \
    using namespace twinpu::bang;                                                       \
    elementwise<Op, types, since>(dst, count, count, src0, src1);                       \
  }
#define TWINPU_SCALAR(name, Op, types, since)                                                      \
  template <class T>                                                                               \
  void name(T* dst, const twinpu::isa::Same<T>* src, twinpu::isa::Same<T> value, uint32_t count) { \
    using namespace twinpu::bang;                                                                  \
    elementwise<Op, types, since>(dst, count, count, src, value);                                  \
  }
#define TWINPU_CYCLE(name, Op, types)                                                 \
  template <class T>                                                                  \
  void name(T* dst, const twinpu::isa::Same<T>* src, const twinpu::isa::Same<T>* seg, \
            uint32_t count, uint32_t seg_count) {                                     \
    using namespace twinpu::bang;                                                     \
    elementwise<Op, types, 2>(dst, count, seg_count, src, seg);                       \
  }
// __bang_NAME and __bang_cycle_NAME.
#define TWINPU_FAMILY(name, Op, types)       \
  TWINPU_BINARY(__bang_##name, Op, types, 2) \
  TWINPU_CYCLE(__bang_cycle_##name, Op, types)
#define TWINPU_BITWISE(name, Op)                                               \
  template <class T>                                                           \
  void __bang_##name(T* dst, const T* src0, const T* src1, uint32_t count) {   \
    twinpu::bang::bitwise<twinpu::isa::Op>(dst, count, count, src0, src1);     \
  }                                                                            \
  template <class T>                                                           \
  void __bang_cycle_##name(T* dst, const T* src, const T* seg, uint32_t count, \
                           uint32_t seg_count) {                               \
    twinpu::bang::bitwise<twinpu::isa::Op>(dst, count, seg_count, src, seg);   \
  }

// clang-format off
TWINPU_FAMILY(add,      op::Add,          kSigned)
TWINPU_FAMILY(mul,      op::Mul,          kSigned | kTypes<uint32_t>)
TWINPU_FAMILY(maxequal, op::MaxOrFirst,   kEveryType)
TWINPU_FAMILY(minequal, op::MinOrFirst,   kEveryType)
TWINPU_FAMILY(eq,       op::Equal,        kSigned)
TWINPU_FAMILY(ne,       NotEqual,         kSigned)
TWINPU_FAMILY(lt,       op::Less,         kEveryType)
TWINPU_FAMILY(le,       op::LessEqual,    kFloatTypes)
TWINPU_FAMILY(gt,       op::Greater,      kFloatTypes)
TWINPU_FAMILY(ge,       op::GreaterEqual, kEveryType)
TWINPU_FAMILY(and,      op::And,          kSigned)
TWINPU_FAMILY(or,       op::Or,           kSigned)
TWINPU_FAMILY(xor,      op::Xor,          kSigned)
TWINPU_BITWISE(band,    op::BitAnd)
TWINPU_BITWISE(bor,     op::BitOr)
TWINPU_BITWISE(bxor,    op::BitXor)

TWINPU_CYCLE(__bang_cycle_sub,     op::Sub,          kSigned)
TWINPU_BINARY(__bang_sub,          op::Sub,          kSigned | kTypes<uint8_t>, 2)
TWINPU_BINARY(__bang_nan_maximum,  op::Max,          kFloatTypes,   5)
TWINPU_BINARY(__bang_nan_minimum,  op::Min,          kFloatTypes,   5)
TWINPU_BINARY(__bang_div,          op::Div,          kEveryType & ~(kTypes<int8_t, uint8_t>), 5)
TWINPU_SCALAR(__bang_div,          op::Div,          kEveryType & ~(kTypes<int8_t, uint8_t>), 5)
TWINPU_SCALAR(__bang_add_scalar,   op::Add,          kSigned,       2)
TWINPU_SCALAR(__bang_sub_scalar,   op::Sub,          kSigned,       2)
TWINPU_SCALAR(__bang_mul_scalar,   op::Mul,          kSigned,       2)
TWINPU_SCALAR(__bang_maxeq_scalar, op::MaxOrFirst,   kEveryType,    3)
TWINPU_SCALAR(__bang_mineq_scalar, op::MinOrFirst,   kEveryType,    3)
TWINPU_SCALAR(__bang_eq_scalar,    op::Equal,        kSigned,       3)
TWINPU_SCALAR(__bang_ne_scalar,    NotEqual,         kSigned,       3)
TWINPU_SCALAR(__bang_lt_scalar,    op::Less,         kEveryType,    3)
TWINPU_SCALAR(__bang_le_scalar,    op::LessEqual,    kFloatTypes,   3)
TWINPU_SCALAR(__bang_gt_scalar,    op::Greater,      kFloatTypes,   3)
TWINPU_SCALAR(__bang_ge_scalar,    op::GreaterEqual, kEveryType,    2)
TWINPU_SCALAR(__bang_band_scalar,  op::BitAnd,       kEveryType,    3)
TWINPU_SCALAR(__bang_add_const,    op::Add,          kHalfAndFloat, 2)
TWINPU_SCALAR(__bang_sub_const,    op::Sub,          kHalfAndFloat, 2)
TWINPU_SCALAR(__bang_mul_const,    op::Mul,          kHalfAndFloat, 2)
TWINPU_SCALAR(__bang_ge_const,     op::GreaterEqual, kHalfAndFloat, 2)

TWINPU_UNARY(__bang_not,    op::Not,        kSigned | kTypes<uint32_t>, 2)
TWINPU_UNARY(__bang_square, op::Square,     kFloatTypes, 2)
TWINPU_UNARY(__bang_abs,    op::Abs,        kSigned,     3)
TWINPU_UNARY(__bang_relu,   op::Relu,       kSigned,     3)
TWINPU_UNARY(__bang_neg,    op::Neg,        kSignedInts, 3)
TWINPU_UNARY(__bang_recip,  op::Reciprocal, kFloatTypes & ~kTypes<half>, 3)
TWINPU_UNARY(__bang_sqrt,   op::Sqrt,       kFloatTypes & ~kTypes<half>, 3)
TWINPU_UNARY(__bang_rsqrt,  op::Rsqrt,      kFloatTypes & ~kTypes<half>, 3)
TWINPU_UNARY(__bang_log,    op::Log2,       kFloatTypes & ~kTypes<half>, 3)
TWINPU_UNARY(__bang_log2,   op::Log2,       kFloatTypes & ~kTypes<half>, 3)
TWINPU_UNARY(__bang_pow2,   op::Exp2,       kFloatTypes & ~kTypes<half>, 3)
TWINPU_UNARY(__bang_sin,    op::Sin,        kFloatTypes & ~kTypes<half>, 3)
TWINPU_UNARY(__bang_cos,    op::Cos,        kFloatTypes & ~kTypes<half>, 3)

TWINPU_UNARY(__bang_active_abs,        op::Abs,           kHalfAndFloat, 2)
TWINPU_UNARY(__bang_active_relu,       op::Relu,          kHalfAndFloat, 2)
TWINPU_UNARY(__bang_active_sign,       op::Sign,          kHalfAndFloat, 2)
TWINPU_UNARY(__bang_active_tanh,       op::Tanh,          kHalfAndFloat, 2)
TWINPU_UNARY(__bang_active_sigmoid,    op::CutSigmoid,    kHalfAndFloat, 2, 7.75F)
TWINPU_UNARY(__bang_active_gelu,       op::Cut<op::Gelu>, kHalfAndFloat, 2, -3.875F, -kTableFloor)
TWINPU_UNARY(__bang_active_gelup,      op::Cut<op::Gelu>, kHalfAndFloat, 2, -3.875F, -kTableFloor)

TWINPU_TABLE(recip,      op::Reciprocal,   {0.0078125F, 65472},  {0.0078125F, 65472})
TWINPU_TABLE(reciphp,    op::Reciprocal,   {0.00391F, 65504},    {2.2205e-16F, 2e6F})
TWINPU_TABLE(sqrt,       op::Sqrt,         {0, 63487},           {0, 63487})
TWINPU_TABLE(sqrthp,     op::Sqrt,         {0, 65504},           {0, 677268})
TWINPU_TABLE(rsqrt,      op::Rsqrt,        {0.005F, 63487},      {0.005F, 63487})
TWINPU_TABLE(rsqrthp,    op::Rsqrt,        {0.000367F, 65504},   {0.000367F, 1e6F})
TWINPU_TABLE(log,        op::Log,          {6.1e-5F, 63484},     {6.1e-5F, 63484})
TWINPU_TABLE(loghp,      op::Log,          {6.11e-5F, 65504},    {7.2e-9F, 507903})
TWINPU_TABLE(sin,        op::Sin,          {-kTurn, kTurn},      {-kTurn, kTurn})
TWINPU_TABLE(cos,        op::Cos,          {-kTurn, kTurn},      {-kTurn, kTurn})
// Low inputs give a constant. The guide leaves 0 out for exp_less_0, but every softmax has it.
TWINPU_TABLE(exp,        op::Cut<op::Exp>, {-kUnbounded, 11},    {-kUnbounded, 11}, -7.75F, kTableFloor)
TWINPU_TABLE(exp_less_0, op::Cut<op::Exp>, {-kUnbounded, 0},     {-kUnbounded, 0},  -15.5F, kTableFloor)
TWINPU_TABLE(exphp,      op::Cut<op::Exp>, {-kUnbounded, 11},    {-kUnbounded, 16}, sizeof(T) == 4 ? -15.5F : -7.75F, sizeof(T) == 4 ? 3e-7F : kTableFloor)
// clang-format on

#undef TWINPU_BITWISE
#undef TWINPU_FAMILY
#undef TWINPU_CYCLE
#undef TWINPU_SCALAR
#undef TWINPU_BINARY
#undef TWINPU_TABLE
#undef TWINPU_UNARY

template <class T>
void __bang_bnot(T* dst, const T* src, uint32_t count) {
  twinpu::bang::bitwise<twinpu::isa::op::BitNot>(dst, count, count, src);
}

TWINPU_UNSUPPORTED("a square of integers") void __bang_square(int16_t*, const void*, uint32_t);
TWINPU_UNSUPPORTED("a square of integers") void __bang_square(uint16_t*, const void*, uint32_t);
TWINPU_UNSUPPORTED("a square of integers") void __bang_square(int32_t*, const void*, uint32_t);
TWINPU_UNSUPPORTED("a square of integers") void __bang_square(uint32_t*, const void*, uint32_t);

// The older division. The card leaves working values in `scratch`.
template <class T>
void __bang_div(T* dst, const T* src0, const T* src1, T* scratch, uint32_t count) {
  using namespace twinpu::bang;
  if (__is_mpu()) return;
  const uint64_t bytes = uint64_t{count} * sizeof(T);
  check_multiple(bytes, 128);
  check_apart({scratch, bytes, dst, bytes}, "working space", "destination");
  check_apart({scratch, bytes, src0, bytes}, "working space");
  check_apart({scratch, bytes, src1, bytes}, "working space");
  elementwise<op::Reciprocal, kHalfAndFloat, 2>(scratch, count, count, src1);
  elementwise<op::Div, kHalfAndFloat, 2>(dst, count, count, src0, src1);
}

// `src1` and `src2` are each a vector or a scalar.
template <class T, class Second, class Third>
void __bang_fusion(mluFusionOpCode code, T* dst, const twinpu::isa::Same<T>* src0, Second src1,
                   Third src2, uint32_t count, uint32_t seg_count) {
  using namespace twinpu::bang;
  using op::Add, op::Sub, op::Mul, op::Fused;
  constexpr OpId kOps[] = {kOpId<Fused<Mul, Add>>, kOpId<Fused<Mul, Sub>>, kOpId<Fused<Add, Mul>>,
                           kOpId<Fused<Sub, Mul>>, kOpId<Fused<Add, Add>>, kOpId<Fused<Add, Sub>>,
                           kOpId<Fused<Sub, Sub>>, kOpId<Fused<Sub, Add>>};
  if constexpr (contains<T>(kInts))
    twinpu_reject("of integers is not supported by twinpu");
  else
    require<T, kFloatTypes, 3>();
  if (code > FUSION_FSA) twinpu_fault("is given an unknown mluFusionOpCode, %d", code);
  map(kOps[code], type_of<T>(), {}, count, seg_count, dst, operand<T>(src0), operand<T>(src1),
      operand<T>(src2));
}

template <class T>
void __bang_fusion(mluFusionOpCode code, T* dst, const twinpu::isa::Same<T>* src0,
                   twinpu::isa::Same<T> src1, twinpu::isa::Same<T> src2, uint32_t count) {
  __bang_fusion(code, dst, src0, src1, src2, count, count);
}
