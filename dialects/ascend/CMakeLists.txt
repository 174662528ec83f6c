twinpu_dialect(ascend HOME cann COMPILER bisheng LIBRARY ascendcl
  ALIASES tiling_api platform register graph_base unified_dlog runtime c_sec acl_rtc runtime_camodel
  npu_drv ascendalog)
target_link_libraries(ascendcl PRIVATE nlohmann_json::nlohmann_json)
