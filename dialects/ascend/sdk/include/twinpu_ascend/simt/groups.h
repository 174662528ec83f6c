#pragma once

// Cooperative groups. A group is some lanes of a warp, or else a row of whole warps.

#include "twinpu_ascend/simt/warp.h"

namespace twinpu::ascend {

struct Group {
  static Group tile(uint32_t size) {
    if (size > kWarp) return {size, 0};
    return {kWarp, ~0U >> (kWarp - size) << (lane() & -size)};
  }

  [[nodiscard]] uint32_t size() const {
    if (width == kWarp) return __builtin_popcount(lanes);
    return smaller<uint32_t>(width, triple_at(twinpu_core()->ids, kBlockShape).volume());
  }
  [[nodiscard]] uint32_t rank() const {
    return width == kWarp ? __builtin_popcount(lanes & lanemask_lt()) : thread_in_block() % width;
  }
  // Its lanes of `count` ranks from `first` on.
  [[nodiscard]] uint32_t lanes_from(uint32_t first, uint32_t count) const {
    const auto without = [&](uint32_t ranks) {
      uint32_t left = lanes;
      for (; ranks > 0; --ranks) left &= left - 1;
      return left;
    };
    return without(first) & ~without(first + count);
  }

  void sync() const { expect_all(twinpu_meet(width, 0).present); }
  void expect_all(uint32_t present) const {
    const uint32_t missing = lanes & ~present;
    if (missing == 0) return;
    twinpu_error(Kind::kDivergentBarrier,
                 "is not reached by the lanes %#x of its group\nmake the whole group call it",
                 missing);
  }

  template <class T>
  T value_of(T own, uint64_t source) const {
    const Offers<T> offers(width, own);
    expect_all(offers.present());
    return offers[width == kWarp ? __builtin_ctz(lanes_from(source, 1)) : source];
  }
  template <class T>
  T value_or_own(T own, uint64_t source) const {
    return value_of(own, source < size() ? source : rank());
  }

  // A bit for each rank.
  [[nodiscard]] uint32_t ballot(bool yes) const {
    const uint32_t votes = vote(yes);
    uint32_t ranks = 0;
    for (uint32_t left = lanes, bit = 1; left != 0; left &= left - 1, bit *= 2)
      ranks |= (votes & left & -left) != 0 ? bit : 0;
    return ranks;
  }
  [[nodiscard]] bool any(bool yes) const {
    if (width == kWarp) return (vote(yes) & lanes) != 0;
    const Offers<uint8_t> votes(width, yes ? 1 : 0);
    bool found = false;
    for (uint32_t i = 0; i < size(); ++i) found |= votes[i] != 0;
    return found;
  }

  uint32_t width;
  uint32_t lanes;
};

}  // namespace twinpu::ascend

namespace cooperative_groups {

TWINPU_SECTION("SIMT: cooperative groups")
TWINPU_SIMT(thread_group sync size num_threads thread_rank, kYes)
class thread_group {
 public:
  explicit thread_group(twinpu::ascend::Group members) : group(members) {}

  void sync() const { group.sync(); }
  [[nodiscard]] unsigned long long size() const { return group.size(); }
  [[nodiscard]] unsigned long long num_threads() const { return group.size(); }
  [[nodiscard]] unsigned long long thread_rank() const { return group.rank(); }

  twinpu::ascend::Group group;
};

TWINPU_SIMT(thread_block this_thread_block thread_index group_index group_dim dim_threads, kYes)
class thread_block : public thread_group {
 public:
  explicit thread_block(bool has_memory)
      : thread_group({twinpu::isa::kMostThreads, 0}), has_tile_memory(has_memory) {}

  static void sync() { asc_syncthreads(); }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return twinpu::ascend::thread_in_block(); }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_index() { return blockIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }

  bool has_tile_memory;
};

// The card's tiles of several warps work through this. Those here do not touch it.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {
  static_assert(MaxBlockSize > 0 && MaxBlockSize <= twinpu::isa::kMostThreads &&
                    MaxBlockSize % warpSize == 0,
                "MaxBlockSize is a multiple of 32 up to 2048");
  uint64_t words[2 * MaxBlockSize / warpSize];
};

inline thread_block this_thread_block() { return thread_block(false); }

template <unsigned MaxBlockSize>
thread_block this_thread_block(block_tile_memory<MaxBlockSize>& scratch) {
  using namespace twinpu::ascend;
  check_range("a block size", thread_block::size(), 1, MaxBlockSize);
  if (twinpu_space_of(twinpu_core(), &scratch) == Space::kRegister)
    twinpu_stop(Kind::kAddressSpace, "is given scratch on the stack, and not in GM or the UB");
  return thread_block(true);
}

