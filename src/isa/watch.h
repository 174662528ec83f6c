#pragma once

// Ranges of a core's own memory that a kernel asks to have guarded.

#include "twinpu/isa/abi.h"

namespace twinpu::isa {

constexpr unsigned kWatches = 4;

struct Watch {
  Space space;
  uint64_t offset;  // in the memory's pool
  uint64_t bytes;
  chip::PipeSet no_reads;
  chip::PipeSet no_writes;
};

}  // namespace twinpu::isa

// Takes the place of the earlier one in that slot. It is a check, and so is off when they all are.
extern "C" void twinpu_watch(unsigned slot, const twinpu::isa::Watch* watch);
