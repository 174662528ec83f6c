// What casts must give, in scalar arithmetic on long double, for elements that lie in bytes.
#pragma once

#include "registers.h"

using Bytes = vector<uint8_t>;
using Real = long double;

struct Format {
  enum Kind : uint8_t { kSigned, kUnsigned, kIeee, kOnlyNan, kFinite, kHiFloat, kPower } kind;
  int bits;
  int mantissa = 0;
  int least = 0;  // the exponent of the smallest normal number

  [[nodiscard]] bool is_integer() const { return kind <= kUnsigned; }

  [[nodiscard]] Real value(uint64_t code) const {
    const uint64_t sign = uint64_t{1} << (bits - 1), size = code & (sign - 1);
    if (is_integer()) return size + ((code & sign) == 0 ? 0 : kind == kSigned ? -Real(sign) : sign);
    if (kind == kPower) return code == 255 ? NAN : std::ldexp(1.0L, static_cast<int>(code) - 127);
    if (kind == kHiFloat && code == sign) return NAN;
    return ((code & sign) != 0 ? -1 : 1) * (kind == kHiFloat ? hifloat(size) : plain(size, sign));
  }

  [[nodiscard]] Real at(const Bytes& bytes, size_t i) const {
    uint64_t code = 0;
    std::memcpy(&code, &bytes.at(i * bits / 8), (bits + 7) / 8);
    return value(bits == 4 ? (code >> (i % 2 * 4)) & 15 : code);
  }

  [[nodiscard]] Real most() const {
    const uint64_t top = UINT64_MAX >> (64 - bits + (kind == kUnsigned || kind == kPower ? 0 : 1));
    if (kind == kHiFloat) return 32768;
    return value(top - (kind == kIeee ? uint64_t{1} << mantissa
                                      : uint64_t{kind == kOnlyNan || kind == kPower}));
  }

  // `wraps` is for integers and `saturates` for floats. Neither is the usual.
  [[nodiscard]] Real rounded(Real x, RoundMode mode, bool wraps = false,
                             bool saturates = false) const {
    if (is_integer()) {
      const Real lowest = kind == kSigned ? -most() - 1 : 0, span = std::ldexp(1.0L, bits);
      if (std::isnan(x)) return 0;
      Real whole = to_whole(x, mode);
      if (wraps && std::isfinite(x)) whole = std::fmod(whole, span);
      if (wraps && std::isfinite(x)) whole += whole < lowest ? span : whole > most() ? -span : 0;
      return std::fmin(std::fmax(whole, lowest), most());
    }
    if (std::isnan(x)) return saturates || kind == kFinite ? 0 : x;
    if (kind == kPower) return std::fmin(std::ldexp(1.0L, std::max(std::ilogb(x), -127)), most());
    const int exponent = std::max(std::ilogb(x), least), far = std::abs(exponent);
    const int step =
        exponent - (kind == kHiFloat ? int{far < 4} + int{far < 8} + int{far < 16} : mantissa);
    const Real result = std::isinf(x) ? x : std::ldexp(to_whole(std::ldexp(x, -step), mode), step);
    if (std::abs(result) <= most()) return result;
    // Roundings that do not go outward stop at the largest finite value.
    const bool inward = bits > 8 && std::isfinite(x) &&
                        (mode == RoundMode::CAST_ODD || to_whole(x < 0 ? -0.75 : 0.75, mode) == 0);
    if (inward || saturates || kind == kFinite) return std::copysign(most(), x);
    return kind == kOnlyNan ? NAN : x * INFINITY;
  }

  static Real to_whole(Real x, RoundMode mode) {
    switch (mode) {
      case RoundMode::CAST_FLOOR:
        return std::floor(x);
      case RoundMode::CAST_CEIL:
        return std::ceil(x);
      case RoundMode::CAST_ROUND:
        return std::round(x);
      case RoundMode::CAST_TRUNC:
        return std::trunc(x);
      case RoundMode::CAST_ODD:
        return x == std::trunc(x) ? x : (2 * std::floor(x / 2)) + 1;
      default:
        return std::nearbyint(x);
    }
  }

