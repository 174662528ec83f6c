#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "twinpu/chip/space.h"

namespace twinpu::chip {

struct Memory {
  Space space;
  std::string_view name;
  std::uint64_t bytes;         // what kernels may use
  std::uint32_t alignment;     // of objects; in a banked memory, within each bank
  std::uint32_t banks = 1;     // an object is spread evenly over them
  bool pooled = false;         // kernels also carve buffers from it while they run
  std::uint64_t reserved = 0;  // beyond `bytes`, which the vendor's toolchain keeps for itself

  // The room that an object takes on the card when the memory is split into `bank_count` banks.
  [[nodiscard]] std::uint64_t footprint(std::uint64_t object_bytes, std::uint64_t bank_count) const;
};

// A figure of 0 is not published.
struct Rates {
  double clock_ghz = 0;
  double global_gb_per_second = 0;
  std::uint32_t vector_bytes_per_cycle = 0;
  double cache_gb_per_second = 0;  // of the one that all cores share
  std::uint64_t cache_bytes = 0;
};

// Which earlier accesses an access follows with no sync in the program. Both are by the later pipe.
struct Ordering {
  PipeSet pipes;                            // those that the chip has
  std::array<PipeSet, kPipeCount> always;   // in any case
  std::array<PipeSet, kPipeCount> tracked;  // if the vendor's compiler sees both accesses
  PipeSet lenient = 0;  // whose races with themselves only warn, since the vendor's code has them
};

struct Chip {
  std::string_view name;
  std::string_view product;
  std::string_view language;
  int arch;
  std::uint32_t clusters;
  std::uint32_t vector_cores_per_cluster;
  std::uint32_t matrix_cores_per_cluster;
  std::span<const Memory> memories;
  std::array<std::string_view, kPipeCount> pipes;
  const Ordering& ordering;
  Rates rates;
  bool nan_saturates = false;  // when it is cast to an integer, instead of giving 0
  // Scalar code reaches device memory through a cache, which sees nothing that other cores and
  // pipes do.
  bool has_scalar_cache = false;

  [[nodiscard]] std::uint32_t vector_cores() const { return clusters * vector_cores_per_cluster; }
  // Throws if the chip lacks it.
  [[nodiscard]] const Memory& memory(Space space) const;
  [[nodiscard]] std::string_view pipe_name(Pipe pipe) const;
};

// Oldest first within each language.
std::span<const Chip> all();

// Throws an error that lists the choices. An empty `language` admits every chip.
const Chip& find(std::string_view name, std::string_view language = {});

// By a name such as Ascend910B3, which starts with that of its product. Throws if there is none.
const Chip& find_product(std::string_view name, std::string_view language);

const Chip& newest(std::string_view language);

}  // namespace twinpu::chip
