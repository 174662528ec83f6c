#pragma once

// Copies between the cube's memories, and between those and the UB.

#include "twinpu_ascend/copy.h"

namespace twinpu::ascend {

template <class To, class From, class Size>
void copy_for_cube(const View& /*to*/, const View& /*from*/, const Size& /*size*/) {
  twinpu_stop(Kind::kUnsupported, "between these memories is not supported by twinpu");
}

}  // namespace twinpu::ascend
