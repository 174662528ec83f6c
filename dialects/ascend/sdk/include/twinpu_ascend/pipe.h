#pragma once

// TPipe and its pools, which share out the on-chip memories among queues and plain buffers.

#include "twinpu_ascend/copy.h"
#include "twinpu_ascend/queue.h"

namespace twinpu::ascend {

constexpr uint32_t kMostBuffers = 64;

// Gives a queue or TBuf `count` buffers in a row from `start`, and returns where they end.
template <class Taker>
uint64_t lend(Taker& taker, Slot* slots, uint8_t count, uint64_t start, uint32_t len,
              const void* pool) {
  declare_trait<space_of(Taker::kTwinpuPosition) == Space::kVector ? 0 : kUsesCube>();
  taker.InitStartBufHandle(reinterpret_cast<uint8_t*>(slots), count, len);
  for (uint32_t i = 0; i < count; ++i, start += whole_blocks(len))
    taker.InitBufHandle(pool, i, nullptr, start, len);
  return start;
}

// A part of the UB or of L1, with slots of the TPipe for its buffers.
struct BufferPool {
  // Takes bytes from the front of what is left.
  uint32_t take(uint64_t bytes) {
    check_set_up();
    if (next + bytes > end)
      twinpu_stop(Kind::kCapacity, "asks for %llu bytes, but the pool has %u left of %u",
                  static_cast<unsigned long long>(bytes), end - next, end - begin);
    next += bytes;
    return next - bytes;
  }

  Slot* slots_for(uint32_t first, uint32_t count) const {
    check_set_up();
    if (first + count > capacity)
      twinpu_stop(Kind::kCapacity,
                  "asks for more than the %u buffers of the pool\nraise its bufIDSize", capacity);
    return slots + first;
  }

  void reset() {
    for (uint32_t i = 0; i < used && era == pipe_era(); ++i) slots[i].settle(Pipe::kScalar);
    used = 0;
    next = begin;
  }

  void check_set_up() const {
    if (era != pipe_era())
      twinpu_stop(Kind::kQueueMisuse, "is used on a pool that InitBufPool has not set up");
  }

  Space space;
  uint32_t capacity;
  Slot* slots = nullptr;
  uint64_t era = 0;
  uint32_t used = 0;
  uint32_t begin = 0;
  uint32_t next = 0;
  uint32_t end = 0;
};

}  // namespace twinpu::ascend

namespace AscendC {

TWINPU_SECTION("Queues and buffers")
TWINPU_API(TPipe Init Destroy DestroyWithoutPipeAll InitBuffer Reset AllocEventID ReleaseEventID
               FetchEventID GetBaseAddr InitBufPool InitSpmBuffer WriteSpmBuffer ReadSpmBuffer,
           "S", kYes, kYes)
class TPipe {
  using Slot = twinpu::ascend::Slot;

