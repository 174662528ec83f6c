#pragma once

// AscendC::Std, the part of the C++ library that kernels have.

#include <type_traits>

#include "twinpu_ascend/core.h"

namespace AscendC::Std {

TWINPU_SECTION("The C++ library")
TWINPU_API(
    Std::add_const Std::add_cv Std::add_lvalue_reference Std::add_pointer Std::add_rvalue_reference
        Std::add_volatile Std::conditional Std::enable_if Std::integral_constant Std::remove_const
            Std::remove_cv Std::remove_pointer Std::remove_reference Std::remove_volatile,
    "S", kYes, kYes)
TWINPU_API(Std::is_array Std::is_base_of Std::is_const Std::is_convertible Std::is_floating_point
               Std::is_integral Std::is_pointer Std::is_reference Std::is_same Std::is_void,
           "S", kYes, kYes)

#define TWINPU_FROM_STD(name, suffix) using std::name, std::name##suffix;
TWINPU_FROM_STD(add_const, _t)
TWINPU_FROM_STD(add_cv, _t)
TWINPU_FROM_STD(add_lvalue_reference, _t)
TWINPU_FROM_STD(add_pointer, _t)
TWINPU_FROM_STD(add_rvalue_reference, _t)
TWINPU_FROM_STD(add_volatile, _t)
TWINPU_FROM_STD(conditional, _t)
TWINPU_FROM_STD(decay, _t)
TWINPU_FROM_STD(enable_if, _t)
TWINPU_FROM_STD(remove_const, _t)
TWINPU_FROM_STD(remove_cv, _t)
TWINPU_FROM_STD(remove_pointer, _t)
TWINPU_FROM_STD(remove_reference, _t)
TWINPU_FROM_STD(remove_volatile, _t)
TWINPU_FROM_STD(is_array, _v)
TWINPU_FROM_STD(is_base_of, _v)
TWINPU_FROM_STD(is_const, _v)
TWINPU_FROM_STD(is_convertible, _v)
TWINPU_FROM_STD(is_integral, _v)
TWINPU_FROM_STD(is_pointer, _v)
TWINPU_FROM_STD(is_reference, _v)
TWINPU_FROM_STD(is_same, _v)
TWINPU_FROM_STD(is_void, _v)
#undef TWINPU_FROM_STD

template <class T>
using remove_cvref_t = __remove_cvref(T);

template <class T>
constexpr T&& forward(remove_reference_t<T>& value) noexcept {
  return static_cast<T&&>(value);
}

// Unlike the host's, arithmetic on two of these gives a third.
template <class T, T v>
struct integral_constant : std::integral_constant<T, v> {
  using type = integral_constant;
};
template <size_t v>
using Int = integral_constant<size_t, v>;
template <bool v>
using bool_constant = integral_constant<bool, v>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

#define TWINPU_ON_CONSTANTS(sign)                                                  \
  template <class T, T a, class U, U b>                                            \
  constexpr auto operator sign(integral_constant<T, a>, integral_constant<U, b>) { \
    return integral_constant<decltype(a sign b), (a sign b)>{};                    \
  }
TWINPU_ON_CONSTANTS(+)
TWINPU_ON_CONSTANTS(-)
TWINPU_ON_CONSTANTS(*)
TWINPU_ON_CONSTANTS(/)
TWINPU_ON_CONSTANTS(%)
#undef TWINPU_ON_CONSTANTS

template <class T>
constexpr bool is_floating_point_v = __is_floating_point(T);
template <class T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

TWINPU_API(Std::integer_sequence Std::tuple Std::get Std::make_tuple, "S", kYes, kYes)
template <class T, T... values>
struct IntegerSequence {
  using value_type = T;
  static constexpr size_t size() { return sizeof...(values); }
};
template <class T, T count>
using MakeIntegerSequence = __make_integer_seq<IntegerSequence, T, count>;
template <class T, T... values>
using integer_sequence = IntegerSequence<T, values...>;
template <size_t... indices>
using index_sequence = IntegerSequence<size_t, indices...>;
template <size_t count>
using make_index_sequence = MakeIntegerSequence<size_t, count>;

template <class... Ts>
struct tuple {};

template <class Head, class... Tail>
struct tuple<Head, Tail...> {
  constexpr tuple() : head(), tail() {}
  constexpr tuple(const Head& first, const Tail&... others) : head(first), tail(others...) {}

