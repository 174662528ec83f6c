// Checks all that a nest of loops is about to do, at once.

#include "twinpu/check/probes.h"
#include "twinpu/check/wording.h"

namespace twinpu::check {
namespace {

// Rows at scattered places are like the lookups of a probe, and this many count as one list.
constexpr std::size_t kStrays = 256;

bool is_empty(const isa::Sweep& sweep) {
  return product(sweep.bytes, sweep.levels[0].count, sweep.levels[1].count, sweep.levels[2].count,
                 sweep.levels[3].count) == 0;
}

// Empty if the sweep is misaligned, or leaves the address space.
TWINPU_INLINE Range extent_of(const isa::Sweep& sweep) {
  Range extent{address_of(sweep.first)};
  bool is_wild = __builtin_add_overflow(extent.begin, sweep.bytes, &extent.end);
  std::uint64_t steps = extent.begin;
  for (const auto& [count, stride] : sweep.levels) {
    if (count == 1) continue;
    std::int64_t reach = 0;
    std::uintptr_t& side = stride < 0 ? extent.begin : extent.end;
    is_wild |= __builtin_mul_overflow(count - 1, stride, &reach) ||
               __builtin_add_overflow(side, reach, &side);
    steps |= stride;
  }
  return is_wild || (steps & (sweep.access->alignment - 1)) != 0 ? Range{} : extent;
}

template <class Visitor>
TWINPU_INLINE void for_each_span(const isa::Sweep& sweep, std::uint64_t bytes,
                                 const Visitor& visitor) {
  std::array<isa::Repeat, isa::Sweep::kLevels> levels;
  std::size_t count = 0;
  for (const isa::Repeat& level : sweep.levels) {
    if (level.count > 1 && static_cast<std::uint64_t>(level.stride) == bytes) {
      bytes *= level.count;
    } else if (level.count > 1 && level.stride != 0) {
      levels[count++] = level;
    }
  }
  const Span run{address_of(sweep.first), bytes};
  count == 0 ? visitor(run) : check::for_each_span(run, std::span(levels).first(count), visitor);
}

}  // namespace

bool Probes::sweep(std::span<const isa::Sweep> sweeps) {
  if (threads_.is_watching()) return false;
  const auto is_in_window = [&](const isa::Sweep& sweep) __attribute__((always_inline)) {
    const Window* const window = windows_[sweep.access->probe].get();
    return window != nullptr && window->range.holds(extent_of(sweep));
  };
  if (std::ranges::all_of(sweeps, [&](const isa::Sweep& sweep) {
        return is_empty(sweep) || is_in_window(sweep);
      })) {
    bool has_strays = false;
    for (const isa::Sweep& sweep : sweeps) has_strays |= !is_empty(sweep) && add_swept(sweep);
    is_sweeping_ = true;
    if (has_strays) gather_strays();
    return true;
  }

  is_sweeping_ = false;
  catch_up();
  for (const isa::Sweep& sweep : sweeps) {
    if (!is_empty(sweep) && !admit(sweep, extent_of(sweep))) return false;
  }
  for (const isa::Sweep& sweep : sweeps) {
    if (is_empty(sweep) || is_on_stack(*sweep.access, extent_of(sweep))) continue;
    const CoreChecker::Target target = checker_.target_for(*locate(sweep.base, sweep.first));
    for_each_span(sweep, used_bytes(*sweep.access, sweep.bytes), [&](const Span& span) {
      checker_.observe_inline(use_of(*sweep.access), span, target);
    });
  }
  is_sweeping_ = true;
  return true;
}

bool Probes::admit(const isa::Sweep& sweep, Range extent) {
  const isa::InlineAccess& access = *sweep.access;
  const machine::Buffer* buffer = nullptr;
  if (!is_on_stack(access, extent)) {
    buffer = locate(sweep.base, sweep.first);
    if (buffer == nullptr || buffer->banks > 1 || !range_of(*buffer).holds(extent) ||
        find_misuse(access, buffer, extent))
      return false;
    const Shadow* const shadow =
        has(access, isa::InlineAccess::kWrites) ? nullptr : checker_.target_for(*buffer).shadow;
    bool is_set = true;
    if (shadow != nullptr)
      for_each_span(sweep, sweep.bytes,
                    [&](const Span& span) { is_set = is_set && shadow->is_set(span); });
    if (!is_set) return false;
  }
  // Only for a short sweep is a window worth its cost.
  if (extent.bytes() <= 64 * kKiB) open(access, buffer, extent, sweep.bytes);
  return true;
}

bool Probes::add_swept(const isa::Sweep& sweep) {
  Window& window = *windows_[sweep.access->probe];
  if (window.is_quiet) return false;
  for_each_span(sweep, used_bytes(*sweep.access, sweep.bytes),
                [&](const Span& span) __attribute__((always_inline)) {
                  if (window.swept.bytes > 0 && window.swept.merge(span) != Span::Merge::kApart)
                    return;
                  flush_swept(window);
                  window.swept = span;
                  ++window.strays;
                });
  return window.strays >= kStrays;
}

void Probes::gather_strays() {
  catch_up();
  for (const std::size_t index : open_) {
    Window& window = *windows_[index];
    if (window.strays < kStrays) continue;
    window.strays = 0;
    if (!window.is_quiet) try_quiet(window);
  }
}

}  // namespace twinpu::check
