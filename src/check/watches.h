#pragma once

#include <array>

#include "twinpu/check/use.h"
#include "twinpu/isa/watch.h"
#include "twinpu/machine/core.h"

namespace twinpu::check {

// Accesses that the kernel itself has forbidden.
class Watches {
 public:
  void set(machine::Core& core, unsigned slot, const isa::Watch& watch);
  void check(machine::Core& core, const Use& use, const Span& span,
             const machine::Buffer& buffer) const;

  [[nodiscard]] bool any() const { return any_; }

 private:
  struct Slot {
    isa::Watch watch;
    Span bytes;
    const isa::Site* site;
  };

  bool any_ = false;
  std::array<Slot, isa::kWatches> slots_{};
};

}  // namespace twinpu::check
