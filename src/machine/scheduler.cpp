// Runs the cores of a launch as fibers on host threads.
//
// Work is handed out in units: whole clusters if there are enough for every thread, since their
// barriers then stay within one, and single cores otherwise. A fiber never changes thread. A thread
// takes another unit only when its fibers are blocked or polling, so cores that never synchronise
// run one after another in the same warm memory. It never holds more than its share of the chip.

#include "twinpu/machine/scheduler.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <thread>

#include "twinpu/base/error.h"
#include "twinpu/machine/core.h"
#include "twinpu/machine/coroutine.h"
#include "twinpu/machine/report.h"
#include "twinpu/machine/thread_pool.h"

namespace twinpu::machine {
namespace {

constexpr std::chrono::microseconds kLinger(100);
constexpr std::chrono::milliseconds kTimeToYield(100);

// Unwinds a core whose launch is ending.
struct Cancelled {};

struct Cluster {
  Rendezvous rendezvous;
  std::mutex mutex;
  std::optional<LocalMemory> memory;
  // Of each core, if they reach each other's. They then share a thread, and may end in any order.
  std::map<std::uint32_t, LocalMemory> own_memories;

  // The first core makes it. std::call_once would cost each task a system call.
  const LocalMemory& memory_for(const Layout& layout) {
    const std::lock_guard lock(mutex);
    return memory ? *memory : memory.emplace(layout);
  }
};

struct Gang {
  Gang(std::size_t cluster_count, std::uint64_t units)
      : clusters(cluster_count), unfinished(units) {}

  Rendezvous rendezvous;
  std::vector<Cluster> clusters;
  std::uint64_t unfinished;
};

class Scheduler : Pinned {
 public:
  explicit Scheduler(const Launch& launch)
      : launch_(launch),
        grid_(launch.grid),
        core_layout_(launch.chip, launch.kernel, Layout::Owner::kCore, grid_.unreserved),
        cluster_layout_(launch.chip, launch.kernel, Layout::Owner::kCluster) {
    const std::uint64_t clusters =
        std::min<std::uint64_t>(grid_.gangs, grid_.resident) * grid_.clusters;
    cores_per_unit_ = clusters >= launch.threads || grid_.reaches_neighbours ? grid_.cores : 1;
    units_per_gang_ = std::uint64_t{grid_.clusters} * grid_.cores / cores_per_unit_;
    const std::uint64_t units = clusters * grid_.cores / cores_per_unit_;
    workers_ = std::vector<Worker>(std::min<std::uint64_t>(launch.threads, units));
    share_ = ceil_div(units, workers_.size());
  }

  [[nodiscard]] std::size_t worker_count() const { return workers_.size(); }

  // A thread that comes late finds nothing to do, and touches nothing of the launch.
  void work(std::size_t index) {
    Worker& worker = workers_[index];
    std::unique_lock lock(mutex_);
    for (bool polling = false; !worker.units.empty() || has_unstarted();) {
      if ((worker.ready.empty() || polling) && worker.units.size() < share_ && can_start()) {
        start_unit(worker);
      }
      if (!worker.ready.empty()) {
        polling = resume_next(worker, lock);
      } else if (is_stuck()) {
        stop(State::kDeadlocked);
      } else {
        worker.wait(lock);
      }
    }
    // Other threads may be asleep, waiting for a core that has just ended here.
    if (is_stuck()) stop(State::kDeadlocked);
  }

  Outcome finish() {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return live_units_ == 0; });
    newest_gang_.reset();
    return report_.outcome(launch_);
  }

  std::optional<Outcome> freeze() {
    std::unique_lock lock(mutex_);
    if (live_units_ == 0 && !has_unstarted()) return std::nullopt;
    lock.release();  // each thread stops when it next needs the lock
    frozen_ = true;
    std::this_thread::sleep_for(kTimeToYield);
    for (const Worker& worker : workers_) {
      for (const Unit& unit : worker.units) {
        for (const Fiber& fiber : unit.fibers) report_place(fiber);
      }
    }
    return report_.outcome(launch_);
  }

 private:
  enum class State : std::uint8_t { kRunning, kFaulted, kDeadlocked };
  struct Unit;
  struct Worker;

  struct Fiber final : Strand {
    Fiber(Scheduler& owner, Worker& host, std::list<Unit>::iterator part_of, Place where)
        : scheduler(owner), worker(host), unit(part_of), place(where) {}

    void suspend() override { pause(true); }
    void yield() override { pause(false); }
    void wake() override {
      const std::lock_guard lock(scheduler.mutex_);
      scheduler.wake(*this);
    }

    void pause(bool until_woken) {
      wants_to_sleep = until_woken;
      paused.store(true, std::memory_order_release);
      coroutine->pause();
      if (seen != State::kRunning) throw Cancelled{};
    }

