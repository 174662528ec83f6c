#include "twinpu/runtime/launch.h"

#include <array>

#include "twinpu/base/settings.h"
#include "twinpu/check/checker.h"
#include "twinpu/isa/host_calls.h"
#include "twinpu/runtime/device.h"
#include "twinpu/runtime/watchdog.h"

namespace twinpu::runtime {
namespace {

// Launches nest when an argument of one kernel launches another.
thread_local isa::PendingLaunch* innermost = nullptr;

struct alignas(64) ArgumentBlock {
  std::array<char, 64> bytes;
};

void run(Queue& queue, const Work& work, const isa::Kernel& kernel, const void* arguments,
         machine::Grid grid, const machine::Naming& naming) {
  check::Checker checker;
  const std::array<machine::Observer*, 1> observers = {&checker};
  std::optional<Watched> watched;
  const machine::Outcome outcome = queue.device().backend().run(
      {kernel, arguments, grid, naming, std::span(observers).first(settings().check ? 1 : 0),
       [&](machine::Freeze freeze) { watched.emplace(work, std::move(freeze)); }});
  watched.reset();
  show(outcome);
  if (outcome.stopped) throw Error(Status::kKernelFault, "kernel {} failed", kernel.name);
  if (settings().check) queue.uses(work, checker.take_usage());
}

void refuse(isa::Kind kind, const isa::Site* site, std::string message) {
  report::publish({.kind = kind, .site = site, .message = std::move(message), .stops = true});
}

isa::Kind kind_of(Status status) {
  if (status == Status::kInvalidValue) return isa::Kind::kLaunchShape;
  return status == Status::kUnsupported ? isa::Kind::kUnsupported : isa::Kind::kInvalidArgument;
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
    queue->submit([&target = *queue, &kernel, copy = std::move(copy), grid, naming,
                   work = Work({kernel.name, &pending.site}, Work::Deed::kKernel)] {
      run(target, work, kernel, copy.data(), grid, *naming);
    });
    return Status::kOk;
  } catch (const Error& error) {
    refuse(kind_of(error.status()), &pending.site,
           fmt::format("cannot launch {}: {}", kernel.name, error.what()));
    return error.status();
  }
}

extern "C" void twinpu_begin_launch(isa::PendingLaunch* launch) {
  begin_call(isa::kLaunchCallee);
  if (const isa::Site* site = current_call().site) launch->site = *site;
  launch->outer = std::exchange(innermost, launch);
}

extern "C" void twinpu_launch(const isa::Kernel* kernel, const void* arguments) {
  begin_call(kernel->name);
  if (innermost == nullptr) {
    return refuse(isa::Kind::kLaunchShape, current_call().site,
                  fmt::format("kernel {} was called without <<< >>>", kernel->name));
  }
  const isa::PendingLaunch& launch = *std::exchange(innermost, innermost->outer);
  launch.submit(launch, *kernel, arguments);
}

extern "C" void twinpu_end_launch(isa::PendingLaunch* launch) {
  if (innermost != launch) return;
  innermost = launch->outer;
  if (std::uncaught_exceptions() == 0) {
    refuse(isa::Kind::kLaunchShape, &launch->site,
           "<<< >>> is used on a function that is not a kernel");
  }
}

}  // namespace twinpu::runtime
