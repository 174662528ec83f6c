// What the programs for the cube share: matrices on the host, and the plain way through the cube.
#pragma once

#include <algorithm>
#include <functional>

#include "check.h"

constexpr uint16_t kM = 32;
constexpr uint16_t kN = 64;
constexpr uint16_t kK = 128;

template <class T>
constexpr bool kIsPacked = __is_same(T, int4b_t) || __is_same(T, fp4x2_e2m1_t);
template <class T>
constexpr uint16_t kC0 = kIsPacked<T> ? 64 : 32 / sizeof(T);
template <class T>
using SumOf = std::conditional_t<__is_integral(T) || __is_same(T, int4b_t), int32_t, float>;

struct Matrix {
  Matrix(int height, int width, const std::function<float(int, int)>& value)
      : rows(height), columns(width) {
    for (int i = 0; i < rows * columns; ++i) values.push_back(value(i / columns, i % columns));
  }

  // From -3 to 3, which every type holds, and whose sums are exact.
  static Matrix random(int height, int width, unsigned seed) {
    return {height, width, [&](int, int) {
              return static_cast<int>(((seed = (seed * 1664525) + 1013904223) >> 16) % 7) - 3;
            }};
  }

  float operator()(int row, int column) const { return values[(row * columns) + column]; }

  [[nodiscard]] Matrix map(const std::function<float(float, int)>& change) const {
    return {rows, columns, [&](int i, int j) { return change((*this)(i, j), j); }};
  }

  [[nodiscard]] Matrix part(int row, int column, int height, int width) const {
    return {height, width, [&](int i, int j) { return (*this)(row + i, column + j); }};
  }

  [[nodiscard]] Matrix turned() const {
    return {columns, rows, [&](int i, int j) { return (*this)(j, i); }};
  }

  // In columns of that width, one below the other, of which the last is filled with zeros.
  [[nodiscard]] Matrix in_nz(int width) const {
    return {(columns + width - 1) / width * rows, width, [&](int i, int j) {
              const int column = (i / rows * width) + j;
              return column < columns ? (*this)(i % rows, column) : 0;
            }};
  }

  // `other` has a row for each column of the result.
  [[nodiscard]] Matrix times(const Matrix& other) const {
    return {rows, other.rows, [&](int i, int j) {
              const float* const x = &values[i * columns];
              const float* const y = &other.values[j * columns];
              float sum = 0;
              for (int k = 0; k < columns; ++k) sum += x[k] * y[k];
              return sum;
            }};
  }

  template <class T>
  [[nodiscard]] vector<T> as() const {
    if constexpr (__is_class(T)) {
      vector<T> codes(values.size() / (kIsPacked<T> ? 2 : 1));
      for (size_t i = 0; i < values.size(); ++i)
        codes[kIsPacked<T> ? i / 2 : i].bits |= code<T>(values[i])
                                                << (kIsPacked<T> ? i % 2 * 4 : 0);
      return codes;
    } else {
      return {values.begin(), values.end()};
    }
  }

  template <class T>
  static int code(int value) {
    if (__is_same(T, int4b_t)) return value & 15;
    if (__is_same(T, fp8_e8m0_t)) return 127 + value;  // of two to that power
    const uint32_t codes = __is_same(T, fp8_e4m3fn_t) ? 0x44403800
                           : __is_same(T, fp8_e5m2_t) ? 0x42403C00
                           : __is_same(T, hifloat8_t) ? 0x14100800
                                                      : 0x05040200;
    const int sign = kIsPacked<T> ? 8 : 128;
    return static_cast<int>(codes >> (8 * std::abs(value)) & 255) | (value < 0 ? sign : 0);
  }

  int rows;
  int columns;
  vector<float> values;
};

inline const Matrix kA = Matrix::random(kM, kK, 1);
inline const Matrix kB = Matrix::random(kN, kK, 2);
inline const Matrix kProduct = kA.times(kB);
inline const Matrix kBias = Matrix::random(1, kN, 3);
inline const Matrix kWithBias = kProduct.map([](float x, int j) { return x + kBias(0, j); });

