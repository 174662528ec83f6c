#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <queue>
#include <thread>

#include "twinpu/base/error.h"
#include "twinpu/base/pinned.h"
#include "twinpu/runtime/timeline.h"

namespace twinpu::runtime {

class Device;

// Runs work in order, on a thread of its own, while the host goes on.
class Queue : Pinned {
 public:
  enum class AfterFault : std::uint8_t { kSkip, kRun };

  explicit Queue(Device& device);
  // Finishes what is queued.
  ~Queue();

  // Work that throws an Error spoils the queue, as a fault does on a card. A copy says what it is,
  // and what host memory it is going to use.
  void submit(std::function<void()> work, AfterFault after_fault = AfterFault::kSkip,
              const Work* copy = nullptr, check::Usage host_memory = {});
  // Waits for the work submitted so far.
  [[nodiscard]] Status synchronize();
  // Likewise, but where a card would not wait, so that it orders nothing.
  void drain();
  [[nodiscard]] Status query() const;
  [[nodiscard]] Status fault() const;
  void clear_fault();
  // Its thread ends with its work, and it no longer has a fault to show.
  void abandon();

  // For the work that is running: the memory that it uses, and what else it has waited for.
  void uses(Work work, check::Usage usage) {
    timeline_.uses(lane_, std::move(work), std::move(usage));
  }
  void follow(const Clock& other) { timeline_.follow(lane_, other); }
  [[nodiscard]] Clock clock() const { return timeline_.clock_of(lane_); }

  [[nodiscard]] Device& device() const { return device_; }

 private:
  struct Item {
    std::function<void()> work;
    AfterFault after_fault;
  };

  void serve();

  Device& device_;
  Timeline& timeline_ = Timeline::instance();
  Timeline::Lane lane_;
  mutable std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable progressed_;
  std::queue<Item> items_;
  std::uint64_t submitted_ = 0;
  std::uint64_t finished_ = 0;
  Status status_ = Status::kOk;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace twinpu::runtime
