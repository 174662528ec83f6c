#pragma once

#include "twinpu_ascend/dump.h"
