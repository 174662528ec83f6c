#pragma once

// The memory that the vendors' APIs hand out, on a device or on the host.

#include <cstdint>
#include <optional>
#include <string>

#include "twinpu/machine/address_space.h"
#include "twinpu/machine/buffer.h"
#include "twinpu/report/finding.h"

namespace twinpu::runtime {

class Device;
class Platform;

struct Allocation : machine::Buffer {
  Device* device = nullptr;  // null on the host

  // Where it was made and, if it was, freed.
  void add_notes(report::Finding& finding) const;
};

inline bool is_on_device(const void* address) {
  return machine::AddressSpace::of_devices().holds(address);
}

// The one that the address was most likely derived from. It may be freed.
std::optional<Allocation> find_allocation(const void* address);

// As in "bytes [0, 64) of 'x' (256 bytes in GDRAM)".
std::string describe_bytes(const std::optional<Allocation>& allocation, const void* start,
                           std::uint64_t bytes);

void* allocate(Device& device, std::uint64_t bytes);
void* allocate_on_host(std::uint64_t bytes);

// What the vendor's manual says of freeing memory that a queued kernel uses.
enum class UnderKernel : std::uint8_t { kFault, kUnspecified };

// Both wait for work that may still be using the memory. A card does not, so that orders nothing.
void release(const Platform& platform, void* start, UnderKernel under_kernel = UnderKernel::kFault);
void release_on_host(const Platform& platform, void* start);
// No work may be queued.
void release_all(Device& device);

}  // namespace twinpu::runtime
