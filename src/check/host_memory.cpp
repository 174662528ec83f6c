#include "twinpu/check/host_memory.h"

#include <map>
#include <mutex>
#include <shared_mutex>

#include "twinpu/check/unset_flow.h"
#include "twinpu/check/wording.h"

namespace twinpu::check {
namespace {

struct Allocation {
  machine::Buffer buffer;
  std::shared_ptr<Shadow> shadow;
};

struct Allocations {
  std::shared_mutex mutex;
  std::map<const void*, Allocation> by_start;
};

Allocations& allocations() {
  static auto* const instance = new Allocations;  // queues may outlive main
  return *instance;
}

// With no shadow if the bytes are not all in one allocation.
Allocation holding(const void* start, std::uint64_t bytes) {
  Allocations& all = allocations();
  const std::shared_lock lock(all.mutex);
  const auto after = all.by_start.upper_bound(start);
  if (after == all.by_start.begin()) return {};
  const Allocation& found = std::prev(after)->second;
  return address_of(start) + bytes <= range_of(found.buffer).end && bytes > 0 ? found
                                                                              : Allocation{};
}

void warn_of_unset(const chip::Chip& chip, const Allocation& source, Range bytes,
                   const isa::Site* site) {
  const Range unset = source.shadow->first_unset(bytes);
  // After a fault or a race, what is unset is a symptom, and depends on the schedule.
  if (unset.empty() || report::has_published_error()) return;
  const Origin* const origin = source.shadow->origin_at(unset.begin);
  report::Finding finding{
      isa::Kind::kUninitialized, site,
      fmt::format("{} gives the host {}, which {}", site != nullptr ? site->callee : "a copy",
                  describe(unset, source.buffer, chip),
                  origin != nullptr ? "come from uninitialised data" : "nothing has written")};
  if (origin != nullptr) finding.notes.push_back({origin->site, origin->text});
  note_buffer(finding, source.buffer);
  finding.fix =
      origin != nullptr
          ? "set that data before it is read, or keep what is computed from it out of the result"
          : "write every byte that the host copies back, or copy fewer";
  report::publish(finding);
}

}  // namespace

void on_allocate(const machine::Buffer& allocation) {
  auto shadow = std::make_shared<Shadow>(range_of(allocation));
  const std::unique_lock lock(allocations().mutex);
  allocations().by_start[allocation.begin] = {allocation, std::move(shadow)};
}

void on_release(const void* start) {
  const std::unique_lock lock(allocations().mutex);
  allocations().by_start.erase(start);
}

void on_copy(const chip::Chip& chip, void* to, const void* from, std::uint64_t bytes,
             const isa::Site* site) {
  const Allocation source = holding(from, bytes);
  const Allocation target = holding(to, bytes);
  const Range read{address_of(from), address_of(from) + bytes};
  if (!target.shadow) return source.shadow ? warn_of_unset(chip, source, read, site) : void();

  std::vector<Taint> taints;
  if (source.shadow) {
    for_each_unset(*source.shadow, read, [&](Range unset, const Origin* origin) {
      const std::uintptr_t begin = address_of(to) + (unset.begin - read.begin);
      taints.push_back({{begin, begin + unset.bytes()}, origin});
    });
  }
  target.shadow->set({address_of(to), bytes});
  for (const Taint& taint : taints) target.shadow->unset(taint.bytes, taint.origin);
}

void on_fill(void* to, std::uint64_t bytes) {
  if (const Allocation target = holding(to, bytes); target.shadow)
    target.shadow->set({address_of(to), bytes});
}

std::shared_ptr<Shadow> shadow_of_allocation(const void* start) { return holding(start, 1).shadow; }

}  // namespace twinpu::check
