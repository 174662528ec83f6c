#pragma once

#include <vector>

#include "twinpu/compiler/host_access.h"

namespace llvm {
class PassBuilder;
}

namespace twinpu::compiler {

// Has the optimiser check what host code does to memory, once it has inlined and before it
// vectorises: only then is it plain which pointers a loop uses.
void watch_host_memory(llvm::PassBuilder& passes, const LowerOptions& options);

// Whether the pointer is within twinpu_host_watch.
llvm::Value* is_watched(llvm::IRBuilder<>& builder, llvm::Value* pointer);

// host_loops.cpp: gives loops a second version, which runs when a test before the loop finds a
// watched pointer. Moves the accesses that the test covers into that version, and returns them.
std::vector<HostAccess> split_host_loops(Unit& unit, llvm::Function& function,
                                         std::vector<HostAccess>& accesses);

}  // namespace twinpu::compiler
