#pragma once

// Vector operations on tensors. Each line of the table gives a meaning and the element types on
// dav-2201 and on dav-3510, and makes the count form and both mask forms.

#include "twinpu_ascend/copy.h"
#include "twinpu_ascend/overlap.h"

namespace AscendC {

// Strides count blocks.
struct UnaryRepeatParams {
  UnaryRepeatParams() = default;
  UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep)
      : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep) {}

  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE, srcBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE, srcRepStride = DEFAULT_REPEAT_STRIDE;
};

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  BinaryRepeatParams(uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep,
                     uint8_t src0Rep, uint8_t src1Rep)
      : dstBlkStride(dstBlk),
        src0BlkStride(src0Blk),
        src1BlkStride(src1Blk),
        dstRepStride(dstRep),
        src0RepStride(src0Rep),
        src1RepStride(src1Rep) {}

  uint8_t dstBlkStride = DEFAULT_BLK_STRIDE, src0BlkStride = DEFAULT_BLK_STRIDE,
          src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE, src0RepStride = DEFAULT_REPEAT_STRIDE,
          src1RepStride = DEFAULT_REPEAT_STRIDE;
};

}  // namespace AscendC

namespace twinpu::ascend {

// The elements of each repeat that take part: the first so many, or those whose bits are set.
class Mask {
 public:
  template <class Integer, class = decltype(Integer{} % 2)>
  Mask(Integer first) : first_(static_cast<int64_t>(first)) {}
  Mask(const uint64_t* bits) : bits_(bits) {}

  // Eight rows of one block for each repeat.
  [[nodiscard]] Shape shape(uint32_t element_bytes, uint32_t repeats, const Operand& dst) const {
    const uint32_t lanes = kRepeat / element_bytes;
    Shape shape{kBlock / element_bytes, kRepeat / kBlock, repeats, true};
    if (bits_ != nullptr) {
      shape.mask[0] = bits_[0];
      shape.mask[1] = lanes > 64 ? bits_[1] : 0;
    } else {
      check_range("mask", first_, 0, INT64_MAX);
      const int64_t count = first_ < lanes ? first_ : lanes;  // as the card does
      shape.mask[0] = count >= 64 ? ~0ULL : (1ULL << count) - 1;
      shape.mask[1] = count <= 64 ? 0 : ~0ULL >> (128 - count);
    }
    if (dst.inner_stride == 0 && ((shape.mask[0] >> shape.count) | shape.mask[1]) != 0)
      twinpu_stop(Kind::kOverlap,
                  "writes several blocks with a dstBlkStride of 0, which is undefined");
    return shape;
  }

