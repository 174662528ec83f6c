#pragma once

#include "simt_api/asc_simt.h"

#if TWINPU_ARCH == 3510
#include "twinpu_ascend/simt/groups.h"
#endif
