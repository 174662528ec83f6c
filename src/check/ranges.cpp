#include "twinpu/check/ranges.h"

#include "twinpu/machine/core.h"

namespace twinpu::check {
namespace {

constexpr isa::Kind kKind = isa::Kind::kApproximateRange;

float value_at(const char* element, isa::Type type) {
  switch (type) {
    case isa::Type::kHalf:
      return isa::load<isa::Half>(element);
    case isa::Type::kBfloat16:
      return isa::load<isa::Bfloat16>(element);
    default:
      return isa::load<float>(element);
  }
}

// A chip with no NaN turns what it computes from padding into its largest number.
bool is_saturated(const isa::Map& map, float value) {
  return map.finite &&
         value == (map.type == isa::Type::kHalf ? static_cast<float>(__FLT16_MAX__) : __FLT_MAX__);
}

}  // namespace

void check_range(const machine::Event& event) {
  const auto* map = event.instruction.as<isa::Map>();
  machine::Core& core = event.core;
  if (map == nullptr || !map->range.is_set() || core.recent.has(event.site, kKind, true)) return;
  const std::uint64_t width = isa::size_of(map->type);
  // The accesses start with those of the first source.
  const isa::Region& input = event.accesses.front().region;
  const std::uint64_t count = input.bytes / width;
  for (std::uint64_t run = 0; run < input.inner.count * input.outer.count; ++run) {
    const char* row = input.start.at((run / input.inner.count * input.outer.stride) +
                                     (run % input.inner.count * input.inner.stride));
    const std::uint64_t found =
        core.launch().executor.find_outside(map->range, map->type, row, count);
    if (found == count) continue;
    const float value = value_at(row + (found * width), map->type);
    if (is_saturated(*map, value)) continue;
    core.recent.add(event.site, kKind, true);
    return core.report(
        {kKind,
         event.site,
         fmt::format("is given {:g} in element {}, but its table holds only for [{:g}, {:g}]",
                     value, (run * count) + found, map->range.least, map->range.most),
         {},
         "clamp or scale the input first; twinpu computes the true value, and the card would not"});
  }
}

}  // namespace twinpu::check
