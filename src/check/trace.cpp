#include "twinpu/check/trace.h"

namespace twinpu::check {

std::uint64_t digest_of(const Span& span, machine::Executor& executor) {
  std::uint64_t sum = 0;
  for (std::uint64_t i = 0; i < span.count; ++i)
    sum += digest_of(reinterpret_cast<const void*>(span.run(i).begin), span.bytes,
                     span.run(i).begin, executor);
  return sum;
}

std::uint64_t Trace::digest_now(machine::Executor& executor) const {
  std::uint64_t sum = 0;
  for_each_run(kEverything, [&](Range run) {
    sum += digest_of(reinterpret_cast<const void*>(run.begin), run.bytes(), run.begin, executor);
  });
  return sum;
}

void Trace::learn_fate(machine::Executor& executor) {
  if (has_digest && fate == Fate::kUnknown)
    fate = digest_now(executor) == digest ? Fate::kIntact : Fate::kChanged;
}

bool overlap(const Trace& a, const Trace& b) {
  if (!a.scatter && !b.scatter) return first_common(a.span, b.span).has_value();
  if (!a.scatter) return overlap(b, a);
  bool found = false;
  a.for_each_run(kEverything,
                 [&](Range run) { b.for_each_run(run, [&](Range /*common*/) { found = true; }); });
  return found;
}

}  // namespace twinpu::check
