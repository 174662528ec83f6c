#pragma once

// The C API's moves between registers and the UB.

#include "twinpu_ascend/c/reg.h"

namespace twinpu::ascend::reg {

// A number of elements, or an address register.
template <class T>
struct OffsetOf {
  OffsetOf() = default;
  OffsetOf(int32_t elements) : bytes(in_bytes<T>(elements)) {}
  OffsetOf(AddrReg address) : bytes(address.offset) {}

  int64_t bytes = 0;
};

template <class T>
using Offset = Same<OffsetOf<T>>;

// That of a mask counts bytes.
using MaskOffset = OffsetOf<uint8_t>;

}  // namespace twinpu::ascend::reg

// Each takes its name, the name that also moves the address on, and its distribution.
// NOLINTBEGIN(bugprone-macro-parentheses): names and types
#define TWINPU_LOAD(name, updating, how, types)                                 \
  TWINPU_C_REG_API(name updating, types)                                        \
  template <class T>                                                            \
  TWINPU_INLINE void name(twinpu_vector<T>& dst, const T* src,                  \
                          twinpu::ascend::reg::Offset<T> offset = {}) {         \
    using namespace twinpu::ascend::reg;                                        \
    require_reg<T, types>();                                                    \
    load_register<Loading::how, sizeof(T)>(dst, moved(src, offset.bytes));      \
  }                                                                             \
  template <class T>                                                            \
  TWINPU_INLINE void updating(twinpu_vector<T>& dst, T*& src, int32_t offset) { \
    name(dst, src);                                                             \
    src += offset;                                                              \
  }
#define TWINPU_LOAD_MASK(name, dist)                                                               \
  template <class T>                                                                               \
  TWINPU_INLINE void name(vector_bool& dst, T* src, twinpu::ascend::reg::MaskOffset offset = {}) { \
    using namespace twinpu::ascend::reg;                                                           \
    AscendC::Reg::LoadAlign<T, MaskDist::dist>(dst, moved(src, offset.bytes));                     \
  }                                                                                                \
  template <class T>                                                                               \
  TWINPU_INLINE void name##_postupdate(vector_bool& dst, T*& src, int32_t offset) {                \
    name(dst, src);                                                                                \
    src = twinpu::ascend::reg::moved(src, offset);                                                 \
  }
#define TWINPU_STORE(name, updating, how, types)                                            \
  TWINPU_C_REG_API(name updating, types)                                                    \
  template <class T>                                                                        \
  TWINPU_INLINE void name(T* dst, const twinpu_vector<T>& src,                              \
                          twinpu::ascend::reg::Offset<T> offset, const vector_bool& mask) { \
    using namespace twinpu::ascend::reg;                                                    \
    require_reg<T, types>();                                                                \
    store_register<Storing::how, sizeof(T)>(moved(dst, offset.bytes), src, mask);           \
  }                                                                                         \
  template <class T>                                                                        \
  TWINPU_INLINE void name(T* dst, const twinpu_vector<T>& src, const vector_bool& mask) {   \
    name(dst, src, 0, mask);                                                                \
  }                                                                                         \
  template <class T>                                                                        \
  TWINPU_INLINE void updating(T*& dst, const twinpu_vector<T>& src, int32_t offset,         \
                              const vector_bool& mask) {                                    \
    name(dst, src, mask);                                                                   \
    dst += offset;                                                                          \
  }
#define TWINPU_STORE_MASK(name, dist)                                                             \
  template <class T>                                                                              \
  TWINPU_INLINE void name(T* dst, vector_bool src, twinpu::ascend::reg::MaskOffset offset = {}) { \
    using namespace twinpu::ascend::reg;                                                          \
    AscendC::Reg::StoreAlign<T, MaskDist::dist>(moved(dst, offset.bytes), src);                   \
  }                                                                                               \
  template <class T>                                                                              \
  TWINPU_INLINE void name##_postupdate(T*& dst, vector_bool src, int32_t offset) {                \
    name(dst, src);                                                                               \
    dst = twinpu::ascend::reg::moved(dst, offset);                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWINPU_SECTION("C API: loads and stores of registers")
