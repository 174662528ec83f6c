#include "twinpu/machine/device_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <mutex>

#include "twinpu/base/error.h"
#include "twinpu/machine/mapping.h"

namespace twinpu::machine {
namespace {

// The freed allocations of each of up to 64 devices may keep this part of the address space.
constexpr std::uint64_t kFreedShare = 128;

char* start_of(const Buffer& buffer) { return buffer.begin - buffer.margin; }

std::uint64_t extent_of(const Buffer& buffer) {
  return round_up(buffer.bytes, 64 * kKiB) + (2 * buffer.margin);
}

}  // namespace

void* DeviceMemory::allocate(std::uint64_t bytes, const isa::Site* site, const char* name) {
  const std::unique_lock lock(mutex_);
  if (bytes > capacity_ - used_) {
    throw Error(Status::kOutOfMemory, "{} bytes requested, but the device has {} of {} free", bytes,
                capacity_ - used_, capacity_);
  }
  // Every page is written at once, so asking for too much would get the process killed.
  const std::uint64_t host_bytes = product(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE));
  if (used_ + bytes > host_bytes / 10 * 9) {
    throw Error(Status::kOutOfMemory,
                "{} bytes requested with {} in use, but device memory lives in the host's {}",
                bytes, used_, host_bytes);
  }

  Buffer buffer{.bytes = bytes,
                .space = chip::Space::kGlobal,
                .margin = margin_for(bytes),
                .name = name,
                .site = site};
  buffer.begin = space_.take(extent_of(buffer)) + buffer.margin;
  if (bytes >= 4 * kMiB) madvise(buffer.begin, round_up(bytes, kAlignment), MADV_HUGEPAGE);
  fill_fresh(buffer.begin, bytes);
  allocations_.emplace(start_of(buffer), buffer);
  used_ += bytes;
  return buffer.begin;
}

bool DeviceMemory::release(void* start, const isa::Site* site) {
  const std::unique_lock lock(mutex_);
  const auto after = allocations_.upper_bound(start);
  if (after == allocations_.begin()) return false;
  Buffer& buffer = std::prev(after)->second;
  if (buffer.begin != start || buffer.freed) return false;
  buffer.freed = true;
  buffer.freed_at = site;
  used_ -= buffer.bytes;
  AddressSpace::discard(start_of(buffer), extent_of(buffer));

  freed_.push(start_of(buffer));
  freed_extent_ += extent_of(buffer);
  const std::uint64_t most_extent = (space_.range().end - space_.range().begin) / kFreedShare;
  while (freed_.size() > kMostFreed || freed_extent_ > most_extent) forget_oldest_freed();
  return true;
}

void DeviceMemory::forget_oldest_freed() {
  const Buffer buffer = allocations_.extract(freed_.front()).mapped();
  freed_.pop();
  freed_extent_ -= extent_of(buffer);
  space_.give_back(start_of(buffer), extent_of(buffer));
}

void DeviceMemory::release_all(const std::function<void(const Buffer&)>& before) {
  const std::unique_lock lock(mutex_);
  while (!freed_.empty()) forget_oldest_freed();
  for (const auto& [start, buffer] : allocations_) {
    if (before) before(buffer);
    AddressSpace::discard(start_of(buffer), extent_of(buffer));
    space_.give_back(start_of(buffer), extent_of(buffer));
  }
  allocations_.clear();
  used_ = 0;
}

std::optional<Buffer> DeviceMemory::near(const void* address) const {
  const std::shared_lock lock(mutex_);
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return std::nullopt;
  const Buffer& buffer = std::prev(after)->second;
  return buffer.is_near(address) ? std::optional(buffer) : std::nullopt;
}

std::uint64_t DeviceMemory::used() const {
  const std::shared_lock lock(mutex_);
  return used_;
}

}  // namespace twinpu::machine
