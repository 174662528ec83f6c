#include <algorithm>

#include "simd.h"
#include "target.h"

namespace twinpu::backend::simd {
namespace {

using Word = std::uint64_t;
using Words = isa::Vec<Word, sizeof(Floats) / sizeof(Word)>;

constexpr Word kSpread = 0x9E3779B97F4A7C15;

Word weight_of(std::uintptr_t address) { return (address * kSpread) + 1; }

// Of bytes within one aligned word, as if its others were 0.
Word digest_part(const char* start, std::size_t bytes, std::uintptr_t address) {
  Word word = bytes >= 4 ? isa::load<std::uint32_t>(start) : 0;
  for (std::size_t i = bytes & 4; i < bytes; ++i)
    word |= Word{static_cast<std::uint8_t>(start[i])} << (8 * i);
  return (word << (8 * (address % sizeof(Word)))) * weight_of(address - (address % sizeof(Word)));
}

}  // namespace

// The sum of the aligned words, each times a weight that its address gives.
std::uint64_t digest(const char* start, std::size_t bytes, std::uintptr_t address) {
  std::size_t done = std::min(-address % sizeof(Word), bytes);
  Word sum = digest_part(start, done, address);

  if (bytes - done >= 4 * sizeof(Words)) {
    // Weights rise evenly, so a sum of running sums stands in for the products, as in Fletcher's.
    Words once{};
    Words running{};
    for (; done + sizeof(Words) <= bytes; done += sizeof(Words)) {
      once += isa::load<Words>(start + done);
      running += once;
    }
    const Words weights_at_end =
        (isa::iota<Words>() * (sizeof(Word) * kSpread)) + weight_of(address + done);
    sum += __builtin_reduce_add((once * weights_at_end) - (running * (sizeof(Words) * kSpread)));
  }
  for (; done + sizeof(Word) <= bytes; done += sizeof(Word))
    sum += isa::load<Word>(start + done) * weight_of(address + done);
  return sum + digest_part(start + done, bytes - done, address + done);
}

}  // namespace twinpu::backend::simd
