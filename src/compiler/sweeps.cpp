// A nest of loops gets a second copy without the checks that can be made before it, which runs if
// those find nothing. The first copy remains for all other cases, and its innermost loops get a
// chance of their own.

#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "twinpu/compiler/sweep_plan.h"

namespace twinpu::compiler {
namespace {

// Whether accesses cannot be announced early across the call.
bool orders_accesses(Checks& checks, const llvm::CallBase& call) {
  const Check* check = checks.of(&call);
  return check != nullptr ? check->has(isa::InlineAccess::kPolls)
                          : enters_machine(call) || call.isIndirectCall();
}

class Hoister {
 public:
  Hoister(Checks& checks, llvm::Function& function, const Functions& ordering,
          llvm::FunctionAnalysisManager& analyses)
      : checks_(checks), function_(function), ordering_(ordering), analyses_(analyses) {}

  void run() {
    llvm::LoopSimplifyPass().run(function_, analyses_);
    analyses_.clear();
    // Loops go by their headers, since each change ends the life of the analyses.
    std::vector<llvm::BasicBlock*> pending = headers_of(loops().getTopLevelLoops());
    while (!pending.empty()) {
      llvm::Loop& loop = *loops().getLoopFor(pending.back());
      pending.pop_back();
      const std::optional<SweepPlan> plan = plan_for(loop);
      if (!plan || is_better_inside(loop, *plan)) {
        llvm::append_range(pending, headers_of(loop.getSubLoops()));
        continue;
      }
      for (const llvm::Loop* inner : llvm::drop_begin(loop.getLoopsInPreorder())) {
        if (inner->isInnermost()) pending.push_back(inner->getHeader());
      }
      add_swept_copy(checks_, loop, *plan, analyses_);
      analyses_.clear();
    }
  }

 private:
  llvm::LoopInfo& loops() { return analyses_.getResult<llvm::LoopAnalysis>(function_); }

  static std::vector<llvm::BasicBlock*> headers_of(llvm::ArrayRef<llvm::Loop*> loops) {
    std::vector<llvm::BasicBlock*> headers;
    for (const llvm::Loop* loop : loops) headers.push_back(loop->getHeader());
    return headers;
  }

  std::optional<SweepPlan> plan_for(const llvm::Loop& loop) {
    if (loop.getLoopPreheader() == nullptr || !loop.isSafeToClone()) return std::nullopt;
    for (llvm::BasicBlock* block : loop.blocks()) {
      for (const llvm::Instruction& instruction : *block) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call != nullptr &&
            (orders_accesses(checks_, *call) || ordering_.contains(call->getCalledFunction())))
          return std::nullopt;
      }
    }
    return plan_sweeps(checks_, loop, analyses_);
  }

  // Whether the plan leaves the busiest checks, or any that an inner loop could drop.
  bool is_better_inside(const llvm::Loop& loop, const SweepPlan& plan) {
    const auto depth = [&](llvm::ArrayRef<llvm::CallInst*> placeholders) {
      unsigned deepest = 0;
      for (const llvm::CallInst* placeholder : placeholders)
        deepest = std::max(deepest, loops().getLoopDepth(placeholder->getParent()));
      return deepest;
    };
    if (plan.kept.empty()) return false;
    if (depth(plan.kept) > depth(plan.dropped.getArrayRef())) return true;
    return llvm::any_of(llvm::drop_begin(loop.getLoopsInPreorder()), [&](const llvm::Loop* inner) {
      const std::optional<SweepPlan> other = plan_for(*inner);
      return other && llvm::any_of(plan.kept, [&](llvm::CallInst* placeholder) {
               return other->dropped.contains(placeholder);
             });
    });
  }

  Checks& checks_;
  llvm::Function& function_;
  const Functions& ordering_;
  llvm::FunctionAnalysisManager& analyses_;
};

}  // namespace

void hoist_checks(Checks& checks, llvm::ArrayRef<llvm::Function*> functions,
                  llvm::FunctionAnalysisManager& analyses) {
  const Functions ordering = leading_to_call(
      checks.unit.module, [&](llvm::CallBase& call) { return orders_accesses(checks, call); });
  analyses.clear();
  for (llvm::Function* function : functions) Hoister(checks, *function, ordering, analyses).run();
}

}  // namespace twinpu::compiler
