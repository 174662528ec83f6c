#pragma once

// Layouts, which map nested coordinates to indices, and tensors that have one in their type.

#include "twinpu_ascend/std.h"

namespace twinpu::ascend::nested {

using AscendC::Std::get;
using AscendC::Std::Int;
using AscendC::Std::is_tuple_v;

template <class T>
constexpr size_t rank_of() {
  if constexpr (is_tuple_v<T>) return AscendC::Std::tuple_size_v<__remove_cvref(T)>;
  return 1;
}

template <class Visitor, size_t... kIndex>
constexpr auto with_indices(const Visitor& visitor,
                            AscendC::Std::index_sequence<kIndex...> /*all*/) {
  return visitor(Int<kIndex>{}...);
}

// Calls the visitor with all of a tuple's indices, as constants.
template <class Tuple, class Visitor>
constexpr auto with_indices(const Visitor& visitor) {
  return with_indices(visitor, AscendC::Std::make_index_sequence<rank_of<Tuple>()>{});
}

template <class T>
constexpr size_t kDepth = 0;
template <class... Ts>
constexpr size_t kDepth<AscendC::Std::tuple<Ts...>> = [] {
  size_t deepest = 0;
  ((deepest = kDepth<Ts> > deepest ? kDepth<Ts> : deepest), ...);
  return deepest + 1;
}();

template <class T>
constexpr auto product(const T& shape) {
  if constexpr (is_tuple_v<T>) {
    return with_indices<T>([&](auto... i) { return (product(get<i>(shape)) * ... * Int<1>{}); });
  } else {
    return shape;
  }
}

// One index gives an element, and several a tuple.
template <size_t... kIndex, class T>
constexpr decltype(auto) select(T& whole) {
  if constexpr (sizeof...(kIndex) == 0) {
    return whole;
  } else if constexpr (sizeof...(kIndex) == 1) {
    return get<kIndex...>(whole);
  } else {
    return AscendC::Std::make_tuple(get<kIndex>(whole)...);
  }
}

// Each index goes one level down.
template <class T>
constexpr T& descend(T& whole) {
  return whole;
}
template <size_t kFirst, size_t... kRest, class T>
constexpr auto& descend(T& whole) {
  return descend<kRest...>(get<kFirst>(whole));
}

// A number that stands for a tuple runs through its first element fastest.
template <size_t kFirst = 0, class Coord, class Shape, class Stride>
constexpr auto index_of(const Coord& coord, const Shape& shape, const Stride& stride) {
  if constexpr (is_tuple_v<Coord>) {
    static_assert(rank_of<Coord>() == rank_of<Shape>(), "the coordinate does not fit the shape");
    return with_indices<Coord>([&](auto... i) {
      return (index_of(get<i>(coord), get<i>(shape), get<i>(stride)) + ... + Int<0>{});
    });
  } else if constexpr (!is_tuple_v<Shape>) {
    return coord * stride;
  } else if constexpr (kFirst + 1 == rank_of<Shape>()) {
    return index_of(coord, get<kFirst>(shape), get<kFirst>(stride));
  } else {
    const auto size = product(get<kFirst>(shape));
    return index_of(coord % size, get<kFirst>(shape), get<kFirst>(stride)) +
           index_of<kFirst + 1>(coord / size, shape, stride);
  }
}

template <class Shape, class Stride>
constexpr size_t capacity(const Shape& shape, const Stride& stride) {
  if constexpr (is_tuple_v<Shape>) {
    return with_indices<Shape>([&](auto... i) {
      size_t most = 0;
      ((most = AscendC::Std::max(most, capacity(get<i>(shape), get<i>(stride)))), ...);
      return most;
    });
  } else {
    return static_cast<size_t>(shape) * stride;
  }
}

// Strides with no gaps, of which the last is `step`.
template <class Shape, class Step>
constexpr auto row_major(const Shape& shape, const Step& step);

template <size_t kIndex, class Shape, class Step>
constexpr auto step_before(const Shape& shape, const Step& step) {
  if constexpr (kIndex == rank_of<Shape>()) {
    return step;
  } else {
    return product(get<kIndex>(shape)) * step_before<kIndex + 1>(shape, step);
  }
}

template <class Shape, class Step>
constexpr auto row_major(const Shape& shape, const Step& step) {
  if constexpr (is_tuple_v<Shape>) {
    return with_indices<Shape>([&](auto... i) {
      return AscendC::Std::make_tuple(row_major(get<i>(shape), step_before<i + 1>(shape, step))...);
    });
  } else {
    return step;
  }
}

}  // namespace twinpu::ascend::nested

