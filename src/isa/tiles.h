#pragma once

// Where the pieces of a tiled matrix and of an unfolded image lie.

#include <algorithm>

#include "twinpu/isa/instructions/matrix.h"

namespace twinpu::isa {

// Cuts [first, end) at the multiples of both periods, and calls visitor(start, length).
template <class Visitor>
TWINPU_INLINE void for_each_cut(std::uint32_t first, std::uint32_t end, std::uint32_t period,
                                std::uint32_t other_period, const Visitor& visitor) {
  while (first < end) {
    const std::uint32_t length =
        std::min({end - first, period - (first % period), other_period - (first % other_period)});
    visitor(first, length);
    first += length;
  }
}

// After how many rows the pitch no longer leads to the next.
inline std::uint32_t row_period(const Tiles& tiles) {
  return tiles.is_evenly_spaced() ? Tiles::kWhole : Tiles::kRows;
}

// Covers `rows` rows of `bytes` with at most four regions.
template <class Visitor>
void for_each_region(const Tiles& tiles, std::uint32_t rows, std::uint32_t bytes,
                     const Visitor& visitor) {
  const auto part = [&](std::uint32_t row, std::uint32_t byte) {
    Pointer start = tiles.start + tiles.offset(row, byte);
    if (row != 0 || byte != 0) start.alignment = 1;
    return start;
  };
  const auto columns = [&](std::uint32_t byte, std::uint32_t width, Repeat across) {
    if (width == 0 || across.count == 0) return;
    if (tiles.is_evenly_spaced())
      return visitor(Region{part(0, byte), width, {rows, tiles.pitch}, across});
    const auto band = [&](std::uint32_t row, std::uint32_t height, Repeat down) {
      if (height == 0 || down.count == 0) return;
      visitor(width == tiles.width
                  ? Region{part(row, byte), std::uint64_t{height} * width, across, down}
                  : Region{part(row, byte), width, {height, tiles.pitch}, down});
    };
    band(0, Tiles::kRows, {rows / Tiles::kRows, tiles.down});
    band(rows / Tiles::kRows * Tiles::kRows, rows % Tiles::kRows, {});
  };
  columns(0, tiles.width, {bytes / tiles.width, tiles.across});
  columns(bytes / tiles.width * tiles.width, bytes % tiles.width, {});
}

// A plane of an image, and the columns that it gives.
struct Plane {
  std::uint32_t first_column;
  std::uint32_t channels;
  std::uint64_t offset;  // in bytes
};

inline std::uint32_t image_width(const Unfold& unfold) {
  return unfold.window.width - unfold.left - unfold.right;
}
inline std::uint32_t image_height(const Unfold& unfold) {
  return unfold.window.height - unfold.top - unfold.bottom;
}

inline Plane plane_at(const Unfold& unfold, std::uint32_t column) {
  const auto per_plane = static_cast<std::uint32_t>(unfold.window.taps() * unfold.plane_channels);
  const std::uint32_t channel = column / per_plane * unfold.plane_channels;
  return {column / per_plane * per_plane,
          std::min(unfold.plane_channels, unfold.window.channels - channel),
          bytes_of(unfold.to.type, channel) * image_height(unfold) * image_width(unfold)};
}

// Calls visitor(row, column, count, source) for each tap of each row of the block, with a null
// source for padding.
template <class Visitor>
void for_each_unfolded(const Unfold& unfold, const Visitor& visitor) {
  const Window& window = unfold.window;
  const std::uint32_t width = image_width(unfold);
  const std::uint32_t height = image_height(unfold);
  const auto per_line = static_cast<std::uint32_t>(window.out_width());
  for (std::uint32_t done = 0; done < unfold.columns;) {
    const Plane plane = plane_at(unfold, unfold.first_column + done);
    const std::uint32_t tap = (unfold.first_column + done - plane.first_column) / plane.channels;
    const std::uint32_t count = std::min(plane.channels, unfold.columns - done);
    const std::uint64_t pixel = bytes_of(unfold.to.type, plane.channels);
    // Above and left of the image these wrap round, and so are too large.
    const std::uint32_t top = (tap / window.columns * window.row_dilation) - unfold.top;
    const std::uint32_t left = (tap % window.columns * window.column_dilation) - unfold.left;
    for_each_cut(unfold.first_row, unfold.first_row + unfold.rows, per_line, per_line,
                 [&](std::uint32_t position, std::uint32_t positions) {
                   const std::uint32_t y = top + (position / per_line * window.row_step);
                   std::uint32_t x = left + (position % per_line * window.column_step);
                   for (std::uint32_t i = 0; i < positions; ++i, x += window.column_step) {
                     std::uint64_t at = plane.offset + (((std::uint64_t{y} * width) + x) * pixel);
                     if (unfold.ring != 0) at = (unfold.lead + at) % unfold.ring;
                     visitor(position - unfold.first_row + i, done, count,
                             y < height && x < width ? unfold.from.at() + at : nullptr);
                   }
                 });
    done += count;
  }
}

}  // namespace twinpu::isa
