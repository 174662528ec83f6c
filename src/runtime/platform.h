#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "twinpu/runtime/device.h"
#include "twinpu/runtime/event.h"
#include "twinpu/runtime/registry.h"

namespace twinpu::runtime {

// One vendor's devices in this process, with the queues and events made on them.
class Platform : Pinned {
 public:
  // `visible_variable` names the environment variable that lists the devices to show. The platform
  // lives until the process ends, and finishes its queues first.
  static Platform& create(std::string_view language, const char* visible_variable,
                          const Vocabulary& vocabulary = {});
  // All of the process, as a list.
  static const Platform* newest() { return newest_; }
  [[nodiscard]] const Platform* older() const { return older_; }

  [[nodiscard]] int device_count() const { return static_cast<int>(devices_.size()); }
  [[nodiscard]] Device& device(int index) const;
  [[nodiscard]] const std::vector<std::unique_ptr<Device>>& devices() const { return devices_; }

  void* create_queue(Device& device) { return queues_.add(std::make_shared<Queue>(device)); }
  // Waits for its work.
  void destroy_queue(const void* handle) { queues_.remove(handle); }
  // Returns at once, and lets its work finish.
  void abandon_queue(const void* handle);
  [[nodiscard]] std::shared_ptr<Queue> queue(const void* handle) const {
    return queues_.find(handle);
  }

  void* create_event() { return events_.add(std::make_shared<Event>()); }
  void destroy_event(const void* handle) { events_.remove(handle); }
  [[nodiscard]] std::shared_ptr<Event> event(const void* handle) const {
    return events_.find(handle);
  }

  // Waits for every queue of the device, and returns the fault of one, if any has one.
  [[nodiscard]] Status synchronize(const Device& device) const;
  // Likewise, but it orders nothing. Null stands for all devices.
  void drain(const Device* device) const;
  // Synchronises, and then destroys those queues, frees the device's memory and forgets its faults.
  void reset(Device& device);

 private:
  static constexpr std::size_t kMostAbandoned = 32;

  Platform(std::string_view language, const char* visible_variable, const Vocabulary& vocabulary);
  [[nodiscard]] std::vector<std::shared_ptr<Queue>> queues_of(const Device* device) const;

  static inline std::atomic<const Platform*> newest_ = nullptr;

  const Platform* older_ = nullptr;
  const char* visible_variable_;
  std::vector<std::unique_ptr<Device>> devices_;
  Registry<Queue> queues_{"queue"};
  Registry<Event> events_{"event"};
  mutable std::mutex mutex_;
  std::deque<std::shared_ptr<Queue>> abandoned_;
};

}  // namespace twinpu::runtime
