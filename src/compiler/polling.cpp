// Cores share host threads, so one that spins on memory has to let the writer run. A loop that
// counts cannot be waiting, and is left alone for the vectoriser. Any other spends the core's
// budget and yields when that runs out; the call also keeps its loads from being hoisted.

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/steps.h"
#include "twinpu/isa/abi.h"

namespace twinpu::compiler {
namespace {

void promote_locals(llvm::Function& function, llvm::DominatorTree& dominators) {
  std::vector<llvm::AllocaInst*> locals;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && llvm::isAllocaPromotable(local)) locals.push_back(local);
  }
  llvm::PromoteMemToReg(locals, dominators);
}

// Such as GetBlockNum().
bool reads_only_ids(const llvm::Function& builtin) {
  return builtin.arg_empty() && !builtin.isDeclaration() &&
         llvm::all_of(llvm::instructions(builtin), [&](const llvm::Instruction& instruction) {
           const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
           if (load == nullptr)
             return !instruction.mayHaveSideEffects() && !instruction.mayReadFromMemory();
           std::int64_t offset = 0;
           const llvm::Value* base = llvm::GetPointerBaseWithConstantOffset(
               load->getPointerOperand(), offset, builtin.getDataLayout());
           return is_call_of(base, {"twinpu_core"}) &&
                  offset - offsetof(isa::CoreState, ids) < sizeof(isa::CoreState::ids);
         });
}

// So that a loop that steps by one of them can be seen to count.
void read_ids_first(Unit& unit, llvm::Function& function) {
  for (llvm::CallBase* call : calls_in(function)) {
    const llvm::Function* callee = call->getCalledFunction();
    if (callee != nullptr && !call->getParent()->isEntryBlock() && unit.is_builtin(*callee) &&
        reads_only_ids(*callee))
      call->moveBefore(function.getEntryBlock().getTerminator()->getIterator());
  }
}

bool is_counted(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const auto is_counter = [&](llvm::Value* value) {
    return evolution.isSCEVable(value->getType()) &&
           llvm::SCEVExprContains(evolution.getSCEV(value), [&](const llvm::SCEV* part) {
             const auto* recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(part);
             return recurrence != nullptr && recurrence->getLoop() == &loop;
           });
  };
  llvm::SmallVector<llvm::BasicBlock*> exits;
  loop.getExitingBlocks(exits);
  return !exits.empty() && llvm::all_of(exits, [&](llvm::BasicBlock* block) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    auto* test =
        branch != nullptr ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition()) : nullptr;
    return test != nullptr && llvm::any_of(test->operand_values(), is_counter);
  });
}

void add_yield(Unit& unit, llvm::BasicBlock& header) {
  const Place place = unit.place_of(*header.getTerminator());
  llvm::IRBuilder<> builder(&header, header.getFirstInsertionPt());
  llvm::Value* budget = unit.core_field(builder, offsetof(isa::CoreState, budget));
  llvm::Value* left =
      builder.CreateSub(builder.CreateLoad(builder.getInt64Ty(), budget), builder.getInt64(1));
  builder.CreateStore(left, budget);
  enter_unlikely(builder, builder.CreateICmpSLT(left, builder.getInt64(0)));
  unit.set_site(builder, unit.site(place, "the loop"));
  unit.call(builder, "twinpu_yield");
}

}  // namespace

void add_yields(Unit& unit) {
  const llvm::TargetLibraryInfoImpl known_libraries(llvm::Triple(unit.module.getTargetTriple()));
  llvm::TargetLibraryInfo libraries(known_libraries);
  for (llvm::Function& function : unit.module) {
    if (function.isDeclaration() || unit.is_builtin(function)) continue;
    llvm::DominatorTree dominators(function);
    llvm::LoopInfo loops(dominators);
    if (loops.empty()) continue;
    // Without this no counter shows, which only costs time, and that keeps -O0 debuggable.
    if (unit.options.optimise) {
      promote_locals(function, dominators);
      read_ids_first(unit, function);
    }

    std::vector<llvm::BasicBlock*> headers;
    {
      llvm::AssumptionCache assumptions(function);
      llvm::ScalarEvolution evolution(function, libraries, assumptions, dominators, loops);
      for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
        if (!is_counted(*loop, evolution)) headers.push_back(loop->getHeader());
      }
    }
    for (llvm::BasicBlock* header : headers) add_yield(unit, *header);
  }
}

}  // namespace twinpu::compiler
