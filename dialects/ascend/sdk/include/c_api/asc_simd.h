#pragma once

// The C API: another spelling of the same instructions, on raw pointers.

#include "kernel_operator.h"
#include "twinpu_ascend/c/cast.h"
#include "twinpu_ascend/c/control.h"
#include "twinpu_ascend/c/copy.h"
#include "twinpu_ascend/c/cube_datamove.h"
#include "twinpu_ascend/c/reg_compute.h"
#include "twinpu_ascend/c/reg_convert.h"
#include "twinpu_ascend/c/reg_memory.h"
#include "twinpu_ascend/c/vector.h"

#if TWINPU_ARCH == 3510
#include "twinpu_ascend/simt/memory.h"  // the atomics
#endif
