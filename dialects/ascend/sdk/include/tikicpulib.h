#pragma once

#include "kernel_operator.h"
#include "twinpu_ascend/cpu_debug.h"

TWINPU_SECTION("Debugging")
TWINPU_LIST(GmAlloc GmFree SetKernelMode ICPU_RUN_KF, "host", "from tikicpulib.h", kYes)
TWINPU_LIST_MISSING(ICPU_SET_TILING_KEY GET_TILING_DATA GET_TILING_DATA_WITH_STRUCT
                        GET_TILING_DATA_PTR_WITH_STRUCT GET_TILING_DATA_MEMBER
                            COPY_TILING_WITH_STRUCT COPY_TILING_WITH_ARRAY TILING_KEY_IS
                                TILING_KEY_LIST REGISTER_TILING_DEFAULT REGISTER_NONE_TILING
                                    REGISTER_TILING_FOR_TILINGKEY,
                    "the tiling of operator projects")

#define ICPU_RUN_KF(func, numBlocks, ...)                                              \
  ::twinpu::ascend::run_on_cpu(__FILE__, __LINE__, numBlocks, [&](auto... arguments) { \
    func(arguments...);                                                                \
  } __VA_OPT__(, ) __VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) TWINPU_OF_OPERATORS(ICPU_SET_TILING_KEY)
