#pragma once

// The ways in which casts round.

#include "twinpu_ascend/core.h"

namespace AscendC {

enum class RoundMode : int8_t {
  UNKNOWN = -1,
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID
};

}  // namespace AscendC

namespace twinpu::ascend {

// A bit for each RoundMode.
using RoundModes = uint8_t;
constexpr RoundModes kNone = 0b0000'0001;
constexpr RoundModes kRint = 0b0000'0010;
constexpr RoundModes kDirected = 0b0011'1110;
constexpr RoundModes kOdd = 0b0100'0000;
constexpr RoundModes kRoundOrHybrid = 0b1001'0000;

constexpr bool has_mode(RoundModes modes, AscendC::RoundMode mode) {
  const auto bit = static_cast<uint8_t>(mode);
  return bit < 8 && ((modes >> bit) & 1) != 0;
}

constexpr Rounding rounding_of(AscendC::RoundMode mode) {
  constexpr Rounding kByMode[] = {
      Rounding::kNearestEven, Rounding::kNearestEven, Rounding::kDown, Rounding::kUp,
      Rounding::kNearestAway, Rounding::kTowardZero,  Rounding::kOdd,  Rounding::kByLowBits};
  return kByMode[static_cast<uint8_t>(mode) % 8];
}

}  // namespace twinpu::ascend
