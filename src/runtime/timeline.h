#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

#include "twinpu/base/pinned.h"
#include "twinpu/runtime/races.h"
#include "twinpu/runtime/use_index.h"

namespace twinpu::runtime {

// Finds races between the host and queues, and between queues. With checks off it does nothing.
class Timeline : Pinned {
 public:
  // A queue's part. It has a number only once it has had work.
  struct Lane {
    const Vocabulary& vocabulary;
    std::size_t number = Clock::kHost;
  };

  static Timeline& instance();

  // From the host. `host_memory` is what the work is going to use of that.
  void submit(Lane& lane, const Work* work, check::Usage host_memory);
  void learn(const Clock& clock);
  // Of a lane whose work is all done, and from now on counts as waited for.
  void close(const Lane& lane);
  void host_uses(Work work, check::Usage usage);
  // The addresses may be used again, for something else.
  void forget(check::Range bytes);
  // Gives queued work that may be racing with the host a moment to end, and so to be compared.
  void settle();

  // From a queue's thread, for each piece of work in turn.
  void begin(const Lane& lane);
  void follow(const Lane& lane, const Clock& clock);
  void uses(const Lane& lane, Work work, check::Usage usage);
  void end(const Lane& lane);

  // Whether the host has waited for all work.
  [[nodiscard]] bool is_synchronized();
  [[nodiscard]] Clock clock_of(const Lane& lane);

  // For plain host code, which can clash only with the host memory of queued copies.
  [[nodiscard]] bool is_queued(const Use& use);
  void host_code_uses(Work work, const Use& use);
  // It changes whenever is_queued may have become true.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

 private:
  struct Pending {
    std::uint64_t ticket;
    std::shared_ptr<const Clock> known;  // to the host at that time
  };
  struct State {
    bool is_open = true;
    Clock clock;
    std::deque<Pending> pending;
    UseIndex done;
    UseIndex host_memory;  // of copies, from their submission
  };

  Timeline();
  void compare(const Work& work, const check::Usage& usage, UseIndex State::* index);
  void advance_host(const Clock& clock);
  void prune();
  [[nodiscard]] bool is_busy() const;

  const bool is_on_;
  std::mutex mutex_;
  std::condition_variable progressed_;
  std::deque<State> lanes_;
  std::shared_ptr<const Clock> host_;
  std::uint64_t tickets_ = 0;
  std::atomic<std::uint64_t> generation_ = 0;
  Races races_;
};

}  // namespace twinpu::runtime