    Scheduler& scheduler;
    Worker& worker;
    std::list<Unit>::iterator unit;
    Place place;
    std::unique_ptr<Coroutine> coroutine;
    std::atomic<Core*> core = nullptr;
    std::atomic<bool> paused = false;
    State seen = State::kRunning;
    bool wants_to_sleep = false;
    bool asleep = false;
    bool woken = false;
    bool faulted = false;
  };

  struct Unit {
    std::shared_ptr<Gang> gang;
    std::list<Fiber> fibers;
    std::uint32_t unfinished = 0;
  };

  struct Worker {
    std::list<Unit> units;
    std::deque<Fiber*> ready;
    std::condition_variable has_work;
    std::atomic<bool> notified = false;

    void notify() {
      notified = true;
      has_work.notify_one();
    }

    // A barrier often opens sooner than a sleeping thread could be woken, so linger first.
    void wait(std::unique_lock<std::mutex>& lock) {
      notified = false;
      lock.unlock();
      const auto until = std::chrono::steady_clock::now() + kLinger;
      while (!notified && std::chrono::steady_clock::now() < until) std::this_thread::yield();
      lock.lock();
      has_work.wait(lock, [this] { return notified.load(); });
    }
  };

  [[nodiscard]] bool has_unstarted() const {
    return state_ == State::kRunning && next_gang_ < grid_.gangs;
  }

  [[nodiscard]] bool can_start() const {
    return has_unstarted() && (next_unit_ > 0 || resident_gangs_ < grid_.resident);
  }

  [[nodiscard]] bool is_stuck() const { return live_units_ > 0 && runnable_ == 0 && !can_start(); }

  void start_unit(Worker& worker) {
    if (next_unit_ == 0) {
      newest_gang_ = std::make_shared<Gang>(grid_.clusters, units_per_gang_);
      ++resident_gangs_;
    }
    const auto unit = worker.units.insert(worker.units.end(), {newest_gang_, {}, cores_per_unit_});
    for (std::uint32_t i = 0; i < cores_per_unit_; ++i) {
      const auto core = static_cast<std::uint32_t>((next_unit_ * cores_per_unit_) + i);
      const Place place{next_gang_, core / grid_.cores, core % grid_.cores};
      worker.ready.push_back(&unit->fibers.emplace_back(*this, worker, unit, place));
    }
    runnable_ += cores_per_unit_;
    ++live_units_;
    if (++next_unit_ == units_per_gang_) {
      next_unit_ = 0;
      newest_gang_.reset();
      if (++next_gang_ == grid_.gangs) notify_workers();
    }
  }

  // Returns whether the fiber gave way because it is polling.
  bool resume_next(Worker& worker, std::unique_lock<std::mutex>& lock) {
    Fiber& fiber = *worker.ready.front();
    worker.ready.pop_front();
    fiber.woken = false;
    fiber.seen = state_;
    fiber.paused.store(false, std::memory_order_relaxed);
    lock.unlock();
    const bool ended = resume(fiber);
    // What it polls for may be on a thread that has no CPU.
    if (!ended && !fiber.wants_to_sleep) std::this_thread::yield();
    lock.lock();

    if (ended) {
      end(fiber);
    } else if (!fiber.wants_to_sleep || fiber.woken || state_ != State::kRunning) {
      worker.ready.push_back(&fiber);
      return !fiber.wants_to_sleep;
    } else {
      fiber.asleep = true;
      --runnable_;
    }
    return false;
  }

  bool resume(Fiber& fiber) {
    try {
      if (!fiber.coroutine)
        fiber.coroutine = std::make_unique<Coroutine>([this, &fiber] { run_core(fiber); });
    } catch (const std::exception& error) {
      fail(fiber, {isa::Kind::kCapacity, nullptr, error.what()});
      return true;
    }
    return fiber.coroutine->resume();
  }

  void run_core(Fiber& fiber) {
    Gang& gang = *fiber.unit->gang;
    Cluster& cluster = gang.clusters[fiber.place.cluster];
    std::optional<LocalMemory> own;
    std::optional<Core> core;
    try {
      const auto memory_of = [this, &gang](std::uint32_t index) -> const LocalMemory& {
        return gang.clusters.at(index).memory_for(cluster_layout_);
      };
      const LocalMemory& shared = memory_of(fiber.place.cluster);
      const auto memory_of_core = [this, &cluster](std::uint32_t index) -> LocalMemory& {
        return cluster.own_memories.try_emplace(index, core_layout_).first->second;
      };
      core.emplace(launch_, fiber.place,
                   Core::Surroundings{grid_.reaches_neighbours ? memory_of_core(fiber.place.core)
                                                               : own.emplace(core_layout_),
                                      shared,
                                      {&cluster.rendezvous, &gang.rendezvous, &rendezvous_},
                                      fiber,
                                      report_,
                                      memory_of,
                                      memory_of_core,
                                      flags_});
      fiber.core.store(&*core, std::memory_order_release);
      core->run();
    } catch (const Cancelled&) {
      if (core && fiber.seen == State::kDeadlocked)
        report_.add_deadlock(fiber.place, core->obstacle());
    } catch (const report::Stop& stop) {
      fail(fiber, stop.finding);
    } catch (const std::exception& error) {
      fail(fiber, {isa::Kind::kInvalidArgument, core ? core->site : nullptr, error.what()});
    }
    if (core) report_.add_printed(fiber.place, core->take_printed());
    fiber.core = nullptr;
    if (frozen_) mutex_.lock();  // for ever, since freeze() may be reading the core
  }

