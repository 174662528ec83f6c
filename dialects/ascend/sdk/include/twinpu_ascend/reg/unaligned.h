#pragma once

// Loads and stores at any address. The card passes the ragged block of each through a small
// register. Here the bytes go straight to or from the UB, and that register only keeps what is
// needed to report a sequence of calls that would lose them on the card.

#include "twinpu_ascend/reg/stores.h"
#include "twinpu_ascend/reg/task.h"

namespace AscendC::Reg {

class UnalignRegForLoad {
 public:
  TWINPU_INLINE void prime(const void* address) {
    twinpu::ascend::reg::require_reg<uint8_t>();
    block_ = twinpu::isa::Unfenced::block_of(address);
  }

  // The next load is to start `step` bytes on.
  template <class Register>
  TWINPU_INLINE void load(Register& dst, const void* address, int64_t step) {
    using namespace twinpu::ascend::reg;
    if (block_ == 0) twinpu_fault("needs a LoadUnAlignPre on its UnalignRegForLoad first");
    if (block_ != Unfenced::block_of(address) &&
        reinterpret_cast<uintptr_t>(address) % kBlock != 0) {
      twinpu_error(Kind::kInvalidArgument,
                   "does not start where its UnalignRegForLoad was left, so its first bytes are "
                   "those of another block\ncall LoadUnAlignPre with this address first");
    }
    dst.set(load_from_ub<typename Register::Lanes, 1>(address, dst.name));
    prime(moved(address, step));
  }

 private:
  uintptr_t block_ = 0;
};

class UnalignRegForStore {
 public:
  UnalignRegForStore() = default;
  UnalignRegForStore(const UnalignRegForStore&) = default;
  UnalignRegForStore& operator=(const UnalignRegForStore&) = default;
  TWINPU_INLINE ~UnalignRegForStore() { continue_at(nullptr); }

  template <class Register>
  TWINPU_INLINE void store(void* address, const Register& src, uint32_t count) {
    using namespace twinpu::ascend::reg;
    twinpu::ascend::check_range("count", count, 0, Register::kCount);
    const int64_t bytes = in_bytes<ElementOf<Register>>(count);
    store_active<sizeof(ElementOf<Register>) < 4 ? sizeof(ElementOf<Register>) : 4>(
        address, src.get(),
        first_lanes<Register::kCount>(count).template active<Register::kCount>());
    note_store(address, bytes, src.name);
    hold(address, bytes);
  }

  TWINPU_INLINE void hold(const void* address, int64_t bytes) {
    const bool was_holding = end_ != nullptr;
    continue_at(address);
    const char* const end = static_cast<const char*>(address) + bytes;
    if ((bytes != 0 || was_holding) &&
        reinterpret_cast<uintptr_t>(end) % twinpu::ascend::kBlock != 0)
      end_ = end;
    site_ = twinpu_core()->site;
  }

  // What is held reaches its place only if the next call starts where it ends.
  TWINPU_INLINE void continue_at(const void* address) {
    if (end_ != nullptr && end_ != address) {
      twinpu::isa::CoreState& core = *twinpu_core();
      const twinpu::isa::Site* const site = core.site;
      core.site = site_;
      twinpu_error(twinpu::isa::Kind::kInvalidArgument,
                   "leaves its last bytes in its UnalignRegForStore, and no call takes them to "
                   "their place\ncall StoreUnAlignPost at the address where this store ends");
      core.site = site;
    }
    end_ = nullptr;
  }

  TWINPU_INLINE void finish() {
    twinpu::ascend::reg::require_reg<uint8_t>();
    end_ = nullptr;
  }

