// Sorting and merging of records.

#include <algorithm>
#include <array>

#include "fold_lanes.h"

namespace twinpu::backend::simd {
namespace {

// Integers in the order of the scores, with both zeros alike and NaN above all.
template <class T, class V>
TWINPU_INLINE auto keys_of(V scores) {
  const auto values = isa::widen<T>(scores) + 0.0F;
  const auto bits = isa::cast_lanes<std::int32_t>(isa::to_bits(values));
  return isa::select(isa::is_nan(values), isa::splat<decltype(+bits)>(INT32_MAX),
                     bits ^ ((bits >> 31) & INT32_MAX));
}

// A record's place is the number of those that come before it, which is counted for all at once.
template <class T>
void sort_group(char* to, const char* scores, const char* numbers) {
  constexpr int kLength = isa::Sort::kLength;
  using Ints = isa::Vec<std::int32_t, kLength>;
  const auto values = isa::load<isa::Vec<T, kLength>>(scores);
  const Ints keys = keys_of<T>(values);
  const auto each_key = isa::load<std::array<std::int32_t, kLength>>(&keys);
  Ints places{};
  for (int other = 0; other < kLength; ++other)
    places -= isa::select(isa::iota<Ints>() > other, Ints(each_key[other] >= keys),
                          Ints(each_key[other] > keys));

  const auto high =
      isa::cast_lanes<std::uint64_t>(isa::load<isa::Vec<std::uint32_t, kLength>>(numbers));
  const auto records = (high << 32) | isa::cast_lanes<std::uint64_t>(isa::to_bits(values));
#pragma unroll
  for (int i = 0; i < kLength; ++i)
    isa::store<std::uint64_t>(to + (places[i] * sizeof records[0]), records[i]);
}

template <class T>
void merge_lists(const isa::Merge& merge) {
  constexpr int kLists = isa::Merge::kLists;
  std::array<std::uint32_t, kLists> taken{};
  // With the list's number in its low bits, the largest of the heads says which list is next.
  const auto head = [&](int list) -> std::int64_t {
    if (taken[list] == merge.lengths[list]) return INT64_MIN;
    const char* const record =
        merge.from[list].at() + (std::uint64_t{taken[list]} * isa::kRecordBytes);
    return (std::int64_t{keys_of<T>(isa::load<isa::Vec<T, 1>>(record))[0]} * kLists) +
           (kLists - 1 - list);
  };
  std::array<std::int64_t, kLists> heads = {head(0), head(1), head(2), head(3)};
  for (std::uint64_t done = 0; done < merge.total(); ++done) {
    const auto list =
        static_cast<int>(~std::max({heads[0], heads[1], heads[2], heads[3]}) & (kLists - 1));
    if (merge.to.space != isa::Space::kRegister) {
      std::memcpy(merge.to.at() + (done * isa::kRecordBytes),
                  merge.from[list].at() + (std::uint64_t{taken[list]} * isa::kRecordBytes),
                  isa::kRecordBytes);
    }
    if (++taken[list] == merge.lengths[list] && merge.taken != nullptr) break;
    heads[list] = head(list);
  }
  if (merge.taken != nullptr) std::ranges::copy(taken, merge.taken);
}

}  // namespace

void run(const isa::Sort& sort) {
  folds::dispatch<isa::Half, float>(sort.type, [&]<class T> {
    for (std::uint64_t first = 0; first < sort.groups * isa::Sort::kLength;
         first += isa::Sort::kLength) {
      sort_group<T>(sort.to.at() + (first * isa::kRecordBytes),
                    sort.scores.at() + (first * sizeof(T)),
                    sort.numbers.at() + (first * sizeof(std::uint32_t)));
    }
  });
}

void run(const isa::Merge& merge) {
  folds::dispatch<isa::Half, float>(merge.type, [&]<class T> { merge_lists<T>(merge); });
}

}  // namespace twinpu::backend::simd
