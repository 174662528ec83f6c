#pragma once

#include <string_view>

namespace twinpu::ascend {

// Loads a library of kernels for good, since findings may point into it. Throws if it is none.
void* load_library(std::string_view bytes);

}  // namespace twinpu::ascend
