#include "twinpu/chip/chip.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "twinpu/base/arithmetic.h"
#include "twinpu/base/error.h"

namespace twinpu::chip {

std::uint64_t Memory::footprint(std::uint64_t object_bytes, std::uint64_t bank_count) const {
  const std::uint64_t spread = banks > 1 ? bank_count : 1;
  return round_up(ceil_div(object_bytes, spread), alignment) * spread;
}

const Memory& Chip::memory(Space space) const {
  const auto found = std::ranges::find(memories, space, &Memory::space);
  if (found == memories.end()) throw Error(Status::kInvalidValue, "{} has no such memory", name);
  return *found;
}

std::string_view Chip::pipe_name(Pipe pipe) const { return pipes[static_cast<std::size_t>(pipe)]; }

const Chip& find(std::string_view name, std::string_view language) {
  std::vector<std::string_view> choices;
  for (const Chip& chip : all()) {
    if (!language.empty() && chip.language != language) continue;
    if (chip.name == name) return chip;
    choices.push_back(chip.name);
  }
  throw Error(Status::kWrongChip, "unknown {}{}chip '{}'; twinpu has {}", language,
              language.empty() ? "" : " ", name, fmt::join(choices, ", "));
}

const Chip& find_product(std::string_view name, std::string_view language) {
  for (const Chip& chip : all()) {
    if (chip.language == language && name.starts_with(chip.product)) return chip;
  }
  throw Error(Status::kUnsupported, "the product '{}' is not supported by twinpu", name);
}

const Chip& newest(std::string_view language) {
  return *std::find_if(all().rbegin(), all().rend(),
                       [&](const Chip& chip) { return chip.language == language; });
}

}  // namespace twinpu::chip
