// Faults that compiled code finds by itself.

#include <llvm/IR/InstIterator.h>

#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/steps.h"

namespace twinpu::compiler {
namespace {

void check_division(Unit& unit, llvm::Instruction& division) {
  llvm::IRBuilder<> builder(&division);
  llvm::Value* divisor = division.getOperand(1);
  llvm::Value* fails = builder.CreateIsNull(divisor);
  if (fails == builder.getFalse()) return;
  stop_if(unit, builder, fails, unit.site(unit.place_of(division), "scalar code"),
          isa::Kind::kCrash, "divides an integer by zero");
}

}  // namespace

void stop_if(Unit& unit, llvm::IRBuilder<>& builder, llvm::Value* condition, llvm::Constant* site,
             isa::Kind kind, llvm::StringRef format, llvm::ArrayRef<llvm::Value*> values) {
  enter_unlikely(builder, condition, /*stops=*/true);
  unit.set_site(builder, site);
  std::vector<llvm::Value*> arguments{byte(builder, kind), unit.string(format)};
  llvm::append_range(arguments, values);
  auto* type =
      llvm::FunctionType::get(builder.getVoidTy(), {builder.getInt8Ty(), builder.getPtrTy()}, true);
  builder.CreateCall(unit.module.getOrInsertFunction("twinpu_stop", type), arguments)
      ->addParamAttr(0, llvm::Attribute::ZExt);
}

void check_divisions(Unit& unit) {
  std::vector<llvm::Instruction*> divisions;
  for (llvm::Function& function : unit.module) {
    if (unit.is_builtin(function)) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy())
        divisions.push_back(&instruction);
    }
  }
  for (llvm::Instruction* division : divisions) check_division(unit, *division);
}

}  // namespace twinpu::compiler
