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

using LanewiseInstructions = List<Map, Compare, Convert>;

}  // namespace twinpu::isa
