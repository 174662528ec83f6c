#pragma once

// The accesses and work of instructions on matrices that are stored in tiles.

#include "twinpu/isa/footprints/folding.h"
#include "twinpu/isa/tiles.h"

namespace twinpu::isa::footprints {

inline void add_tiles(Accesses accesses, const Tiles& tiles, std::uint32_t rows,
                      std::uint32_t columns, bool writes, bool transposes = false) {
  if (!tiles.in_memory()) return;
  if (transposes) std::swap(rows, columns);
  for_each_region(tiles, rows, bytes_of(tiles.type, columns),
                  [&](const Region& region) { accesses.add(region, writes); });
}

inline void list(const Retile& retile, Accesses accesses) {
  add_tiles(accesses, retile.from, retile.rows, retile.columns, kRead);
  add_tiles(accesses, retile.to, retile.rows, retile.columns, kWrite, retile.transposes);
}

inline std::uint64_t work_of(const Retile& retile) {
  return bytes_of(retile.to.type, product(retile.rows, retile.columns));
}

inline void list(const Rescale& rescale, Accesses accesses) {
  const Retile& move = rescale.move;
  accesses.add(rescale.factors, Type::kUint64, {move.columns}, kRead);
  if (rescale.is_atomic())
    add_tiles(accesses, move.to, move.rows, move.columns, kRead, move.transposes);
  list(move, accesses);
}

inline std::uint64_t work_of(const Rescale& rescale) { return work_of(rescale.move); }

// Reads each plane in use from the first pixel of the first window to the last of the last.
inline void list(const Unfold& unfold, Accesses accesses) {
  const Window& window = unfold.window;
  const std::int64_t width = image_width(unfold);
  const std::int64_t height = image_height(unfold);
  const auto pixel_at = [&](std::uint64_t position, std::uint64_t down, std::uint64_t across) {
    const auto y = as_stride((position / window.out_width() * window.row_step) + down) - unfold.top;
    const auto x =
        as_stride((position % window.out_width() * window.column_step) + across) - unfold.left;
    return y < 0 ? 0
                 : std::min(height * width, (y * width) + std::clamp<std::int64_t>(x, 0, width));
  };
  const std::int64_t first = pixel_at(unfold.first_row, 0, 0);
  const std::uint64_t last_row = unfold.first_row + unfold.rows - 1;
  std::int64_t end = pixel_at(last_row, window.row_span() - 1, window.column_span());
  // Windows that do not move down, and so an earlier line of them, may reach further.
  if (window.row_step == 0 && last_row >= window.out_width())
    end = pixel_at(window.out_width() - 1, window.row_span() - 1, window.column_span());

  const Plane front = plane_at(unfold, unfold.first_column);
  const Plane back = plane_at(unfold, unfold.first_column + unfold.columns - 1);
  const auto add_planes = [&](const Plane& plane, std::uint64_t count, std::uint64_t stride) {
    const auto pixel = as_stride(bytes_of(unfold.to.type, plane.channels));
    Pointer start = unfold.from + (as_stride(plane.offset) + (first * pixel));
    if (pixel % start.alignment != 0) start.alignment = 1;
    accesses.add({start, product(end - first, pixel), {count, as_stride(stride)}}, kRead);
  };
  if (unfold.ring != 0) {
    accesses.add({unfold.from, unfold.ring}, kRead);
  } else if (first < end) {
    const std::uint64_t stride = bytes_of(unfold.to.type, unfold.plane_channels) * height * width;
    const bool is_ragged = back.channels != front.channels;
    add_planes(front, ((back.offset - front.offset) / stride) + (is_ragged ? 0 : 1), stride);
    if (is_ragged) add_planes(back, 1, 0);
  }
  add_tiles(accesses, unfold.to, unfold.rows, unfold.columns, kWrite, unfold.transposes);
}

inline std::uint64_t work_of(const Unfold& unfold) {
  return bytes_of(unfold.to.type, product(unfold.rows, unfold.columns));
}

inline void list(const Multiply& multiply, Accesses accesses) {
  const std::uint32_t rows = multiply.rows;
  const std::uint32_t columns = multiply.columns;
  add_tiles(accesses, multiply.left, rows, multiply.depth, kRead);
  add_tiles(accesses, multiply.right, columns, multiply.right_depth(), kRead);
  add_tiles(accesses, multiply.left_scales, rows, multiply.scale_count(), kRead);
  add_tiles(accesses, multiply.right_scales, columns, multiply.scale_count(), kRead);
  add_tiles(accesses, multiply.right_places, columns, multiply.place_bytes(), kRead);
  if (multiply.addend == Multiply::Addend::kBias)
    accesses.add({multiply.bias, bytes_of(multiply.to.type, columns)}, kRead);
  if (multiply.addend == Multiply::Addend::kResult)
    add_tiles(accesses, multiply.to, rows, columns, kRead);
  add_tiles(accesses, multiply.to, rows, columns, kWrite);
}

inline std::uint64_t work_of(const Multiply& multiply) {
  return product(multiply.rows, multiply.columns, multiply.right_depth());
}

}  // namespace twinpu::isa::footprints
