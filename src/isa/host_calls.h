#pragma once

// How host code that our compiler builds tells the runtime what it does, and where.

#include "twinpu/isa/abi.h"

namespace twinpu::isa {

enum class HostAccess : uint8_t {
  kRead,
  kWrite,
  kPoll,  // a volatile or atomic read
  kFree,
  kEndOfScope,
};

// The pointers that need a closer look: those with `pointer - begin < bytes`. They are the
// device's, or all of them while a copy of host memory is queued, or none if checks are off.
struct HostWatch {
  uintptr_t begin = 0;
  uint64_t bytes = 0;
};

// The size of freed memory, if only its allocator knows it.
constexpr uint64_t kUnknownBytes = UINT64_MAX;

// The callee in the Site of <<< >>>.
constexpr const char* kLaunchCallee = "the launch";

// Before a kernel's symbol, it names `void(void** arguments)`, which calls that kernel.
constexpr const char* kArrayLaunchPrefix = "twinpu.array.";

}  // namespace twinpu::isa

extern "C" {

// Stored before a call of the host API, which takes it, and around a call of the C++ library, where
// its callee is empty.
extern __attribute__((
    tls_model("initial-exec"))) constinit thread_local const twinpu::isa::Site* twinpu_host_site;
extern twinpu::isa::HostWatch twinpu_host_watch;

// Comes before an access, at least if its pointer is watched. The site is null in the C++ library.
void twinpu_host_access(const twinpu::isa::Site* site, const void* address, uint64_t bytes,
                        twinpu::isa::HostAccess access);
// Comes before a loop that makes no calls. If it returns false, then accesses that are derived from
// `base` and stay within the bytes need no checks.
bool twinpu_host_loop(const void* base, const void* first, uint64_t bytes, bool writes);
// Comes before an access to a device variable, of which host code has only an unrelated copy.
void twinpu_host_variable(const twinpu::isa::Site* site, const char* name);
}
