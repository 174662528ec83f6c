#pragma once

// Instructions on matrices that are stored in tiles.

#include "twinpu/isa/element.h"
#include "twinpu/isa/instructions/folding.h"

namespace twinpu::isa {

// A matrix in tiles of kRows rows of `width` bytes. Either a tile has no gaps, or the rows of a
// column of tiles are evenly spaced. A plain matrix is one such column.
struct Tiles {
  static constexpr uint32_t kRows = 16;
  static constexpr uint32_t kWhole = 1U << 31;  // the width of a plain matrix

  Pointer start;
  Type type{};
  uint32_t width = 1;  // a power of two
  int64_t pitch = 0;   // from one row of a tile to the next
  int64_t down = 0;    // from a tile to the one below it
  int64_t across = 0;  // and to the one on its right

  static Tiles plain(Pointer start, Type type, int64_t pitch) {
    return {start, type, kWhole, pitch, kRows * pitch, 0};
  }

  [[nodiscard]] bool in_memory() const { return start.space != Space::kRegister; }
  [[nodiscard]] bool is_evenly_spaced() const { return down == kRows * pitch; }
  [[nodiscard]] int64_t offset(uint32_t row, uint32_t byte) const {
    return (row / kRows * down) + (row % kRows * pitch) +
           ((byte >> __builtin_ctz(width)) * across) + (byte & (width - 1));
  }
  [[nodiscard]] char* at(uint32_t row, uint32_t byte) const { return start.at(offset(row, byte)); }
};

// Copies a matrix of `rows` by `columns` into other tiles, or its transpose. Counts of 4-bit
// elements are even.
struct Retile {
  Tiles to;
  Tiles from;
  uint32_t rows = 0;
  uint32_t columns = 0;
  bool transposes = false;
};

// A Retile of float or int32 sums that scales them and rounds them to the type of `to`.
struct Rescale {
  // The fields of a factor. The last three are for results that are bytes: a scaled sum is rounded,
  // saturated to 9 bits, offset, and saturated to a signed or an unsigned byte.
  static constexpr uint32_t kScaleBits = 0xFFFFE000;  // of a float
  static constexpr int kShift = 32;   // 4 bits: one less than the shift of an integer sum to int16
  static constexpr int kShifts = 36;  // whether it is shifted
  static constexpr int kOffset = 37;  // 9 bits, signed
  static constexpr int kSigned = 46;
  static constexpr uint64_t kOne = 0x3F800000;

  Retile move;
  Operand factors{{}, 0, 0, kOne};  // 64 bits for each column, or one for all
  bool may_shift = false;
  bool rectifies = false;  // negative sums are multiplied by `slope` instead
  float slope = 0;
  bool by_low_bits = false;  // how HiFloat8 is rounded; all else is to nearest
  Overflow overflow{};
  OpId op = kOpId<op::Move>;  // any other updates `to` atomically

  [[nodiscard]] bool is_atomic() const { return op != kOpId<op::Move>; }
};

// Makes a row of each position of a window, and copies a block of that matrix or its transpose.
// The image is in planes of `plane_channels`, of which the last may have fewer. A row goes through
// the planes, in each through the taps, and in each through the channels.
struct Unfold {
  Tiles to;
  Pointer from;
  Window window;  // its height and width include the margins
  uint32_t plane_channels = 0;
  uint32_t left = 0;  // the margins, which hold `padding`, as does all below the image
  uint32_t right = 0;
  uint32_t top = 0;
  uint32_t bottom = 0;
  uint32_t padding = 0;  // four bytes of elements
  uint32_t first_row = 0;
  uint32_t rows = 0;
  uint32_t first_column = 0;
  uint32_t columns = 0;
  bool transposes = false;
  // If `ring` is set, `from` has that many bytes, and the image starts `lead` bytes in and wraps.
  uint32_t ring = 0;
  uint32_t lead = 0;
};

// to = addend + left x the transpose of right. Integers are summed exactly and saturate, and
// floating types are summed in float.
struct Multiply {
  static constexpr uint32_t kScaled = 32;  // neighbours in a row that share a scale

  enum class Addend : uint8_t { kNone, kResult, kBias };

  Tiles to;
  Tiles left;
  Tiles right;
  uint32_t rows = 0;
  uint32_t columns = 0;
  uint32_t depth = 0;
  Addend addend{};
  Pointer bias;       // a row of the result's type
  Tiles left_scales;  // optional, both or neither
  Tiles right_scales;
  // If set, `right` has only two of every four int8 neighbours, and this has two bits for each: the
  // place of the first among the four, and one less than that of the second.
  Tiles right_places;
  // If set, floats are first rounded to nearest at this bit, with ties to even or toward zero.
  uint8_t lowest_bit = 0;
  bool ties_inward = false;
  bool saturates = false;  // infinity to the largest number, and NaN to 0

  [[nodiscard]] uint32_t right_depth() const {
    return right_places.in_memory() ? (depth + 3) / 4 * 2 : depth;
  }
  [[nodiscard]] uint32_t scale_count() const { return (depth + kScaled - 1) / kScaled; }
  [[nodiscard]] uint32_t place_bytes() const { return (right_depth() + 3) / 4; }
};

using MatrixInstructions = List<Retile, Rescale, Unfold, Multiply>;

}  // namespace twinpu::isa
