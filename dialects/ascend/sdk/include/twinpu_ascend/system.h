#pragma once

// What a kernel can ask of its core, and its workspaces.

#include "twinpu_ascend/queue.h"
#include "twinpu_ascend/repeat.h"
#include "twinpu_ascend/workspace.h"

// GET_TILING_DATA stays undefined, since programs that launch directly define their own.
#define TWINPU_OF_OPERATORS(name) static_assert(false, #name " is not supported by twinpu")
#define REGISTER_TILING_DEFAULT(...) TWINPU_OF_OPERATORS(REGISTER_TILING_DEFAULT)
#define REGISTER_TILING_FOR_TILINGKEY(...) TWINPU_OF_OPERATORS(REGISTER_TILING_FOR_TILINGKEY)
#define REGISTER_NONE_TILING TWINPU_OF_OPERATORS(REGISTER_NONE_TILING)

namespace AscendC {

TWINPU_SECTION("The core")
TWINPU_API(GetUBSizeInBytes GetRuntimeUBSize GetSsbufBaseAddr, "S", 0, kYes)
template <bool kAvailable = twinpu::ascend::kIs3510>
constexpr uint32_t GetUBSizeInBytes() {
  static_assert(kAvailable, "GetUBSizeInBytes is not available on " TWINPU_CHIP_NAME);
  return ASC_UB_SIZE;
}

inline uint32_t GetRuntimeUBSize() {
  using namespace twinpu::ascend;
  require<kIs3510>();
  const uint64_t room = twinpu_pool_bytes(Space::kVector);
  return room < ASC_UB_SIZE ? room : ASC_UB_SIZE;
}

inline void* GetSsbufBaseAddr() {
  using namespace twinpu::ascend;
  require<kIs3510>();
  if (id(kCoreTypes) != (kCubeCores | kVectorCores))
    twinpu_stop(Kind::kUnsupported, "outside a mixed kernel is not supported by twinpu");
  alignas(ONE_BLK_SIZE) static __ssbuf__ uint8_t whole[3 * 1024];
  return whole;
}

TWINPU_LIST(GetArchVersion, "S", "`0x220` or `0x351`: the manual gives no values", kYes)
inline void GetArchVersion(uint32_t& coreVersion) {
  coreVersion = twinpu::ascend::kIs3510 ? 0x351 : 0x220;
}

TWINPU_LIST(GetProgramCounter, "S", "a number that differs from call to call in the source", kYes)
inline int64_t GetProgramCounter() { return reinterpret_cast<intptr_t>(twinpu_core()->site); }

enum class EngineType : uint8_t { AIC = AscendC::AIC, AIV = AscendC::AIV };

TWINPU_API(Async, "S", kYes, kYes)
template <EngineType engine, auto funPtr, class... Args>
void Async(Args... args) {
  if (g_coreType == static_cast<int32_t>(engine)) funPtr(args...);
}

TWINPU_SECTION("Workspaces")
TWINPU_API(SetSysWorkspace GetSysWorkSpacePtr GetUserWorkspace, "S", kYes, kYes)
inline void SetSysWorkspace(GM_ADDR workspace) {
  twinpu::ascend::state<twinpu::ascend::PipeState>().workspace = workspace;
}
inline GM_ADDR GetSysWorkSpacePtr() {
  return twinpu::ascend::state<twinpu::ascend::PipeState>().workspace;
}
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
  return workspace + twinpu::ascend::kSystemWorkspaceBytes;
}

TWINPU_LIST(InitOutput, "MTE3", "fills global memory", kWords)
template <class T>
void InitOutput(const GlobalTensor<T>& gmWorkspaceAddr, uint32_t size, T value = 0) {
  using namespace twinpu::ascend;
  require<contains<T>(kAllTypes & ~(kBytes | kLongs))>();
  if (!does_vector_work()) return;
  issue(Pipe::kStore, Map{kOpId<op::Move>,
                          unsigned_of(sizeof(T)),
                          false,
                          {size},
                          {gmWorkspaceAddr.twinpu_pointer()},
                          {immediate(value)}});
  pipe_barrier(PIPE_MTE3);
}

}  // namespace AscendC
