#pragma once

// Executes instructions that compute each element on its own.

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstring>
#include <utility>
#include "twinpu/backend/cpu/simd/lanewise.h"
#include "twinpu/base/error.h"
#include "twinpu/isa/walk.h"

namespace twinpu::backend::runs {

using isa::Row;
using isa::Type;

inline void saturate(char* row, Type type, std::uint64_t count) {
  if (type != Type::kHalf && type != Type::kFloat) return;
  const isa::Operand limit =
      type == Type::kHalf ? isa::immediate(static_cast<isa::Half>(65504)) : isa::immediate(FLT_MAX);
  const std::array<simd::Input, 3> inputs = {{{row}, {nullptr, limit.value}}};
  simd::map_kernel(isa::kOpId<isa::op::Saturate>, type)(row, inputs.data(), count);
}

inline simd::MapKernel kernel_for(isa::OpId op, Type type) {
  const simd::MapKernel kernel = simd::map_kernel(op, type);
  if (kernel == nullptr)
    throw Error(Status::kUnsupported, "is not supported by twinpu for this type");
  return kernel;
}

inline simd::Input input_at(const Row& row, const isa::Operand& from, Type type) {
  return {from.in_memory() ? row.in(from, type) : nullptr, from.value};
}

constexpr std::uint64_t kChunkBytes = 4096;  // of the working rows below

inline void run_rows(const isa::Map& map) {
  const simd::MapKernel kernel = kernel_for(map.op, map.type);
  for_each_row(map.shape, [&](const Row& row) {
    std::array<simd::Input, 3> inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      inputs[i] = input_at(row, map.from[i], map.type);
    char* const to = row.in(map.to, map.to_type());
    kernel(to, inputs.data(), row.count);
    if (map.finite) saturate(to, map.type, row.count);
  });
}

// Whether the rows are short and lie end to end, but for sources that use one row over and over.
inline bool can_join_rows(const isa::Map& map) {
  const isa::Shape& shape = map.shape;
  if (shape.inner < 16 || shape.masked || shape.outer != 1 || shape.count == 0) return false;
  const std::uint64_t bytes = shape.count * size_of(map.type);
  const std::uint64_t to_bytes = shape.count * size_of(map.to_type());
  if (bytes > kChunkBytes / 8 || std::cmp_not_equal(map.to.inner_stride, to_bytes)) return false;
  return std::ranges::all_of(map.from, [&](const isa::Operand& from) {
    if (!from.in_memory()) return true;
    isa::Pass pass{map.to.start.address, to_bytes * shape.inner, from.start.address, bytes};
    if (from.inner_stride == 0) return !pass.overlaps();
    pass.from_bytes *= shape.inner;
    return std::cmp_equal(from.inner_stride, bytes) && !pass.overtakes();
  });
}

// A call for each short row would cost more than its work.
[[gnu::noinline]] inline void run_joined(isa::Map map) {
  const isa::Shape shape = map.shape;
  const std::uint64_t bytes = shape.count * size_of(map.type);
  const std::uint64_t rows = std::min(kChunkBytes / bytes, shape.inner / 4);
  alignas(64) std::array<std::array<char, kChunkBytes>, 3> repeated;
  for (std::size_t i = 0; i < repeated.size(); ++i) {
    isa::Operand& from = map.from[i];
    from.inner_stride *= static_cast<std::int64_t>(rows);
    if (!from.in_memory() || from.inner_stride != 0) continue;
    char* const copies = repeated[i].data();
    std::memcpy(copies, from.start.address, bytes);
    for (std::uint64_t done = 1; done < rows; done *= 2)
      std::memcpy(copies + (done * bytes), copies, std::min(done, rows - done) * bytes);
    from.start.address = copies;
  }
  map.to.inner_stride *= static_cast<std::int64_t>(rows);
  map.shape = {rows * shape.count, shape.inner / rows};
  run_rows(map);

  const auto done = static_cast<std::int64_t>(map.shape.inner);
  map.to.start = map.to.start + (done * map.to.inner_stride);
  for (isa::Operand& from : map.from) from.start = from.start + (done * from.inner_stride);
  map.shape = {shape.inner % rows * shape.count};
  run_rows(map);
}

[[gnu::noinline]] inline void run_widened(const isa::Map& map) {
  constexpr std::uint64_t kChunk = kChunkBytes / sizeof(float);
  const isa::Convert widening{Type::kFloat, Type::kHalf};
  alignas(64) std::array<std::array<char, kChunkBytes>, 3> widened;
  for_each_row(map.shape, [&](const Row& row) {
    for (std::uint64_t done = 0; done < row.count; done += kChunk) {
      const Row part{row.outer, row.inner, row.first + static_cast<std::int64_t>(done),
                     std::min(kChunk, row.count - done)};
      std::array<simd::Input, 3> inputs;
      for (int i = 0; i < 3; ++i) {
        inputs[i] = input_at(part, map.from[i], map.from_type(i));
        if (map.from_type(i) == map.type) continue;
        std::ignore =
            simd::convert(widening, widened[i].data(), inputs[i].row, nullptr, part.count);
        inputs[i].row = widened[i].data();
      }
      kernel_for(map.op, map.type)(part.in(map.to, map.type), inputs.data(), part.count);
    }
  });
}

inline void run(const isa::Map& map) {
  if (map.halves != 0) return run_widened(map);
  can_join_rows(map) ? run_joined(map) : run_rows(map);
}

inline void run(const isa::Blend& blend) {
  for_each_row(blend.shape, [&](const Row& row) {
    const std::array inputs = {input_at(row, blend.from[0], blend.type),
                               input_at(row, blend.from[1], blend.type)};
    simd::blend(row.in(blend.to, blend.type), inputs.data(), size_of(blend.type), row.count,
                blend.bits.start.at(row.outer * blend.bits.outer_stride),
                (row.inner * blend.shape.count) + row.first);
  });
}

inline void run(const isa::Compare& compare) {
  const simd::MapKernel kernel = kernel_for(compare.op, compare.type);
  const std::uint64_t chunk = kChunkBytes / size_of(compare.type);
  alignas(64) std::array<char, kChunkBytes> flags;
  for (std::uint64_t first = 0; first < compare.count; first += chunk) {
    const Row row{0, 0, static_cast<std::int64_t>(first), std::min(chunk, compare.count - first)};
    const std::array inputs = {input_at(row, compare.from[0], compare.type),
                               input_at(row, compare.from[1], compare.type)};
    kernel(flags.data(), inputs.data(), row.count);
    simd::pack_flags(compare.to.at(row.first / 8), flags.data(), size_of(compare.type), row.count);
  }
}

inline void convert_row(const isa::Convert& convert, const Row& row, const char* from) {
  char* const to = row.in(convert.to, convert.to_type);
  if (!simd::convert(convert, to, from, input_at(row, convert.noise, Type::kInt32).row, row.count))
    throw Error(Status::kUnsupported, "is not supported by twinpu for these types");
  if (convert.finite) saturate(to, convert.to_type, row.count);
  if (const simd::Input result{to}; convert.rectifies)
    kernel_for(isa::kOpId<isa::op::Relu>, convert.to_type)(to, &result, row.count);
}

inline void run(const isa::Convert& convert) {
  const Type type = convert.from_type;
  for_each_row(convert.shape, [&](const Row& row) {
    if (!convert.with.in_memory()) return convert_row(convert, row, row.in(convert.from, type));
    const std::uint64_t chunk = kChunkBytes / size_of(type);
    alignas(64) std::array<char, kChunkBytes> combined;
    for (std::uint64_t done = 0; done < row.count; done += chunk) {
      const Row part{row.outer, row.inner, row.first + static_cast<std::int64_t>(done),
                     std::min(chunk, row.count - done)};
      const std::array inputs = {input_at(part, convert.from, type),
                                 input_at(part, convert.with, type)};
      kernel_for(convert.combine, type)(combined.data(), inputs.data(), part.count);
      convert_row(convert, part, combined.data());
    }
  });
}

}  // namespace twinpu::backend::runs
