#pragma once

#include <chrono>
#include <future>
#include <mutex>

#include "twinpu/base/error.h"
#include "twinpu/base/pinned.h"
#include "twinpu/runtime/clock.h"

namespace twinpu::runtime {

class Queue;

// Marks a point in a queue. Recording again moves the mark, but not for those already waiting.
class Event : Pinned {
 public:
  void record(Queue& queue);
  // Holds up the queue's later work until the mark is reached. Does nothing if there is none.
  void hold(Queue& queue) const;
  // Both give the fault of the work before the mark, if it has one.
  [[nodiscard]] Status synchronize() const;
  [[nodiscard]] Status query() const;

  // Host time between two marks that have been reached.
  static std::chrono::duration<double> elapsed(const Event& start, const Event& end);

 private:
  struct Arrival {
    std::chrono::steady_clock::time_point time;
    Status status;
    Clock clock;
  };
  using Mark = std::shared_future<Arrival>;

  [[nodiscard]] Mark mark() const;
  static Status wait_for(const Mark& awaited);

  mutable std::mutex mutex_;
  Mark mark_;
};

}  // namespace twinpu::runtime
