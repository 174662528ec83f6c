#include "twinpu/check/bounds.h"

#include <fmt/format.h>

#include "twinpu/check/wording.h"

namespace twinpu::check {
namespace {

using isa::Kind;
using machine::Buffer;
using report::Finding;

// No process has memory below this.
constexpr std::uintptr_t kNullPage = 64 * kKiB;

// Of a region that lies within a banked buffer's span: a run that overflows its bank, if any.
std::optional<Extent> overflow_in_bank(const Buffer& buffer, const isa::Region& region) {
  for (std::uint64_t outer = 0; outer < region.outer.count; ++outer) {
    for (std::uint64_t inner = 0; inner < region.inner.count; ++inner) {
      const std::uint64_t offset = (region.start.at() - buffer.begin) +
                                   (outer * region.outer.stride) + (inner * region.inner.stride);
      const Extent run(buffer, buffer.begin + (offset % buffer.bank_stride), region.bytes);
      if (!run.fits(buffer.bytes)) return run;
    }
  }
  return std::nullopt;
}

Finding in_no_buffer(const isa::Access& access, const chip::Chip& chip, const isa::Site* site) {
  const isa::Pointer& start = access.region.start;
  const char* const does = verb(access.writes);
  if (address_of(start.address) < kNullPage)
    return {Kind::kOutOfBounds, site,
            fmt::format("{} byte {} of a null pointer", does, address_of(start.address))};
  const std::string_view memory = chip.memory(start.space).name;
  if (start.space != chip::Space::kGlobal)
    return {Kind::kOutOfBounds, site,
            fmt::format("{} an address that is in no {} buffer", does, memory)};
  return {Kind::kHostPointer,
          site,
          fmt::format(
              "{} an address that is in no {} buffer: is it a host pointer, or another device's?",
              does, memory),
          {},
          "allocate device memory, copy the data there, and give the kernel that pointer"};
}

std::optional<Finding> find_in_buffer(const isa::Access& access, const Buffer& buffer,
                                      const chip::Chip& chip, const isa::Site* site) {
  const isa::Region& region = access.region;
  const char* const does = verb(access.writes);
  if (buffer.freed) {
    Finding finding{Kind::kUseAfterFree,
                    site,
                    fmt::format("{} {}, which has been freed", does, describe(buffer, chip)),
                    {},
                    "free it only after the last kernel that uses it has ended"};
    if (buffer.freed_at != nullptr) finding.notes.push_back({buffer.freed_at, "it is freed here"});
    return finding;
  }
  if (buffer.space != region.start.space) {
    return Finding{Kind::kAddressSpace, site,
                   fmt::format("{} {}, but that operand must be in {}", does,
                               describe(buffer, chip), chip.memory(region.start.space).name)};
  }

  Extent extent(buffer, region.start.address, region.bytes);
  extent.repeat(region.inner);
  extent.repeat(region.outer);
  const bool outside = !extent.fits(buffer.span());
  if (buffer.banks > 1) {
    // Say what goes wrong within a bank if the region has a run in each.
    if (outside && region.inner.count <= buffer.banks &&
        region.inner.stride == static_cast<std::int64_t>(buffer.bank_stride)) {
      Extent in_bank(buffer, region.start.address, region.bytes);
      in_bank.repeat(region.outer);
      if (in_bank.begin < buffer.bank_stride) extent = in_bank;
    }
    if (const auto run = outside ? extent : overflow_in_bank(buffer, region)) {
      return Finding{
          Kind::kOutOfBounds, site,
          fmt::format(
              "{} bytes [{}, {}) of {}, which has {} bytes in each of {} banks, {} bytes apart",
              does, run->begin, run->end, describe(buffer, chip), buffer.bytes, buffer.banks,
              buffer.bank_stride)};
    }
  } else if (outside) {
    return Finding{Kind::kOutOfBounds, site,
                   fmt::format("{} bytes [{}, {}) of {}, which has {} bytes", does, extent.begin,
                               extent.end, describe(buffer, chip), buffer.bytes)};
  }

  if (is_aligned(region.start)) return std::nullopt;
  return Finding{Kind::kMisaligned,
                 site,
                 fmt::format("{} at byte {} of {}, but {} needs an address aligned to {} bytes",
                             does, region.start.at() - buffer.begin, describe(buffer, chip),
                             chip.name, region.start.alignment),
                 {},
                 fmt::format("make the offset a multiple of {} bytes", region.start.alignment)};
}

}  // namespace

std::optional<Finding> find_bad_access(const isa::Access& access, const Buffer* buffer,
                                       const machine::Core& core, const isa::Site* site) {
  const chip::Chip& chip = core.launch().chip;
  if (buffer == nullptr) return in_no_buffer(access, chip, site);
  std::optional<Finding> finding = find_in_buffer(access, *buffer, chip, site);
  if (finding) note_buffer(*finding, *buffer);
  return finding;
}

bool examine_bounds(const isa::Access& access, const Buffer* buffer, const machine::Core& core,
                    const isa::Site* site) {
  std::optional<Finding> finding = find_bad_access(access, buffer, core, site);
  if (finding && finding->kind == Kind::kOutOfBounds && buffer != nullptr && buffer->slack != 0) {
    // The vendor's own kernels give such tensors fewer fractals than they use.
    Buffer wider = *buffer;
    wider.bytes = buffer->slack;
    if (!find_bad_access(access, &wider, core, site)) {
      finding->only_warns = true;
      machine::Core::current()->report(std::move(*finding));
      return true;
    }
  }
  if (finding && !report::is_suppressed(*finding)) throw report::Stop(std::move(*finding));
  return !finding;
}

}  // namespace twinpu::check
