// Copies of many runs, which strides, a mask or an index list place.

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include <array>
#include <utility>
#include <vector>

#include "moving.h"
#include "picking.h"

namespace twinpu::backend::simd {
namespace {

using isa::PickedCopy;
using isa::Placing;
using Words = std::span<const std::uint64_t>;

// Sets an operand aside, since results would land on it before it is read.
void set_aside(isa::Pointer& operand, std::size_t bytes) {
  thread_local std::vector<char> copy;
  copy.assign(operand.at(), operand.at() + bytes);
  operand.address = copy.data();
}

#ifdef __AVX512F__
template <class T>
void compress(char* to, const char* from, std::size_t count, Words words) {
  for_each_vector<16>(count, [&](std::size_t first, std::size_t lanes) {
    const auto picked = static_cast<__mmask16>(bits_from(words, first));
    const auto all = isa::cast_lanes<std::uint32_t>(
        load_first<isa::Vec<T, 16>>(from + (first * sizeof(T)), lanes));
    const __m512i kept = _mm512_maskz_compress_epi32(picked, __builtin_bit_cast(__m512i, all));
    const int length = std::popcount(picked);
    const auto leading = static_cast<__mmask16>((1U << length) - 1);
    if constexpr (sizeof(T) == 4) {
      _mm512_mask_storeu_epi32(to, leading, kept);
    } else {
      _mm256_mask_storeu_epi16(to, leading, _mm512_cvtepi32_epi16(kept));
    }
    to += length * sizeof(T);
  });
}
#elifdef __AVX2__
// For each byte, the places of its set bits.
constexpr auto kPlaces = [] {
  std::array<std::array<std::uint8_t, 8>, 256> places{};
  for (unsigned byte = 0; byte < places.size(); ++byte) {
    for (unsigned left = byte, i = 0; left != 0; left &= left - 1)
      places[byte][i++] = std::countr_zero(left);
  }
  return places;
}();

template <class T>
void compress(char* to, const char* from, std::size_t count, Words words) {
  std::size_t left = 0;
  for (const std::uint64_t word : words) left += std::popcount(word);
  for_each_vector<8>(count, [&](std::size_t first, std::size_t lanes) {
    const auto picked = static_cast<std::uint8_t>(bits_from(words, first));
    const auto all = isa::cast_lanes<std::uint32_t>(
        load_first<isa::Vec<T, 8>>(from + (first * sizeof(T)), lanes));
    const auto places =
        isa::cast_lanes<std::uint32_t>(isa::load<isa::Vec<std::uint8_t, 8>>(&kPlaces[picked]));
    const auto kept = isa::cast_lanes<T>(__builtin_bit_cast(
        decltype(all), _mm256_permutevar8x32_epi32(__builtin_bit_cast(__m256i, all),
                                                   __builtin_bit_cast(__m256i, places))));
    const std::size_t length = std::popcount(picked);
    // The lanes that are not kept land where later results will.
    if (left >= 8) {
      isa::store(to, kept);
    } else if (length > 0) {
      store_first(to, kept, length);
    }
    to += length * sizeof(T);
    left -= length;
  });
}
#endif

void filter(const PickedCopy& copy, Words words) {
  char* to = copy.to.start.at();
  const char* const from = copy.from.start.at();
#ifdef __AVX2__
  if (copy.bytes == 4) return compress<std::uint32_t>(to, from, copy.picks.count, words);
  if (copy.bytes == 2) return compress<std::uint16_t>(to, from, copy.picks.count, words);
#endif
  with_mover(copy.bytes, [&, bytes = copy.bytes](auto move) {
    for_each_bit(words, [=](std::size_t i) mutable {
      move(to, from + (i * bytes));
      to += bytes;
    });
  });
}

// It also rewrites the bytes that stay, so no other core may be able to reach them.
void blend_bytes(char* to, const char* from, Words words) {
  using Bytes = Vector<std::uint8_t>;
  // A tail that is masked off may lie outside the buffers.
  while (!words.empty() && words.back() == 0) words = words.first(words.size() - 1);
  if (words.empty()) return;
  const std::size_t count = (64 * (words.size() - 1)) + std::bit_width(words.back());
  for_each_vector<sizeof(Bytes)>(count, [=](std::size_t first, std::size_t lanes) {
    const auto given = load_first<Bytes>(from + first, lanes);
    const auto held = load_first<Bytes>(to + first, lanes);
    store_first(to + first, lanes_of<Bytes>(bits_from(words, first)) != 0 ? given : held, lanes);
  });
}

// Most tables have so few entries in use that they fit a register.
template <class T>
bool look_up_in_register(const PickedCopy& copy) {
  using V = isa::Vec<T, sizeof(Floats) / sizeof(T)>;
  if (copy.bytes != sizeof(T) || copy.picks.index_bytes != sizeof(T)) return false;
  const isa::Survey used = survey(copy.picks);
  if (used.count < copy.picks.count || used.highest >= isa::kLanesOf<V>) return false;
  const auto table = load_first<V>(copy.from.start.at(), used.highest + 1);
  for_each_vector<isa::kLanesOf<V>>(
      used.count, [table, to = copy.to.start.at(), indices = copy.picks.indices.at()](
                      std::size_t first, std::size_t lanes) {
        const auto picks = load_first<V>(indices + (first * sizeof(T)), lanes);
        store_first(to + (first * sizeof(T)), __builtin_shufflevector(table, picks), lanes);
      });
  return true;
}

template <class Index, bool kScatters>
void copy_indexed(const PickedCopy& copy, Words words) {
  char* const to = copy.to.start.at();
  const char* const from = copy.from.start.at();
  const char* const indices = copy.picks.indices.at();
  const std::size_t to_stride = copy.to.stride;
  const std::size_t from_stride = copy.from.stride;
  const std::uint32_t last = copy.picks.limit - 1;
  with_mover(copy.bytes, [&](auto move) {
    for_each_bit(words, [=](std::size_t i) {
      const std::uint32_t index{isa::load<Index>(indices + (i * sizeof(Index)))};
      if (index <= last)
        move(to + ((kScatters ? index : i) * to_stride),
             from + ((kScatters ? i : index) * from_stride));
    });
  });
}

void copy_indexed(PickedCopy& copy) {
  isa::Picks& picks = copy.picks;
  const bool scatters = copy.to.placing == Placing::kIndexed;
  const isa::Pass pass{copy.to.start.address, picks.count * copy.to.stride, picks.indices.address,
                       picks.count * picks.index_bytes};
  if (scatters ? copy.to.start.space == picks.indices.space : pass.overtakes())
    set_aside(picks.indices, pass.from_bytes);
  const bool is_lookup =
      picks.limit != 0 && copy.from.stride == copy.bytes && copy.to.stride == copy.bytes;
  if (!scatters && is_lookup &&
      (look_up_in_register<std::uint32_t>(copy) || look_up_in_register<std::uint16_t>(copy)))
    return;
  const Words words = pack(picks.mask, picks.count);
  with_unsigned(picks.index_bytes, [&]<class Index> {
    scatters ? copy_indexed<Index, true>(copy, words) : copy_indexed<Index, false>(copy, words);
  });
}

void copy_masked(PickedCopy& copy) {
  const std::size_t count = copy.picks.count;
  const isa::Pass pass{copy.to.start.address, count * copy.to.stride, copy.from.start.address,
                       count * copy.from.stride};
  if (pass.overtakes()) set_aside(copy.from.start, pass.from_bytes);
  const Words words = pack(copy.picks.mask, count);
  char* const to = copy.to.start.at();
  const char* const from = copy.from.start.at();
  if (copy.to.placing == Placing::kPacked) return filter(copy, words);
  if (copy.to.stride == 1 && copy.from.stride == 1 && copy.to.start.space == isa::Space::kVector)
    return blend_bytes(to, from, words);
  for_each_bit(words, [&](std::size_t i) {
    std::memmove(to + (i * copy.to.stride), from + (i * copy.from.stride), copy.bytes);
  });
}

}  // namespace

void run(const isa::Copy& copy) {
  with_mover(copy.to.bytes, [=](auto move) {
    const auto [count, stride] = copy.to.inner;
    const std::int64_t from_stride = copy.from.inner.stride;
    isa::Cursor to(copy.to);
    isa::Cursor from(copy.from);
    if (count != copy.from.inner.count) {
      for (std::uint64_t runs = count * copy.to.outer.count; runs > 0; --runs)
        move(to.next(), from.next());
      return;
    }
    for (std::int64_t outer = 0; std::cmp_less(outer, copy.to.outer.count); ++outer) {
      char* const into = copy.to.start.at(outer * copy.to.outer.stride);
      const char* const out_of = copy.from.start.at(outer * copy.from.outer.stride);
      for (std::int64_t i = 0; std::cmp_less(i, count); ++i)
        move(into + (i * stride), out_of + (i * from_stride));
    }
  });
}

void run(const PickedCopy& copy) {
  PickedCopy own = copy;
  if (copy.count != nullptr) *copy.count = survey(copy.picks).count;
  copy.picks.has_indices() ? copy_indexed(own) : copy_masked(own);
}

}  // namespace twinpu::backend::simd
