#pragma once

// The tensor API's pointers and tensors.

#include "twinpu_ascend/te/layouts.h"

namespace AscendC::Te {

using AscendC::CacheMode;

template <twinpu::isa::Space kIn>
struct Place {
  static constexpr twinpu::isa::Space kSpace = kIn;
};

struct Location {
  using GM = Place<twinpu::isa::Space::kGlobal>;
  using UB = Place<twinpu::isa::Space::kVector>;
  using L1 = Place<twinpu::ascend::cube::kL1>;
  using L0A = Place<twinpu::ascend::cube::kL0A>;
  using L0B = Place<twinpu::ascend::cube::kL0B>;
  using L0C = Place<twinpu::ascend::cube::kL0C>;
  using BIAS = Place<twinpu::ascend::cube::kBT>;
  using FIXBUF = Place<twinpu::ascend::cube::kFB>;
  using L0ScaleA = Place<twinpu::isa::Space::kLeftScale>;
  using L0ScaleB = Place<twinpu::isa::Space::kRightScale>;
  // A pointer's type does not say here which memory it is in, so that is checked when it is used.
  using Unnamed = Place<twinpu::isa::Space::kRegister>;
};

// It counts the packed types in half bytes.
template <class PtrPattern, class Pointer>
class HardwareMemPtr {
 public:
  using Place = PtrPattern;
  using Element = Std::remove_pointer_t<Pointer>;

  constexpr HardwareMemPtr(Pointer address = nullptr) : address_(address) {}

  [[nodiscard]] constexpr Pointer Get() const { return address_; }
  constexpr Element& operator*() const { return *address_; }
  constexpr Element& operator[](size_t index) const { return *(*this + index); }
  constexpr HardwareMemPtr operator+(size_t count) const {
    return address_ + (twinpu::ascend::kBitsOf<Element> == 4 ? count / 2 : count);
  }

 private:
  Pointer address_;
};

TWINPU_API(Te::HardwareMemPtr Te::MakeMemPtr Te::ViewEngine Te::MakeTensor Te::GlobalTensor
               Te::LocalTensor Te::Slice Te::Squeeze,
           "S", 0, kYes)
template <class Hardware = Location::Unnamed, class T>
constexpr auto MakeMemPtr(T* address) {
  return HardwareMemPtr<Hardware, T*>(address);
}

template <class Hardware = void, class Old, class Pointer>
constexpr auto MakeMemPtr(HardwareMemPtr<Old, Pointer> iterator) {
  return MakeMemPtr<Std::conditional_t<Std::is_void_v<Hardware>, Old, Hardware>>(iterator.Get());
}

template <class Hardware, class DataType, class Addr,
          Std::enable_if_t<Std::is_integral_v<Addr>, int> = 0>
auto MakeMemPtr(Addr addr) {
  using namespace twinpu::ascend;
  constexpr Space kSpace = Hardware::kSpace;
  const auto address = static_cast<uint64_t>(addr);
  const Pointer start = kSpace == Space::kLeftScale || kSpace == Space::kRightScale
                            ? cube::scales_at(kSpace, address)
                            : cube::at_address(kSpace, address);
  return MakeMemPtr<Hardware>(reinterpret_cast<DataType*>(start.at()));
}

template <class Iterator>
class ViewEngine {
 public:
  using iterator = Iterator;
  using elementType = typename Iterator::Element;
  using valueType = Std::remove_cv_t<elementType>;
  using reference = elementType&;

  constexpr ViewEngine(iterator storage = {}) : storage_(storage) {}

  constexpr iterator& Begin() { return storage_; }
  [[nodiscard]] constexpr const iterator& Begin() const { return storage_; }

 private:
  iterator storage_;
};

template <class EngineType, class LayoutType>
struct TensorAttribute {};

template <class T>
struct BaseTensor;

template <class T>
struct LocalTensor : BaseTensor<T> {
  using BaseTensor<T>::BaseTensor;
};

template <class T>
struct GlobalTensor : BaseTensor<T> {
  using BaseTensor<T>::BaseTensor;

