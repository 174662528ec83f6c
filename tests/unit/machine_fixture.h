#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "twinpu/backend/cpu/cpu_executor.h"
#include "twinpu/check/checker.h"
#include "twinpu/machine/core.h"

namespace twinpu::machine {

constexpr isa::Site kSite{"k.cpp", "call", 7, 3};

class Places final : public Naming {
 public:
  void set_ids(Place /*place*/, std::span<std::int64_t, isa::kIdCount> /*ids*/) const override {}
  [[nodiscard]] std::string name(Place place) const override {
    return "gang " + std::to_string(place.gang);
  }
  [[nodiscard]] std::string pipe_sync(chip::Pipe /*earlier*/, chip::Pipe /*later*/) const override {
    return "a flag";
  }
  [[nodiscard]] std::string core_sync(Place /*first*/, Place /*second*/) const override {
    return "a barrier";
  }
};

// Runs lambdas as kernels, on as many threads as the test's parameter says.
class MachineFixture : public testing::TestWithParam<unsigned> {
 protected:
  using Body = std::function<void(Place)>;

  Outcome launch(Grid grid, const Body& body, Observer* extra = nullptr) {
    const auto entry = [](const void* function) {
      twinpu_core()->site = &kSite;
      (*static_cast<const Body*>(function))(Core::current()->place());
    };
    const isa::Kernel kernel{
        "k", "mtp_592", entry, 0, objects_.data(), objects_.size(), objects_.size(), 16, entry, 0};
    check::Checker checker;
    std::vector<Observer*> observers = {&checker};
    if (extra != nullptr) observers.push_back(extra);
    return run({chip::find(chip_), kernel, &body, grid, places_, memory_, executor_, observers,
                GetParam()});
  }

  static int* tile() { return static_cast<int*>(twinpu_core()->objects[0]); }
  static int* shared() { return static_cast<int*>(twinpu_core()->objects[1]); }

  static isa::Map fill(void* to, int value, std::uint64_t count,
                       chip::Space space = chip::Space::kVector) {
    return {isa::kOpId<isa::op::Move>, isa::Type::kInt32, false, {count}, {{to, space}},
            {isa::immediate(value)}};
  }

  std::vector<isa::Object> objects_ = {
      {"tile", &kSite, static_cast<std::uint64_t>(chip::Space::kVector), 0, 64, 4, nullptr},
      {"shared", &kSite, static_cast<std::uint64_t>(chip::Space::kShared), 1, 64, 4, nullptr}};
  DeviceMemory memory_{kGiB};
  const char* chip_ = "mtp_592";
  Places places_;
  backend::CpuExecutor executor_;
};

}  // namespace twinpu::machine
