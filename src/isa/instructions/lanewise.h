#pragma once

// Instructions that compute each element on its own.

#include "twinpu/isa/element.h"
#include "twinpu/isa/operand.h"

namespace twinpu::isa {

struct Range {
  float least = 0;
  float most = 0;
  bool whole = false;  // has only the integers between those

  [[nodiscard]] bool is_set() const { return least < most; }
};

struct Map {
  OpId op{};
  Type type{};
  bool finite = false;  // the chip saturates where IEEE 754 gives infinity or NaN
  Shape shape;
  Operand to;
  Operand from[3];
  bool undefined = false;    // the chip leaves arbitrary bytes there, so they count as unset
  Range range;               // of from[0], where an approximate function holds its accuracy
  bool approximate = false;  // the chip is less accurate than the operation
  uint8_t halves = 0;        // a bit for each source that is of Half, while the rest are of float

  [[nodiscard]] Type from_type(int index) const {
    return (halves >> index & 1) != 0 ? Type::kHalf : type;
  }

  [[nodiscard]] Type to_type() const {
    return op == kOpId<op::MulWide> ? static_cast<Type>(static_cast<int>(type) + 2) : type;
  }
};

// Sets bit i of `to`, counting from the lowest of each byte, where the operation gives a non-zero.
struct Compare {
  OpId op{};
  Type type{};
  uint64_t count = 0;  // a multiple of 8
  Pointer to;
  Operand from[2];
};

// to = round(from * factor * 2^exponent). Rows and masks of a packed type keep its pairs together.
struct Convert {
  Type to_type{};
  Type from_type{};
  Rounding rounding{};
  bool finite = false;
  int32_t exponent = 0;
  Shape shape;
  Operand to;
  Operand from;
  bool nan_saturates = false;  // to an integer, by its sign; otherwise NaN gives 0
  Operand noise;  // int32. If in memory, floats with no exponent are rounded by round_by_noise()
  Overflow overflow{};  // any but kUsual overrides nan_saturates
  float factor = 1;
  Operand with;  // if in memory, `combine` is first applied to `from` and this
  OpId combine{};
  bool rectifies = false;  // op::Relu is applied last
};

// Each element is from[0]'s where its bit is set, and from[1]'s elsewhere. The elements of an outer
// step take their bits row by row, the lowest of each byte first.
struct Blend {
  Type type{};
  Shape shape;
  Operand to;
  Operand from[2];
  Operand bits;  // it may point to a register

  [[nodiscard]] uint64_t bytes_of_bits() const {
    const uint64_t lanes = !shape.masked        ? shape.count * shape.inner
                           : shape.mask[1] != 0 ? 128 - __builtin_clzll(shape.mask[1])
                           : shape.mask[0] != 0 ? 64 - __builtin_clzll(shape.mask[0])
                                                : 0;
    return (lanes + 7) / 8;
  }
};

using LanewiseInstructions = List<Map, Compare, Convert, Blend>;

}  // namespace twinpu::isa
