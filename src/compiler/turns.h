#pragma once

#include <llvm/IR/Dominators.h>

#include "twinpu/compiler/linear.h"

namespace twinpu::compiler {

// Finds in exactly which turns of a nest's loops a block runs. Each test on the way to it, be it a
// loop's own or an `if`, has to be fixed or to vary linearly with one loop. Ways that end in a
// fault do not count.
class TurnFinder {
 public:
  TurnFinder(const llvm::Loop& nest, const llvm::LoopInfo& loops,
             const llvm::DominatorTree& dominators, llvm::ScalarEvolution& evolution,
             Invariants& invariants, Demands& demands)
      : nest_(nest),
        loops_(loops),
        dominators_(dominators),
        evolution_(evolution),
        invariants_(invariants),
        linear_(nest, evolution, invariants),
        demands_(demands) {}

  std::optional<Turns> of(const llvm::BasicBlock& block);

  // The turns of the outermost loop to consider, if not all. A test that varies with it and with
  // inner loops, as at an image's border, narrows this to where the test always passes.
  std::optional<Interval> window;

 private:
  bool enter(const llvm::Loop& loop);
  bool pass(const llvm::BasicBlock& from, const llvm::BasicBlock& to);
  std::optional<Linear> margin(const llvm::BranchInst& branch, bool outcome);
  void narrow(Interval& turns, Term start, Term stride);
  Term turns_until_negative(Term start, Term decrement);

  const llvm::Loop& nest_;
  const llvm::LoopInfo& loops_;
  const llvm::DominatorTree& dominators_;
  llvm::ScalarEvolution& evolution_;
  Invariants& invariants_;
  Linearizer linear_;
  Demands& demands_;
  Turns turns_;
};

}  // namespace twinpu::compiler
