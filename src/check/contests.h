#pragma once

#include <functional>

#include "twinpu/check/core_order.h"

namespace twinpu::check {

// Two cores' traces that have bytes in common, and of which one writes.
struct Contest {
  Trace& earlier;
  Trace& later;
  std::uintptr_t address;          // of such a byte
  std::span<Trace* const> nearby;  // all the traces that overlap either, and more
};

// Visits enough contests that, if all of those are ordered, all are: for each byte, every access
// with the writes just before and after it. Their order depends on no schedule.
void for_each_contest(Zone& zone, const CoreOrder& order,
                      const std::function<void(const Contest&)>& visitor);

}  // namespace twinpu::check