 private:
  [[nodiscard]] Real plain(uint64_t size, uint64_t end) const {
    const uint64_t one = uint64_t{1} << mantissa;
    if (kind == kIeee && size >= end - one) return size == end - one ? INFINITY : NAN;
    if (kind == kOnlyNan && size == end - 1) return NAN;
    const int field = static_cast<int>(size / one);
    return std::ldexp(Real(field == 0 ? size : one + (size % one)),
                      least + std::max(field - 1, 0) - mantissa);
  }

  // A prefix gives the digits of the exponent: its sign, then its size without the leading 1.
  static Real hifloat(int size) {
    if (size == 0x6F) return INFINITY;
    if (size < 8) return size == 0 ? 0 : std::ldexp(1.0L, size - 23);
    const int digits = size >= 96 ? 4 : size >= 64 ? 3 : size >= 32 ? 2 : size / 16;
    const int fraction = std::min(3, 5 - digits), lead = (1 << digits) / 2;
    const int field = (size >> fraction) % (1 << digits);
    const int exponent = digits == 0 ? 0 : field >= lead ? -field : lead + field;
    return std::ldexp(Real((1 << fraction) + (size % (1 << fraction))), exponent - fraction);
  }
};

// clang-format off
template <class T> constexpr Format kFormat{__is_signed(T) ? Format::kSigned : Format::kUnsigned, 8 * sizeof(T)};
template <> inline constexpr Format kFormat<int4b_t>{Format::kSigned, 4};
template <> inline constexpr Format kFormat<double>{Format::kIeee, 64, 52, -1022};
template <> inline constexpr Format kFormat<float>{Format::kIeee, 32, 23, -126};
template <> inline constexpr Format kFormat<half>{Format::kIeee, 16, 10, -14};
template <> inline constexpr Format kFormat<bfloat16_t>{Format::kIeee, 16, 7, -126};
template <> inline constexpr Format kFormat<fp8_e5m2_t>{Format::kIeee, 8, 2, -14};
template <> inline constexpr Format kFormat<fp8_e4m3fn_t>{Format::kOnlyNan, 8, 3, -6};
template <> inline constexpr Format kFormat<fp8_e8m0_t>{Format::kPower, 8};
template <> inline constexpr Format kFormat<hifloat8_t>{Format::kHiFloat, 8, 0, -22};
template <> inline constexpr Format kFormat<fp4x2_e2m1_t>{Format::kFinite, 4, 1, 0};
template <> inline constexpr Format kFormat<fp4x2_e1m2_t>{Format::kFinite, 4, 2, 0};
// clang-format on

// Extremes, ties for whole numbers and for each floating type, and random values.
template <class T>
Bytes inputs(size_t count, size_t run = 1) {
  Bytes bytes(count);
  for (size_t i = 0; i < count; ++i) bytes[i] = (i * 37) + (i / 256);
  if constexpr (sizeof(T) > 1) {
    vector<T> values = samples<T>(256 + (count / sizeof(T)), run);
    values.erase(values.begin() + 16, values.begin() + 256);
    size_t next = 16;
    for (const double tie : {0.5, 1.5, 2.5, 126.5, 257.0, 259.0, 2049.0, 2051.0, 65520.0, 464.0,
                             16777217.0, 16777219.0, 0x1p-25, 0x3p-25}) {
      for (const double value : {tie, -tie})
        values[next++] = static_cast<T>(static_cast<double>(kFormat<T>.rounded(value, {})));
    }
    std::memcpy(bytes.data(), values.data(), count);
  }
  return bytes;
}

inline vector<Real> values_of(const Bytes& bytes, const Format& format) {
  vector<Real> values(bytes.size() * 8 / format.bits);
  for (size_t i = 0; i < values.size(); ++i) values[i] = format.at(bytes, i);
  return values;
}

inline void expect_values(const char* what, const Bytes& found, const Format& format,
                          const vector<Real>& wanted) {
  EXPECT(found.size() * 8 == wanted.size() * format.bits);
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Real x = format.at(found, i), y = wanted[i];
    const bool has_signed_zero = !format.is_integer() && format.kind != Format::kHiFloat;
    if ((x == y && (!has_signed_zero || std::signbit(x) == std::signbit(y))) ||
        (std::isnan(x) && std::isnan(y)))
      continue;
    std::printf("%s: element %zu is %.20Lg, not %.20Lg\n", what, i, x, y);
    std::exit(1);
  }
}