  template <class First, class... Others>
  constexpr tuple& operator=(const tuple<First, Others...>& other) {
    head = other.head;
    tail = other.tail;
    return *this;
  }

  Head head;
  [[no_unique_address]] tuple<Tail...> tail;
};

template <class T>
struct is_tuple : false_type {};
template <class... Ts>
struct is_tuple<tuple<Ts...>> : true_type {};
template <class T>
constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;

template <class T>
struct tuple_size;
template <class T>
struct tuple_size<const T> : tuple_size<T> {};
template <class... Ts>
struct tuple_size<tuple<Ts...>> : Int<sizeof...(Ts)> {};
template <class T>
constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t index, class T>
struct tuple_element;
template <size_t index, class T>
struct tuple_element<index, const T> : add_const<typename tuple_element<index, T>::type> {};
template <size_t index, class... Ts>
struct tuple_element<index, tuple<Ts...>> {
  using type = __type_pack_element<index, Ts...>;
};
template <size_t index, class T>
using tuple_element_t = typename tuple_element<index, T>::type;

template <size_t index, class Tuple, enable_if_t<is_tuple_v<Tuple>, int> = 0>
constexpr auto&& get(Tuple&& elements) noexcept {
  if constexpr (index == 0) {
    return static_cast<Tuple&&>(elements).head;
  } else {
    return Std::get<index - 1>(static_cast<Tuple&&>(elements).tail);
  }
}

template <class... Ts>
constexpr tuple<decay_t<Ts>...> make_tuple(Ts&&... values) {
  return {values...};
}

template <class... Ts>
constexpr tuple<Ts&...> tie(Ts&... places) {
  return {places...};
}

struct ignore_t {
  template <class T>
  constexpr const ignore_t& operator=(
      const T& /*value*/) const {  // NOLINT(misc-unconventional-assign-operator)
    return *this;
  }
};
inline constexpr ignore_t ignore;

TWINPU_API(Std::max Std::min, "S", kIntegerTypes | kTypes<float>, kIntegerTypes | kTypes<float>)
template <class T, class U>
constexpr auto max(const T& src0, const U& src1) {
  return src0 > src1 ? src0 : src1;
}

template <class T, class U>
constexpr auto min(const T& src0, const U& src1) {
  return src0 < src1 ? src0 : src1;
}

template <class T, class U>
constexpr auto ceil_division(const T& value, const U& divisor) {
  return (value + divisor - Int<1>{}) / divisor;
}

template <class T, class U>
constexpr auto ceil_align(const T& value, const U& step) {
  return ceil_division(value, step) * step;
}

TWINPU_API(Std::abs, "S", kSignedTypes | kTypes<float>, kSignedTypes | kTypes<float>)
template <class T>
T abs(T src) {
  using namespace twinpu::ascend;
  require<contains<T>(kSignedTypes | kTypes<float>)>();
  return __builtin_elementwise_abs(Vec<T, 1>(src))[0];
}

TWINPU_API(Std::sqrt, "S", kTypes<float, int64_t>, kTypes<float, int64_t>)
template <class T>
T sqrt(T src) {
  using namespace twinpu::ascend;
  require<contains<T>(kTypes<float, int64_t>)>();
  if constexpr (__is_integral(T)) {
    if (src <= 0) return 0;
    // A double may round the source up to the next square.
    const auto root = static_cast<T>(__builtin_elementwise_sqrt(static_cast<double>(src)));
    return root > src / root ? root - 1 : root;
  } else {
    return __builtin_elementwise_sqrt(src);
  }
}

}  // namespace AscendC::Std
