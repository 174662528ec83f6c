#include "twinpu/machine/layout.h"

#include <span>

namespace twinpu::machine {
namespace {

// Margins are multiples of the page size. Without this, every buffer would compete for the same
// cache sets.
constexpr std::uint64_t kStagger = 1024 + 128;
constexpr std::uint64_t kMatrixAlignment = 1024;  // the most that any operand of a product needs

Buffer shape_of(const isa::Object& object, const chip::Memory& memory, std::uint64_t banks) {
  Buffer buffer{
      .bytes = object.bytes, .space = memory.space, .name = object.name, .site = object.site};
  if (memory.banks > 1) {
    buffer.banks = banks;
    buffer.bank_stride = memory.bytes / banks;
    buffer.bytes = memory.footprint(object.bytes, banks) / banks;
  }
  buffer.margin = margin_for(buffer.bytes);
  return buffer;
}

}  // namespace

Layout::Layout(const chip::Chip& chip, const isa::Kernel& kernel, Owner owner,
               std::uint64_t unreserved) {
  for (const chip::Memory& memory : chip.memories) {
    if (memory.space == chip::Space::kGlobal) continue;
    if ((memory.space == chip::Space::kShared) != (owner == Owner::kCluster)) continue;

    Area& area = areas[static_cast<std::size_t>(memory.space)];
    area.begin = bytes;
    const bool is_for_matrices = memory.pooled && memory.space != chip::Space::kVector;
    const std::size_t first = variables.size();
    std::uint64_t taken = 0;
    for (const isa::Object& object : std::span(kernel.objects, kernel.object_count)) {
      if (object.space != static_cast<std::uint64_t>(memory.space)) continue;
      const Buffer buffer = shape_of(object, memory, kernel.banks);
      const std::uint64_t offset = round_up(
          bytes + buffer.margin + kStagger,
          std::max<std::uint64_t>({object.alignment, is_for_matrices ? kMatrixAlignment : 128}));
      variables.push_back({&object, offset, buffer, taken});
      bytes = offset + buffer.span() + buffer.margin;
      taken += memory.footprint(object.bytes, kernel.banks);
    }
    if (is_for_matrices && variables.size() == first + 1) {
      Buffer& only = variables.back().buffer;
      only.slack = std::min(memory.bytes, only.bytes + only.margin);
    }
    if (memory.pooled) {
      area.pool = round_up(bytes, 4 * kKiB);
      const std::uint64_t usable = memory.bytes + std::min(unreserved, memory.reserved);
      area.pool_bytes = usable - std::min(taken, usable);
      area.pool_place = taken;
      // A register load may pass the last buffer.
      bytes = area.pool + area.pool_bytes + memory.reserved + (4 * kKiB);
    }
    area.end = bytes;
  }
}

}  // namespace twinpu::machine
