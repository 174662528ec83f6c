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

  std::optional<Interval> window;  // the turns of the outermost loop that it covers, if not all
  std::vector<Sweep> sweeps;
  Demands demands;
  llvm::SetVector<llvm::CallInst*> dropped;
  std::vector<llvm::CallInst*> kept;
};

// Nothing, if the nest is sure to be too short to gain.
std::optional<SweepPlan> plan_sweeps(Checks& checks, const llvm::Loop& nest,
                                     llvm::FunctionAnalysisManager& analyses);

// swept_copy.cpp: adds a copy of the nest that runs when the plan holds. Spoils the analyses.
void add_swept_copy(Checks& checks, llvm::Loop& nest, const SweepPlan& plan,
                    llvm::FunctionAnalysisManager& analyses);

}  // namespace twinpu::compiler
