#pragma once

#include <functional>
#include <memory>

#include "twinpu/machine/launch.h"
#include "twinpu/runtime/queue.h"

namespace twinpu::runtime {

// A launch's configuration, in the machine's terms.
struct Plan {
  std::shared_ptr<Queue> queue;
  machine::Grid grid;
  std::shared_ptr<const machine::Naming> naming;
};

// Copies the arguments and queues the kernel. <<< >>> has no result, so if `plan` throws, or the
// device is another chip, that is a finding, even with checks off, as well as returned.
Status launch(const isa::PendingLaunch& pending, const isa::Kernel& kernel, const void* arguments,
              const std::function<Plan()>& plan);

}  // namespace twinpu::runtime
