#pragma once

// ComparisonOfs into bits, and choices by them.

#include "twinpu_ascend/fill.h"

namespace AscendC {

enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace twinpu::ascend {

constexpr TypeSet kComparable = kAllTypes | kTypes<double>;

template <class T, class Work>
OpId comparison(AscendC::CMPMODE mode) {
  constexpr OpId kByMode[] = {kOpId<op::Less>,      kOpId<op::Greater>,      kOpId<op::Equal>,
                              kOpId<op::LessEqual>, kOpId<op::GreaterEqual>, kOpId<op::NotEqual>};
  if constexpr (kIs3510 && __is_same(T, double))
    twinpu_reject("of double is not supported by twinpu");
  require<T, kHalfAndFloat | kTypes<int32_t>, kComparable & ~kOnlyCounted<Work>>();
  check_range("cmpMode", static_cast<int>(mode), 0, 5);
  if (!kIs3510 && __is_integral(T) && mode != AscendC::CMPMODE::EQ)
    twinpu_fault("can compare integers only with CMPMODE::EQ on " TWINPU_CHIP_NAME);
  return kByMode[static_cast<int>(mode)];
}

// The blocks of the shape that have an active element, with a bit in `to` for each of theirs.
inline void compare_blocks(OpId how, Type type, Shape shape, Pointer to, const Operand& a,
                           const Operand& b) {
  const uint64_t per_block = shape.count;
  const uint64_t lanes = shape.count * shape.inner;
  shape = join_rows(shape, Side{a, size_of(type)}, Side{b, size_of(type)});
  for (uint64_t repeat = 0; repeat < shape.outer; ++repeat) {
    const auto compare = [&](uint64_t first, uint64_t count) {
      const auto from = [&](Operand operand) {
        operand = after(operand, repeat);
        if (operand.in_memory())
          operand.start =
              operand.start + static_cast<int64_t>(first / per_block * operand.inner_stride);
        return operand;
      };
      issue_vector(a.in_memory() ? a.start : b.start,
                   Compare{how,
                           type,
                           count,
                           to + static_cast<int64_t>(((repeat * lanes) + first) / 8),
                           {from(a), from(b)}});
      to.alignment = 1;
    };
    if (shape.inner == 1 && !shape.masked) {
      compare(0, shape.count);
      continue;
    }
    for (uint64_t first = 0; first < lanes; first += per_block) {
      if (!shape.masked ||
          ((shape.mask[first / 64] >> (first % 64)) & ((1ULL << per_block) - 1)) != 0)
        compare(first, per_block);
    }
  }
}

template <class T>
void compare(AscendC::CMPMODE mode, const Counted& work, Pointer to, const Operand& a,
             const Operand& b) {
  const OpId how = comparison<T, Counted>(mode);
  if (work.count * sizeof(T) % kRepeat != 0)
    twinpu_stop(Kind::kMisaligned, "is given a count of %u, whose bytes are not a multiple of %u",
                static_cast<unsigned>(work.count), kRepeat);
  issue_vector(to, Compare{how, type_of<T>(), work.count, to, {a, b}});
}

// dav-2201 pays no heed to the mask here. On dav-3510 the elements outside it give 0.
template <class T>
void compare(AscendC::CMPMODE mode, const Repeated& work, Pointer to, const Operand& a,
             const Operand& b) {
  const OpId how = comparison<T, Repeated>(mode);
  if constexpr (!kIs3510) {
    compare_blocks(how, type_of<T>(), repeats_of(sizeof(T), work.repeats, ~0ULL, ~0ULL), to, a, b);
  } else {
    constexpr uint32_t kWordsOfBits = kRepeat / sizeof(T) / 64;
    for_each_part(work, sizeof(T), [&](const Shape& shape, uint64_t done) {
      const Pointer bits =
          Pointer{to.address, to.space, done == 0 ? to.alignment : uint16_t{1}, to.buffer} +
          static_cast<int64_t>(done * kWordsOfBits * 8);
      compare_blocks(how, type_of<T>(), shape, bits, after(a, done), after(b, done));
      for (int64_t word = 0; shape.masked && word < kWordsOfBits; ++word) {
        const Operand words{{bits.at(8 * word), bits.space, 1, bits.buffer}, 0, kWordsOfBits * 8};
        // Byte by byte, so that the bytes of blocks that were left out count as set afterwards.
        for (int64_t byte = 0; byte < 8; ++byte) {
          const Operand bytes{words.start + byte, 0, words.outer_stride};
          const auto kept = static_cast<uint8_t>(shape.mask[word] >> (8 * byte));
          if (kept != 0xFF)
            issue_vector(to, Map{kOpId<op::BitAnd>,
                                 Type::kUint8,
                                 false,
                                 {1, 1, shape.outer},
                                 bytes,
                                 {bytes, immediate(kept)}});
        }
      }
    });
  }
}

// One repeat, into the comparison register, whose bits outside the mask stay.
template <class T>
void compare_into_register(AscendC::CMPMODE mode, const Repeated& work, const Operand& a,
                           const Operand& b) {
  require<T, kHalfAndFloat, kHalfAndFloat>();
  for_each_part(work, sizeof(T), [&](Shape shape, uint64_t done) {
    if (done > 0 || shape.outer == 0) return;
    shape.outer = 1;
    uint64_t bits[2] = {};
    compare_blocks(comparison<T, Repeated>(mode), type_of<T>(), shape, {bits}, a, b);
    await_registers();
    for (int word = 0; word < 2; ++word) {
      uint64_t& kept = vector_registers().compared[word];
      kept = (kept & ~shape.mask[word]) | (bits[word] & shape.mask[word]);
    }
  });
}

inline Region comparison_register() {
  return {{vector_registers().compared}, sizeof VectorRegisters::compared};
}
inline void get_compared(Pointer to) {
  issue_vector(to, Copy{{to, comparison_register().bytes}, comparison_register()});
}
inline void set_compared(Pointer from) {
  issue_vector(from, Copy{comparison_register(), {from, comparison_register().bytes}});
}

// `reuses`: every repeat takes the first one's bits.
template <class T, class Work>
void blend(const Work& work, Pointer bits, bool reuses, const Operand& dst, const Operand& a,
           const Operand& b) {
  constexpr uint64_t kLanes = kRepeat / sizeof(T);
  require<T, kHalfAndFloat, (kAllTypes | kComplexTypes) & ~kOnlyCounted<Work>>();
  const auto choose = [&](Shape shape, uint64_t done) {
    const Side sides[] = {{dst, sizeof(T)}, {a, sizeof(T)}, {b, sizeof(T)}};
    check_block_stride(shape, dst);
    if (!reuses) shape = join_rows(shape, sides[0], sides[1], sides[2]);
    if (done > 0) bits.alignment = 1;
    const Operand to = after(dst, done);
    const Operand from[] = {after(a, done), after(b, done)};
    issue_vector(dst.start, Blend{unsigned_of(sizeof(T)),
                                  shape,
                                  to,
                                  {from[0], from[1]},
                                  after({bits, 0, reuses ? 0 : kLanes / 8}, done)});
    for (const Operand& source : from) {
      if (source.in_memory()) check_overlap(shape, {to, sizeof(T)}, {source, sizeof(T)});
    }
  };
  if constexpr (__is_same(Work, Counted)) {
    if (reuses) {
      choose({kLanes, 1, work.count / kLanes}, 0);
      return choose({work.count % kLanes}, work.count / kLanes);
    }
  }
  for_each_part(work, sizeof(T), choose);
}

// A Select of two tensors, or of one and a scalar.
template <class T, class Named, int kScalarIndex, class Work, class A, class B>
void select_by(AscendC::SELMODE mode, const Work& work, const Pointer& bits, const Operand& dst,
               const A& a, const B& b, const AscendC::BinaryRepeatParams& p) {
  using AscendC::SELMODE;
  check_range("selMode", static_cast<int>(mode), 0, 2);
  if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
    if constexpr (kIs3510 || !kIsTensor<B>) {
      using Sources = WithScalar<T, Named, kScalarIndex, A, B>;
      const Sources sources(a, b, Sources::kScalarIsFirst ? p.src1BlkStride : p.src0BlkStride,
                            Sources::kScalarIsFirst ? p.src1RepStride : p.src0RepStride);
      return blend<T>(work, bits, false, dst, sources.first, sources.second);
    }
  } else if constexpr (kIsTensor<A> && kIsTensor<B>) {
    return blend<T>(work, bits, mode == SELMODE::VSEL_CMPMASK_SPR, dst,
                    strided(a, p.src0BlkStride, p.src0RepStride),
                    strided(b, p.src1BlkStride, p.src1RepStride));
  }
  twinpu_fault(
      "is given a selMode that does not fit its sources\nuse VSEL_TENSOR_SCALAR_MODE for a scalar, "
      "and only then");
}

template <class T>
struct ComparisonOf {
  using IsExpression = void;