 public:
  TPipe() { Init(); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;
  ~TPipe() { Destroy(); }

  void Init() {
    using namespace twinpu::ascend;
    void*& current = state<PipeState>().pipe;
    if (current != nullptr && current != this)
      twinpu_stop(Kind::kQueueMisuse,
                  "is made while another exists\ncall Destroy on that one first");
    current = this;
    reset_modes();
  }

  template <TPosition src, TPosition dst, int32_t depth, auto mask>
  bool InitBuffer(TQueBind<src, dst, depth, mask>& que, uint8_t num, uint32_t len) {
    twinpu::ascend::check_range("num", num, 1, twinpu::ascend::kMostBuffers);
    return give(que, num, len);
  }

  // Each argument is a tuple of an address and a length.
  template <class Que, template <class...> class Tuple, class... Fields, class... Rest>
  bool InitBuffer(Que& que, const Tuple<Fields...>& addr0, const Rest&... addrs) {
    constexpr uint8_t kCount = 1 + sizeof...(Rest);
    que.InitStartBufHandle(reinterpret_cast<TBufHandle>(own_slots(kCount)), kCount, 0);
    uint32_t index = 0;
    const auto place = [&](const auto& tuple) {
      const auto& [address, len] = tuple;
      que.InitBufHandle(this, index++, nullptr, address, len);
    };
    (place(addr0), ..., place(addrs));
    return true;
  }

  template <TPosition pos>
  bool InitBuffer(TBuf<pos>& buf, uint32_t len) {
    return give(buf, 1, len);
  }

  template <class T>
  bool InitBufPool(T& bufPool, uint32_t len) {
    using namespace twinpu::ascend;
    uint32_t& next = next_[static_cast<int>(bufPool.twinpu_pool.space)];
    twinpu_reserve(bufPool.twinpu_pool.space, next + whole_blocks(len), 0, /*placed_by_user=*/true);
    twinpu_set_up(bufPool.twinpu_pool, next, len);
    next += whole_blocks(len);
    return true;
  }

  template <class T, class U>
  bool InitBufPool(T& bufPool, uint32_t len, U& shareBuf) {
    const twinpu::ascend::BufferPool& shared = shareBuf.twinpu_pool;
    shared.check_set_up();
    if (bufPool.twinpu_pool.space != shared.space)
      twinpu_fault("is given pools in different memories");
    twinpu::ascend::check_range("len", len, 0, shared.end - shared.begin);
    twinpu_set_up(bufPool.twinpu_pool, shared.begin, len);
    return true;
  }

  TEventID FetchEventID(HardEvent event) {
    const uint32_t id = __builtin_ctz(~uint32_t{taken_[static_cast<int>(event)]});
    if (id >= twinpu::ascend::kEventIds)
      twinpu_stop(twinpu::isa::Kind::kFlagMisuse,
                  "finds every event ID taken\ncall ReleaseEventID for each AllocEventID");
    return static_cast<TEventID>(id);
  }
  template <HardEvent event>
  TEventID FetchEventID() {
    return FetchEventID(event);
  }
  template <HardEvent event>
  TEventID AllocEventID() {
    const TEventID id = FetchEventID(event);
    taken_[static_cast<int>(event)] |= 1U << id;
    return id;
  }
  template <HardEvent event>
  void ReleaseEventID(TEventID id) {
    twinpu::ascend::check_range("id", id, 0, twinpu::ascend::kEventIds - 1);
    taken_[static_cast<int>(event)] &= ~(1U << id);
  }

  static uint8_t* GetBaseAddr(int8_t logicPos) {
    return reinterpret_cast<uint8_t*>(
        twinpu::ascend::View::reserve(static_cast<TPosition>(logicPos), 0, 0).address);
  }

  template <class T>
  void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bufferSize) {
    spm_ = workspace.template ReinterpretCast<uint8_t>().GetPhyAddr(0);
    spm_bytes_ = bufferSize;
  }
  template <class T, class Size>
  void WriteSpmBuffer(const LocalTensor<T>& writeBuffer, const Size& size,
                      int32_t writeOffset = 0) {
    PipeBarrier<PIPE_ALL>();
    DataCopy(spm_at<T>(writeOffset), writeBuffer, size);
    PipeBarrier<PIPE_ALL>();
  }
  template <class T, class Size>
  void ReadSpmBuffer(const LocalTensor<T>& readBuffer, const Size& size, int32_t readOffset = 0) {
    PipeBarrier<PIPE_ALL>();
    DataCopy(readBuffer, spm_at<T>(readOffset), size);
    PipeBarrier<PIPE_ALL>();
  }

  // Waits for the pipes, and takes back every buffer and event ID.
  void Reset() {
    take_back();
    PipeBarrier<PIPE_ALL>();
    twinpu::ascend::control().set(twinpu::ascend::Control::kOverridesCasts, 1, 1);
  }

  void Destroy() {
    if (twinpu::ascend::state<twinpu::ascend::PipeState>().pipe != this) return;
    DestroyWithoutPipeAll();
    PipeBarrier<PIPE_ALL>();
  }

  void DestroyWithoutPipeAll() {
    take_back();
    twinpu::ascend::state<twinpu::ascend::PipeState>().pipe = nullptr;
  }

  // A pool that is set up again, also as a new object in the same place, keeps its slots.
  void twinpu_set_up(twinpu::ascend::BufferPool& pool, uint32_t begin, uint32_t len) {
    using namespace twinpu::ascend;
    uint32_t first = 0;
    while (first < count_ && slots_[first].pool != &pool) ++first;
    const bool is_known =
        first + pool.capacity <= count_ && slots_[first + pool.capacity - 1].pool == &pool;
    Slot* const slots = is_known ? slots_ + first : claim(pool.capacity, &pool);
    pool = {pool.space,    pool.capacity, slots, pipe_era(),
            pool.capacity, begin,         begin, static_cast<uint32_t>(begin + whole_blocks(len))};
    pool.reset();
  }

  // All that no buffer has at a position.
  [[nodiscard]] twinpu::ascend::View twinpu_rest(TPosition position) const {
    using namespace twinpu::ascend;
    const uint32_t next = next_[static_cast<int>(space_of(position))];
    return View::reserve(position, next, twinpu_pool_bytes(space_of(position)) - next);
  }

 private:
  template <class Taker>
  bool give(Taker& taker, uint8_t count, uint32_t len) {
    using namespace twinpu::ascend;
    if (taker.twinpu_has_buffers())
      twinpu_warn(Kind::kQueueMisuse,
                  "is called again for something that has its memory, which stays taken\ncall it "
                  "once, or call TPipe::Reset first");
    uint32_t& next = next_[static_cast<int>(space_of(Taker::kTwinpuPosition))];
    next = lend(taker, own_slots(count), count, next, len, nullptr);
    return true;
  }

  Slot* own_slots(uint32_t count) {
    own_count_ += count;
    if (own_count_ > twinpu::ascend::kMostBuffers)
      twinpu_stop(twinpu::isa::Kind::kCapacity,
                  "asks for more than the %u buffers that a kernel may have",
                  twinpu::ascend::kMostBuffers);
    return claim(count, nullptr);
  }

