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

// One row of an instruction: where it starts within an operand, and its length.
struct Row {
  std::int64_t outer;
  std::int64_t inner;
  std::int64_t first;
  std::uint64_t count;

  [[nodiscard]] char* in(const Operand& operand, Type type) const {
    return operand.start.at((outer * operand.outer_stride) + (inner * operand.inner_stride) +
                            (first * size_of(type)));
  }
};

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

}  // namespace twinpu::isa