  void SetL2CacheHint(CacheMode mode) { AscendC::GlobalTensor<uint8_t>().SetL2CacheHint(mode); }
};

template <class Place, class Pointer, class... Ts>
constexpr auto MakeTensor(const HardwareMemPtr<Place, Pointer>& iter, const Layout<Ts...>& layout) {
  using Attribute = TensorAttribute<ViewEngine<HardwareMemPtr<Place, Pointer>>, Layout<Ts...>>;
  using Tensor = Std::conditional_t<nested::kIsAny<Place, Location::GM, Location::Unnamed>,
                                    GlobalTensor<Attribute>, LocalTensor<Attribute>>;
  return Tensor(iter, layout);
}

template <class Iterator, class... Ts, class... StrideType>
constexpr auto MakeTensor(const Iterator& iter, const Shape<Ts...>& shape,
                          const StrideType&... stride) {
  return MakeTensor(iter, MakeLayout(shape, stride...));
}

template <class EngineType, class LayoutType>
struct BaseTensor<TensorAttribute<EngineType, LayoutType>> {
  using iterator = typename EngineType::iterator;
  using valueType = typename EngineType::valueType;
  using elementType = typename EngineType::elementType;
  using reference = typename EngineType::reference;
  using engineType = EngineType;
  using layoutType = LayoutType;
  static constexpr int rank = LayoutType::rank;

  constexpr BaseTensor() = default;
  constexpr BaseTensor(const EngineType& engine, const LayoutType& layout)
      : engine_(engine), layout_(layout) {}

  [[nodiscard]] constexpr const BaseTensor& Tensor() const { return *this; }
  constexpr EngineType& Engine() { return engine_; }
  [[nodiscard]] constexpr const EngineType& Engine() const { return engine_; }
  constexpr iterator& Data() { return engine_.Begin(); }
  [[nodiscard]] constexpr const iterator& Data() const { return engine_.Begin(); }
  [[nodiscard]] constexpr const LayoutType& Layout() const { return layout_; }
  [[nodiscard]] constexpr const auto& Shape() const { return layout_.Shape(); }
  [[nodiscard]] constexpr const auto& Stride() const { return layout_.Stride(); }
  [[nodiscard]] constexpr auto Size() const { return layout_.Size(); }
  [[nodiscard]] constexpr auto Capacity() const { return layout_.Capacity(); }

  template <class CoordType>
  constexpr reference operator[](const CoordType& coord) const {
    return Data()[layout_(coord)];
  }

  // All from that coordinate on.
  template <class CoordType>
  constexpr auto operator()(const CoordType& coord) const {
    return Slice(coord, Shape());
  }
  template <class First, class Second, class... Others>
  constexpr auto operator()(const First& c0, const Second& c1, const Others&... cs) const {
    return (*this)(MakeCoord(c0, c1, cs...));
  }

  // `info` is a shape, or a layout that has one.
  template <class CoordType, class Info>
  [[nodiscard]] constexpr auto Slice(const CoordType& coord, const Info& info) const {
    if constexpr (is_layout<Info>::value) {
      return Slice(coord, info.Shape());
    } else {
      return MakeTensor(Data() + layout_(coord),
                        nested::like(layout_, nested::cut(Shape(), coord, info), Stride()));
    }
  }

 private:
  EngineType engine_;
  LayoutType layout_;
};

template <class T, class = void>
constexpr bool IsAttrTensorV = false;
template <class T>
constexpr bool IsAttrTensorV<T, decltype(void(sizeof(typename T::engineType)))> = true;

template <class Tensor, class CoordType, class Info>
constexpr auto Slice(const Tensor& tensor, const CoordType& coord, const Info& info) {
  return tensor.Slice(coord, info);
}

template <class Pattern, class T>
constexpr auto Squeeze(const T& x, const Pattern& pattern) {
  if constexpr (IsAttrTensorV<T>) {
    return MakeTensor(x.Data(), Squeeze(x.Layout(), pattern));
  } else {
    using ShapeType = Std::remove_cvref_t<decltype(x.Shape())>;
    return nested::like(x, nested::squeezed<ShapeType, Pattern>(x.Shape()),
                        nested::squeezed<ShapeType, Pattern>(x.Stride()));
  }
}

template <size_t kIndex, size_t... kChosen>
using SqueezeMark = Std::Int<((kIndex == kChosen) || ...) ? 1 : 0>;

template <size_t... SqueezeDims, class T>
constexpr auto Squeeze(const T& x) {
  return Squeeze(x, nested::with_indices<decltype(x.Shape())>([](auto... i) {
                   return Coord<SqueezeMark<decltype(i)::value, SqueezeDims...>...>{};
                 }));
}

}  // namespace AscendC::Te