  template <class U>
  void assign_to(const AscendC::LocalTensor<U>& dst) const {
    compare<AscendC::PrimT<T>>(mode, counted(a.GetSize()), pointer(dst), strided(a), strided(b));
  }

  AscendC::LocalTensor<T> a, b;
  AscendC::CMPMODE mode;
};

template <class A, class B>
using ElementOf = typename Choose<kIsTensor<A>, A, B>::PrimType;

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Comparing and choosing")
TWINPU_API(Compare Compares CompareScalar, "V", kHalfAndFloat | kTypes<int32_t>, kAllTypes)
TWINPU_LIST_MISSING(Compare Compares, "`double` elements")
template <class T, class U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE cmpMode, uint32_t count) {
  using namespace twinpu::ascend;
  compare<PrimT<T>>(cmpMode, counted(count), pointer(dst), strided(src0), strided(src1));
}

template <class T, class U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE cmpMode, twinpu::ascend::Mask mask, uint8_t repeatTime,
             const BinaryRepeatParams& p) {
  using namespace twinpu::ascend;
  compare<PrimT<T>>(cmpMode, repeated<isSetMask>(mask, repeatTime), pointer(dst),
                    strided(src0, p.src0BlkStride, p.src0RepStride),
                    strided(src1, p.src1BlkStride, p.src1RepStride));
}

