#pragma once

#include "twinpu/compiler/linear.h"

namespace twinpu::compiler {

// What has to be tested and announced before a nest of loops, so that it can drop checks.
struct SweepPlan {
  // The fields of an isa::Sweep.
  struct Sweep {
    llvm::Constant* access;
    std::vector<Term> words;
  };

  std::vector<Sweep> sweeps;
  Demands demands;
  llvm::SetVector<llvm::CallInst*> dropped;
  std::vector<llvm::CallInst*> kept;
};

// Nothing, if the nest is sure to be too short to gain.
std::optional<SweepPlan> plan_sweeps(Checks& checks, const llvm::Loop& nest,
                                     llvm::FunctionAnalysisManager& analyses);

}  // namespace twinpu::compiler
