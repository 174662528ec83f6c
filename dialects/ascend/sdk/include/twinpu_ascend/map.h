#pragma once

// What every elementwise operation on the UB goes through, in both APIs.

#include "twinpu_ascend/overlap.h"

namespace twinpu::ascend {

template <class Op, class... Among>
constexpr bool kIsOneOf = (__is_same(Op, Among) || ...);

// What the CTRL register makes of an operation.
template <class Op, class T>
OpId op_in_mode() {
  if constexpr (kIs3510 && __is_integral(T) && sizeof(T) <= 4 &&
                kIsOneOf<Op, op::Add, op::Sub, op::Mul>) {
    if (control().get(Control::kIntegersSaturate) == 0) return kOpId<Op>;
    if (__is_same(Op, op::Mul))
      twinpu_stop(Kind::kUnsupported, "of integers with CTRL[53] set is not supported by twinpu");
    return __is_same(Op, op::Add) ? kOpId<op::AddSaturating> : kOpId<op::SubSaturating>;
  }
  return kOpId<Op>;
}

struct Habits {
  bool accumulates;  // it may build up a result in its second source, repeat after repeat
  bool reads_dst;
  bool overflows;
};

inline void issue_map(Map map, Habits habits) {
  const uint32_t size = size_of(map.type);
  const auto source = [&](int i) { return Side{map.from[i], size_of(map.from_type(i))}; };
  check_block_stride(map.shape, map.to);
  map.shape = join_rows(map.shape, Side{map.to, size}, source(0), source(1), source(2));
  // The bounds come first: an operand that runs into the next buffer overlaps it too.
  issue_vector(map.to.start, map);
  for (int i = 0; i < 3; ++i) {
    const Operand& from = map.from[i];
    if (!from.in_memory() || (habits.reads_dst && from.start.address == map.to.start.address))
      continue;
    if (habits.accumulates && i == 1 && map.shape.outer > 1 &&
        (map.to.outer_stride == 0 || from.outer_stride == 0))
      continue;
    check_overlap(map.shape, {map.to, size}, source(i),
                  habits.accumulates && i == 0 && map.from[1].in_memory());
  }
  if (!habits.overflows || control().get(Control::kFloatsOverflow) != 0) return;
  after_last_step();
  issue_vector(
      map.to.start,
      Map{kOpId<op::Finite>, map.type, false, map.shape, map.to, {map.to, immediate(half{65504})}});
}

// A repeat of floats has only four blocks of halves.
inline Operand as_halves(Operand operand) {
  if (operand.inner_stride != kBlock)
    twinpu_stop(Kind::kUnsupported,
                "from half to float with a block stride other than 1 is not supported by twinpu");
  operand.inner_stride /= 2;
  return operand;
}

// The sets are T's on the two chips. kHalves is Map::halves.
template <class Op, class T, TypeSet kOn2201, TypeSet kOn3510, uint8_t kHalves = 0, class Work>
void map(const Work& work, const Operand& dst, const Operand& a, const Operand& b = {},
         const Operand& c = {}) {
  constexpr TypeSet kOnChip = on_chips(kOn2201, kOn3510) & ~kOnlyCounted<Work>;
  constexpr bool kByParts = contains<T>(kComplexTypes) && kIsOneOf<Op, op::Add, op::Sub>;
  require<contains<T>(kOnChip)>();
  if constexpr (contains<T>(kOnChip & ~Op::kLegalTypes) && !Op::kOnBits && !kByParts)
    twinpu_reject("of this type is not supported by twinpu");
  if constexpr (kByParts) {
    if (!a.in_memory() || !b.in_memory())
      twinpu_stop(Kind::kUnsupported, "of a complex scalar is not supported by twinpu");
    map<Op, decltype(T::real), 0, kFloatTypes>(Counted{2 * work.count}, dst, a, b);
  } else {
    constexpr Habits kHabits{
        contains<T>(kHalfAndFloat | kTypes<int32_t>) &&
            kIsOneOf<Op, op::Add, op::Sub, op::Mul, op::Max, op::Min, op::AddRelu, op::SubRelu>,
        Op::kArity == 3, __is_same(T, half) && !Op::kOnBits};
    const auto source = [](const Operand& operand, int index, uint64_t done) {
      return (kHalves >> index & 1) != 0 ? as_halves(after(operand, done)) : after(operand, done);
    };
    if (!does_vector_work()) return;
    for_each_part(work, sizeof(T), [&](const Shape& shape, uint64_t done) {
      Map whole{op_in_mode<Op, T>(),
                Op::kOnBits ? unsigned_of(sizeof(T)) : type_of<T>(),
                false,
                shape,
                after(dst, done),
                {source(a, 0, done), source(b, 1, done), source(c, 2, done)}};
      whole.halves = kHalves;
      issue_map(whole, kHabits);
    });
  }
}

template <class T>
using ShiftLeftOf = Choose<contains<T>(kSignedTypes), op::ShiftLeftKeepingSign, op::ShiftLeft>;

template <class T>
Operand shift_by(int64_t distance) {
  constexpr int64_t kWidth = 8 * sizeof(T);
  check_range("the shift", distance, 0, kIs3510 ? INT64_MAX : kWidth);
  return immediate(static_cast<T>(distance > kWidth ? kWidth + 1 : distance));
}

using MultiplyAdd = op::Fused<op::Mul, op::Add>;

// dst = a * b + dst, where a and b may be halves if dst is float.
template <class T, class From, TypeSet kOn3510, class Work, class B>
void accumulate(const Work& work, const Operand& dst, const Operand& a, const B& b) {
  constexpr bool kWidens = __is_same(T, float) && __is_same(From, half);
  require<kWidens || __is_same(T, From)>();
  if constexpr (__is_same(B, Operand)) {
    map<MultiplyAdd, T, kHalfAndFloat, kOn3510, kWidens ? 0b11 : 0>(work, dst, a, b, dst);
  } else {
    map<MultiplyAdd, T, kHalfAndFloat, kOn3510, kWidens ? 0b1 : 0>(
        work, dst, a, immediate(static_cast<T>(b)), dst);
  }
}

constexpr TypeSet kArithmetic = kHalfAndFloat | kTypes<int16_t, int32_t>;
constexpr TypeSet kShorts = kTypes<int16_t, uint16_t>;
constexpr TypeSet kInts = kTypes<int32_t, uint32_t>;
constexpr TypeSet kWords = kAllTypes & ~(kBytes | kLongs);  // of 16 and 32 bits

}  // namespace twinpu::ascend
