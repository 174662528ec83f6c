#pragma once

#include "twinpu/compiler/checks.h"

namespace twinpu::compiler {

// Passes unset masks along with the arguments and results of direct calls between checked
// functions. They go through a table of the thread, which is safe since no core can yield between
// a call and the start of its callee, or between a return and its caller.
class MaskChannel {
 public:
  MaskChannel(Checks& checks, const Functions& functions)
      : checks_(checks), functions_(functions) {}

  // Notes that a value which may be unset is used so. True if that is news to another function.
  bool open_for(const llvm::Use& use);
  // Whether the value is an argument or a call that comes with a mask.
  [[nodiscard]] bool delivers(const llvm::Value& value) const;
  llvm::Value* receive(llvm::Value& value);
  // Does nothing unless the instruction is a call or a return that others expect masks from.
  void send(llvm::Instruction& instruction,
            llvm::function_ref<llvm::Value*(const llvm::Value*)> mask_of);

 private:
  llvm::Value* slot(llvm::IRBuilder<>& builder, unsigned index);

  Checks& checks_;
  const Functions& functions_;
  llvm::DenseSet<const llvm::Value*> open_;  // arguments, and functions for their results
  llvm::GlobalVariable* table_ = nullptr;
};

}  // namespace twinpu::compiler
