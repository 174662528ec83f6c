#pragma once

// The registers of the Reg API, and the vector functions that use them. A register is too small
// for a call to the machine each time, so all of this is inline code over Clang's vector types.

#include "twinpu/isa/probe.h"
#include "twinpu_ascend/core.h"

namespace twinpu::ascend {

constexpr uint32_t kRegisterBytes = AscendC::GetVecLen();

template <class T>
constexpr int kLanes = kRegisterBytes / sizeof(T);

// A register as unsigned integers of T's width.
template <class T>
using Words = Vec<Unsigned<sizeof(T)>, kLanes<T>>;

template <class V>
TWINPU_INLINE V fresh() {
  return __builtin_bit_cast(V, splat<Words<uint32_t>>(kFreshPattern));
}

// dav-2201 has no Reg API.
template <class T, TypeSet kLegal = kAllTypes>
TWINPU_INLINE void require_reg() {
  require<T, 0, kLegal>();
  if constexpr (kIs3510) twinpu_require_task();
}

}  // namespace twinpu::ascend

namespace AscendC::Reg {

struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1};

enum class MaskMergeMode : uint8_t { UNKNOWN, MERGING, ZEROING };
enum class MaskPattern : uint8_t {
  ALL,
  VL1,
  VL2,
  VL3,
  VL4,
  VL8,
  VL16,
  VL32,
  VL64,
  VL128,
  M3,
  M4,
  H,
  Q,
  ALLF = 15
};

template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  using Lanes = twinpu::isa::Vec<twinpu::isa::Stored<T>, twinpu::ascend::kLanes<T>>;

  Lanes lanes = twinpu::ascend::fresh<Lanes>();
};

// One bit for each byte of a register, of which an element heeds its first. Each is held as a byte
// of 0 or 1, so that viewing the mask at any width costs nothing.
class MaskReg {
 public:
  using Bytes = twinpu::ascend::Words<uint8_t>;

  template <class T, class Condition>
  TWINPU_INLINE static MaskReg where(Condition condition) {
    using namespace twinpu::ascend;
    return {__builtin_bit_cast(Bytes, cast_lanes<Unsigned<sizeof(T)>>(condition) & 1)};
  }

  template <class T>
  [[nodiscard]] TWINPU_INLINE auto active() const {
    return (__builtin_bit_cast(twinpu::ascend::Words<T>, bytes) & 1) != 0;
  }

  Bytes bytes{};
};

template <class T, const RegTrait& regTrait = RegTraitNumOne>
TWINPU_INLINE MaskReg UpdateMask(uint32_t& scalarValue) {
  using namespace twinpu::ascend;
  require_reg<Unsigned<sizeof(T)>>();
  const uint32_t count = scalarValue < kLanes<T> ? scalarValue : kLanes<T>;
  scalarValue -= count;
  using Lane = Choose<sizeof(T) == 1, uint16_t, Unsigned<sizeof(T)>>;  // it has to hold 256
  return MaskReg::where<T>(iota<Vec<Lane, kLanes<T>>>() < static_cast<Lane>(count));
}

template <class T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
TWINPU_INLINE MaskReg CreateMask() {
  using namespace twinpu::ascend;
  if constexpr (mode == MaskPattern::M3 || mode == MaskPattern::M4) {
    require_reg<Unsigned<sizeof(T)>>();
    return MaskReg::where<T>(iota<Words<T>>() % (mode == MaskPattern::M3 ? 3 : 4) == 0);
  } else {
    constexpr uint32_t kCounts[] = {
        kLanes<T>, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, kLanes<T> / 2, kLanes<T> / 4, 0, 0};
    uint32_t count = kCounts[static_cast<int>(mode)];
    return UpdateMask<T>(count);
  }
}

// Spreads the bits of one piece of the register over the mask, each over all of an element's.
template <class T = DefaultType, int16_t offset, class U>
TWINPU_INLINE void MaskGenWithRegTensor(MaskReg& dst, U& srcReg) {
  using namespace twinpu::ascend;
  using Element = typename U::ActualT;
  using Word = Unsigned<sizeof(Element)>;
  static_assert(sizeof(Word) == 2 || sizeof(Word) == 4,
                "MaskGenWithRegTensor takes 16- or 32-bit elements");
  static_assert(offset >= 0 && offset < 8 * static_cast<int>(sizeof(Word)),
                "the offset is outside the register");
  require_reg<Word>();
  const auto bits = load<Vec<bool, kLanes<Word>>>(reinterpret_cast<const char*>(&srcReg.lanes) +
                                                  (offset * kLanes<Word> / 8));
  const Words<Word> ones = __builtin_convertvector(bits, Words<Word>) & 1;
  dst.bytes = __builtin_bit_cast(MaskReg::Bytes, ones * static_cast<Word>(0x01010101));
}

}  // namespace AscendC::Reg

// The function runs in its turn on the vector pipe, with copies of its arguments.
template <auto funcPtr, class... Args>
void asc_vf_call(Args... args) {
  using namespace twinpu::ascend;
  require<kIs3510>();
  if constexpr (!(__is_scalar(Args) && ...))
    twinpu_reject("can pass only pointers and numbers to a vector function");
  auto call = [=]() mutable { funcPtr(args...); };
  using Call = decltype(call);
  issue(
      Pipe::kVector,
      Task{[](const void* copy) { Call (*static_cast<const Call*>(copy))(); }, &call, sizeof call},
      Order::kManual);
}

namespace AscendC {

template <auto funcPtr, class... Args>
void VF_CALL(Args... args) {
  asc_vf_call<funcPtr>(args...);
}

}  // namespace AscendC
