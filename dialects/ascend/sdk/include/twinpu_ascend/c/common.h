#pragma once

#include "twinpu_ascend/sync.h"

// Defines the twin of a call that then waits for all pipes.
#define TWINPU_THEN_SYNC(name)               \
  template <class... Arguments>              \
  void name##_sync(Arguments... arguments) { \
    name(arguments...);                      \
    twinpu::ascend::pipe_barrier(PIPE_ALL);  \
  }

enum class asc_load_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_KEEP = 4,
  NOTALLOC_CLEAN,
  NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_CLEAN = 4
};
