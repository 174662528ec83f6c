#pragma once

// Clocks, which are the host's, and marks for the vendor's profiler.

#include <time.h>

#include "twinpu_ascend/core.h"
#include "twinpu_ascend/printing.h"
#include "utils/debug/asc_printf.h"

TWINPU_SECTION("Clocks and marks")
TWINPU_LIST(clock asc_get_system_cycle GetSystemCycle asc_time_stamp PrintTimeStamp, "S",
            "the host's time, at the card's rate", kYes)
inline int64_t asc_get_system_cycle() {
  using namespace twinpu::ascend;
  return nanoseconds() / (kIs3510 ? 1 : 20);
}

inline void asc_time_stamp([[maybe_unused]] uint32_t desc_id) {
#ifdef ASCENDC_TIME_STAMP_ON
  printf("descId is %u, rsv is 0, timeStamp is %ld, pcPtr is 0, entry is 0.\n", desc_id,
         asc_get_system_cycle());
#endif
}

TWINPU_LIST(asc_prof_start asc_prof_stop MetricsProfStart MetricsProfStop TRACE_START TRACE_STOP,
            "S", "only a profiler would show it", kYes)
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
#define TRACE_START(...) ::twinpu::ascend::mark_trace(__VA_ARGS__)
#define TRACE_STOP(...) ::twinpu::ascend::mark_trace(__VA_ARGS__)

TWINPU_LIST(asc_mark_stamp MarkStamp, "S", "only a profiler would show it", on_chips(0, kYes))
template <pipe_t pipe = PIPE_S>
void asc_mark_stamp(uint16_t idx) {
  twinpu::ascend::require<twinpu::ascend::kIs3510>();
  twinpu::ascend::check_range("idx", idx, 0, 4095);
}
template <pipe_t pipe = PIPE_S, uint16_t idx>
void asc_mark_stamp() {
  asc_mark_stamp<pipe>(idx);
}

namespace AscendC {

enum class TraceId : uint8_t {
  USER_DEFINE_0,
  USER_DEFINE_1,
  USER_DEFINE_2,
  USER_DEFINE_3,
  USER_DEFINE_4,
  USER_DEFINE_5,
  USER_DEFINE_6,
  USER_DEFINE_7,
  USER_DEFINE_8,
  USER_DEFINE_9
};

inline int64_t GetSystemCycle() { return asc_get_system_cycle(); }
inline void PrintTimeStamp(uint32_t descId) { asc_time_stamp(descId); }
inline void MetricsProfStart() { asc_prof_start(); }
inline void MetricsProfStop() { asc_prof_stop(); }

template <pipe_t pipe>
void MarkStamp(uint16_t index) {
  twinpu::ascend::check_range("index", index, 0, 255);
  asc_mark_stamp<pipe>(index);
}
template <pipe_t pipe, uint16_t index>
void MarkStamp() {
  MarkStamp<pipe>(index);
}

}  // namespace AscendC

namespace twinpu::ascend {

template <class Number>
void mark_trace(Number apid) {
  check_range("apid", static_cast<int64_t>(apid), 0,
              static_cast<int64_t>(AscendC::TraceId::USER_DEFINE_9));
}
template <class Number>
void mark_trace(pipe_t /*pipe*/, Number apid) {
  mark_trace(apid);
}

}  // namespace twinpu::ascend
