#include "twinpu/check/wording.h"

namespace twinpu::check {
namespace {

std::string name_of(const machine::Buffer& buffer) {
  return buffer.name != nullptr ? fmt::format("'{}'", buffer.name) : "a buffer";
}

}  // namespace

std::string describe(const machine::Buffer& buffer, const chip::Chip& chip) {
  return fmt::format("{} in {}", name_of(buffer), chip.memory(buffer.space).name);
}

std::string describe(Range bytes, const machine::Buffer& buffer, const chip::Chip& chip) {
  const std::int64_t offset = bytes.begin - address_of(buffer.begin);
  return fmt::format("bytes [{}, {}) of {} ({} bytes in {})", offset,
                     offset + static_cast<std::int64_t>(bytes.bytes()), name_of(buffer),
                     buffer.bytes * buffer.banks, chip.memory(buffer.space).name);
}

void note_buffer(report::Finding& finding, const machine::Buffer& buffer) {
  if (buffer.site == nullptr) return;
  finding.notes.push_back(
      {buffer.site,
       fmt::format("{} is {} here", buffer.name != nullptr ? name_of(buffer) : "the buffer",
                   *buffer.site->callee != '\0' ? "allocated" : "declared")});
}

std::string add_between(std::string_view what, const isa::Site& earlier, const isa::Site& later) {
  if (std::string_view(earlier.file) != later.file) {
    return fmt::format("add {} between {}:{} and {}:{}", what, earlier.file, earlier.line,
                       later.file, later.line);
  }
  if (earlier.line < later.line)
    return fmt::format("add {} between lines {} and {}", what, earlier.line, later.line);
  return fmt::format("add {} after line {}, before line {} next runs", what, earlier.line,
                     later.line);
}

}  // namespace twinpu::check
