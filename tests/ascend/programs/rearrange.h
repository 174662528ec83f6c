// What the tests of rearranging calls share, in the C++ API and in the C API.
#pragma once

#include <algorithm>
#include <numeric>

#include "check.h"

constexpr int kSize = 1024;

// Distinct, but for bytes.
template <class T>
T value_at(int i) {
  return static_cast<T>((i * 389 % kSize) + 1);
}

template <class T, class Formula>
vector<T> table(int count, Formula formula) {
  vector<T> values(kSize);
  for (int i = 0; i < count; ++i) values[i] = static_cast<T>(formula(i));
  return values;
}

// body(dst, a, b) must give the first `count` elements of dst by the formula, and leave the rest.
// a has value_at(i), and b has that of i + 300.
template <class T, class To = T, class Body, class Formula>
void expect_table(const char* name, int count, Body body, Formula formula) {
  const vector<T> a = table<T>(kSize, value_at<T>);
  const vector<T> b = table<T>(kSize, [](int i) { return value_at<T>(i + 300); });
  expect_same(name, in_ub(vector<To>(kSize), a, b, body), table<To>(count, formula));
}

// In the formula, A(i) and B(i) are the sources' elements.
#define A(i) value_at<T>(i)
#define B(i) value_at<T>((i) + 300)
#define GIVES(To, count, formula, ...)                                                 \
  expect_table<T, To>(                                                                 \
      #__VA_ARGS__, count,                                                             \
      [](auto dst, [[maybe_unused]] auto a, [[maybe_unused]] auto b) { __VA_ARGS__; }, \
      [&]([[maybe_unused]] int i) { return formula; })

// Byte i of the bits that the test gives for each element.
template <class Test>
int packed(int i, Test test) {
  int bits = 0;
  for (int bit = 0; bit < 8; ++bit) bits |= test((8 * i) + bit) ? 1 << bit : 0;
  return bits;
}
#define BITS(test) packed(i, [](int k) { return test; })

// Overwrites a tensor with 32-bit words.
template <class T, class Formula>
LocalTensor<uint32_t> words(LocalTensor<T> place, int count, Formula formula) {
  const auto tensor = place.template ReinterpretCast<uint32_t>();
  for (int i = 0; i < count; ++i) tensor(i) = formula(i);
  PipeBarrier<PIPE_ALL>();
  return tensor;
}
#define WORDS(place, count, formula) \
  words(place, count, []([[maybe_unused]] int k) { return formula; })

// The indices of elements [first, first + count) of a, by falling value.
inline vector<int> ranking(int first, int count) {
  vector<int> order(count);
  std::iota(order.begin(), order.end(), first);
  std::sort(order.begin(), order.end(),
            [](int x, int y) { return value_at<int>(x) > value_at<int>(y); });
  return order;
}

// Word i of float records that are sorted in groups of so many.
inline uint32_t record_word(int i, int group) {
  const int index = ranking(i / 2 / group * group, group)[i / 2 % group];
  return i % 2 == 1 ? index : __builtin_bit_cast(uint32_t, value_at<float>(index));
}
