#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "twinpu/chip/chip.h"
#include "twinpu/isa/abi.h"
#include "twinpu/machine/buffer.h"

namespace twinpu::machine {

// Where a kernel's on-chip variables and pools lie in the host memory that stands for a core's or a
// cluster's. It is the same for every core of a launch.
struct Layout {
  struct Variable {
    const isa::Object* object;
    std::uint64_t offset;
    Buffer buffer;        // all but `begin`
    std::uint64_t place;  // where the card would have it
  };

  // Offsets of one memory. Its pool is what the variables leave of its capacity.
  struct Area {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t pool = 0;
    std::uint64_t pool_bytes = 0;
    std::uint64_t pool_place = 0;
  };

  enum class Owner : std::uint8_t { kCore, kCluster };

  Layout(const chip::Chip& chip, const isa::Kernel& kernel, Owner owner,
         std::uint64_t unreserved = 0);

  std::vector<Variable> variables;
  std::array<Area, chip::kSpaceCount> areas;
  std::uint64_t bytes = 0;
};

}  // namespace twinpu::machine
