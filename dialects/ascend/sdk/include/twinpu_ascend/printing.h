#pragma once

// What kernels ask of the host library, which turns data into text.

#include "twinpu/isa/abi.h"

namespace twinpu::ascend {

struct Dump {
  const void* data;
  isa::Type type;
  isa::Space space;
  uint64_t address;  // as it is shown
  uint32_t label;
  uint32_t count;
  const uint32_t* shape = nullptr;
  uint32_t dimensions = 0;
};

void print_dump(const Dump& dump);
// A line for each 32 bytes.
void print_blocks(const void* data, isa::Type type, uint32_t count);
bool write_file(const char* name, const void* data, uint64_t bytes);
// Of the host's clock.
int64_t nanoseconds();

}  // namespace twinpu::ascend
