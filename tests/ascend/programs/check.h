// What the self-checking programs share. Each stops at its first wrong result.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;
using std::vector;

constexpr bool kIs3510 = TWINPU_ARCH == 3510;

inline int checks = 0;

inline void expect(bool holds, const char* what, int line) {
  ++checks;
  if (holds) return;
  std::printf("line %d: %s\n", line, what);
  std::exit(1);
}
#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define OK(...) EXPECT((__VA_ARGS__) == ACL_SUCCESS)

// Checks inside a kernel stop it with their line.
#define ENSURE ascendc_assert

inline void report() { std::printf("%d checks passed\n", checks); }

// A type that holds every T, and the results of plain arithmetic on it.
template <class T>
using Wide = std::conditional_t<__is_integral(T), __int128, float>;

inline __int128 product(__int128 a, __int128 b) { return static_cast<unsigned __int128>(a) * b; }
inline float product(float a, float b) { return a * b; }

// NaN wins, and +0 beats -0.
inline __int128 larger(__int128 a, __int128 b) { return a < b ? b : a; }
inline float larger(float a, float b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? b : a;
}

// Equal as bits, both NaN, or within a relative tolerance.
template <class T>
void expect_same(const char* what, const vector<T>& found, const vector<T>& wanted,
                 double tolerance = 0) {
  EXPECT(found.size() == wanted.size());
  for (size_t i = 0; i < found.size(); ++i) {
    const double x = static_cast<Wide<T>>(found[i]);
    const double y = static_cast<Wide<T>>(wanted[i]);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): -0 is not +0
    if (std::memcmp(&found[i], &wanted[i], sizeof(T)) == 0 || (std::isnan(x) && std::isnan(y)) ||
        (tolerance > 0 && std::abs(x - y) < (tolerance * std::abs(y)) + 1e-7))
      continue;
    std::printf("%s: element %zu is %.9g, not %.9g, in %s\n", what, i, x, y, __PRETTY_FUNCTION__);
    std::exit(1);
  }
}

// Every pair of 16 extremes meets in samples(n, 1) and samples(n, 16). The rest are random.
template <class T>
vector<T> samples(size_t count, size_t run = 1) {
  using Limits = std::numeric_limits<std::conditional_t<__is_integral(T), T, float>>;
  const Wide<T> most = __is_same(T, half) ? 65504 : Limits::max();
  vector<Wide<T>> extremes = {0, 1, -1, 2, -2, 3, 7, -100, most, most - 1, -most, -most - 1};
  if constexpr (!__is_integral(T))
    extremes.insert(extremes.end(), {-0.0F, INFINITY, -INFINITY, NAN});
  vector<T> values(count);
  uint64_t state = run;
  for (size_t i = 0; i < count; ++i) {
    state = (state * 6364136223846793005U) + 1442695040888963407U;
    const Wide<T> random = __is_integral(T) ? static_cast<Wide<T>>(state ^ (state >> 32))
                                            : (static_cast<Wide<T>>(state >> 54) / 64) - 8;
    values[i] = static_cast<T>(i < 256 ? extremes[i / run % 16 % extremes.size()] : random);
  }
  return values;
}

template <class T>
class OnDevice {
 public:
  explicit OnDevice(const vector<T>& values) : bytes_(values.size() * sizeof(T)) {
    OK(aclrtMalloc(&start_, bytes_, ACL_MEM_MALLOC_HUGE_FIRST));
    OK(aclrtMemcpy(start_, bytes_, values.data(), bytes_, ACL_MEMCPY_HOST_TO_DEVICE));
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { aclrtFree(start_); }

  [[nodiscard]] T* data() const { return static_cast<T*>(start_); }

  [[nodiscard]] vector<T> read() const {
    vector<T> values(bytes_ / sizeof(T));
    OK(aclrtMemcpy(values.data(), bytes_, start_, bytes_, ACL_MEMCPY_DEVICE_TO_HOST));
    return values;
  }

 private:
  void* start_ = nullptr;
  size_t bytes_;
};

template <class T>
GlobalTensor<T> in_gm(T* start) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(start);
  return tensor;
}

template <class Body>
__global__ __mix__(0, 1) void kernel(Body body) {
  body();
}

template <class Body>
void launch(int blocks, Body body) {
#ifdef __clang_analyzer__  // the linter cannot read a launch in a header
  if (blocks > 0) kernel(body);
#elif defined(TWINPU_ENABLE_SIMT)
  kernel<<<blocks, 1, 0, nullptr>>>(body);
#else
  kernel<<<blocks, nullptr, nullptr>>>(body);
#endif
  OK(aclrtSynchronizeDevice());
}

template <class T>
LocalTensor<T> load(LocalMemAllocator<>& ub, T* start, uint32_t count) {
  const LocalTensor<T> tensor = ub.Alloc<T>(count);
  DataCopy(tensor, in_gm(start), count);
  return tensor;
}

// Runs body(dst, a, b) on copies in the UB, of whole blocks, and returns what dst then holds.
template <class To, class From, class Body>
vector<To> in_ub(const vector<To>& dst, const vector<From>& a, const vector<From>& b, Body body) {
  const OnDevice<To> z(dst);
  const OnDevice<From> x(a), y(b);
  launch(1, [body, z = z.data(), x = x.data(), y = y.data(), results = dst.size(), n = a.size()] {
    LocalMemAllocator<> ub;
    const LocalTensor<To> result = load(ub, z, results);
    const LocalTensor<From> first = load(ub, x, n), second = load(ub, y, n);
    PipeBarrier<PIPE_ALL>();
    body(result, first, second);
    PipeBarrier<PIPE_ALL>();
    DataCopy(in_gm(z), result, results);
  });
  return z.read();
}

// The ways to say which elements a vector operation works on.
struct Form {
  enum Kind : uint8_t { kCount, kFirst, kBits } kind;
  uint64_t mask[2];  // or the count
  uint8_t repeats;
  uint8_t block_strides[3];  // of dst and the sources
  uint8_t repeat_strides[3];

  // Calls visit(dst index, first source's, second source's), for a repeat of so many lanes.
  template <class Visit>
  void for_each(size_t lanes, size_t to_bytes, size_t from_bytes, Visit visit) const {
    for (size_t i = 0; i < (kind == kCount ? mask[0] : repeats * lanes); ++i) {
      const size_t lane = i % lanes;
      if (kind == kFirst && lane >= mask[0]) continue;
      if (kind == kBits && ((mask[lane / 64] >> (lane % 64)) & 1) == 0) continue;
      const auto at = [&](int operand, size_t per_block) {
        const size_t block =
            (i / lanes * repeat_strides[operand]) + (lane / per_block * block_strides[operand]);
        return kind == kCount ? i : (block * per_block) + (lane % per_block);
      };
      visit(at(0, 32 / to_bytes), at(1, 32 / from_bytes), at(2, 32 / from_bytes));
    }
  }
};
