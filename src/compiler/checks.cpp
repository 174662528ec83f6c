#include "twinpu/compiler/checks.h"

#include <llvm/IR/InstIterator.h>

namespace twinpu::compiler {
namespace {

constexpr llvm::StringLiteral kPlaceholder = "twinpu.check";

}  // namespace

llvm::CallInst* Checks::add(llvm::Instruction& before, Check check, Operands operands) {
  llvm::IRBuilder<> builder(&before);
  check.place = unit.place_of(before);
  std::vector<llvm::Value*> arguments{unit.number(all_.size())};
  all_.push_back(std::move(check));
  for (llvm::Value* operand : {operands.base, operands.address, operands.bytes, operands.unset,
                               operands.end, operands.buffer, operands.lanes})
    arguments.push_back(operand != nullptr ? operand : unit.number(0));
  llvm::CallInst* call =
      builder.CreateCall(unit.module.getOrInsertFunction(
                             kPlaceholder, llvm::FunctionType::get(builder.getInt64Ty(), true)),
                         arguments);
  // Or analyses would forget that the code after it cannot overflow.
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

void Checks::change(llvm::CallInst& placeholder, Check::Kind kind) {
  all_.push_back(*of(&placeholder));
  all_.back().kind = kind;
  placeholder.setArgOperand(Operands::kCheck, unit.number(all_.size() - 1));
}

Check* Checks::of(const llvm::Value* value) {
  if (!is_call_of(value, {kPlaceholder})) return nullptr;
  const llvm::Value* index = llvm::cast<llvm::CallInst>(value)->getArgOperand(Operands::kCheck);
  return &all_[llvm::cast<llvm::ConstantInt>(index)->getZExtValue()];
}

bool Checks::is_probe_of_store(const llvm::Value& value) {
  const Check* check = of(&value);
  return check != nullptr && check->kind == Check::Kind::kProbe && check->writes();
}

std::vector<llvm::CallInst*> Checks::in(llvm::Function& function) {
  std::vector<llvm::CallInst*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (of(&instruction) != nullptr) found.push_back(llvm::cast<llvm::CallInst>(&instruction));
  }
  return found;
}

}  // namespace twinpu::compiler
