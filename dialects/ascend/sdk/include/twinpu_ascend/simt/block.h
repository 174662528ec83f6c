#pragma once

// Starting a block of threads from a vector kernel.

#include "twinpu_ascend/core.h"

// Lists names that only dav-3510 has.
#define TWINPU_SIMT(names, ...) TWINPU_API(names, "SIMT", 0, __VA_ARGS__)

#if TWINPU_ARCH == 3510

// The block runs in its turn on the vector pipe, with copies of its arguments.
template <auto funcPtr, class... Args>
void asc_vf_call(dim3 threadNums, Args... args) {
  using namespace twinpu::ascend;
  if (!does_vector_work()) return;
  auto call = [=]() mutable {
    set_triple(twinpu_core()->ids, kBlockShape, {threadNums.x, threadNums.y, threadNums.z});
    funcPtr(args...);
  };
  using Call = decltype(call);
  static_assert(__is_trivially_copyable(Call), "a vector function takes only plain data");
  issue(
      Pipe::kVector,
      Task{[](const void* copy) { Call (*static_cast<const Call*>(copy))(); }, &call, sizeof call},
      Order::kManual);
}

namespace AscendC::Simt {

using Dim3 = dim3;

template <auto funcPtr, class... Args>
void VF_CALL(dim3 threadNums, Args... args) {
  ::asc_vf_call<funcPtr>(threadNums, args...);
}

}  // namespace AscendC::Simt

#endif
