// A loop may be waiting for another core if it has no barrier and stores nothing but copies. Its
// polls are the loads that decide when it ends, at addresses that it does not itself advance.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "twinpu/compiler/checks.h"

namespace twinpu::compiler {
namespace {

bool is_barrier(const llvm::CallBase& call) {
  const auto* opcode = is_call_of(&call, {"twinpu_issue"})
                           ? llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(1))
                           : nullptr;
  return opcode != nullptr && opcode->equalsInt(static_cast<unsigned>(isa::kOpcode<isa::Await>));
}

// Whether the instruction may write, or leave a result in, the object that a load reads.
bool may_write(const llvm::Instruction& instruction, const llvm::LoadInst& load) {
  const llvm::Value* object = llvm::getUnderlyingObject(load.getPointerOperand(), 0);
  const auto is_in_object = [&](const llvm::Value* value) {
    return value->getType()->isPointerTy() && llvm::getUnderlyingObject(value, 0) == object;
  };
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return is_in_object(store->getPointerOperand());
  return instruction.mayWriteToMemory() && llvm::any_of(instruction.operand_values(), is_in_object);
}

class Wait {
 public:
  Wait(Checks& checks, const llvm::Loop& loop, llvm::FunctionAnalysisManager& analyses)
      : checks_(checks),
        loop_(loop),
        dominators_(
            analyses.getResult<llvm::DominatorTreeAnalysis>(*loop.getHeader()->getParent())),
        evolution_(
            analyses.getResult<llvm::ScalarEvolutionAnalysis>(*loop.getHeader()->getParent())) {
    for (llvm::BasicBlock* block : loop.blocks())
      llvm::append_range(body_, llvm::make_pointer_range(*block));
  }

  [[nodiscard]] bool works(const Functions& workers) const {
    return llvm::any_of(body_, [&](llvm::Instruction* instruction) {
      if (checks_.writes.contains(instruction)) return !is_copy(*instruction);
      const auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
      return call != nullptr && (is_barrier(*call) || workers.contains(call->getCalledFunction()));
    });
  }

  void mark() {
    llvm::SmallVector<llvm::BasicBlock*> exits;
    loop_.getExitingBlocks(exits);
    for (llvm::BasicBlock* block : exits) {
      const auto ends_loop = [&](llvm::BasicBlock* next) {
        return !loop_.contains(next) && !stops_kernel(next);
      };
      if (llvm::any_of(llvm::successors(block), ends_loop))
        follow_branches(block, loop_.getHeader());
    }
  }

 private:
  // Such as `copy[0] = *flag`.
  [[nodiscard]] bool is_copy(llvm::Instruction& write) const {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&write);
    const llvm::Value* read = store != nullptr ? store->getValueOperand() : &write;
    return checks_.reads.contains(read) && !advances(checks_.reads[read]) &&
           !advances(checks_.writes[&write]);
  }

  // Whether the value depends on what the loop carries from one turn to the next.
  [[nodiscard]] bool advances(const llvm::Value* value) const {
    llvm::SetVector<const llvm::Value*> sources;
    sources.insert(value);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows
    for (std::size_t next = 0; next < sources.size(); ++next) {
      const auto* source = llvm::dyn_cast<llvm::Instruction>(sources[next]);
      if (source == nullptr || !loop_.contains(source)) continue;
      if (llvm::isa<llvm::PHINode>(source) && source->getParent() == loop_.getHeader()) return true;
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(source);
      if (load != nullptr && is_counter_in_memory(*load)) return true;
      sources.insert(source->value_op_begin(), source->value_op_end());
    }
    return false;
  }

  [[nodiscard]] bool is_counter_in_memory(const llvm::LoadInst& load) const {
    return llvm::any_of(body_, [&](llvm::Instruction* instruction) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction);
      return store != nullptr &&
             llvm::isa<llvm::BinaryOperator, llvm::GetElementPtrInst>(store->getValueOperand()) &&
             evolution_.getSCEV(store->getPointerOperand()) ==
                 evolution_.getSCEV(load.getOperand(0));
    });
  }

  // As in `i < *count`, which ends by itself.
  [[nodiscard]] bool tests_counter(llvm::Instruction& instruction) const {
    return llvm::isa<llvm::ICmpInst>(instruction) &&
           llvm::any_of(instruction.operand_values(), [&](llvm::Value* side) {
             return evolution_.isSCEVable(side->getType()) &&
                    evolution_.hasComputableLoopEvolution(evolution_.getSCEV(side), &loop_);
           });
  }

  void follow(llvm::Value* value) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || !loop_.contains(instruction) ||
        !seen_.insert(instruction).second || checks_.of(instruction) != nullptr ||
        tests_counter(*instruction))
      return;
    for (llvm::Value* operand : instruction->operand_values()) follow(operand);
    if (llvm::CallInst* read = checks_.reads.lookup(instruction);
        read != nullptr && !advances(read))
      checks_.of(read)->traits |= isa::InlineAccess::kPolls;

    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
      if (phi->getParent() == loop_.getHeader() && loop_.getNumBackEdges() == 1) return;
      for (llvm::BasicBlock* block : phi->blocks()) follow_branches(block, phi->getParent());
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction)) {
      for (llvm::Instruction* other : body_) {
        if (!may_write(*other, *load)) continue;
        follow(other);
        follow_branches(other->getParent(), loop_.getHeader());
      }
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction)) {
      if (!advances(call)) mark_all(call->getCalledOperand());
    }
  }

  // Those that lead to `block` from the last point that all ways to `join` share.
  void follow_branches(llvm::BasicBlock* block, const llvm::BasicBlock* join) {
    for (const llvm::DomTreeNode* node = dominators_.getNode(block); node != nullptr;
         node = node->getIDom()) {
      follow(node->getBlock()->getTerminator());
      if (dominators_.dominates(node->getBlock(), join)) break;
    }
  }

  void mark_all(llvm::Value* callee) {
    auto* root = llvm::dyn_cast<llvm::Function>(callee);
    if (root == nullptr) return;
    for (llvm::GlobalValue* global : reachable_from(root)) {
      auto* function = llvm::dyn_cast<llvm::Function>(global);
      if (function == nullptr) continue;
      for (const llvm::CallInst* placeholder : checks_.in(*function)) {
        if (Check& check = *checks_.of(placeholder); !check.writes())
          check.traits |= isa::InlineAccess::kPolls;
      }
    }
  }

  Checks& checks_;
  const llvm::Loop& loop_;
  const llvm::DominatorTree& dominators_;
  llvm::ScalarEvolution& evolution_;
  std::vector<llvm::Instruction*> body_;
  llvm::DenseSet<const llvm::Instruction*> seen_;
};

}  // namespace

void mark_polls(Checks& checks, llvm::ArrayRef<llvm::Function*> functions,
                llvm::FunctionAnalysisManager& analyses) {
  const Functions workers = leading_to_call(checks.unit.module, [&](llvm::CallBase& call) {
    return is_barrier(call) || checks.is_probe_of_store(call);
  });
  for (llvm::Function* function : functions) {
    for (const llvm::Loop* loop :
         analyses.getResult<llvm::LoopAnalysis>(*function).getLoopsInPreorder()) {
      if (Wait wait(checks, *loop, analyses); !wait.works(workers)) wait.mark();
    }
  }
}

}  // namespace twinpu::compiler
