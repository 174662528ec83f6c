#pragma once

#include "twinpu/isa/probe.h"
#include "twinpu_ascend/shape_info.h"

namespace twinpu::ascend {

// The vendor's compiler orders what goes through a tensor's accessors, but not raw pointers.
constexpr uint64_t kAccessorTraits = kUsualOrder == Order::kTracked ? InlineAccess::kTracked : 0;

// Bytes of an on-chip memory, and the buffer that they are in.
struct View {
  char* address = nullptr;
  int64_t room = 0;  // up to the end of the buffer
  uint32_t bytes = 0;
  BufferId buffer = kBufferAtAddress;
  AscendC::TPosition position = AscendC::TPosition::VECCALC;
  Space space = Space::kVector;
  int32_t tag = 0;

  static View reserve(AscendC::TPosition position, uint64_t offset, uint64_t bytes,
                      bool placed_by_user = false) {
    const Space space = space_of(position);
    if (space == Space::kGlobal) twinpu_fault("is given a TPosition that is in no on-chip memory");
    const Reservation made = twinpu_reserve(space, offset, whole_blocks(bytes), placed_by_user);
    return {static_cast<char*>(made.address),
            static_cast<int64_t>(whole_blocks(bytes)),
            static_cast<uint32_t>(bytes),
            made.buffer,
            position,
            space};
  }

  [[nodiscard]] View from(int64_t offset) const {
    return {address + offset,
            room - offset,
            static_cast<uint32_t>(offset < bytes ? bytes - offset : 0),
            buffer,
            position,
            space,
            tag};
  }

  // For an instruction that needs it in that memory.
  [[nodiscard]] Pointer pointer(uint16_t alignment = kBlock, Space in = Space::kVector) const {
    return {address, in, alignment, buffer};
  }
};

// Lower than any address of the host's, an on-chip pointer is an offset in its memory.
constexpr uint64_t kMostOffset = 1 << 24;

// On a card GetPhyAddr() is an offset, so programs pass it here, some after cutting it to 32 bits.
inline View placed_at(AscendC::TPosition position, uint64_t address, uint64_t bytes) {
  if (address >= kMostOffset) {
    const auto start = reinterpret_cast<uint64_t>(View::reserve(position, 0, 0).address);
    if (const uint32_t offset = address - start; offset < kMostOffset) address = offset;
  }
  check_whole_blocks("addr", address);
  return View::reserve(position, address, bytes, /*placed_by_user=*/true);
}

// A TensorTrait stands for its LiteType.
template <class T, class = void>
struct Primitive : Identity<T> {};
template <class T>
struct Primitive<T, decltype(void(sizeof(typename T::LiteType)))> : Identity<typename T::LiteType> {
};

// Tensors count the packed types in half bytes.
template <class T>
constexpr uint64_t kBitsOf = is_packed(type_of<T>()) ? 4 : 8 * sizeof(T);
template <class T>
constexpr uint64_t bytes_of(uint64_t count) {
  return ((count * kBitsOf<T>)+7) / 8;
}
template <class T>
constexpr uint64_t count_in(uint64_t bytes) {
  return bytes * 8 / kBitsOf<T>;
}

// The offset of an element, which has to start a byte.
template <class T>
uint64_t offset_of(uint64_t index) {
  if (kBitsOf<T> == 4 && index % 2 != 0)
    twinpu_stop(Kind::kMisaligned, "is given an odd offset for a type of 4 bits");
  return kBitsOf<T> == 4 ? index / 2 : index * sizeof(T);
}

}  // namespace twinpu::ascend

namespace AscendC {

template <class T>
using PrimT = typename twinpu::ascend::Primitive<T>::Is;
using TTagType = int32_t;

TWINPU_SECTION("Tensors")
TWINPU_API(LocalTensor GetValue SetValue operator() operator[] GetSize SetSize GetLength
               SetBufferLen GetPhyAddr GetPosition SetUserTag GetUserTag SetShapeInfo GetShapeInfo
                   ReinterpretCast SetAddrWithOffset,
           "S", kYes, kYes)
template <class T>
class LocalTensor : public twinpu::ascend::Shaped {
 public:
  using PrimType = PrimT<T>;

  LocalTensor() = default;
  explicit LocalTensor(const twinpu::ascend::View& view) : view_(view) {}
  LocalTensor(TPosition pos, uint64_t addr, uint32_t tileSize)
      : view_(twinpu::ascend::placed_at(pos, addr, twinpu::ascend::bytes_of<PrimType>(tileSize))) {}

  // As in `dst = src0 + src1`.
  template <class Expression, class = typename Expression::IsExpression>
  void operator=(
      const Expression& expression) const {  // NOLINT(misc-unconventional-assign-operator)
    expression.assign_to(*this);
  }
  // For a TensorTrait, which has the rest.
  explicit LocalTensor(uint32_t addr) : LocalTensor(T::tPos, addr, T::twinpu_size()) {}

