#pragma once

// The scalar unit's own operations, and the limits of types.

#include "twinpu_ascend/coherence.h"
#include "twinpu_ascend/fill.h"
#include "twinpu_ascend/integers.h"

namespace AscendC {

TWINPU_SECTION("Scalars")
TWINPU_API(GetBitCount CountLeadingZero CountBitsCntSameAsSignBit GetSFFValue, "S", kYes, kYes)
template <int countValue>
int64_t GetBitCount(uint64_t valueIn) {
  twinpu::ascend::require<countValue == 0 || countValue == 1>();
  return countValue == 1 ? bcnt1(valueIn) : bcnt0(valueIn);
}

template <int countValue>
int64_t GetSFFValue(uint64_t valueIn) {
  twinpu::ascend::require<countValue == 0 || countValue == 1>();
  return countValue == 1 ? sff1(valueIn) : sff0(valueIn);
}

inline int64_t CountLeadingZero(uint64_t valueIn) { return clz(valueIn); }

inline int64_t CountBitsCntSameAsSignBit(int64_t valueIn) {
  return __builtin_clzg(static_cast<uint64_t>(valueIn < 0 ? ~valueIn : valueIn), 0) - 1;
}

TWINPU_LIST(ScalarGetCountOfValue ScalarGetSFFValue ScalarCountLeadingZero, "S", "older names",
            kYes)
template <int countValue>
int64_t ScalarGetCountOfValue(uint64_t valueIn) {
  return GetBitCount<countValue>(valueIn);
}
template <int countValue>
int64_t ScalarGetSFFValue(uint64_t valueIn) {
  return GetSFFValue<countValue>(valueIn);
}
inline int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }

TWINPU_API(Nop, "S", 0, kYes)
template <int count = 1>
void Nop() {
  twinpu::ascend::require<twinpu::ascend::kIs3510 && count >= 0>();
}

#define TWINPU_SCALAR_ATOMIC(name, result, types)                                             \
  template <class T>                                                                          \
  T name(T* address, twinpu::isa::Same<T> value) {                                            \
    using namespace twinpu::ascend;                                                           \
    require<T, 0, types>();                                                                   \
    return change_atomically<Space::kGlobal>(address,                                         \
                                             [&]([[maybe_unused]] T old) { return result; }); \
  }                                                                                           \
  TWINPU_API(name, "S", 0, types)
TWINPU_SCALAR_ATOMIC(AtomicAdd, (Choose<__is_integral(T), Unsigned<sizeof(T)>, T>(old) + value),
                     kInts | kLongs | kTypes<float>)
TWINPU_SCALAR_ATOMIC(AtomicMax, old < value ? value : old, kInts | kLongs | kTypes<float>)
TWINPU_SCALAR_ATOMIC(AtomicMin, value < old ? value : old, kInts | kLongs | kTypes<float>)
TWINPU_SCALAR_ATOMIC(AtomicExch, value, kCounterTypes)
#undef TWINPU_SCALAR_ATOMIC

TWINPU_API(AtomicCas, "S", 0, kCounterTypes)
template <class T>
T AtomicCas(T* address, twinpu::isa::Same<T> value1, twinpu::isa::Same<T> value2) {
  using namespace twinpu::ascend;
  require<T, 0, kCounterTypes>();
  return change_atomically<Space::kGlobal>(address,
                                           [&](T old) { return old == value1 ? value2 : old; });
}

TWINPU_API(NumericLimits Max Min Lowest Infinity NegativeInfinity QuietNaN SignalingNaN DeNormMin,
           "V", 0, kAllTypes & ~kLongs)
template <class T>
struct NumericLimits {
 private:
  using Bits = twinpu::isa::Unsigned<sizeof(T)>;

  static constexpr bool kIsFloat = !__is_integral(T);
  static constexpr Bits kSign = kIsFloat || __is_signed(T) ? Bits{1} << ((8 * sizeof(T)) - 1) : 0;
  static constexpr Bits kNormal = 1U << (__is_same(T, half) ? 10
                                         : sizeof(T) == 2   ? 7
                                         : sizeof(T) == 4   ? 23
                                                            : 0);
  static constexpr Bits kInfinity = kSign - kNormal;

  static_assert(twinpu::ascend::kIs3510 &&
                    twinpu::isa::contains<T>(twinpu::isa::kAllTypes & ~twinpu::ascend::kLongs),
                "NumericLimits of this type is not available on " TWINPU_CHIP_NAME);

 public:
#define TWINPU_LIMIT(name, of_integers, bits)                                 \
  static constexpr T name() {                                                 \
    static_assert(kIsFloat || (of_integers), #name " needs a floating type"); \
    return __builtin_bit_cast(T, static_cast<Bits>(bits));                    \
  }                                                                           \
  static void name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, name(), count); }
  TWINPU_LIMIT(Max, true, kIsFloat ? kInfinity - 1 : kSign - 1)
  TWINPU_LIMIT(Lowest, true, kIsFloat ? kSign + kInfinity - 1 : kSign)
  TWINPU_LIMIT(Min, true, kIsFloat ? kNormal : kSign)
  TWINPU_LIMIT(Infinity, false, kInfinity)
  TWINPU_LIMIT(NegativeInfinity, false, kSign + kInfinity)
  TWINPU_LIMIT(QuietNaN, false, kInfinity + (kNormal / 2))
  TWINPU_LIMIT(SignalingNaN, false, kInfinity + (kNormal / 4))
  TWINPU_LIMIT(DeNormMin, false, 1)
#undef TWINPU_LIMIT
};

}  // namespace AscendC
