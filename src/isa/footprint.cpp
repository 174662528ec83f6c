#include "twinpu/isa/footprint.h"

#include "twinpu/isa/footprints/folding.h"
#include "twinpu/isa/footprints/grouping.h"
#include "twinpu/isa/footprints/lanewise.h"
#include "twinpu/isa/footprints/matrix.h"
#include "twinpu/isa/footprints/moving.h"

namespace twinpu::isa {

void add_accesses(Instruction instruction, std::vector<Access>& accesses) {
  const footprints::Accesses into(accesses);
  // Tasks announce their own accesses, and the other control instructions only order.
  if (const auto* touch = instruction.as<Touch>()) return into.add(touch->region, touch->writes);
  instruction.visit<DataInstructions>(
      [&](const auto& descriptor) { footprints::list(descriptor, into); });
}

std::uint64_t work(Instruction instruction) {
  std::uint64_t amount = 0;
  instruction.visit<DataInstructions>(
      [&](const auto& descriptor) { amount = footprints::work_of(descriptor); });
  return amount;
}

}  // namespace twinpu::isa
