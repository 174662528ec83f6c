// What the Ascend C benchmarks' devices share.
#pragma once

#include <vector>

#include "acl/acl.h"

struct NpuMemory {
  NpuMemory() { aclrtSetDevice(0); }

  template <class T>
  T* upload(const std::vector<T>& host) {
    const size_t bytes = host.size() * sizeof(T);
    void* device = nullptr;
    aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(device, bytes, host.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return static_cast<T*>(device);
  }

  template <class T>
  void download(std::vector<T>& host, T* device) {
    const size_t bytes = host.size() * sizeof(T);
    aclrtMemcpy(host.data(), bytes, device, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
  }
};