 private:
  int64_t first_ = 0;
  const uint64_t* bits_ = nullptr;
};

template <class T>
Operand strided(const AscendC::LocalTensor<T>& tensor, uint32_t block_stride = 0,
                uint32_t repeat_stride = 0) {
  return {pointer(tensor), int64_t{block_stride} * kBlock, int64_t{repeat_stride} * kBlock};
}

template <bool kSetsMask>
void require_own_mask() {
  if constexpr (!kSetsMask) twinpu_reject("with isSetMask = false is not supported by twinpu");
}

// The chip may have a type that the instruction lacks.
template <class Op, class T, TypeSet kOn2201, TypeSet kOn3510>
void require_meaning() {
  constexpr TypeSet kOnChip = kIs3510 ? kOn3510 : kOn2201;
  require<contains<T>(kOnChip)>();
  if constexpr (contains<T>(kOnChip & ~Op::kLegalTypes))
    twinpu_reject("of this type is not supported by twinpu");
}

template <class Op, class T>
void issue_map(const Map& map) {
  if (!does_vector_work()) return;
  // The bounds come first: an operand that runs into the next buffer overlaps it too.
  issue(Pipe::kVector, map);
  constexpr bool kAccumulates =
      contains<T>(kHalfAndFloat | kTypes<int32_t>) &&
      (__is_same(Op, op::Add) || __is_same(Op, op::Sub) || __is_same(Op, op::Mul) ||
       __is_same(Op, op::Max) || __is_same(Op, op::Min));
  for (int i = 0; i < Op::kArity; ++i) {
    const Operand& from = map.from[i];
    if (!from.in_memory()) continue;
    // The manual lets these build up a result in their second source, repeat after repeat.
    if (kAccumulates && i == 1 && map.shape.outer > 1 &&
        (map.to.outer_stride == 0 || from.outer_stride == 0))
      continue;
    // Those with three operands have dst as one of them.
    if (Op::kArity == 3 && from.start.address == map.to.start.address) continue;
    check_overlap(map.shape, {map.to, sizeof(T)}, {from, sizeof(T)},
                  kAccumulates && i == 0 && map.from[1].in_memory());
  }
}

template <class Op, class T, TypeSet kOn2201, TypeSet kOn3510, bool kSetsMask = true>
void by_count(int32_t count, Operand dst, Operand a, Operand b = {}, Operand c = {}) {
  require_meaning<Op, T, kOn2201, kOn3510>();
  require_own_mask<kSetsMask || kIs3510>();  // dav-3510 goes by the count in any case
  check_range("count", count, 0, INT32_MAX);
  issue_map<Op, T>(
      {kOpId<Op>, type_of<T>(), false, {static_cast<uint64_t>(count)}, dst, {a, b, c}});
}

// The same work in the longest rows that its strides and mask allow.
inline Map join_rows(Map map) {
  const auto every_stride_is = [&](int64_t Operand::* stride, int64_t bytes) {
    const auto fits = [&](const Operand& operand) {
      return !operand.in_memory() || operand.*stride == bytes;
    };
    return fits(map.to) && fits(map.from[0]) && fits(map.from[1]) && fits(map.from[2]);
  };
  Shape& shape = map.shape;
  const uint64_t lanes = shape.count * shape.inner;
  shape.masked = ~shape.mask[0] != 0 || (lanes > 64 && ~shape.mask[1] != 0);
  if (!every_stride_is(&Operand::inner_stride, kBlock)) return map;
  shape.count = lanes;
  shape.inner = 1;
  if (!shape.masked && every_stride_is(&Operand::outer_stride, kRepeat))
    shape = {lanes * shape.outer};
  return map;
}

template <class Op, class T, TypeSet kOn2201, TypeSet kOn3510, bool kSetsMask>
void by_mask(Mask mask, uint8_t repeats, Operand dst, Operand a, Operand b = {}, Operand c = {}) {
  require_meaning<Op, T, kOn2201, kOn3510 & ~(kBytes | kLongs)>();
  require_own_mask<kSetsMask>();
  const Shape shape = mask.shape(sizeof(T), repeats, dst);
  issue_map<Op, T>(join_rows({kOpId<Op>, type_of<T>(), false, shape, dst, {a, b, c}}));
}

// dav-2201 deduces T from the scalar too, so a scalar of another type does not compile.
#if TWINPU_ARCH == 3510
template <class T>
using Convertible = Same<T>;
#else
template <class T>
using Convertible = T;
#endif

constexpr TypeSet kArithmetic = kHalfAndFloat | kTypes<int16_t, int32_t>;
constexpr TypeSet kShorts = kTypes<int16_t, uint16_t>;
constexpr TypeSet kForScalars = kAllTypes & ~kTypes<uint16_t, uint32_t>;

}  // namespace twinpu::ascend

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define TWINPU_UNARY(name, Op, ...)                                                           \
  template <class T>                                                                          \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {     \
    using namespace twinpu::ascend;                                                           \
    by_count<op::Op, T, __VA_ARGS__>(count, strided(dst), strided(src));                      \
  }                                                                                           \
  template <class T, bool isSetMask = true>                                                   \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, twinpu::ascend::Mask mask,  \
            uint8_t repeatTime, const UnaryRepeatParams& p) {                                 \
    using namespace twinpu::ascend;                                                           \
    by_mask<op::Op, T, __VA_ARGS__, isSetMask>(mask, repeatTime,                              \
                                               strided(dst, p.dstBlkStride, p.dstRepStride),  \
                                               strided(src, p.srcBlkStride, p.srcRepStride)); \
  }
#define TWINPU_SCALAR(name, Op, Scalar, ...)                                                 \
  template <class T, bool isSetMask = true>                                                  \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Scalar& scalarValue, \
            const int32_t& count) {                                                          \
    using namespace twinpu::ascend;                                                          \
    by_count<op::Op, T, __VA_ARGS__, isSetMask>(count, strided(dst), strided(src),           \
                                                immediate(scalarValue));                     \
  }                                                                                          \
  template <class T, bool isSetMask = true>                                                  \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Scalar& scalarValue, \
            twinpu::ascend::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& p) {     \
    using namespace twinpu::ascend;                                                          \
    by_mask<op::Op, T, __VA_ARGS__, isSetMask>(                                              \
        mask, repeatTime, strided(dst, p.dstBlkStride, p.dstRepStride),                      \
        strided(src, p.srcBlkStride, p.srcRepStride), immediate(scalarValue));               \
  }
