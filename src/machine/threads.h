#pragma once

#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <exception>
#include <memory>
#include <vector>

#include "twinpu/base/pinned.h"
#include "twinpu/isa/threads.h"
#include "twinpu/machine/mapping.h"

namespace twinpu::machine {

class Core;

// A block of threads that can wait for each other.
class Threads : Pinned {
 public:
  // Both reuse what this host thread had before.
  static std::unique_ptr<Threads> start(Core& core, const isa::ThreadCode& code,
                                        const void* arguments, std::uint32_t count);
  static void recycle(std::unique_ptr<Threads> threads);

  // Runs the threads until all have ended, which it returns, or until some may be polling.
  bool run();

  // From within a thread. A width of 0 only keeps the warp in step.
  isa::Meeting meet(std::uint32_t width, std::uint64_t value);
  void yield();

  [[nodiscard]] const char* top_of_stack() const { return stack_.data() + stack_.size(); }

 private:
  enum class State : std::uint8_t { kNew, kReady, kWaiting, kEnded };

  struct Thread {
    State state = State::kNew;
    std::uint32_t width = 0;
    std::uint64_t value = 0;
    const isa::Site* site = nullptr;
    std::vector<std::uint32_t> position;
    boost::context::detail::fcontext_t context = nullptr;
    std::vector<char> frames;
  };

  struct Warp {
    std::uint32_t ready = 0;
    std::uint32_t waiting = 0;  // for the warp alone
    std::uint32_t present = 0;  // at its latest meeting
  };

  static void enter(boost::context::detail::transfer_t from);
  void resume(std::uint32_t number);
  void pause(State state);
  // These return whether a thread is polling, and whether any can go on.
  bool run_warp(std::uint32_t index);
  bool release_hindmost(std::uint32_t index);
  bool release_groups();
  bool release_group(std::uint32_t first, std::uint32_t end, const Thread& waiter);
  void release(std::uint32_t number);
  [[noreturn]] void report_stuck() const;

  Core* core_ = nullptr;
  void (*code_)(const void*) = nullptr;
  std::vector<std::max_align_t> arguments_;
  Mapping stack_;
  std::vector<Thread> threads_;  // it never shrinks
  std::array<Warp, isa::kMostThreads / isa::kWarp> warps_;
  std::array<std::uint64_t, isa::kMostThreads> values_;  // of each one's latest meeting
  isa::Triple shape_;
  std::uint32_t count_ = 0;
  std::uint32_t live_ = 0;
  std::uint32_t running_ = 0;
  boost::context::detail::fcontext_t outside_ = nullptr;
  std::exception_ptr fault_;
};

}  // namespace twinpu::machine
