#pragma once

// The scalar unit's caches. Their contents are never stale here, but the checker follows them.

#include "twinpu_ascend/coherence.h"
#include "twinpu_ascend/sync.h"
#include "twinpu_ascend/tensor.h"

namespace twinpu::ascend {

// Once its earlier reads and writes of the UB are done, the scalar unit has nothing of it cached.
inline void flush_ub() { pipe_barrier(PIPE_S); }

template <class T>
volatile T& uncached(const T* address) {
  return *checked<Space::kGlobal, sizeof(T), InlineAccess::kUncached>(const_cast<T*>(address));
}

}  // namespace twinpu::ascend

namespace AscendC {

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

TWINPU_SECTION("Caches")
TWINPU_API(DataCacheCleanAndInvalid, "S", kYes, kYes)
template <class T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst) {
  using namespace twinpu::ascend;
  require<kIs3510 || dcciDst != DcciDst::CACHELINE_ATOMIC>();
  if (dcciDst == DcciDst::CACHELINE_UB) return flush_ub();
  flush(entireType == CacheLine::SINGLE_CACHE_LINE ? dst.GetPhyAddr() : nullptr);
}

template <class T, CacheLine entireType, DcciDst dcciDst>
void DataCacheCleanAndInvalid(const LocalTensor<T>& /*dst*/) {
  constexpr bool kIsAll =
      entireType == CacheLine::ENTIRE_DATA_CACHE && dcciDst != DcciDst::CACHELINE_UB;
  kIsAll ? twinpu::ascend::flush(nullptr) : twinpu::ascend::flush_ub();
}

TWINPU_API(ReadGmByPassDCache WriteGmByPassDCache, "S", kIntegerTypes, kIntegerTypes)
template <class T>
T ReadGmByPassDCache(T* addr) {
  using namespace twinpu::ascend;
  require<contains<T>(kIntegerTypes)>();
  return uncached(addr);
}

template <class T>
void WriteGmByPassDCache(T* addr, twinpu::isa::Same<T> value) {
  using namespace twinpu::ascend;
  require<contains<T>(kIntegerTypes)>();
  uncached(addr) = value;
}

TWINPU_LIST(DataCachePreload ICachePreLoad GetICachePreloadStatus, "S",
            "hints, which are done at once", kYes)
template <class T>
void DataCachePreload(const GlobalTensor<uint64_t>& src, T cacheOffset) {
  twinpu::ascend::require<__is_same(T, int16_t) || __is_same(T, int64_t)>();
  __builtin_prefetch(reinterpret_cast<const char*>(src.GetPhyAddr()) + cacheOffset);
}

inline void ICachePreLoad(int64_t preFetchLen) {
  using namespace twinpu::ascend;
  check_range("preFetchLen", preFetchLen, 0, is_cube_core() ? 15 : 7);
}

inline int64_t GetICachePreloadStatus() { return 0; }

}  // namespace AscendC
