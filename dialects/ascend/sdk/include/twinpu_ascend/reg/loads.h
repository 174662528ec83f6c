#pragma once

// Aligned loads and gathers.

#include "twinpu_ascend/reg/access.h"

namespace AscendC::Reg {

// The low four bits are the width of an element. The C API takes that from its type.
enum class LoadDist : uint8_t {
  DIST_NORM = 0x00,
  DIST_BRC_B8 = 0x11,
  DIST_BRC_B16 = 0x12,
  DIST_BRC_B32 = 0x14,
  DIST_US_B8 = 0x21,
  DIST_US_B16 = 0x22,
  DIST_DS_B8 = 0x31,
  DIST_DS_B16 = 0x32,
  DIST_UNPACK_B8 = 0x41,
  DIST_UNPACK_B16 = 0x42,
  DIST_UNPACK_B32 = 0x44,
  DIST_UNPACK4_B8 = 0x51,
  DIST_BLK = 0x64,
  DIST_E2B_B16 = 0x72,
  DIST_E2B_B32 = 0x74,
  DIST_DINTLV_B8 = 0x81,
  DIST_DINTLV_B16 = 0x82,
  DIST_DINTLV_B32 = 0x84,
};

}  // namespace AscendC::Reg

namespace twinpu::ascend::reg {

// The high four bits of a LoadDist.
enum class Loading : uint8_t {
  kPlain,
  kOne,
  kEachTwice,
  kEveryOther,
  kWidened,
  kWidenedTwice,
  kOneBlock,
  kOnePerBlock,
  kParted
};

template <Loading kHow, int kWidth, class Register>
TWINPU_INLINE void load_register(Register& dst, const void* address) {
  if constexpr (kHow == Loading::kPlain) {
    dst.set(load_from_ub<typename Register::Lanes, kBlock>(address, dst.name));
  } else {
    static_assert(kHow != Loading::kParted, "this distribution fills two registers");
    static_assert(Register::REG_NUM == 1, "RegTraitNumTwo has only DIST_NORM");
    using Word = Unsigned<kWidth>;
    constexpr int kCount = kLanes<Word>, kPerBlock = kBlock / kWidth;
    constexpr int kCounts[] = {0,          1,          kCount / 2, kCount * 2,
                               kCount / 2, kCount / 4, kPerBlock,  kBlocksPerRegister};
    using Loaded = Choose<kHow == Loading::kOne, Word, Vec<Word, kCounts[static_cast<int>(kHow)]>>;
    const auto loaded = load_from_ub<Loaded, (sizeof(Loaded) < kBlock ? sizeof(Loaded) : kBlock)>(
        address, dst.name);
    if constexpr (kHow == Loading::kOne) {
      dst.set(splat<Words<Word>>(loaded));
    } else if constexpr (kHow == Loading::kWidened || kHow == Loading::kWidenedTwice) {
      dst.set(cast_lanes<Unsigned<kRegisterBytes / kLanesOf<Loaded>>>(loaded));
    } else if constexpr (kHow == Loading::kOneBlock) {
      dst.set(pick<kCount, Cycling<kPerBlock>>(loaded));
    } else {
      dst.set(pick<kCount, Stepping<0, kLanesOf<Loaded>, kCount>>(loaded));
    }
  }
}

template <int kWidth, class Register>
TWINPU_INLINE void load_parted(Register& even, Register& odd, const void* address) {
  using Word = Unsigned<kWidth>;
  const auto both = load_from_ub<Vec<Word, 2 * kLanes<Word>>, kBlock>(address, even.name);
  even.set(every_other<0>(both));
  odd.set(every_other<1>(both));
}

template <MaskDist kDist>
TWINPU_INLINE MaskReg load_mask(const void* address) {
  static_assert(kDist != MaskDist::DIST_PACK, "DIST_PACK is for stores");
  constexpr int kBits = kDist == MaskDist::DIST_US ? 128 : kDist == MaskDist::DIST_DS ? 512 : 256;
  const auto bits =
      load_from_ub<Vec<uint8_t, kBits / 8>, (kBits < 256 ? 16 : kBlock)>(address, kNameless);
  const auto bytes = from_bits<Vec<uint8_t, kBits>>(bits);
  return {pick<kRegisterBytes, Stepping<0, kBits, kRegisterBytes>>(bytes)};
}

// Block i comes from so many bytes after the base if it is `wanted`, and is zero otherwise. Here
// and below, a select per part, unlike a store to an array, lets the checker follow unset lanes.
template <class Register, class Offsets, class Truths>
TWINPU_INLINE void load_blocks(Register& dst, const void* base, Offsets offsets, Truths wanted) {
  using Result = Words<uint32_t>;
  constexpr int kPerBlock = kBlock / sizeof(uint32_t);
  Result result{};
  for (uint32_t block = 0; block < kBlocksPerRegister; ++block) {
    if (wanted[block] == 0) continue;
    const auto words =
        load_from_ub<Vec<uint32_t, kPerBlock>, kBlock>(moved(base, offsets[block]), dst.name);
    result = select(iota<Result>() / kPerBlock == block,
                    pick<kLanes<uint32_t>, Cycling<kPerBlock>>(words), result);
  }
  dst.set(result);
}

template <class Register>
TWINPU_INLINE void load_strided(Register& dst, const void* base, uint32_t blocks,
                                const MaskReg& mask) {
  load_blocks(dst, base, iota<Vec<uint32_t, kBlocksPerRegister>>() * (blocks * kBlock),
              bits_by_block(mask.active<Register::kCount>()));
}

// The first kCount elements come from their indices, each in the low bits of its share of `dst`.
template <int kCount, class Register, class T, class Indices>
TWINPU_INLINE void gather(Register& dst, T* base, Indices indices, const MaskReg& mask) {
  using Lane = Unsigned<sizeof(typename Register::Lanes) / kCount>;
  using Result = Vec<Lane, kCount>;
  check_aligned(base, kBlock);
  const auto active = mask.active<kCount>();
  Result result{};
  for (Lane lane = 0; lane < kCount; ++lane) {
    if (active[lane] == 0) continue;
    const Lane value = load_from_ub<Unsigned<sizeof(T)>, 1>(base + indices[lane], dst.name);
    result = select(iota<Result>() == lane, splat<Result>(value), result);
  }
  dst.set(result);
}

// Whether a register of such indices serves kCount elements of T.
template <class T, class Index, int kCount>
constexpr bool indexes() {
  return Index::kCount >= kCount &&
         contains<ElementOf<Index>>(sizeof(T) <= 2   ? kTypes<uint16_t>
                                    : sizeof(T) == 4 ? kTypes<uint32_t>
                                                     : kTypes<uint32_t, uint64_t>);
}

}  // namespace twinpu::ascend::reg

