#pragma once

#include <stdint.h>

namespace twinpu::ascend {

// What the vendor's libraries keep at the start of a workspace, for both host and kernel.
constexpr uint32_t kSystemWorkspaceBytes = 16U << 20;

}  // namespace twinpu::ascend
