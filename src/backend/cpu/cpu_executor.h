#pragma once

#include "twinpu/machine/launch.h"

namespace twinpu::backend {

// Walks each instruction's operands, and leaves the arithmetic to the SIMD library.
class CpuExecutor final : public machine::Executor {
 public:
  void execute(isa::Instruction instruction) override;
  void evaluate(isa::Function function, std::span<float> lanes) override;
  std::uint64_t digest(const void* start, std::uint64_t bytes, std::uintptr_t address) override;
  std::uint64_t find_outside(isa::Range range, isa::Type type, const void* row,
                             std::uint64_t count) override;
};

}  // namespace twinpu::backend