  Slot* claim(uint32_t count, const void* pool) {
    using namespace twinpu::ascend;
    if (count_ + count > kSlots)
      twinpu_stop(Kind::kUnsupported,
                  "with room for over %u buffers in all pools is not supported by twinpu", kSlots);
    for (uint32_t i = 0; i < count; ++i, ++count_)
      slots_[count_] = {
          {}, kFirstSlotFlag + (2 * count_), Slot::kFree, false, pool, nullptr, nullptr, nullptr};
    return slots_ + count_ - count;
  }

  void take_back() {
    using namespace twinpu::ascend;
    for (; count_ > 0; --count_) slots_[count_ - 1].settle(Pipe::kScalar);
    ++state<PipeState>().resets;
    own_count_ = 0;
    __builtin_memset(next_, 0, sizeof next_);
    __builtin_memset(taken_, 0, sizeof taken_);
  }

  template <class T>
  GlobalTensor<T> spm_at(int32_t offset) const {
    twinpu::ascend::check_range("the offset", offset, 0, spm_bytes_ - 1);
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<PrimT<T>*>(spm_ + offset));
    return tensor;
  }

  // Left unset, as few are used.
  union {
    Slot slots_[twinpu::ascend::kSlots];
  };
  uint32_t count_ = 0;
  uint32_t own_count_ = 0;
  uint32_t next_[twinpu::chip::kSpaceCount] = {};
  uint8_t taken_[twinpu::ascend::kEventKinds] = {};
  uint8_t* spm_ = nullptr;
  int32_t spm_bytes_ = 0;
};

}  // namespace AscendC

TWINPU_API(GetTPipePtr PopStackBuffer, "S", kYes, kYes)
inline AscendC::TPipe* GetTPipePtr() {
  void* const pipe = twinpu::ascend::state<twinpu::ascend::PipeState>().pipe;
  if (pipe == nullptr)
    twinpu_stop(twinpu::isa::Kind::kQueueMisuse, "is called while there is no TPipe");
  return static_cast<AscendC::TPipe*>(pipe);
}

TWINPU_API(EXTERN_IMPL_BUFPOOL GetBufHandle SetCurAddr SetCurBufSize GetCurBufSize TBufPool, "S",
           kYes, kYes)
#define EXTERN_IMPL_BUFPOOL(EXT_BUFPOOL, POSITION, BUFID_SIZE)                        \
 public:                                                                              \
  void Init() { twinpu_pool.reset(); }                                                \
  void Reset() { twinpu_pool.reset(); }                                               \
  ::AscendC::TBufHandle GetBufHandle(uint8_t offset) {                                \
    return reinterpret_cast<::AscendC::TBufHandle>(twinpu_pool.slots_for(offset, 1)); \
  }                                                                                   \
  void SetCurAddr(uint32_t curAddr) {                                                 \
    twinpu_pool.next = twinpu_pool.begin;                                             \
    twinpu_pool.take(curAddr - twinpu_pool.begin);                                    \
  }                                                                                   \
  uint32_t GetCurAddr() const { return twinpu_pool.next; }                            \
  void SetCurBufSize(uint8_t curBufSize) {                                            \
    twinpu_pool.slots_for(0, curBufSize);                                             \
    twinpu_pool.used = curBufSize;                                                    \
  }                                                                                   \
  uint8_t GetCurBufSize() const { return twinpu_pool.used; }                          \
  ::twinpu::ascend::BufferPool twinpu_pool { ::twinpu::ascend::space_of(POSITION), BUFID_SIZE }

namespace AscendC {

using ::GetTPipePtr;

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool {
  static_assert(bufIDSize >= 1 && bufIDSize <= 16, "bufIDSize is from 1 to 16");

 public:
  template <class T>
  bool InitBuffer(T& que, uint8_t num, uint32_t len) {
    using namespace twinpu::ascend;
    static_assert(space_of(T::kTwinpuPosition) == space_of(pos), "it is not in the pool's memory");
    Slot* const slots = twinpu_pool.slots_for(twinpu_pool.used, num);
    twinpu_pool.used += num;
    lend(que, slots, num, twinpu_pool.take(num * whole_blocks(len)), len, this);
    return true;
  }

  template <TPosition bufPos>
  bool InitBuffer(TBuf<bufPos>& buf, uint32_t len) {
    return InitBuffer(buf, 1, len);
  }

  template <class T>
  bool InitBufPool(T& bufPool, uint32_t len) {
    if (bufPool.twinpu_pool.space != twinpu_pool.space)
      twinpu_fault("is given pools in different memories");
    GetTPipePtr()->twinpu_set_up(bufPool.twinpu_pool,
                                 twinpu_pool.take(twinpu::ascend::whole_blocks(len)), len);
    return true;
  }

  template <class T, class U>
  bool InitBufPool(T& bufPool, uint32_t len, U& shareBuf) {
    return GetTPipePtr()->InitBufPool(bufPool, len, shareBuf);
  }

  EXTERN_IMPL_BUFPOOL(TBufPool, pos, bufIDSize);
};

template <class T, TPosition pos>
bool PopStackBuffer(LocalTensor<T>& popLocal) {
  popLocal = LocalTensor<T>(GetTPipePtr()->twinpu_rest(pos));
  return true;
}

}  // namespace AscendC