namespace AscendC::Reg {

TWINPU_REG_API(Reg::LoadAlign Reg::GatherB, kRegAny)
template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U>
TWINPU_INLINE void LoadAlign(U& dstReg, T* srcAddr, AddrReg offset = {}) {
  using namespace twinpu::ascend::reg;
  constexpr int kCode = static_cast<int>(dist);
  require_reg_if<dist == LoadDist::DIST_NORM || sizeof(ElementOf<U>) < 8>();
  load_register<static_cast<Loading>(kCode / 16), kCode % 16>(dstReg,
                                                              moved(srcAddr, offset.offset));
}

template <class T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, class U>
TWINPU_INLINE void LoadAlign(U& dstReg, T*& srcAddr, int32_t postUpdateStride) {
  using namespace twinpu::ascend::reg;
  LoadAlign<T, dist>(dstReg, srcAddr);
  advance<postMode>(srcAddr, in_bytes<T>(postUpdateStride));
}

template <class T = DefaultType, LoadDist dist, class U>
TWINPU_INLINE void LoadAlign(U& dstReg0, U& dstReg1, T* srcAddr, AddrReg offset = {}) {
  using namespace twinpu::ascend::reg;
  static_assert(dist >= LoadDist::DIST_DINTLV_B8, "this distribution fills one register");
  load_parted<static_cast<int>(dist) % 16>(dstReg0, dstReg1, moved(srcAddr, offset.offset));
}

template <class T = DefaultType, PostLiteral postMode, LoadDist dist, class U>
TWINPU_INLINE void LoadAlign(U& dstReg0, U& dstReg1, T*& srcAddr, int32_t postUpdateStride) {
  using namespace twinpu::ascend::reg;
  LoadAlign<T, dist>(dstReg0, dstReg1, srcAddr);
  advance<postMode>(srcAddr, in_bytes<T>(postUpdateStride));
}

template <class T = DefaultType, DataCopyMode dataMode, class U>
TWINPU_INLINE void LoadAlign(U& dstReg, T* srcAddr, uint32_t dataBlockStride, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_reg<ElementOf<U>, kRegUpToB32>();
  load_strided(dstReg, srcAddr, dataBlockStride, mask);
}

template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U>
TWINPU_INLINE void LoadAlign(U& dstReg, T*& srcAddr, uint32_t dataBlockStride,
                             uint32_t repeatStride, MaskReg& mask) {
  LoadAlign<T, dataMode>(dstReg,
                         twinpu::ascend::reg::step_by_blocks<postMode>(srcAddr, repeatStride),
                         dataBlockStride, mask);
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
TWINPU_INLINE void LoadAlign(MaskReg& mask, T* srcAddr, AddrReg offset = {}) {
  using namespace twinpu::ascend::reg;
  mask = load_mask<dist>(moved(srcAddr, offset.offset));
}

// The offset of a mask counts bytes.
template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
TWINPU_INLINE void LoadAlign(MaskReg& mask, T*& srcAddr, int32_t offset) {
  LoadAlign<T, dist>(mask, srcAddr);
  twinpu::ascend::reg::advance<postMode>(srcAddr, offset);
}

template <class T = DefaultType, class U, class S>
TWINPU_INLINE void GatherB(U& dstReg, T* baseAddr, S& index, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_reg<ElementOf<S>, kTypes<uint32_t>>();
  load_blocks(dstReg, baseAddr, index.get(), mask.active<kLanes<uint32_t>>());
}

TWINPU_REG_API(Reg::Gather, kAllTypes)
template <class T0 = DefaultType, class T1, class T2 = DefaultType, class T3, class T4>
TWINPU_INLINE void Gather(T3& dstReg, T1* baseAddr, T4& index, MaskReg& mask) {
  using namespace twinpu::ascend::reg;
  require_reg_if<contains<T1>(kAllTypes) && indexes<T1, T4, T3::kCount>() &&
                 sizeof(ElementOf<T3>) == (sizeof(T1) == 1 ? 2 : sizeof(T1))>();
  gather<T3::kCount>(dstReg, baseAddr, index.get(), mask);
}

}  // namespace AscendC::Reg
