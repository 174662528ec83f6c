#pragma once

// Convolution and matrix products, whose weights are in the banks of WRAM.

#include "twinpu_bang/reduce.h"

namespace twinpu::bang {

// What one call gives, apart from its types.
struct Product {
  Window window;
  uint32_t outputs;
  int fix_position = 0;
  const void* addend = nullptr;
  bool addend_is_matrix = false;
};

// The input channels of each tap are padded to a line, which is shorter for the narrower type.
inline uint64_t tap_bytes(const Window& window, Type from, Type weight) {
  const uint64_t line = size_of(from) > size_of(weight) ? 32 : 64;
  const uint64_t bytes = ((uint64_t{window.channels} * size_of(weight)) + line - 1) / line * line;
  const uint64_t taps = uint64_t{window.rows} * window.columns;
  // With 64 banks, each output channel of an integer filter fills whole lines of 64 bytes too.
  if (wram_banks() != 64 || weight >= Type::kHalf || taps * bytes % 64 == 0) return bytes;
  if (taps == 1) return bytes + 32;
  twinpu_stop(Kind::kUnsupported,
              "with padding after each output channel of its filter is not supported by twinpu");
}

inline void convolve(Type to, void* dst, Type from, const void* src, Type weight,
                     const void* filter, const Product& product) {
  if (__is_mpu()) return;
  const Window& window = product.window;
  check_window(window);
  check_fix_position(product.fix_position);
  check_length(uint64_t{window.channels} * size_of(from), 64);
  check_length(uint64_t{product.outputs} * size_of(to), 64 * size_of(to));
  if (window.row_step > 1023 || window.column_step > 1023)
    twinpu_fault("is given a stride over 1023");
  const int64_t row_bytes = int64_t{product.outputs} * size_of(to);
  const uint64_t dst_bytes = window.positions() * row_bytes;
  check_apart({dst, dst_bytes, src,
               uint64_t{window.height} * window.width * window.channels * size_of(from)});
  if (product.addend != nullptr && !product.addend_is_matrix)
    check_apart({dst, dst_bytes, product.addend, static_cast<uint64_t>(row_bytes)}, "destination",
                "bias");

  const Filter weights{
      {filter, Space::kWeight, 32},   weight, product.outputs, wram_banks(), wram_bank_stride(),
      tap_bytes(window, from, weight)};
  const Operand addend =
      product.addend == nullptr
          ? Operand{}
          : Operand{nram(product.addend), product.addend_is_matrix ? row_bytes : 0};
  issue(Pipe::kVector, Convolve{to, from, product.fix_position, window, nram(dst), nram(src),
                                weights, addend, kIs2xx});
}

template <class To, class From, class Weight>
void fixed_product(To* dst, const From* src, const Weight* filter, const Product& product) {
  constexpr TypeSet kFixed = kTypes<int8_t, int16_t>;
  if constexpr (contains<To>(kTypes<int16_t>))
    twinpu_reject("with an int16 result is not supported by twinpu");
  require<contains<To>(kHalfAndFloat | kTypes<int16_t>) && contains<From>(kFixed) &&
          contains<Weight>(kFixed) && (!kIs2xx || sizeof(Weight) <= sizeof(From))>();
  convolve(type_of<To>(), dst, type_of<From>(), src, type_of<Weight>(), filter, product);
}

// Only 3xx mixes types, and only float with one of 16 bits.
template <class From, class Weight>
void floating_product(float* dst, const From* src, const Weight* filter, const Product& product) {
  require<kGeneration >= 3 && contains<From>(kFloatTypes) && contains<Weight>(kFloatTypes) &&
          (__is_same(From, Weight) || (kGeneration == 3 && sizeof(From) != sizeof(Weight)))>();
  convolve(Type::kFloat, dst, type_of<From>(), src, type_of<Weight>(), filter, product);
}

// M rows of K, as an image that a 1 x 1 kernel slides down.
inline Window matrix(uint32_t m, uint32_t k) { return {k, m}; }

}  // namespace twinpu::bang

template <class From, class Weight>
void __bang_conv(float* dst, const From* src, const Weight* kernel, uint32_t channel_input,
                 uint32_t height, uint32_t width, uint32_t kernel_height, uint32_t kernel_width,
                 uint32_t stride_width, uint32_t stride_height, uint32_t channel_output) {
  twinpu::bang::floating_product(
      dst, src, kernel,
      {{channel_input, height, width, kernel_height, kernel_width, stride_height, stride_width},
       channel_output});
}

