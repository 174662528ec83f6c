// Convolutions, and products with weights in banks. The image is widened once and read where it
// lies. For a few positions, making panels costs more than the product, so those are multiplied by
// the weights where they lie.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "gemm.h"
#include "twinpu/isa/convert.h"
#include "twinpu/isa/filter.h"

#pragma clang fp contract(fast)

namespace twinpu::backend::simd {
namespace folds {
namespace {

using isa::Convolve;

constexpr std::size_t kFewPositions = 5;

template <class Sum, class Visitor>
void dispatch_factor(isa::Type type, const Visitor& visitor) {
  if constexpr (__is_same(Sum, double)) {
    dispatch<isa::Int4x2, std::int8_t, std::int16_t>(type, visitor);
  } else {
    dispatch<isa::Int4x2, std::int8_t, isa::Half, isa::Bfloat16, isa::Tf32, float>(type, visitor);
  }
}

// The image as Sum, up to the last pixel that a window has.
template <class Sum>
const char* widened_image(const Convolve& convolve) {
  if (convolve.from_type == isa::Type::kFloat) return convolve.from.at();
  thread_local Scratch<Sum> room;
  const isa::Window& window = convolve.window;
  const std::size_t pixels =
      isa::corner_of(window, window.out_height() - 1, window.out_width() - 1) +
      ((window.row_span() - 1) * window.width) + window.column_span();
  auto* const image = reinterpret_cast<char*>(room.room_for(pixels * window.channels));
  dispatch_factor<Sum>(convolve.from_type, [&]<class T> {
    const std::size_t channels = window.channels;
    // Only a pixel that ends in the middle of a byte has a gap after it.
    const std::size_t count =
        __is_same(T, isa::Int4x2) && channels % 2 != 0 ? channels : pixels * channels;
    const char* from = convolve.from.at();
    for (std::size_t done = 0; done < pixels * channels; done += count) {
      for_each_vector<kWidth>(count, [=](std::size_t first, std::size_t lanes) {
        store_first(image + ((done + first) * sizeof(Sum)), read<T, Sum>(from, first, lanes),
                    lanes);
      });
      from += isa::bytes_of(convolve.from_type, count);
    }
  });
  return image;
}

// The last round of a filter is whole, so these are there even if they are past its last output.
template <std::size_t kCount>
TWINPU_INLINE auto filter_rows(const isa::Filter& filter, std::size_t output) {
  std::array<const char*, kCount> rows;
  for (std::size_t i = 0; i < kCount; ++i) rows[i] = isa::filter_row(filter, output + i);
  return rows;
}

// A panel has a row for each channel of each tap.
template <class Sum>
void pack_panel(const Convolve& convolve, Sum* panel, std::size_t output) {
  constexpr std::size_t kCount = kSums<Sum>;
  dispatch_factor<Sum>(convolve.filter.type, [&]<class T> {
    const std::size_t channels = convolve.window.channels;
    for (std::size_t column = 0; column < kPanel<Sum>; column += kCount) {
      const auto weights = filter_rows<kCount>(convolve.filter, output + column);
      for (std::size_t tap = 0; tap < convolve.window.taps(); ++tap) {
        pack_columns<T>(panel + (tap * channels * kPanel<Sum>)+column, weights,
                        tap * convolve.filter.tap_bytes, channels);
      }
    }
  });
}

// In the order of the taps.
std::span<const Run> runs_of(const isa::Window& window, std::size_t longest) {
  thread_local std::vector<Run> runs;
  runs.clear();
  isa::for_each_tap(window, [&](std::size_t /*tap*/, std::size_t pixel) {
    for (std::size_t first = 0; first < window.channels; first += longest) {
      const Run run{(pixel * window.channels) + first, std::min(longest, window.channels - first)};
      if (!runs.empty() && runs.back().offset + runs.back().length == run.offset &&
          runs.back().length + run.length <= longest) {
        runs.back().length += run.length;
      } else {
        runs.push_back(run);
      }
    }
  });
  return runs;
}

// The sums of one window for as many output channels as a register has lanes.
template <class T, class Sum>
TWINPU_INLINE Sums<Sum> dot(const Convolve& convolve, const char* window,
                            const std::array<const char*, kSums<Sum>>& weights) {
  using V = Sums<Sum>;
  constexpr int kCount = kSums<Sum>;
  std::array<V, kCount> sums{};
  isa::for_each_tap(convolve.window, [&](std::size_t tap, std::size_t pixel) {
    const std::size_t offset = tap * convolve.filter.tap_bytes;
    const char* const inputs = window + (pixel * convolve.window.channels * sizeof(Sum));
    for_each_vector<kCount>(convolve.window.channels, [&](std::size_t first, std::size_t lanes) {
      const V values = load_first<V>(inputs + (first * sizeof(Sum)), lanes);
#pragma unroll
      for (int i = 0; i < kCount; ++i)
        sums[i] += values * read<T, Sum, kCount>(weights[i] + offset, first, lanes);
    });
  });
#pragma unroll
  for (int left = kCount; left > 1; left /= 2) {
#pragma unroll
    for (int i = 0; i < left; i += 2)
      sums[i / 2] = every_other<0>(sums[i], sums[i + 1]) + every_other<1>(sums[i], sums[i + 1]);
  }
  return sums[0];
}

template <class Sum, class Total>
void multiply_in_place(const Convolve& convolve, Band<Total>& totals, const char* const* windows,
                       Block block) {
  dispatch_factor<Sum>(convolve.filter.type, [&]<class T> {
    for (std::size_t first = 0; first < block.outputs; first += kSums<Sum>) {
      const auto weights = filter_rows<kSums<Sum>>(convolve.filter, block.output + first);
      for (std::size_t row = 0; row < block.rows; ++row) {
        isa::store(&totals[row][first],
                   isa::cast_lanes<Total>(dot<T, Sum>(convolve, windows[row], weights)));
      }
    }
  });
}

// Scales and rounds the sums of a block.
template <class Total>
void write_block(const Convolve& convolve, const Band<Total>& totals, Block block) {
  dispatch<std::int16_t, std::int32_t, isa::Half, float>(convolve.to_type, [&]<class T> {
    const Total scale = convolve.exponent == 0 ? 1 : std::ldexp(Total{1}, convolve.exponent);
    const isa::Operand addend = convolve.addend;
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::size_t position = block.position + row;
      char* const to =
          convolve.to.at(((position * convolve.filter.outputs) + block.output) * sizeof(T));
      const auto* const from = reinterpret_cast<const char*>(totals[row].data());
      for_each_vector<kWidth>(block.outputs, [=](std::size_t first, std::size_t lanes) {
        auto exact =
            load_first<isa::Vec<Total, kWidth>>(from + (first * sizeof(Total)), lanes) * scale;
        if (addend.in_memory()) {
          exact += read<T, Total>(addend.start.at(position * addend.inner_stride),
                                  block.output + first, lanes);
        }
        store_first(to + (first * sizeof(T)), isa::round_to<T>(exact, isa::Rounding::kNearestEven),
                    lanes);
      });
    }
  });
}

// How many products of integers a float can sum exactly, in any order.
std::size_t exact_depth(const Convolve& convolve) {
  return (std::size_t{1} << 26) >> (bits_of(convolve.from_type) + bits_of(convolve.filter.type));
}

// Where the window of each position starts. The last repeats, to fill its tile.
template <class Sum>
const char* const* windows_of(const Convolve& convolve) {
  thread_local Scratch<const char*> room;
  const isa::Window window = convolve.window;
  const std::size_t positions = window.positions();
  const char* const image = widened_image<Sum>(convolve);
  const char** const windows = room.room_for(positions + kTileRows);
  isa::for_each_position(window, [&](std::size_t position, std::size_t corner) {
    windows[position] = image + (corner * window.channels * sizeof(Sum));
  });
  std::fill_n(windows + positions, kTileRows, windows[positions - 1]);
  return windows;
}

// Products are summed as Sum. If Total is wider, it joins sums that are short enough to be exact.
template <class Sum, class Total>
void convolve_in(const Convolve& convolve) {
  const std::size_t depth = convolve.window.taps() * convolve.window.channels;
  const std::size_t positions = convolve.window.positions();
  const std::size_t slice = __is_same(Sum, Total) ? depth : std::min(depth, exact_depth(convolve));
  const bool in_place = positions <= kFewPositions && slice == depth;
  const Windows windows{windows_of<Sum>(convolve), runs_of(convolve.window, slice), depth, slice};
  Total carry = 0;

  for_each_block<Total>(positions, convolve.filter.outputs, [&](Band<Total>& totals, Block block) {
    if (in_place) {
      multiply_in_place<Sum>(convolve, totals, windows.starts, block);
    } else {
      multiply_block<Sum>(totals, block, windows, [&](Sum* panel, std::size_t output) {
        pack_panel(convolve, panel, output);
      });
    }
    for (std::size_t row = 0; convolve.carries && row < block.rows; ++row) {
      const Total before = std::exchange(carry, carry + totals[row][block.outputs - 1]);
      for (std::size_t i = 0; i < block.outputs; ++i) totals[row][i] += before;
    }
    write_block(convolve, totals, block);
  });
}

// The same filter with its zeros put back, in one bank.
isa::Filter unpacked(const isa::Filter& packed, std::size_t taps) {
  thread_local std::vector<char> storage;
  const std::size_t blocks = packed.tap_bytes / isa::Prune::kPackedBytes;
  const std::size_t tap_bytes = blocks * isa::Prune::kBlockBytes;
  storage.resize(round_up(packed.outputs, isa::Filter::kRound) * taps * tap_bytes);
  for (std::size_t output = 0; output < packed.outputs; ++output)
    unpack(packed.type, &storage[output * taps * tap_bytes], filter_row(packed, output),
           taps * blocks);
  return {{storage.data()}, packed.type, packed.outputs, 1, 0, tap_bytes, taps * tap_bytes};
}

}  // namespace
}  // namespace folds

void run(const isa::Convolve& convolve) {
  using namespace folds;
  if (convolve.filter.packed) {
    Convolve dense = convolve;
    dense.filter = unpacked(convolve.filter, convolve.window.taps());
    return run(dense);
  }
  if (!isa::is_integer(convolve.from_type)) return convolve_in<float, float>(convolve);
  // Double holds every sum of integer products that fits on a chip exactly.
  if (convolve.from_type == isa::Type::kInt16 || convolve.filter.type == isa::Type::kInt16)
    return convolve_in<double, double>(convolve);
  // Float will do if the sum is exact in it, and nothing is rounded before the result is.
  const bool rounds_once = !convolve.addend.in_memory() ||
                           (convolve.to_type == isa::Type::kFloat && convolve.exponent < 100);
  if (rounds_once && !convolve.carries &&
      convolve.window.taps() * convolve.window.channels <= exact_depth(convolve))
    return convolve_in<float, float>(convolve);
  convolve_in<float, double>(convolve);
}

}  // namespace twinpu::backend::simd
