#pragma once

#include "twinpu/isa/probe.h"
#include "twinpu_ascend/core.h"

namespace twinpu::ascend {

// The vendor's compiler orders what goes through a tensor's accessors, but not raw pointers.
constexpr uint64_t kAccessorTraits = kUsualOrder == Order::kTracked ? InlineAccess::kTracked : 0;

// Bytes of the UB, and the buffer that they are in.
struct View {
  char* address = nullptr;
  int64_t room = 0;  // up to the end of the buffer
  uint32_t bytes = 0;
  BufferId buffer = kBufferAtAddress;
  AscendC::TPosition position = AscendC::TPosition::VECCALC;

  static View reserve(AscendC::TPosition position, uint64_t offset, uint64_t bytes,
                      bool placed_by_user = false) {
    const Reservation made =
        twinpu_reserve(Space::kVector, offset, whole_blocks(bytes), placed_by_user);
    return {static_cast<char*>(made.address), static_cast<int64_t>(whole_blocks(bytes)),
            static_cast<uint32_t>(bytes), made.buffer, position};
  }

  [[nodiscard]] View from(int64_t offset) const {
    return {address + offset, room - offset,
            static_cast<uint32_t>(offset < bytes ? bytes - offset : 0), buffer, position};
  }

  [[nodiscard]] Pointer pointer(uint16_t alignment = kBlock) const {
    return {address, Space::kVector, alignment, buffer};
  }
};

}  // namespace twinpu::ascend

namespace AscendC {

template <class T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() = default;
  explicit LocalTensor(const twinpu::ascend::View& view) : view_(view) {}
  LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize) {
    if (!twinpu::ascend::is_in_ub(pos))
      twinpu_stop(twinpu::isa::Kind::kUnsupported, "outside the UB is not supported by twinpu");
    twinpu::ascend::check_whole_blocks("addr", addr);
    view_ = twinpu::ascend::View::reserve(pos, addr, uint64_t{tileSize} * sizeof(T),
                                          /*placed_by_user=*/true);
  }

  LocalTensor operator[](uint32_t offset) const {
    return LocalTensor(view_.from(int64_t{offset} * sizeof(T)));
  }
  T& operator()(uint32_t index) const { return element(index); }
  [[nodiscard]] T GetValue(uint32_t index) const { return element(index); }
  template <class Value>
  void SetValue(uint32_t index, Value value) const {
    element(index) = static_cast<T>(value);
  }

  [[nodiscard]] uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return reinterpret_cast<uint64_t>(view_.address) + (offset * sizeof(T));
  }
  [[nodiscard]] uint32_t GetSize() const { return view_.bytes / sizeof(T); }
  [[nodiscard]] uint32_t GetLength() const { return view_.bytes; }
  [[nodiscard]] int32_t GetPosition() const { return static_cast<int32_t>(view_.position); }
  void SetSize(uint32_t size) { view_.bytes = size * sizeof(T); }

  template <class Other>
  [[nodiscard]] LocalTensor<Other> ReinterpretCast() const {
    return LocalTensor<Other>(view_);
  }

  [[nodiscard]] const twinpu::ascend::View& twinpu_view() const { return view_; }

 private:
  [[nodiscard]] T& element(uint32_t index) const {
    using namespace twinpu::ascend;
    return *checked<Space::kVector, 1, kAccessorTraits>(reinterpret_cast<T*>(view_.address) + index,
                                                        view_.address + view_.room, view_.buffer);
  }

  twinpu::ascend::View view_;
};

enum CacheRwMode : uint8_t { READ = 1, WRITE = 2, RW = 3 };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_PERSISTENT = 4 };

// Its bounds are those of the allocation that it points into, as on the card.
template <class T>
class GlobalTensor {
 public:
  using PrimType = T;

  void SetGlobalBuffer(T* buffer, uint64_t bufferSize = 0) {
    address_ = buffer;
    size_ = bufferSize;
  }

  // The L2 cache changes no result.
  template <CacheRwMode rwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) {
    if (mode == CacheMode::CACHE_MODE_PERSISTENT)
      twinpu_fault("is given CACHE_MODE_PERSISTENT, which is not available on " TWINPU_CHIP_NAME);
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest;
    rest.SetGlobalBuffer(address_ + offset, offset < size_ ? size_ - offset : 0);
    return rest;
  }
  T& operator()(uint64_t index) const { return element(index); }
  [[nodiscard]] T GetValue(uint64_t index) const { return element(index); }
  void SetValue(uint64_t index, T value) const { element(index) = value; }

  [[nodiscard]] const T* GetPhyAddr() const { return address_; }
  [[nodiscard]] T* GetPhyAddr(uint64_t offset) const { return address_ + offset; }
  [[nodiscard]] uint64_t GetSize() const { return size_; }

  template <class Other>
  [[nodiscard]] GlobalTensor<Other> ReinterpretCast() const {
    GlobalTensor<Other> other;
    other.SetGlobalBuffer(reinterpret_cast<Other*>(address_), size_ * sizeof(T) / sizeof(Other));
    return other;
  }

  [[nodiscard]] twinpu::isa::Pointer twinpu_pointer(uint16_t alignment = alignof(T)) const {
    return {address_, twinpu::isa::Space::kGlobal, alignment};
  }

 private:
  [[nodiscard]] T& element(uint64_t index) const {
    using namespace twinpu::ascend;
    return *checked<Space::kGlobal, alignof(T), kAccessorTraits>(address_ + index);
  }

  T* address_ = nullptr;
  uint64_t size_ = 0;
};

}  // namespace AscendC