TWINPU_SIMT(coalesced_group coalesced_threads meta_group_rank meta_group_size shfl shfl_up shfl_down
                any all ballot,
            kYes)
class coalesced_group : public thread_group {
 public:
  coalesced_group(twinpu::ascend::Group members, uint32_t rank, uint32_t count)
      : thread_group(members), meta_rank_(rank), meta_size_(count) {}

  [[nodiscard]] unsigned long long meta_group_rank() const { return meta_rank_; }
  [[nodiscard]] unsigned long long meta_group_size() const { return meta_size_; }

  template <class T>
  T shfl(T var, int src_rank) const {
    return group.value_of(var, static_cast<uint32_t>(src_rank) % group.size());
  }
  template <class T>
  T shfl_up(T var, unsigned delta) const {
    return group.value_or_own(var, thread_rank() - delta);
  }
  template <class T>
  T shfl_down(T var, unsigned delta) const {
    return group.value_or_own(var, thread_rank() + delta);
  }

  [[nodiscard]] int any(int predicate) const { return group.any(predicate != 0); }
  [[nodiscard]] int all(int predicate) const { return !group.any(predicate == 0); }
  [[nodiscard]] unsigned ballot(int predicate) const { return group.ballot(predicate != 0); }

 private:
  uint32_t meta_rank_;
  uint32_t meta_size_;
};

inline coalesced_group coalesced_threads() { return {{warpSize, asc_activemask()}, 0, 1}; }

TWINPU_SIMT(thread_block_tile shfl_xor tiled_partition binary_partition, kYes)
template <unsigned Size, class ParentT = void>
class thread_block_tile : public coalesced_group {
 public:
  using coalesced_group::coalesced_group;
  template <class Other>
  thread_block_tile(const thread_block_tile<Size, Other>& tile) : coalesced_group(tile) {}

  template <class T>
  T shfl_up(T var, unsigned delta) const {
    return in_one_warp().shfl_up(var, delta);
  }
  template <class T>
  T shfl_down(T var, unsigned delta) const {
    return in_one_warp().shfl_down(var, delta);
  }
  template <class T>
  T shfl_xor(T var, unsigned lane_mask) const {
    twinpu::ascend::check_range("lane_mask", lane_mask, 0, Size - 1);
    return in_one_warp().shfl(var, thread_rank() ^ lane_mask);
  }
  [[nodiscard]] unsigned ballot(int predicate) const { return in_one_warp().ballot(predicate); }

  [[nodiscard]] const coalesced_group& in_one_warp() const {
    static_assert(Size <= warpSize, "this needs a tile of at most 32 threads");
    return *this;
  }
};

template <unsigned Size, class ParentT>
thread_block_tile<Size, ParentT> tiled_partition(const ParentT& g) {
  static_assert(Size > 0 && Size <= twinpu::isa::kMostThreads && (Size & (Size - 1)) == 0,
                "Size is a power of 2 up to 2048");
  static_assert(__is_base_of(thread_group, ParentT) && !__is_same(ParentT, coalesced_group),
                "the parent is a thread_block or a thread_block_tile");
  const uint32_t threads = g.size();
  if (threads % Size != 0) twinpu_fault("cannot part %u threads into tiles of %u", threads, Size);
  if constexpr (Size > warpSize && __is_same(ParentT, thread_block)) {
    if (!g.has_tile_memory)
      twinpu_fault("makes tiles of several warps\ngive this_thread_block a block_tile_memory");
  }
  return {twinpu::ascend::Group::tile(Size), static_cast<uint32_t>(g.thread_rank() / Size),
          threads / Size};
}

inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned tilesz) {
  using namespace twinpu::ascend;
  const uint32_t size = Segment(static_cast<int32_t>(tilesz)).width;
  const uint32_t rank = parent.group.rank() / size;
  return {parent.group.width > kWarp ? Group::tile(size)
                                     : Group{kWarp, parent.group.lanes_from(rank * size, size)},
          rank, (parent.group.size() + size - 1) / size};
}

inline thread_group tiled_partition(const thread_group& parent, unsigned tilesz) {
  return tiled_partition(coalesced_group(parent.group, 0, 1), tilesz);
}

inline coalesced_group binary_partition(const coalesced_group& g, bool pred) {
  const uint32_t votes = twinpu::ascend::vote(pred);
  return {{warpSize, g.group.lanes & (pred ? votes : ~votes)}, pred ? 1U : 0U, 2};
}

template <unsigned Size, class ParentT>
coalesced_group binary_partition(const thread_block_tile<Size, ParentT>& g, bool pred) {
  return binary_partition(g.in_one_warp(), pred);
}

}  // namespace cooperative_groups
