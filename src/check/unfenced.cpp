// Finds a load that follows a store of its bytes in one vector function, with no fence between.
// Each store sets a bit for each of its bytes, and a load tests its first, since its other lanes
// are often masked away. Scalar loads and stores are not seen.

#include "twinpu/check/unfenced.h"

#include <algorithm>

#include "twinpu/check/wording.h"
#include "twinpu/machine/core.h"

namespace twinpu::check {

void clear(isa::Unfenced& stores) {
  using isa::Unfenced;
  if (stores.first > stores.last) return;
  const std::uintptr_t begin = stores.first % Unfenced::kBlocks;
  const std::uintptr_t last = begin + std::min(stores.last - stores.first, Unfenced::kBlocks);
  std::fill(stores.bits + begin,
            stores.bits + std::min(last, Unfenced::kBlocks) + Unfenced::kMostAtOnce, 0);
  if (last >= Unfenced::kBlocks)
    std::fill_n(stores.bits, last - Unfenced::kBlocks + Unfenced::kMostAtOnce, 0);
  stores.first = UINTPTR_MAX;
  stores.last = 0;
}

}  // namespace twinpu::check

extern "C" {

void twinpu_add_unfenced(const void* address, uint64_t bytes, uint16_t name) noexcept {
  using twinpu::isa::Unfenced;
  const twinpu::isa::CoreState& core = *twinpu_core();
  for (const char* at = static_cast<const char*>(address); bytes > 0;) {
    const uint64_t skipped = twinpu::check::address_of(at) % Unfenced::kBlock;
    const uint64_t count = std::min(bytes, Unfenced::kBlock - skipped);
    const twinpu::isa::Vec<uint32_t, 2> bits = {UINT32_MAX >> (32 - count) << skipped, 0};
    core.unfenced->add(at, bits, core.site, name);
    at += count;
    bytes -= count;
  }
}

void twinpu_load_unfenced(const void* address, uint16_t name, const char* fence) {
  using namespace twinpu;
  machine::Core& core = *machine::Core::current();
  const std::uintptr_t stored =
      core.unfenced->sites[isa::Unfenced::block_of(address) % isa::Unfenced::kBlocks];
  if (name != 0 && name == static_cast<uint16_t>(stored)) return;
  if (core.recent.has(core.site, isa::Kind::kPipeRace, false)) return;
  core.recent.add(core.site, isa::Kind::kPipeRace, false);
  const auto* const writer = reinterpret_cast<const isa::Site*>(stored >> 16);
  const machine::Buffer* const buffer = core.memory().find({{address}});
  if (buffer == nullptr) return;
  core.report(
      {isa::Kind::kPipeRace,
       core.site,
       fmt::format("reads {}, while {} may still be writing there in the same vector function",
                   check::describe(*buffer, core.launch().chip), writer->callee),
       {{writer, fmt::format("{} writes there", writer->callee)}},
       check::add_between(fence, *writer, *core.site)});
}

void twinpu_fence_stores() noexcept { twinpu::check::clear(*twinpu_core()->unfenced); }
}
