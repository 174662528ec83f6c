#pragma once

// The cube's calls that fail by name: those of older chips, and the preprocessing of images.

#include "twinpu_ascend/tensor.h"

namespace AscendC {

#define TWINPU_OF_OLDER_CHIPS(Name)                                                       \
  template <class... Types, class... Args>                                                \
  __attribute__((unavailable(#Name " is not available on " TWINPU_CHIP_NAME))) void Name( \
      const Args&... args);
TWINPU_OF_OLDER_CHIPS(BroadCastVecToMM)
TWINPU_OF_OLDER_CHIPS(Conv2D)
TWINPU_OF_OLDER_CHIPS(Gemm)
TWINPU_OF_OLDER_CHIPS(LoadDataUnzip)
TWINPU_OF_OLDER_CHIPS(LoadUnzipIndex)
TWINPU_OF_OLDER_CHIPS(SetFixPipeAddr)
TWINPU_OF_OLDER_CHIPS(SetFixPipeClipRelu)
#undef TWINPU_OF_OLDER_CHIPS

#define TWINPU_OF_IMAGES TWINPU_UNSUPPORTED("the preprocessing of images (AIPP)")

TWINPU_SECTION("Loads for the cube")
TWINPU_LIST_MISSING(SetAippFunctions LoadImageToLocal asc_load_image_to_cbuf,
                    "the preprocessing of images (AIPP)")
enum class TWINPU_OF_IMAGES AippInputFormat : uint8_t {
  YUV420SP_U8,
  XRGB8888_U8,
  RGB888_U8 = 4,
  YUV400_U8 = 9
};
template <class T>
struct TWINPU_OF_IMAGES AippParams {};
struct TWINPU_OF_IMAGES LoadImageToLocalParams {};

template <class... Types, class... Args>
TWINPU_OF_IMAGES void SetAippFunctions(const Args&... args);
template <class... Types, class... Args>
TWINPU_OF_IMAGES void LoadImageToLocal(const Args&... args);

}  // namespace AscendC

template <class... Args>
TWINPU_OF_IMAGES void asc_load_image_to_cbuf(Args... args);
template <class... Args>
TWINPU_OF_IMAGES void asc_load_image_to_cbuf_sync(Args... args);

#undef TWINPU_OF_IMAGES