 private:
  const void* end_ = nullptr;  // null if it holds nothing
  const twinpu::isa::Site* site_ = nullptr;
};

TWINPU_REG_API(Reg::LoadUnAlignPre Reg::LoadUnAlign Reg::Load Reg::StoreUnAlign
                   Reg::StoreUnAlignPost Reg::Store,
               kRegAny)
template <class T>
TWINPU_INLINE void LoadUnAlignPre(UnalignRegForLoad& ureg, T* srcAddr, AddrReg areg = {}) {
  ureg.prime(twinpu::ascend::reg::moved(srcAddr, areg.offset));
}

template <class T = DefaultType, class U>
TWINPU_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, T* srcAddr) {
  twinpu::ascend::reg::require_reg_if<U::REG_NUM == 1>();
  ureg.load(dstReg, srcAddr, GetVecLen());
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
TWINPU_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, T*& srcAddr,
                               uint32_t postUpdateStride) {
  using namespace twinpu::ascend::reg;
  ureg.load(dstReg, srcAddr, in_bytes<T>(postUpdateStride));
  advance<postMode>(srcAddr, in_bytes<T>(postUpdateStride));
}

template <class T = DefaultType, class U>
TWINPU_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, T*& srcAddr, AddrReg& areg,
                               uint32_t /*inc*/) {
  twinpu::ascend::reg::require_reg_if<U::REG_NUM == 1>();
  ureg.load(dstReg, twinpu::ascend::reg::moved(srcAddr, areg.offset), areg.step);
}

template <class T = DefaultType, class U>
TWINPU_INLINE void Load(U& dstReg, T* srcAddr) {
  UnalignRegForLoad ureg;
  LoadUnAlignPre(ureg, srcAddr);
  LoadUnAlign(dstReg, ureg, srcAddr);
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
TWINPU_INLINE void StoreUnAlign(T*& dstAddr, U& srcReg, UnalignRegForStore& ureg,
                                uint32_t postUpdateStride) {
  using namespace twinpu::ascend::reg;
  const int64_t bytes = in_bytes<T>(postUpdateStride);
  ureg.store(dstAddr, srcReg, bytes / sizeof(ElementOf<U>));
  advance<postMode>(dstAddr, bytes);
}

// Stores as much as the innermost loop steps over.
template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
TWINPU_INLINE void StoreUnAlign(T*& dstAddr, U& srcReg, UnalignRegForStore& ureg, AddrReg& areg) {
  using namespace twinpu::ascend::reg;
  require_reg_if<U::REG_NUM == 1>();
  ureg.store(moved(dstAddr, areg.offset), srcReg, areg.step / sizeof(ElementOf<U>));
}

// Stores what the latest Squeeze kept, after what earlier ones did.
template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
TWINPU_INLINE void StoreUnAlign(T* dstAddr, U& srcReg, UnalignRegForStore& ureg) {
  using namespace twinpu::ascend::reg;
  auto& squeezed = state<Squeezed>();
  if (!squeezed.awaits_store) twinpu_fault("needs a Squeeze with STORE_REG before each call");
  squeezed.awaits_store = false;
  const int64_t start = squeezed.bytes - squeezed.last_bytes;
  ureg.store(moved(dstAddr, start), srcReg, squeezed.last_bytes / sizeof(ElementOf<U>));
  if constexpr (postMode == PostLiteral::POST_MODE_NORMAL) squeezed.bytes = start;
}

template <class T>
TWINPU_INLINE void StoreUnAlign(T*& dstAddr, MaskReg& mask, UnalignRegForStore& ureg) {
  using namespace twinpu::ascend::reg;
  require_reg<T, kRegUpToB32>();
  store_mask<kLanes<T>>(dstAddr, mask);
  ureg.hold(dstAddr, kLanes<T> / 8);
  dstAddr = moved(dstAddr, kLanes<T> / 8);
}

template <class T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>
TWINPU_INLINE void StoreUnAlignPost(T*& dstAddr, UnalignRegForStore& ureg,
                                    int32_t postUpdateStride) {
  using namespace twinpu::ascend::reg;
  ureg.continue_at(dstAddr);
  ureg.finish();
  advance<postMode>(dstAddr, in_bytes<T>(postUpdateStride));
}

template <class T>
TWINPU_INLINE void StoreUnAlignPost(T* /*dstAddr*/, UnalignRegForStore& ureg,
                                    AddrReg /*areg*/ = {}) {
  ureg.finish();
}

template <class T = DefaultType, class U>
TWINPU_INLINE void Store(T* dstAddr, U& srcReg, uint32_t count = U::kCount) {
  UnalignRegForStore ureg;
  ureg.store(dstAddr, srcReg, count);
  ureg.finish();
}

}  // namespace AscendC::Reg
