#pragma once

// The C API's syncs, caches, system registers and scalar operations.

#include "twinpu_ascend/c/common.h"
#include "twinpu_ascend/scalar.h"
#include "twinpu_ascend/soft_sync.h"
#include "twinpu_ascend/system.h"

TWINPU_SECTION("C API: sync")
TWINPU_API(asc_sync asc_sync_vec asc_sync_pipe asc_sync_mte2 asc_sync_mte3 asc_sync_notify
               asc_sync_wait asc_sync_data_barrier,
           "any", kYes, kYes)
inline void asc_sync() { twinpu::ascend::pipe_barrier(PIPE_ALL); }
inline void asc_sync_vec() { asc_sync(); }

inline void asc_sync_pipe(pipe_t pipe) {
  if (pipe == PIPE_S) twinpu_fault("is given PIPE_S, which the chip orders by itself");
  twinpu::ascend::pipe_barrier(pipe);
}

inline void asc_sync_notify(pipe_t pipe, pipe_t tpipe, int32_t id) {
  twinpu::ascend::set_flag(pipe, tpipe, id);
}
inline void asc_sync_wait(pipe_t pipe, pipe_t tpipe, int32_t id) {
  twinpu::ascend::wait_flag(pipe, tpipe, id);
}

#define TWINPU_AWAIT_PIPE(name, pipe)                                                    \
  inline void name(int id) {                                                             \
    using namespace twinpu::ascend;                                                      \
    check_range("id", id, 0, kEventIds - 1);                                             \
    issue(Pipe::kScalar, Fence{only(static_cast<Pipe>(pipe)), twinpu::chip::kAllPipes}); \
  }
TWINPU_AWAIT_PIPE(asc_sync_mte2, PIPE_MTE2)
TWINPU_AWAIT_PIPE(asc_sync_mte3, PIPE_MTE3)
#undef TWINPU_AWAIT_PIPE

enum mem_dsb_t : uint8_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
inline void asc_sync_data_barrier(mem_dsb_t /*arg*/) { twinpu::ascend::pipe_barrier(PIPE_S); }

