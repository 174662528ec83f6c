#pragma once

// The tensor API, AscendC::Te: tensors with layouts, from which copies take their parameters.

#include "kernel_operator.h"
#include "twinpu_ascend/te/atoms.h"
