#pragma once

// The phrases that findings share.

#include <string>

#include "twinpu/check/span.h"
#include "twinpu/chip/chip.h"
#include "twinpu/machine/buffer.h"
#include "twinpu/report/finding.h"

namespace twinpu::check {

inline Range range_of(const machine::Buffer& buffer) {
  return {address_of(buffer.begin), address_of(buffer.begin) + buffer.span()};
}

inline const char* verb(bool writes) { return writes ? "writes" : "reads"; }

// "'tile' in NRAM"
std::string describe(const machine::Buffer& buffer, const chip::Chip& chip);
// "bytes [0, 64) of 'tile' (256 bytes in NRAM)"
std::string describe(Range bytes, const machine::Buffer& buffer, const chip::Chip& chip);

// Adds the place where the buffer was made, if that is known.
void note_buffer(report::Finding& finding, const machine::Buffer& buffer);

// "add <what> between lines 40 and 41"
std::string add_between(std::string_view what, const isa::Site& earlier, const isa::Site& later);

}  // namespace twinpu::check