template <class To, class From, class Weight>
void __bang_conv(To* dst, const From* src, const Weight* kernel, const To* bias,
                 uint32_t channel_input, uint32_t height, uint32_t width, uint32_t kernel_height,
                 uint32_t kernel_width, uint32_t stride_width, uint32_t stride_height,
                 uint32_t channel_output, int fix_position) {
  twinpu::bang::fixed_product(
      dst, src, kernel,
      {{channel_input, height, width, kernel_height, kernel_width, stride_height, stride_width},
       channel_output,
       fix_position,
       bias});
}

template <class To, class From, class Weight>
void __bang_conv(To* dst, const From* src, const Weight* kernel, uint32_t channel_input,
                 uint32_t height, uint32_t width, uint32_t kernel_height, uint32_t kernel_width,
                 uint32_t stride_width, uint32_t stride_height, uint32_t channel_output,
                 int fix_position) {
  __bang_conv<To>(dst, src, kernel, nullptr, channel_input, height, width, kernel_height,
                  kernel_width, stride_width, stride_height, channel_output, fix_position);
}

template <class BiasOrChannels>
TWINPU_UNSUPPORTED("a convolution with dilation")
void __bang_conv(void*, const void*, const void*, BiasOrChannels, uint32_t, uint32_t, uint32_t,
                 uint32_t, uint32_t, uint32_t, uint32_t, int, int, uint32_t, ...);

// `src1` holds the columns of the K x N matrix as its output channels.
template <class T>
void __bang_matmul(float* dst, const T* src0, const T* src1, uint32_t m, uint32_t k, uint32_t n) {
  twinpu::bang::floating_product(dst, src0, src1, {twinpu::bang::matrix(m, k), n});
}

template <class To, class From, class Weight>
void __bang_matmul(To* dst, const From* src0, const Weight* src1, const To* src2, uint32_t m,
                   uint32_t k, uint32_t n, int fix_position) {
  twinpu::bang::fixed_product(dst, src0, src1,
                              {twinpu::bang::matrix(m, k), n, fix_position, src2, true});
}

template <class To, class From, class Weight>
void __bang_matmul(To* dst, const From* src0, const Weight* src1, uint32_t m, uint32_t k,
                   uint32_t n, int fix_position) {
  __bang_matmul<To>(dst, src0, src1, nullptr, m, k, n, fix_position);
}

// One row of `width` inputs to `height` outputs.
template <class T>
void __bang_mlp(float* dst, const T* src, const T* filter, uint32_t height, uint32_t width) {
  __bang_matmul(dst, src, filter, 1, width, height);
}

template <class To, class From, class Weight>
void __bang_mlp(To* dst, const From* src, const To* bias, const Weight* filter, uint32_t height,
                uint32_t width, int fix_position) {
  twinpu::bang::fixed_product(dst, src, filter,
                              {twinpu::bang::matrix(1, width), height, fix_position, bias});
}

template <class To, class From, class Weight>
void __bang_mlp(To* dst, const From* src, const Weight* filter, uint32_t height, uint32_t width,
                int fix_position) {
  __bang_matmul(dst, src, filter, 1, width, height, fix_position);
}

// Reorders output channels so that a plain copy to WRAM puts each in its bank.
template <class T>
void __bang_reshape_filter(T* dst, const twinpu::isa::Same<T>* src, uint32_t n, uint32_t h,
                           uint32_t w, uint32_t c) {
  using namespace twinpu::bang;
  require<contains<T>(kChipTypes | kInts)>();
  if (__is_mpu()) return;
  const uint64_t channel = uint64_t{h} * w * c * sizeof(T);
  check_multiple(channel, kIs2xx ? 128 : 32);
  if (n == 0 || n % Filter::kRound != 0)
    twinpu_stop(Kind::kMisaligned, "is given n = %u, but needs a positive multiple of 64", n);
  check_apart({dst, n * channel, src, n * channel});
  const uint64_t banks = wram_banks();
  const int64_t rounds = n / Filter::kRound;
  const auto run = static_cast<int64_t>(Filter::kRound / banks * channel);
  const auto side = [&](const void* start, int64_t bank_stride, int64_t round_stride) {
    return Region{nram(start),
                  static_cast<uint64_t>(run),
                  {banks, bank_stride},
                  {static_cast<uint64_t>(rounds), round_stride}};
  };
  issue(Pipe::kVector,
        Copy{side(dst, run * rounds, run), side(src, run, run * static_cast<int64_t>(banks))});
}
