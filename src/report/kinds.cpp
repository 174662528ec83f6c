#include "twinpu/report/kinds.h"

#include <algorithm>
#include <array>

namespace twinpu::report {
namespace {

constexpr auto kKinds = std::to_array<KindTraits>({
    {Kind::kOutOfBounds, "out-of-bounds", true,
     "An access leaves the buffer that its pointer belongs to."},
    {Kind::kUseAfterFree, "use-after-free", true, "Memory is used after it was freed."},
    {Kind::kInvalidFree, "invalid-free", true,
     "What is freed is not a live allocation of that kind."},
    {Kind::kHostPointer, "host-pointer", true,
     "Host memory is used where device memory is needed."},
    {Kind::kHostAccess, "host-access", true, "Host code loads from or stores to device memory."},
    {Kind::kCopyDirection, "copy-direction", true,
     "The direction of a host's copy contradicts its pointers."},
    {Kind::kMisaligned, "misaligned", true,
     "An address, length or stride is not a multiple of what the chip needs."},
    {Kind::kAddressSpace, "address-space", true,
     "An operand is in a memory that the operation cannot use."},
    {Kind::kOverlap, "overlap", true,
     "Operands overlap in a way that the operation does not allow."},
    {Kind::kCapacity, "capacity", true,
     "A kernel asks for more memory or buffers than the core has."},
    {Kind::kInvalidArgument, "invalid-argument", true,
     "An argument is outside its documented range."},
    {Kind::kLaunchShape, "launch-shape", true, "The chip cannot run a launch as it is written."},
    {Kind::kPipeRace, "pipe-race", true,
     "Two pipes of a core use the same bytes in no set order, and one writes."},
    {Kind::kCoreRace, "core-race", true,
     "Two cores use the same bytes in no set order, and one writes."},
    {Kind::kThreadRace, "thread-race", true,
     "Two threads of a block use the same bytes in no set order, and one writes."},
    {Kind::kHostRace, "host-race", true,
     "The host or another queue uses memory that queued work still needs."},
    {Kind::kStaleRead, "stale-read", true,
     "A read may get old bytes, because a scalar unit's cache is not flushed."},
    {Kind::kSharedLine, "shared-line", true,
     "The scalar units of two cores write to one cache line."},
    {Kind::kDeadlock, "deadlock", true,
     "Every core that has not ended waits for something that never comes."},
    {Kind::kDivergentBarrier, "divergent-barrier", true,
     "The cores or threads of a group do not reach the same barriers."},
    {Kind::kFlagMisuse, "flag-misuse", true, "A flag is set twice, or is never waited for."},
    {Kind::kQueueMisuse, "queue-misuse", true,
     "The steps of a queue of tensors come in the wrong order."},
    {Kind::kAssertion, "assertion", true, "A kernel's own assertion fails."},
    {Kind::kCrash, "crash", true, "A kernel's scalar code traps."},
    {Kind::kTimeout, "timeout", true, "A kernel does not end in time."},
    {Kind::kUnsupported, "unsupported", true, "twinpu lacks something that the card may have."},
    {Kind::kIdenticalWrites, "identical-writes", false,
     "Writes in no set order put the same values in the same bytes."},
    {Kind::kUninitialized, "uninitialized", false,
     "Data that nothing has set reaches the host, a branch or an address."},
    {Kind::kRoundedCopy, "rounded-copy", false, "The chip rounds the length of a copy down."},
    {Kind::kApproximateRange, "approximate-range", false,
     "An approximate function gets input outside its documented range."},
    {Kind::kReservedMemory, "reserved-memory", false,
     "A buffer lies in memory that the vendor reserves."},
});

}  // namespace

std::span<const KindTraits> all_kinds() { return kKinds; }

const KindTraits& traits_of(Kind kind) {
  return *std::ranges::find(kKinds, kind, &KindTraits::kind);
}

}  // namespace twinpu::report