#define TWINPU_BINARY(name, Op, ...)                                                             \
  template <class T>                                                                             \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,   \
            const int32_t& count) {                                                              \
    using namespace twinpu::ascend;                                                              \
    by_count<op::Op, T, __VA_ARGS__>(count, strided(dst), strided(src0), strided(src1));         \
  }                                                                                              \
  template <class T, bool isSetMask = true>                                                      \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,   \
            twinpu::ascend::Mask mask, uint8_t repeatTime, const BinaryRepeatParams& p) {        \
    using namespace twinpu::ascend;                                                              \
    by_mask<op::Op, T, __VA_ARGS__, isSetMask>(mask, repeatTime,                                 \
                                               strided(dst, p.dstBlkStride, p.dstRepStride),     \
                                               strided(src0, p.src0BlkStride, p.src0RepStride),  \
                                               strided(src1, p.src1BlkStride, p.src1RepStride)); \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
TWINPU_BINARY(Add,       Add,        kArithmetic,   kAllTypes)
TWINPU_BINARY(Sub,       Sub,        kArithmetic,   kAllTypes)
TWINPU_BINARY(Mul,       Mul,        kArithmetic,   kAllTypes & ~kBytes)
TWINPU_BINARY(Div,       Div,        kHalfAndFloat, kAllTypes & ~(kBytes | kTypes<bfloat16_t>))
TWINPU_BINARY(Max,       Max,        kArithmetic,   kAllTypes)
TWINPU_BINARY(Min,       Min,        kArithmetic,   kAllTypes)
TWINPU_BINARY(And,       BitAnd,     kShorts,       kIntegerTypes)
TWINPU_BINARY(Or,        BitOr,      kShorts,       kIntegerTypes)
TWINPU_SCALAR(Adds,      Add,        twinpu::ascend::Convertible<T>, kArithmetic,   kForScalars)
TWINPU_SCALAR(Muls,      Mul,        twinpu::ascend::Convertible<T>, kArithmetic,   kForScalars & ~kBytes)
TWINPU_SCALAR(Maxs,      Max,        twinpu::ascend::Convertible<T>, kArithmetic,   kForScalars)
TWINPU_SCALAR(Mins,      Min,        twinpu::ascend::Convertible<T>, kArithmetic,   kForScalars)
TWINPU_SCALAR(LeakyRelu, LeakyRelu,  T, kHalfAndFloat, kHalfAndFloat)
TWINPU_UNARY(Exp,        Exp,        kHalfAndFloat, kHalfAndFloat)
TWINPU_UNARY(Ln,         Log,        kHalfAndFloat, kHalfAndFloat)
TWINPU_UNARY(Sqrt,       Sqrt,       kHalfAndFloat, kHalfAndFloat)
TWINPU_UNARY(Rsqrt,      Rsqrt,      kHalfAndFloat, kHalfAndFloat)
TWINPU_UNARY(Reciprocal, Reciprocal, kHalfAndFloat, kHalfAndFloat | kLongs)
TWINPU_UNARY(Abs,        Abs,        kHalfAndFloat, kHalfAndFloat | kSignedTypes)
TWINPU_UNARY(Relu,       Relu,       kHalfAndFloat | kTypes<int32_t>, kHalfAndFloat | kTypes<int32_t, int64_t>)
TWINPU_UNARY(Not,        BitNot,     kShorts,       kHalfAndFloat | kIntegerTypes)
// clang-format on

#undef TWINPU_BINARY
#undef TWINPU_SCALAR
#undef TWINPU_UNARY

template <class T>
void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, const int32_t& count) {
  using namespace twinpu::ascend;
  by_count<op::Move, T, kAllTypes & ~(kBytes | kLongs), kAllTypes>(count, strided(dst),
                                                                   immediate(scalarValue));
}

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, twinpu::ascend::Mask mask,
               uint8_t repeatTime, uint16_t dstBlockStride, uint8_t dstRepeatStride) {
  using namespace twinpu::ascend;
  by_mask<op::Move, T, kAllTypes & ~(kBytes | kLongs), kAllTypes, isSetMask>(
      mask, repeatTime, strided(dst, dstBlockStride, dstRepeatStride), immediate(scalarValue));
}

template <class T>
void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  using namespace twinpu::ascend;
  by_count<op::Neg, T, 0, kHalfAndFloat | kSignedTypes>(count, strided(dst), strided(src));
}

}  // namespace AscendC
