#pragma once

// Which elements a vector operation works on: a count, or repeats of eight blocks under a mask.

#include "twinpu_ascend/sync.h"
#include "twinpu_ascend/tensor.h"

namespace AscendC {

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};

// Strides count blocks.
struct UnaryRepeatParams {
  UnaryRepeatParams() = default;
  UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep,
                    bool upperHalf = false)
      : dstBlkStride(dstBlk),
        srcBlkStride(srcBlk),
        dstRepStride(dstRep),
        srcRepStride(srcRep),
        halfBlock(upperHalf) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE, srcBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE, srcRepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  BinaryRepeatParams(uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep,
                     uint8_t src0Rep, uint8_t src1Rep)
      : dstBlkStride(dstBlk),
        src0BlkStride(src0Blk),
        src1BlkStride(src1Blk),
        dstRepStride(dstRep),
        src0RepStride(src0Rep),
        src1RepStride(src1Rep) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint8_t dstBlkStride = DEFAULT_BLK_STRIDE, src0BlkStride = DEFAULT_BLK_STRIDE,
          src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE, src0RepStride = DEFAULT_REPEAT_STRIDE,
          src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false, strideSizeMode = false;
};

}  // namespace AscendC

namespace twinpu::ascend {

constexpr uint32_t kBlocks = kRepeat / kBlock;

// The vector unit's registers. Instructions write those after the mask when they run.
struct VectorRegisters {
  static constexpr Family kFamily = kVectorModes;

  uint64_t masked_off[2];
  bool counts;  // the mask is the number of elements of the whole operation
  bool has_deq_scale;
  uint64_t deq_scale;
  Pointer deq_table;  // if there is a scale for each lane of a block
  uint64_t compared[2];
  Found total;
  Found extreme;
  uint32_t gathered;
  uint16_t merged[Merge::kLists];
};

inline VectorRegisters& vector_registers() { return state<VectorRegisters>(); }

inline void set_mask(uint64_t high, uint64_t low) {
  vector_registers().masked_off[0] = ~low;
  vector_registers().masked_off[1] = ~high;
}

// In the counter mode that is the count itself. Otherwise, more than a repeat has means all of it.
inline void set_mask_to_first(int64_t count) {
  check_range("mask", count, 0, INT64_MAX);
  if (vector_registers().counts) return set_mask(0, count);
  set_mask(count <= 64    ? 0
           : count >= 128 ? ~0ULL
                          : ~0ULL >> (128 - count),
           count >= 64 ? ~0ULL : (1ULL << count) - 1);
}

// A mask argument: the first so many elements of each repeat, or those whose bits are set.
class Mask {
 public:
  template <class Integer, class = decltype(Integer{} % 2)>
  Mask(Integer first) : first_(static_cast<int64_t>(first)) {}
  Mask(const uint64_t* bits) : bits_(bits) {}

  void set(uint32_t element_bytes) const {
    if (bits_ == nullptr) return set_mask_to_first(first_);
    set_mask(element_bytes <= 2 ? bits_[1] : 0, bits_[0]);
  }

 private:
  int64_t first_ = 0;
  const uint64_t* bits_ = nullptr;
};

// The first `count` elements of operands that have no gaps.
struct Counted {
  uint64_t count;
  bool by_register = false;  // it is really one repeat under the mask register
};

// Repeats under the mask register, which `mask` is first put in if `sets_mask`.
struct Repeated {
  uint32_t repeats;
  Mask mask = 0;
  bool sets_mask = false;
};

// dav-2201 does it through the mask register, which it leaves full. dav-3510 goes by the count.
template <bool kSetsMask = true>
Counted counted(int64_t count) {
  check_range("count", count, 0, INT32_MAX);
  if constexpr (!kIs3510 && kSetsMask) {
    set_mask(~0ULL, ~0ULL);
    vector_registers().counts = false;
  }
  return {static_cast<uint64_t>(count), !kIs3510 && !kSetsMask};
}

template <bool kSetsMask = true>
Repeated repeated(Mask mask, int64_t repeats) {
  check_range("repeatTime", repeats, 0, INT32_MAX);
  return {static_cast<uint32_t>(repeats), mask, kSetsMask};
}

// Types that only the count forms take.
template <class Work>
constexpr TypeSet kOnlyCounted =
    __is_same(Work, Counted) ? 0
                             : kBytes | kLongs | kComplexTypes | kSmallFloatTypes | kTypes<double>;

// Eight rows of one block for each repeat.
inline Shape repeats_of(uint32_t element_bytes, uint64_t repeats, uint64_t low, uint64_t high) {
  const uint32_t lanes = kRepeat / element_bytes;
  const uint64_t unused = lanes < 64 ? ~0ULL << lanes : 0;
  const bool is_full = ~(low | unused) == 0 && (lanes <= 64 || ~high == 0);
  return {
      kBlock / element_bytes, kBlocks, repeats, !is_full, {low & ~unused, lanes > 64 ? high : 0}};
}

// Calls visit(shape, repeats before it) for the whole of the work, or for its full repeats and
// then its last.
template <class Visit>
void for_each_part(const Repeated& work, uint32_t element_bytes, const Visit& visit) {
  if (work.sets_mask) work.mask.set(element_bytes);
  const VectorRegisters& registers = vector_registers();
  const uint64_t low = ~registers.masked_off[0];
  if (!registers.counts)
    return visit(repeats_of(element_bytes, work.repeats, low, ~registers.masked_off[1]), 0);
  const uint32_t lanes = kRepeat / element_bytes;
  const auto count = static_cast<uint32_t>(low);
  const uint32_t rest = count % lanes;
  visit(repeats_of(element_bytes, count / lanes, ~0ULL, ~0ULL), 0);
  if (rest > 0)
    visit(repeats_of(element_bytes, 1, rest >= 64 ? ~0ULL : (1ULL << rest) - 1,
                     rest > 64 ? (1ULL << (rest - 64)) - 1 : 0),
          count / lanes);
}

template <class Visit>
void for_each_part(const Counted& work, uint32_t element_bytes, const Visit& visit) {
  if (!kIs3510 && work.by_register) return for_each_part(Repeated{1}, element_bytes, visit);
  visit(Shape{work.count}, 0);
}

inline Operand after(Operand operand, uint64_t repeats) {
  if (operand.in_memory())
    operand.start = operand.start + (static_cast<int64_t>(repeats) * operand.outer_stride);
  return operand;
}

// Calls visit(first, count) for each run of a repeat's active elements.
template <class Visit>
void for_each_run(const Shape& shape, const Visit& visit) {
  if (!shape.masked) return visit(0, shape.count * shape.inner);
  using Bits = unsigned __int128;
  for (Bits left = (Bits{shape.mask[1]} << 64) | shape.mask[0]; left != 0;
       left &= left + (left & -left)) {
    const uint64_t first = __builtin_ctzg(left);
    visit(first, __builtin_ctzg(~(left >> first), 128));
  }
}

struct Side {
  const Operand& operand;
  uint64_t element_bytes;

