#include "twinpu_ascend/cpu_debug.h"

#include <map>

#include "state.h"

namespace twinpu::ascend {
namespace {

struct SharedMemory {
  std::vector<char> host;
  void* device = nullptr;  // during a run that uses it
};

std::recursive_mutex shared_mutex;
std::map<const char*, SharedMemory> shared_memories;
std::uint64_t chosen_cores = 0;

}  // namespace

CpuRun::CpuRun() {
  shared_mutex.lock();
  aclrtSetDevice(0);
}

CpuRun::~CpuRun() {
  aclrtSynchronizeDevice();
  for (auto& [start, memory] : shared_memories) {
    if (memory.device == nullptr) continue;
    const std::size_t bytes = memory.host.size();
    aclrtMemcpy(memory.host.data(), bytes, memory.device, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(std::exchange(memory.device, nullptr));
  }
  aclrtResetDevice(0);
  shared_mutex.unlock();
}

void* CpuRun::on_device(const void* pointer) {
  const auto* const address = static_cast<const char*>(pointer);
  auto found = shared_memories.upper_bound(address);
  if (found == shared_memories.begin()) return const_cast<void*>(pointer);
  auto& [start, memory] = *--found;
  const std::size_t bytes = memory.host.size();
  if (address >= start + bytes) return const_cast<void*>(pointer);
  if (memory.device == nullptr) {
    aclrtMalloc(&memory.device, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory.device, bytes, start, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  }
  return static_cast<char*>(memory.device) + (address - start);
}

std::uint64_t CpuRun::cores() { return chosen_cores; }

}  // namespace twinpu::ascend

namespace AscendC {

using namespace twinpu::ascend;

void* GmAlloc(size_t size) {
  const std::lock_guard lock(shared_mutex);
  std::vector<char> host(std::max<std::size_t>(size, 1));
  char* const start = host.data();
  shared_memories[start] = {std::move(host)};
  return start;
}

void GmFree(void* ptr) {
  call(__func__, [&] {
    const std::lock_guard lock(shared_mutex);
    if (shared_memories.erase(static_cast<const char*>(ptr)) > 0) return;
    throw twinpu::report::Stop(
        {.kind = twinpu::isa::Kind::kInvalidFree,
         .message = "is given memory that is not from GmAlloc, or is already freed"},
        twinpu::Status::kInvalidValue);
  });
}

void SetKernelMode(KernelMode mode) {
  const std::lock_guard lock(shared_mutex);
  chosen_cores = mode == KernelMode::AIV_MODE   ? kOnlyVector
                 : mode == KernelMode::AIC_MODE ? kOnlyCube
                                                : kMix12;
}

}  // namespace AscendC