  // Of a core that never yields, only one word can be read while it runs.
  void report_place(const Fiber& fiber) {
    Core* const core = fiber.core;
    if (core == nullptr) return;
    report::Finding place{.site = __atomic_load_n(&core->site, __ATOMIC_RELAXED)};
    place.message = place.site != nullptr ? "is the last known place of code that is still running"
                                          : "is still running, and has called no builtin";
    if (fiber.paused) {
      if (fiber.wants_to_sleep) place = core->obstacle();
      report_.add_printed(fiber.place, core->take_printed());
    }
    place.kind = isa::Kind::kTimeout;
    report_.add_deadlock(fiber.place, std::move(place));
  }

  void fail(Fiber& fiber, report::Finding fault) {
    fiber.faulted = true;
    report_.add_fault(fiber.place, std::move(fault));
  }

  void check_all_awaited(const Rendezvous& rendezvous) {
    const std::optional<Rendezvous::Visitor> visitor = rendezvous.unawaited();
    if (!visitor || state_ != State::kRunning) return;
    report_.add_fault(visitor->place, {isa::Kind::kDivergentBarrier,
                                       visitor->site,
                                       "reaches a barrier at which no core waits",
                                       {},
                                       "match each arrival with a wait for the same ID"});
  }

  void end(Fiber& fiber) {
    --runnable_;
    if (fiber.faulted) stop(State::kFaulted);
    const auto unit = fiber.unit;
    if (--unit->unfinished > 0) return;
    if (--unit->gang->unfinished == 0) {
      check_all_awaited(unit->gang->rendezvous);
      for (const Cluster& cluster : unit->gang->clusters) check_all_awaited(cluster.rendezvous);
      // Only a full chip has threads waiting for room.
      if (resident_gangs_-- == grid_.resident) notify_workers();
    }
    fiber.worker.units.erase(unit);
    if (--live_units_ == 0) finished_.notify_one();
  }

  void wake(Fiber& fiber) {
    fiber.woken = true;
    if (!std::exchange(fiber.asleep, false)) return;
    ++runnable_;
    fiber.worker.ready.push_back(&fiber);
    fiber.worker.notify();
  }

  void stop(State reason) {
    if (state_ == State::kRunning) state_ = reason;
    for (Worker& worker : workers_) {
      for (Unit& unit : worker.units) {
        for (Fiber& fiber : unit.fibers) wake(fiber);
      }
    }
    notify_workers();
  }

  void notify_workers() {
    for (Worker& worker : workers_) worker.notify();
  }

  const Launch& launch_;
  Grid grid_;
  CoreFlags flags_{grid_};
  Layout core_layout_;
  Layout cluster_layout_;
  std::uint32_t cores_per_unit_;
  std::uint64_t units_per_gang_;
  std::uint64_t share_;
  Rendezvous rendezvous_;
  Report report_;

  std::mutex mutex_;
  std::condition_variable finished_;
  std::vector<Worker> workers_;
  State state_ = State::kRunning;
  std::atomic<bool> frozen_ = false;
  std::uint64_t next_gang_ = 0;
  std::uint64_t next_unit_ = 0;
  std::shared_ptr<Gang> newest_gang_;
  std::uint64_t resident_gangs_ = 0;
  std::uint64_t live_units_ = 0;
  std::uint64_t runnable_ = 0;  // fibers that are ready or running
};

}  // namespace

Outcome run(const Launch& launch) { return run(launch, {}); }

Outcome run(const Launch& launch, const std::function<void(Freeze)>& on_start) {
  const auto scheduler = std::make_shared<Scheduler>(launch);
  if (on_start) on_start([scheduler] { return scheduler->freeze(); });
  for (std::size_t index = 1; index < scheduler->worker_count(); ++index) {
    run_on_spare_thread([scheduler, index] { scheduler->work(index); });
  }
  scheduler->work(0);
  return scheduler->finish();
}

}  // namespace twinpu::machine
