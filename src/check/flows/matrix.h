#pragma once

// How unset bytes flow through instructions on matrices that are stored in tiles.

#include <vector>

#include "twinpu/check/flows/folding.h"
#include "twinpu/isa/tiles.h"

namespace twinpu::check::flows {

// Rows [top, bottom) by columns [left, right).
struct Patch {
  std::uint32_t top = 0;
  std::uint32_t bottom = 0;
  std::uint32_t left = 0;
  std::uint32_t right = 0;

  [[nodiscard]] Patch transposed_if(bool transposes) const {
    return transposes ? Patch{left, right, top, bottom} : *this;
  }
};

// Visits the unset elements. Alike pieces of neighbouring rows, such as padding, come together.
template <class Visitor>
void unset_patches(Flow& flow, const isa::Tiles& tiles, std::uint32_t rows, std::uint32_t columns,
                   const Visitor& visitor) {
  if (!tiles.in_memory()) return;
  flow.use(tiles.start);
  const std::uint32_t bits = bits_of(tiles.type);
  const auto bytes = static_cast<std::uint32_t>(bytes_of(tiles.type, columns));
  bool found = false;
  for_each_region(tiles, rows, bytes, [&](const isa::Region& region) {
    for_each_span(region, [&](const Span& span) {
      found = found || has_unset(flow, isa::Pointer{reinterpret_cast<const void*>(span.begin)}.at(),
                                 span.extent().bytes());
    });
  });
  if (!found) return;

  Patch open;
  isa::for_each_cut(0, bytes, tiles.width, tiles.width, [&](std::uint32_t byte, std::uint32_t run) {
    for (std::uint32_t row = 0; row < rows; ++row) {
      flow.unset_in(tiles.at(row, byte), run, 1, [&](std::uint32_t first, std::uint32_t end) {
        const std::uint32_t left = (byte + first) * 8 / bits;
        const auto right = std::min<std::uint32_t>(columns, ceil_div((byte + end) * 8, bits));
        if (open.bottom != row || open.left != left || open.right != right) {
          if (open.top < open.bottom) visitor(open);
          open = {row, row, left, right};
        }
        ++open.bottom;
      });
    }
  });
  if (open.top < open.bottom) visitor(open);
}

// A byte of two elements stays set while one of them is.
inline void taint(Flow& flow, const isa::Tiles& tiles, Patch patch) {
  const std::uint32_t bits = bits_of(tiles.type);
  isa::for_each_cut(ceil_div(patch.left * bits, 8), patch.right * bits / 8, tiles.width,
                    tiles.width, [&](std::uint32_t byte, std::uint32_t run) {
                      for (std::uint32_t row = patch.top; row < patch.bottom; ++row)
                        flow.taint(tiles.at(row, byte), 0, run, 1);
                    });
}

inline void follow(const isa::Retile& retile, Flow& flow) {
  unset_patches(flow, retile.from, retile.rows, retile.columns, [&](Patch patch) {
    taint(flow, retile.to, patch.transposed_if(retile.transposes));
  });
}

inline void follow(const isa::Rescale& rescale, Flow& flow) {
  const isa::Retile& move = rescale.move;
  follow(move, flow);
  unset_patches(flow, isa::Tiles::plain(rescale.factors.start, isa::Type::kUint64, 0), 1,
                move.columns, [&](Patch patch) {
                  patch.bottom = move.rows;
                  taint(flow, move.to, patch.transposed_if(move.transposes));
                });
  if (!rescale.is_atomic()) return;
  const Patch all = Patch{0, move.rows, 0, move.columns}.transposed_if(move.transposes);
  follow(isa::Retile{move.to, move.to, all.bottom, all.right}, flow);
}

inline void follow(const isa::Unfold& unfold, Flow& flow) {
  flow.use(unfold.from);
  const std::uint32_t bits = bits_of(unfold.to.type);
  isa::for_each_unfolded(unfold, [&](std::uint32_t row, std::uint32_t column, std::uint32_t count,
                                     const char* source) {
    if (source == nullptr) return;
    flow.unset_in(source, count * bits / 8, 1, [&](std::uint32_t first, std::uint32_t end) {
      const Patch patch{row, row + 1, column + (first * 8 / bits),
                        column + (((end * 8) + bits - 1) / bits)};
      taint(flow, unfold.to, patch.transposed_if(unfold.transposes));
    });
  });
}

inline void follow(const isa::Multiply& multiply, Flow& flow) {
  using enum isa::Multiply::Addend;
  // A row of an operand spoils a line of the result, once however many of its tiles are unset.
  std::vector<bool> spoilt[2] = {std::vector<bool>(multiply.rows),
                                 std::vector<bool>(multiply.columns)};
  const auto spoil = [&](const isa::Tiles& tiles, bool is_right, std::uint32_t depth) {
    std::vector<bool>& lines = spoilt[is_right ? 1 : 0];
    const std::uint32_t length = is_right ? multiply.rows : multiply.columns;
    unset_patches(flow, tiles, lines.size(), depth, [&](Patch patch) {
      const auto first = lines.begin() + patch.top;
      const auto end = lines.begin() + patch.bottom;
      if (std::find(first, end, false) == end) return;
      std::fill(first, end, true);
      taint(flow, multiply.to, Patch{patch.top, patch.bottom, 0, length}.transposed_if(is_right));
    });
  };
  spoil(multiply.left, false, multiply.depth);
  spoil(multiply.left_scales, false, multiply.scale_count());
  spoil(multiply.right, true, multiply.right_depth());
  spoil(multiply.right_scales, true, multiply.scale_count());
  spoil(multiply.right_places, true, multiply.place_bytes());
  if (multiply.addend == kNone) return;
  const isa::Tiles addend = multiply.addend == kBias
                                ? isa::Tiles::plain(multiply.bias, multiply.to.type, 0)
                                : multiply.to;
  follow(isa::Retile{multiply.to, addend, multiply.rows, multiply.columns}, flow);
}

}  // namespace twinpu::check::flows
