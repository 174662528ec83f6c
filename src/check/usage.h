#pragma once

#include <optional>
#include <vector>

#include "twinpu/check/span.h"
#include "twinpu/isa/abi.h"

namespace twinpu::check {

// The bytes that a launch or a transfer read and wrote, for comparing it with others.
struct Usage {
  struct Use {
    Span span;
    const isa::Site* site = nullptr;
    bool writes = false;
    bool atomic = false;
  };

  std::vector<Use> uses;
};

struct Clash {
  Usage::Use first;
  Usage::Use second;
  Range bytes;
};

// Bytes that both use and one writes, if any. Two atomics never clash.
std::optional<Clash> find_clash(const Usage& first, const Usage& second);

}  // namespace twinpu::check
