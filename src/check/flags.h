#pragma once

#include <vector>

#include "twinpu/machine/core.h"

namespace twinpu::check {

// Finds flags that are raised past their limit, or are still up when the kernel ends.
class Flags {
 public:
  void start() { raised_.clear(); }
  void signal(machine::Core& core, const isa::Site* site, const isa::Signal& signal);
  void wait(std::uint32_t flag);
  void finish(machine::Core& core) const;

 private:
  struct Raise {
    std::uint32_t flag;
    const isa::Site* site;
  };

  std::vector<Raise> raised_;  // oldest first
};

}  // namespace twinpu::check
