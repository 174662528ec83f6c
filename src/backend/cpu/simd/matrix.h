#pragma once

// The loops of instructions on matrices that are stored in tiles.

#include "twinpu/isa/instructions/matrix.h"

#pragma GCC visibility push(default)
namespace twinpu::backend::simd {

void run(const isa::Retile& retile);
void run(const isa::Rescale& rescale);  // one that is not atomic
void run(const isa::Unfold& unfold);
void run(const isa::Multiply& multiply);

}  // namespace twinpu::backend::simd
#pragma GCC visibility pop
