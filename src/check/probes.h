#pragma once

// The machine's side of isa/probe.h.
//
// A probe is open on a window of bytes in which its access is in bounds and, for a load, set. There
// the code only logs its addresses, and a sweep only adds to a span. Those are checked for races
// before anything else happens on the core. A probe whose accesses follow no pattern goes quiet,
// and logs nothing until the next instruction, once CoreChecker says that they can tell nothing
// new. While ThreadRaces watches, every access is a call, which does the logging.

#include <memory>
#include <optional>

#include "twinpu/check/core_checker.h"
#include "twinpu/check/thread_races.h"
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
  void on_threads(const machine::ThreadEvent& event);

  // Before an instruction, and at the end of a task.
  void flush() {
    is_sweeping_ = false;
    if (!open_.empty()) flush_logs(/*wakes=*/true);
  }
  // The logs must be empty.
  void close_all();

 private:
  static constexpr std::size_t kLogLength = 1024;
  // The other lanes of a load that may overrun are often masked away, so they cause no race.
  static constexpr std::uint64_t kSurelyUsedBytes = 4;

  struct Window {
    const isa::InlineAccess* access = nullptr;
    Range range;              // empty if it is closed
    machine::Buffer buffer;   // of no bytes for the stack
    std::uint64_t reach = 0;  // how far it last looked for unset bytes
    std::size_t idle = 0;     // flushes since it was last used
    std::size_t strays = 0;   // swept spans in a row that continued no other
    bool is_quiet = false;
    Span swept;  // of no bytes if there is none
    std::array<std::uintptr_t, kLogLength> log;
  };

  static bool has(const isa::InlineAccess& access, isa::InlineAccess::Trait trait) {
    return (access.traits & trait) != 0;
  }
  static std::uint64_t used_bytes(const isa::InlineAccess& access, std::uint64_t bytes) {
    return has(access, isa::InlineAccess::kMayOverrun) ? std::min(bytes, kSurelyUsedBytes) : bytes;
  }
  [[nodiscard]] Use use_of(const isa::InlineAccess& access) const;
  [[nodiscard]] bool is_on_stack(const isa::InlineAccess& access, Range bytes) const;
  [[nodiscard]] bool spills(const isa::InlineAccess& access, const machine::Buffer* buffer,
                            Range bytes) const;
  [[nodiscard]] Range stack() const;
  const machine::Buffer* locate(const void* base, const void* address);
  [[nodiscard]] std::optional<report::Finding> find_misuse(const isa::InlineAccess& access,
                                                           const machine::Buffer* buffer,
                                                           Range bytes) const;
  std::uint64_t unset_mask(const isa::InlineAccess& access, Range bytes,
                           const CoreChecker::Target& target);
  // Set if the latest unset load was from memory that this core does not have.
  [[nodiscard]] std::string memoryless_fix() const;
  void catch_up();
  void watch(const isa::InlineAccess& access, Range bytes, const machine::Buffer& buffer);

  // windows.cpp
  void open(const isa::InlineAccess& access, const machine::Buffer* buffer, Range bytes,
            std::uint64_t size);
  // Does what compiled code does in an open window. Null if the access is in none.
  const Window* log(const isa::InlineAccess& access, Range bytes);
  void close(std::size_t index);
  void flush_logs(bool wakes);
  void flush_log(Window& window, isa::Probe& probe);
  void flush_swept(Window& window);
  void try_quiet(Window& window);

  // sweeps.cpp
  bool admit(const isa::Sweep& sweep, Range extent);
  // Returns whether its window has many strays.
  bool add_swept(const isa::Sweep& sweep);
  void gather_strays();

  CoreChecker& checker_;
  ThreadRaces threads_;
  machine::Core* core_ = nullptr;
  std::vector<isa::Probe> probes_;
  std::vector<std::unique_ptr<Window>> windows_;
  std::vector<std::size_t> open_;  // in the order in which they opened
  bool is_sweeping_ = false;
  const Origin* origin_ = nullptr;  // of the latest unset load
  bool is_origin_own_ = false;
  std::vector<const isa::Site*> decided_;
};

}  // namespace twinpu::check
