#pragma once

// What the ACL calls share.

#include <memory>

#include "acl/acl.h"
#include "twinpu/base/arithmetic.h"
#include "twinpu/runtime/api.h"
#include "twinpu/runtime/platform.h"

namespace twinpu::ascend {

runtime::Platform& platform();

// What aclInit's file sets.
struct Configured {
  std::uint64_t dump_bytes = 30 * kKiB;
};
Configured& configured();
Configured read_configuration(const char* path);

// What submit() does, but for keeping the error.
Status launch_kernel(const isa::PendingLaunch& launch, const isa::Kernel& kernel,
                     const void* arguments);

// The device of this thread's context. Throws if there is none.
runtime::Device& current_device();

// A null handle is the current device's default stream. Throws if it is being captured.
std::shared_ptr<runtime::Queue> queue_of(aclrtStream handle);

// Throws if the copy is between two devices, and peer access is not enabled.
void check_peer_access(const void* to, const void* from);

// Keeps a failure for aclrtGetLastError.
aclError to_code(Status status);

template <class Body>
aclError call(const char* function, const Body& body) {
  return to_code(runtime::call_api(function, body));
}

}  // namespace twinpu::ascend
