#include "twinpu/machine/local_memory.h"

#include <cstring>

namespace twinpu::machine {

LocalMemory::LocalMemory(const Layout& layout) : layout_(layout) {
  if (layout.bytes == 0) return;
  mapping_ = Mapping::borrow(layout.bytes);
  for (const auto& [object, offset, buffer, place] : layout.variables) {
    for (std::uint64_t bank = 0; bank < buffer.banks; ++bank) {
      fill_fresh(at(offset + (bank * buffer.bank_stride)), buffer.bytes);
    }
    if (object->contents != nullptr) std::memcpy(at(offset), object->contents, object->bytes);
  }
}

char* LocalMemory::pool(chip::Space space, std::uint64_t used) {
  const auto index = static_cast<std::size_t>(space);
  char* const start = at(layout_.areas[index].pool);
  if (std::uint64_t& before = pool_used_[index]; used > before) {
    fill_fresh(start + before, used - before);
    before = round_up(used, sizeof isa::kFreshPattern);
  }
  return start;
}

}  // namespace twinpu::machine
