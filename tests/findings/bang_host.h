#pragma once

// The host's side of a small BANG C program. Kernels go to the default queue.

#include <stdlib.h>

constexpr cnrtDim3_t kOneTask = {1, 1, 1};
constexpr cnrtDim3_t kOneCluster = {4, 1, 1};

template <class T = float>
T* unset(size_t count) {
  void* memory = nullptr;
  cnrtMalloc(&memory, count * sizeof(T));
  return static_cast<T*>(memory);
}

template <class T = float>
T* zeros(size_t count) {
  T* memory = unset<T>(count);
  cnrtMemset(memory, 0, count * sizeof(T));
  return memory;
}

// Waits for the kernels, and copies a result to the host.
template <class T>
void fetch(T* result, size_t count) {
  if (cnrtQueueSync(nullptr) != cnrtSuccess) return;
  void* host = malloc(count * sizeof(T));
  cnrtMemcpy(host, result, count * sizeof(T), cnrtMemcpyDevToHost);
  free(host);
}
