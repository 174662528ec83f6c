#pragma once

// Sync between vector cores through words in global memory.

#include "twinpu_ascend/cache.h"
#include "twinpu_ascend/cross_core.h"
#include "twinpu_ascend/repeat.h"

namespace twinpu::ascend {

// A word that only atomics touch, once all pipes have drained.
class Counter {
 public:
  Counter(const void* workspace, int64_t offset)
      : word_(
            reinterpret_cast<int32_t*>(static_cast<char*>(const_cast<void*>(workspace)) + offset)) {
    pipe_barrier(PIPE_ALL);
  }

  void add(int32_t change) const { __atomic_fetch_add(word(), change, __ATOMIC_ACQ_REL); }
  void set(int32_t value) const { __atomic_store_n(word(), value, __ATOMIC_RELEASE); }
  [[nodiscard]] int32_t get() const { return __atomic_load_n(word(), __ATOMIC_ACQUIRE); }

  void await(int32_t low, int32_t high = INT32_MAX) const {
    for (int32_t value = get(); value < low || value > high; value = get()) twinpu_yield();
    pipe_barrier(PIPE_ALL);
  }

 private:
  [[nodiscard]] TWINPU_INLINE int32_t* word() const {
    return checked<Space::kGlobal, sizeof(int32_t)>(word_);
  }

  int32_t* word_;
};

using Workspace = AscendC::GlobalTensor<int32_t>;
using Scratch = AscendC::LocalTensor<int32_t>;

constexpr uint16_t kSoftBarrier = 2;

// The card passes the words through `bytes` of the UB.
inline Counter counter_of(const Workspace& workspace, int64_t index, const Scratch& scratch,
                          uint64_t bytes) {
  pipe_barrier(PIPE_ALL);
  spoil(pointer(scratch), bytes);
  return {workspace.GetPhyAddr(), index * kBlock};
}

// Waits for a flag to be the other way, and then flips it.
template <bool kOnlyVector>
void flip_flag(bool raises, const Workspace& workspace, const Scratch& scratch, int32_t core,
               int32_t event) {
  if (!is_for_this_core(kVectorCores)) return;
  const int64_t cores = id(kBlockNum) * (kOnlyVector ? 1 : 2);
  check_range("blockIdx", core, 0, vector_count() - 1);
  check_range("eventID", event, 0, INT32_MAX);
  const Counter flag = counter_of(workspace, (event * cores) + core, scratch, kBlock);
  flag.await(!raises, !raises);
  flag.set(raises);
}

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Sync between cores")
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
             int32_t usedCores = 0) {
  using namespace twinpu::ascend;
  require<isAIVOnly>();
  if (!is_for_this_core(kVectorCores)) return;
  check_range("usedCores", usedCores, 0, vector_count());
  const uint32_t cores = usedCores == 0 ? vector_count() : usedCores;
  if (GetBlockIdx() >= cores)
    twinpu_stop(Kind::kUnsupported, "on a core beyond usedCores is not supported by twinpu");
  barrier(Scope::kLaunch, kSoftBarrier, cores);
  if (counter_of(gmWorkspace, GetBlockIdx(), ubWorkspace, uint64_t{cores} * kBlock).get() != 0)
    twinpu_fault("is given a gmWorkspace that is not all 0\nclear it first");
}

TWINPU_API(IBSet IBWait InitDetermineComputeWorkspace WaitPreBlock NotifyNextBlock, "any", kYes,
           kYes)
template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
           int32_t blockIdx, int32_t eventID) {
  twinpu::ascend::flip_flag<isAIVOnly>(true, gmWorkspace, ubWorkspace, blockIdx, eventID);
}

template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
            int32_t blockIdx, int32_t eventID) {
  twinpu::ascend::flip_flag<isAIVOnly>(false, gmWorkspace, ubWorkspace, blockIdx, eventID);
}

inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gmWorkspace,
                                          const LocalTensor<int32_t>& ubWorkspace) {
  using namespace twinpu::ascend;
  if (!is_for_this_core(kVectorCores)) return;
  counter_of(gmWorkspace, GetBlockIdx(), ubWorkspace, (GetBlockNum() + 1) * kBlock).set(0);
  barrier(Scope::kLaunch, 0, vector_count());
}

inline void WaitPreBlock(const GlobalTensor<int32_t>& gmWorkspace,
                         const LocalTensor<int32_t>& ubWorkspace) {
  using namespace twinpu::ascend;
  if (!is_for_this_core(kVectorCores)) return;
  if (GetBlockIdx() == 0) return pipe_barrier(PIPE_ALL);
  const Counter notices = counter_of(gmWorkspace, GetBlockIdx() - 1, ubWorkspace, kBlock);
  notices.await(1);
  notices.add(-1);
}

inline void NotifyNextBlock(const GlobalTensor<int32_t>& gmWorkspace,
                            const LocalTensor<int32_t>& ubWorkspace) {
  using namespace twinpu::ascend;
  if (is_for_this_core(kVectorCores))
    counter_of(gmWorkspace, GetBlockIdx(), ubWorkspace, kBlock).add(1);
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

TWINPU_API(GroupBarrier Arrive Wait GetWorkspaceLen, "any", kYes, kYes)
template <PipeMode pipeMode>
class GroupBarrier {
 public:
  GroupBarrier(GM_ADDR groupWorkspace, uint32_t arriveSizeIn, uint32_t waitSizeIn)
      : workspace_(groupWorkspace), arriving_(arriveSizeIn), waiting_(waitSizeIn) {
    twinpu::ascend::require<pipeMode == PipeMode::MTE3_MODE>();
    if (reinterpret_cast<uintptr_t>(workspace_) % kLine != 0)
      twinpu_stop(twinpu::isa::Kind::kMisaligned,
                  "is given a workspace that is not aligned to %u bytes", kLine);
  }

  void Arrive(uint32_t arriveIndex) {
    using namespace twinpu::ascend;
    if (!is_for_this_core(kVectorCores)) return;
    check_range("arriveIndex", arriveIndex, 0, int64_t{arriving_} - 1);
    Counter(workspace_, int64_t{arriveIndex} * kLine).add(1);
  }

  void Wait(uint32_t waitIndex) {
    using namespace twinpu::ascend;
    if (!is_for_this_core(kVectorCores)) return;
    check_range("waitIndex", waitIndex, 0, int64_t{waiting_} - 1);
    ++rounds_;
    for (int64_t i = 0; i < arriving_; ++i) Counter(workspace_, i * kLine).await(rounds_);
  }

  [[nodiscard]] uint64_t GetWorkspaceLen() const {
    return uint64_t{arriving_ > waiting_ ? arriving_ : waiting_} * kLine;
  }

 private:
  static constexpr uint32_t kLine = 512;

  uint8_t* workspace_;
  uint32_t arriving_;
  uint32_t waiting_;
  int32_t rounds_ = 0;
};

TWINPU_API(KfcWorkspace UpdateKfcWorkspace GetKfcWorkspace, "S", kYes, kYes)
class KfcWorkspace {
 public:
  KfcWorkspace(GM_ADDR workspace) : start_(workspace) {}

  void UpdateKfcWorkspace(uint32_t offset) { start_ += offset; }
  [[nodiscard]] GM_ADDR GetKfcWorkspace() const { return start_; }

 private:
  uint8_t* start_;
};

TWINPU_LIST_MISSING(CubeResGroupHandle CreateCubeResGroup AssignQueue AllocMessage PostMessage
                        PostFakeMsg SetQuit FreeMessage SetSkipMsg,
                    "message queues that serve the high-level Matmul")
template <class CubeMsgType>
class TWINPU_UNSUPPORTED("CubeResGroupHandle") CubeResGroupHandle;

}  // namespace AscendC
