#pragma once

#include <functional>
#include <optional>

#include "twinpu/machine/launch.h"

namespace twinpu::machine {

// Stops a launch for good, from another thread, so that the process can only end. The outcome has
// what was found and printed so far, and a finding of Kind::kTimeout for each place where cores
// are. There is none if the launch has ended.
using Freeze = std::function<std::optional<Outcome>()>;

// As in launch.h, but first hands out the means to freeze it.
Outcome run(const Launch& launch, const std::function<void(Freeze)>& on_start);

}  // namespace twinpu::machine
