// Carries out a SweepPlan.

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/sweep_plan.h"

namespace twinpu::compiler {
namespace {

void branch(llvm::BasicBlock* from, llvm::Value* condition, llvm::BasicBlock* to) {
  llvm::ReplaceInstWithInst(from->getTerminator(),
                            llvm::BranchInst::Create(to, from->getSingleSuccessor(), condition));
}

class Copier {
 public:
  Copier(Checks& checks, llvm::Loop& loop, const SweepPlan& plan, llvm::Function& function,
         llvm::FunctionAnalysisManager& analyses)
      : checks_(checks),
        loop_(loop),
        plan_(plan),
        function_(function),
        loops_(analyses.getResult<llvm::LoopAnalysis>(function)),
        builder_(loop.getLoopPreheader()->getTerminator()),
        expander_(analyses.getResult<llvm::ScalarEvolutionAnalysis>(function), "sweep",
                  /*PreserveLCSSA=*/false) {
    llvm::formLCSSARecursively(loop, analyses.getResult<llvm::DominatorTreeAnalysis>(function),
                               &loops_, nullptr);
  }

  void run() {
    const auto masks = incoming_masks();
    llvm::Value* first = plan_.window ? expand(plan_.window->first) : nullptr;
    llvm::Value* end = plan_.window ? expand(plan_.window->end) : nullptr;
    llvm::Value* may_run = emit_guard(masks.getArrayRef());
    for (llvm::Value* mask : masks) copies_[mask] = builder_.getInt64(0);
    if (plan_.window) {
      switch_within(builder_.CreateSelect(may_run, first, builder_.getInt64(~0ULL)), end);
    } else {
      copy_blocks();
      branch(builder_.GetInsertBlock(), may_run, copy_of(loop_.getHeader()));
    }
    for (llvm::CallInst* placeholder : plan_.dropped) drop(*copy_of(placeholder));
  }

 private:
  template <class T>
  T* copy_of(T* original) {
    llvm::Value* copy = copies_.lookup(original);
    return copy != nullptr ? llvm::cast<T>(copy) : original;
  }

  // The unset masks that the loop takes from earlier code.
  llvm::SetVector<llvm::Value*> incoming_masks() {
    llvm::SetVector<llvm::Instruction*> masks;
    for (llvm::CallInst* placeholder : checks_.in(function_)) masks.insert(placeholder);
    masks.set_union(checks_.received.lookup(&function_));
    llvm::SetVector<llvm::Value*> incoming;
    // NOLINTNEXTLINE(modernize-loop-convert): it grows
    for (std::size_t next = 0; next < masks.size(); ++next) {
      llvm::Instruction* mask = masks[next];
      for (llvm::User* user : mask->users()) {
        auto* instruction = llvm::cast<llvm::Instruction>(user);
        if (!instruction->isTerminator()) masks.insert(instruction);
        if (loop_.contains(instruction) && !loop_.contains(mask) &&
            mask->getType()->isIntegerTy(64))
          incoming.insert(mask);
      }
    }
    return incoming;
  }

  llvm::Value* expand(Term term) {
    return builder_.CreateFreeze(
        expander_.expandCodeFor(term, builder_.getInt64Ty(), builder_.GetInsertPoint()));
  }

