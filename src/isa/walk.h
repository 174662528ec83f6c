#pragma once

// Steps through the runs and rows of an instruction's operands.

#include "twinpu/isa/footprint.h"

namespace twinpu::isa {

class Cursor {
 public:
  explicit Cursor(const Region& region) : region_(region) {}

  char* next() {
    char* const run =
        region_.start.at((outer_ * region_.outer.stride) + (inner_ * region_.inner.stride));
    if (static_cast<std::uint64_t>(++inner_) == region_.inner.count) {
      inner_ = 0;
      ++outer_;
    }
    return run;
  }

 private:
  const Region& region_;
  std::int64_t inner_ = 0;
  std::int64_t outer_ = 0;
};

inline char* nth_run(const Region& region, std::uint64_t index) {
  return region.start.at(
      (static_cast<std::int64_t>(index / region.inner.count) * region.outer.stride) +
      (static_cast<std::int64_t>(index % region.inner.count) * region.inner.stride));
}

// One row of an instruction: where it starts within an operand, and its length.
struct Row {
  std::int64_t outer;
  std::int64_t inner;
  std::int64_t first;
  std::uint64_t count;

  [[nodiscard]] char* in(const Operand& operand, Type type) const {
    return operand.start.at((outer * operand.outer_stride) + (inner * operand.inner_stride) +
                            (first * bits_of(type) / 8));
  }
};

// From the start of the first row to the end of the last. No stride may be negative.
inline std::uint64_t reach_of(const Operand& operand, Type type, const Shape& shape) {
  return ((shape.outer - 1) * operand.outer_stride) + ((shape.inner - 1) * operand.inner_stride) +
         (shape.count * size_of(type));
}

template <class Visitor>
void for_each_row(const Shape& shape, const Visitor& visitor) {
  for (std::uint64_t outer = 0; outer < shape.outer; ++outer) {
    for_each_piece(shape, [&](const Piece& piece) {
      for (std::uint64_t row = piece.row; row < piece.row + piece.rows; ++row) {
        visitor(Row{static_cast<std::int64_t>(outer), static_cast<std::int64_t>(row),
                    static_cast<std::int64_t>(piece.first), piece.count});
      }
    });
  }
}

// Of an unsigned integer of 1, 2 or 4 bytes.
TWINPU_INLINE std::uint32_t nth_number(const Pointer& list, std::uint32_t bytes,
                                       std::uint64_t index) {
  const char* const at = list.at() + (index * bytes);
  return bytes == 4   ? load<std::uint32_t>(at)
         : bytes == 2 ? load<std::uint16_t>(at)
                      : load<std::uint8_t>(at);
}

// The bits that make a number other than zero: all but a floating one's sign. No truth has 64.
inline std::uint32_t magnitude_bits(Type type) {
  return UINT32_MAX >> (32 - (8 * size_of(type)) + (type >= Type::kHalf ? 1 : 0));
}

TWINPU_INLINE bool is_true(const Truths& truths, std::uint64_t index) {
  if (truths.are_bits()) return (nth_number(truths.start, 1, index / 8) >> (index % 8) & 1U) != 0;
  return (nth_number(truths.start, size_of(truths.type), index) & magnitude_bits(truths.type)) != 0;
}

struct Pick {
  std::uint64_t number = 0;
  std::uint64_t index = 0;

  // Not for packed places.
  [[nodiscard]] char* in(const Places& places) const {
    return places.start.at() +
           ((places.placing == Placing::kIndexed ? index : number) * places.stride);
  }
};

// Visits the picked ones of elements [first, end).
template <class Visitor>
TWINPU_INLINE void for_each_pick(Picks picks, std::uint64_t first, std::uint64_t end,
                                 Visitor visitor) {
  for (std::uint64_t number = first; number < end; ++number) {
    if (picks.mask.in_memory() && !is_true(picks.mask, number)) continue;
    const std::uint32_t index =
        picks.has_indices() ? nth_number(picks.indices, picks.index_bytes, number) : 0;
    if (picks.limit == 0 || index < picks.limit) visitor(Pick{number, index});
  }
}

}  // namespace twinpu::isa
