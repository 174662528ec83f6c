#pragma once

// The tensor API's functions on layouts, and the layouts of the cube's formats.

#include "twinpu_ascend/cube/fractals.h"
#include "twinpu_ascend/layout.h"

namespace AscendC::Te {

using AscendC::Coord, AscendC::Crd2Idx, AscendC::Layout, AscendC::Shape, AscendC::Stride;
using AscendC::MakeCoord, AscendC::MakeLayout, AscendC::MakeShape, AscendC::MakeStride;
namespace Std = AscendC::Std;

// NOLINTBEGIN(bugprone-reserved-identifier)
using _0 = Std::Int<0>;
using _1 = Std::Int<1>;
using _2 = Std::Int<2>;
using _3 = Std::Int<3>;
using _4 = Std::Int<4>;
using _8 = Std::Int<8>;
using _16 = Std::Int<16>;
using _32 = Std::Int<32>;
using _64 = Std::Int<64>;
using _128 = Std::Int<128>;
using _256 = Std::Int<256>;
using _512 = Std::Int<512>;
inline constexpr Std::ignore_t _;
// NOLINTEND(bugprone-reserved-identifier)

// clang-format off
struct NDLayoutPtn {};       struct DNLayoutPtn {};       struct NDExtLayoutPtn {};
struct DNExtLayoutPtn {};    struct NZLayoutPtn {};       struct ZNLayoutPtn {};
struct ZZLayoutPtn {};       struct NNLayoutPtn {};       struct ScaleANDLayoutPtn {};
struct ScaleADNLayoutPtn {}; struct ScaleBNDLayoutPtn {}; struct ScaleBDNLayoutPtn {};
struct NCHWLayoutPtn {};     struct NHWCLayoutPtn {};     struct NC1HWC0LayoutPtn {};
// clang-format on

// How many elements a row of a fractal has.
template <class T>
constexpr size_t C0_ELEMENT =
    __is_same(T, fp8_e8m0_t) ? 2 : twinpu::ascend::count_in<T>(ONE_BLK_SIZE);

template <class T = Std::ignore_t, class C0 = _16>
struct LayoutTrait {
  static constexpr C0 C0_ELEMENT{};
};
template <class T = uint16_t>
using LayoutTraitDefault = LayoutTrait<Std::ignore_t, Std::Int<C0_ELEMENT<T>>>;

}  // namespace AscendC::Te

