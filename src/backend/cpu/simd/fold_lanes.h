#pragma once

// What the loops of the folding instructions share.

#include "folding.h"
#include "target.h"
#include "twinpu/base/error.h"

namespace twinpu::backend::simd::folds {

constexpr std::size_t kWidth = kLanes<float>;

// Calls visitor.template operator()<T>() for `type`, which must be one of Ts.
template <class... Ts, class Visitor>
void dispatch(isa::Type type, const Visitor& visitor) {
  if (!with_type<Ts...>(type, visitor))
    throw Error(Status::kUnsupported, "is not supported by twinpu for this type");
}

template <class Visitor>
void dispatch_floating(isa::Type type, const Visitor& visitor) {
  dispatch<isa::Half, isa::Bfloat16, float>(type, visitor);
}

// Elements [first, first + lanes) of a row, and zeros after them.
template <class T, class To = float, int kCount = kWidth>
TWINPU_INLINE isa::Vec<To, kCount> read(const char* row, std::size_t first, std::size_t lanes) {
  if constexpr (is_packed(isa::type_of<T>())) {
    const auto all = isa::cast_lanes<To>(isa::widen<T>(isa::unpack_int4(
        load_first<isa::Vec<std::uint8_t, kCount / 2>>(row + (first / 2), (lanes + 1) / 2))));
    if (lanes % 2 == 0) return all;
    return isa::select(isa::iota<isa::Vec<To, kCount>>() < static_cast<To>(lanes), all, {});
  } else {
    return isa::cast_lanes<To>(isa::widen<T>(
        load_first<isa::Vec<isa::Stored<T>, kCount>>(row + (first * sizeof(T)), lanes)));
  }
}

template <class T>
TWINPU_INLINE void write(char* to, Floats values, std::size_t lanes) {
  store_first(to, isa::narrow<T>(values), lanes);
}

template <int kParity>
struct EveryOther {
  static constexpr int at(int lane) { return (2 * lane) + kParity; }
};

template <int kParity, class V>
TWINPU_INLINE V every_other(V low, V high) {
  return isa::Lanes<isa::kLanesOf<V>>::template shuffle<EveryOther<kParity>>(low, high);
}

// Folds a row that is not empty. The result is in every lane.
Floats fold_row(isa::Fold fold, isa::Type type, const char* row, std::size_t count);

// Undoes the packing of Prune, for whole blocks.
void unpack(isa::Type type, char* to, const char* from, std::size_t blocks);

}  // namespace twinpu::backend::simd::folds
