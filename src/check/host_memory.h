#pragma once

// Which bytes of device allocations are set, as the host's calls and kernels leave them. The
// runtime makes these calls only with checks on, and those for transfers when the bytes move.

#include <memory>

#include "twinpu/check/shadow.h"
#include "twinpu/chip/chip.h"
#include "twinpu/machine/buffer.h"

namespace twinpu::check {

void on_allocate(const machine::Buffer& allocation);
void on_release(const void* start);

// Either side may be in host memory. Warns if unset bytes reach the host. The site may be null.
void on_copy(const chip::Chip& chip, void* to, const void* from, std::uint64_t bytes,
             const isa::Site* site);
void on_fill(void* to, std::uint64_t bytes);

// Of the allocation that starts there, or null.
std::shared_ptr<Shadow> shadow_of_allocation(const void* start);

}  // namespace twinpu::check
