#pragma once

#include "twinpu/backend/device.h"

namespace twinpu::backend {

// Runs kernels on the machine, on the host's cores.
class CpuDevice final : public Device {
 public:
  explicit CpuDevice(const chip::Chip& chip);

  void* allocate(std::uint64_t bytes, const isa::Site* site, const char* name) override {
    return memory_.allocate(bytes, site, name);
  }
  bool release(void* start, const isa::Site* site) override { return memory_.release(start, site); }
  void release_all(const std::function<void(const machine::Buffer&)>& before) override {
    memory_.release_all(before);
  }
  [[nodiscard]] std::optional<machine::Buffer> allocation_near(const void* address) const override {
    return memory_.near(address);
  }
  [[nodiscard]] std::uint64_t used_bytes() const override { return memory_.used(); }

  void copy(void* to, const void* from, std::uint64_t bytes) override;
  void fill(void* to, std::uint8_t value, std::uint64_t bytes) override;
  machine::Outcome run(const Job& job) override;

 private:
  const chip::Chip& chip_;
  machine::DeviceMemory memory_;
};

}  // namespace twinpu::backend
