#pragma once

// The host's side of a small Ascend C program. Kernels go to the default stream.

#include <stdlib.h>

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;

template <class T = float>
T* unset(size_t count) {
  void* memory = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&memory, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
  return static_cast<T*>(memory);
}

template <class T = float>
T* zeros(size_t count) {
  T* memory = unset<T>(count);
  aclrtMemset(memory, count * sizeof(T), 0, count * sizeof(T));
  return memory;
}

// Waits for the kernels, and copies a result to the host.
template <class T>
void fetch(T* result, size_t count) {
  if (aclrtSynchronizeStream(nullptr) != ACL_SUCCESS) return;
  void* host = malloc(count * sizeof(T));
  aclrtMemcpy(host, count * sizeof(T), result, count * sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST);
  free(host);
}

// For kernels.
template <class T>
__aicore__ GlobalTensor<T> global(__gm__ T* start) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(start);
  return tensor;
}

// Later work on the event's second pipe waits for earlier work on its first.
template <HardEvent kEvent>
__aicore__ void order() {
  SetFlag<kEvent>(EVENT_ID0);
  WaitFlag<kEvent>(EVENT_ID0);
}

template <class T>
__aicore__ __ubuf__ T* raw(const LocalTensor<T>& tensor) {
  return reinterpret_cast<__ubuf__ T*>(tensor.GetPhyAddr());
}
