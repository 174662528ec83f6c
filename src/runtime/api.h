#pragma once

// What every vendor's C API does at its door.

#include <string>
#include <type_traits>

#include "twinpu/report/finding.h"
#include "twinpu/runtime/call.h"

namespace twinpu::runtime {

// Logs the failure of the current call, and keeps its text for last_api_error(). The program may be
// expecting it, so it is no finding.
Status api_failed(Status status, const char* reason);
// Likewise for one that is a finding. Its message says what the call did.
Status api_stopped(const report::Stop& stop);

// This thread's latest failure, or an empty string.
std::string& last_api_error();

// Runs the body of an API function, which returns nothing or a Status.
template <class Body>
Status call_api(const char* function, const Body& body) noexcept {
  begin_call(function);
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return Status::kOk;
    } else {
      return body();
    }
  } catch (const report::Stop& stop) {
    return api_stopped(stop);
  } catch (const Error& error) {
    return api_failed(error.status(), error.what());
  } catch (const std::exception& error) {
    return api_failed(Status::kInternal, error.what());
  }
}

// What an argument points to. Ask before making what goes there.
template <class T>
T& pointee(T* pointer) {
  if (pointer == nullptr) throw Error(Status::kInvalidValue, "an argument is a null pointer");
  return *pointer;
}

}  // namespace twinpu::runtime
