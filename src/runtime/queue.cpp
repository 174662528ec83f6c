#include "twinpu/runtime/queue.h"

#include "twinpu/runtime/device.h"

namespace twinpu::runtime {

Queue::Queue(Device& device) : device_(device), lane_{device.vocabulary()} {}

Queue::~Queue() {
  abandon();
  if (thread_.joinable()) thread_.join();
  timeline_.close(lane_);
}

void Queue::submit(std::function<void()> work, AfterFault after_fault, const Work* copy,
                   check::Usage host_memory) {
  {
    const std::lock_guard lock(mutex_);
    if (closing_) throw Error(Status::kInvalidHandle, "the queue is being destroyed");
    if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
    timeline_.submit(lane_, copy, std::move(host_memory));
    items_.push({std::move(work), after_fault});
    ++submitted_;
  }
  has_work_.notify_one();
}

Status Queue::synchronize() {
  drain();
  const std::lock_guard lock(mutex_);
  timeline_.learn(clock());
  return closing_ ? Status::kOk : status_;
}

void Queue::drain() {
  std::unique_lock lock(mutex_);
  progressed_.wait(lock, [this, goal = submitted_] { return finished_ >= goal; });
}

Status Queue::query() const {
  const std::lock_guard lock(mutex_);
  if (status_ == Status::kOk && finished_ < submitted_) return Status::kNotReady;
  timeline_.learn(clock());
  return status_;
}

Status Queue::fault() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Queue::clear_fault() {
  const std::lock_guard lock(mutex_);
  status_ = Status::kOk;
}

void Queue::abandon() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  has_work_.notify_one();
}

void Queue::serve() {
  for (std::unique_lock lock(mutex_);;) {
    has_work_.wait(lock, [&] { return closing_ || !items_.empty(); });
    if (items_.empty()) return;
    const Item item = std::move(items_.front());
    items_.pop();
    Status status = status_;
    lock.unlock();
    timeline_.begin(lane_);
    try {
      if (status == Status::kOk || item.after_fault == AfterFault::kRun) item.work();
    } catch (const Error& error) {
      status = error.status();
    } catch (const std::exception& error) {
      status = Status::kInternal;
      report::publish({isa::Kind::kCrash, nullptr,
                       fmt::format("twinpu cannot finish queued work: {}", error.what())});
    }
    timeline_.end(lane_);
    lock.lock();
    status_ = status;
    ++finished_;
    lock.unlock();
    progressed_.notify_all();
    lock.lock();
  }
}

}  // namespace twinpu::runtime
