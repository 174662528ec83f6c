// Kernels that are loaded and launched by handle. A binary is a shared library that aclrtc has
// made.

#include "binaries.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "state.h"
#include "twinpu/isa/host_calls.h"
#include "twinpu_ascend/launch.h"

namespace twinpu::ascend {
namespace {

struct Binary {
  void* library;
};

struct Function {
  std::weak_ptr<Binary> binary;
  void (*launch)(void** arguments);
};

struct Handles {
  runtime::Registry<Binary> binaries{"binary"};
  runtime::Registry<Function> functions{"function"};
};

Handles& handles() {
  static auto* const instance = new Handles;
  return *instance;
}

thread_local Status launch_status;

}  // namespace

void* load_library(std::string_view bytes) {
  static std::mutex mutex;
  static auto* const loaded = new std::map<std::string, void*, std::less<>>;
  const std::lock_guard lock(mutex);
  if (const auto found = loaded->find(bytes); found != loaded->end()) return found->second;
  // It stays open, or the loader would take the next for this one by its name.
  const int file = memfd_create("kernels", MFD_CLOEXEC);
  if (file < 0 || write(file, bytes.data(), bytes.size()) != std::ssize(bytes))
    throw Error(Status::kInternal, "cannot hold the binary: {}", std::strerror(errno));
  void* const library = dlopen(fmt::format("/proc/self/fd/{}", file).c_str(), RTLD_NOW);
  if (library != nullptr) return loaded->emplace(bytes, library).first->second;
  close(file);
  throw Error(Status::kUnsupported,
              "a binary that its aclrtc has not made is not supported by twinpu");
}

extern "C" {

aclError aclrtBinaryLoadFromData(const void* data, size_t length,
                                 const aclrtBinaryLoadOptions* /*options*/,
                                 aclrtBinHandle* binHandle) {
  return call(__func__, [&] {
    aclrtBinHandle& result = runtime::pointee(binHandle);
    const std::string_view bytes(&runtime::pointee(static_cast<const char*>(data)), length);
    result = handles().binaries.add(std::make_shared<Binary>(load_library(bytes)));
  });
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binHandle) {
  return call(__func__, [&] {
    handles().binaries.remove(binHandle);
    handles().functions.remove_if(
        [](const Function& function) { return function.binary.expired(); });
  });
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binHandle, const char* kernelName,
                                aclrtFuncHandle* funcHandle) {
  return call(__func__, [&] {
    aclrtFuncHandle& result = runtime::pointee(funcHandle);
    const std::shared_ptr<Binary> binary = handles().binaries.find(binHandle);
    const std::string name = &runtime::pointee(kernelName);
    void* const launch = dlsym(binary->library, (isa::kArrayLaunchPrefix + name).c_str());
    if (launch == nullptr)
      throw Error(Status::kInvalidValue, "the binary has no kernel '{}'", name);
    result = handles().functions.add(
        std::make_shared<Function>(binary, reinterpret_cast<void (*)(void**)>(launch)));
  });
}

aclError aclrtLaunchKernelWithArgsArray(aclrtFuncHandle funcHandle, uint32_t numBlocks,
                                        aclrtStream stream, aclrtLaunchKernelCfg* cfg,
                                        void** args) {
  return call(__func__, [&, callee = __func__] {
    const std::shared_ptr<Function> function = handles().functions.find(funcHandle);
    if (cfg != nullptr) throw Error(Status::kUnsupported, "a cfg is not supported by twinpu");
    const auto keep_status = [](const isa::PendingLaunch& launch, const isa::Kernel& kernel,
                                const void* arguments) {
      launch_status = launch_kernel(launch, kernel, arguments);
    };
    const Launch launch(keep_status, {.blocks = numBlocks, .stream = stream}, callee, 0);
    function->launch(args);
    return launch_status;
  });
}

}  // extern "C"

}  // namespace twinpu::ascend
