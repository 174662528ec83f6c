// The checks need values in registers, and a debugger needs variables in memory. So a variable
// whose address stays at home gets a twin that is written along with it and never read.

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>

#include "twinpu/compiler/checks.h"

namespace twinpu::compiler {
namespace {

struct Write {
  llvm::Instruction* instruction;
  llvm::Use* address;
  std::int64_t offset;
};

// False if the address escapes, or is indexed by a variable.
bool find_writes(llvm::Value& pointer, std::int64_t offset, std::vector<Write>& writes) {
  return llvm::all_of(pointer.uses(), [&](llvm::Use& use) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (auto* step = llvm::dyn_cast<llvm::GEPOperator>(user)) {
      llvm::APInt more(64, 0);
      return step->accumulateConstantOffset(user->getDataLayout(), more) &&
             find_writes(*user, offset + more.getSExtValue(), writes);
    }
    if (user->isVolatile()) return false;
    const bool is_store = llvm::isa<llvm::StoreInst>(user);
    const bool is_block = llvm::isa<llvm::MemIntrinsic>(user);
    if ((is_store && use.getOperandNo() == 1) || (is_block && use.getOperandNo() == 0)) {
      writes.push_back({user, &use, offset});
      return true;
    }
    return is_block || llvm::isa<llvm::LoadInst>(user) || user->isLifetimeStartOrEnd();
  });
}

llvm::AllocaInst* make_twin(llvm::AllocaInst& variable, const std::vector<Write>& writes) {
  auto* twin = llvm::cast<llvm::AllocaInst>(variable.clone());
  twin->insertAfter(&variable);
  for (const auto& [instruction, address, offset] : writes) {
    llvm::IRBuilder<> builder(instruction->getNextNode());
    builder.SetCurrentDebugLocation(instruction->getDebugLoc());
    llvm::Value* target = builder.CreatePtrAdd(twin, builder.getInt64(offset));
    llvm::Instruction* again = builder.Insert(instruction->clone());
    again->setOperand(address->getOperandNo(), target);
    // So that the source is read, and checked, once.
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(again)) {
      copy->setSource(address->get());
      copy->setSourceAlignment(copy->getDestAlign());
    }
  }
  return twin;
}

}  // namespace

std::vector<llvm::Instruction*> keep_variables_visible(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && !llvm::findDVRDeclares(local).empty()) variables.push_back(local);
  }
  std::vector<llvm::Instruction*> anchors;
  for (llvm::AllocaInst* variable : variables) {
    llvm::AllocaInst* shown = variable;
    if (std::vector<Write> writes; find_writes(*variable, 0, writes)) {
      shown = make_twin(*variable, writes);
      for (llvm::DbgVariableRecord* record : llvm::findDVRDeclares(variable))
        record->replaceVariableLocationOp(variable, shown);
    }
    // SROA leaves alone what seems to escape.
    anchors.push_back(new llvm::PtrToIntInst(shown, llvm::Type::getInt64Ty(function.getContext())));
    anchors.back()->insertAfter(shown);
  }
  return anchors;
}

}  // namespace twinpu::compiler
