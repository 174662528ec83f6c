#pragma once

#include "twinpu/check/ledger.h"
#include "twinpu/check/usage.h"
#include "twinpu/machine/observer.h"

namespace twinpu::check {

// Every check of one launch.
class Checker final : public machine::Observer {
 public:
  Checker();

  void on_core_start(machine::Core& core) override;
  void on_instruction(const machine::Event& event) override;
  void on_task_end(machine::Core& core) override;
  void on_threads(machine::Core& core, const machine::ThreadEvent& event) override;
  void on_core_end(machine::Core& core) override;
  void on_core_exit(machine::Core& core) override;
  void on_launch_end(const machine::Launch& launch, machine::Outcome& outcome) override;

  // After the launch: what it did to device memory.
  Usage take_usage() { return ledger_.take_usage(); }

 private:
  std::uint64_t number_;
  Ledger ledger_;
};

}  // namespace twinpu::check
