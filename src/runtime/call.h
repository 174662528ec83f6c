#pragma once

#include "twinpu/isa/abi.h"

namespace twinpu::runtime {

// A call of the host API.
struct Call {
  const char* name = "the call";
  const isa::Site* site = nullptr;  // null unless our compiler built the caller

  // The name in `call(&name, ...)`, if the line shows one. It is never freed.
  [[nodiscard]] const char* result_name() const;
};

// Makes this the thread's current call, with the site that its caller has just recorded for it.
void begin_call(const char* name);
const Call& current_call();

}  // namespace twinpu::runtime