namespace twinpu::ascend::nested {

namespace Te = AscendC::Te;
using AscendC::MakeShape;

template <class T, class... Choices>
constexpr bool kIsAny = (__is_same(T, Choices) || ...);

// SIZE_MAX for what is known only at run time.
template <class T>
constexpr size_t kConstant = SIZE_MAX;
template <class T, T kValue>
constexpr size_t kConstant<AscendC::Std::integral_constant<T, kValue>> = kValue;

// From a trait, a constant or a type of element.
template <class Trait, class = void>
constexpr size_t kC0 = kConstant<Trait> != SIZE_MAX ? kConstant<Trait> : Te::C0_ELEMENT<Trait>;
template <class Trait>
constexpr size_t kC0<Trait, decltype(void(Trait::C0_ELEMENT))> = Trait::C0_ELEMENT;

template <class Pattern>
constexpr bool kIsImage =
    kIsAny<Pattern, Te::NCHWLayoutPtn, Te::NHWCLayoutPtn, Te::NC1HWC0LayoutPtn>;

// Whether it is another pattern with rows and columns exchanged.
template <class Pattern>
constexpr bool kIsTurned = kIsAny<Pattern, Te::DNLayoutPtn, Te::DNExtLayoutPtn, Te::ZNLayoutPtn,
                                  Te::NNLayoutPtn, Te::ScaleBNDLayoutPtn, Te::ScaleBDNLayoutPtn>;

// A matrix in that pattern, before it is turned.
template <class Pattern, size_t kWidth, class Rows, class Columns>
constexpr auto upright(const Rows& rows, const Columns& columns) {
  using namespace Te;
  constexpr bool kIsOfScales = kIsAny<Pattern, NNLayoutPtn, ScaleADNLayoutPtn, ScaleBNDLayoutPtn>;
  constexpr Int<kIsOfScales ? 2 : kWidth> kColumns;
  const auto across = Std::ceil_division(columns, kColumns);
  if constexpr (kIsAny<Pattern, NDLayoutPtn, DNLayoutPtn>) {
    return MakeLayout(MakeShape(rows, columns), MakeStride(columns, _1{}));
  } else if constexpr (kIsAny<Pattern, NDExtLayoutPtn, DNExtLayoutPtn, ScaleANDLayoutPtn,
                              ScaleBDNLayoutPtn>) {
    return MakeLayout(MakeShape(MakeShape(_1{}, rows), MakeShape(_1{}, columns)),
                      MakeStride(MakeStride(_0{}, columns), MakeStride(_0{}, _1{})));
  } else if constexpr (kIsAny<Pattern, ScaleADNLayoutPtn, ScaleBNDLayoutPtn>) {
    return MakeLayout(MakeShape(MakeShape(_1{}, rows), MakeShape(kColumns, across)),
                      MakeStride(MakeStride(_0{}, kColumns), MakeStride(_1{}, kColumns * rows)));
  } else {
    const auto down = Std::ceil_division(rows, _16{});
    const auto shape = MakeShape(MakeShape(_16{}, down), MakeShape(kColumns, across));
    constexpr auto kFractal = _16{} * kColumns;
    if constexpr (kIsAny<Pattern, NZLayoutPtn, ZNLayoutPtn>) {
      return MakeLayout(
          shape, MakeStride(MakeStride(kColumns, kFractal), MakeStride(_1{}, kFractal * down)));
    } else {
      static_assert(kIsAny<Pattern, ZZLayoutPtn, NNLayoutPtn>, "this is no pattern of a matrix");
      return MakeLayout(
          shape, MakeStride(MakeStride(kColumns, kFractal * across), MakeStride(_1{}, kFractal)));
    }
  }
}

template <class Pattern, size_t kWidth, class Rows, class Columns>
constexpr auto frame(const Rows& rows, const Columns& columns) {
  if constexpr (kIsTurned<Pattern>) {
    const auto turned = upright<Pattern, kWidth>(columns, rows);
    return AscendC::MakeLayout(turned.template Shape<1, 0>(), turned.template Stride<1, 0>());
  } else {
    return upright<Pattern, kWidth>(rows, columns);
  }
}

template <class Pattern, size_t kWidth, class Count, class Rows, class Columns>
constexpr auto frame(const Count& count, const Rows& rows, const Columns& columns) {
  const auto one = frame<Pattern, kWidth>(rows, columns);
  return AscendC::MakeLayout(MakeShape(count, one.Shape()), MakeShape(one.Size(), one.Stride()));
}

template <class Shape>
constexpr bool has_batch() {
  if constexpr (rank_of<Shape>() == 2)
    return !is_tuple_v<decltype(get<0>(Shape{}))> && is_tuple_v<decltype(get<1>(Shape{}))>;
  return false;
}

template <class T, size_t... kIndex>
constexpr size_t kConstantAt =
    kConstant<__remove_cvref(decltype(descend<kIndex...>(*static_cast<T*>(nullptr))))>;

// The pattern that the constants in a layout's type spell, if any.
template <class Shape, class Stride>
constexpr auto guess_pattern() {
  using namespace Te;
  if constexpr (has_batch<Shape>()) {
    return guess_pattern<Std::tuple_element_t<1, Shape>, Std::tuple_element_t<1, Stride>>();
  } else if constexpr (rank_of<Shape>() != 2 || kDepth<Shape> > 2) {
    return Std::ignore;
  } else if constexpr (kDepth<Shape> == 1) {
    return Choose<kConstantAt<Stride, 1> == 1, NDLayoutPtn,
                  Choose<kConstantAt<Stride, 0> == 1, DNLayoutPtn, Std::ignore_t>>{};
  } else {
    constexpr size_t kHeight = kConstantAt<Shape, 0, 0>;
    constexpr size_t kWidth = kConstantAt<Shape, 1, 0>;
    constexpr bool kGoesDown = kConstantAt<Stride, 0, 1> == kHeight * kWidth;
    constexpr bool kGoesAcross = kConstantAt<Stride, 1, 1> == kHeight * kWidth;
    if constexpr (!kGoesDown && !kGoesAcross) {
      return Std::ignore;
    } else if constexpr (kHeight == 1 && kWidth == 1) {
      return Choose<kGoesAcross, NDExtLayoutPtn, DNExtLayoutPtn>{};
    } else if constexpr (kHeight == 16 && kConstantAt<Stride, 1, 0> == 1) {
      return Choose<kGoesDown, NZLayoutPtn, ZZLayoutPtn>{};
    } else if constexpr (kWidth == 16 && kConstantAt<Stride, 0, 0> == 1) {
      return Choose<kGoesAcross, ZNLayoutPtn, NNLayoutPtn>{};
    } else {
      return Std::ignore;
    }
  }
}

template <class Shape, class Stride, class Info>
constexpr auto pattern_of(const AscendC::Layout<Shape, Stride, Info>* /*layout*/) {
  if constexpr (is_tuple_v<Info>) {
    return AscendC::Std::tuple_element_t<0, Info>{};
  } else {
    return guess_pattern<Shape, Stride>();
  }
}

// Another shape and stride, with the same pattern.
template <class OldShape, class OldStride, class Info, class Shape, class Stride>
constexpr auto like(const AscendC::Layout<OldShape, OldStride, Info>& /*old*/, const Shape& shape,
                    const Stride& stride) {
  return AscendC::Layout<Shape, Stride, Info>(shape, stride);
}

template <class Shape, class Stride>
constexpr auto last_index(const Shape& shape, const Stride& stride) {
  if constexpr (is_tuple_v<Shape>) {
    return with_indices<Shape>(
        [&](auto... i) { return (last_index(get<i>(shape), get<i>(stride)) + ... + Int<0>{}); });
  } else {
    return (shape - Int<1>{}) * stride;
  }
}

// What is left of `shape` from `coord` on, up to `wanted`, in whole fractals.
template <class Shape, class Coord, class Wanted>
constexpr auto cut(const Shape& shape, const Coord& coord, const Wanted& wanted) {
  if constexpr (is_tuple_v<Coord>) {
    return with_indices<Coord>(
        [&](auto... i) { return MakeShape(cut(get<i>(shape), get<i>(coord), get<i>(wanted))...); });
  } else {
    const size_t size = product(shape);
    const size_t first = AscendC::Std::min(size, static_cast<size_t>(coord));
    const size_t count = AscendC::Std::min(size - first, static_cast<size_t>(product(wanted)));
    if constexpr (is_tuple_v<Shape>) {
      return MakeShape(get<0>(shape), AscendC::Std::ceil_division(count, get<0>(shape)));
    } else {
      return count;
    }
  }
}

template <class... Ts, class T>
constexpr auto appended(const AscendC::Std::tuple<Ts...>& front, const T& last) {
  return with_indices<decltype(front)>(
      [&](auto... i) { return MakeShape(get<i>(front)..., last); });
}

// Drops from `values` what `marks` has a 1 for, unless `Shape` has another constant there.
template <class Shape, class Marks, size_t kIndex = 0, class Values, class Kept = AscendC::Shape<>>
constexpr auto squeezed(const Values& values, const Kept& kept = {}) {
  if constexpr (kIndex == rank_of<Values>()) {
    if constexpr (rank_of<Kept>() == 1 && kDepth<Kept> > 1) {
      return get<0>(kept);
    } else {
      return kept;
    }
  } else {
    using Size = AscendC::Std::tuple_element_t<kIndex, Shape>;
    using Mark = AscendC::Std::tuple_element_t<kIndex, Marks>;
    const auto& value = get<kIndex>(values);
    if constexpr (is_tuple_v<Mark>) {
      return squeezed<Shape, Marks, kIndex + 1>(values,
                                                appended(kept, squeezed<Size, Mark>(value)));
    } else if constexpr (kConstant<Mark> == 1 && !is_tuple_v<Size> &&
                         (kConstant<Size> == 1 || kConstant<Size> == SIZE_MAX)) {
      return squeezed<Shape, Marks, kIndex + 1>(values, kept);
    } else {
      return squeezed<Shape, Marks, kIndex + 1>(values, appended(kept, value));
    }
  }
}

}  // namespace twinpu::ascend::nested