template <class T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
             twinpu::ascend::Mask mask, const BinaryRepeatParams& p) {
  using namespace twinpu::ascend;
  compare_into_register<PrimT<T>>(cmpMode, repeated<isSetMask>(mask, 1),
                                  strided(src0, p.src0BlkStride), strided(src1, p.src1BlkStride));
}

#define TWINPU_COMPARES(name)                                                                  \
  template <class T0 = BinaryDefaultType, class T1 = BinaryDefaultType, bool isSetMask = true, \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B>     \
  void name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE cmpMode,          \
            uint32_t count) {                                                                  \
    using namespace twinpu::ascend;                                                            \
    const WithScalar<ElementOf<A, B>, T0, config.scalarTensorIndex, A, B> sources(src0, src1); \
    compare<ElementOf<A, B>>(cmpMode, counted(count), pointer(dst), sources.first,             \
                             sources.second);                                                  \
  }                                                                                            \
  template <class T0 = BinaryDefaultType, class T1 = BinaryDefaultType, bool isSetMask = true, \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B>     \
  void name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE cmpMode,          \
            twinpu::ascend::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& p) {       \
    using namespace twinpu::ascend;                                                            \
    const WithScalar<ElementOf<A, B>, T0, config.scalarTensorIndex, A, B> sources(             \
        src0, src1, p.srcBlkStride, p.srcRepStride);                                           \
    compare<ElementOf<A, B>>(cmpMode, repeated<isSetMask>(mask, repeatTime), pointer(dst),     \
                             sources.first, sources.second);                                   \
  }
