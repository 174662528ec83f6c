#pragma once

// The SIMT API. Each of the headers beside this one declares all of it.

#include "twinpu_ascend/profiling.h"

#if TWINPU_ARCH == 3510
#include "twinpu_ascend/simt/casts.h"
#include "twinpu_ascend/simt/memory.h"
#endif
