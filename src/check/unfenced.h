#pragma once

#include "twinpu/isa/probe.h"

namespace twinpu::check {

void clear(isa::Unfenced& stores);

}  // namespace twinpu::check