  // From its first byte to its last. Strides are never negative.
  [[nodiscard]] uint64_t extent(const Shape& shape) const {
    return ((shape.outer - 1) * operand.outer_stride) + ((shape.inner - 1) * operand.inner_stride) +
           (shape.count * element_bytes);
  }
};

// The same work in the longest rows that the strides allow.
template <class... Sides>
Shape join_rows(Shape shape, const Sides&... sides) {
  const auto steps_by = [&](int64_t Operand::* stride, uint64_t elements) {
    return ((!sides.operand.in_memory() ||
             static_cast<uint64_t>(sides.operand.*stride) == elements * sides.element_bytes) &&
            ...);
  };
  if (shape.inner == 1 || !steps_by(&Operand::inner_stride, shape.count)) return shape;
  shape.count *= shape.inner;
  shape.inner = 1;
  return !shape.masked && steps_by(&Operand::outer_stride, shape.count)
             ? Shape{shape.count * shape.outer}
             : shape;
}

inline void check_block_stride(const Shape& shape, const Operand& dst) {
  if (shape.inner > 1 && dst.inner_stride == 0 &&
      (!shape.masked || ((shape.mask[0] >> shape.count) | shape.mask[1]) != 0))
    twinpu_stop(Kind::kOverlap,
                "writes several blocks with a dstBlkStride of 0, which is undefined");
}

template <class T>
Pointer pointer(const AscendC::LocalTensor<T>& tensor, uint16_t alignment = kBlock) {
  return tensor.twinpu_view().pointer(alignment);
}

// For the C API.
inline Pointer pointer(const volatile void* address, uint16_t alignment = kBlock) {
  return {const_cast<const void*>(address), Space::kVector, alignment};
}

template <class Place>
Operand strided(const Place& place, uint32_t block_stride = 1, uint32_t repeat_stride = kBlocks) {
  return {pointer(place), int64_t{block_stride} * kBlock, int64_t{repeat_stride} * kBlock};
}

// `place` says whether the vendor's compiler orders it.
template <class Descriptor>
void issue_vector(const Pointer& place, const Descriptor& descriptor) {
  if (does_vector_work()) issue(Pipe::kVector, descriptor, order_for(place));
}

// Between the steps of one operation.
inline void after_last_step() {
  issue(Pipe::kVector, Fence{only(Pipe::kVector), only(Pipe::kVector)});
}

// Lets scalar code see the registers that earlier instructions write. It orders no memory.
inline void await_registers() { issue(Pipe::kScalar, Fence{only(Pipe::kVector), 0}); }

// A scalar operand that the vector unit reads from the UB.
template <class T>
T fetch(const Pointer& from) {
  T value{};
  issue_vector(from, Copy{{{&value}, sizeof value}, {from, sizeof value}});
  await_registers();
  return value;
}

// For elements that the card leaves undefined.
constexpr Operand kGarbage{{}, 0, 0, uint64_t{kFreshPattern} * 0x100000001};

// The card overwrites an operation's working space.
inline void spoil(Pointer start, uint64_t bytes) {
  if (bytes == 0) return;
  after_last_step();
  issue_vector(start,
               Map{kOpId<op::Move>, Type::kUint16, false, {bytes / 2}, {start}, {kGarbage}, true});
}

}  // namespace twinpu::ascend

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };

TWINPU_SECTION("Mode registers")
TWINPU_API(SetMaskCount SetMaskNorm SetVectorMask ResetMask, "S", kYes, kYes)
inline void SetMaskCount() { twinpu::ascend::vector_registers().counts = true; }
inline void SetMaskNorm() { twinpu::ascend::vector_registers().counts = false; }
inline void ResetMask() { twinpu::ascend::set_mask(~0ULL, ~0ULL); }

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
  twinpu::ascend::set_mask(maskHigh, maskLow);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t len) {
  using namespace twinpu::ascend;
  check_range("len", len, 0, INT32_MAX);
  mode == MaskMode::COUNTER ? set_mask(0, len) : set_mask_to_first(len);
}

}  // namespace AscendC