TWINPU_COMPARES(Compares)
TWINPU_COMPARES(CompareScalar)

#define TWINPU_COMPARISON(symbol, mode)                                      \
  template <class T>                                                         \
  twinpu::ascend::ComparisonOf<T> operator symbol(const LocalTensor<T>& a,   \
                                                  const LocalTensor<T>& b) { \
    return {a, b, CMPMODE::mode};                                            \
  }
TWINPU_COMPARISON(<, LT)
TWINPU_COMPARISON(>, GT)
TWINPU_COMPARISON(==, EQ)
TWINPU_COMPARISON(<=, LE)
TWINPU_COMPARISON(>=, GE)
TWINPU_COMPARISON(!=, NE)

TWINPU_API(GetCmpMask SetCmpMask, "V", kYes, kYes)
template <class T>
void GetCmpMask(const LocalTensor<T>& dst) {
  twinpu::ascend::get_compared(twinpu::ascend::pointer(dst, 16));
}

template <class T>
void SetCmpMask(const LocalTensor<T>& src) {
  twinpu::ascend::set_compared(twinpu::ascend::pointer(src, 16));
}

TWINPU_API(Select, "V", kHalfAndFloat, kAllTypes | kComplexTypes)
template <class T0 = BinaryDefaultType, class T1 = BinaryDefaultType,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class U, class A, class B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0, const B& src1,
            SELMODE selMode, uint32_t count) {
  using namespace twinpu::ascend;
  select_by<PrimT<T>, T0, config.scalarTensorIndex>(selMode, counted(count), pointer(selMask),
                                                    strided(dst), src0, src1, {});
}

template <class T0 = BinaryDefaultType, class T1 = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class U, class A, class B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0, const B& src1,
            SELMODE selMode, twinpu::ascend::Mask mask, uint8_t repeatTime,
            const BinaryRepeatParams& p) {
  using namespace twinpu::ascend;
  select_by<PrimT<T>, T0, config.scalarTensorIndex>(
      selMode, repeated(mask, repeatTime), pointer(selMask),
      strided(dst, p.dstBlkStride, p.dstRepStride), src0, src1, p);
}

// The comparison register has the scalar.
template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            uint8_t repeatTime, const BinaryRepeatParams& p) {
  using namespace twinpu::ascend;
  await_registers();
  blend<PrimT<T>>(Repeated{repeatTime}, pointer(selMask), false,
                  strided(dst, p.dstBlkStride, p.dstRepStride),
                  strided(src0, p.src0BlkStride, p.src0RepStride),
                  immediate(load<PrimT<T>>(vector_registers().compared)));
}

// It has the bits, or their address. A 32-bit address is told by its low bits.
template <class T, SELMODE selMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            uint8_t repeatTime, const BinaryRepeatParams& p) {
  using namespace twinpu::ascend;
  require<selMode != SELMODE::VSEL_TENSOR_SCALAR_MODE>();
  Pointer bits = comparison_register().start;
  if constexpr (selMode == SELMODE::VSEL_TENSOR_TENSOR_MODE) {
    await_registers();
    const auto distance = static_cast<int32_t>(vector_registers().compared[0] - dst.GetPhyAddr());
    bits = pointer(dst.twinpu_view().address + distance);
  }
  blend<PrimT<T>>(Repeated{repeatTime}, bits, selMode == SELMODE::VSEL_CMPMASK_SPR,
                  strided(dst, p.dstBlkStride, p.dstRepStride),
                  strided(src0, p.src0BlkStride, p.src0RepStride),
                  strided(src1, p.src1BlkStride, p.src1RepStride));
}

#undef TWINPU_COMPARES
#undef TWINPU_COMPARISON

}  // namespace AscendC
