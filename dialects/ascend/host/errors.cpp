#include <utility>

#include "state.h"

namespace twinpu::ascend {
namespace {

aclError code_of(Status status) {
  switch (status) {
    case Status::kOk:
      return ACL_SUCCESS;
    case Status::kInvalidValue:
      return ACL_ERROR_INVALID_PARAM;
    case Status::kInvalidHandle:
      return ACL_ERROR_RT_INVALID_HANDLE;
    case Status::kInvalidDevice:
      return ACL_ERROR_RT_INVALID_DEVICEID;
    case Status::kNoDevice:
      return ACL_ERROR_RT_NO_DEVICE;
    case Status::kNoContext:
      return ACL_ERROR_RT_CONTEXT_NULL;
    case Status::kNotReady:
      return ACL_ERROR_RT_EVENT_NOT_COMPLETE;
    case Status::kOutOfMemory:
      return ACL_ERROR_RT_MEMORY_ALLOCATION;
    case Status::kUnsupported:
      return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    case Status::kWrongChip:
      return ACL_ERROR_RT_SOC_VERSION;
    case Status::kKernelFault:
      return ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
    case Status::kInternal:
      break;
  }
  return ACL_ERROR_RT_INTERNAL_ERROR;
}

thread_local aclError last_error = ACL_SUCCESS;

}  // namespace

aclError to_code(Status status) {
  if (status != Status::kOk) last_error = code_of(status);
  if (status == Status::kKernelFault && runtime::last_api_error().empty())
    runtime::last_api_error() = "a kernel has faulted, as its finding says";
  return code_of(status);
}

extern "C" {

aclError aclrtGetLastError(aclrtLastErrLevel level) {
  return level == ACL_RT_THREAD_LEVEL ? std::exchange(last_error, ACL_SUCCESS)
                                      : ACL_ERROR_INVALID_PARAM;
}

const char* aclGetRecentErrMsg() {
  thread_local std::string text;
  text = std::exchange(runtime::last_api_error(), {});
  return text.empty() ? nullptr : text.c_str();
}

}  // extern "C"

}  // namespace twinpu::ascend
