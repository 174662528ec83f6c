#include "twinpu/backend/cpu/cpu_device.h"

#include <cstring>

#include "twinpu/backend/cpu/cpu_executor.h"
#include "twinpu/backend/cpu/simd/simd.h"
#include "twinpu/base/settings.h"

namespace twinpu::backend {

CpuDevice::CpuDevice(const chip::Chip& chip)
    : chip_(chip), memory_(chip.memory(chip::Space::kGlobal).bytes) {
  log(LogLevel::kDebug,
      std::string("a device on the CPU back end, using ") + simd::instruction_set());
}

void CpuDevice::copy(void* to, const void* from, std::uint64_t bytes) {
  std::memmove(to, from, bytes);
}

void CpuDevice::fill(void* to, std::uint8_t value, std::uint64_t bytes) {
  std::memset(to, value, bytes);
}

machine::Outcome CpuDevice::run(const Job& job) {
  CpuExecutor executor(/*streams=*/memory_.used() >= 64 * kMiB);
  return machine::run({chip_, job.kernel, job.arguments, job.grid, job.naming, memory_, executor,
                       job.observers, settings().threads},
                      job.on_start);
}

}  // namespace twinpu::backend
