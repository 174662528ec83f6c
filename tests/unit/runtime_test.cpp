#include <gmock/gmock.h>

#include <array>
#include <future>
#include <random>
#include <set>
#include <thread>

#include "twinpu/runtime/api.h"
#include "twinpu/runtime/platform.h"
#include "twinpu/runtime/transfer.h"

namespace twinpu::runtime {
namespace {

using testing::ElementsAre;

Platform& platform() {
  static Platform& instance = Platform::create("BANG C", "TWINPU_TEST_VISIBLE_DEVICES");
  return instance;
}

template <class Body>
Status status_of(const Body& body) {
  return call_api("call", body);
}

// Holds up a queue until it is opened.
class Gate {
 public:
  explicit Gate(Queue& queue) {
    queue.submit([opened = promise_.get_future().share()] { opened.wait(); });
  }
  void open() { promise_.set_value(); }

 private:
  std::promise<void> promise_;
};

// First, so that the threads race to set everything up.
TEST(Runtime, ManyThreadsShareThePlatform) {
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      Device& device = platform().device(0);
      void* const handle = platform().create_queue(device);
      void* const memory = allocate(device, 4);
      fill(memory, 1, 4, Side::kDevice, platform().queue(handle).get());
      EXPECT_EQ(platform().synchronize(device), Status::kOk);
      EXPECT_EQ(*static_cast<int*>(memory), 0x01010101);
      release(platform(), memory);
      platform().destroy_queue(handle);
    });
  }
}

TEST(Runtime, AQueueRunsInOrderWhileTheHostGoesOn) {
  Queue queue(platform().device(0));
  std::vector<int> order;
  Gate gate(queue);
  for (const int i : {1, 2, 3}) queue.submit([&, i] { order.push_back(i); });
  EXPECT_EQ(queue.query(), Status::kNotReady);
  gate.open();
  EXPECT_EQ(queue.synchronize(), Status::kOk);
  EXPECT_THAT(order, ElementsAre(1, 2, 3));
}

TEST(Runtime, AnEventOrdersTwoQueues) {
  Queue first(platform().device(0));
  Queue second(platform().device(1));
  Event start;
  Event end;
  int value = 0;
  EXPECT_EQ(status_of([&] { Event::elapsed(start, end); }), Status::kInvalidValue);
  start.record(first);
  Gate gate(first);
  first.submit([&] { value = 1; });
  end.record(first);
  end.hold(second);
  second.submit([&] { value *= 5; });
  EXPECT_EQ(end.query(), Status::kNotReady);
  EXPECT_EQ(status_of([&] { Event::elapsed(start, end); }), Status::kNotReady);
  gate.open();
  EXPECT_EQ(second.synchronize(), Status::kOk);
  EXPECT_EQ(value, 5);
  EXPECT_GT(Event::elapsed(start, end).count(), 0);
}

TEST(Runtime, AFaultSpoilsItsQueueAndTheEventsAfterIt) {
  Queue queue(platform().device(0));
  Event event;
  queue.submit([] { throw Error(Status::kKernelFault, "fault"); });
  queue.submit([] { ADD_FAILURE() << "ran after a fault"; });
  event.record(queue);
  EXPECT_EQ(event.synchronize(), Status::kKernelFault);
  EXPECT_EQ(queue.synchronize(), Status::kKernelFault);
  EXPECT_EQ(queue.query(), Status::kKernelFault);
}

TEST(Runtime, AResetDeviceStartsAfresh) {
  Device& device = platform().device(2);
  void* const queue = platform().create_queue(device);
  allocate(device, 8);
  device.default_queue()->submit([] { throw Error(Status::kKernelFault, "fault"); });
  platform().reset(device);
  EXPECT_EQ(platform().synchronize(device), Status::kOk);
  EXPECT_EQ(device.free_bytes(), device.total_bytes());
  EXPECT_EQ(status_of([&] { (void)platform().queue(queue); }), Status::kInvalidHandle);
}

TEST(Runtime, StaleHandlesAndMissingDevicesAreErrors) {
  void* const handle = platform().create_queue(platform().device(0));
  EXPECT_EQ(status_of([&] { (void)platform().event(handle); }), Status::kInvalidHandle);
  platform().destroy_queue(handle);
  EXPECT_EQ(status_of([&] { platform().destroy_queue(handle); }), Status::kInvalidHandle);
  EXPECT_EQ(status_of([&] { (void)platform().device(platform().device_count()); }),
            Status::kInvalidDevice);
}

// What the body is stopped for. Publishing it would fail the process.
template <class Body>
std::optional<isa::Kind> finding_of(const Body& body) {
  try {
    body();
  } catch (const report::Stop& stop) {
    return stop.finding.kind;
  }
  return std::nullopt;
}

