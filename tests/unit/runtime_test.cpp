#include <gmock/gmock.h>

#include <array>
#include <future>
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

TEST(Runtime, CopiesCheckTheirPointers) {
  char* const device = static_cast<char*>(allocate(platform().device(1), 8));
  std::array<char, 16> host{'a', 'b'};
  const auto to_device = [&](void* to, const void* from, std::uint64_t bytes) {
    return status_of([&] { copy(to, from, bytes, {Side::kHost, Side::kDevice}); });
  };
  EXPECT_EQ(to_device(device + 6, host.data(), 2), Status::kOk);
  EXPECT_EQ(device[7], 'b');
  EXPECT_EQ(to_device(device + 6, host.data(), 3), Status::kInvalidValue);
  EXPECT_EQ(last_api_error(),
            "call writes bytes [6, 9) of a buffer (8 bytes in GDRAM), which is out "
            "of bounds");
  EXPECT_EQ(to_device(host.data(), device, 1), Status::kInvalidValue);
  EXPECT_EQ(to_device(device, nullptr, 1), Status::kInvalidValue);
  release(platform(), device);
  EXPECT_EQ(to_device(device, host.data(), 1), Status::kInvalidValue);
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
