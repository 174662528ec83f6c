#pragma once

// Moves between registers and the UB.

#include "twinpu_ascend/reg/registers.h"

namespace twinpu::ascend {

// A load may pass the end of its buffer: programs load whole registers and mask the rest away.
template <class V, uint64_t kAlignment>
TWINPU_INLINE V load_from_ub(const void* address) {
  require_reg<uint8_t>();
  return load<V>(checked<Space::kVector, kAlignment, InlineAccess::kMayOverrun>(address));
}

using MaskBits = Vec<bool, kRegisterBytes>;

}  // namespace twinpu::ascend

namespace AscendC::Reg {

enum class PostLiteral : uint8_t { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class LoadDist : uint8_t { DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32 };
enum class StoreDist : uint8_t { DIST_NORM, DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32 };
enum class MaskDist : uint8_t { DIST_NORM };
enum class MemType : uint8_t {
  VEC_STORE,
  VEC_LOAD,
  SCALAR_STORE,
  SCALAR_LOAD,
  VEC_ALL,
  SCALAR_ALL
};

struct UnalignRegForLoad {
  bool primed = false;
};

template <PostLiteral postMode, class T>
TWINPU_INLINE void twinpu_advance(T*& address, int64_t elements) {
  static_assert(postMode == PostLiteral::POST_MODE_UPDATE, "the card has only POST_MODE_UPDATE");
  address += elements;
}

template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class Element,
          const RegTrait& trait>
TWINPU_INLINE void LoadAlign(RegTensor<Element, trait>& dstReg, T* srcAddr) {
  using namespace twinpu::ascend;
  using Lanes = decltype(dstReg.lanes);
  if constexpr (dist == LoadDist::DIST_NORM) {
    dstReg.lanes = load_from_ub<Lanes, kBlock>(srcAddr);
  } else {
    using Word = Unsigned<size_t{1} << (static_cast<int>(dist) - 1)>;
    dstReg.lanes =
        __builtin_bit_cast(Lanes, splat<Words<Word>>(load_from_ub<Word, sizeof(Word)>(srcAddr)));
  }
}

template <class T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM,
          class Element, const RegTrait& trait>
TWINPU_INLINE void LoadAlign(RegTensor<Element, trait>& dstReg, T*& srcAddr,
                             int32_t postUpdateStride) {
  LoadAlign<T, dist>(dstReg, srcAddr);
  twinpu_advance<postMode>(srcAddr, postUpdateStride);
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
TWINPU_INLINE void LoadAlign(MaskReg& mask, T* srcAddr) {
  using namespace twinpu::ascend;
  mask.bytes = __builtin_convertvector(load_from_ub<MaskBits, kBlock>(srcAddr), MaskReg::Bytes) & 1;
}

// The offset of a mask counts bytes.
template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
TWINPU_INLINE void LoadAlign(MaskReg& mask, T*& srcAddr, int32_t offset) {
  LoadAlign(mask, srcAddr);
  twinpu_advance<postMode>(srcAddr, offset / static_cast<int32_t>(sizeof(T)));
}

template <class T>
TWINPU_INLINE void LoadUnAlignPre(UnalignRegForLoad& ureg, T* srcAddr) {
  twinpu::ascend::load_from_ub<uint8_t, 1>(srcAddr);
  ureg.primed = true;
}

template <class T = DefaultType, class U>
TWINPU_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, T* srcAddr) {
  if (!ureg.primed) twinpu_fault("needs a LoadUnAlignPre on its UnalignRegForLoad first");
  dstReg.lanes = twinpu::ascend::load_from_ub<typename U::Lanes, 1>(srcAddr);
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
TWINPU_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, T*& srcAddr,
                               uint32_t postUpdateStride) {
  LoadUnAlign<T>(dstReg, ureg, srcAddr);
  twinpu_advance<postMode>(srcAddr, postUpdateStride);
}

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
TWINPU_INLINE void StoreAlign(T* dstAddr, U& srcReg, MaskReg& mask) {
  using namespace twinpu::ascend;
  using Word = Unsigned<dist == StoreDist::DIST_NORM ? sizeof(T)
                                                     : (size_t{1} << static_cast<int>(dist)) / 2>;
  require_reg<Word>();
  const auto lanes = __builtin_bit_cast(Words<Word>, srcReg.lanes);
  const auto active = mask.active<Word>();
  twinpu_store_lanes(checked<Space::kVector, kBlock>(dstAddr), &lanes, &active, kLanes<Word>,
                     sizeof(Word));
}

template <class T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM,
          class U>
TWINPU_INLINE void StoreAlign(T*& dstAddr, U& srcReg, int32_t postUpdateStride, MaskReg& mask) {
  StoreAlign<T, dist>(dstAddr, srcReg, mask);
  twinpu_advance<postMode>(dstAddr, postUpdateStride);
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
TWINPU_INLINE void StoreAlign(T* dstAddr, MaskReg& mask) {
  using namespace twinpu::ascend;
  require_reg<uint8_t>();
  store(checked<Space::kVector, kBlock>(dstAddr), __builtin_convertvector(mask.bytes, MaskBits));
}

template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
TWINPU_INLINE void StoreAlign(T*& dstAddr, MaskReg& mask, int32_t offset) {
  StoreAlign(dstAddr, mask);
  twinpu_advance<postMode>(dstAddr, offset / static_cast<int32_t>(sizeof(T)));
}

// Inline loads and stores already take effect in order.
template <MemType src, MemType dst>
TWINPU_INLINE void LocalMemBar() {
  twinpu::ascend::require_reg<uint8_t>();
}

}  // namespace AscendC::Reg
