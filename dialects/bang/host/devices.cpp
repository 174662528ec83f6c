#include "state.h"

namespace twinpu::bang {

runtime::Platform& platform() {
  static runtime::Platform& instance = runtime::Platform::create(
      "BANG C", "MLU_VISIBLE_DEVICES",
      {"queue", "cnrtQueueSync", "cnrtPlaceNotifier", "cnrtQueueWaitNotifier"});
  return instance;
}

int& current_index() {
  thread_local int index = 0;
  return index;
}

namespace {

std::uint64_t attribute_of(const chip::Chip& chip, cnrtDeviceAttr_t attribute) {
  switch (attribute) {
    case cnrtAttrClusterCount:
      return chip.clusters;
    case cnrtAttrMcorePerCluster:
      return chip.vector_cores_per_cluster;
    case cnrtAttrISAVersion:
      return chip.arch;
    case cnrtAttrNramSizePerMcore:
      return chip.memory(chip::Space::kVector).bytes;
    case cnrtAttrWramSizePerMcore:
      return chip.memory(chip::Space::kWeight).bytes;
    case cnrtAttrSramSizePerMcore:
      return chip.memory(chip::Space::kShared).bytes;
  }
  throw Error(Status::kUnsupported, "attribute {:#x} is not supported by twinpu",
              static_cast<int>(attribute));
}

}  // namespace

extern "C" {

cnrtRet_t cnrtGetDeviceCount(unsigned int* count) {
  return call(__func__, [&] { runtime::pointee(count) = platform().device_count(); });
}

cnrtRet_t cnrtSetDevice(int device) {
  return call(__func__, [&] {
    (void)platform().device(device);
    current_index() = device;
  });
}

cnrtRet_t cnrtGetDevice(int* device) {
  return call(__func__, [&] {
    (void)current_device();
    runtime::pointee(device) = current_index();
  });
}

cnrtRet_t cnrtDeviceGetAttribute(int* value, cnrtDeviceAttr_t attribute, int device) {
  return call(__func__, [&] {
    runtime::pointee(value) =
        static_cast<int>(attribute_of(platform().device(device).chip(), attribute));
  });
}

cnrtRet_t cnrtSyncDevice() {
  return call(__func__, [] { return platform().synchronize(current_device()); });
}

}  // extern "C"

}  // namespace twinpu::bang
