#pragma once

// The plain loop that runs a block whose threads never wait.

#include "twinpu/compiler/unit.h"

namespace twinpu::compiler {

// A function that runs `thread` for every thread, which it may take the place of.
llvm::Function* make_thread_loop(Unit& unit, llvm::Function& thread,
                                 llvm::DISubprogram* subprogram);

// In such a loop, gives what is inlined its thread's index from the counters, and the other ids
// from before the loop.
void forward_ids(Unit& unit, llvm::Function& function);

// Whether it reads that index from the core all the same.
bool changes_with_thread(const llvm::LoadInst& load);

}  // namespace twinpu::compiler
