#pragma once

// Between aclmdlRICaptureBegin and its end, calls on a stream are kept, to be made later.

#include <functional>
#include <string>

#include "acl/acl.h"
#include "twinpu/base/error.h"

namespace twinpu::ascend {

// Does the work on the stream, or keeps it if that is being captured.
Status run_or_capture(aclrtStream stream, const char* name,
                      std::function<Status(aclrtStream)> work);
bool is_captured(aclrtStream stream);

// These return whether the call belongs to a capture. A wait draws its stream into that of the
// event.
bool capture_record(aclrtEvent event, aclrtStream stream);
bool capture_wait(aclrtEvent event, aclrtStream stream);

}  // namespace twinpu::ascend
