#pragma once

#include <llvm/IR/Instruction.h>

#include "twinpu/compiler/unit.h"
#include "twinpu/isa/host_calls.h"

namespace twinpu::compiler {

// Marks the functions of the host, which share a module with those of the device.
constexpr llvm::StringLiteral kHostAttribute = "twinpu.host";

// What one instruction of host code does to one piece of memory. It names operands by number, so it
// stays true when they are replaced, and of a copy of the instruction.
struct HostAccess {
  static constexpr int kNone = -1;

  llvm::StringRef callee;
  isa::HostAccess kind;
  int address_operand;
  int bytes_operand = kNone;
  int times_operand = kNone;  // a second factor of the size, as for fread
  std::uint64_t fixed_bytes = 1;
  llvm::Instruction* instruction = nullptr;

  [[nodiscard]] llvm::Value* address() const { return instruction->getOperand(address_operand); }
  [[nodiscard]] llvm::Value* bytes() const;
  [[nodiscard]] bool writes() const {
    return kind != isa::HostAccess::kRead && kind != isa::HostAccess::kPoll;
  }
};

// Of a load, a store, the end of a variable's life, or a call of a known library function.
llvm::SmallVector<HostAccess, 2> host_accesses(llvm::Instruction& instruction);

// Sets twinpu_host_site.
void store_host_site(llvm::IRBuilder<>& builder, llvm::Value* site);

}  // namespace twinpu::compiler
