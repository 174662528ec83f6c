// The calls of isa/host_calls.h: what the user's own host code does to memory.

#include <malloc.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "twinpu/base/settings.h"
#include "twinpu/isa/host_calls.h"
#include "twinpu/runtime/allocation.h"
#include "twinpu/runtime/timeline.h"

namespace twinpu::runtime {
namespace {

using isa::HostAccess;

bool is_watched(const void* address) {
  return check::address_of(address) - __atomic_load_n(&twinpu_host_watch.begin, __ATOMIC_RELAXED) <
         __atomic_load_n(&twinpu_host_watch.bytes, __ATOMIC_RELAXED);
}

// The blocks that this thread has lately found clear of queued copies, so that it needs no lock.
class ClearBlocks {
 public:
  bool is_clear(const void* start, std::uint64_t bytes, bool writes) {
    Timeline& timeline = Timeline::instance();
    if (const std::uint64_t now = timeline.generation(); now != generation_) {
      generation_ = now;
      blocks_ = {};
      // It may change again before a block would pay off.
      return !timeline.is_queued(use_of(start, bytes, writes));
    }
    Blocks& blocks = blocks_[writes ? 1 : 0];
    const auto holds = [&](const isa::AddressRange& block) { return block.holds(start, bytes); };
    if (std::ranges::any_of(blocks, holds)) return true;
    if (timeline.is_queued(use_of(start, bytes, writes))) return false;

    for (const std::uint64_t size : {64 * kMiB, kMiB, 16 * kKiB, kKiB / 4}) {
      const std::uintptr_t begin = check::address_of(start) / size * size;
      if (timeline.is_queued({.span = {begin, size}, .writes = writes})) continue;
      blocks[next_++ % blocks.size()] = {begin, begin + size};
      break;
    }
    return true;
  }

 private:
  using Blocks = std::array<isa::AddressRange, 8>;

  std::uint64_t generation_ = 0;
  std::array<Blocks, 2> blocks_{};
  unsigned next_ = 0;
};

// On the heap, since a library that is loaded late has little thread-local room. Destructors that
// run after the owner's make it again.
ClearBlocks& clear_blocks() {
  __attribute__((tls_model("initial-exec"))) thread_local ClearBlocks* blocks = nullptr;
  struct Owner {
    ~Owner() { delete std::exchange(blocks, nullptr); }
  };
  if (blocks == nullptr) {
    thread_local const Owner owner;
    blocks = new ClearBlocks;
  }
  return *blocks;
}

// Whether a loop is coming to the same mistake again.
bool is_repeat(const isa::Site* site) {
  thread_local std::array<std::uintptr_t, 8> latest{};
  thread_local unsigned count = 0;
  const std::uintptr_t key = check::address_of(site) + 1;  // null is a site too
  if (std::ranges::count(latest, key) > 0) return true;
  latest[count++ % latest.size()] = key;
  return false;
}

Call call_at(const isa::Site* site) {
  if (site == nullptr && twinpu_host_site != nullptr && *twinpu_host_site->callee == '\0')
    site = twinpu_host_site;
  return {site != nullptr && *site->callee != '\0' ? site->callee : "host code", site};
}

void refuse_device_memory(const Call& call, const void* address, std::uint64_t bytes,
                          HostAccess access) {
  const std::optional<Allocation> allocation = find_allocation(address);
  const bool frees = access == HostAccess::kFree;
  const bool would_crash = frees || !allocation || allocation->freed;
  if (is_repeat(call.site) && !would_crash) return;
  report::Finding finding{
      frees ? isa::Kind::kInvalidFree : isa::Kind::kHostAccess, call.site,
      fmt::format(
          "{} {} {}", call.name,
          frees                          ? "frees"
          : access == HostAccess::kWrite ? "writes"
                                         : "reads",
          describe_bytes(allocation, address, frees && allocation ? allocation->bytes : bytes))};
  finding.fix = frees ? "free it with the call that matches its allocation"
                      : "the host cannot reach device memory: use a host buffer, and copy it";
  finding.stops = would_crash;
  if (allocation) allocation->add_notes(finding);
  report::publish(finding);
  if (would_crash) std::exit(1);
}

}  // namespace

extern "C" {

void twinpu_host_access(const isa::Site* site, const void* address, uint64_t bytes,
                        HostAccess access) {
  const bool frees = access == HostAccess::kFree;
  if (!is_watched(address) || address == nullptr || bytes == 0) return;
  if (is_on_device(address)) return refuse_device_memory(call_at(site), address, bytes, access);

  if (frees && bytes == isa::kUnknownBytes) bytes = malloc_usable_size(const_cast<void*>(address));
  bytes = std::min<uint64_t>(bytes, INTPTR_MAX);
  const bool writes = access != HostAccess::kRead && access != HostAccess::kPoll;
  if (clear_blocks().is_clear(address, bytes, writes)) return;
  Use use = use_of(address, bytes, writes);
  use.atomic = access == HostAccess::kPoll;
  const Work::Deed deed = frees                               ? Work::Deed::kFree
                          : access == HostAccess::kEndOfScope ? Work::Deed::kEndOfScope
                                                              : Work::Deed::kAccess;
  Timeline::instance().host_code_uses({call_at(site), deed}, use);
}

bool twinpu_host_loop(const void* base, const void* first, uint64_t bytes, bool writes) {
  return is_on_device(base) ||
         !clear_blocks().is_clear(first, std::min<uint64_t>(bytes, INTPTR_MAX), writes);
}

void twinpu_host_variable(const isa::Site* site, const char* name) {
  if (!settings().check || is_repeat(site)) return;
  report::publish(
      {.kind = isa::Kind::kHostAccess,
       .site = site,
       .message = fmt::format("{} uses the device variable '{}', but reaches only a copy that no "
                              "kernel sees",
                              call_at(site).name, name),
       .fix = "pass the value as an argument of a kernel, or through allocated device memory"});
}
}

}  // namespace twinpu::runtime
