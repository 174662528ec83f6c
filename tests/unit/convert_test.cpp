#include <algorithm>
#include <numeric>

#include "samples.h"

namespace twinpu::samples {
namespace {

using isa::Rounding;
using Convertible = isa::List<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                              std::uint32_t, isa::Half, isa::Bfloat16, float>;

double to_whole(double x, Rounding rounding) {
  const double inner = std::trunc(x);
  const double outer = x < 0 ? std::floor(x) : std::ceil(x);
  switch (rounding) {
    case Rounding::kNearestEven:
      return std::nearbyint(x);
    case Rounding::kNearestAway:
    case Rounding::kByLowBits:
    case Rounding::kByLowBitOfHalf:
      return std::round(x);
    case Rounding::kNearestUp:
      return x - inner == -0.5 ? inner : std::round(x);
    case Rounding::kTowardZero:
      return inner;
    case Rounding::kAway:
      return outer;
    case Rounding::kUp:
      return std::ceil(x);
    case Rounding::kDown:
      return std::floor(x);
    case Rounding::kOdd:
      break;
  }
  return std::fmod(inner, 2) != 0 ? inner : outer;
}

// Rounds to a whole number of the type's steps at that magnitude.
template <class T>
T plainly_rounded(double x, Rounding rounding) {
  if constexpr (!kIsFloat<T>) {
    using Limits = std::numeric_limits<T>;
    return std::isnan(x) ? 0
                         : static_cast<T>(std::clamp<double>(to_whole(x, rounding), Limits::min(),
                                                             Limits::max()));
  } else {
    if (!std::isfinite(x) || x == 0) return T(static_cast<float>(x));
    constexpr bool kIsHalf = std::is_same_v<T, isa::Half>;
    constexpr int kFraction = sizeof(T) == 4 ? 23 : kIsHalf ? 10 : 7;
    constexpr int kTop = kIsHalf ? 15 : 127;
    const double step = std::ldexp(1, std::max(std::ilogb(x), 1 - kTop) - kFraction);
    const double largest = std::ldexp(2 - std::ldexp(1, -kFraction), kTop);
    const double rounded = to_whole(x / step, rounding) * step;
    const bool inward = rounding == Rounding::kTowardZero || rounding == Rounding::kOdd ||
                        rounding == (x > 0 ? Rounding::kDown : Rounding::kUp);
    return T(static_cast<float>(
        std::fabs(rounded) <= largest ? rounded : std::copysign(inward ? largest : INFINITY, x)));
  }
}

template <class To, class From>
void check(const std::vector<From>& from, int exponent) {
  for (int mode = 0; mode <= static_cast<int>(Rounding::kOdd); ++mode) {
    const auto rounding = static_cast<Rounding>(mode);
    std::vector<To> to(from.size() + 1, To(42));
    execute(isa::Convert{isa::type_of<To>(),
                         isa::type_of<From>(),
                         rounding,
                         false,
                         exponent,
                         {from.size()},
                         {at(to)},
                         {at(from)}});
    ASSERT_EQ(to.back(), To(42));
    for (std::size_t i = 0; i < from.size(); ++i) {
      const To expected =
          plainly_rounded<To>(std::ldexp(static_cast<double>(from[i]), exponent), rounding);
      ASSERT_TRUE(is_same(to[i], expected))
          << __PRETTY_FUNCTION__ << " mode " << mode << " exponent " << exponent << ": "
          << std::hexfloat << double(from[i]) << " gave " << double(to[i]) << ", not "
          << double(expected);
    }
  }
}

TEST(ExecutorConvert, EveryPairInEveryRounding) {
  for_each_type(Convertible{}, []<class From> {
    const std::vector<From> from = values<From>(1100, 1);
    for_each_type(Convertible{}, [&]<class To> {
      for (const int exponent : {0, -3, 5, -127, 127}) check<To>(from, exponent);
    });
  });
}

// Floats serve for as long as they hold the scaled values exactly.
TEST(ExecutorConvert, ValuesThatOutgrowFloatsMidway) {
  std::vector<std::int32_t> integers(3000, 4097);
  integers[2500] = (1 << 24) + 1;
  check<float>(integers, 0);
  check<isa::Half>(integers, -13);
  std::vector<float> floats(3000, 1.5F);
  floats[1500] = 0x1p-140F;
  floats[1501] = 0x1p120F;
  check<std::int8_t>(floats, -20);
  check<float>(floats, 20);
}

TEST(ExecutorConvert, FloatsAtAndAroundEveryTie) {
  std::vector<float> from;
  for (std::uint32_t top = 0; top < (1U << 20); top += 37) {
    for (const std::uint32_t bits : {(top << 12) - 1, top << 12, (top << 12) + 1})
      from.push_back(__builtin_bit_cast(float, bits));
  }
  from.insert(from.end(), {65519.996F, 65520, -65520, 65520.004F, 0x1.FFp127F, -0x1.FFp127F,
                           0x1p-25F, -0x1p-25F, 0.49999997F, -0.5F});
  check<isa::Half>(from, 0);
  check<isa::Bfloat16>(from, 0);
  check<std::int32_t>(from, 0);
}

template <class To, class From>
std::vector<To> converted(isa::Type to_type, isa::Type from_type, const std::vector<From>& from,
                          Rounding rounding = {}, isa::Overflow overflow = {}) {
  const std::size_t count = from.size() * (is_packed(from_type) ? 2 : 1);
  std::vector<To> to(count / (is_packed(to_type) ? 2 : 1));
  isa::Convert convert{to_type, from_type, rounding, false, 0, {count}, {at(to)}, {at(from)}};
  convert.overflow = overflow;
  execute(convert);
  return to;
}

struct SmallFormat {
  isa::Type type;
  std::size_t numbers;  // finite and not negative
  float smallest;
  float largest;
  Rounding rounding;
  float overflowed;
};

// Each number returns to its code, and what lies between two goes to the nearer.
TEST(ExecutorConvert, SmallFloats) {
  using enum isa::Type;
  for (const SmallFormat& format : std::initializer_list<SmallFormat>{
           {kFp8E4M3, 127, 0x1p-9F, 448, Rounding::kNearestEven, NAN},
           {kFp8E5M2, 124, 0x1p-16F, 57344, Rounding::kNearestEven, INFINITY},
           {kHiFloat8, 127, 0x1p-22F, 32768, Rounding::kNearestAway, INFINITY},
           {kFp4E2M1, 8, 0.5F, 6, Rounding::kNearestEven, 6},
           {kFp4E1M2, 8, 0.25F, 1.75F, Rounding::kNearestAway, 1.75F}}) {
    SCOPED_TRACE(static_cast<int>(format.type));
    std::vector<std::uint8_t> codes(256);
    std::ranges::iota(codes, 0);
    std::vector<float> numbers = converted<float>(kFloat, format.type, codes);
    const auto again = converted<std::uint8_t>(format.type, kFloat, numbers, format.rounding);
    for (std::size_t i = 0; i < codes.size(); ++i)
      ASSERT_TRUE(again[i] == i || std::isnan(numbers[i]));

    std::erase_if(numbers, [](float x) { return !std::isfinite(x) || std::signbit(x); });
    std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
    ASSERT_EQ(numbers.size(), format.numbers);
    EXPECT_EQ(numbers[1], format.smallest);
    EXPECT_EQ(numbers.back(), format.largest);

    const auto through = [&](float x, isa::Overflow overflow = {}) {
      const auto pair = converted<std::uint8_t>(format.type, kFloat, std::vector{x, -x},
                                                format.rounding, overflow);
      const auto back = converted<float>(kFloat, format.type, pair);
      EXPECT_TRUE(back[0] == -back[1] || std::isnan(back[0]));
      return back[0];
    };
    for (std::size_t i = 0; i + 1 < numbers.size(); ++i) {
      const float tie = (numbers[i] + numbers[i + 1]) / 2;
      ASSERT_EQ(through(std::nextafter(tie, 0.0F)), numbers[i]);
      ASSERT_EQ(through(std::nextafter(tie, INFINITY)), numbers[i + 1]);
      ASSERT_EQ(through(tie),
                numbers[format.rounding == Rounding::kNearestAway ? i + 1 : i + (i % 2)]);
    }
    for (const float huge : {2 * format.largest, 1e30F, INFINITY}) {
      EXPECT_TRUE(is_same(through(huge), format.overflowed));
      EXPECT_EQ(through(huge, isa::Overflow::kSaturate), format.largest);
    }
    EXPECT_EQ(through(NAN, isa::Overflow::kSaturate), 0);
    EXPECT_EQ(std::isnan(through(NAN)), !is_packed(format.type));
  }
  const std::vector<std::uint8_t> codes = {0x08, 0x1C, 0x2E, 0x45, 0x7F, 0xE0};
  EXPECT_EQ(converted<float>(kFloat, kHiFloat8, codes),
            (std::vector<float>{1, 0.75F, 14, 40, 0x1.8p-15F, -256}));
  EXPECT_EQ(converted<std::uint8_t>(kFp8E8M0, kFloat, std::vector<float>{0, -3, INFINITY, NAN}),
            (std::vector<std::uint8_t>{0, 128, 254, 255}));
  EXPECT_EQ(converted<float>(kFloat, kFp8E8M0, std::vector<std::uint8_t>{0, 128}),
            (std::vector<float>{0x1p-127F, 2}));
}

TEST(ExecutorConvert, LongIntegersRoundOnce) {
  using enum isa::Type;
  using Longs = std::vector<std::int64_t>;
  constexpr std::int64_t kBig = std::int64_t{1} << 60;
  const Longs from = {kBig + 1, -kBig - 1, kBig + 128, kBig + 384, kBig - 1, INT64_MIN, 0, -7};
  EXPECT_EQ(converted<double>(kDouble, kInt64, from, Rounding::kUp),
            (std::vector<double>{0x1p60 + 256, -0x1p60, 0x1p60 + 256, 0x1p60 + 512, 0x1p60, -0x1p63,
                                 0, -7}));
  EXPECT_EQ(converted<double>(kDouble, kInt64, from, Rounding::kNearestEven),
            (std::vector<double>{0x1p60, -0x1p60, 0x1p60, 0x1p60 + 512, 0x1p60, -0x1p63, 0, -7}));
  EXPECT_EQ(converted<float>(kFloat, kInt64, Longs{kBig + 1, -kBig - 1, kBig - 1}, Rounding::kDown),
            (std::vector<float>{0x1p60F, -0x1.000002p60F, 0x1.FFFFFEp59F}));
  EXPECT_EQ(converted<std::int64_t>(kInt64, kFloat,
                                    std::vector<float>{-2.5F, 0x1p60F, 1e19F, -1e19F, NAN}),
            (Longs{-2, kBig, INT64_MAX, INT64_MIN, 0}));
}

TEST(ExecutorConvert, OverflowWrapsOrSaturates) {
  using enum isa::Type;
  using enum isa::Overflow;
  using Ints = std::vector<std::int32_t>;
  const std::vector<std::int64_t> longs = {(std::int64_t{1} << 60) + 5, INT64_MIN, -3};
  EXPECT_EQ(converted<std::int32_t>(kInt32, kInt64, longs), (Ints{INT32_MAX, INT32_MIN, -3}));
  EXPECT_EQ(converted<std::int32_t>(kInt32, kInt64, longs, {}, kWrap), (Ints{5, 0, -3}));
  const std::vector<float> floats = {257, -1, 1e30F, INFINITY, -INFINITY, NAN};
  EXPECT_EQ(converted<std::uint8_t>(kUint8, kFloat, floats, {}, kWrap),
            (std::vector<std::uint8_t>{1, 255, 0, 255, 0, 0}));
  EXPECT_EQ(converted<std::uint16_t>(kHalf, kFloat, floats, {}, kSaturate),
            (std::vector<std::uint16_t>{0x5C04, 0xBC00, 0x7BFF, 0x7BFF, 0xFBFF, 0}));
}

}  // namespace
}  // namespace twinpu::samples
