#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

#include "twinpu/compiler/checks.h"

namespace twinpu::compiler {

// Works out ahead of a loop what does not change in it, such as a member of an object on the stack.
// That assumes that no unknown pointer leads to the member, so only checks may use the results.
class Invariants {
 public:
  Invariants(Checks& checks, const llvm::Loop& loop, llvm::ScalarEvolution& evolution,
             bool may_peek)
      : checks_(checks), loop_(loop), evolution_(evolution), may_peek_(may_peek) {}

  // Null if the value may change.
  llvm::Value* hoisted(llvm::Value* value);
  // The value's evolution, in terms of hoisted values wherever there are any.
  const llvm::SCEV* expression(llvm::Value* value);

  // A load from a buffer, such as a size in device memory, that was hoisted on the conditions that
  // it is readable and that the loop does not store there.
  struct Peek {
    llvm::Value* address;
    std::uint64_t bytes;
    llvm::Value* is_readable;
  };
  std::vector<Peek> peeks;

 private:
  void make_safe(llvm::IRBuilder<>& builder, llvm::LoadInst& load);
  [[nodiscard]] bool can_hoist(llvm::Instruction& instruction) const;
  [[nodiscard]] bool is_unchanged(const llvm::LoadInst& load) const;

  Checks& checks_;
  const llvm::Loop& loop_;
  llvm::ScalarEvolution& evolution_;
  bool may_peek_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> hoisted_;
};

}  // namespace twinpu::compiler
