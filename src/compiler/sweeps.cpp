// A nest of loops gets a second copy without the checks that can be made before it, which runs if
// those find nothing. The first copy remains for all other cases, and its innermost loops get a
// chance of their own.

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/sweep_plan.h"

namespace twinpu::compiler {
namespace {

using Functions = llvm::SetVector<llvm::Function*>;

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
      add_copy(loop, *plan);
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

  // The unset masks that the loop takes from earlier code.
  llvm::SetVector<llvm::Value*> incoming_masks(const llvm::Loop& loop) {
    llvm::SetVector<llvm::Instruction*> masks;
    for (llvm::CallInst* placeholder : checks_.in(function_)) masks.insert(placeholder);
    llvm::SetVector<llvm::Value*> incoming;
    // NOLINTNEXTLINE(modernize-loop-convert): it grows
    for (std::size_t next = 0; next < masks.size(); ++next) {
      llvm::Instruction* mask = masks[next];
      for (llvm::User* user : mask->users()) {
        auto* instruction = llvm::cast<llvm::Instruction>(user);
        if (!instruction->isTerminator()) masks.insert(instruction);
        if (loop.contains(instruction) && !loop.contains(mask) && mask->getType()->isIntegerTy(64))
          incoming.insert(mask);
      }
    }
    return incoming;
  }

  // Whether the copy may run. Its code goes at the end of the loop's preheader.
  llvm::Value* emit_guard(llvm::IRBuilder<>& builder, const SweepPlan& plan,
                          llvm::ArrayRef<llvm::Value*> masks) {
    llvm::SCEVExpander expander(analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_),
                                function_.getDataLayout(), "sweep", /*PreserveLCSSA=*/false);
    const auto expand = [&](Term term) {
      return expander.expandCodeFor(term, builder.getInt64Ty(), builder.GetInsertPoint());
    };
    llvm::Value* fits = builder.getTrue();
    for (const Term term : plan.demands)
      fits = builder.CreateAnd(builder.CreateIsNotNeg(builder.CreateFreeze(expand(term))), fits);
    for (llvm::Value* mask : masks) fits = builder.CreateAnd(builder.CreateIsNull(mask), fits);
    if (plan.sweeps.empty()) return fits;
    std::vector<llvm::Value*> words;
    for (const SweepPlan::Sweep& sweep : plan.sweeps) {
      words.push_back(sweep.access);
      llvm::append_range(words, llvm::map_range(sweep.words, expand));
    }

    llvm::Value* sweeps =
        add_local(function_, llvm::ArrayType::get(builder.getInt64Ty(), words.size()));
    llvm::Instruction* end = &*builder.GetInsertPoint();
    llvm::BasicBlock* refused = end->getParent();
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(fits, end, false));
    for (const auto& [index, word] : llvm::enumerate(words))
      builder.CreateStore(word, builder.CreateConstGEP1_64(builder.getInt64Ty(), sweeps, index));
    llvm::CallInst* accepted =
        checks_.unit.call(builder, "twinpu_sweep", {sweeps, builder.getInt64(plan.sweeps.size())},
                          builder.getInt1Ty());
    builder.SetInsertPoint(end);
    llvm::PHINode* result = builder.CreatePHI(builder.getInt1Ty(), 2);
    result->addIncoming(builder.getFalse(), refused);
    result->addIncoming(accepted, accepted->getParent());
    return result;
  }

  void add_copy(llvm::Loop& loop, const SweepPlan& plan) {
    llvm::formLCSSARecursively(loop, analyses_.getResult<llvm::DominatorTreeAnalysis>(function_),
                               &loops(), nullptr);
    const auto masks = incoming_masks(loop);
    llvm::Instruction* entrance = loop.getLoopPreheader()->getTerminator();
    llvm::IRBuilder<> builder(entrance);
    llvm::Value* may_run = emit_guard(builder, plan, masks.getArrayRef());
    llvm::BasicBlock* guard = entrance->getParent();

    llvm::ValueToValueMapTy copies;
    llvm::SmallVector<llvm::BasicBlock*> originals{guard->splitBasicBlock(entrance)}, blocks;
    llvm::append_range(originals, loop.blocks());
    for (llvm::BasicBlock* block : originals) {
      blocks.push_back(llvm::CloneBasicBlock(block, copies, ".swept", &function_));
      copies[block] = blocks.back();
    }
    for (llvm::Value* mask : masks) copies[mask] = builder.getInt64(0);
    llvm::remapInstructionsInBlocks(blocks, copies);
    llvm::ReplaceInstWithInst(guard->getTerminator(),
                              llvm::BranchInst::Create(blocks.front(), originals.front(), may_run));

    llvm::SmallVector<llvm::Loop::Edge> exits;
    loop.getExitEdges(exits);
    for (const auto& [from, to] : exits) {
      for (llvm::PHINode& phi : to->phis()) {
        llvm::Value* value = phi.getIncomingValueForBlock(from);
        llvm::Value* copy = copies.lookup(value);
        phi.addIncoming(copy != nullptr ? copy : value, llvm::cast<llvm::BasicBlock>(copies[from]));
      }
    }
    for (llvm::CallInst* placeholder : plan.dropped)
      drop(llvm::cast<llvm::CallInst>(*copies[placeholder]));
  }

  void drop(llvm::CallInst& placeholder) {
    if (checks_.is_probe_of_store(placeholder))
      return checks_.change(placeholder, Check::Kind::kSweptStore);
    placeholder.replaceAllUsesWith(checks_.unit.number(0));
    placeholder.eraseFromParent();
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
