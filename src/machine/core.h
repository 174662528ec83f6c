#pragma once

#include <array>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "twinpu/base/pinned.h"
#include "twinpu/isa/threads.h"
#include "twinpu/machine/core_flags.h"
#include "twinpu/machine/launch.h"
#include "twinpu/machine/memory_map.h"
#include "twinpu/machine/rendezvous.h"
#include "twinpu/machine/report.h"
#include "twinpu/machine/trap.h"

namespace twinpu::machine {

class Threads;

// A scalar unit that issues instructions to pipes. An instruction runs at once unless its pipe is
// held up by a wait; then it queues, and the scalar unit goes on.
class Core : public isa::CoreState, Pinned {
 public:
  // What a core shares with others.
  struct Surroundings {
    LocalMemory& own_memory;
    const LocalMemory& cluster_memory;
    std::array<Rendezvous*, 3> groups;  // by isa::Scope
    Strand& strand;
    Report& report;
    std::function<const LocalMemory&(std::uint32_t)> memory_of_cluster;  // of its gang
    std::function<LocalMemory&(std::uint32_t)> memory_of_core;           // of its cluster
    CoreFlags& core_flags;
  };

  Core(const Launch& launch, Place place, const Surroundings& surroundings);
  ~Core();

  // The core whose kernel code this thread is running, or null.
  static Core* current() { return current_; }

  // Runs the kernel and drains the pipes.
  void run();

  void issue(chip::Pipe pipe, isa::Instruction instruction, isa::Order order);
  void touch(const isa::Touch& touch);
  void yield();
  void print(std::string_view text);
  // The message says what the site's callee did; the kernel and the core are added.
  void report(report::Finding finding) { report_.add_finding(place_, std::move(finding)); }

  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] Place place() const { return place_; }
  [[nodiscard]] chip::Pipe running_pipe() const { return running_pipe_; }
  // Whether instructions are queued behind a wait.
  [[nodiscard]] bool has_backlog() const { return queued_ > 0; }
  // After a barrier, it is higher than that of every core before it.
  [[nodiscard]] std::uint32_t phase() const { return phase_; }
  // How many cores took the lock before this one, which holds it. Throws if it does not.
  [[nodiscard]] std::uint64_t turn_at(std::uint32_t lock) const;
  isa::Reservation in_cluster(const void* address, std::uint32_t cluster) {
    return map_.in_cluster(address, cluster, memory_of_cluster_(cluster));
  }
  isa::Reservation in_core(const void* address, std::uint64_t bytes, std::uint32_t core);
  // All of the memory that holds a buffer of this core or a neighbour.
  [[nodiscard]] Buffer whole_memory_of(const Buffer& buffer) const;
  [[nodiscard]] CoreFlags& core_flags() const { return core_flags_; }
  // Which opening of the barrier this core has last arrived for.
  std::uint64_t& ticket(isa::Scope scope, std::uint16_t barrier) {
    return tickets_[{scope, barrier}];
  }
  MemoryMap& memory() { return map_; }
  Trap& trap() { return trap_; }
  std::string take_printed() { return std::move(printed_); }

  // What the earliest instruction that cannot run is waiting for.
  [[nodiscard]] report::Finding obstacle() const;

  // core_threads.cpp: see the calls of isa/threads.h.
  void run_threads(const isa::ThreadCode& code, const void* arguments);
  isa::Meeting meet(std::uint32_t width, std::uint64_t value);
  void announce(const ThreadEvent& event);
  [[nodiscard]] bool is_in_thread() const { return is_in_thread_; }
  [[nodiscard]] std::string thread_name(std::uint32_t number) const;
  // The frames of the running code.
  [[nodiscard]] isa::AddressRange stack() const;

  void* checks = nullptr;  // what the checker keeps for this core

 private:
  struct Queued {
    isa::Opcode opcode;
    isa::Order order;
    const isa::Site* site;
    std::uint64_t sequence;
    std::vector<std::max_align_t> storage;  // the descriptor, then a task's arguments

    [[nodiscard]] isa::Instruction instruction() const { return {opcode, storage.data()}; }
  };

  struct HeldLock {
    std::uint32_t number;
    std::uint64_t turn;
    const isa::Site* site;
  };

  struct Recycle {
    void operator()(Threads* threads) const;
  };

  static constexpr std::int64_t kBudget = 2048;

  template <class Body>
  void as_threads(const Body& body);
  void run_block(const isa::ThreadCode& code, const void* arguments);
  void advance_threads();
  void resume_threads();
  void yield_thread();

  void enqueue(chip::Pipe pipe, isa::Instruction instruction, isa::Order order);
  void pump();
  void wait_for(chip::PipeSet pipes);
  [[nodiscard]] bool has_queued(chip::PipeSet pipes, std::uint64_t before = UINT64_MAX) const;
  bool is_ready(isa::Instruction instruction, std::uint64_t sequence);
  // Returns Event::digest.
  std::uint64_t* announce(chip::Pipe pipe, isa::Instruction instruction, isa::Order order);
  void retire(chip::Pipe pipe, isa::Instruction instruction, isa::Order order);
  Rendezvous& group(isa::Scope scope) { return *groups_[static_cast<std::size_t>(scope)]; }

  __attribute__((tls_model("initial-exec"))) static inline thread_local Core* current_ = nullptr;

  const Launch& launch_;
  Place place_;
  std::array<Rendezvous*, 3> groups_;
  Strand& strand_;
  Report& report_;
  std::function<const LocalMemory&(std::uint32_t)> memory_of_cluster_;
  std::function<LocalMemory&(std::uint32_t)> memory_of_core_;
  CoreFlags& core_flags_;
  MemoryMap map_;
  Trap trap_;

  std::array<std::list<Queued>, chip::kPipeCount> pipes_;
  std::uint64_t queued_ = 0;
  std::uint64_t sequence_ = 0;
  chip::Pipe running_pipe_ = chip::Pipe::kScalar;  // another only inside a task
  std::unique_ptr<Threads, Recycle> threads_;      // that have not ended, and count as queued
  bool is_in_thread_ = false;
  bool has_waited_ = false;
  std::uint32_t phase_ = 0;
  const isa::Site* crossed_ = nullptr;  // by its last arrival at a barrier

  std::array<std::uint16_t, isa::kFlagCount> flags_{};
  std::vector<HeldLock> locks_;
  std::map<std::pair<isa::Scope, std::uint16_t>, std::uint64_t> tickets_;
  std::vector<isa::Access> accesses_;
  std::string printed_;
};

}  // namespace twinpu::machine
