#pragma once

// Element types. Like every header that abi.h reaches, this one is compiled into each user's
// kernel, so it is C++17 and avoids the standard library.

#include <stddef.h>
#include <stdint.h>

namespace twinpu::isa {

using Half = _Float16;
using Bfloat16 = __bf16;
// Two signed 4-bit integers, with the first in the low bits.
struct Int4x2 {
  uint8_t bits;
};
// A float whose lowest 13 bits do not count.
struct Tf32 {
  float value;
};
// Floats of 8 bits and pairs of 4, named by their exponent and mantissa bits. See small_floats.h.
// clang-format off
struct Fp8E4M3 { uint8_t bits; };
struct Fp8E5M2 { uint8_t bits; };
struct Fp8E8M0 { uint8_t bits; };
struct HiFloat8 { uint8_t bits; };
struct Fp4E2M1x2 { uint8_t bits; };
struct Fp4E1M2x2 { uint8_t bits; };
// clang-format on

template <class T>
struct Complex {
  Complex() = default;
  constexpr Complex(T real_part, T imaginary_part = 0) : real(real_part), imag(imaginary_part) {}

  T real;
  T imag;
};

enum class Type : uint8_t {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kHalf,
  kBfloat16,
  kFloat,
  kInt4,  // those from here on are only moved, converted and multiplied
  kTf32,
  kFp8E4M3,
  kFp8E5M2,
  kFp8E8M0,
  kHiFloat8,
  kFp4E2M1,
  kFp4E1M2,
  kDouble,
  kComplex32,  // instructions see these two as pairs of their parts
  kComplex64,
  kOther,
};
constexpr int kTypeCount = static_cast<int>(Type::kOther);

template <class... Ts>
struct List {
  static constexpr int kSize = sizeof...(Ts);

  // kSize if it is not there.
  template <class T>
  static constexpr int find() {
    int index = 0;
    (void)((__is_same(T, Ts) || (++index, false)) || ...);
    return index;
  }

  template <class T>
  static constexpr int index_of() {
    static_assert(find<T>() < kSize);
    return find<T>();
  }
};

template <class T>
constexpr Type type_of() {
  using Plain = __remove_cv(T);
  if constexpr (__is_integral(Plain)) {
    // Plain char is signed on the cards, whatever the host thinks.
    const bool is_unsigned = __is_unsigned(Plain) && !__is_same(Plain, char);
    if (sizeof(Plain) > 8) return Type::kOther;
    return static_cast<Type>((2 * __builtin_ctz(sizeof(Plain))) + (is_unsigned ? 1 : 0));
  } else {
    using Rest = List<Half, Bfloat16, float, Int4x2, Tf32, Fp8E4M3, Fp8E5M2, Fp8E8M0, HiFloat8,
                      Fp4E2M1x2, Fp4E1M2x2, double, Complex<Half>, Complex<float>>;
    static_assert(static_cast<int>(Type::kHalf) + Rest::kSize == kTypeCount);
    return static_cast<Type>(static_cast<int>(Type::kHalf) + Rest::find<Plain>());
  }
}

constexpr bool is_integer(Type type) { return type < Type::kHalf || type == Type::kInt4; }

// Whether two elements share a byte.
constexpr bool is_packed(Type type) {
  return type == Type::kInt4 || type == Type::kFp4E2M1 || type == Type::kFp4E1M2;
}

constexpr Type unsigned_of(uint32_t bytes) {
  return static_cast<Type>((2 * __builtin_ctz(bytes)) + 1);
}

// For a packed type, that of a pair.
constexpr uint32_t size_of(Type type) {
  if (type < Type::kHalf) return 1U << (static_cast<unsigned>(type) / 2);
  if (type == Type::kFloat || type == Type::kTf32 || type == Type::kComplex32) return 4;
  if (type == Type::kDouble || type == Type::kComplex64) return 8;
  return type < Type::kInt4 || type == Type::kOther ? 2 : 1;
}
constexpr uint32_t bits_of(Type type) { return is_packed(type) ? 4 : 8 * size_of(type); }
constexpr uint64_t bytes_of(Type type, uint64_t count) {
  return is_packed(type) ? (count / 2) + (count % 2) : count * size_of(type);
}

using TypeSet = uint32_t;

template <class... Ts>
constexpr TypeSet kTypes = ((1U << static_cast<unsigned>(type_of<Ts>())) | ...);

template <class T>
constexpr bool contains(TypeSet set) {
  return (set & kTypes<T>) != 0;
}

constexpr TypeSet kFloatTypes = kTypes<Half, Bfloat16, float>;
constexpr TypeSet kSignedTypes = kTypes<int8_t, int16_t, int32_t, int64_t>;
constexpr TypeSet kUnsignedTypes = kTypes<uint8_t, uint16_t, uint32_t, uint64_t>;
constexpr TypeSet kIntegerTypes = kSignedTypes | kUnsignedTypes;
constexpr TypeSet kAllTypes = kFloatTypes | kIntegerTypes;
constexpr TypeSet kFp8Types = kTypes<Fp8E4M3, Fp8E5M2, Fp8E8M0, HiFloat8>;
constexpr TypeSet kFp4Types = kTypes<Fp4E2M1x2, Fp4E1M2x2>;
constexpr TypeSet kSmallFloatTypes = kFp8Types | kFp4Types;
constexpr TypeSet kComplexTypes = kTypes<Complex<Half>, Complex<float>>;

// Those that take arithmetic, in the order of Type.
using ElementTypes = List<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t,
                          Half, Bfloat16, float>;

template <bool kCondition, class IfTrue, class IfFalse>
using Choose = __type_pack_element<kCondition ? 0 : 1, IfTrue, IfFalse>;

// Keeps a parameter out of template argument deduction, so that its argument converts.
template <class T>
struct Identity {
  using Is = T;
};
template <class T>
using Same = typename Identity<T>::Is;

template <size_t kBytes>
using Unsigned = __type_pack_element<__builtin_ctz(kBytes), uint8_t, uint16_t, uint32_t, uint64_t>;

enum class Rounding : uint8_t {
  kNearestEven,
  kNearestAway,  // ties away from zero
  kNearestUp,    // ties toward +infinity
  kTowardZero,
  kAway,
  kUp,
  kDown,
  kOdd,  // an inexact result gets its lowest bit set
  // To HiFloat8, the source's lowest 14 bits, or 1 of a half, are a threshold. Otherwise these are
  // kNearestAway.
  kByLowBits,
  kByLowBitOfHalf,
};

// What a conversion does with a value that is beyond its result's range.
enum class Overflow : uint8_t {
  kUsual,               // integers saturate, and floats give infinity, or NaN if they have none
  kWrap,                // the same, but integers keep their low bits, unless the value is infinite
  kSaturate,            // floats saturate too, and NaN gives 0
  kSaturateKeepingNan,  // the same, but a float stays NaN
};

}  // namespace twinpu::isa
