#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <queue>
#include <shared_mutex>

#include "twinpu/base/pinned.h"
#include "twinpu/machine/address_space.h"
#include "twinpu/machine/buffer.h"

namespace twinpu::machine {

// One device's global memory, held in the host's. The latest allocations to be released keep their
// addresses, though no pages, so that a stale pointer still finds its buffer.
class DeviceMemory : Pinned {
 public:
  static constexpr std::uint64_t kAlignment = 4096;
  static constexpr std::size_t kMostFreed = 1024;

  explicit DeviceMemory(std::uint64_t capacity, AddressSpace& space = AddressSpace::of_devices())
      : capacity_(capacity), space_(space) {}
  ~DeviceMemory() { release_all(); }

  // Exactly `bytes` long, aligned to kAlignment and filled with the fresh pattern.
  void* allocate(std::uint64_t bytes, const isa::Site* site = nullptr, const char* name = nullptr);
  // False if no allocation in use starts there. No kernel may be running.
  bool release(void* start, const isa::Site* site = nullptr);
  // None can be found afterwards. `before` is called with each that is in use.
  void release_all(const std::function<void(const Buffer&)>& before = {});

  // It may be one that is freed.
  [[nodiscard]] std::optional<Buffer> near(const void* address) const;
  [[nodiscard]] std::uint64_t capacity() const { return capacity_; }
  [[nodiscard]] std::uint64_t used() const;

 private:
  void forget_oldest_freed();

  std::uint64_t capacity_;
  AddressSpace& space_;
  std::uint64_t used_ = 0;
  std::map<const void*, Buffer> allocations_;  // by the start of the margin
  std::queue<const void*> freed_;
  std::uint64_t freed_extent_ = 0;
  mutable std::shared_mutex mutex_;
};

}  // namespace twinpu::machine
