#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringMap.h>

#include <optional>

#include "twinpu/compiler/unit.h"

namespace twinpu::compiler {

// A global or an alloca that lives on the device.
struct Variable {
  Place place;
  chip::Space space = chip::Space::kGlobal;
  std::optional<std::size_t> id;  // set for a built-in variable
  bool initialised = false;
  bool is_dynamic = false;  // the launch gives its size
};

// A local variable as the user declared it. Clang's name for it may have a number added.
struct Local {
  std::string name;
  Place place;
};

// What the macros at the end of isa/abi.h declare.
struct Annotations {
  llvm::SetVector<llvm::Function*> kernels;
  llvm::SetVector<llvm::Function*> tasks;
  llvm::SetVector<llvm::Function*> device_functions;  // which other files may define or call
  llvm::MapVector<llvm::Function*, std::uint64_t> traits;
  llvm::MapVector<llvm::Function*, std::uint64_t> threads;  // with the usual limit on them
  llvm::MapVector<llvm::Function*, std::uint64_t> thread_limits;
  llvm::MapVector<llvm::Value*, Variable> variables;
  llvm::StringMap<llvm::Function*> assembly;
  llvm::DenseMap<const llvm::Value*, Local> locals;

  [[nodiscard]] Local local(const Unit& unit, const llvm::AllocaInst& variable) const;
};

// The annotations of functions and globals. The second also removes them from the module.
Annotations global_annotations(llvm::Module& module);
Annotations take_global_annotations(llvm::Module& module);

// Likewise for the variables within functions.
void take_local_annotations(llvm::Module& module, Annotations& annotations);

}  // namespace twinpu::compiler
