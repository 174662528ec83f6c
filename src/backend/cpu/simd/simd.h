#pragma once

// The vectorised loops of the CPU back end.

#include <cstddef>
#include <cstdint>

#include "twinpu/isa/instruction.h"

#pragma GCC visibility push(default)
namespace twinpu::backend::simd {

// A row in memory or, if `row` is null, one value for every element.
struct Input {
  const char* row = nullptr;
  std::uint64_t value = 0;
};

using MapKernel = void (*)(char* to, const Input* from, std::size_t count);
using ConvertKernel = void (*)(char* to, const char* from, std::size_t count,
                               isa::Rounding rounding, double scale, bool nan_saturates);

// Null if the combination has no meaning.
MapKernel map_kernel(isa::OpId op, isa::Type type);
ConvertKernel convert_kernel(isa::Type to, isa::Type from);

void evaluate(isa::Function function, float* lanes, std::size_t count);

void run(const isa::Reduce& reduce);
void run(const isa::Pool& pool);
void run(const isa::Transpose& transpose);
void run(const isa::Convolve& convolve);

std::uint64_t digest(const char* start, std::size_t bytes, std::uintptr_t address);
// Copies past the caches, and returns the digest, which then costs nothing.
std::uint64_t stream(char* to, const char* from, std::size_t bytes);
std::size_t find_outside(isa::Range range, isa::Type type, const char* row, std::size_t count);

// Which build of this library the loader chose.
const char* instruction_set();

}  // namespace twinpu::backend::simd
#pragma GCC visibility pop
