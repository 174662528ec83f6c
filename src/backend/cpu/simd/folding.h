#pragma once

// The loops of instructions that fold many elements into each result.

#include "twinpu/isa/instructions/grouping.h"

#pragma GCC visibility push(default)
namespace twinpu::backend::simd {

void run(const isa::Reduce& reduce);
void run(const isa::Pool& pool);
void run(const isa::Unpool& unpool);
void run(const isa::Prune& prune);
void run(const isa::Convolve& convolve);
void run(const isa::Histogram& histogram);
void run(const isa::FoldGroups& fold);
void run(const isa::Sort& sort);
void run(const isa::Merge& merge);
void run(const isa::Ramp& ramp);

}  // namespace twinpu::backend::simd
#pragma GCC visibility pop
