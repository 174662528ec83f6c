#pragma once

#include <csetjmp>
#include <csignal>
#include <functional>

#include "twinpu/isa/abi.h"

namespace twinpu::machine {

// Turns a signal in a kernel's scalar code, which runs natively, into a fault of that kernel.
class Trap {
 public:
  // Runs the kernel, and throws if it crashes.
  void run(isa::CoreState& core, const void* arguments);

  // Runs a copy or a fill of the user's host memory, and returns false if it crashes.
  static bool survives(const std::function<void()>& transfer);

 private:
  static void install();
  static void handle(int signal, siginfo_t* details, void* context);

  sigjmp_buf exit_;
  bool armed_ = false;
  volatile std::sig_atomic_t signal_ = 0;
  void* volatile address_ = nullptr;
};

}  // namespace twinpu::machine
