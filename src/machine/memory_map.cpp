#include "twinpu/machine/memory_map.h"

#include <span>

#include "twinpu/base/error.h"
#include "twinpu/machine/core.h"

namespace twinpu::machine {

MemoryMap::MemoryMap(const Launch& launch, LocalMemory& own, const LocalMemory& shared)
    : launch_(launch), own_(own), shared_(shared), slots_(launch.kernel.slot_count) {
  buffers_.reserve(launch.kernel.object_count + 8);
  add_variables(own);
  add_variables(shared);
  for (const isa::Object& object : std::span(launch.kernel.objects, launch.kernel.object_count)) {
    if (object.space != static_cast<std::uint64_t>(chip::Space::kGlobal)) continue;
    buffers_.push_back({.begin = isa::Pointer{object.contents}.at(),
                        .bytes = object.bytes,
                        .space = chip::Space::kGlobal,
                        .name = object.name,
                        .site = object.site->line != 0 ? object.site : nullptr});
  }
}

void MemoryMap::add_variables(const LocalMemory& memory) {
  for (const Layout::Variable& variable : memory.layout().variables) {
    Buffer& buffer = buffers_.emplace_back(variable.buffer);
    buffer.begin = memory.at(variable.offset);
    slots_[variable.object->slot] = buffer.begin;
  }
}

isa::Reservation MemoryMap::reserve(chip::Space space, std::uint64_t offset, std::uint64_t bytes,
                                    bool placed_by_user, const isa::Site* site) {
  const std::uint64_t room = own_.layout().areas[static_cast<std::size_t>(space)].pool_bytes;
  if (offset > room || bytes > room - offset) {
    const chip::Memory& memory = launch_.chip.memory(space);
    const std::string problem =
        fmt::format("needs {} bytes of {} at offset {}, but {} has {} for buffers", bytes,
                    memory.name, offset, launch_.chip.name, room);
    const std::uint64_t all =
        room +
        (placed_by_user ? memory.reserved - std::min(memory.reserved, launch_.grid.unreserved) : 0);
    if (offset > all || bytes > all - offset)
      throw report::Stop({isa::Kind::kCapacity, site, problem});
    // Only a warning, since the vendor's own samples place tensors there.
    Core::current()->report(
        {isa::Kind::kReservedMemory, site,
         problem + ": the rest is reserved, and some builtins overwrite it on a card"});
  }
  const auto [entry, is_new] = reservations_.try_emplace({space, offset, bytes}, buffers_.size());
  if (is_new) {
    buffers_.push_back({.begin = own_.pool(space, offset + bytes) + offset,
                        .bytes = bytes,
                        .space = space,
                        .site = site});
    if (placed_by_user && space != chip::Space::kVector && offset < room)
      buffers_.back().slack = room - offset;
  }
  return {buffers_[entry->second].begin, entry->second};
}

void* MemoryMap::dynamic() {
  if (dynamic_ != nullptr) return dynamic_;
  const std::uint64_t bytes = launch_.grid.dynamic_bytes;
  dynamic_ = own_.pool(chip::Space::kVector, bytes);
  buffers_.push_back({.begin = dynamic_,
                      .bytes = bytes,
                      .space = chip::Space::kVector,
                      .margin = bytes == 0 ? 1U : 0U,  // or no address would lead to it
                      .name = "the launch's dynamic memory"});
  return dynamic_;
}

std::uint64_t MemoryMap::place_of(chip::Space space, const void* address) const {
  const std::uint64_t offset = static_cast<const char*>(address) - own_.at(0);
  for (const Layout::Variable& variable : own_.layout().variables) {
    if (offset - variable.offset < variable.buffer.bytes)
      return variable.place + (offset - variable.offset);
  }
  const Layout::Area& area = own_.layout().areas[static_cast<std::size_t>(space)];
  return area.pool_place + (offset - area.pool);
}

isa::Reservation MemoryMap::at_place(chip::Space space, std::uint64_t place, std::uint64_t bytes,
                                     const isa::Site* site) {
  for (const Layout::Variable& variable : own_.layout().variables) {
    if (variable.buffer.space == space && place - variable.place < variable.buffer.bytes)
      return {own_.at(variable.offset + (place - variable.place)), isa::kBufferAtAddress};
  }
  const Layout::Area& area = own_.layout().areas[static_cast<std::size_t>(space)];
  const std::uint64_t offset = std::max(place, area.pool_place) - area.pool_place;
  const std::uint64_t room = offset < area.pool_bytes ? area.pool_bytes - offset : 1;
  return reserve(space, offset, std::min(bytes, room), true, site);
}

isa::Reservation MemoryMap::in_cluster(const void* address, std::uint32_t cluster,
                                       const LocalMemory& memory) {
  const isa::Pointer pointer{address};
  const Buffer* const own = find({pointer});
  if (own == nullptr || own->space != chip::Space::kShared || &memory == &shared_)
    return {pointer.at(), isa::kBufferAtAddress};
  Buffer other = *own;
  other.begin = memory.at(own->begin - shared_.at(0));
  other.cluster = cluster;
  return counterpart(other, pointer.at() - own->begin);
}

isa::Reservation MemoryMap::in_core(const void* address, std::uint64_t bytes, std::uint32_t core,
                                    LocalMemory& memory) {
  const isa::Pointer pointer{address};
  const Buffer* const own = find({pointer});
  if (own == nullptr || own->space == chip::Space::kGlobal || &memory == &own_)
    return {pointer.at(), isa::kBufferAtAddress};
  Buffer other = *own;
  other.begin = memory.at(own->begin - own_.at(0));
  other.core = core;
  const std::int64_t offset = pointer.at() - own->begin;
  if (own->margin == 0) {
    const Layout::Area& area = own_.layout().areas[static_cast<std::size_t>(own->space)];
    memory.pool(own->space,
                other.begin - memory.at(area.pool) + std::min(offset + bytes, other.bytes));
  }
  return counterpart(other, offset);
}

isa::Reservation MemoryMap::counterpart(const Buffer& other, std::int64_t offset) {
  const auto is_same = [&](const Buffer& buffer) {
    return buffer.begin == other.begin && buffer.bytes == other.bytes;
  };
  const auto index =
      static_cast<isa::BufferId>(std::ranges::find_if(buffers_, is_same) - buffers_.begin());
  if (index == buffers_.size()) buffers_.push_back(other);
  return {other.begin + offset, index};
}

const Buffer* MemoryMap::find(const isa::Region& region) {
  const isa::Pointer& start = region.start;
  if (start.buffer < buffers_.size()) return &buffers_[start.buffer];
  if (start.buffer == isa::kWholeMemory) {
    whole_ = whole(start.space);
    if (whole_.is_near(start.address)) return &whole_;
  }

  // Buffers with margins never overlap, so a remembered one is as good as a search.
  const auto address = reinterpret_cast<std::uintptr_t>(start.address);
  std::uint32_t& index = recent_[(address >> 17) * 0x9E3779B97F4A7C15 >> 58];
  if (index < buffers_.size() && buffers_[index].margin != 0 &&
      buffers_[index].is_near(start.address)) {
    return &buffers_[index];
  }
  const Buffer* found = search(region);
  if (found != nullptr) index = found - buffers_.data();
  return found;
}

bool MemoryMap::is_free_after(const Buffer& buffer, const char* end) const {
  // On a card, what follows a variable is the compiler's choice.
  if (buffer.margin != 0 || !whole(buffer.space).is_near(end - 1)) return false;
  return std::ranges::none_of(buffers_, [&](const Buffer& other) {
    return other.begin < end && other.begin + other.bytes > buffer.begin + buffer.bytes;
  });
}

Buffer MemoryMap::whole(chip::Space space) const {
  const Layout::Area& area = own_.layout().areas[static_cast<std::size_t>(space)];
  return {own_.at(area.begin), area.end - area.begin, space};
}

const Buffer* MemoryMap::search(const isa::Region& region) {
  const void* address = region.start.address;
  const Buffer* found = nullptr;
  for (const Buffer& buffer : buffers_) {
    // Reservations may overlap: take the one that reaches furthest.
    if (!buffer.is_near(address)) continue;
    if (found == nullptr || buffer.begin + buffer.bytes > found->begin + found->bytes)
      found = &buffer;
  }
  if (found != nullptr) return found;
  const std::optional<Buffer> allocation = launch_.memory.near(address);
  return allocation ? &buffers_.emplace_back(*allocation) : nullptr;
}

}  // namespace twinpu::machine
