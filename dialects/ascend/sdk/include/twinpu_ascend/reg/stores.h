#pragma once

// Aligned stores and scatters.

#include "twinpu_ascend/reg/loads.h"

namespace AscendC::Reg {

// The low four bits are the width of an element, as in LoadDist.
enum class StoreDist : uint8_t {
  DIST_NORM = 0x00,
  DIST_NORM_B8 = 0x01,
  DIST_NORM_B16 = 0x02,
  DIST_NORM_B32 = 0x04,
  DIST_FIRST_ELEMENT_B8 = 0x11,
  DIST_FIRST_ELEMENT_B16 = 0x12,
  DIST_FIRST_ELEMENT_B32 = 0x14,
  DIST_PACK_B16 = 0x22,
  DIST_PACK_B32 = 0x24,
  DIST_PACK_B64 = 0x28,
  DIST_PACK4_B32 = 0x44,
  DIST_INTLV_B8 = 0x51,
  DIST_INTLV_B16 = 0x52,
  DIST_INTLV_B32 = 0x54,
};

}  // namespace AscendC::Reg

namespace twinpu::ascend::reg {

// The high four bits of a StoreDist.
enum class Storing : uint8_t { kPlain, kFirst, kHalves, kQuarters = 4, kInterleaved };

template <Storing kHow, int kWidth, class Register>
TWINPU_INLINE void store_register(void* address, const Register& src, const MaskReg& mask) {
  static_assert(kHow != Storing::kInterleaved, "this distribution takes two registers");
  constexpr int kCount = sizeof(typename Register::Lanes) / kWidth;
  const auto words = __builtin_bit_cast(Vec<Unsigned<kWidth>, kCount>, src.get());
  if constexpr (kHow == Storing::kFirst) {
    store_whole<kWidth>(address, words[0], src.name);
  } else {
    using Kept = Unsigned<kHow == Storing::kPlain ? kWidth : kWidth / static_cast<int>(kHow)>;
    store_aligned(address, cast_lanes<Kept>(words), mask.active<kCount>(), src.name);
  }
}

template <int kWidth, class Register>
TWINPU_INLINE void store_interleaved(void* address, const Register& even, const Register& odd) {
  using Half = Words<Unsigned<kWidth>>;
  const auto both =
      interleaved(__builtin_bit_cast(Half, even.get()), __builtin_bit_cast(Half, odd.get()));
  store_aligned(address, both, ~decltype(both){}, even.name);
}

// The bits that kCount elements heed.
template <int kCount>
TWINPU_INLINE void store_mask(void* address, const MaskReg& mask) {
  store_whole<kCount / 8>(
      address, __builtin_convertvector(mask.active<kCount>(), Vec<bool, kCount>), kNameless);
}

template <int kFirst = 0, class Register>
TWINPU_INLINE void store_strided(void* base, const Register& src, uint32_t blocks,
                                 const MaskReg& mask) {
  constexpr int kPerBlock = Register::kCount / kBlocksPerRegister;
  using Block = Stepping<kFirst * kPerBlock>;
  store_aligned(moved(base, int64_t{blocks} * kFirst * kBlock), pick<kPerBlock, Block>(src.get()),
                pick<kPerBlock, Block>(mask.active<Register::kCount>()), src.name);
  if constexpr (kFirst + 1 < kBlocksPerRegister) store_strided<kFirst + 1>(base, src, blocks, mask);
}

}  // namespace twinpu::ascend::reg

