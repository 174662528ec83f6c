// Devices and contexts.

#include <atomic>
#include <map>

#include "state.h"
#include "twinpu/runtime/process.h"

namespace twinpu::ascend {
namespace {

struct Context {
  int device;
};

// A device is open while aclrtSetDevice calls and contexts hold it.
class Contexts : Pinned {
 public:
  static Contexts& instance() {
    static auto* const contexts = new Contexts;
    return *contexts;
  }

  void open(int index) {
    (void)platform().device(index);
    const std::lock_guard lock(mutex_);
    ++holders_[index];
    current = index;
  }

  void close(int index) {
    runtime::Device& device = platform().device(index);
    (void)platform().synchronize(device);
    const std::lock_guard lock(mutex_);
    if (holders_[index] == 0) throw Error(Status::kNoContext, "device {} is not in use", index);
    if (--holders_[index] == 0) platform().reset(device);
  }

  int current_index() {
    const std::lock_guard lock(mutex_);
    if (holders_[current] == 0)
      throw Error(Status::kNoContext, "this thread has no device: call aclrtSetDevice first");
    return current;
  }

  static inline thread_local int current = -1;
  runtime::Registry<Context> created{"context"};

 private:
  std::mutex mutex_;
  std::map<int, int> holders_;
};

std::atomic<bool> initialised = false;

std::int64_t attribute_of(const runtime::Device& device, aclrtDevAttr attribute) {
  const chip::Chip& chip = device.chip();
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
      return chip.clusters * chip.matrix_cores_per_cluster;
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
      return chip.vector_cores();
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
      return static_cast<std::int64_t>(device.total_bytes());
    case ACL_DEV_ATTR_NPU_ARCH:
      return chip.arch;
  }
  throw Error(Status::kUnsupported, "attribute {} is not supported by twinpu",
              static_cast<int>(attribute));
}

}  // namespace

runtime::Platform& platform() {
  static runtime::Platform& instance = runtime::Platform::create(
      "Ascend C", "ASCEND_RT_VISIBLE_DEVICES",
      {"stream", "aclrtSynchronizeStream", "aclrtRecordEvent", "aclrtStreamWaitEvent"});
  return instance;
}

runtime::Device& current_device() {
  return platform().device(Contexts::instance().current_index());
}

extern "C" {

aclError aclInit(const char* configPath) {
  if (initialised.exchange(true)) return ACL_ERROR_REPEAT_INITIALIZE;
  const aclError code = call(__func__, [&] { configured() = read_configuration(configPath); });
  initialised = code == ACL_SUCCESS;
  return code;
}

const char* aclrtGetSocName() { return runtime::program_chip("Ascend C").product.data(); }

aclError aclFinalize() {
  initialised = false;
  return ACL_SUCCESS;
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return call(__func__, [&] { runtime::pointee(count) = platform().device_count(); });
}

aclError aclrtSetDevice(int32_t deviceId) {
  return call(__func__, [&] { Contexts::instance().open(deviceId); });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return call(__func__, [&] { runtime::pointee(deviceId) = Contexts::instance().current_index(); });
}

aclError aclrtResetDevice(int32_t deviceId) {
  return call(__func__, [&] { Contexts::instance().close(deviceId); });
}

aclError aclrtSynchronizeDevice() {
  return call(__func__, [] { return platform().synchronize(current_device()); });
}

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
  return call(__func__, [&] {
    runtime::pointee(value) = attribute_of(platform().device(static_cast<int>(deviceId)), attr);
  });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return call(__func__, [&] {
    aclrtContext& result = runtime::pointee(context);
    Contexts::instance().open(deviceId);
    result = Contexts::instance().created.add(std::make_shared<Context>(deviceId));
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return call(__func__,
              [&] { Contexts::current = Contexts::instance().created.find(context)->device; });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return call(__func__, [&] {
    Contexts& contexts = Contexts::instance();
    contexts.close(contexts.created.find(context)->device);
    contexts.created.remove(context);
  });
}

}  // extern "C"

}  // namespace twinpu::ascend
