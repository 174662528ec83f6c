#pragma once

// Ascend C's kernel API.

#include <cstdint>
#include <cstdlib>
#include <type_traits>

#include "twinpu_ascend/allocator.h"
#include "twinpu_ascend/box_copy.h"
#include "twinpu_ascend/cache.h"
#include "twinpu_ascend/cast.h"
#include "twinpu_ascend/compare.h"
#include "twinpu_ascend/copy.h"
#include "twinpu_ascend/cross_core.h"
#include "twinpu_ascend/cube/absent.h"
#include "twinpu_ascend/cube/fixpipe.h"
#include "twinpu_ascend/cube/mmad.h"
#include "twinpu_ascend/cube/unfold.h"
#include "twinpu_ascend/dump.h"
#include "twinpu_ascend/gather.h"
#include "twinpu_ascend/pipe.h"
#include "twinpu_ascend/profiling.h"
#include "twinpu_ascend/quantize.h"
#include "twinpu_ascend/reduce.h"
#include "twinpu_ascend/reg/api.h"
#include "twinpu_ascend/scalar.h"
#include "twinpu_ascend/simt/block.h"
#include "twinpu_ascend/soft_sync.h"
#include "twinpu_ascend/sort.h"
#include "twinpu_ascend/system.h"
#include "twinpu_ascend/transpose.h"
#include "twinpu_ascend/vector.h"
#include "utils/debug/asc_assert.h"
#include "utils/debug/asc_printf.h"

// Last, since AscendC::Shape would hide the instructions' Shape from the headers above.
#include "twinpu_ascend/layout.h"

namespace AscendC {

using ::printf;

TWINPU_SECTION("Debugging")
TWINPU_API(printf assert ascendc_assert Trap __trap, "S", kYes, kYes)
[[noreturn]] inline void Trap() { __trap(); }

namespace MicroAPI = Reg;  // NOLINT(misc-unused-alias-decls)

}  // namespace AscendC
