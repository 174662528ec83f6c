// What the BANG C benchmarks of elementwise operations share.
#pragma once

#include <bang.h>

#include "measure.h"

#ifndef TILE_BYTES
#define TILE_BYTES (64 * 1024)
#endif
#ifndef TASKS
#define TASKS 32
#endif

constexpr int kTileBytes = TILE_BYTES;

template <class T>
__mlu_func__ void compute(Operation operation, T* c, const T* a, const T* b) {
  constexpr int kTile = kTileBytes / sizeof(T);
  if (operation == Operation::kAdd) __bang_add(c, a, b, kTile);
  if (operation == Operation::kMul) __bang_mul(c, a, b, kTile);
  if (operation == Operation::kExp) __bang_active_exphp(c, a, kTile);
}

constexpr cnrtDim3_t kTasks{4, TASKS / 4, 1};

// Each benchmark has its own.
template <class T>
void launch(Operation operation, T* z, T* x, T* y);

struct Mlu {
  template <class T>
  T* upload(std::vector<T>& host) {
    void* device = nullptr;
    CNRT_CHECK(cnrtMalloc(&device, kCount * sizeof(T)));
    CNRT_CHECK(cnrtMemcpy(device, host.data(), kCount * sizeof(T), cnrtMemcpyHostToDev));
    return static_cast<T*>(device);
  }

  template <class T>
  void download(std::vector<T>& host, T* device) {
    CNRT_CHECK(cnrtMemcpy(host.data(), device, kCount * sizeof(T), cnrtMemcpyDevToHost));
  }

  template <class T>
  void run(Operation operation, T* z, T* x, T* y) {
    launch(operation, z, x, y);
    CNRT_CHECK(cnrtQueueSync(nullptr));
  }
};
