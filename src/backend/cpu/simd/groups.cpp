// Folds of groups of neighbours, and ramps.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "fold_lanes.h"
#include "twinpu/isa/walk.h"

namespace twinpu::backend::simd {
namespace {

using isa::Fold;
using isa::FoldGroups;
namespace op = isa::op;

struct FiniteSum : op::Takes<2, isa::kFloatTypes> {
  template <class Functions, class V>
  TWINPU_INLINE static V of(V a, V b) {
    return op::Finite::of<Functions>(a + b, isa::splat<V>(65504));
  }
};

template <class T>
T neutral_of(Fold fold) {
  if (fold == Fold::kPairwiseSum) return 0;
  if constexpr (__is_integral(T)) {
    return fold == Fold::kMax ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
  } else {
    return static_cast<T>(fold == Fold::kMax ? -INFINITY : INFINITY);
  }
}

// Folds pairs of neighbours. Both sides have room for whole vectors.
template <class Op, class T>
void halve(T* to, const T* from, std::size_t results) {
  for (std::size_t first = 0; first < results; first += kLanes<T>) {
    const auto low = isa::load<Vector<T>>(from + (2 * first));
    const auto high = isa::load<Vector<T>>(from + (2 * first) + kLanes<T>);
    isa::store(to + first, isa::apply<Op, T, Math>(folds::every_other<0>(low, high),
                                                   folds::every_other<1>(low, high)));
  }
}

// The elements of all steps lie end to end here, with the neutral value for those not active. Each
// level of the trees is then one pass over them all.
template <class T>
class Folder {
 public:
  template <class From>
  Folder(const FoldGroups& fold, isa::Identity<From> /*type*/)
      : fold_(fold),
        neutral_(neutral_of<T>(fold.fold)),
        lanes_(fold.group == 0 ? fold.lanes() : round_up(fold.lanes(), fold.group)),
        count_(lanes_ * fold.shape.outer) {
    thread_local std::vector<T> storage;
    const std::size_t room = count_ + (4 * kLanes<T>);
    if (storage.size() < 2 * room) storage.resize(2 * room);
    elements_ = storage.data();
    results_ = elements_ + room;
    if (fold.shape.masked || lanes_ != fold.lanes()) std::fill_n(elements_, count_, neutral_);
    isa::for_each_row(fold.shape, [&](const isa::Row& row) {
      const auto* const from = reinterpret_cast<const From*>(row.in(fold.from, fold.type));
      std::copy_n(from, row.count,
                  elements_ + (row.outer * lanes_) + (row.inner * fold.shape.count) + row.first);
    });
  }

  void run() {
    const std::size_t groups = fold_.group == 0 ? 1 : count_ / fold_.group;
    fold_to(results_, elements_, count_, groups);
    const isa::Shape written = fold_.results();
    isa::for_each_row(written, [&](const isa::Row& row) {
      const T* const result = results_ + (row.outer * written.count) + row.first;
      if (fold_.to.in_memory())
        std::memcpy(row.in(fold_.to, fold_.to_type), result, row.count * sizeof(T));
      if (!fold_.index.in_memory()) return;
      const std::uint64_t index =
          find(*result, row.outer * lanes_, fold_.group == 0 ? count_ : lanes_);
      std::memcpy(row.in(fold_.index, fold_.type), &index, fold_.index_bytes);
    });
    if (fold_.overall == nullptr) return;
    fold_to(results_, results_, groups, 1);
    *fold_.overall = {isa::immediate(*results_).value,
                      static_cast<std::uint32_t>(find(*results_, 0, count_))};
  }

 private:
  void fold_to(T* to, T* from, std::size_t count, std::size_t results) const {
    if (count == results) std::memmove(to, from, count * sizeof(T));
    for (; count > results; from = to) {
      from[count] = neutral_;
      count = ceil_div(count, 2);
      if (fold_.fold == Fold::kMax) {
        halve<op::Max>(to, from, count);
      } else if (fold_.fold == Fold::kMin) {
        halve<op::Min>(to, from, count);
      } else if (fold_.finite) {
        halve<isa::Choose<__is_same(T, isa::Half), FiniteSum, op::Add>>(to, from, count);
      } else {
        halve<op::Add>(to, from, count);
      }
    }
  }

  // Among the active ones of `count` elements from `first`, the first that is `value`.
  [[nodiscard]] std::uint64_t find(T value, std::size_t first, std::size_t count) const {
    const auto wanted = static_cast<isa::Computed<T>>(value);
    for (std::size_t index = 0; index < count; ++index) {
      const auto element = static_cast<isa::Computed<T>>(elements_[first + index]);
      if ((element == wanted || isa::is_nan(element)) && fold_.is_active(index % lanes_))
        return index;
    }
    return 0;
  }

  const FoldGroups& fold_;
  T neutral_;
  std::size_t lanes_;  // of a step
  std::size_t count_;
  T* elements_;
  T* results_;
};

}  // namespace

void run(const FoldGroups& fold) {
  using isa::Half;
  folds::dispatch<std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t,
                  std::uint64_t, Half, float>(fold.type, [&]<class T> {
    if constexpr (__is_integral(T) && sizeof(T) == 2) {
      if (fold.to_type != fold.type) return Folder<op::Doubled<T>>(fold, isa::Identity<T>{}).run();
    }
    Folder<T>(fold, isa::Identity<T>{}).run();
  });
}

void run(const isa::Ramp& ramp) {
  folds::dispatch<std::int8_t, std::int16_t, std::int32_t, std::int64_t, isa::Half, float>(
      ramp.type, [&]<class T> {
        using Lane = isa::Choose<__is_integral(T), isa::Unsigned<sizeof(T)>, float>;
        const auto start = static_cast<Lane>(isa::load<T>(&ramp.first));
        isa::for_each_row(ramp.shape, [&](const isa::Row& row) {
          const std::uint64_t number =
              (((row.outer * ramp.shape.inner) + row.inner) * ramp.shape.count) + row.first;
          for_each_vector<kLanes<T>>(row.count, [&](std::size_t first, std::size_t lanes) {
            const auto numbers =
                isa::iota<isa::Vec<Lane, kLanes<T>>>() + static_cast<Lane>(number + first);
            store_first(row.in(ramp.to, ramp.type) + (first * sizeof(T)),
                        isa::narrow<T>(numbers + start), lanes);
          });
        });
      });
}

}  // namespace twinpu::backend::simd