// Both stay on the device until the program ends.
template <class T>
T* upload(const vector<T>& values) {
  void* start = nullptr;
  const size_t bytes = values.size() * sizeof(T);
  OK(aclrtMalloc(&start, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  OK(aclrtMemcpy(start, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  return static_cast<T*>(start);
}

template <class T>
T* upload(const Matrix& matrix) {
  return upload(matrix.as<T>());
}

template <class Body>
__global__ __mix__(1, 2) void mixed(Body body) {
  body();
}

// All three cores run body(result), and the result starts as ones.
template <class T, class Body>
void expect_from_all(const char* what, const Matrix& wanted, Body body) {
  using Code = std::conditional_t<__is_class(T), uint8_t, T>;
  const vector<T> values = wanted.as<T>();
  vector<Code> codes(values.size());
  std::memcpy(codes.data(), values.data(), values.size() * sizeof(T));
  const OnDevice<Code> result(vector<Code>(codes.size(), 1));
  const auto bound = [body, start = reinterpret_cast<T*>(result.data())] { body(start); };
#ifdef __clang_analyzer__  // the linter cannot read a launch in a header
  mixed(bound);
#else
  mixed<<<1, nullptr, nullptr>>>(bound);
#endif
  if (aclrtSynchronizeDevice() != ACL_SUCCESS) expect(false, what, __LINE__);
  expect_same(what, result.read(), codes);
}

template <class T, class Body>
void expect_from_cube(const char* what, const Matrix& wanted, Body body) {
  expect_from_all<T>(what, wanted, [body](T* result) {
    if ASCEND_IS_AIC
      body(result);
  });
}

inline void settle() { PipeBarrier<PIPE_ALL>(); }

template <class T>
LocalTensor<T> at(TPosition position, uint32_t bytes, uint32_t address = 0) {
  return {position, address, bytes / 32 * kC0<T>};
}

// L1 in slots of 32 KB.
template <class T>
LocalTensor<T> l1(uint32_t slot) {
  return at<T>(TPosition::A1, 32768, slot * 32768);
}
template <class T>
LocalTensor<T> l0a() {
  return at<T>(TPosition::A2, 32768);
}
template <class T>
LocalTensor<T> l0b() {
  return at<T>(TPosition::B2, 32768);
}
template <class T>
LocalTensor<T> l0c() {
  return at<T>(TPosition::CO1, 32768);
}
template <class T>
LocalTensor<T> ub() {
  return at<T>(TPosition::VECCALC, 32768);
}

// The vector cores wait for what the cube core has done. Each then stores `count` elements.
template <class T>
void store_ubs(T* result, uint32_t count, int cores, int first = 0) {
  if ASCEND_IS_AIC {
    settle();
    CrossCoreSetFlag<2, PIPE_FIX>(0);
    return;
  }
  CrossCoreWaitFlag(0);
  settle();
  const int index = static_cast<int>(GetSubBlockIdx()) - first;
  if (index >= 0 && index < cores) DataCopy(in_gm(result + (index * count)), ub<T>(), count);
}

// All three cores run body(), after which slot 3 of L1 must start with `wanted`.
template <class T, class Body>
void expect_in_l1(const char* what, const Matrix& wanted, Body body) {
  expect_from_all<T>(what, wanted, [body, count = wanted.values.size()](T* result) {
    body();
    settle();
    if constexpr (kIs3510) {
      DataCopyL1ToUB(ub<T>(), l1<T>(3), count);
      store_ubs(result, count, 1);
    } else {
      DataCopy(in_gm(result), l1<T>(3), count);
    }
  });
}

template <class T>
LocalTensor<T> staged(uint32_t slot, T* matrix, uint16_t rows, uint16_t columns) {
  const uint16_t units = columns / (kIsPacked<T> ? 2 : 1);
  DataCopy(l1<T>(slot), in_gm(matrix), Nd2NzParams(1, rows, units, 0, units, rows, 1, 0));
  settle();
  return l1<T>(slot);
}

template <class T>
void load_whole(const LocalTensor<T>& to, const LocalTensor<T>& from, uint16_t rows, uint16_t depth,
                bool is_left) {
  const uint16_t down = rows / 16;
  const uint16_t across = depth / kC0<T>;
  if constexpr (kIs3510) {
    LoadData(to, from, LoadData2DParamsV2(0, 0, down, across, down, down, false, 0));
  } else if (is_left) {
    for (uint16_t i = 0; i < down; ++i)
      LoadData(to[i * 16 * depth], from, LoadData2DParams(i, across, down, 0, 0, false, 0));
  } else {
    LoadData(to, from, LoadData2DParams(0, down * across, 1, 0, 0, false, 0));
  }
  settle();
}

// Two matrices on the device, and the plain steps of their product.
template <class T, class U = T>
struct Factors {
  using Sum = SumOf<T>;

  explicit Factors(const Matrix& left = kA, const Matrix& right = kB)
      : a(upload<T>(left)), b(upload<U>(right)), m(left.rows), n(right.rows), k(left.columns) {}

  void load_left() const { load_whole(l0a<T>(), staged(0, a, m, k), m, k, true); }
  void load_right() const { load_whole(l0b<U>(), staged(1, b, n, k), n, k, false); }
  void load() const {
    load_left();
    load_right();
  }
  [[nodiscard]] MmadParams params(bool from_zero = true) const {
    return {m, n, k, 0, false, from_zero};
  }
  void multiply() const {
    settle();
    Mmad(l0c<Sum>(), l0a<T>(), l0b<U>(), params());
    settle();
  }
  LocalTensor<Sum> sums() const {
    load();
    multiply();
    return l0c<Sum>();
  }
  void store(Sum* result) const {
    settle();
    Fixpipe(in_gm(result), l0c<Sum>(), FixpipeParamsV220(n, m, (m + 15) / 16 * 16, n, false));
  }

  // body() leaves `wanted` in L0C.
  template <class Body>
  void expect_sums(const char* what, const Matrix& wanted, Body body) const {
    expect_from_cube<Sum>(what, wanted, [body, *this](Sum* result) {
      body();
      store(result);
    });
  }

  // body() loads one factor in another way.
  template <class Body>
  void expect_left(const char* what, Body body, const Matrix& wanted = kProduct) const {
    expect_sums(what, wanted, [body, *this] { load_right(), body(), multiply(); });
  }
  template <class Body>
  void expect_right(const char* what, Body body, const Matrix& wanted = kProduct) const {
    expect_sums(what, wanted, [body, *this] { load_left(), body(), multiply(); });
  }

  T* a;
  U* b;
  uint16_t m;
  uint16_t n;
  uint16_t k;
};

// An image of 7 by 9 pixels under a filter of 2 by 2 with gaps, which makes kM rows of kK.
struct Image {
  static constexpr uint8_t kMargins[4] = {1, 0, 2, 0};
  static constexpr uint16_t kHeight = 7, kWidth = 9, kChannels = 32;
  static constexpr uint8_t kStepH = 2, kDilationW = 2;
  static constexpr float kPadding = 2;

  static Matrix pixels() { return Matrix::random(kHeight * kWidth, kChannels, 4); }

  static Matrix unfolded(int plane) {
    return {kM, kK, [plane, image = pixels()](int i, int j) {
              const int tap = j / plane % 4;
              const int y = (i / 8 * kStepH) + (tap / 2) - kMargins[2];
              const int x = (i % 8) + (tap % 2 * kDilationW) - kMargins[0];
              const int channel = (j / plane / 4 * plane) + (j % plane);
              return y < 0 || x < 0 ? kPadding : image((y * kWidth) + x, channel);
            }};
  }
};

// Weights of which two in every four are 0, the other two, and their places.
struct Sparse {
  static int place(int row, int group, int which) {
    constexpr int kPairs[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
    return kPairs[((row * 5) + group) % 6][which];
  }

  Matrix whole{kN, kK, [](int i, int j) {
                 return j % 4 == place(i, j / 4, 0) || j % 4 == place(i, j / 4, 1) ? kB(i, j) : 0;
               }};
  Matrix kept{kN, kK / 2, [](int i, int j) { return kB(i, (j / 2 * 4) + place(i, j / 2, j % 2)); }};
  Matrix places{kN, kK / 8, [](int i, int j) {
                  const auto of = [i](int at) {
                    return place(i, at, 0) | (place(i, at, 1) - 1) << 2;
                  };
                  return of(2 * j) | of((2 * j) + 1) << 4;
                }};
};

// Powers of two for each 32 elements of the rows of kA and kB.
struct Scales {
  static Matrix applied(const Matrix& matrix, const Matrix& powers) {
    return {matrix.rows, matrix.columns,
            [&](int i, int j) { return std::ldexp(matrix(i, j), powers(i, j / 32)); }};
  }

  // In fractals of 16 by 2, row after row.
  static fp8_e8m0_t* in_zz(const Matrix& powers) {
    return upload<fp8_e8m0_t>(Matrix(powers.rows * 2, 2, [&](int i, int j) {
      return powers((i / 32 * 16) + (i % 16), (i / 16 % 2 * 2) + j);
    }));
  }

  Matrix left = Matrix::random(kM, kK / 32, 5);
  Matrix right = Matrix::random(kN, kK / 32, 6);
  Matrix product = applied(kA, left).times(applied(kB, right));
};

// The 64 bits with which a copy out of L0C scales, and for bytes offsets.
inline uint64_t factor_of(float scale, int offset = 0, bool is_signed = false) {
  return __builtin_bit_cast(uint32_t, scale) | uint64_t(offset & 511) << 37 |
         uint64_t(is_signed) << 46;
}

inline float scale_of_column(int column) { return 0.25F * static_cast<float>(1 + (column % 5)); }

inline uint64_t* column_factors(int offset = 0, bool is_signed = false) {
  vector<uint64_t> factors(kN);
  for (int j = 0; j < kN; ++j) factors[j] = factor_of(scale_of_column(j), offset, is_signed);
  return upload(factors);
}

inline const Matrix kByColumn = kProduct.map([](float x, int j) { return x * scale_of_column(j); });
inline const Matrix kRectified = kProduct.map([](float x, int) { return std::max(x, 0.0F); });

inline Matrix scaled(const Matrix& matrix, float scale) {
  return matrix.map([scale](float x, int) { return x * scale; });
}

inline Matrix as_bytes(const Matrix& matrix, float offset, float least) {
  return matrix.map(
      [=](float x, int) { return std::clamp(std::nearbyint(x) + offset, least, least + 255); });
}
