#include "twinpu/check/watches.h"

#include "twinpu/check/wording.h"

namespace twinpu::check {

void Watches::set(machine::Core& core, unsigned slot, const isa::Watch& watch) {
  const machine::LocalMemory& memory = core.memory().own();
  const std::uint64_t pool = memory.layout().areas.at(static_cast<std::size_t>(watch.space)).pool;
  slots_.at(slot) = {watch, {address_of(memory.at(pool)) + watch.offset, watch.bytes}, core.site};
  any_ = std::ranges::any_of(slots_, [](const Slot& each) { return each.watch.bytes > 0; });
}

void Watches::check(machine::Core& core, const Use& use, const Span& span,
                    const machine::Buffer& buffer) const {
  for (const auto& [watch, bytes, site] : slots_) {
    const chip::PipeSet forbidden = use.writes ? watch.no_writes : watch.no_reads;
    if (watch.bytes == 0 || buffer.space != watch.space || (forbidden & chip::only(use.pipe)) == 0)
      continue;
    const std::optional<Range> common = first_common(span, bytes);
    if (!common || core.recent.has(use.site, isa::Kind::kAssertion, false)) continue;
    core.recent.add(use.site, isa::Kind::kAssertion, false);
    core.report({isa::Kind::kAssertion,
                 use.site,
                 fmt::format("{} {}, which the kernel has forbidden", verb(use.writes),
                             describe(*common, buffer, core.launch().chip)),
                 {{site, "it is forbidden here"}}});
  }
}

}  // namespace twinpu::check
