#pragma once

// How the operands of one vector operation may share memory. By the manual they coincide or lie
// apart within a repeat, and no repeat reads what an earlier one wrote.

#include "twinpu_ascend/repeat.h"

namespace twinpu::ascend {

// Goes through the work a block of the wider type at a time, as the chip does.
__attribute__((noinline)) inline bool reads_own_result(const Shape& shape, Side to, Side from) {
  constexpr uint64_t kUnit = 8;  // a block, cast to a type of a quarter of the width
  constexpr uint64_t kUnits = 256 * 1024 / kUnit;
  const uint64_t reach = to.extent(shape) / kUnit;
  if (reach >= kUnits) return false;
  uint64_t written[kUnits / 64];
  __builtin_memset(written, 0, ((reach / 64) + 1) * sizeof written[0]);

  const int64_t lead = to.operand.start.at() - from.operand.start.at();
  const uint64_t step =
      kBlock / (to.element_bytes > from.element_bytes ? to.element_bytes : from.element_bytes);
  for (uint64_t repeat = 0; repeat < shape.outer; ++repeat) {
    for (uint64_t row = 0; row < shape.inner; ++row) {
      for (uint64_t first = 0; first < shape.count; first += step) {
        const uint64_t lane = (row * shape.count) + first;
        if (shape.masked && ((shape.mask[lane / 64] >> (lane % 64)) & ((1ULL << step) - 1)) == 0)
          continue;
        const auto offset = [&](Side side) {
          return (repeat * side.operand.outer_stride) + (row * side.operand.inner_stride) +
                 (first * side.element_bytes);
        };
        // The units of one step are aligned, so they lie in one word.
        const auto bits = [&](Side side, uint64_t unit) {
          return ((1ULL << (step * side.element_bytes / kUnit)) - 1) << (unit % 64);
        };
        const uint64_t read = (offset(from) - lead) / kUnit;
        if (read <= reach && (written[read / 64] & bits(from, read)) != 0) return true;
        const uint64_t write = offset(to) / kUnit;
        written[write / 64] |= bits(to, write);
      }
    }
  }
  return false;
}

inline void check_overlap(const Shape& shape, Side to, Side from, bool can_swap = false) {
  const Pass pass{to.operand.start.address, to.extent(shape), from.operand.start.address,
                  from.extent(shape)};
  if (!pass.overlaps() || shape.outer == 0) return;
  const bool is_one_row = shape.outer == 1 && shape.inner == 1;
  const bool same_width = to.element_bytes == from.element_bytes;
  const int64_t pitch = to.operand.outer_stride;
  if (same_width && pass.lead() == 0 && from.operand.outer_stride == pitch &&
      from.operand.inner_stride == to.operand.inner_stride &&
      static_cast<uint64_t>(pitch) >= to.extent({shape.count, shape.inner}))
    return;
  if (is_one_row && !shape.masked ? pass.overtakes() : reads_own_result(shape, to, from)) {
    return twinpu_error(Kind::kOverlap, "writes over part of a source before it has read it\n%s",
                        can_swap && pitch == 0 && shape.outer > 1
                            ? "pass the accumulator as src1, the only source that may carry a "
                              "result between repeats"
                            : "give dst a buffer of its own");
  }
  // Nothing is read after it is written, so this gives the right result on any likely chip.
  if (same_width && is_one_row && !shape.masked && pass.lead() < 0 && -pass.lead() < kRepeat) {
    twinpu_warn(Kind::kOverlap,
                "is given a dst that overlaps only part of a source within one repeat, which the "
                "manual does not allow\ngive dst a buffer of its own");
  }
}

}  // namespace twinpu::ascend
