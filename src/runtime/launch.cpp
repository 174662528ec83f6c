#include "twinpu/runtime/launch.h"

#include <array>
#include <cstdio>

#include "twinpu/base/settings.h"
#include "twinpu/check/checker.h"
#include "twinpu/runtime/device.h"
#include "twinpu/runtime/process.h"

namespace twinpu::runtime {
namespace {

// Launches nest when an argument of one kernel launches another.
thread_local isa::PendingLaunch* innermost = nullptr;

struct alignas(64) ArgumentBlock {
  std::array<char, 64> bytes;
};

void run(Device& device, const isa::Kernel& kernel, const void* arguments, machine::Grid grid,
         const machine::Naming& naming) {
  check::Checker checker;
  const std::array<machine::Observer*, 1> observers = {&checker};
  const machine::Outcome outcome = device.backend().run(
      {kernel, arguments, grid, naming, std::span(observers).first(settings().check ? 1 : 0)});
  if (!outcome.printed.empty()) {
    std::fwrite(outcome.printed.data(), 1, outcome.printed.size(), stdout);
    std::fflush(stdout);
  }
  for (const report::Finding& finding : outcome.findings) report::publish(finding);
  if (outcome.stopped) throw Error(Status::kKernelFault, "kernel {} failed", kernel.name);
}

}  // namespace

Status launch(const isa::PendingLaunch& pending, const isa::Kernel& kernel, const void* arguments,
              const std::function<Plan()>& plan) {
  try {
    const auto [queue, grid, naming] = plan();
    Device& device = queue->device();
    if (device.chip().name != kernel.chip) {
      throw Error(Status::kWrongChip, "it was built for {}, but the device is {}", kernel.chip,
                  device.chip().name);
    }
    std::vector<ArgumentBlock> copy(ceil_div(kernel.argument_bytes, sizeof(ArgumentBlock)));
    std::copy_n(static_cast<const char*>(arguments), kernel.argument_bytes,
                reinterpret_cast<char*>(copy.data()));
    queue->submit([&device, &kernel, copy = std::move(copy), grid, naming] {
      run(device, kernel, copy.data(), grid, *naming);
    });
    return Status::kOk;
  } catch (const Error& error) {
    report_failure(&pending.site, fmt::format("cannot launch {}: {}", kernel.name, error.what()));
    return error.status();
  }
}

}  // namespace twinpu::runtime

using twinpu::runtime::innermost;

extern "C" void twinpu_begin_launch(twinpu::isa::PendingLaunch* launch) {
  launch->outer = std::exchange(innermost, launch);
}

extern "C" void twinpu_launch(const twinpu::isa::Kernel* kernel, const void* arguments) {
  if (innermost == nullptr) {
    return twinpu::runtime::report_failure(
        nullptr, fmt::format("kernel {} was called without <<< >>>", kernel->name));
  }
  const twinpu::isa::PendingLaunch& launch = *std::exchange(innermost, innermost->outer);
  launch.submit(launch, *kernel, arguments);
}

extern "C" void twinpu_end_launch(twinpu::isa::PendingLaunch* launch) {
  if (innermost != launch) return;
  innermost = launch->outer;
  if (std::uncaught_exceptions() == 0) {
    twinpu::runtime::report_failure(&launch->site,
                                    "<<< >>> is used on a function that is not a kernel");
  }
}
