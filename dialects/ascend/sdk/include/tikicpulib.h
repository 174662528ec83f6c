#pragma once

#include "kernel_operator.h"
#include "twinpu_ascend/cpu_debug.h"

#define ICPU_RUN_KF(func, numBlocks, ...)                                              \
  ::twinpu::ascend::run_on_cpu(__FILE__, __LINE__, numBlocks, [&](auto... arguments) { \
    func(arguments...);                                                                \
  } __VA_OPT__(, ) __VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) \
  static_assert(false, "ICPU_SET_TILING_KEY is not supported by twinpu")
