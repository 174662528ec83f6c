#pragma once

// The hardware's flags and barriers between cores.

#include "twinpu_ascend/sync.h"

namespace twinpu::ascend {

constexpr uint16_t kCoreFlags = 16;  // mode 4 has twice as many more
constexpr uint16_t kMostRaised = 15;

inline uint32_t cubes_per_block() { return id(kCoreTypes) & kCubeCores; }
inline uint32_t vector_count() { return id(kBlockNum) * id(kVectorsPerBlock); }

inline void check_cross_core(uint32_t mode, uint32_t flag) {
  if (mode > 2 && (mode != 4 || !kIs3510))
    twinpu_fault("is given mode %u, which is not available on " TWINPU_CHIP_NAME, mode);
  if (mode == 4) check_range("flagId", flag, 0, (is_cube_core() ? 2 * kCoreFlags : kCoreFlags) - 1);
  if (mode >= 2 && id(kCoreTypes) != (kCubeCores | kVectorCores))
    twinpu_stop(Kind::kLaunchShape,
                "in mode %u needs both kinds of core\ndeclare the kernel __mix__(1, 2)", mode);
}

inline void set_cross_core_flag(uint32_t mode, pipe_t pipe, uint32_t flag) {
  check_cross_core(mode, flag);
  const bool is_cube = is_cube_core();
  const auto vectors = static_cast<uint32_t>(id(kVectorsPerBlock));
  const uint32_t vector_bits = ((1U << vectors) - 1) << cubes_per_block();
  const uint16_t number = flag % kCoreFlags;
  Post post{Scope::kCluster, 0, is_cube ? 1 : vectors, vector_bits, number, kMostRaised};
  uint32_t channel = is_cube ? 1 : 0;
  if (mode == 0) {
    post.scope = Scope::kLaunch;
    post.senders *= id(kBlockNum);
    if (is_cube) post.receivers = 1;
  } else if (mode == 1) {
    if (!is_for_this_core(kVectorCores)) return;
  } else if (mode == 2) {
    if (!is_cube) post.receivers = 1;
  } else {
    const uint32_t partner = is_cube ? flag / kCoreFlags : id(kSubBlockIdx);
    channel += 2 * partner;
    post.senders = 1;
    post.receivers = is_cube ? 2U << partner : 1;
    post.flag += kCoreFlags * (is_cube ? 1 : 1 + partner);
  }
  post.meeting = (((mode * 4) + channel) * kCoreFlags) + number;
  issue(pipe == PIPE_ALL ? Pipe::kScalar : static_cast<Pipe>(pipe), post);
}

// dav-2201 knows no modes here, and holds up every pipe.
inline void wait_cross_core_flag(uint32_t mode, pipe_t pipe, uint32_t flag) {
  if (kIs3510) check_cross_core(mode, flag);
  issue(
      kIs3510 && pipe != PIPE_ALL ? static_cast<Pipe>(pipe) : Pipe::kScalar,
      Collect{static_cast<uint16_t>(kIs3510 && mode == 4 ? kCoreFlags + flag : flag % kCoreFlags)});
}

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Sync between cores")
TWINPU_API(CrossCoreSetFlag CrossCoreWaitFlag SyncAll, "any", kYes, kYes)
template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId) {
  using namespace twinpu::ascend;
  require<pipe != PIPE_ALL && (pipe != PIPE_S || modeId == 4)>();
  set_cross_core_flag(modeId, pipe, flagId);
}

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId) {
  using namespace twinpu::ascend;
  require<pipe != PIPE_ALL>();
  wait_cross_core_flag(modeId, pipe, flagId);
}

struct SyncAllConfig {
  pipe_t triggerPipe;
  pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll() {
  using namespace twinpu::ascend;
  if constexpr (!isAIVOnly) {
    if (id(kCoreTypes) != (kCubeCores | kVectorCores))
      twinpu_stop(Kind::kDeadlock,
                  "with isAIVOnly = false waits for a kind of core that this kernel does not "
                  "have\ndeclare it __mix__(1, 2)");
    barrier(Scope::kLaunch, 1, GetBlockNum() + vector_count());
  } else if constexpr (config.triggerPipe == PIPE_ALL && config.waitPipe == PIPE_ALL) {
    if (is_for_this_core(kVectorCores)) barrier(Scope::kLaunch, 0, vector_count());
  } else {
    constexpr auto kAdmits = [](pipe_t pipe) {
      return pipe == PIPE_MTE2 || pipe == PIPE_MTE3 || pipe == PIPE_ALL;
    };
    constexpr uint32_t kFlag = 14;
    require<kIs3510 && kAdmits(config.triggerPipe) && kAdmits(config.waitPipe)>();
    if (!is_for_this_core(kVectorCores)) return;
    if (config.triggerPipe == PIPE_ALL) pipe_barrier(PIPE_ALL);
    set_cross_core_flag(0, config.triggerPipe, kFlag);
    wait_cross_core_flag(0, config.waitPipe, kFlag);
  }
}

}  // namespace AscendC
