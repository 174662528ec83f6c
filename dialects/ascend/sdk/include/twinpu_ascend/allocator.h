#pragma once

#include "twinpu_ascend/tensor.h"

namespace AscendC {

TWINPU_API(LocalMemAllocator Alloc GetCurAddr, "S", kYes, kYes)
// Hands out one memory from its start, and never takes anything back.
template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
  static constexpr TPosition kPosition = twinpu::ascend::position_in(hard);

 public:
  template <TPosition pos, class DataType>
  LocalTensor<DataType> Alloc(uint32_t tileSize) {
    using namespace twinpu::ascend;
    static_assert(space_of(pos) == space_of(kPosition), "pos is not in the allocator's memory");
    declare_trait<hard == Hardware::UB ? 0 : kUsesCube>();
    const View view = View::reserve(pos, next_, bytes_of<PrimT<DataType>>(tileSize));
    next_ += view.room;
    return LocalTensor<DataType>(view);
  }

  template <class DataType>
  LocalTensor<DataType> Alloc(uint32_t tileSize) {
    return Alloc<kPosition, DataType>(tileSize);
  }

  template <TPosition pos, class DataType, uint32_t tileSize>
  LocalTensor<DataType> Alloc() {
    return Alloc<pos, DataType>(tileSize);
  }

  template <class DataType, uint32_t tileSize>
  LocalTensor<DataType> Alloc() {
    return Alloc<DataType>(tileSize);
  }

  template <class TensorTraitType>
  LocalTensor<TensorTraitType> Alloc() {
    return Alloc<TensorTraitType::tPos, TensorTraitType>(TensorTraitType::twinpu_size());
  }

  [[nodiscard]] uint32_t GetCurAddr() const { return next_; }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC
