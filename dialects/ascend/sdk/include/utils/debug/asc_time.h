#pragma once

#include "twinpu_ascend/profiling.h"
