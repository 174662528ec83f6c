#include "capture.h"
#include "state.h"
#include "twinpu/runtime/transfer.h"

namespace twinpu::ascend {
namespace {

using runtime::Side;

runtime::Direction sides_of(aclrtMemcpyKind kind) {
  switch (kind) {
    case ACL_MEMCPY_HOST_TO_DEVICE:
      return {Side::kHost, Side::kDevice};
    case ACL_MEMCPY_DEVICE_TO_HOST:
      return {Side::kDevice, Side::kHost};
    case ACL_MEMCPY_DEVICE_TO_DEVICE:
      return {Side::kDevice, Side::kDevice};
    case ACL_MEMCPY_DEFAULT:
      return {Side::kEither, Side::kEither};
    case ACL_MEMCPY_HOST_TO_HOST:
      throw Error(Status::kUnsupported, "the card cannot queue a copy within the host");
  }
  throw Error(Status::kInvalidValue, "{} is not a kind of copy", static_cast<int>(kind));
}

std::size_t within(std::size_t count, std::size_t limit) {
  if (count <= limit) return count;
  throw report::Stop(
      {.kind = isa::Kind::kOutOfBounds,
       .message = fmt::format("is given a count of {} bytes, over its limit of {}", count, limit),
       .fix = "give the size of the destination as the second argument"},
      Status::kInvalidValue);
}

struct Rows {
  [[nodiscard]] Rows checked() const {
    if (bytes <= std::min(to_pitch, from_pitch)) return *this;
    throw Error(Status::kInvalidValue, "the width of {} bytes is more than a pitch", bytes);
  }

  void copy(runtime::Direction direction, runtime::Queue* queue) const {
    check_peer_access(to, from);
    for (std::size_t row = 0; row < count; ++row) {
      runtime::copy(static_cast<char*>(to) + (row * to_pitch),
                    static_cast<const char*>(from) + (row * from_pitch), bytes, direction, queue);
    }
  }

  void* to;
  std::size_t to_pitch;
  const void* from;
  std::size_t from_pitch;
  std::size_t bytes;
  std::size_t count;
};

Status copy_rows_async(const Rows& rows, aclrtMemcpyKind kind, aclrtStream stream) {
  return run_or_capture(stream, "aclrtMemcpyAsync", [rows, kind](aclrtStream on) {
    const std::shared_ptr<runtime::Queue> queue = queue_of(on);
    rows.copy(sides_of(kind), queue.get());
    const bool waits = runtime::is_pageable(rows.to) || runtime::is_pageable(rows.from);
    return waits ? queue->synchronize() : Status::kOk;
  });
}

}  // namespace

extern "C" {

// The card rounds a size up to 32 bytes and adds 32, and programs copy whole blocks on that basis.
aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return call(__func__, [&] {
    void*& result = runtime::pointee(devPtr);
    runtime::Device& device = current_device();
    result = runtime::allocate(
        device, size == 0 || size > device.total_bytes() ? size : round_up(size, 32) + 32);
  });
}

aclError aclrtFree(void* devPtr) {
  return call(__func__, [&] { runtime::release(platform(), devPtr); });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return call(__func__, [&] {
    void*& result = runtime::pointee(hostPtr);
    result = runtime::allocate_on_host(size);
  });
}

aclError aclrtFreeHost(void* hostPtr) {
  return call(__func__, [&] { runtime::release_on_host(platform(), hostPtr); });
}

// As on the card, it goes by the pointers and not by `kind`, and waits for no stream.
aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                     aclrtMemcpyKind /*kind*/) {
  return call(__func__, [&] {
    check_peer_access(dst, src);
    runtime::copy(dst, src, within(count, destMax), sides_of(ACL_MEMCPY_DEFAULT));
  });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
  return call(__func__, [&] {
    return copy_rows_async({dst, 0, src, 0, within(count, destMax), 1}, kind, stream);
  });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                       size_t height, aclrtMemcpyKind /*kind*/) {
  return call(__func__, [&] {
    Rows{dst, dpitch, src, spitch, width, height}.checked().copy(sides_of(ACL_MEMCPY_DEFAULT),
                                                                 nullptr);
  });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  return call(__func__, [&] {
    return copy_rows_async(Rows{dst, dpitch, src, spitch, width, height}.checked(), kind, stream);
  });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return call(__func__,
              [&] { runtime::fill(devPtr, value, within(count, maxCount), Side::kEither); });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream) {
  return call(__func__, [&] {
    const std::size_t bytes = within(count, maxCount);
    return run_or_capture(stream, "aclrtMemsetAsync", [=](aclrtStream on) {
      runtime::fill(devPtr, value, bytes, Side::kEither, queue_of(on).get());
      return Status::kOk;
    });
  });
}

float aclFloat16ToFloat(aclFloat16 value) { return __builtin_bit_cast(isa::Half, value); }

aclFloat16 aclFloatToFloat16(float value) {
  return __builtin_bit_cast(aclFloat16, static_cast<isa::Half>(value));
}

}  // extern "C"

}  // namespace twinpu::ascend
