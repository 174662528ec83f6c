// Random programs, whose races are also worked out from the definition of happens-before.

#include <bitset>
#include <random>

#include "machine_fixture.h"

namespace twinpu::machine {
namespace {

using chip::Pipe;
using isa::Kind;

constexpr std::size_t kBytes = 512;
constexpr std::size_t kMostSteps = 64;

struct Step {
  std::uint32_t actor = 0;  // a pipe or a core
  isa::Touch touch;
  std::bitset<kBytes> bytes;
  std::bitset<kMostSteps> after;  // the steps that come before it
};

class Races : public MachineFixture {
 protected:
  int between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }

  Step any_access(std::uint32_t actor, std::bitset<kMostSteps> after) {
    const std::uint64_t run = between(1, 8);
    const isa::Repeat rows{static_cast<std::uint64_t>(between(1, 3)),
                           between(0, 1) == 0 ? 16 : between(8, 24)};
    const int offset = between(0, kBytes - 64);
    Step step{
        actor,
        {{isa::Pointer{global_, chip::Space::kGlobal} + offset, run, rows}, between(0, 2) == 0},
        {},
        after};
    for (std::uint64_t i = 0; i < rows.count * run; ++i)
      step.bytes.set(offset + (i / run * rows.stride) + (i % run));
    return step;
  }

  // Each write has its own value, and each read goes to a register.
  static void perform(Pipe pipe, const Step& step, std::size_t number) {
    static const std::array<isa::Site, kMostSteps> sites = [] {
      std::array<isa::Site, kMostSteps> all;
      all.fill(kSite);
      return all;
    }();
    twinpu_core()->site = &sites.at(number);
    const isa::Region& region = step.touch.region;
    std::array<char, 32> values{};
    values.fill(static_cast<char>(number));
    const isa::Region own{{values.data()}, region.bytes, {region.inner.count, 0}};
    isa::issue(pipe, step.touch.writes ? isa::Copy{region, own} : isa::Copy{own, region},
               isa::Order::kManual);
  }

  static bool has_race(const std::vector<Step>& steps, bool actors_keep_order) {
    for (std::size_t later = 0; later < steps.size(); ++later) {
      for (std::size_t earlier = 0; earlier < later; ++earlier) {
        const Step& a = steps[earlier];
        const Step& b = steps[later];
        const bool is_ordered = b.after[earlier] || (actors_keep_order && a.actor == b.actor);
        if (!is_ordered && (a.touch.writes || b.touch.writes) && (a.bytes & b.bytes).any())
          return true;
      }
    }
    return false;
  }

  std::mt19937 random_{GetParam()};
  void* global_ = memory_.allocate(kBytes);
};

INSTANTIATE_TEST_SUITE_P(Threads, Races, testing::Values(1, 3));

TEST_P(Races, BetweenPipesAreThoseOfTheDefinition) {
  chip_ = "dav-2201";
  objects_.clear();
  constexpr std::array kPipes = {Pipe::kVector, Pipe::kLoad, Pipe::kStore};
  int racy = 0;
  for (int round = 0; round < 300; ++round) {
    std::vector<Step> steps;
    const Outcome outcome = launch({}, [&](Place) {
      std::array<std::bitset<kMostSteps>, kPipes.size()> known;
      std::array<std::bitset<kMostSteps>, kPipes.size()> issued;
      while (steps.size() < 24) {
        const int pipe = between(0, 2);
        const int other = between(0, 2);
        if (between(0, 2) == 0) {
          issued[pipe].set(steps.size());
          steps.push_back(any_access(pipe, known[pipe]));
          perform(kPipes[pipe], steps.back(), steps.size() - 1);
          continue;
        }
        isa::issue(kPipes[other], isa::Signal{3});
        isa::issue(kPipes[pipe], isa::Wait{3});
        known[pipe] |= known[other] | issued[other];
      }
    });
    ASSERT_EQ(!outcome.findings.empty(), has_race(steps, false)) << round;
    for (const report::Finding& finding : outcome.findings)
      ASSERT_EQ(finding.kind, Kind::kPipeRace);
    racy += outcome.findings.empty() ? 0 : 1;
  }
  EXPECT_THAT(racy, testing::AllOf(testing::Gt(30), testing::Lt(270)));
}

TEST_P(Races, BetweenCoresAreThoseOfTheDefinition) {
  // Two clusters of two cores. The last barrier joins only their first cores.
  struct Barrier {
    isa::Scope scope;
    std::uint8_t id;
    std::bitset<4> cores;
  };
  const std::array<Barrier, 4> barriers = {{{isa::Scope::kCluster, 0, 0b0011},
                                            {isa::Scope::kCluster, 0, 0b1100},
                                            {isa::Scope::kGang, 0, 0b1111},
                                            {isa::Scope::kGang, 1, 0b0101}}};
  int racy = 0;
  for (int round = 0; round < 300; ++round) {
    std::vector<Step> steps;
    std::array<std::vector<std::function<void()>>, 4> programs;
    std::array<std::bitset<kMostSteps>, 4> known;
    while (steps.size() < 24) {
      if (const int core = between(0, 7); core < 4) {
        programs[core].emplace_back(
            [&, number = steps.size()] { perform(Pipe::kLoad, steps[number], number); });
        steps.push_back(any_access(core, known[core]));
        known[core].set(steps.size() - 1);
        continue;
      }
      const Barrier& barrier = barriers[between(0, 3)];
      std::bitset<kMostSteps> all;
      for (std::size_t core = 0; core < 4; ++core) all |= barrier.cores[core] ? known[core] : 0;
      for (std::size_t core = 0; core < 4; ++core) {
        if (!barrier.cores[core]) continue;
        known[core] = all;
        programs[core].emplace_back(
            [&] { isa::barrier(barrier.scope, barrier.id, barrier.cores.count()); });
      }
    }
    const Outcome outcome = launch({1, 2, 2, 1}, [&](Place place) {
      for (const auto& action : programs[(place.cluster * 2) + place.core]) action();
    });
    ASSERT_EQ(!outcome.findings.empty(), has_race(steps, true)) << round;
    racy += outcome.findings.empty() ? 0 : 1;
  }
  EXPECT_THAT(racy, testing::AllOf(testing::Gt(30), testing::Lt(270)));
}

TEST_P(Races, AMessageOrdersWhatWasWrittenBeforeIt) {
  const Step write{0, {{{global_, chip::Space::kGlobal}, 8}, true}};
  const Step read{1, {write.touch.region, false}};
  for (const bool waits_first : {true, false}) {
    const Outcome outcome = launch({1, 1, 2, 1}, [&](Place place) {
      if (place.core == 0) {
        perform(Pipe::kLoad, write, 0);
        return isa::issue(Pipe::kLoad, isa::Send{1, 0});
      }
      if (waits_first) isa::issue(Pipe::kLoad, isa::Receive{0});
      perform(Pipe::kLoad, read, 1);
      if (!waits_first) isa::issue(Pipe::kLoad, isa::Receive{0});
    });
    EXPECT_EQ(outcome.findings.empty(), waits_first);
  }
}

}  // namespace
}  // namespace twinpu::machine