// clang-format off
TWINPU_LOAD(asc_loadalign,                    asc_loadalign_postupdate,                    kPlain,        kRegAny)
TWINPU_LOAD(asc_loadalign_brc_elem,           asc_loadalign_brc_elem_postupdate,           kOne,          kRegUpToB32)
TWINPU_LOAD(asc_loadalign_brc,                asc_loadalign_brc_postupdate,                kOne,          kRegUpToB32)
TWINPU_LOAD(asc_loadalign_brc_datablock,      asc_loadalign_brc_datablock_postupdate,      kOneBlock,     kRegUpToB32)
TWINPU_LOAD(asc_loadalign_brc_v2,             asc_loadalign_brc_postupdate_v2,             kOneBlock,     kRegUpToB32)
TWINPU_LOAD(asc_loadalign_brc_elem2datablock, asc_loadalign_brc_elem2datablock_postupdate, kOnePerBlock,  kRegB16 | kRegB32)
TWINPU_LOAD(asc_loadalign_brc_v3,             asc_loadalign_brc_postupdate_v3,             kOnePerBlock,  kRegB16 | kRegB32)
TWINPU_LOAD(asc_loadalign_upsample,           asc_loadalign_upsample_postupdate,           kEachTwice,    kRegB8 | kRegB16)
TWINPU_LOAD(asc_loadalign_downsample,         asc_loadalign_downsample_postupdate,         kEveryOther,   kRegB8 | kRegB16)
TWINPU_LOAD(asc_loadalign_unpack,             asc_loadalign_unpack_postupdate,             kWidened,      kRegUpToB32)
TWINPU_LOAD(asc_loadalign_unpack4,            asc_loadalign_unpack4_postupdate,            kWidenedTwice, kRegB8)
TWINPU_LOAD(asc_loadalign_unpack_v2,          asc_loadalign_unpack_postupdate_v2,          kWidenedTwice, kRegB8)
TWINPU_LOAD_MASK(asc_loadalign,            DIST_NORM)
TWINPU_LOAD_MASK(asc_loadalign_upsample,   DIST_US)
TWINPU_LOAD_MASK(asc_loadalign_downsample, DIST_DS)
TWINPU_STORE(asc_storealign,              asc_storealign_postupdate,              kPlain,    kRegUpToB32)
TWINPU_STORE(asc_storealign_pack,         asc_storealign_pack_postupdate,         kHalves,   kRegAny & ~kRegB8)
TWINPU_STORE(asc_storealign_pack_quarter, asc_storealign_pack_quarter_postupdate, kQuarters, kRegB32)
TWINPU_STORE(asc_storealign_pack_v2,      asc_storealign_pack_postupdate_v2,      kQuarters, kRegB32)
TWINPU_STORE_MASK(asc_storealign,      DIST_NORM)
TWINPU_STORE_MASK(asc_storealign_pack, DIST_PACK)
// clang-format on

#undef TWINPU_STORE_MASK
#undef TWINPU_STORE
#undef TWINPU_LOAD_MASK
#undef TWINPU_LOAD

TWINPU_C_REG_API(asc_loadalign_deintlv asc_loadalign_deintlv_postupdate asc_storealign_intlv
                     asc_storealign_1st asc_storealign_1st_postupdate,
                 kRegUpToB32)
template <class T>
TWINPU_INLINE void asc_loadalign_deintlv(twinpu_vector<T>& dst0, twinpu_vector<T>& dst1,
                                         const T* src, twinpu::ascend::reg::Offset<T> offset = {}) {
  using namespace twinpu::ascend::reg;
  require_reg<T, kRegUpToB32>();
  load_parted<sizeof(T)>(dst0, dst1, moved(src, offset.bytes));
}

template <class T>
TWINPU_INLINE void asc_loadalign_deintlv_postupdate(twinpu_vector<T>& dst0, twinpu_vector<T>& dst1,
                                                    T*& src, int32_t offset) {
  asc_loadalign_deintlv(dst0, dst1, src);
  src += offset;
}

