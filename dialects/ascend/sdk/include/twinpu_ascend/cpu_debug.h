#pragma once

// The older way to run a kernel in cpu mode. Its memory is the host's, and is copied to the device
// and back around each run.

#include <type_traits>

#include "twinpu_ascend/launch.h"

enum class KernelMode : uint8_t { MIX_MODE, AIC_MODE, AIV_MODE };

namespace AscendC {

using ::KernelMode;

void* GmAlloc(size_t size);
void GmFree(void* ptr);
void SetKernelMode(KernelMode mode);

}  // namespace AscendC

namespace twinpu::ascend {

class CpuRun {
 public:
  CpuRun();
  CpuRun(const CpuRun&) = delete;
  CpuRun& operator=(const CpuRun&) = delete;
  // Waits for the kernel.
  ~CpuRun();

  // Any other pointer or value stays as it is.
  static void* on_device(const void* pointer);
  template <class T>
  static auto argument(T value) {
    if constexpr (std::is_pointer_v<T>) {
      return static_cast<T>(on_device(value));
    } else {
      return value;
    }
  }

  static uint64_t cores();
};

template <class Kernel, class... Arguments>
void run_on_cpu(const char* file, unsigned line, int64_t blocks, const Kernel& kernel,
                Arguments... arguments) {
  const CpuRun run;
  const Launch launch(submit, {.blocks = blocks, .usual_cores = CpuRun::cores()}, file, line);
  kernel(CpuRun::argument(arguments)...);
}

}  // namespace twinpu::ascend
