#include "twinpu/runtime/event.h"

#include "twinpu/runtime/queue.h"

namespace twinpu::runtime {

void Event::record(Queue& queue) {
  const auto promise = std::make_shared<std::promise<Arrival>>();
  {
    const std::lock_guard lock(mutex_);
    mark_ = promise->get_future().share();
  }
  // Even after a fault, or those who wait for the mark would wait forever.
  queue.submit(
      [promise, &queue] {
        promise->set_value({std::chrono::steady_clock::now(), queue.fault(), queue.clock()});
      },
      Queue::AfterFault::kRun);
}

void Event::hold(Queue& queue) const {
  if (const Mark awaited = mark(); awaited.valid())
    queue.submit([awaited, &queue] { queue.follow(awaited.get().clock); });
}

Status Event::synchronize() const { return wait_for(mark()); }

Status Event::query() const {
  const Mark awaited = mark();
  const bool is_reached =
      !awaited.valid() || awaited.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  return is_reached ? wait_for(awaited) : Status::kNotReady;
}

Status Event::wait_for(const Mark& awaited) {
  if (!awaited.valid()) return Status::kOk;
  Timeline::instance().learn(awaited.get().clock);
  return awaited.get().status;
}

std::chrono::duration<double> Event::elapsed(const Event& start, const Event& end) {
  for (const Event* event : {&start, &end}) {
    const char* const which = event == &start ? "start" : "end";
    if (!event->mark().valid()) {
      throw Error(Status::kInvalidValue, "the {} mark was never placed in a queue", which);
    }
    if (event->query() == Status::kNotReady) {
      throw Error(Status::kNotReady, "the {} mark has not been reached: synchronise first", which);
    }
  }
  return end.mark().get().time - start.mark().get().time;
}

Event::Mark Event::mark() const {
  const std::lock_guard lock(mutex_);
  return mark_;
}

}  // namespace twinpu::runtime