template <class T>
TWINPU_INLINE void asc_storealign_intlv(T* dst, const twinpu_vector<T>& src0,
                                        const twinpu_vector<T>& src1,
                                        twinpu::ascend::reg::Offset<T> offset = {}) {
  using namespace twinpu::ascend::reg;
  require_reg<T, kRegUpToB32>();
  store_interleaved<sizeof(T)>(moved(dst, offset.bytes), src0, src1);
}

template <class T>
TWINPU_INLINE void asc_storealign_1st(T* dst, const twinpu_vector<T>& src,
                                      twinpu::ascend::reg::Offset<T> offset = {}) {
  using namespace twinpu::ascend::reg;
  require_reg<T, kRegUpToB32>();
  store_register<Storing::kFirst, sizeof(T)>(moved(dst, offset.bytes), src, {});
}

template <class T>
TWINPU_INLINE void asc_storealign_1st_postupdate(T*& dst, const twinpu_vector<T>& src,
                                                 int32_t offset) {
  asc_storealign_1st(dst, src);
  dst += offset;
}

// The forms with strides of blocks.
// NOLINTBEGIN(bugprone-macro-parentheses): types
#define TWINPU_STRIDED(suffix, Address, mode)                                                     \
  template <class T>                                                                              \
  TWINPU_INLINE void asc_loadalign##suffix(twinpu_vector<T>& dst, Address src,                    \
                                           uint16_t block_stride, uint16_t repeat_stride,         \
                                           const vector_bool& mask) {                             \
    using namespace twinpu::ascend::reg;                                                          \
    load_strided(dst, step_by_blocks<PostLiteral::mode>(src, repeat_stride), block_stride, mask); \
  }                                                                                               \
  template <class T>                                                                              \
  TWINPU_INLINE void asc_storealign##suffix(Address dst, twinpu_vector<T> src,                    \
                                            uint16_t block_stride, uint16_t repeat_stride,        \
                                            vector_bool mask) {                                   \
    using namespace AscendC::Reg;                                                                 \
    StoreAlign<T, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::mode>(dst, src, block_stride,       \
                                                                    repeat_stride, mask);         \
  }
// NOLINTEND(bugprone-macro-parentheses)
TWINPU_STRIDED(, T*, POST_MODE_NORMAL)
TWINPU_STRIDED(_postupdate, T*&, POST_MODE_UPDATE)
#undef TWINPU_STRIDED

// Bytes, and 16-bit elements with 32-bit indices, each get the room of an index.
TWINPU_LIST(asc_gather asc_scatter, "V", "between a register and the UB",
            on_chips(0, kRegNumbers | kFp8Types))
template <class U, class T, class Index>
TWINPU_INLINE void asc_gather(twinpu_vector<U>& dst, T* src, const twinpu_vector<Index>& index,
                              const vector_bool& mask) {
  using namespace twinpu::ascend::reg;
  require_reg_if<contains<T>(kRegNumbers | kFp8Types) &&
                 sizeof(U) == (contains<T>(kBytes) ? 2 : sizeof(T)) &&
                 ((__is_same(Index, uint16_t) && sizeof(T) <= 2) ||
                  (__is_same(Index, uint32_t) && sizeof(T) >= 2))>();
  gather<kLanes<Index>>(dst, src, index.get(), mask);
}

template <class T, class Index>
TWINPU_INLINE void asc_scatter(T* dst, twinpu_vector<T> src, twinpu_vector<Index> index,
                               vector_bool mask) {
  twinpu::ascend::reg::require_reg<T, twinpu::ascend::kRegNumbers>();
  AscendC::Reg::Scatter(dst, src, index, mask);
}

template <class T, class Index>
TWINPU_INLINE void asc_scatter(twinpu_vector<T>& src, T* dst, const twinpu_vector<Index>& index,
                               const vector_bool& mask) {
  asc_scatter(dst, src, index, mask);
}

