#pragma once

#include "twinpu/check/bounds.h"
#include "twinpu/check/usage.h"

namespace twinpu::check {

// Every check of one launch.
class Checker final : public machine::Observer {
 public:
  void on_instruction(const machine::Event& event) override { bounds_.on_instruction(event); }

  // After the launch: what it did to device memory.
  Usage take_usage() { return std::move(usage_); }

 private:
  Bounds bounds_;
  Usage usage_;
};

}  // namespace twinpu::check