namespace AscendC::Te {

namespace nested = twinpu::ascend::nested;

TWINPU_SECTION("The tensor API")
TWINPU_API(Te::Layout Te::Shape Te::Stride Te::Coord Te::MakeShape Te::MakeStride Te::MakeCoord
               Te::MakeLayout Te::MakePatternLayout Te::MakeFrameLayout Te::GetLayoutPattern,
           "S", 0, kYes)
template <class T>
using GetLayoutPattern =
    decltype(nested::pattern_of(static_cast<Std::remove_cvref_t<T>*>(nullptr)));

template <class LayoutPattern, class TraitType, class ShapeType, class StrideType>
constexpr auto MakePatternLayout(const ShapeType& shape, const StrideType& stride) {
  return Layout<ShapeType, StrideType, Std::tuple<LayoutPattern, TraitType>>(shape, stride);
}

template <class LayoutPattern, class TraitType = _16, class... Args>
constexpr auto MakeFrameLayout(const Args&... args) {
  constexpr size_t kWidth = nested::kC0<TraitType>;
  const auto plain = [&] {
    if constexpr (nested::kIsImage<LayoutPattern>) {
      return MakeLayout(MakeShape(args...));
    } else {
      return nested::frame<LayoutPattern, kWidth>(args...);
    }
  }();
  return MakePatternLayout<LayoutPattern, LayoutTrait<Std::ignore_t, Std::Int<kWidth>>>(
      plain.Shape(), plain.Stride());
}

template <class LayoutPattern, size_t c0, class... Args>
constexpr auto MakeFrameLayout(const Args&... args) {
  return MakeFrameLayout<LayoutPattern, Std::Int<c0>>(args...);
}

TWINPU_API(Te::GetShape Te::GetStride Te::Rank Te::Size Te::Capacity Te::Coshape Te::Cosize Te::Get
               Te::Select,
           "S", 0, kYes)
#define TWINPU_OF_LAYOUT(Name, ...)                  \
  template <size_t... Is, class... Ts>               \
  constexpr auto Name(const Layout<Ts...>& layout) { \
    return __VA_ARGS__;                              \
  }
TWINPU_OF_LAYOUT(GetShape, layout.template Shape<Is...>())
TWINPU_OF_LAYOUT(GetStride, layout.template Stride<Is...>())
TWINPU_OF_LAYOUT(Rank, layout.template Rank<Is...>())
TWINPU_OF_LAYOUT(Size, layout.template Size<Is...>())
TWINPU_OF_LAYOUT(Capacity, layout.template Capacity<Is...>())
TWINPU_OF_LAYOUT(Coshape,
                 nested::last_index(GetShape<Is...>(layout), GetStride<Is...>(layout)) + _1{})
TWINPU_OF_LAYOUT(Cosize, Coshape<Is...>(layout))
TWINPU_OF_LAYOUT(Get, MakeLayout(layout.template Get<0, Is...>(), layout.template Get<1, Is...>()))
TWINPU_OF_LAYOUT(Select, MakeLayout(MakeShape(GetShape<Is>(layout)...),
                                    MakeStride(GetStride<Is>(layout)...)))
#undef TWINPU_OF_LAYOUT

template <size_t... Is, class... Ts>
constexpr auto Get(const Std::tuple<Ts...>& t) {
  return nested::descend<Is...>(t);
}

}  // namespace AscendC::Te
