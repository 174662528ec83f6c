// The host's side of the benchmarks of products.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int kSize = 1024;  // of each side of the matrices

// Each dialect's program defines these.
void* allocate(size_t bytes);
void transfer(void* to, void* from, size_t bytes, bool is_upload);
void finish();

// Small whole numbers, whose sums are exact in any order.
template <class T>
struct Tensor {
  Tensor(int count, unsigned seed)
      : host(count), device(static_cast<T*>(allocate(count * sizeof(T)))) {
    for (T& value : host)
      value = static_cast<T>(static_cast<int>((seed = (seed * 1664525) + 1013904223) >> 28) - 8);
    transfer(device, host.data(), count * sizeof(T), true);
  }

  // Of `count` elements from `first` and from `other_first`.
  [[nodiscard]] float dot(int first, const Tensor& other, int other_first, int count) const {
    float sum = 0;
    for (int i = 0; i < count; ++i)
      sum += static_cast<float>(host[first + i]) * static_cast<float>(other.host[other_first + i]);
    return sum;
  }

  std::vector<T> host;
  T* device;
};

// Every 61st element is checked, which reaches each row and each column of every tile.
template <class Launch, class Expected>
int measure(int count, Launch launch, Expected expected) {
  Tensor<float> result(count, 0);
  std::vector<double> seconds(21);
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    launch(result.device);
    finish();
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  transfer(result.host.data(), result.device, count * sizeof(float), false);
  for (int i = 0; i < count; i += 61) {
    if (result.host[i] == expected(i)) continue;
    fprintf(stderr, "element %d is wrong\n", i);
    return 1;
  }
  std::sort(seconds.begin(), seconds.end());
  printf("%g\n", seconds[seconds.size() / 2]);
  return 0;
}
