// Moves of matrices between tilings, with scaling or unfolding on the way.

#include <cstring>
#include <vector>

#include "fold_lanes.h"
#include "matrix.h"
#include "moving.h"
#include "twinpu/isa/convert.h"
#include "twinpu/isa/tiles.h"

namespace twinpu::backend::simd {
namespace {

using isa::for_each_cut;
using isa::Rescale;
using isa::Retile;
using isa::Tiles;

constexpr std::uint32_t kRows = Tiles::kRows;

// How many elements a row of a tile has.
std::uint32_t columns_of(const Tiles& tiles) {
  return std::min<std::uint64_t>(std::uint64_t{tiles.width} * 8 / bits_of(tiles.type),
                                 Tiles::kWhole);
}

// Band by band, so that the lines of a plain matrix are used up while they are in the cache.
void copy_tiles(Tiles to, Tiles from, std::uint32_t rows, std::uint32_t bytes) {
  for_each_cut(0, rows, kRows, kRows, [&](std::uint32_t row, std::uint32_t height) {
    for_each_cut(0, bytes, to.width, from.width, [&](std::uint32_t byte, std::uint32_t width) {
      char* const into = to.at(row, byte);
      const char* const source = from.at(row, byte);
      const auto copy_rows = [&](std::size_t size) __attribute__((always_inline)) {
        for (std::int64_t i = 0; i < height; ++i)
          std::memcpy(into + (i * to.pitch), source + (i * from.pitch), size);
      };
      if (width == 32) return copy_rows(32);
      if (width == 64) return copy_rows(64);
      copy_rows(width);
    });
  });
}

void transpose_nibbles(const Retile& retile) {
  for (std::uint32_t row = 0; row < retile.rows; row += 2) {
    for (std::uint32_t column = 0; column < retile.columns; column += 2) {
      const auto upper = isa::load<std::uint8_t>(retile.from.at(row, column / 2));
      const auto lower = isa::load<std::uint8_t>(retile.from.at(row + 1, column / 2));
      isa::store<std::uint8_t>(retile.to.at(column, row / 2), (upper & 15) | (lower << 4));
      isa::store<std::uint8_t>(retile.to.at(column + 1, row / 2), (upper >> 4) | (lower & 0xF0));
    }
  }
}

// In pieces that are plain matrices on both sides.
void transpose_tiles(const Retile& retile) {
  const Tiles& to = retile.to;
  const Tiles& from = retile.from;
  const std::uint32_t size = size_of(from.type);
  const auto piece = [size](const Tiles& tiles, std::uint32_t row, std::uint32_t height,
                            std::uint32_t column, std::uint32_t width) {
    return isa::Region{
        {tiles.at(row, column * size)}, std::uint64_t{width} * size, {height, tiles.pitch}};
  };
  for_each_cut(0, retile.rows, row_period(from), columns_of(to), [&](auto row, auto height) {
    for_each_cut(0, retile.columns, row_period(to), columns_of(from), [&](auto column, auto width) {
      // NOLINTNEXTLINE(readability-suspicious-call-argument): it is the transpose
      run(isa::Transpose{size, piece(to, column, width, row, height),
                         piece(from, row, height, column, width)});
    });
  });
}

// Has `make` fill a plain matrix, and transposes that into `to`.
template <class Make>
void make_transposed(const Tiles& to, std::uint32_t rows, std::uint32_t columns, const Make& make) {
  thread_local std::vector<char> storage;
  const std::uint64_t pitch = bytes_of(to.type, columns);
  storage.resize(rows * pitch);
  const Tiles plain = Tiles::plain({storage.data()}, to.type, static_cast<std::int64_t>(pitch));
  make(plain);
  run(Retile{to, plain, rows, columns, true});
}

constexpr int kGroup = 16;
using Reals = isa::Vec<float, kGroup>;
using Wholes = isa::Vec<std::int32_t, kGroup>;

TWINPU_INLINE Wholes clamped(Wholes value, Wholes least, Wholes most) {
  return __builtin_elementwise_min(__builtin_elementwise_max(value, least), most);
}

// The factors of a group of columns.
struct Factors {
  Reals scale;
  Wholes shift;  // 0 for none
  Wholes offset;
  Wholes least;  // of a byte
};

Factors factors_at(const Rescale& rescale, std::uint32_t column, std::uint32_t count) {
  using Fields = isa::Vec<std::uint64_t, kGroup>;
  const Fields fields =
      rescale.factors.in_memory()
          ? load_first<Fields>(rescale.factors.start.at(std::int64_t{column} * 8), count)
          : isa::splat<Fields>(rescale.factors.value);
  const auto field = [&](int first, int bits) {
    return isa::cast_lanes<std::int32_t>(fields >> first) & ((1 << bits) - 1);
  };
  return {
      __builtin_bit_cast(Reals, isa::cast_lanes<std::uint32_t>(fields) & Rescale::kScaleBits),
      rescale.may_shift ? field(Rescale::kShifts, 1) * (field(Rescale::kShift, 4) + 1) : Wholes{},
      (field(Rescale::kOffset, 9) ^ 256) - 256, field(Rescale::kSigned, 1) * -128};
}

template <class To>
TWINPU_INLINE auto rescaled(const Rescale& rescale, const Factors& factors, Wholes bits) {
  if constexpr (__is_same(To, std::int32_t)) {
    return rescale.rectifies ? __builtin_elementwise_max(bits, Wholes{}) : bits;
  } else {
    auto sums = __builtin_bit_cast(Reals, bits);
    if (is_integer(rescale.move.from.type)) {
      const Wholes shifted = clamped(bits >> factors.shift, INT16_MIN, INT16_MAX);
      sums = isa::cast_lanes<float>(isa::select(factors.shift != 0, shifted, bits));
    }
    Reals scaled = sums * factors.scale;
    if (rescale.rectifies)
      scaled = isa::select(sums < 0, rescale.slope == 0 ? Reals{} : sums * rescale.slope, scaled);
    if constexpr (__is_same(To, std::int8_t)) {
      const Wholes whole = isa::cast_lanes<std::int32_t>(
          isa::round_to<std::int16_t>(scaled, isa::Rounding::kNearestEven));
      return isa::cast_lanes<std::int8_t>(
          clamped(clamped(whole, -256, 255) + factors.offset, factors.least, factors.least + 255));
    } else {
      const bool by_low_bits = __is_same(To, isa::HiFloat8) && rescale.by_low_bits;
      return isa::round_to<To>(
          scaled, by_low_bits ? isa::Rounding::kByLowBits : isa::Rounding::kNearestEven,
          rescale.overflow);
    }
  }
}

template <class To>
void rescale_into(Tiles to, const Rescale& rescale) {
  const Tiles from = rescale.move.from;
  const std::uint32_t group = std::min<std::uint32_t>(kGroup, columns_of(to));
  for_each_cut(0, rescale.move.rows, kRows, kRows, [&](std::uint32_t top, std::uint32_t height) {
    for_each_cut(0, rescale.move.columns, group, columns_of(from), [&](auto column, auto count) {
      const Factors factors = factors_at(rescale, column, count);
      for (std::uint32_t row = top; row < top + height; ++row) {
        const char* const source = from.at(row, column * size_of(from.type));
        const Wholes sums = from.type == isa::Type::kInt16
                                ? isa::cast_lanes<std::int32_t>(
                                      load_first<isa::Vec<std::int16_t, kGroup>>(source, count))
                                : load_first<Wholes>(source, count);
        store_first(to.at(row, column * sizeof(To)), rescaled<To>(rescale, factors, sums), count);
      }
    });
  });
}

void unfold_into(Tiles to, const isa::Unfold& unfold) {
  const auto padding = isa::splat<isa::Vec<std::uint32_t, 8>>(unfold.padding);
  isa::for_each_unfolded(unfold, [&](std::uint32_t row, std::uint32_t column, std::uint32_t count,
                                     const char* source) {
    char* const into = to.at(row, bytes_of(to.type, column));
    const void* const values = source != nullptr ? static_cast<const void*>(source) : &padding;
    const std::size_t bytes = bytes_of(to.type, count);
    if (bytes == sizeof padding) {
      std::memcpy(into, values, sizeof padding);
    } else {
      std::memcpy(into, values, bytes);
    }
  });
}

}  // namespace

void run(const Retile& retile) {
  if (!retile.transposes)
    return copy_tiles(retile.to, retile.from, retile.rows,
                      bytes_of(retile.to.type, retile.columns));
  if (is_packed(retile.to.type)) return transpose_nibbles(retile);
  transpose_tiles(retile);
}

void run(const Rescale& rescale) {
  const Retile& move = rescale.move;
  const auto make = [&](const Tiles& to) {
    // The factor says whether a byte is signed.
    folds::dispatch<std::int8_t, std::int32_t, isa::Half, isa::Bfloat16, float, isa::Fp8E4M3,
                    isa::HiFloat8>(to.type == isa::Type::kUint8 ? isa::Type::kInt8 : to.type,
                                   [&]<class To> { rescale_into<To>(to, rescale); });
  };
  if (move.transposes) return make_transposed(move.to, move.rows, move.columns, make);
  make(move.to);
}

void run(const isa::Unfold& unfold) {
  const auto make = [&](const Tiles& to) { unfold_into(to, unfold); };
  if (unfold.transposes) return make_transposed(unfold.to, unfold.rows, unfold.columns, make);
  make(unfold.to);
}

}  // namespace twinpu::backend::simd
