// The input and the verification that both programs share: `center [TILES]`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

constexpr int kTasks = 8;
constexpr int kTile = 256;

struct Problem {
  Problem(int argc, char** argv)
      : tiles(std::clamp(argc > 1 ? std::atoi(argv[1]) : 6, 1, 1000)),
        input(kTasks * tiles * kTile),
        output(input.size()),
        bytes(input.size() * sizeof(float)) {
    for (size_t i = 0; i < input.size(); ++i) input[i] = static_cast<float>(i * i % 7);
  }

  int verify() const {
    const double mean =
        std::accumulate(input.begin(), input.end(), 0.0) / static_cast<double>(input.size());
    const bool is_right =
        std::equal(input.begin(), input.end(), output.begin(),
                   [=](float x, float y) { return std::fabs(x - mean - y) < 1e-5; });
    std::puts(is_right ? "passed" : "failed");
    return is_right ? 0 : 1;
  }

  int tiles;  // for each task
  std::vector<float> input;
  std::vector<float> output;
  size_t bytes;
};
