// Stands in for the calls of probe.h, and prints each access that it is told of. It opens no probe,
// so that is all of them. With REFUSE set, it accepts no sweep.

#include <cstdio>
#include <cstdlib>

#include "twinpu/isa/probe.h"

namespace {

using twinpu::isa::InlineAccess;
using twinpu::isa::Sweep;

// Buffers lie at whole pages, so the low bits of an address are the same in every run.
void print(const char* how, const InlineAccess& access, const char* address, uint64_t bytes) {
  std::printf("spy %s %lu %lu %lu %lu %s\n", how, access.site->line, access.traits,
              reinterpret_cast<uintptr_t>(address) % 4096, bytes, access.site->callee);
}

void unfold(const Sweep& sweep, int level, const char* address) {
  if (level == Sweep::kLevels) return print("swept", *sweep.access, address, sweep.bytes);
  for (uint64_t turn = 0; turn < sweep.levels[level].count; ++turn)
    unfold(sweep, level + 1, address + (turn * sweep.levels[level].stride));
}

}  // namespace

uint64_t twinpu_access(const InlineAccess* access, const void* /*base*/, const void* address,
                       uint64_t bytes, uint64_t /*unset*/) {
  print("probed", *access, static_cast<const char*>(address), bytes);
  return 0;
}

void twinpu_access_lanes(const InlineAccess* access, const InlineAccess* /*any_lane*/,
                         const void* base, const void* address, uint64_t bytes, uint64_t unset,
                         const uint64_t* /*active*/, uint64_t /*lanes*/) {
  twinpu_access(access, base, address, bytes, unset);
}

bool twinpu_sweep(const Sweep* sweeps, uint64_t count) {
  if (std::getenv("REFUSE") != nullptr) return false;
  for (uint64_t i = 0; i < count; ++i)
    unfold(sweeps[i], 0, static_cast<const char*>(sweeps[i].first));
  return true;
}
