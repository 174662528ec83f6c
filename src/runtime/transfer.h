#pragma once

// Copies and fills. Each call checks its pointers at once; with a queue, the bytes move in their
// turn.

#include <cstdint>

#include "twinpu/runtime/allocation.h"
#include "twinpu/runtime/queue.h"

namespace twinpu::runtime {

enum class Side : std::uint8_t { kHost, kDevice, kEither };

struct Direction {
  Side from;
  Side to;
};

// Whether the address is in plain host memory, which the API did not allocate.
inline bool is_pageable(const void* address) { return !find_allocation(address); }

void copy(void* to, const void* from, std::uint64_t bytes, Direction direction,
          Queue* queue = nullptr);
void fill(void* to, int value, std::uint64_t bytes, Side side, Queue* queue = nullptr);

}  // namespace twinpu::runtime
