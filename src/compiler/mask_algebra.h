#pragma once

// The unset mask (see isa/probe.h) of each kind of value, from those of its operands. Where that
// cannot be exact, it errs towards "set".

#include <llvm/IR/Instructions.h>

namespace twinpu::compiler {

// Whether the result may be unset because an operand is.
bool carries_mask(const llvm::Instruction& instruction);

// Of what a load or a copy reads, given what twinpu_access returned.
llvm::Value* mask_of_loaded(llvm::Instruction& load, llvm::Instruction* returned);

llvm::Value* mask_of_result(llvm::Instruction& instruction,
                            llvm::function_ref<llvm::Value*(const llvm::Value*)> mask_of);

}  // namespace twinpu::compiler
