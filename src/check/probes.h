#pragma once

// The machine's side of isa/probe.h.
//
// A probe is open on a window of bytes in which its access is in bounds and, for a load, set. The
// code only logs its addresses there. The logs are folded into spans and checked for races before
// anything else happens on the core.

#include <memory>

#include "twinpu/check/core_checker.h"
#include "twinpu/isa/probe.h"

namespace twinpu::check {

class Probes {
 public:
  explicit Probes(CoreChecker& checker) : checker_(checker) {}

  // Returns the core's probes, all closed.
  isa::Probe* start(machine::Core& core);

  std::uint64_t access(const isa::InlineAccess& access, const void* base, const void* address,
                       std::uint64_t bytes, std::uint64_t unset);
  bool sweep(std::span<const isa::Sweep> sweeps);
  void decide(const isa::Site* site, isa::Decision decision);

  void flush() {
    is_sweeping_ = false;
    if (!open_.empty()) flush_logs();
  }
  // The logs must be empty.
  void close_all();

 private:
  static constexpr std::size_t kLogLength = 1024;

  struct Window {
    const isa::InlineAccess* access = nullptr;
    std::optional<machine::Buffer> buffer;  // none for the stack
    std::uint64_t reach = 0;                // how far to look for unset bytes when it next opens
    bool is_open = false;
    std::size_t idle = 0;  // flushes since it was last used
    std::array<std::uintptr_t, kLogLength> log;
  };

  [[nodiscard]] Use use_of(const isa::InlineAccess& access) const;
  [[nodiscard]] Range stack() const;
  const machine::Buffer* locate(const void* base, const void* address);
  bool admit(const isa::InlineAccess& access, const machine::Buffer* buffer, const void* address,
             std::uint64_t bytes);
  std::uint64_t unset_mask(const isa::InlineAccess& access, Range bytes,
                           const CoreChecker::Target& target);
  void observe(const isa::InlineAccess& access, Span span, const CoreChecker::Target& target);
  void open(const isa::InlineAccess& access, const machine::Buffer* buffer, Range bytes);
  void flush_logs();
  void flush_log(const Window& window, const isa::Probe& probe);

  CoreChecker& checker_;
  machine::Core* core_ = nullptr;
  std::vector<isa::Probe> probes_;
  std::vector<std::unique_ptr<Window>> windows_;
  std::vector<std::size_t> open_;  // in the order in which they opened
  bool is_sweeping_ = false;
  const Origin* origin_ = nullptr;  // of the latest unset load
  std::vector<const isa::Site*> decided_;
};

}  // namespace twinpu::check
