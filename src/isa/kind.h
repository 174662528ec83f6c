#pragma once

#include <stdint.h>

namespace twinpu::isa {

// What a finding is about. report/kinds.cpp gives each its name and severity.
enum class Kind : uint8_t {
  kOutOfBounds,
  kUseAfterFree,
  kInvalidFree,
  kHostPointer,
  kHostAccess,
  kCopyDirection,
  kMisaligned,
  kAddressSpace,
  kOverlap,
  kCapacity,
  kInvalidArgument,
  kLaunchShape,
  kPipeRace,
  kCoreRace,
  kThreadRace,
  kHostRace,
  kStaleRead,
  kSharedLine,
  kDeadlock,
  kDivergentBarrier,
  kFlagMisuse,
  kQueueMisuse,
  kAssertion,
  kCrash,
  kTimeout,
  kUnsupported,
  kIdenticalWrites,
  kUninitialized,
  kRoundedCopy,
  kApproximateRange,
  kReservedMemory,
};

}  // namespace twinpu::isa