namespace AscendC::Reg {

TWINPU_REG_API(Reg::StoreAlign, kRegAny)
template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
TWINPU_INLINE void StoreAlign(T* dstAddr, U& srcReg, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  constexpr int kCode = static_cast<int>(dist), kOwnWidth = sizeof(ElementOf<U>);
  require_reg_if<kCode == 0 || (U::REG_NUM == 1 && (kOwnWidth < 8 || kCode % 16 == 8))>();
  store_register<static_cast<Storing>(kCode / 16), kCode == 0 ? kOwnWidth : kCode % 16>(
      dstAddr, srcReg, mask);
}

template <class T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM,
          class U>
TWINPU_INLINE void StoreAlign(T*& dstAddr, U& srcReg, int32_t postUpdateStride, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  StoreAlign<T, dist>(dstAddr, srcReg, mask);
  advance<postMode>(dstAddr, in_bytes<T>(postUpdateStride));
}

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
TWINPU_INLINE void StoreAlign(T* dstAddr, U& srcReg, AddrReg offset, MaskReg& mask) {
  StoreAlign<T, dist>(twinpu::ascend::reg::moved(dstAddr, offset.offset), srcReg, mask);
}

// The card ignores this mask.
template <class T = DefaultType, StoreDist dist, class U>
TWINPU_INLINE void StoreAlign(T* dstAddr, U& srcReg0, U& srcReg1, MaskReg& /*mask*/) {
  static_assert(dist >= StoreDist::DIST_INTLV_B8, "this distribution takes one register");
  twinpu::ascend::reg::store_interleaved<static_cast<int>(dist) % 16>(dstAddr, srcReg0, srcReg1);
}

template <class T = DefaultType, StoreDist dist, class U>
TWINPU_INLINE void StoreAlign(T* dstAddr, U& srcReg0, U& srcReg1, AddrReg offset, MaskReg& mask) {
  StoreAlign<T, dist>(twinpu::ascend::reg::moved(dstAddr, offset.offset), srcReg0, srcReg1, mask);
}

template <class T = DefaultType, DataCopyMode dataMode, class U>
TWINPU_INLINE void StoreAlign(T* dstAddr, U& srcReg, uint32_t dataBlockStride, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_reg<ElementOf<U>, kRegUpToB32>();
  store_strided(dstAddr, srcReg, dataBlockStride, mask);
}

template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U>
TWINPU_INLINE void StoreAlign(T*& dstAddr, U& srcReg, uint32_t dataBlockStride,
                              uint32_t repeatStride, MaskReg& mask) {
  StoreAlign<T, dataMode>(twinpu::ascend::reg::step_by_blocks<postMode>(dstAddr, repeatStride),
                          srcReg, dataBlockStride, mask);
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
TWINPU_INLINE void StoreAlign(T* dstAddr, MaskReg& mask, AddrReg offset = {}) {
  using namespace twinpu::ascend::reg;
  static_assert(dist == MaskDist::DIST_NORM || dist == MaskDist::DIST_PACK,
                "this distribution is for loads");
  store_mask<dist == MaskDist::DIST_PACK ? 128 : 256>(moved(dstAddr, offset.offset), mask);
}

template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
TWINPU_INLINE void StoreAlign(T*& dstAddr, MaskReg& mask, int32_t offset) {
  StoreAlign<T, dist>(dstAddr, mask);
  twinpu::ascend::reg::advance<postMode>(dstAddr, offset);
}

// Of bytes, only the even ones are stored.
TWINPU_REG_API(Reg::Scatter, kAllTypes)
template <class T = DefaultType, class U = DefaultType, class S, class V>
TWINPU_INLINE void Scatter(T* baseAddr, S& srcReg, V& index, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  constexpr int kStep = sizeof(T) == 1 ? 2 : 1, kCount = S::kCount / kStep;
  require_reg_if<contains<T>(kAllTypes) && sizeof(T) == sizeof(ElementOf<S>) &&
                 indexes<T, V, kCount>()>();
  check_aligned(baseAddr, kBlock);
  const auto values = to_bits(srcReg.get());
  const auto indices = index.get();
  const auto active = mask.active<kCount>();
  for (int lane = 0; lane < kCount; ++lane) {
    if (active[lane] != 0)
      store_whole<1>(baseAddr + indices[lane], values[lane * kStep], srcReg.name);
  }
}

}  // namespace AscendC::Reg
