#pragma once

// What the runtime knows of, and does to, the user's process as a whole.

#include <functional>
#include <string_view>

#include "twinpu/chip/chip.h"
#include "twinpu/isa/abi.h"

namespace twinpu::runtime {

// The chip that the program's kernels in that language were built for. Without any, TWINPU_CHIP or
// the newest.
const chip::Chip& program_chip(std::string_view language);

void before_exit(std::function<void()> action);

}  // namespace twinpu::runtime
