#pragma once

// The host's log. It goes to standard error, from the level that ASCEND_GLOBAL_LOG_LEVEL gives.

namespace twinpu::ascend {

// The levels are 0 for debugging to 3 for errors.
__attribute__((format(printf, 5, 6))) void write_log(int level, const char* file, int line,
                                                     const char* function, const char* format, ...);

}  // namespace twinpu::ascend

#define TWINPU_ASCEND_LOG(level, ...) \
  ::twinpu::ascend::write_log(level, __FILE__, __LINE__, __func__, __VA_ARGS__)
#define ASC_CPU_LOG_DEBUG(...) TWINPU_ASCEND_LOG(0, __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) TWINPU_ASCEND_LOG(1, __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) TWINPU_ASCEND_LOG(2, __VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) TWINPU_ASCEND_LOG(3, __VA_ARGS__)
