#pragma once

#include <chrono>
#include <list>

#include "twinpu/base/pinned.h"
#include "twinpu/machine/scheduler.h"
#include "twinpu/runtime/work.h"

namespace twinpu::runtime {

// Writes what the kernel printed, and publishes its findings.
void show(const machine::Outcome& outcome);

// While this exists, Ctrl-C or the end of TWINPU_TIMEOUT reports where the launch's cores are, and
// ends the process.
class Watched : Pinned {
 public:
  Watched(const Work& launch, machine::Freeze freeze);
  ~Watched();

 private:
  class Watchdog;

  const Work& launch_;
  machine::Freeze freeze_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::list<const Watched*>::iterator entry_;
};

}  // namespace twinpu::runtime
