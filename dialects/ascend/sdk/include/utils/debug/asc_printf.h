#pragma once

// The compiler sends a kernel's printf to the machine. ASCENDC_DUMP=0 silences the kernels that
// follow.

#include <stdio.h>

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
#undef TWINPU_PRINTING
#define TWINPU_PRINTING TWINPU_TRAIT(::twinpu::ascend::kIsSilent)
#define TWINPU_PRINTS false
#else
#define TWINPU_PRINTS true
#endif

namespace twinpu::ascend {
constexpr bool kPrints = TWINPU_PRINTS;
}  // namespace twinpu::ascend
