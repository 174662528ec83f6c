#pragma once

// Executes instructions on matrices that are stored in tiles.

#include <vector>

#include "twinpu/backend/cpu/runs/moving.h"
#include "twinpu/backend/cpu/simd/matrix.h"
#include "twinpu/isa/tiles.h"

namespace twinpu::backend::runs {

inline void run(const isa::Retile& retile) { simd::run(retile); }
inline void run(const isa::Unfold& unfold) { simd::run(unfold); }
inline void run(const isa::Multiply& multiply) { simd::run(multiply); }

inline void run(const isa::Rescale& rescale) {
  if (!rescale.is_atomic()) return simd::run(rescale);
  const isa::Retile& move = rescale.move;
  const isa::Tiles& to = move.to;
  const std::uint32_t rows = move.transposes ? move.columns : move.rows;
  const std::uint32_t bytes = bytes_of(to.type, move.transposes ? move.rows : move.columns);
  thread_local std::vector<char> results;
  results.resize(std::size_t{rows} * bytes);
  const isa::Pointer first{results.data(), isa::Space::kPrivate};
  isa::Rescale aside = rescale;
  aside.move.to = isa::Tiles::plain(first, to.type, bytes);
  simd::run(aside);

  const std::uint32_t period = row_period(to);
  isa::for_each_cut(0, rows, period, period, [&](std::uint32_t row, std::uint32_t height) {
    isa::for_each_cut(0, bytes, to.width, to.width, [&](std::uint32_t byte, std::uint32_t width) {
      run(isa::Atomic{rescale.op,
                      to.type,
                      {width / size_of(to.type), height},
                      {to.start + to.offset(row, byte), to.pitch},
                      {},
                      {first + aside.move.to.offset(row, byte), bytes}});
    });
  });
}

}  // namespace twinpu::backend::runs
