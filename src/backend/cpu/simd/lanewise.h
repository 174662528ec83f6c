#pragma once

// The loops of instructions that compute each element on its own.

#include <cstddef>
#include <cstdint>
#include "twinpu/isa/instructions/lanewise.h"

#pragma GCC visibility push(default)
namespace twinpu::backend::simd {

// A row in memory or, if `row` is null, one value for every element.
struct Input {
  const char* row = nullptr;
  std::uint64_t value = 0;
};

using MapKernel = void (*)(char* to, const Input* from, std::size_t count);

// Null if the combination has no meaning.
MapKernel map_kernel(isa::OpId op, isa::Type type);

// Packs whether each of `count` elements, a multiple of 8, has any bit set.
void pack_flags(char* to, const char* from, std::size_t element_bytes, std::size_t count);

// One row of the conversion, whose operands it ignores. False if it has no meaning for its types.
[[nodiscard]] bool convert(const isa::Convert& how, char* to, const char* from, const char* noise,
                           std::size_t count);

void evaluate(isa::Function function, float* lanes, std::size_t count);

std::size_t find_outside(isa::Range range, isa::Type type, const char* row, std::size_t count);

// One row of isa::Blend, whose bits start at `first_bit`.
void blend(char* to, const Input* from, std::size_t element_bytes, std::size_t count,
           const char* bits, std::uint64_t first_bit);

}  // namespace twinpu::backend::simd
#pragma GCC visibility pop
