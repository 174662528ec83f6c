// A conversion has two stages, so that there is a loop for each type and not for each pair. The
// first scales a chunk into exact lanes: floats if they can hold it, or else doubles. The second
// rounds.

#include "twinpu/isa/convert.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <cmath>

#include "lanewise.h"
#include "target.h"

namespace twinpu::backend::simd {
namespace {

using isa::Type;
using isa::Vec;

constexpr int kWidth = kLanes<float>;
constexpr std::size_t kChunk = 1024;

template <class T>
TWINPU_INLINE auto load_elements(const char* row, std::size_t first, std::size_t lanes) {
  if constexpr (is_packed(isa::type_of<T>())) {
    return isa::widen<T>(
        isa::unpack_int4(load_first<Vec<std::uint8_t, kWidth / 2>>(row + (first / 2), lanes / 2)));
  } else {
    return isa::widen<T>(load_first<Vec<isa::Stored<T>, kWidth>>(row + (first * sizeof(T)), lanes));
  }
}

template <class T, class V>
TWINPU_INLINE void store_elements(char* row, V stored, std::size_t first, std::size_t lanes) {
  if constexpr (is_packed(isa::type_of<T>())) {
    store_first(row + (first / 2), isa::pack_int4(stored), lanes / 2);
  } else {
    store_first(row + (first * sizeof(T)), stored, lanes);
  }
}

// Returns whether the floats are exact.
template <class From>
bool to_floats(char* to, const char* from, std::size_t count, float scale) {
  if constexpr (sizeof(From) == 8) return false;
  Vec<int, kWidth> inexact{};
  const auto loop = [&](bool scales) __attribute__((always_inline)) {
    const float inverse = 1 / scale;
    for_each_vector<kWidth>(count, [&](std::size_t first, std::size_t lanes) {
      const Floats value = isa::cast_lanes<float>(load_elements<From>(from, first, lanes));
      const Floats scaled = scales ? value * scale : value;
      if (scales) inexact |= scaled * inverse < value || scaled * inverse > value;
      if (std::is_same_v<isa::ExactLane<From>, double>)
        inexact |= __builtin_elementwise_abs(value) >= 0x1p24F;
      store_elements<float>(to, scaled, first, lanes);
    });
  };
  scale == 1 ? loop(false) : loop(true);
  return __builtin_reduce_or(inexact) == 0;
}

template <class From>
void to_doubles(char* to, const char* from, std::size_t count, double scale) {
  for_each_vector<kWidth>(count, [=](std::size_t first, std::size_t lanes) {
    const auto stored = load_elements<From>(from, first, lanes);
    const auto value = isa::cast_lanes<double>(isa::to_exact<isa::Computed<From>>(stored));
    store_elements<double>(to, value * scale, first, lanes);
  });
}

#ifdef __F16C__
template <int kMode>
TWINPU_INLINE auto to_halves(Floats exact) {
#ifdef __AVX512F__
  return __builtin_bit_cast(Vec<isa::Half, kWidth>, _mm512_cvtps_ph(exact, kMode));
#else
  return __builtin_bit_cast(Vec<isa::Half, kWidth>, _mm256_cvtps_ph(exact, kMode));
#endif
}
#endif

// The same as isa::round_to(), by a shorter way where there is one.
template <class To, class V>
TWINPU_INLINE auto rounded(V exact, isa::Rounding how, bool nan_saturates) {
  using enum isa::Rounding;
  if constexpr (__is_same(V, Floats) &&
                isa::contains<To>(isa::kTypes<isa::Half, isa::Bfloat16, isa::Tf32>)) {
    // Setting the lowest bit moves a tie outward, and nothing else across one.
    if (how == kNearestAway) {
      const auto nudged = __builtin_bit_cast(V, isa::to_bits(exact) | 1U);
      return isa::narrow<To>(isa::select(isa::is_nan(nudged), exact, nudged));
    }
#ifdef __F16C__
    if constexpr (__is_same(To, isa::Half)) {
      if (how == kTowardZero) return to_halves<_MM_FROUND_TO_ZERO>(exact);
      if (how == kDown) return to_halves<_MM_FROUND_TO_NEG_INF>(exact);
      if (how == kUp) return to_halves<_MM_FROUND_TO_POS_INF>(exact);
    }
#endif
  }
  return isa::round_to<To>(exact, how, nan_saturates);
}

template <class To, class Lane>
void round(char* to, const char* from, std::size_t count, const isa::Convert& how) {
  const auto loop = [&](const auto& step) __attribute__((always_inline)) {
    for_each_vector<kWidth>(count, [=](std::size_t first, std::size_t lanes) {
      const auto exact = load_first<Vec<Lane, kWidth>>(from + (first * sizeof(Lane)), lanes);
      [[clang::always_inline]] store_elements<To>(to, step(exact), first, lanes);
    });
  };
  using enum isa::Rounding;
  isa::Rounding rounding = how.rounding;
  const isa::Overflow overflow = how.overflow;
  if constexpr (isa::contains<To>(isa::kSmallFloatTypes)) {
    if (rounding == kByLowBits && how.from_type == Type::kHalf) rounding = kByLowBitOfHalf;
  } else if constexpr (sizeof(To) < 8) {
    const auto plain = [&](isa::Rounding fixed) __attribute__((always_inline)) {
      loop([=, nan_saturates = how.nan_saturates](auto exact) {
        return rounded<To>(exact, fixed, nan_saturates);
      });
    };
    // The usual three have loops that do not choose.
    if (overflow == isa::Overflow::kUsual) {
      if (rounding == kNearestAway) return plain(kNearestAway);
      if (rounding == kNearestEven) return plain(kNearestEven);
      return rounding == kTowardZero ? plain(kTowardZero) : plain(rounding);
    }
  }
  loop([=](auto exact) { return isa::round_to<To>(exact, rounding, overflow); });
}

struct Stages {
  decltype(&to_floats<float>) to_floats;
  decltype(&to_doubles<float>) to_doubles;
  decltype(&round<float, float>) from_floats;
  decltype(&round<float, double>) from_doubles;
};

constexpr auto kStages =
    []<class... Ts>(isa::List<Ts...>) {
      std::array<Stages, isa::kTypeCount + 1> stages{};
      ((stages[static_cast<std::size_t>(isa::type_of<Ts>())] = {to_floats<Ts>, to_doubles<Ts>,
                                                                round<Ts, float>,
                                                                round<Ts, double>}),
       ...);
      return stages;
    }(isa::List<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                std::int64_t, std::uint64_t, isa::Half, isa::Bfloat16, float, double, isa::Int4x2,
                isa::Tf32, isa::Fp8E4M3, isa::Fp8E5M2, isa::Fp8E8M0, isa::HiFloat8, isa::Fp4E2M1x2,
                isa::Fp4E1M2x2>{});

// No double holds a 64-bit integer, so results that need all of its bits come straight from it.
bool from_longs(const isa::Convert& how, char* to, const char* from, std::size_t count) {
  bool done = false;
  with_type<std::int64_t, std::uint64_t>(how.from_type, [&]<class From> {
    done = with_type<std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, double>(
        how.to_type, [&]<class To> {
          for_each_vector<kWidth>(count, [&](std::size_t first, std::size_t lanes) {
            const auto value = load_elements<From>(from, first, lanes);
            store_elements<To>(to, isa::convert<To, From>(value, how.rounding, how.overflow), first,
                               lanes);
          });
        });
  });
  return done;
}

bool round_by_noise(Type type, char* to, const char* from, const char* noise, std::size_t count) {
  return with_type<isa::Half, isa::Bfloat16, isa::Tf32>(type, [&]<class To> {
    for_each_vector<kWidth>(count, [=](std::size_t first, std::size_t lanes) {
      const auto result = isa::round_by_noise<To>(load_elements<float>(from, first, lanes),
                                                  load_elements<std::int32_t>(noise, first, lanes));
      store_elements<To>(to, result, first, lanes);
    });
  });
}

}  // namespace

bool convert(const isa::Convert& how, char* to, const char* from, const char* noise,
             std::size_t count) {
  const bool is_unscaled = how.exponent == 0 && how.factor == 1;
  const bool is_float = how.from_type == Type::kFloat && is_unscaled;
  if (noise != nullptr) return is_float && round_by_noise(how.to_type, to, from, noise, count);
  const Stages& source = kStages[static_cast<std::size_t>(how.from_type)];
  const Stages& result = kStages[static_cast<std::size_t>(how.to_type)];
  if (source.to_floats == nullptr || result.to_floats == nullptr) return false;

  if (is_float) return result.from_floats(to, from, count, how), true;
  if (is_unscaled && from_longs(how, to, from, count)) return true;
  if (how.to_type == Type::kFloat && is_unscaled && size_of(how.from_type) < 4 &&
      how.overflow < isa::Overflow::kSaturate)
    return source.to_floats(to, from, count, 1);

  const double scale = std::ldexp(static_cast<double>(how.factor), how.exponent);
  bool fits_floats = std::abs(how.exponent) < 127 && how.factor == 1;
  alignas(64) std::array<char, kChunk * sizeof(double)> exact;
  for (std::size_t first = 0; first < count; first += kChunk) {
    const std::size_t length = std::min(kChunk, count - first);
    const char* const chunk = from + bytes_of(how.from_type, first);
    fits_floats =
        fits_floats && source.to_floats(exact.data(), chunk, length, static_cast<float>(scale));
    if (!fits_floats) source.to_doubles(exact.data(), chunk, length, scale);
    (fits_floats ? result.from_floats : result.from_doubles)(to + bytes_of(how.to_type, first),
                                                             exact.data(), length, how);
  }
  return true;
}

}  // namespace twinpu::backend::simd