  // Whether the copy may run.
  llvm::Value* emit_guard(llvm::ArrayRef<llvm::Value*> masks) {
    llvm::Value* fits = builder_.getTrue();
    for (const Term term : plan_.demands)
      fits = builder_.CreateAnd(builder_.CreateIsNotNeg(expand(term)), fits);
    for (llvm::Value* mask : masks) fits = builder_.CreateAnd(builder_.CreateIsNull(mask), fits);
    if (plan_.sweeps.empty()) return fits;
    std::vector<llvm::Value*> words;
    for (const SweepPlan::Sweep& sweep : plan_.sweeps) {
      words.push_back(sweep.access);
      for (const Term word : sweep.words) words.push_back(expand(word));
    }

    llvm::Value* sweeps =
        add_local(function_, llvm::ArrayType::get(builder_.getInt64Ty(), words.size()));
    llvm::Instruction* end = &*builder_.GetInsertPoint();
    llvm::BasicBlock* refused = end->getParent();
    builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(fits, end, false));
    for (const auto& [index, word] : llvm::enumerate(words))
      builder_.CreateStore(word, builder_.CreateConstGEP1_64(builder_.getInt64Ty(), sweeps, index));
    llvm::CallInst* accepted =
        checks_.unit.call(builder_, "twinpu_sweep",
                          {sweeps, builder_.getInt64(plan_.sweeps.size())}, builder_.getInt1Ty());
    builder_.SetInsertPoint(end);
    llvm::PHINode* result = builder_.CreatePHI(builder_.getInt1Ty(), 2);
    result->addIncoming(builder_.getFalse(), refused);
    result->addIncoming(accepted, accepted->getParent());
    return result;
  }

  void drop(llvm::CallInst& placeholder) {
    if (checks_.is_probe_of_store(placeholder))
      return checks_.change(placeholder, Check::Kind::kSweptStore);
    placeholder.replaceAllUsesWith(checks_.unit.number(0));
    placeholder.eraseFromParent();
  }

  void copy_blocks() {
    llvm::SmallVector<llvm::BasicBlock*> blocks;
    for (llvm::BasicBlock* block : loop_.blocks()) {
      blocks.push_back(llvm::CloneBasicBlock(block, copies_, ".swept", &function_));
      copies_[block] = blocks.back();
    }
    llvm::remapInstructionsInBlocks(blocks, copies_);
    llvm::SmallVector<llvm::Loop::Edge> exits;
    loop_.getExitEdges(exits);
    for (const auto& [from, to] : exits) {
      for (llvm::PHINode& phi : to->phis())
        phi.addIncoming(copy_of(phi.getIncomingValueForBlock(from)), copy_of(from));
    }
  }

  // The loop hands over to its copy in one turn, and takes over again in another.
  void switch_within(llvm::Value* first, llvm::Value* end) {
    llvm::BasicBlock* header = loop_.getHeader();
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::SplitBlock(header, header->getFirstNonPHIIt(), static_cast<llvm::DominatorTree*>(nullptr),
                     &loops_);
    builder_.SetInsertPoint(header->getTerminator());
    llvm::PHINode* turn = builder_.CreatePHI(builder_.getInt64Ty(), 3);
    turn->addIncoming(builder_.getInt64(0), before);
    turn->addIncoming(builder_.CreateNUWAdd(turn, builder_.getInt64(1)), loop_.getLoopLatch());
    auto* switches = llvm::cast<llvm::Instruction>(builder_.CreateICmpEQ(turn, first));
    copy_blocks();

    copy_of(switches)->setOperand(1, end);
    branch(header, switches, copy_of(header));
    branch(copy_of(header), copy_of(switches), header);
    for (llvm::PHINode& phi : header->phis()) {
      copy_of(&phi)->removeIncomingValue(before);
      copy_of(&phi)->addIncoming(&phi, header);
      phi.addIncoming(copy_of(&phi), copy_of(header));
    }
  }

  Checks& checks_;
  llvm::Loop& loop_;
  const SweepPlan& plan_;
  llvm::Function& function_;
  llvm::LoopInfo& loops_;
  llvm::IRBuilder<> builder_;  // at the end of the preheader
  llvm::SCEVExpander expander_;
  llvm::ValueToValueMapTy copies_;
};

}  // namespace

void add_swept_copy(Checks& checks, llvm::Loop& nest, const SweepPlan& plan,
                    llvm::FunctionAnalysisManager& analyses) {
  Copier(checks, nest, plan, *nest.getHeader()->getParent(), analyses).run();
}

}  // namespace twinpu::compiler