namespace AscendC {

template <class... Ts>
using Shape = Std::tuple<Ts...>;
template <class... Ts>
using Stride = Std::tuple<Ts...>;
template <class... Ts>
using Coord = Std::tuple<Ts...>;

TWINPU_SECTION("Layouts")
TWINPU_API(MakeShape MakeStride MakeCoord MakeLayout Crd2Idx is_layout, "S", kYes, kYes)
template <class... Ts>
constexpr Shape<Ts...> MakeShape(const Ts&... t) {
  return {t...};
}
template <class... Ts>
constexpr Stride<Ts...> MakeStride(const Ts&... t) {
  return {t...};
}
template <class... Ts>
constexpr Coord<Ts...> MakeCoord(const Ts&... t) {
  return {t...};
}

// The accessors with indices are those of the tensor API, whose Info is a pattern and a trait.
TWINPU_API(Layout layout GetShape GetStride, "S", kYes, kYes)
template <class ShapeType, class StrideType, class Info = Std::ignore_t>
class Layout {
 public:
  static constexpr size_t depth = twinpu::ascend::nested::kDepth<ShapeType>;
  static constexpr size_t rank = twinpu::ascend::nested::rank_of<ShapeType>();

  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
      : parts_(shape, stride) {}

#define TWINPU_LAYOUT_ACCESSORS(qualifier)                              \
  constexpr auto& layout() qualifier { return *this; }                  \
  constexpr auto& GetShape() qualifier { return Std::get<0>(parts_); }  \
  constexpr auto& GetStride() qualifier { return Std::get<1>(parts_); } \
  template <size_t... I>                                                \
  constexpr decltype(auto) Shape() qualifier {                          \
    return twinpu::ascend::nested::select<I...>(Std::get<0>(parts_));   \
  }                                                                     \
  template <size_t... I>                                                \
  constexpr decltype(auto) Stride() qualifier {                         \
    return twinpu::ascend::nested::select<I...>(Std::get<1>(parts_));   \
  }                                                                     \
  template <size_t... I>                                                \
  constexpr auto& Get() qualifier {                                     \
    return twinpu::ascend::nested::descend<I...>(parts_);               \
  }
  TWINPU_LAYOUT_ACCESSORS()
  TWINPU_LAYOUT_ACCESSORS(const)
#undef TWINPU_LAYOUT_ACCESSORS

  template <class CoordType>
  constexpr auto operator()(const CoordType& coord) const {
    return twinpu::ascend::nested::index_of(coord, GetShape(), GetStride());
  }
  template <size_t... I>
  [[nodiscard]] constexpr auto Rank() const {
    return Std::Int<twinpu::ascend::nested::rank_of<decltype(Shape<I...>())>()>{};
  }
  template <size_t... I>
  [[nodiscard]] constexpr auto Size() const {
    return twinpu::ascend::nested::product(Shape<I...>());
  }
  template <size_t... I>
  [[nodiscard]] constexpr size_t Capacity() const {
    return twinpu::ascend::nested::capacity(Shape<I...>(), Stride<I...>());
  }

 private:
  Std::tuple<ShapeType, StrideType> parts_;
};

template <class T>
struct is_layout : Std::false_type {};
template <class T>
struct is_layout<const T> : is_layout<T> {};
template <class... Ts>
struct is_layout<Layout<Ts...>> : Std::true_type {};

template <class ShapeType, class StrideType>
constexpr auto MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return Layout<ShapeType, StrideType>(shape, stride);
}

template <class ShapeType>
constexpr auto MakeLayout(const ShapeType& shape) {
  return MakeLayout(shape, twinpu::ascend::nested::row_major(shape, Std::Int<1>{}));
}

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
  return twinpu::ascend::nested::index_of(coord, shape, stride);
}

template <class CoordType, class... Ts>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<Ts...>& layout) {
  return layout(coord);
}

TWINPU_API(TensorTrait MakeTensorTrait GetLayout SetLayout is_tensorTrait, "S", kYes, kYes)
template <class T, TPosition pos = TPosition::GM, class LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
 public:
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = pos;

  constexpr TensorTrait(const LayoutType& t = {}) : layout_(t) {}

  constexpr LayoutType& GetLayout() { return layout_; }
  [[nodiscard]] constexpr const LayoutType& GetLayout() const { return layout_; }
  constexpr void SetLayout(const LayoutType& t) { layout_ = t; }

  // The elements of a tensor that is made from this type alone.
  static constexpr uint32_t twinpu_size() {
    static_assert(LayoutType{}.Capacity() > 0, "the layout's shape and stride must be Std::Int");
    return LayoutType{}.Capacity();
  }

 private:
  LayoutType layout_;
};

template <class T>
struct is_tensorTrait : Std::false_type {};
template <class T>
struct is_tensorTrait<const T> : is_tensorTrait<T> {};
template <class T, TPosition pos, class LayoutType>
struct is_tensorTrait<TensorTrait<T, pos, LayoutType>> : Std::true_type {};

template <class T, TPosition pos, class LayoutType>
constexpr auto MakeTensorTrait(const LayoutType& t) {
  return TensorTrait<T, pos, LayoutType>(t);
}

}  // namespace AscendC
