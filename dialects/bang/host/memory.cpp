#include "state.h"
#include "twinpu/runtime/transfer.h"

namespace twinpu::bang {
namespace {

using runtime::Side;

runtime::Direction sides_of(cnrtMemTransDir_t direction) {
  switch (direction) {
    case cnrtMemcpyHostToDev:
      return {Side::kHost, Side::kDevice};
    case cnrtMemcpyDevToHost:
      return {Side::kDevice, Side::kHost};
    case cnrtMemcpyHostToHost:
      return {Side::kHost, Side::kHost};
    case cnrtMemcpyDevToDev:
    case cnrtMemcpyPeerToPeer:
      return {Side::kDevice, Side::kDevice};
    case cnrtMemcpyNoDirection:
      return {Side::kEither, Side::kEither};
  }
  throw Refusal(cnrtErrorMemcpyDirectionInvalid,
                fmt::format("{} is not a direction", static_cast<int>(direction)));
}

cnrtRet_t copy_in_turn(const char* function, void* dst, void* src, size_t bytes, cnrtQueue_t queue,
                       cnrtMemTransDir_t direction) {
  return call(function, [&] {
    if (direction == cnrtMemcpyHostToHost)
      throw Refusal(cnrtErrorMemcpyDirectionInvalid, "a queue cannot copy from host to host");
    runtime::copy(dst, src, bytes, sides_of(direction), queue_of(queue).get());
  });
}

}  // namespace

extern "C" {

cnrtRet_t cnrtMalloc(void** pointer, size_t bytes) {
  return call(__func__, [&] {
    void*& result = runtime::pointee(pointer);
    result = runtime::allocate(current_device(), bytes);
  });
}

// The manual forbids it under a queued copy, and says nothing of kernels.
cnrtRet_t cnrtFree(void* pointer) {
  return call(__func__, [&] {
    if (pointer != nullptr)
      runtime::release(platform(), pointer, runtime::UnderKernel::kUnspecified);
  });
}

cnrtRet_t cnrtHostMalloc(void** pointer, size_t bytes) {
  return call(__func__, [&] {
    void*& result = runtime::pointee(pointer);
    result = runtime::allocate_on_host(bytes);
  });
}

cnrtRet_t cnrtFreeHost(void* pointer) {
  return call(__func__, [&] { runtime::release_on_host(platform(), pointer); });
}

cnrtRet_t cnrtMemGetInfo(size_t* free, size_t* total) {
  return call(__func__, [&] {
    runtime::pointee(free) = current_device().free_bytes();
    runtime::pointee(total) = current_device().total_bytes();
  });
}

// It waits for no queue, since the card is not documented to.
cnrtRet_t cnrtMemcpy(void* dst, void* src, size_t bytes, cnrtMemTransDir_t direction) {
  return call(__func__, [&] { runtime::copy(dst, src, bytes, sides_of(direction)); });
}

cnrtRet_t cnrtMemcpyAsync(void* dst, void* src, size_t bytes, cnrtQueue_t queue,
                          cnrtMemTransDir_t direction) {
  return copy_in_turn(__func__, dst, src, bytes, queue, direction);
}

cnrtRet_t cnrtMemcpyAsync_V2(void* dst, void* src, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction) {
  return copy_in_turn(__func__, dst, src, bytes, queue, direction);
}

cnrtRet_t cnrtMemcpyAsync_V3(void* dst, void* src, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction) {
  return copy_in_turn(__func__, dst, src, bytes, queue, direction);
}

cnrtRet_t cnrtMemset(void* dst, int value, size_t bytes) {
  return call(__func__, [&] { runtime::fill(dst, value, bytes, Side::kDevice); });
}

cnrtRet_t cnrtMemsetAsync(void* dst, int value, size_t bytes, cnrtQueue_t queue) {
  return call(__func__,
              [&] { runtime::fill(dst, value, bytes, Side::kDevice, queue_of(queue).get()); });
}

}  // extern "C"

}  // namespace twinpu::bang
