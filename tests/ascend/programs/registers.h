// What the programs for registers share.
#pragma once

#include "c_api/asc_simd.h"
#include "check.h"

using Reg::MaskMergeMode;
using Reg::MaskPattern;
using Reg::MaskReg;
using Reg::RegTensor;

constexpr auto kAdvance = Reg::PostLiteral::POST_MODE_UPDATE;

template <class T>
__ubuf__ T* address(const LocalTensor<T>& tensor) {
  return (__ubuf__ T*)tensor.GetPhyAddr();
}

// Copies of three buffers in the UB. It is no template, so that each case compiles quickly.
class Staged {
 public:
  struct Buffers {
    uint8_t* starts[3];
    size_t bytes[3];
  };

  explicit Staged(const Buffers& buffers) : buffers_(buffers) {
    LocalMemAllocator<> ub;
    for (int i = 0; i < 3; ++i) tensors_[i] = load(ub, buffers.starts[i], buffers.bytes[i]);
    PipeBarrier<PIPE_ALL>();
  }
  ~Staged() {
    PipeBarrier<PIPE_ALL>();
    DataCopy(in_gm(buffers_.starts[0]), tensors_[0], buffers_.bytes[0]);
  }

  __ubuf__ void* operator[](int i) const { return address(tensors_[i]); }

 private:
  Buffers buffers_;
  LocalTensor<uint8_t> tensors_[3];
};

template <auto kFunction, class To, class From>
__global__ __vector__ void call_staged(Staged::Buffers buffers) {
  const Staged ub(buffers);
  kFunction((__ubuf__ To*)ub[0], (__ubuf__ From*)ub[1], (__ubuf__ From*)ub[2]);
}

template <class To, class From>
vector<To> launched([[maybe_unused]] void (*kernel)(Staged::Buffers), const vector<To>& dst,
                    const vector<From>& a, const vector<From>& b) {
  const OnDevice<To> z(dst);
  const OnDevice<From> x(a), y(b);
#ifndef __clang_analyzer__  // the linter cannot read a launch in a header
  kernel<<<1, nullptr, nullptr>>>(
      {{(uint8_t*)z.data(), (uint8_t*)x.data(), (uint8_t*)y.data()},
       {dst.size() * sizeof(To), a.size() * sizeof(From), b.size() * sizeof(From)}});
#endif
  OK(aclrtSynchronizeDevice());
  return z.read();
}

// What dst holds after kFunction(dst, a, b).
template <auto kFunction, class To, class From>
vector<To> called(const vector<To>& dst, const vector<From>& a, const vector<From>& b) {
  return launched(call_staged<kFunction, To, From>, dst, a, b);
}
