#include "twinpu/machine/trap.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "twinpu/base/error.h"
#include "twinpu/machine/core.h"
#include "twinpu/machine/mapping.h"

namespace twinpu::machine {
namespace {

std::array<struct sigaction, NSIG> earlier;
__attribute__((tls_model("initial-exec"))) thread_local sigjmp_buf* transfer_exit = nullptr;

// A kernel that overflows its stack leaves the handler none.
class SignalStack : Pinned {
 public:
  SignalStack() {
    const stack_t stack{.ss_sp = memory_.data(), .ss_size = memory_.size()};
    sigaltstack(&stack, &before_);
  }
  ~SignalStack() { sigaltstack(&before_, nullptr); }

 private:
  Mapping memory_{256 * kKiB};
  stack_t before_{};
};

}  // namespace

void Trap::handle(int signal, siginfo_t* details, void* /*context*/) {
  if (transfer_exit != nullptr && details->si_code > 0) siglongjmp(*transfer_exit, 1);
  Core* const core = Core::current();
  if (core == nullptr || !core->trap().armed_) {
    // The host's own crash goes to whoever had the signal before.
    sigaction(signal, &earlier[signal], nullptr);
    if (details->si_code <= 0) raise(signal);  // it was sent, so it will not come again by itself
    return;
  }
  core->trap().signal_ = signal;
  core->trap().address_ = details->si_addr;
  siglongjmp(core->trap().exit_, 1);
}

void Trap::install() {
  [[maybe_unused]] static const bool installed = [] {
    struct sigaction action = {};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
      sigaction(signal, &action, &earlier[signal]);
    return true;
  }();
}

bool Trap::survives(const std::function<void()>& transfer) {
  install();
  sigjmp_buf exit;
  if (sigsetjmp(exit, 0) == 0) {
    transfer_exit = &exit;
    transfer();
    transfer_exit = nullptr;
    return true;
  }
  transfer_exit = nullptr;
  return false;
}

void Trap::run(isa::CoreState& core, const void* arguments) {
  install();
  thread_local const SignalStack stack;

  // Kernel code has nothing to unwind, so jumping over it loses nothing.
  if (sigsetjmp(exit_, 0) == 0) {
    armed_ = true;
    (core.probes != nullptr ? core.kernel->checked_entry : core.kernel->entry)(arguments);
    armed_ = false;
    return;
  }
  armed_ = false;
  const isa::Site* const site = std::exchange(core.site, nullptr);
  const std::string what =
      signal_ == SIGFPE ? "divides an integer by zero, or the lowest one by -1"
      : signal_ == SIGILL
          ? "runs into a trap, or off the end of a function that returns a value"
          : fmt::format("uses address {}, which is in no buffer, or overflows its stack",
                        static_cast<void*>(address_));
  throw report::Stop(
      {isa::Kind::kCrash, nullptr,
       fmt::format("scalar code{} {}; gdb shows the line if it is built with -g",
                   site != nullptr ? " after " + report::to_string(*site) : "", what)});
}

}  // namespace twinpu::machine
