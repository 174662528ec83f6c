#include "twinpu/check/unset_flow.h"

#include <map>
#include <mutex>

#include "twinpu/check/flows/folding.h"
#include "twinpu/check/flows/grouping.h"
#include "twinpu/check/flows/lanewise.h"
#include "twinpu/check/flows/matrix.h"
#include "twinpu/check/flows/moving.h"
#include "twinpu/check/wording.h"

namespace twinpu::check {

const Origin* origin_for(const isa::Site* site, const char* problem, const machine::Buffer& buffer,
                         const chip::Chip& chip) {
  using Key = std::tuple<const isa::Site*, const char*, const char*, const isa::Site*>;
  const Key key{site, problem, buffer.name, buffer.site};
  // A kernel that computes on padding asks again and again.
  thread_local std::map<Key, const Origin*> known;
  const Origin*& origin = known[key];
  if (origin != nullptr) return origin;

  static std::mutex mutex;
  static auto* const all = new std::map<Key, Origin>;
  const std::string text = fmt::format("{} {}", site->callee,
                                       fmt::format(fmt::runtime(problem), describe(buffer, chip)));
  const std::lock_guard lock(mutex);
  return origin = &all->try_emplace(key, site, text).first->second;
}

void find_taints(const machine::Event& event,
                 const std::function<Source(const isa::Pointer&)>& source_of,
                 std::vector<Taint>& taints) {
  flows::Flow flow(event, source_of, taints);
  event.instruction.visit<isa::DataInstructions>(
      [&](const auto& descriptor) { flows::follow(descriptor, flow); });
}

}  // namespace twinpu::check
