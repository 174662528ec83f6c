#pragma once

// Instructions that fold many elements into each result.

#include "twinpu/isa/operand.h"

namespace twinpu::isa {

enum class Fold : uint8_t {
  kSum,           // in float, rounded once
  kMean,          // likewise
  kPairwiseSum,   // neighbours, level by level, each sum rounded to the type
  kMax,           // NaN wins
  kMin,           //
  kMaxOfNumbers,  // NaN loses
  kMinOfNumbers,  //
  kMaxOrFirst,    // NaN loses unless it comes first
  kMinOrFirst,    //
};

// Folds each row to one value. If `index_bytes` is set, the place of the first extreme follows it.
struct Reduce {
  Fold fold{};
  Type type{};
  uint8_t index_bytes = 0;
  uint32_t chain = 0;  // a pairwise sum adds up groups of this many elements one after another
  uint64_t count = 0;
  uint64_t rows = 1;
  Operand to;  // rows are inner_stride apart
  Operand from;
  bool finite = false;
  bool of_magnitudes = false;
  uint64_t* kept = nullptr;  // if set, a register that also gets the first result
};

// A window sliding over an image in height, width, channel order. Partial windows are dropped.
// Its taps are the pixels that it has, counted row by row.
struct Window {
  uint32_t channels = 1;
  uint32_t height = 1;
  uint32_t width = 1;
  uint32_t rows = 1;
  uint32_t columns = 1;
  uint32_t row_step = 1;
  uint32_t column_step = 1;
  uint32_t row_dilation = 1;  // from one tap to the next, in pixels
  uint32_t column_dilation = 1;

  [[nodiscard]] uint64_t taps() const { return uint64_t{rows} * columns; }
  [[nodiscard]] uint64_t row_span() const { return (uint64_t{rows - 1} * row_dilation) + 1; }
  [[nodiscard]] uint64_t column_span() const {
    return (uint64_t{columns - 1} * column_dilation) + 1;
  }
  [[nodiscard]] uint64_t out_height() const { return ((height - row_span()) / row_step) + 1; }
  [[nodiscard]] uint64_t out_width() const { return ((width - column_span()) / column_step) + 1; }
  [[nodiscard]] uint64_t positions() const { return out_height() * out_width(); }
};

// Folds the taps of each position, channel by channel. Either result is optional.
struct Pool {
  Fold fold{};
  Type type{};
  Window window;
  Pointer to;
  Pointer from;
  bool finite = false;
  Pointer index;  // of the first tap that has the extreme: unsigned, and as wide as an element
};

// The reverse: `to` is the image, and each element of `from` goes to the taps of its position, in
// the order of the positions. Pixels that no window has keep their values. There is no dilation.
struct Unpool {
  enum class Share : uint8_t {
    kWhole,   // every tap gets the element
    kEqual,   // every tap gets an equal part of it
    kChosen,  // the tap that `index` names gets it, and the others get 0
  };

  Share share{};
  bool adds = false;  // to what the taps hold
  Type type{};
  Window window;
  Pointer to;
  Pointer from;
  Operand index;  // as a Pool writes it, or one for every element
  bool finite = false;
};

// Keeps two of every four neighbours in each row, whose end is padded with zeros. A mask has a bit
// for each element, lowest first, and its rows are whole bytes. If a group of four in a given mask
// does not have two bits set, its first two elements are kept.
struct Prune {
  // A packed row has kPackedBytes for every kBlockBytes: the kept half, and then a mask with a bit
  // for every four bits of the block.
  static constexpr uint32_t kBlockBytes = 128;
  static constexpr uint32_t kPackedBytes = 96;

  enum class Form : uint8_t { kMask, kZeroed, kPacked };

  Form form{};  // of the result
  Type type{};
  uint64_t count = 0;
  uint64_t rows = 1;
  Pointer to;
  Pointer from;
  Pointer mask;  // if not set, the largest magnitudes are kept, and the first of equal ones

  [[nodiscard]] uint64_t row_bytes(Form of) const {
    const uint64_t bytes = count * size_of(type);
    if (of == Form::kPacked) return (bytes + kBlockBytes - 1) / kBlockBytes * kPackedBytes;
    return of == Form::kMask ? (count + 7) / 8 : bytes;
  }
};

// Weights in a banked memory. Output channels are dealt out in rounds of kRound: within a round
// each bank takes kRound / banks neighbouring channels, and a bank keeps its channels in order.
struct Filter {
  static constexpr uint32_t kRound = 64;

  Pointer start;
  Type type{};
  uint32_t outputs = 0;
  uint32_t banks = 1;
  uint64_t bank_stride = 0;
  uint64_t tap_bytes = 0;  // from one tap to the next, padding included
  uint64_t row_bytes = 0;  // from one output channel to the next in its bank, likewise
  bool packed = false;     // each tap is a row that Prune has packed
};

// to = (image x filter) * 2^exponent + addend, rounded once. A matrix product has a 1 x 1 window.
// Integers are summed exactly, and floating types in float. Each pixel starts a new byte.
struct Convolve {
  Type to_type{};
  Type from_type{};
  int32_t exponent = 0;
  Window window;
  Pointer to;
  Pointer from;
  Filter filter;
  Operand addend;  // of to_type, inner_stride apart per output position; optional
  bool finite = false;
  // Each position's sums start from the last sum of the one before. With a triangular filter of
  // at most one round, that makes a prefix sum.
  bool carries = false;
};

// Each of the kRound output channels of `keys` is a line of kLineBytes, which is repeated along
// `from`. Its result is the number of places where the two are equal.
struct Histogram {
  static constexpr uint32_t kLineBytes = 64;

  Type to_type{};
  uint64_t count = 0;
  Pointer to;
  Pointer from;  // of the keys' type
  Filter keys;
};

using FoldingInstructions = List<Reduce, Pool, Unpool, Prune, Convolve, Histogram>;

}  // namespace twinpu::isa
