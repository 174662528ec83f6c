#include "twinpu/runtime/allocation.h"

#include "twinpu/base/settings.h"
#include "twinpu/check/host_memory.h"
#include "twinpu/check/wording.h"
#include "twinpu/runtime/platform.h"
#include "twinpu/runtime/timeline.h"

namespace twinpu::runtime {
namespace {

using machine::AddressSpace;

machine::DeviceMemory& host_memory() {
  static auto* const memory = new machine::DeviceMemory(UINT64_MAX / 2, AddressSpace::of_host());
  return *memory;
}

// The host's pinned memory is worded as the global memory of a chip.
chip::Chip chip_of(const Allocation& allocation) {
  if (allocation.device != nullptr) return allocation.device->chip();
  static constexpr chip::Memory kHost{chip::Space::kGlobal, "host memory"};
  chip::Chip host = chip::all().front();
  host.memories = {&kHost, 1};
  return host;
}

std::string describe(const Allocation& allocation) {
  return check::describe(allocation, chip_of(allocation));
}

// Its addresses will be those of something else.
void forget(const machine::Buffer& buffer) {
  Timeline::instance().forget(check::range_of(buffer));
  check::on_release(buffer.begin);
}

void check_size(std::uint64_t bytes) {
  if (bytes == 0) throw Error(Status::kInvalidValue, "the size is 0");
}

[[noreturn]] void refuse_to_free(std::string message, const std::optional<Allocation>& allocation,
                                 std::string fix) {
  report::Finding finding{
      .kind = isa::Kind::kInvalidFree, .message = std::move(message), .fix = std::move(fix)};
  if (allocation) allocation->add_notes(finding);
  throw report::Stop(std::move(finding), Status::kInvalidValue);
}

Allocation allocation_to_free(const void* start, bool on_device) {
  if (start == nullptr) throw Error(Status::kInvalidValue, "the pointer is null");
  const std::optional<Allocation> allocation = find_allocation(start);
  // No finding, since destructors often run after the device's reset.
  if (!allocation && is_on_device(start) && on_device)
    throw Error(Status::kInvalidValue, "the memory is already freed, or its device was reset");
  if (!allocation || is_on_device(start) != on_device) {
    refuse_to_free("is given " + (allocation ? describe(*allocation)
                                             : "memory that this API did not allocate"),
                   allocation, "free it with the call that matches its allocation");
  }
  if (allocation->freed) {
    refuse_to_free(fmt::format("frees {} a second time", describe(*allocation)), allocation,
                   "free it only once");
  }
  if (allocation->begin != start) {
    refuse_to_free(
        fmt::format("is given a pointer to byte {} of {}",
                    static_cast<const char*>(start) - allocation->begin, describe(*allocation)),
        allocation, "pass the pointer that the allocation returned");
  }
  return *allocation;
}

void check_released(bool is_released) {
  if (!is_released)
    refuse_to_free("frees memory that another thread is freeing", {}, "free it only once");
}

}  // namespace

void Allocation::add_notes(report::Finding& finding) const {
  if (freed_at != nullptr) finding.notes.push_back({freed_at, "it is freed here"});
  check::note_buffer(finding, *this);
}

std::optional<Allocation> find_allocation(const void* address) {
  if (AddressSpace::of_host().holds(address)) {
    if (const auto buffer = host_memory().near(address)) return Allocation{*buffer};
  }
  if (!is_on_device(address)) return std::nullopt;
  for (const Platform* platform = Platform::newest(); platform != nullptr;
       platform = platform->older()) {
    for (const auto& device : platform->devices()) {
      if (const auto buffer = device->backend().allocation_near(address))
        return Allocation{*buffer, device.get()};
    }
  }
  return std::nullopt;
}

std::string describe_bytes(const std::optional<Allocation>& allocation, const void* start,
                           std::uint64_t bytes) {
  if (!allocation) {
    return fmt::format("{} bytes of {} memory", bytes, is_on_device(start) ? "device" : "host");
  }
  return check::describe(use_of(start, bytes, false).span.extent(), *allocation,
                         chip_of(*allocation));
}

void* allocate(Device& device, std::uint64_t bytes) {
  check_size(bytes);
  const Call& call = current_call();
  void* const start = device.backend().allocate(bytes, call.site, call.result_name());
  if (const auto buffer = device.backend().allocation_near(start); buffer && settings().check)
    check::on_allocate(*buffer);
  return start;
}

void* allocate_on_host(std::uint64_t bytes) {
  check_size(bytes);
  return host_memory().allocate(bytes, current_call().site, current_call().result_name());
}

void release(const Platform& platform, void* start, UnderKernel under_kernel) {
  const Allocation allocation = allocation_to_free(start, /*on_device=*/true);
  const Use all = use_of(start, allocation.bytes, true);
  Work work(current_call(), Work::Deed::kFree);
  work.spares_kernels = under_kernel == UnderKernel::kUnspecified;
  Timeline::instance().host_uses(std::move(work), {{all}});
  platform.drain(allocation.device);
  forget(allocation);
  check_released(allocation.device->backend().release(start, current_call().site));
}

void release_on_host(const Platform& platform, void* start) {
  const Allocation allocation = allocation_to_free(start, /*on_device=*/false);
  if (settings().check) {
    Timeline::instance().host_code_uses({current_call(), Work::Deed::kFree},
                                        use_of(start, allocation.bytes, true));
  } else {
    platform.drain(nullptr);  // nothing knows which copies use it
  }
  check_released(host_memory().release(start, current_call().site));
}

void release_all(Device& device) { device.backend().release_all(forget); }

}  // namespace twinpu::runtime
