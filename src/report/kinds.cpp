#include "twinpu/report/kinds.h"

#include <algorithm>
#include <array>

namespace twinpu::report {
namespace {

constexpr auto kKinds = std::to_array<KindTraits>({
    {Kind::kOutOfBounds, "out-of-bounds", true},
    {Kind::kUseAfterFree, "use-after-free", true},
    {Kind::kInvalidFree, "invalid-free", true},
    {Kind::kHostPointer, "host-pointer", true},
    {Kind::kHostAccess, "host-access", true},
    {Kind::kCopyDirection, "copy-direction", true},
    {Kind::kMisaligned, "misaligned", true},
    {Kind::kAddressSpace, "address-space", true},
    {Kind::kOverlap, "overlap", true},
    {Kind::kCapacity, "capacity", true},
    {Kind::kInvalidArgument, "invalid-argument", true},
    {Kind::kLaunchShape, "launch-shape", true},
    {Kind::kPipeRace, "pipe-race", true},
    {Kind::kCoreRace, "core-race", true},
    {Kind::kHostRace, "host-race", true},
    {Kind::kDeadlock, "deadlock", true},
    {Kind::kDivergentBarrier, "divergent-barrier", true},
    {Kind::kFlagMisuse, "flag-misuse", true},
    {Kind::kQueueMisuse, "queue-misuse", true},
    {Kind::kAssertion, "assertion", true},
    {Kind::kCrash, "crash", true},
    {Kind::kTimeout, "timeout", true},
    {Kind::kUnsupported, "unsupported", true},
    {Kind::kIdenticalWrites, "identical-writes", false},
    {Kind::kUninitialized, "uninitialized", false},
    {Kind::kRoundedCopy, "rounded-copy", false},
    {Kind::kApproximateRange, "approximate-range", false},
    {Kind::kReservedMemory, "reserved-memory", false},
});

}  // namespace

std::span<const KindTraits> all_kinds() { return kKinds; }

const KindTraits& traits_of(Kind kind) {
  return *std::ranges::find(kKinds, kind, &KindTraits::kind);
}

}  // namespace twinpu::report
