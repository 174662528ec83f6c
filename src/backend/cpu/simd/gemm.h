#pragma once

// The kernel of all products. Each result sums a window of widened elements times a column of
// weights. A round of weights is transposed into panels, and a tile of sums stays in registers
// while it goes down one.

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "fold_lanes.h"
#include "twinpu/base/arithmetic.h"

namespace twinpu::backend::simd::folds {

// A register of float or double.
template <class Sum>
constexpr std::size_t kSums = sizeof(Floats) / sizeof(Sum);
template <class Sum>
using Sums = isa::Vec<Sum, kSums<Sum>>;

// A tile is two registers wide, and as high as the host has registers for.
template <class Sum>
constexpr std::size_t kPanel = 2 * kSums<Sum>;
constexpr std::size_t kTileRows = kWidth == 16 ? 8 : 6;
// The pixels of a band of positions stay in the cache from one panel to the next.
constexpr std::size_t kBandRows = 48;
constexpr std::size_t kRound = isa::Filter::kRound;

template <class T>
using Band = std::array<std::array<T, kRound>, kBandRows>;

// Memory that starts on a cache line, and that each thread keeps for one purpose.
template <class T>
class Scratch {
 public:
  T* room_for(std::size_t count) {
    const std::size_t lines = ceil_div(count * sizeof(T), sizeof(Line));
    if (storage_.size() < lines) storage_.resize(lines);
    return reinterpret_cast<T*>(storage_.data());
  }

 private:
  using Line = isa::Vec<char, 64>;
  std::vector<Line> storage_;
};

// Parting even lanes from odd ones, once for each bit of a lane's number, transposes a square.
template <class V, std::size_t kCount>
TWINPU_INLINE void transpose_square(std::array<V, kCount>& rows) {
#pragma unroll
  for (std::size_t bit = 1; bit < kCount; bit *= 2) {
    const auto before = rows;
#pragma unroll
    for (std::size_t i = 0; i < kCount; i += 2) {
      rows[i / 2] = every_other<0>(before[i], before[i + 1]);
      rows[(i + kCount) / 2] = every_other<1>(before[i], before[i + 1]);
    }
  }
}

// Makes a register's worth of a panel's columns from `count` elements of each row. Up to as many
// rows of the panel after those are overwritten.
template <class T, class Sum>
TWINPU_INLINE void pack_columns(Sum* to, const std::array<const char*, kSums<Sum>>& rows,
                                std::size_t offset, std::size_t count) {
  constexpr std::size_t kCount = kSums<Sum>;
  for_each_vector<kCount>(count, [=](std::size_t first, std::size_t lanes) {
    std::array<Sums<Sum>, kCount> square;
#pragma unroll
    for (std::size_t i = 0; i < kCount; ++i)
      square[i] = read<T, Sum, kCount>(rows[i] + offset, first, lanes);
    transpose_square(square);
#pragma unroll
    for (std::size_t i = 0; i < kCount; ++i)
      isa::store(to + ((first + i) * kPanel<Sum>), square[i]);
  });
}

// Neighbouring elements of a window, counted from its first.
struct Run {
  std::size_t offset;
  std::size_t length;
};

// Sums the products of kTileRows windows with a panel, and stores them or adds them to `totals`.
template <class Sum, class Total>
__attribute__((noinline)) void multiply_tile(Total* totals, bool adds, const char* const* windows,
                                             std::span<const Run> runs, const Sum* panel) {
#pragma clang fp contract(fast)
  using V = Sums<Sum>;
  std::array<std::array<V, 2>, kTileRows> sums{};
  for (const Run& run : runs) {
    const std::size_t end = run.offset + run.length;
#pragma unroll 2
    for (std::size_t k = run.offset; k != end; ++k, panel += kPanel<Sum>) {
      const V left = isa::load<V>(panel);
      const V right = isa::load<V>(panel + kSums<Sum>);
#pragma unroll
      for (std::size_t row = 0; row < kTileRows; ++row) {
        const V value = isa::splat<V>(isa::load<Sum>(windows[row] + (k * sizeof(Sum))));
        sums[row][0] += value * left;
        sums[row][1] += value * right;
      }
    }
  }
#pragma unroll
  for (std::size_t i = 0; i < 2 * kTileRows; ++i) {
    Total* const to = totals + (i / 2 * kRound) + (i % 2 * kSums<Sum>);
    auto total = isa::cast_lanes<Total>(sums[i / 2][i % 2]);
    if (!__is_same(Sum, Total) && adds) total += isa::load<decltype(total)>(to);
    isa::store(to, total);
  }
}

// The same, in slices of at most `longest` products.
template <class Sum, class Total>
void multiply_slices(Total* totals, const char* const* windows, std::span<const Run> runs,
                     const Sum* panel, std::size_t longest) {
  for (bool adds = false; !runs.empty(); adds = true) {
    std::size_t count = 0;
    std::size_t length = 0;
    while (count < runs.size() && length + runs[count].length <= longest)
      length += runs[count++].length;
    multiply_tile(totals, adds, windows, runs.first(count), panel);
    runs = runs.subspan(count);
    panel += length * kPanel<Sum>;
  }
}

// A band of positions by a round of outputs, or the part of one that the result has.
struct Block {
  std::size_t position;
  std::size_t rows;
  std::size_t output;
  std::size_t outputs;
};

// Calls visitor(room for the totals, block), and goes through all bands before the next round.
template <class Total, class Visitor>
void for_each_block(std::size_t positions, std::size_t outputs, const Visitor& visitor) {
  thread_local Scratch<Band<Total>> room;
  Band<Total>& totals = *room.room_for(1);
  for (std::size_t output = 0; output < outputs; output += kRound) {
    for (std::size_t position = 0; position < positions; position += kBandRows) {
      visitor(totals, Block{position, std::min(kBandRows, positions - position), output,
                            std::min(kRound, outputs - output)});
    }
  }
}

struct Windows {
  const char* const* starts;  // for each position, and then enough to fill a tile
  std::span<const Run> runs;
  std::size_t depth;  // of all runs
  std::size_t slice;  // how many products may be summed before they join the total
};

// The first band of a round calls pack(panel, its first output).
template <class Sum, class Total, class Pack>
void multiply_block(Band<Total>& totals, Block block, const Windows& windows, const Pack& pack) {
  thread_local Scratch<Sum> room;
  Sum* const panels = room.room_for((windows.depth * kRound) + (kSums<Sum> * kPanel<Sum>));
  for (std::size_t first = 0; first < block.outputs; first += kPanel<Sum>) {
    Sum* const panel = panels + (first * windows.depth);
    if (block.position == 0) pack(panel, block.output + first);
    for (std::size_t row = 0; row < block.rows; row += kTileRows) {
      multiply_slices(&totals[row][first], windows.starts + block.position + row, windows.runs,
                      panel, windows.slice);
    }
  }
}

}  // namespace twinpu::backend::simd::folds
