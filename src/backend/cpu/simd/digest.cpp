#include <algorithm>
#include <cstring>

#include "simd.h"
#include "target.h"

namespace twinpu::backend::simd {
namespace {

constexpr std::uintptr_t kWord = sizeof(std::uint32_t);

std::uint64_t weighed(std::uint32_t word, std::uintptr_t address) {
  return std::uint64_t{word} * ((static_cast<std::uint32_t>(address) * 0x9E3779B1U) | 1U);
}

// Of bytes within one aligned word, as if its others were 0.
std::uint64_t digest_part(std::uintptr_t begin, std::uintptr_t end) {
  if (begin == end) return 0;
  std::uint32_t word = 0;
  std::memcpy(reinterpret_cast<char*>(&word) + (begin % kWord),
              reinterpret_cast<const char*>(begin), end - begin);
  return weighed(word, begin / kWord * kWord);
}

}  // namespace

// The sum of the aligned words, each times a weight that its address gives.
std::uint64_t digest(const char* start, std::size_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  const std::uintptr_t end = begin + bytes;
  const std::uintptr_t first = std::min((begin + kWord - 1) / kWord * kWord, end);
  const std::uintptr_t last = std::max(end / kWord * kWord, first);
  std::uint64_t sum = digest_part(begin, first) + digest_part(last, end);
  const auto* words = reinterpret_cast<const std::uint32_t*>(first);
  for (std::size_t i = 0; i < (last - first) / kWord; ++i)
    sum += weighed(words[i], first + (i * kWord));
  return sum;
}

}  // namespace twinpu::backend::simd
