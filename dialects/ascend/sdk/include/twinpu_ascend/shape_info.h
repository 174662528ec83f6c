#pragma once

// The shape that a user may attach to a tensor.

#include "twinpu_ascend/core.h"

namespace AscendC {

constexpr int K_MAX_DIM = 8;

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };

TWINPU_SECTION("Tensors")
TWINPU_API(ShapeInfo GetShapeSize, "S", kYes, kYes)
struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t dim, const uint32_t* sizes, uint8_t originalDim, const uint32_t* originalSizes,
            DataFormat format)
      : shapeDim(dim), originalShapeDim(originalDim), dataFormat(format) {
    twinpu::ascend::check_range("inputShapeDim", dim, 0, K_MAX_DIM);
    twinpu::ascend::check_range("inputOriginalShapeDim", originalDim, 0, K_MAX_DIM);
    for (int i = 0; i < dim; ++i) shape[i] = sizes[i];
    for (int i = 0; i < originalDim; ++i) originalShape[i] = originalSizes[i];
  }
  ShapeInfo(uint8_t dim, const uint32_t* sizes, DataFormat format = DataFormat::ND)
      : ShapeInfo(dim, sizes, dim, sizes, format) {}

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM] = {};
  uint32_t originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& shapeInfo) {
  uint32_t size = 1;
  for (int i = 0; i < shapeInfo.shapeDim; ++i) size *= shapeInfo.shape[i];
  return static_cast<int>(size);
}

}  // namespace AscendC

namespace twinpu::ascend {

class Shaped {
 public:
  void SetShapeInfo(const AscendC::ShapeInfo& shapeInfo) { shape_ = shapeInfo; }
  [[nodiscard]] AscendC::ShapeInfo GetShapeInfo() const { return shape_; }

 private:
  AscendC::ShapeInfo shape_;
};

}  // namespace twinpu::ascend