TWINPU_C_REG_API(asc_gather_datablock asc_load asc_store asc_loadunalign_pre asc_loadunalign
                     asc_loadunalign_postupdate asc_storeunalign asc_storeunalign_postupdate
                         asc_storeunalign_post asc_storeunalign_post_postupdate,
                 kRegAny)
template <class T>
TWINPU_INLINE void asc_gather_datablock(twinpu_vector<T>& dst, const T* src, vector_uint32_t index,
                                        vector_bool mask = AscendC::Reg::CreateMask<char>()) {
  AscendC::Reg::GatherB(dst, src, index, mask);
}

template <class T>
TWINPU_INLINE void asc_load(twinpu_vector<T>& dst, const T* src) {
  AscendC::Reg::Load(dst, src);
}

template <class T>
TWINPU_INLINE void asc_store(T* dst, twinpu_vector<T> src,
                             uint32_t count = twinpu_vector<T>::kCount) {
  AscendC::Reg::Store(dst, src, count);
}

template <class T>
TWINPU_INLINE void asc_loadunalign_pre(vector_load_unalign& dst, T* src, addr_reg offset = {}) {
  AscendC::Reg::LoadUnAlignPre(dst, src, offset);
}

template <class T>
TWINPU_INLINE void asc_loadunalign(twinpu_vector<T>& dst, vector_load_unalign& src0,
                                   const T* src1) {
  AscendC::Reg::LoadUnAlign(dst, src0, src1);
}

template <class T>
TWINPU_INLINE void asc_loadunalign_postupdate(twinpu_vector<T>& dst, vector_load_unalign& src0,
                                              T*& src1, uint32_t count) {
  AscendC::Reg::LoadUnAlign(dst, src0, src1, count);
}

template <class T>
TWINPU_INLINE void asc_loadunalign_postupdate(twinpu_vector<T>& dst, vector_load_unalign& src0,
                                              const T* src1, addr_reg& offset, uint32_t inc) {
  if (inc != 0)
    twinpu_stop(twinpu::isa::Kind::kUnsupported, "with an inc is not supported by twinpu");
  AscendC::Reg::LoadUnAlign(dst, src0, src1, offset, inc);
}

template <class T>
TWINPU_INLINE void asc_storeunalign(T* dst, vector_store_unalign& src0, twinpu_vector<T> src1,
                                    uint32_t count) {
  AscendC::Reg::StoreUnAlign(dst, src1, src0, count);
}

template <class T>
TWINPU_INLINE void asc_storeunalign_postupdate(T* dst, vector_store_unalign& src0,
                                               twinpu_vector<T> src1) {
  AscendC::Reg::StoreUnAlign(dst, src1, src0);
}

template <class T>
TWINPU_INLINE void asc_storeunalign_postupdate(T*& dst, vector_store_unalign& src0,
                                               vector_bool src1) {
  AscendC::Reg::StoreUnAlign(dst, src1, src0);
}

template <class T>
TWINPU_INLINE void asc_storeunalign_postupdate(T*& dst, vector_store_unalign& src0,
                                               twinpu_vector<T> src1, uint32_t count) {
  AscendC::Reg::StoreUnAlign(dst, src1, src0, count);
}

template <class T>
TWINPU_INLINE void asc_storeunalign_postupdate(T* dst, vector_store_unalign& src0,
                                               twinpu_vector<T> src1, addr_reg& count) {
  AscendC::Reg::StoreUnAlign(dst, src1, src0, count);
}

template <class T>
TWINPU_INLINE void asc_storeunalign_post(T* dst, vector_store_unalign& src, addr_reg offset = {}) {
  AscendC::Reg::StoreUnAlignPost(dst, src, offset);
}

template <class T>
TWINPU_INLINE void asc_storeunalign_post(T* dst, vector_store_unalign& src, int32_t offset) {
  T* end = dst + offset;
  AscendC::Reg::StoreUnAlignPost(end, src, 0);
}

template <class T>
TWINPU_INLINE void asc_storeunalign_post_postupdate(T*& dst, vector_store_unalign& src,
                                                    int32_t offset) {
  AscendC::Reg::StoreUnAlignPost(dst, src, offset);
}
