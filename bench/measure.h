// The host's side of a benchmark: `program OPERATION TYPE` prints the median seconds of a launch.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#ifndef COUNT
#define COUNT (1 << 24)
#endif

constexpr int kCount = COUNT;

enum class Operation : unsigned char { kAdd, kMul, kExp };

template <class Launch>
double median_seconds(const Launch& launch) {
  std::vector<double> seconds(21);
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    launch();
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

// `Device` has upload(), download() and run(), which launches and waits.
template <class T, class Device>
int measure(Operation operation, Device& device) {
  std::vector<T> x(kCount), y(kCount), z(kCount);
  for (int i = 0; i < kCount; ++i) {
    x[i] = static_cast<T>((static_cast<float>(i % 1021) / 256) - 2);
    y[i] = static_cast<T>((static_cast<float>(i % 509) / 128) - 2);
  }
  T* const on_device[] = {device.upload(z), device.upload(x), device.upload(y)};
  const double seconds =
      median_seconds([&] { device.run(operation, on_device[0], on_device[1], on_device[2]); });

  device.download(z, on_device[0]);
  for (int i = 0; i < kCount; ++i) {
    const float a = x[i], b = y[i];
    const float expected = operation == Operation::kAdd   ? a + b
                           : operation == Operation::kMul ? a * b
                                                          : std::exp(a);
    if (std::fabs(z[i] - expected) <= 1e-3F * std::fabs(expected)) continue;
    std::fprintf(stderr, "element %d is wrong\n", i);
    return 1;
  }
  std::printf("%g\n", seconds);
  return 0;
}

template <class Device>
int measure(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string name = argv[1];
  const Operation operation = name == "add"   ? Operation::kAdd
                              : name == "mul" ? Operation::kMul
                                              : Operation::kExp;
  Device device;
  return std::string(argv[2]) == "half" ? measure<half>(operation, device)
                                        : measure<float>(operation, device);
}
