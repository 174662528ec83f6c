#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "twinpu/machine/scheduler.h"

namespace twinpu::backend {

struct Job {
  const isa::Kernel& kernel;
  const void* arguments;
  machine::Grid grid;
  const machine::Naming& naming;
  std::span<machine::Observer* const> observers;
  std::function<void(machine::Freeze)> on_start;
};

// What the runtime needs of whatever stands in for a card. Every call is synchronous, and may come
// from any thread.
class Device {
 public:
  virtual ~Device() = default;

  virtual void* allocate(std::uint64_t bytes, const isa::Site* site, const char* name) = 0;
  // False if no allocation in use starts there.
  virtual bool release(void* start, const isa::Site* site) = 0;
  virtual void release_all(const std::function<void(const machine::Buffer&)>& before) = 0;
  // It may be one that was freed a short while ago.
  [[nodiscard]] virtual std::optional<machine::Buffer> allocation_near(
      const void* address) const = 0;
  [[nodiscard]] virtual std::uint64_t used_bytes() const = 0;

  // Either side may be in host memory.
  virtual void copy(void* to, const void* from, std::uint64_t bytes) = 0;
  virtual void fill(void* to, std::uint8_t value, std::uint64_t bytes) = 0;

  virtual machine::Outcome run(const Job& job) = 0;
};

std::unique_ptr<Device> open_device(const chip::Chip& chip);

}  // namespace twinpu::backend
