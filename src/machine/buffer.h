#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "twinpu/base/arithmetic.h"
#include "twinpu/isa/abi.h"

namespace twinpu::machine {

// A variable, an allocation or a reservation: what an access has to stay in.
struct Buffer {
  char* begin = nullptr;
  std::uint64_t bytes = 0;  // in each bank
  chip::Space space{};
  std::uint64_t margin = 0;  // unused room on both sides
  std::uint64_t banks = 1;
  std::uint64_t bank_stride = 0;
  const char* name = nullptr;
  const isa::Site* site = nullptr;
  bool freed = false;
  const isa::Site* freed_at = nullptr;
  std::optional<std::uint32_t> cluster;  // if it is in another cluster's memory
  std::optional<std::uint32_t> core;     // if it is in another core's
  // Of a matrix operand that the user placed, or that is alone in its memory: the bytes from
  // `begin` that it may use with only a warning.
  std::uint64_t slack = 0;

  [[nodiscard]] std::uint64_t span() const { return ((banks - 1) * bank_stride) + bytes; }

  // Whether the address was most likely derived from this buffer.
  [[nodiscard]] bool is_near(const void* address) const {
    const auto distance = reinterpret_cast<std::uintptr_t>(address) -
                          (reinterpret_cast<std::uintptr_t>(begin) - margin);
    return distance < span() + (2 * margin);
  }
};

// Buffers lie far apart, so that a pointer that is off by a few whole buffers still meets no other.
// The room is never touched, and so costs no memory.
constexpr std::uint64_t margin_for(std::uint64_t bytes) {
  return round_up(std::clamp(4 * bytes, 64 * kKiB, 256 * kMiB), 64 * kKiB);
}

}  // namespace twinpu::machine