TEST(Runtime, CopiesCheckTheirPointers) {
  char* const device = static_cast<char*>(allocate(platform().device(1), 8));
  std::array<char, 16> host{'a', 'b'};
  const auto to_device = [&](void* to, const void* from, std::uint64_t bytes) {
    return finding_of([&] { copy(to, from, bytes, {Side::kHost, Side::kDevice}); });
  };
  EXPECT_EQ(to_device(device + 6, host.data(), 2), std::nullopt);
  EXPECT_EQ(device[7], 'b');
  EXPECT_EQ(to_device(device + 6, host.data(), 3), isa::Kind::kOutOfBounds);
  EXPECT_EQ(to_device(device - 1, host.data(), 1), isa::Kind::kOutOfBounds);
  EXPECT_EQ(to_device(device, host.data(), UINT64_MAX), isa::Kind::kOutOfBounds);
  EXPECT_EQ(to_device(host.data(), device, 1), isa::Kind::kCopyDirection);
  EXPECT_EQ(status_of([&] { to_device(device, nullptr, 1); }), Status::kInvalidValue);
  EXPECT_EQ(last_api_error(), "call: the source is a null pointer");
  release(platform(), device);
  EXPECT_EQ(to_device(device, host.data(), 1), isa::Kind::kUseAfterFree);
}

TEST(Runtime, OnlyTheLatestFreedAllocationsAreKept) {
  machine::DeviceMemory memory(kGiB);
  const isa::Site site{};
  void* const first = memory.allocate(8);
  ASSERT_TRUE(memory.release(first, &site));
  std::set<void*> seen;
  for (std::size_t i = 0; i < 3 * machine::DeviceMemory::kMostFreed; ++i) {
    if (i < machine::DeviceMemory::kMostFreed)
      ASSERT_EQ(memory.near(first).value_or(machine::Buffer{}).freed_at, &site);
    void* const next = memory.allocate(8);
    seen.insert(next);
    ASSERT_TRUE(memory.release(next));
  }
  EXPECT_EQ(seen.size(), machine::DeviceMemory::kMostFreed + 1);
  EXPECT_EQ(memory.used(), 0);
}

TEST(Runtime, AnAllocationIsNamedAsInItsLine) {
  const auto name_in = [](const char* line, std::uint64_t column = 1) {
    const isa::Site site{"a.cpp", "get", 1, column, line};
    const char* const name = Call{"get", &site}.result_name();
    return std::string(name != nullptr ? name : "");
  };
  EXPECT_EQ(name_in("CHECK(get((void**)&a, n & 7));"), "a");
  EXPECT_EQ(name_in("get(reinterpret_cast<void**>(&(all[i].data )), 8);"), "all[i].data");
  EXPECT_EQ(name_in("get(&a, 8); get(&b, 8);", 13), "b");
  for (const char* line : {"get(out, n & 7);", "get(&all.at(i), 8);", "GET(&a, 8);", "get(&", ""})
    EXPECT_EQ(name_in(line), "") << line;
}

TEST(Runtime, TheIndexOfUsesAgreesWithComparingEveryPair) {
  std::mt19937 random(5);
  const auto random_use = [&] {
    const std::uint64_t bytes = 1 + (random() % (1U << (random() % 12)));
    return Use{
        {random() % 100000, bytes, 1 + (random() % 3), 2 * bytes}, nullptr, random() % 2 == 0};
  };
  UseIndex index;
  std::vector<Use> uses;
  for (int round = 0; round < 1000; ++round) {
    const auto work = std::make_shared<Work>(Call{}, Work::Deed::kAccess);
    work->ticket = uses.size() + 1;
    index.add(work, {{uses.emplace_back(random_use())}});
    const Use use = random_use();
    const std::uint64_t known = random() % uses.size();
    std::set<std::uint64_t> found;
    index.visit_rivals(use, known,
                       [&](const auto& rival, const Use&) { found.insert(rival->ticket); });
    std::set<std::uint64_t> wanted;
    for (std::uint64_t i = known; i < uses.size(); ++i) {
      if ((use.writes || uses[i].writes) && use.span.extent().meets(uses[i].span.extent()))
        wanted.insert(i + 1);
    }
    ASSERT_EQ(found, wanted) << "round " << round;
  }
}

// The host sets a flag that queued work reads, and the next work uses what the host also wrote.
void write_under_queued_reads(bool polls) {
  Queue queue(platform().device(0));
  std::array<int, 2> memory{};
  Gate gate(queue);
  for (int& word : memory) {
    Use use = use_of(&word, sizeof word, false);
    use.atomic = polls && &word == memory.data();
    queue.submit([&queue, use] { queue.uses({Call{}, Work::Deed::kKernel}, {{use}}); });
  }
  fill(memory.data(), 1, sizeof memory, Side::kHost);
  gate.open();
}

TEST(Runtime, PollingOrdersWorkAfterTheHost) {
  write_under_queued_reads(true);
  EXPECT_FALSE(report::has_published_error());
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((write_under_queued_reads(false), std::exit(0)), testing::ExitedWithCode(1),
              "may still be reading");
}

TEST(Runtime, TheEnvironmentSelectsDevices) {
  for (const auto& [list, count] :
       {std::pair{"0", 1}, {"3, 1", 2}, {"", 0}, {"-1", 0}, {"0,0", 1}, {"1,9,2", 1}}) {
    setenv("TWINPU_TEST_LIST", list, 1);
    EXPECT_EQ(Platform::create("BANG C", "TWINPU_TEST_LIST").device_count(), count) << list;
  }
}

}  // namespace
}  // namespace twinpu::runtime
