// Scalar loops, for timing their checks: `program KERNEL` prints the median seconds of a launch.
// Each kernel reads the tables `x`, `y` and `index`, and writes `z`, each task its own part.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <vector>

constexpr int kTasks = 8;
constexpr int kCount = 1 << 22;
constexpr int kShare = kCount / kTasks;
constexpr int kSide = 2048;   // of the tables, seen as square
constexpr int kMatrix = 256;  // the side of a matrix product
constexpr int kBins = 256;
constexpr int kTile = 4096;
constexpr int kRounds = 8;  // over each tile on the chip
constexpr int kRow = 64;    // of an embedding

// A permutation of the indices that has no stride and is its own inverse.
constexpr unsigned shuffled(unsigned i) { return i ^ ((i % 2048 * 2654435761U) >> 21 << 11); }

// Small whole numbers, so that sums are exact in any order.
struct Tables {
  Tables() {
    for (int i = 0; i < kCount; ++i) {
      x[i] = static_cast<float>((i % 13) - 6);
      y[i] = static_cast<float>((i % 7) - 3);
      index[i] = static_cast<int>((i * 2654435761U) >> 20);
      ++bins[(i / kShare * kBins) + (index[i] % kBins)];
    }
  }

  std::vector<float> x = std::vector<float>(kCount), y = x, z = x;
  std::vector<float> bins = std::vector<float>(kTasks * kBins);  // of each task's indices
  std::vector<int> index = std::vector<int>(kCount);
};

// What each kernel should leave in z[i], and how many elements it writes.
struct Formula {
  int count;
  std::function<float(const Tables&, int)> at;
};

template <class Term>
float sum(int count, Term term) {
  float total = 0;
  for (int i = 0; i < count; ++i) total += term(i);
  return total;
}

inline float convolved(const Tables& t, int i) {
  return sum(9, [&](int tap) {
    const int row = (i / kSide) + (tap / 3) - 1, column = (i % kSide) + (tap % 3) - 1;
    const bool inside = row >= 0 && row < kSide && column >= 0 && column < kSide;
    return inside ? t.x[(row * kSide) + column] * t.y[tap] : 0;
  });
}

inline Formula formula_of(const std::string& kernel) {
  using T = const Tables&;
  const auto axpy = [](T t, int i) { return (2 * t.x[i]) + t.y[i]; };
  const auto rounds = [](T t, int i) { return (kRounds * t.x[i]) + t.y[i]; };
  const std::map<std::string, Formula> formulas = {
      {"axpy", {kCount, axpy}},
      {"interleaved", {kCount, axpy}},
      {"tiles", {kCount, rounds}},
      {"registers", {kCount, rounds}},
      {"relu", {kCount, [](T t, int i) { return std::max(t.x[i], 0.0F); }}},
      {"transpose", {kCount, [](T t, int i) { return t.x[(i % kSide * kSide) + (i / kSide)]; }}},
      {"gather", {kCount, [](T t, int i) { return t.x[t.index[i]]; }}},
      {"scatter", {kCount, [](T t, int i) { return t.x[shuffled(i)]; }}},
      {"embedding",
       {kCount, [](T t, int i) { return t.x[(t.index[i / kRow] * kRow) + (i % kRow)] + 1; }}},
      {"convolve", {kCount, convolved}},
      {"reduce",
       {kSide, [](T t, int i) { return sum(kSide, [&](int k) { return t.x[(i * kSide) + k]; }); }}},
      {"matmul",
       {kMatrix * kMatrix,
        [](T t, int i) {
          return sum(kMatrix, [&](int k) {
            return t.x[(i / kMatrix * kMatrix) + k] * t.y[(k * kMatrix) + (i % kMatrix)];
          });
        }}},
      {"histogram", {kTasks * kBins, [](T t, int i) { return t.bins[i]; }}}};
  return formulas.at(kernel);
}

// `Device` has upload(), download() and run(), as in measure.h.
template <class Device, class Kernels>
int measure_scalar(int argc, char** argv, const Kernels& kernels) {
  if (argc != 2 || kernels.count(argv[1]) == 0) return 2;
  Tables tables;
  Device device;
  float *x = device.upload(tables.x), *y = device.upload(tables.y), *z = device.upload(tables.z);
  int* index = device.upload(tables.index);
  std::vector<double> seconds(11);
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    device.run(kernels.at(argv[1]), z, x, y, index);
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  device.download(tables.z, z);
  const Formula formula = formula_of(argv[1]);
  for (int i = 0; i < formula.count; ++i) {
    if (tables.z[i] == formula.at(tables, i)) continue;
    std::fprintf(stderr, "element %d is wrong\n", i);
    return 1;
  }
  std::sort(seconds.begin(), seconds.end());
  std::printf("%g\n", seconds[seconds.size() / 2]);
  return 0;
}
