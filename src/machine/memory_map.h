#pragma once

#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "twinpu/machine/launch.h"
#include "twinpu/machine/local_memory.h"

namespace twinpu::machine {

// The buffers that one core can reach.
class MemoryMap {
 public:
  MemoryMap(const Launch& launch, LocalMemory& own, const LocalMemory& shared);

  // The address of each of the kernel's variables, by slot.
  [[nodiscard]] void* const* slots() const { return slots_.data(); }

  isa::Reservation reserve(chip::Space space, std::uint64_t offset, std::uint64_t bytes,
                           bool placed_by_user, const isa::Site* site);
  // See twinpu_place_of.
  [[nodiscard]] std::uint64_t place_of(chip::Space space, const void* address) const;
  isa::Reservation at_place(chip::Space space, std::uint64_t place, std::uint64_t bytes,
                            const isa::Site* site);

  // The launch has made sure that it fits.
  void* dynamic();

  // The counterpart of an address in the memory of another cluster. Any other address stays as it
  // is.
  isa::Reservation in_cluster(const void* address, std::uint32_t cluster,
                              const LocalMemory& memory);

  // Likewise in the own memory of another core, where `bytes` are about to be used.
  isa::Reservation in_core(const void* address, std::uint64_t bytes, std::uint32_t core,
                           LocalMemory& memory);

  // The buffer that the region is meant to be in, or null. Valid until the next call.
  const Buffer* find(const isa::Region& region);
  // Whether the bytes after a reservation, up to `end`, are in its memory and in no other buffer.
  [[nodiscard]] bool is_free_after(const Buffer& buffer, const char* end) const;
  [[nodiscard]] Buffer whole(chip::Space space) const;
  [[nodiscard]] const LocalMemory& own() const { return own_; }

 private:
  void add_variables(const LocalMemory& memory);
  isa::Reservation counterpart(const Buffer& other, std::int64_t offset);
  const Buffer* search(const isa::Region& region);

  const Launch& launch_;
  LocalMemory& own_;
  const LocalMemory& shared_;
  std::vector<void*> slots_;
  std::vector<Buffer> buffers_;  // also the device allocations met so far
  std::map<std::tuple<chip::Space, std::uint64_t, std::uint64_t>, isa::BufferId> reservations_;
  std::array<std::uint32_t, 64> recent_{};  // indexes of buffers_, by a hash of the address
  Buffer whole_;
  char* dynamic_ = nullptr;
};

}  // namespace twinpu::machine
