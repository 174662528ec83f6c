#include "capture.h"
#include "state.h"

namespace twinpu::ascend {

std::shared_ptr<runtime::Queue> queue_of(aclrtStream handle) {
  if (is_captured(handle)) throw Error(Status::kInvalidValue, "the stream is being captured");
  return handle == nullptr ? current_device().default_queue() : platform().queue(handle);
}

extern "C" {

aclError aclrtCreateStream(aclrtStream* stream) {
  return call(__func__, [&] {
    aclrtStream& result = runtime::pointee(stream);
    result = platform().create_queue(current_device());
  });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return call(__func__, [&] { platform().destroy_queue(stream); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return call(__func__, [&] { return queue_of(stream)->synchronize(); });
}

}  // extern "C"

}  // namespace twinpu::ascend
