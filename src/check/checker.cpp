#include "twinpu/check/checker.h"

#include "twinpu/check/probes.h"
#include "twinpu/check/unfenced.h"

namespace twinpu::check {
namespace {

struct Checks {
  CoreChecker checker;
  Probes probes{checker};
  isa::Unfenced unfenced;
};

// Making one costs more than a small task does.
thread_local std::vector<std::unique_ptr<Checks>> spares;

Checks& checks_of(const machine::Core& core) { return *static_cast<Checks*>(core.checks); }

std::atomic<std::uint64_t> launches = 0;

}  // namespace

Checker::Checker() : number_(++launches) {}

void Checker::on_core_start(machine::Core& core) {
  if (spares.empty()) spares.push_back(std::make_unique<Checks>());
  core.checks = spares.back().release();
  spares.pop_back();
  checks_of(core).checker.start(core, ledger_, number_);
  core.probes = checks_of(core).probes.start(core);
  core.unfenced = &checks_of(core).unfenced;
  clear(*core.unfenced);  // a task that faulted never ended
}

void Checker::on_instruction(const machine::Event& event) {
  auto& [checker, probes, unfenced] = checks_of(event.core);
  probes.flush();
  checker.on_instruction(event);
  if (checker.take_tainted()) probes.close_all();
}

void Checker::on_task_end(machine::Core& core) {
  checks_of(core).probes.flush();
  clear(*core.unfenced);
}

void Checker::on_threads(machine::Core& core, const machine::ThreadEvent& event) {
  checks_of(core).probes.on_threads(event);
}

void Checker::on_core_end(machine::Core& core) {
  checks_of(core).probes.flush();
  checks_of(core).checker.finish();
}

void Checker::on_core_exit(machine::Core& core) {
  if (core.checks != nullptr) spares.emplace_back(&checks_of(core));
}

void Checker::on_launch_end(const machine::Launch& launch, machine::Outcome& outcome) {
  // How far the other cores got before a fault depends on the schedule.
  if (!outcome.stopped)
    std::ranges::move(ledger_.finish(launch), std::back_inserter(outcome.findings));
}

}  // namespace twinpu::check

namespace {

twinpu::check::Probes& probes() {
  return twinpu::check::checks_of(*twinpu::machine::Core::current()).probes;
}

}  // namespace

extern "C" {

uint64_t twinpu_access(const twinpu::isa::InlineAccess* access, const void* base,
                       const void* address, uint64_t bytes, uint64_t unset) {
  return probes().access(*access, base, address, bytes, unset);
}

bool twinpu_sweep(const twinpu::isa::Sweep* sweeps, uint64_t count) {
  return probes().sweep({sweeps, count});
}

void twinpu_watch(unsigned slot, const twinpu::isa::Watch* watch) {
  twinpu::machine::Core& core = *twinpu::machine::Core::current();
  if (core.checks == nullptr) return;
  probes().flush();
  probes().close_all();
  twinpu::check::checks_of(core).checker.watches().set(core, slot, *watch);
}

void twinpu_decide(const twinpu::isa::Site* site, twinpu::isa::Decision decision) {
  probes().decide(site, decision);
}
}
