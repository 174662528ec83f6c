#pragma once

// A list of tensors in global memory. Its first word is the offset of their addresses, and before
// those each has a word of its rank and index, and then one for each extent.

#include "kernel_operator.h"

namespace AscendC {

TWINPU_SECTION("Tensors")
TWINPU_API(TensorDesc SetShapeAddr GetDim GetIndex GetShape GetDataPtr GetDataObj ListTensorDesc
               GetDesc,
           "S", kYes, kYes)
template <class T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
  [[nodiscard]] uint64_t GetDim() const { return rank_; }
  [[nodiscard]] uint64_t GetIndex() const { return index_; }
  [[nodiscard]] uint64_t GetShape(uint32_t offset) const {
    twinpu::ascend::check_range("offset", offset, 0, int64_t{rank_} - 1);
    return shape_[offset];
  }
  [[nodiscard]] T* GetDataPtr() const { return data_; }
  [[nodiscard]] GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* shape_ = nullptr;
  T* data_ = nullptr;
  uint32_t rank_ = 0;
  uint32_t index_ = 0;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* data, uint32_t length = UINT32_MAX, uint32_t shapeSize = UINT32_MAX) {
    Init(data, length, shapeSize);
  }

  void Init(void* data, uint32_t length = UINT32_MAX, uint32_t shapeSize = UINT32_MAX) {
    words_.SetGlobalBuffer(static_cast<uint64_t*>(data));
    addresses_ = words_.GetValue(0) / sizeof(uint64_t);
    // A scalar still has one word for its shape.
    const auto rank = static_cast<uint32_t>(words_.GetValue(1));
    pitch_ = 1 + (rank == 0 ? 1 : uint64_t{rank});
    if (length != UINT32_MAX && length < (addresses_ + GetSize()) * sizeof(uint64_t))
      twinpu_fault("is given length = %u, which does not hold the list", length);
    if (shapeSize != UINT32_MAX && shapeSize != GetSize())
      twinpu_fault("is given shapeSize = %u for a list of %u tensors", shapeSize, GetSize());
  }

  [[nodiscard]] uint32_t GetSize() const { return addresses_ == 0 ? 0 : (addresses_ - 1) / pitch_; }

  template <class T>
  [[nodiscard]] T* GetDataPtr(uint32_t index) const {
    twinpu::ascend::check_range("index", index, 0, int64_t{GetSize()} - 1);
    return reinterpret_cast<T*>(words_.GetValue(addresses_ + index));
  }

  template <class T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
    if (desc.shape_ == nullptr)
      twinpu_fault("is given a desc with no place for its shape\ncall SetShapeAddr first");
    desc.data_ = GetDataPtr<T>(index);
    const uint64_t first = 1 + (index * pitch_);
    desc.rank_ = static_cast<uint32_t>(words_.GetValue(first));
    desc.index_ = words_.GetValue(first) >> 32;
    for (uint32_t i = 0; i < desc.rank_; ++i) desc.shape_[i] = words_.GetValue(first + 1 + i);
  }

 private:
  GlobalTensor<uint64_t> words_;
  uint64_t addresses_ = 0;
  uint64_t pitch_ = 1;
};

}  // namespace AscendC
