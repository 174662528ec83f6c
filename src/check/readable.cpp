#include "twinpu/isa/probe.h"
#include "twinpu/machine/core.h"

extern "C" bool twinpu_readable(const void* address, uint64_t bytes) {
  const twinpu::machine::Buffer* buffer =
      twinpu::machine::Core::current()->memory().find({{address}});
  if (buffer == nullptr || buffer->freed) return false;
  const uint64_t offset = static_cast<const char*>(address) - buffer->begin;
  return offset <= buffer->bytes && bytes <= buffer->bytes - offset;
}
