#pragma once

// A checksum of bytes in memory: the sum of the aligned words, each times a weight that its address
// gives. So that of a range is the sum of those of its parts.

#include <algorithm>
#include <cstdint>

#include "twinpu/isa/lanes.h"

namespace twinpu::isa {

constexpr std::uint64_t kDigestSpread = 0x9E3779B97F4A7C15;

inline std::uint64_t digest_weight(std::uintptr_t address) { return (address * kDigestSpread) + 1; }

// Of the bytes as they would lie at `address`, a word at a time.
TWINPU_INLINE std::uint64_t digest_by_words(const char* start, std::size_t bytes,
                                            std::uintptr_t address) {
  std::uint64_t sum = 0;
  for (std::size_t done = 0; done < bytes;) {
    const std::size_t skipped = (address + done) % 8;
    const std::size_t size = std::min(8 - skipped, bytes - done);
    std::uint64_t word = size == 8   ? load<std::uint64_t>(start + done)
                         : size >= 4 ? load<std::uint32_t>(start + done)
                                     : 0;
    for (std::size_t i = size & 12; i < size; ++i)
      word |= std::uint64_t{load<std::uint8_t>(start + done + i)} << (8 * i);
    sum += (word << (8 * skipped)) * digest_weight(address + done - skipped);
    done += size;
  }
  return sum;
}

}  // namespace twinpu::isa
