#include <gmock/gmock.h>

#include <atomic>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "machine_fixture.h"

namespace twinpu::machine {
namespace {

using chip::Pipe;
using chip::Space;
using isa::issue;
using isa::Scope;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Machine : public MachineFixture {};

INSTANTIATE_TEST_SUITE_P(Threads, Machine, testing::Values(1, 2, 3, 16));

TEST_P(Machine, RunsEveryCoreOnceInFreshMemory) {
  std::vector<std::atomic<int>> runs(50 * 2 * 3);
  const Outcome outcome = launch({50, 2, 3, 4}, [&](Place place) {
    EXPECT_EQ(tile()[15], isa::kFreshPattern);
    tile()[15] = 0;
    ++runs[(((place.gang * 2) + place.cluster) * 3) + place.core];
  });
  EXPECT_THAT(outcome.findings, IsEmpty());
  for (const auto& count : runs) EXPECT_EQ(count, 1);
}

TEST_P(Machine, UsesEveryThreadEvenForOneCluster) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  launch({1, 1, GetParam(), 1}, [&](Place) {
    isa::barrier(Scope::kGang, 0, GetParam());
    const std::lock_guard lock(mutex);
    threads.insert(std::this_thread::get_id());
  });
  EXPECT_EQ(threads.size(), GetParam());
}

TEST_P(Machine, BarriersOrderWritesToSharedMemory) {
  const Outcome outcome = launch({6, 2, 5, 2}, [&](Place place) {
    for (int round = 0; round < 20; ++round) {
      const int base = static_cast<int>((place.gang * 1000) + (place.cluster * 100)) + round;
      shared()[place.core] = base;
      isa::barrier(Scope::kCluster, 0, 5);
      EXPECT_EQ(shared()[(place.core + 1) % 5], base);
      isa::barrier(Scope::kGang, 1, 10);
    }
  });
  EXPECT_THAT(outcome.findings, IsEmpty());
}

TEST_P(Machine, PollingCoresLetLaterOnesStart) {
  std::atomic<std::uint64_t> turn = 31;
  launch({32, 1, 1, 32}, [&](Place place) {
    while (turn != place.gang) twinpu_yield();
    --turn;
  });
  EXPECT_EQ(turn, UINT64_MAX);
}

TEST_P(Machine, NoMoreGangsAreResidentThanFit) {
  std::atomic<int> resident = 0;
  launch({40, 1, 1, 3}, [&](Place) {
    EXPECT_LE(++resident, 3);
    for (int i = 0; i < 5; ++i) twinpu_yield();
    --resident;
  });
}

TEST_P(Machine, AWaitHoldsItsPipeButNotTheScalarUnit) {
  const Outcome outcome = launch({}, [](Place) {
    issue(Pipe::kVector, isa::Wait{5});
    issue(Pipe::kVector, fill(tile(), 2, 1));
    int increment = 10;
    const auto add = [](const void* amount) { tile()[0] += *static_cast<const int*>(amount); };
    issue(Pipe::kVector, isa::Task{add, &increment, sizeof increment});
    increment = 0;  // the task has its own copy
    issue(Pipe::kLoad, fill(tile(), 1, 1));
    EXPECT_EQ(tile()[0], 1 + increment);
    issue(Pipe::kLoad, isa::Signal{5});
    EXPECT_EQ(tile()[0], 12);
  });
  EXPECT_THAT(outcome.findings, IsEmpty());
}

TEST_P(Machine, ACoreServesMessagesInOrder) {
  const Outcome outcome = launch({4, 1, 3, 2}, [](Place place) {
    isa::Message message;
    for (std::uint64_t i = 0; i < (place.core == 0 ? 20 : 10); ++i) {
      if (place.core != 0) issue(Pipe::kScalar, isa::Send{0, 0, {{place.core, i}}});
      issue(Pipe::kScalar, isa::Receive{0, &message});
      const auto client = static_cast<std::uint32_t>(message.words[0]);
      if (place.core == 0) issue(Pipe::kScalar, isa::Send{client, 0, {{0, message.words[1] * 2}}});
      if (place.core != 0) EXPECT_EQ(message.words[1], i * 2);
    }
  });
  EXPECT_THAT(outcome.findings, IsEmpty());
}

TEST_P(Machine, ReportsAFlagThatIsNeverSet) {
  const Outcome outcome = launch({}, [](Place) { issue(Pipe::kLoad, isa::Wait{1}); });
  ASSERT_EQ(outcome.findings.size(), 1);
  EXPECT_EQ(report::to_string(*outcome.findings[0].site), "k.cpp:7:3");
  EXPECT_EQ(outcome.findings[0].message,
            "call waits on the IO pipe for a flag that is never set (kernel k, gang 0)");
}

TEST_P(Machine, ReportsABarrierThatOneCoreSkips) {
  for (std::uint32_t absent = 0; absent < 4; ++absent) {
    const Outcome outcome = launch({1, 1, 4, 1}, [&](Place place) {
      if (place.core != absent) return isa::barrier(Scope::kCluster, 0, 4);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));  // so that it ends last
    });
    ASSERT_EQ(outcome.findings.size(), 1);
    EXPECT_THAT(outcome.findings[0].message,
                HasSubstr("this barrier: 3 of 4 do (kernel k, gang 0 and 2 more)"));
  }
}

TEST_P(Machine, AFaultEndsCoresThatWaitOrPoll) {
  const Outcome outcome = launch({1000, 1, 3, 2}, [](Place place) {
    if (place.core == 0) isa::barrier(Scope::kCluster, 0, 3);
    while (place.core == 1) twinpu_yield();
    twinpu_fault("fails with %d", 42);
  });
  ASSERT_EQ(outcome.findings.size(), 1);
  EXPECT_THAT(outcome.findings[0].message, HasSubstr("call fails with 42"));
}

