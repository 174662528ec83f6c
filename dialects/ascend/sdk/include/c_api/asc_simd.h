#pragma once

// The C API: another spelling of the same instructions, on raw pointers.

#include "kernel_operator.h"