  LocalTensor operator[](uint32_t offset) const {
    return LocalTensor(view_.from(twinpu::ascend::offset_of<PrimType>(offset)));
  }
  PrimType& operator()(uint32_t index) const { return element(index); }
  [[nodiscard]] PrimType GetValue(uint32_t index) const { return element(index); }
  template <class Value>
  void SetValue(uint32_t index, Value value) const {
    element(index) = static_cast<PrimType>(value);
  }

  [[nodiscard]] uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return reinterpret_cast<uint64_t>(view_.address) + twinpu::ascend::offset_of<PrimType>(offset);
  }
  [[nodiscard]] uint32_t GetSize() const { return twinpu::ascend::count_in<PrimType>(view_.bytes); }
  [[nodiscard]] uint32_t GetLength() const { return view_.bytes; }
  [[nodiscard]] int32_t GetPosition() const { return static_cast<int32_t>(view_.position); }
  void SetSize(uint32_t size) { view_.bytes = twinpu::ascend::bytes_of<PrimType>(size); }
  void SetBufferLen(uint32_t dataLen) { SetSize(dataLen); }
  void SetUserTag(TTagType tag) { view_.tag = tag; }
  [[nodiscard]] TTagType GetUserTag() const { return view_.tag; }

  template <class Other>
  void SetAddrWithOffset(const LocalTensor<Other>& src, uint32_t offset) {
    view_ = src[offset].twinpu_view();
  }

  template <class Other>
  [[nodiscard]] LocalTensor<Other> ReinterpretCast() const {
    return LocalTensor<Other>(view_);
  }

#ifdef ASCENDC_CPU_DEBUG  // see dump.h
  void Print() const { Print(GetSize()); }
  void Print(uint32_t len) const;
  int32_t ToFile(const char* fileName) const;
#endif

  [[nodiscard]] const twinpu::ascend::View& twinpu_view() const { return view_; }

 private:
  [[nodiscard]] PrimType& element(uint32_t index) const {
    using namespace twinpu::ascend;
    if constexpr (kBitsOf<PrimType> == 4)
      twinpu_reject("of a type of 4 bits is not supported by twinpu");
    return *checked<Space::kVector, 1, kAccessorTraits>(
        reinterpret_cast<PrimType*>(view_.address) + index, view_.address + view_.room,
        view_.buffer);
  }

  twinpu::ascend::View view_;
};

enum CacheRwMode : uint8_t { READ = 1, WRITE = 2, RW = 3 };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_PERSISTENT = 4 };

// Its bounds are those of the allocation that it points into, as on the card.
TWINPU_API(GlobalTensor SetGlobalBuffer SetL2CacheHint, "S", kYes, kYes)
template <class T>
class GlobalTensor : public twinpu::ascend::Shaped {
 public:
  using PrimType = PrimT<T>;

  void SetGlobalBuffer(PrimType* buffer, uint64_t bufferSize = 0) {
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
    rest.SetGlobalBuffer(GetPhyAddr(offset), offset < size_ ? size_ - offset : 0);
    return rest;
  }
  PrimType& operator()(uint64_t index) const { return element(index); }
  [[nodiscard]] PrimType GetValue(uint64_t index) const { return element(index); }
  void SetValue(uint64_t index, PrimType value) const { element(index) = value; }

  [[nodiscard]] const PrimType* GetPhyAddr() const { return address_; }
  [[nodiscard]] PrimType* GetPhyAddr(uint64_t offset) const {
    return address_ + (twinpu::ascend::kBitsOf<PrimType> == 4
                           ? twinpu::ascend::offset_of<PrimType>(offset)
                           : offset);
  }
  [[nodiscard]] uint64_t GetSize() const { return size_; }

  template <class Other>
  [[nodiscard]] GlobalTensor<Other> ReinterpretCast() const {
    GlobalTensor<Other> other;
    other.SetGlobalBuffer(
        reinterpret_cast<PrimT<Other>*>(address_),
        size_ * twinpu::ascend::kBitsOf<PrimType> / twinpu::ascend::kBitsOf<PrimT<Other>>);
    return other;
  }

  [[nodiscard]] twinpu::isa::Pointer twinpu_pointer(uint16_t alignment = alignof(PrimType)) const {
    return {address_, twinpu::isa::Space::kGlobal, alignment};
  }

 private:
  [[nodiscard]] PrimType& element(uint64_t index) const {
    using namespace twinpu::ascend;
    if constexpr (kBitsOf<PrimType> == 4)
      twinpu_reject("of a type of 4 bits is not supported by twinpu");
    return *checked<Space::kGlobal, alignof(PrimType), kAccessorTraits>(address_ + index);
  }

  PrimType* address_ = nullptr;
  uint64_t size_ = 0;
};

}  // namespace AscendC