TEST_P(Machine, ReportsTheFirstFaultAndPrintsInOrder) {
  const Outcome outcome = launch({100, 1, 1, 32}, [](Place place) {
    if (place.gang >= 5) twinpu_fault("fails");
    twinpu_printf("%d", static_cast<int>(place.gang));
  });
  EXPECT_EQ(outcome.printed, "01234");
  EXPECT_THAT(outcome.findings.at(0).message, HasSubstr("gang 5)"));
}

TEST_P(Machine, ObserversSeeAWaitAfterItsSignal) {
  struct Log : Observer {
    void on_core_start(Core& /*core*/) override { lines.emplace_back("start"); }
    void on_core_end(Core& /*core*/) override { lines.emplace_back("end"); }
    void on_instruction(const Event& event) override {
      lines.push_back(std::string(event.core.launch().chip.pipe_name(event.pipe)) + " " +
                      std::to_string(event.accesses.size()) + " " +
                      std::to_string(isa::work(event.instruction)));
    }
    std::vector<std::string> lines;
  } log;
  const Body body = [](Place) {
    issue(Pipe::kVector, isa::Wait{0});
    issue(Pipe::kVector, fill(tile(), 0, 16));
    issue(Pipe::kLoad, isa::Signal{0});
  };
  launch({}, body, &log);
  EXPECT_THAT(log.lines, ElementsAre("start", "IO 0 0", "Compute 0 0", "Compute 1 16", "end"));
}

TEST_P(Machine, StopsAnInstructionBeforeItLeavesItsBuffer) {
  auto* const global = static_cast<int*>(memory_.allocate(40));
  const auto message = [&](const Body& body) { return launch({}, body).findings.at(0).message; };
  EXPECT_THAT(message([](Place) { issue(Pipe::kVector, fill(tile() + 1, 0, 16)); }),
              HasSubstr("writes bytes [4, 68) of 'tile' in NRAM, which has 64 bytes"));
  EXPECT_THAT(message([](Place) { issue(Pipe::kVector, fill(tile() - 1, 0, 1)); }),
              HasSubstr("bytes [-4, 0) of 'tile'"));
  EXPECT_THAT(message([](Place) { issue(Pipe::kVector, fill(tile(), 0, UINT64_MAX / 2)); }),
              HasSubstr("which has 64 bytes"));
  EXPECT_THAT(message([](Place) { issue(Pipe::kVector, fill(shared(), 0, 1)); }),
              HasSubstr("must be in NRAM"));
  EXPECT_THAT(message([&](Place) { issue(Pipe::kLoad, fill(global, 0, 11, Space::kGlobal)); }),
              HasSubstr("[0, 44) of a buffer in GDRAM"));
  EXPECT_THAT(message([&](Place) { issue(Pipe::kLoad, fill(this, 0, 1, Space::kGlobal)); }),
              HasSubstr("host pointer"));
  EXPECT_EQ(global[0], isa::kFreshPattern);
}

TEST_P(Machine, BoundsAgreeWithVisitingEveryRun) {
  std::mt19937 random(GetParam());
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  for (int round = 0; round < 200; ++round) {
    const int offset = between(-4, 60);
    const int bytes = between(1, 12);
    const isa::Repeat inner{static_cast<std::uint64_t>(between(1, 3)), between(-16, 16)};
    const isa::Repeat outer{static_cast<std::uint64_t>(between(1, 2)), between(-24, 24)};
    bool leaves = false;
    for (std::int64_t i = 0; i < static_cast<std::int64_t>(inner.count); ++i) {
      for (std::int64_t j = 0; j < static_cast<std::int64_t>(outer.count); ++j) {
        const std::int64_t start = offset + (i * inner.stride) + (j * outer.stride);
        leaves |= start < 0 || start + bytes > 64;
      }
    }
    const Outcome outcome = launch({}, [&](Place) {
      const isa::Touch touch{{isa::Pointer{tile(), Space::kVector} + offset,
                              static_cast<std::uint64_t>(bytes), inner, outer}};
      twinpu_touch(&touch);
    });
    ASSERT_EQ(!outcome.findings.empty(), leaves) << "round " << round;
  }
}

TEST(DeviceMemory, AllocationsAreAlignedExactAndApart) {
  DeviceMemory memory(kGiB);
  std::mt19937 random(3);
  std::uint64_t total = 0;
  for (int round = 0; round < 200; ++round) {
    const std::uint64_t bytes = 1 + (random() % (1U << (random() % 18)));
    char* const start = static_cast<char*>(memory.allocate(bytes));
    total += bytes;
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(start) % DeviceMemory::kAlignment, 0);
    for (const char* address : {start - 1, start, start + (2 * bytes)}) {
      const Buffer found = memory.near(address).value_or(Buffer{});
      EXPECT_EQ(found.begin, start);
      EXPECT_EQ(found.bytes, bytes);
    }
  }
  EXPECT_EQ(memory.used(), total);
}

TEST(DeviceMemory, RefusesTooMuchAndReleasesOnce) {
  DeviceMemory memory(100);
  char* const start = static_cast<char*>(memory.allocate(60));
  EXPECT_ANY_THROW(memory.allocate(41));
  EXPECT_ANY_THROW(memory.allocate(UINT64_MAX));
  EXPECT_FALSE(memory.release(start + 1));
  EXPECT_TRUE(memory.release(start));
  EXPECT_FALSE(memory.release(start));
  EXPECT_NE(memory.allocate(100), nullptr);
}

}  // namespace
}  // namespace twinpu::machine
