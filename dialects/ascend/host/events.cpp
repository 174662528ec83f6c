#include "capture.h"
#include "state.h"

namespace twinpu::ascend {
namespace {

constexpr std::uint32_t kKnownFlags =
    ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE;

// A mark in a stream, and what its flags allow.
class Event : public runtime::Event {
 public:
  explicit Event(std::uint32_t flags) : flags_(flags) {}

  [[nodiscard]] const runtime::Event& mark_for(std::uint32_t flag, const char* name) const {
    if ((flags_ & flag) == 0)
      throw Error(Status::kInvalidValue, "the event was created without {}", name);
    return *this;
  }

 private:
  std::uint32_t flags_;
};

runtime::Registry<Event>& events() {
  static auto* const registry = new runtime::Registry<Event>("event");
  return *registry;
}

aclError create(const char* function, aclrtEvent* event, std::uint32_t flags) {
  return call(function, [&] {
    aclrtEvent& result = runtime::pointee(event);
    if ((flags & ~kKnownFlags) != 0)
      throw Error(Status::kUnsupported, "the flags {:#x} are not supported by twinpu", flags);
    result = events().add(std::make_shared<Event>(flags));
  });
}

}  // namespace

extern "C" {

aclError aclrtCreateEvent(aclrtEvent* event) { return create(__func__, event, kKnownFlags); }

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
  return create(__func__, event, flag);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
  return create(__func__, event, flag);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return call(__func__, [&] { events().remove(event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return call(__func__, [&] {
    const std::shared_ptr<Event> found = events().find(event);
    if (!capture_record(event, stream)) found->record(*queue_of(stream));
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return call(__func__, [&] {
    const std::shared_ptr<Event> found = events().find(event);
    const runtime::Event& mark = found->mark_for(ACL_EVENT_SYNC, "ACL_EVENT_SYNC");
    if (!capture_wait(event, stream)) mark.hold(*queue_of(stream));
  });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return call(__func__, [&] {
    runtime::pointee(status) = events().find(event)->query() == Status::kOk
                                   ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                   : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return call(__func__, [&] { return events().find(event)->synchronize(); });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return call(__func__, [&] {
    const auto elapsed = runtime::Event::elapsed(
        events().find(startEvent)->mark_for(ACL_EVENT_TIME_LINE, "ACL_EVENT_TIME_LINE"),
        events().find(endEvent)->mark_for(ACL_EVENT_TIME_LINE, "ACL_EVENT_TIME_LINE"));
    runtime::pointee(ms) = std::chrono::duration<float, std::milli>(elapsed).count();
  });
}

}  // extern "C"

}  // namespace twinpu::ascend
