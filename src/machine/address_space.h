#pragma once

#include <cstdint>
#include <memory>

#include "twinpu/base/pinned.h"
#include "twinpu/isa/abi.h"

namespace twinpu::machine {

// Addresses that are set aside for one kind of memory, so that one comparison tells whether a
// pointer is of that kind. Those that are not in use cost nothing, and fault when touched.
class AddressSpace : Pinned {
 public:
  // That of every device in the process.
  static AddressSpace& of_devices();
  // That of the host memory that the vendors' APIs allocate.
  static AddressSpace& of_host();

  // Zeroed memory. The size is a multiple of every page size.
  char* take(std::uint64_t bytes);
  // Frees the pages, and keeps the addresses from being used again.
  static void discard(char* start, std::uint64_t bytes);
  // Of addresses that have been discarded.
  void give_back(const char* start, std::uint64_t bytes);

  [[nodiscard]] const isa::AddressRange& range() const { return range_; }
  [[nodiscard]] bool holds(const void* address) const { return range_.holds(address, 0); }

 private:
  struct Holes;

  explicit AddressSpace(std::uint64_t most_bytes);
  ~AddressSpace();

  isa::AddressRange range_;
  std::unique_ptr<Holes> holes_;
};

}  // namespace twinpu::machine
