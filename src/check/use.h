#pragma once

#include "twinpu/check/span.h"
#include "twinpu/isa/abi.h"

namespace twinpu::check {

// Who uses some bytes, and how: one operand of an instruction, or one load or store in the source.
struct Use {
  const isa::Site* site;
  chip::Pipe pipe;
  isa::Order order;
  bool writes;
  bool atomic = false;
  bool polls = false;
  bool is_inline = false;
  bool is_cached = false;  // it goes through the scalar unit's cache
  std::uint8_t operand = 0;
  const void* values = nullptr;  // what a write of one run is about to store, if that is at hand
  std::uint64_t** digest = nullptr;  // Event::digest, if the machine can work it out

  // For tables that remember the latest span of each, so that a loop's accesses merge.
  [[nodiscard]] std::uint8_t hash() const {
    return static_cast<std::uint8_t>((address_of(site) * 0x9E3779B97F4A7C15 >> 56) +
                                     (operand * 2U) + (writes ? 1 : 0));
  }
};

}  // namespace twinpu::check
