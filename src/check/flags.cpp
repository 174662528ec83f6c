#include "twinpu/check/flags.h"

#include <algorithm>

namespace twinpu::check {

void Flags::signal(machine::Core& core, const isa::Site* site, const isa::Signal& signal) {
  if (signal.most == 0) return;
  // Behind a pipe that is held up, the wait may have been issued and not yet have run.
  if (std::ranges::count(raised_, signal.flag, &Raise::flag) < signal.most || core.has_backlog())
    return raised_.push_back({signal.flag, site});
  core.report({isa::Kind::kFlagMisuse,
               site,
               signal.most == 1
                   ? "sets a flag that is still set, which can hang the card"
                   : fmt::format("sets a flag more than {} times with no wait", signal.most),
               {{std::ranges::find(raised_, signal.flag, &Raise::flag)->site, "it was set here"}},
               "wait for the flag before setting it again, or use another event ID"});
}

void Flags::wait(std::uint32_t flag) {
  const auto found = std::ranges::find(raised_, flag, &Raise::flag);
  if (found != raised_.end()) raised_.erase(found);
}

void Flags::finish(machine::Core& core) const {
  for (const Raise& raise : raised_) {
    core.report({isa::Kind::kFlagMisuse,
                 raise.site,
                 "sets a flag that nothing waits for, so it is still set when the kernel ends",
                 {},
                 "wait for it before the kernel ends, or do not set it"});
  }
}

}  // namespace twinpu::check
