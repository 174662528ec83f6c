#pragma once

// Which of an instruction's results come from unset bytes.

#include <functional>
#include <vector>

#include "twinpu/check/shadow.h"
#include "twinpu/isa/footprint.h"
#include "twinpu/machine/launch.h"

namespace twinpu::check {

struct Taint {
  Range bytes;
  const Origin* origin;
};

template <class Visitor>
void for_each_unset(const Shadow& shadow, Range range, const Visitor& visitor) {
  while (!range.empty()) {
    const Range unset = shadow.first_unset(range);
    if (unset.empty()) return;
    visitor(unset, shadow.origin_at(unset.begin));
    range.begin = unset.end;
  }
}

// The one origin for all that a place in the source does with a buffer. `problem` has a {} for it.
const Origin* origin_for(const isa::Site* site, const char* problem, const machine::Buffer& buffer,
                         const chip::Chip& chip);

constexpr const char* kReadsUnwritten = "reads a part of {} that nothing has written";

// An operand's memory.
struct Source {
  const Shadow* shadow;  // null if all is set
  const machine::Buffer* buffer;
};

// Appends the results that are unset. Call it before the instruction's writes are marked as set.
void find_taints(const machine::Event& event,
                 const std::function<Source(const isa::Pointer&)>& source_of,
                 std::vector<Taint>& taints);

}  // namespace twinpu::check
