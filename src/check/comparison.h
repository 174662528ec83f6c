#pragma once

// Compares traces run by run.

#include "twinpu/check/contests.h"

namespace twinpu::check {

// A trace, and where it lies by some measure.
struct Item {
  Range range;
  Trace* trace;
};

// False if no byte is used by two cores and written. That is quicker to tell than which.
bool may_contest(std::span<Item> items);

// As for_each_contest. Scatters must be sorted.
void compare_runs(std::span<Item> items, std::span<Trace* const> nearby,
                  const std::function<void(const Contest&)>& visitor);

}  // namespace twinpu::check
