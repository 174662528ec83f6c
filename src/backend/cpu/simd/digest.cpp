#include "twinpu/isa/digest.h"

#include "simd.h"
#include "target.h"

namespace twinpu::backend::simd {

// Weights rise evenly, so a sum of running sums stands in for the products, as in Fletcher's.
std::uint64_t digest(const char* start, std::size_t bytes, std::uintptr_t address) {
  using Words = isa::Vec<std::uint64_t, sizeof(Floats) / 8>;
  std::size_t done = std::min(-address % 8, bytes);
  const std::uint64_t head = isa::digest_by_words(start, done, address);
  Words once{};
  Words running{};
  for (; done + sizeof(Words) <= bytes; done += sizeof(Words)) {
    once += isa::load<Words>(start + done);
    running += once;
  }
  const Words weights_at_end =
      (isa::iota<Words>() * (8 * isa::kDigestSpread)) + isa::digest_weight(address + done);
  return head +
         __builtin_reduce_add((once * weights_at_end) -
                              (running * (sizeof(Words) * isa::kDigestSpread))) +
         isa::digest_by_words(start + done, bytes - done, address + done);
}

}  // namespace twinpu::backend::simd
