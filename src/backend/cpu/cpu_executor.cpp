#include "twinpu/backend/cpu/cpu_executor.h"

#include "twinpu/backend/cpu/runs/folding.h"
#include "twinpu/backend/cpu/runs/lanewise.h"
#include "twinpu/backend/cpu/runs/matrix.h"
#include "twinpu/backend/cpu/runs/moving.h"
#include "twinpu/backend/cpu/simd/simd.h"

namespace twinpu::backend {

bool CpuExecutor::streams(const isa::Copy& copy) const {
  return streams_ && copy.to.bytes >= 8 * kKiB && copy.to.inner.count * copy.to.outer.count == 1 &&
         copy.to.start.space == chip::Space::kGlobal &&
         copy.from.start.space != chip::Space::kGlobal;
}

std::uint64_t CpuExecutor::execute_and_digest(const isa::Copy& copy) {
  char* const to = copy.to.start.at();
  if (streams(copy)) return simd::stream(to, copy.from.start.at(), copy.to.bytes);
  const std::uint64_t sum =
      digest(copy.from.start.address, copy.to.bytes, reinterpret_cast<std::uintptr_t>(to));
  runs::run(copy);
  return sum;
}

void CpuExecutor::execute(isa::Instruction instruction) {
  if (const auto* copy = instruction.as<isa::Copy>(); copy != nullptr && streams(*copy)) {
    execute_and_digest(*copy);
    return;
  }
  instruction.visit<isa::DataInstructions>([](const auto& descriptor) { runs::run(descriptor); });
}

isa::Survey CpuExecutor::survey(const isa::Picks& picks) { return simd::survey(picks); }

void CpuExecutor::evaluate(isa::Function function, std::span<float> lanes) {
  simd::evaluate(function, lanes.data(), lanes.size());
}

std::uint64_t CpuExecutor::digest(const void* start, std::uint64_t bytes, std::uintptr_t address) {
  return simd::digest(static_cast<const char*>(start), bytes, address);
}

std::uint64_t CpuExecutor::find_outside(isa::Range range, isa::Type type, const void* row,
                                        std::uint64_t count) {
  return simd::find_outside(range, type, static_cast<const char*>(row), count);
}

}  // namespace twinpu::backend
