// Copies between two devices, which a program has to enable first.

#include <set>

#include "state.h"
#include "twinpu/runtime/allocation.h"

namespace twinpu::ascend {
namespace {

using Link = std::pair<const runtime::Device*, const runtime::Device*>;

struct Links {
  std::mutex mutex;
  std::set<Link> enabled;
};

Links& links() {
  static auto* const instance = new Links;
  return *instance;
}

Link link(const runtime::Device& device, int peer) {
  if (&device == &platform().device(peer))
    throw Error(Status::kInvalidValue, "device {} cannot be its own peer", peer);
  return {&device, &platform().device(peer)};
}

const runtime::Device* owner(const void* address) {
  const std::optional<runtime::Allocation> allocation = runtime::find_allocation(address);
  return allocation ? allocation->device : nullptr;
}

}  // namespace

// The manual does not say which direction a copy needs, so either will do.
void check_peer_access(const void* to, const void* from) {
  const runtime::Device* const target = owner(to);
  const runtime::Device* const source = owner(from);
  if (target == nullptr || source == nullptr || target == source) return;
  const std::lock_guard lock(links().mutex);
  if (links().enabled.contains({source, target}) || links().enabled.contains({target, source}))
    return;
  throw Error(Status::kInvalidValue,
              "a copy between two devices needs aclrtDeviceEnablePeerAccess first");
}

extern "C" {

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
  return call(__func__, [&] {
    link(platform().device(deviceId), peerDeviceId);
    runtime::pointee(canAccessPeer) = 1;  // all the virtual devices are connected
  });
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags) {
  return call(__func__, [&] {
    if (flags != 0) throw Error(Status::kInvalidValue, "the flags must be 0");
    const std::lock_guard lock(links().mutex);
    links().enabled.insert(link(current_device(), peerDeviceId));
  });
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId) {
  return call(__func__, [&] {
    const std::lock_guard lock(links().mutex);
    links().enabled.erase(link(current_device(), peerDeviceId));
  });
}

}  // extern "C"

}  // namespace twinpu::ascend