#define TWINPU_CROSS_CORE(name, mode, on_2201)                         \
  inline void asc_sync_##name##_arrive(pipe_t pipe, int64_t flag_id) { \
    twinpu::ascend::set_cross_core_flag(mode, pipe, flag_id);          \
  }                                                                    \
  inline void asc_sync_##name##_wait(pipe_t pipe, int64_t flag_id) {   \
    twinpu::ascend::wait_cross_core_flag(mode, pipe, flag_id);         \
  }                                                                    \
  TWINPU_API(asc_sync_##name##_arrive asc_sync_##name##_wait, "any", on_2201, kYes)
TWINPU_CROSS_CORE(inter, 0, kYes)
TWINPU_CROSS_CORE(subblock, 1, kYes)
TWINPU_CROSS_CORE(block, 2, kYes)
TWINPU_CROSS_CORE(intra, 4, 0)
#undef TWINPU_CROSS_CORE

enum ascMutexExecuteMode : uint8_t { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

namespace twinpu::ascend {

inline Mutexes& mutexes(ascMutexExecuteMode mode) {
  require<kIs3510>();
  if (mode != ASC_LOCK_BLOCK)
    twinpu_stop(Kind::kUnsupported, "with ASC_LOCK_NON_BLOCK is not supported by twinpu");
  return state<Mutexes>();
}

constexpr int kCounterModeBit = 56;  // of CTRL

}  // namespace twinpu::ascend

TWINPU_API(asc_lock asc_unlock, "any", 0, kYes)
TWINPU_LIST_MISSING(asc_lock asc_unlock, "`ASC_LOCK_NON_BLOCK`")
inline void asc_lock(pipe_t pipe, uint8_t mutex_id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
  twinpu::ascend::mutexes(mode).lock(pipe, mutex_id);
}
inline void asc_unlock(pipe_t pipe, uint8_t mutex_id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
  twinpu::ascend::mutexes(mode).unlock(pipe, mutex_id);
}

TWINPU_SECTION("C API: the core")
TWINPU_API(asc_init asc_get_block_idx asc_get_block_num asc_get_sub_block_id asc_get_sub_block_num
               asc_get_core_id asc_get_arch_ver asc_get_program_counter asc_get_ctrl asc_set_ctrl,
           "S", kYes, kYes)
inline void asc_init() { AscendC::InitSocState(); }
inline int64_t asc_get_block_idx() { return block_idx; }
inline int64_t asc_get_block_num() { return block_num; }
inline int64_t asc_get_sub_block_id() { return AscendC::GetSubBlockIdx(); }
inline int64_t asc_get_sub_block_num() { return AscendC::GetSubBlockNum(); }
inline int64_t asc_get_core_id() { return AscendC::GetBlockIdx(); }
inline void asc_get_arch_ver(uint32_t& core_version) { AscendC::GetArchVersion(core_version); }
inline int64_t asc_get_program_counter() { return AscendC::GetProgramCounter(); }

inline int64_t asc_get_ctrl() {
  using namespace twinpu::ascend;
  control().set(kCounterModeBit, 1, vector_registers().counts);
  return static_cast<int64_t>(control().get(0, 64));
}

inline void asc_set_ctrl(uint64_t config) {
  using namespace twinpu::ascend;
  control().set(0, 64, config);
  vector_registers().counts = control().get(kCounterModeBit) != 0;
}

TWINPU_API(asc_get_vf_len, "S", 0, kYes)
constexpr int64_t asc_get_vf_len() { return AscendC::GetVecLen(); }

TWINPU_LIST(asc_get_phy_buf_addr, "S", "in the UB of a vector core", kYes)
inline uint64_t asc_get_phy_buf_addr(uint64_t offset) {
  using namespace twinpu::ascend;
  if (is_cube_core()) twinpu_stop(Kind::kUnsupported, "on a cube core is not supported by twinpu");
  check_range("offset", static_cast<int64_t>(offset), 0, ASC_UB_SIZE - 1);
  const uint64_t room = twinpu_pool_bytes(Space::kVector);
  return reinterpret_cast<uint64_t>(
             twinpu_reserve(Space::kVector, 0, room < ASC_UB_SIZE ? room : ASC_UB_SIZE, true)
                 .address) +
         offset;
}

TWINPU_LIST_MISSING(asc_get_status asc_get_smmu_tag_version asc_get_phy_stack_base
                        asc_get_sys_virtual_base asc_get_ffts_base_addr asc_set_ffts_base_addr
                            asc_dci,
                    "state of the card that twinpu does not model")
TWINPU_UNSUPPORTED("asc_get_status") int64_t asc_get_status();
TWINPU_UNSUPPORTED("asc_get_smmu_tag_version") int64_t asc_get_smmu_tag_version();
TWINPU_UNSUPPORTED("asc_get_phy_stack_base") int64_t asc_get_phy_stack_base();
TWINPU_UNSUPPORTED("asc_get_sys_virtual_base") int64_t asc_get_sys_virtual_base();
TWINPU_UNSUPPORTED("asc_get_ffts_base_addr") int64_t asc_get_ffts_base_addr();
TWINPU_UNSUPPORTED("asc_set_ffts_base_addr") void asc_set_ffts_base_addr(uint64_t config);
TWINPU_UNSUPPORTED("asc_dci") void asc_dci();

#define TWINPU_ATOMIC_MODE(operation, suffix, T, Name)                                   \
  inline void asc_set_atomic_##operation##_##suffix() { AscendC::SetAtomic##Name<T>(); } \
  TWINPU_API(asc_set_atomic_##operation##_##suffix, "S", kYes, kYes)
#define TWINPU_ATOMIC_MODES(suffix, T)    \
  TWINPU_ATOMIC_MODE(add, suffix, T, Add) \
  TWINPU_ATOMIC_MODE(max, suffix, T, Max) \
  TWINPU_ATOMIC_MODE(min, suffix, T, Min)
TWINPU_ATOMIC_MODES(int8, int8_t)
TWINPU_ATOMIC_MODES(int16, int16_t)
TWINPU_ATOMIC_MODES(int, int32_t)
TWINPU_ATOMIC_MODES(bfloat, bfloat16_t)
TWINPU_ATOMIC_MODES(float16, half)
TWINPU_ATOMIC_MODES(float, float)
#undef TWINPU_ATOMIC_MODES
#undef TWINPU_ATOMIC_MODE

TWINPU_API(asc_set_atomic_none, "S", kYes, kYes)
inline void asc_set_atomic_none() { AscendC::DisableDmaAtomic(); }

constexpr uint64_t ASC_STORE_ATOMIC_DEFAULT_VALUE = 0;
union asc_store_atomic_config {
  uint64_t config = ASC_STORE_ATOMIC_DEFAULT_VALUE;
  struct {
    uint64_t atomic_type : 3, atomic_op : 2, reserved1 : 59;
  };
};

TWINPU_API(asc_set_store_atomic_config_v1 asc_get_store_atomic_config, "S", kYes, 0)
TWINPU_LIST_MISSING(asc_set_store_atomic_config_v2, "the vendor has withdrawn it")
inline void asc_set_store_atomic_config_v1(uint16_t type, uint16_t op) {
  using namespace twinpu::ascend;
  require<!kIs3510>();
  check_range("type", type, 0, static_cast<int>(AscendC::AtomicDtype::ATOMIC_BF16));
  check_range("op", op, 0, 0);
  control().scalar_atomic_type = type;
}

inline void asc_get_store_atomic_config(asc_store_atomic_config& config) {
  config.config = twinpu::ascend::control().scalar_atomic_type;
}

TWINPU_SECTION("C API: caches and scalars")
TWINPU_API(asc_ub_dcci_single asc_dcci_entire_all asc_dcci_entire_out asc_dcci_entire_atomic
               asc_datacache_preload asc_icache_preload asc_get_icache_preload_status,
           "S", kYes, kYes)
inline void asc_ub_dcci_single(const volatile void* /*dst*/) { twinpu::ascend::flush_ub(); }
inline void asc_dcci_entire_all() { twinpu::ascend::flush(nullptr); }
inline void asc_dcci_entire_out() { asc_dcci_entire_all(); }
inline void asc_dcci_entire_atomic() { asc_dcci_entire_all(); }
inline void asc_datacache_preload(const uint64_t* address, int64_t offset) {
  __builtin_prefetch(reinterpret_cast<const char*>(address) + offset);
}
inline void asc_icache_preload(const void* /*addr*/, int64_t prefetch_len) {
  AscendC::ICachePreLoad(prefetch_len);
}
inline int64_t asc_get_icache_preload_status() { return AscendC::GetICachePreloadStatus(); }

TWINPU_API(asc_dcci_entire_ub, "S", kYes, 0)
inline void asc_dcci_entire_ub() {
  twinpu::ascend::require<!twinpu::ascend::kIs3510>();
  twinpu::ascend::flush_ub();
}

TWINPU_API(asc_store_dev, "S", 0, kIntegerTypes)
template <class T>
void asc_store_dev(T* addr, twinpu::isa::Same<T> value) {
  twinpu::ascend::require<T, 0, twinpu::isa::kIntegerTypes>();
  AscendC::WriteGmByPassDCache(addr, value);
}

TWINPU_API(asc_clz asc_ffs asc_ffz asc_popc asc_zero_bits_cnt asc_sflbits asc_set_nthbit
               asc_clear_nthbit,
           "S", kYes, kYes)
inline int64_t asc_clz(uint64_t value_in) { return AscendC::CountLeadingZero(value_in); }
inline int64_t asc_ffs(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
inline int64_t asc_ffz(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t asc_popc(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t asc_zero_bits_cnt(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
inline uint64_t asc_set_nthbit(uint64_t bits, int64_t idx) { return bits | (1ULL << (idx & 63)); }
inline uint64_t asc_clear_nthbit(uint64_t bits, int64_t idx) {
  return bits & ~(1ULL << (idx & 63));
}
