// Products of matrices that are stored in tiles. The left one is widened whole, and the right one a
// panel at a time.

#include <bit>
#include <cmath>

#include "gemm.h"
#include "matrix.h"
#include "twinpu/isa/convert.h"

namespace twinpu::backend::simd {
namespace folds {
namespace {

using isa::Multiply;
using isa::Tiles;

// Rows of floats with no gaps, taken from a matrix from its row `first` on.
struct Widened {
  float* start;
  std::size_t first;
  std::size_t rows;
  std::size_t depth;

  [[nodiscard]] float* row(std::size_t index) const { return start + (index * depth); }
};

template <class T>
void widen_rows(Widened to, Tiles from, std::size_t count) {
  // A register takes no more than a row of a tile.
  constexpr std::size_t kCount = std::min<std::size_t>(kWidth, 32 / sizeof(T));
  for (std::size_t row = 0; row < to.rows; ++row) {
    for_each_vector<kCount>(count, [=](std::size_t first, std::size_t lanes) {
      const char* const source = from.at(to.first + row, bytes_of(isa::type_of<T>(), first));
      store_first(reinterpret_cast<char*>(to.row(row) + first),
                  read<T, float, kCount>(source, 0, lanes), lanes);
    });
  }
}

void round_factors(Widened values, int lowest_bit, bool ties_inward) {
  const std::uint32_t step = 1U << lowest_bit;
  for (float& value : std::span(values.start, values.rows * values.depth)) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t tie = ties_inward ? 0 : (bits >> lowest_bit) & 1;
    const std::uint32_t rounded = (bits + (step / 2) - 1 + tie) & -step;
    value = std::isnan(value) ? value : std::bit_cast<float>(rounded);
  }
}

void scale_factors(Widened values, const Tiles& scales) {
  for (std::size_t row = 0; row < values.rows; ++row) {
    for (std::size_t first = 0; first < values.depth; first += Multiply::kScaled) {
      const float scale = read<isa::Fp8E8M0, float, 4>(
          scales.at(values.first + row, first / Multiply::kScaled), 0, 1)[0];
      const std::size_t count = std::min<std::size_t>(Multiply::kScaled, values.depth - first);
      for (float& value : std::span(values.row(row) + first, count)) value *= scale;
    }
  }
}

// Puts the zeros back between the first `count` of each row, from the end so that none is lost.
void spread_factors(Widened values, const Tiles& places, std::size_t count) {
  for (std::size_t row = 0; row < values.rows; ++row) {
    float* const line = values.row(row);
    for (std::size_t pair = count / 2; pair-- > 0;) {
      const unsigned bits = *places.at(values.first + row, pair / 2) >> (pair % 2 * 4);
      std::array<float, 5> group{};
      group[bits & 3] += line[2 * pair];
      group[1 + ((bits >> 2) & 3)] += line[(2 * pair) + 1];
      std::copy_n(group.begin(), std::min<std::size_t>(4, values.depth - (4 * pair)),
                  line + (4 * pair));
    }
  }
}

void widen(Widened to, const Multiply& multiply, bool is_right) {
  const Tiles& from = is_right ? multiply.right : multiply.left;
  const Tiles& scales = is_right ? multiply.right_scales : multiply.left_scales;
  const std::size_t count = is_right ? multiply.right_depth() : multiply.depth;
  dispatch<isa::Half, isa::Bfloat16, float, std::int8_t, isa::Int4x2, isa::Fp8E4M3, isa::Fp8E5M2,
           isa::HiFloat8, isa::Fp4E2M1x2, isa::Fp4E1M2x2>(
      from.type, [&]<class T> { widen_rows<T>(to, from, count); });
  if (multiply.lowest_bit != 0) round_factors(to, multiply.lowest_bit, multiply.ties_inward);
  if (scales.in_memory()) scale_factors(to, scales);
  if (is_right && multiply.right_places.in_memory())
    spread_factors(to, multiply.right_places, count);
}

// Columns past the matrix's last repeat it.
void pack_panel(const Multiply& multiply, float* panel, std::size_t output) {
  thread_local Scratch<float> room;
  const std::size_t depth = multiply.depth;
  for (std::size_t column = 0; column < kPanel<float>; column += kWidth) {
    const std::size_t first = std::min<std::size_t>(output + column, multiply.columns - 1);
    const Widened weights{room.room_for((kWidth * depth) + 1), first,
                          std::min(kWidth, multiply.columns - first), depth};
    widen(weights, multiply, true);
    std::array<const char*, kWidth> rows;
    for (std::size_t i = 0; i < kWidth; ++i)
      rows[i] = reinterpret_cast<const char*>(weights.row(std::min(i, weights.rows - 1)));
    pack_columns<float>(panel + column, rows, 0, depth);
  }
}

template <class Total>
void write_block(const Multiply& multiply, const Band<Total>& totals, Block block) {
  using V = isa::Vec<Total, kWidth>;
  const Tiles to = multiply.to;
  const Multiply::Addend addend = multiply.addend;
  const bool saturates = multiply.saturates;
  for_each_vector<kWidth>(block.outputs, [&](std::size_t first, std::size_t lanes) {
    const std::size_t byte = (block.output + first) * sizeof(Total);
    const V bias =
        addend == Multiply::Addend::kBias ? load_first<V>(multiply.bias.at(byte), lanes) : V{};
    for (std::size_t row = 0; row < block.rows; ++row) {
      char* const place = to.at(block.position + row, byte);
      const V before = addend == Multiply::Addend::kResult ? load_first<V>(place, lanes) : bias;
      V sum = isa::load<V>(&totals[row][first]);
      if constexpr (__is_same(Total, float)) {
        sum += before;
        if (saturates) sum = isa::round_to<float>(sum, {}, isa::Overflow::kSaturate);
      } else {
        sum = __builtin_elementwise_add_sat(sum, before);
      }
      store_first(place, sum, lanes);
    }
  });
}

template <class Total>
void multiply_in(const Multiply& multiply, std::size_t slice) {
  thread_local Scratch<float> room;
  thread_local std::vector<const char*> starts;
  thread_local std::vector<Run> runs;
  const std::size_t depth = multiply.depth;
  const Widened left{room.room_for(multiply.rows * depth), 0, multiply.rows, depth};
  widen(left, multiply, false);
  starts.resize(left.rows + kTileRows);
  for (std::size_t row = 0; row < starts.size(); ++row)
    starts[row] = reinterpret_cast<const char*>(left.row(std::min(row, left.rows - 1)));
  runs.clear();
  for (std::size_t first = 0; first < depth; first += slice)
    runs.push_back({first, std::min(slice, depth - first)});

  const Windows windows{starts.data(), runs, depth, slice};
  for_each_block<Total>(multiply.rows, multiply.columns, [&](Band<Total>& totals, Block block) {
    multiply_block<float>(totals, block, windows, [&](float* panel, std::size_t output) {
      pack_panel(multiply, panel, output);
    });
    write_block(multiply, totals, block);
  });
}

}  // namespace
}  // namespace folds

void run(const isa::Multiply& multiply) {
  // A float holds the sum of this many products of bytes exactly, and of no more if the spreading
  // adds two weights.
  constexpr std::size_t kExactDepth = 512;
  if (is_integer(multiply.to.type)) return folds::multiply_in<std::int32_t>(multiply, kExactDepth);
  folds::multiply_in<float>(multiply, multiply.depth);
}

}  // namespace twinpu::backend::simd
