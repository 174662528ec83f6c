// What has to be recorded of host code before the optimiser merges its calls and folds its
// variables. host_watch.cpp does the rest afterwards.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "twinpu/compiler/host_access.h"
#include "twinpu/compiler/steps.h"

namespace twinpu::compiler {
namespace {

bool is_host_api(const Unit& unit, const llvm::Function& function) {
  return function.isDeclaration() &&
         llvm::any_of(unit.options.toolchain.api_prefixes, [&](std::string_view prefix) {
           return function.getName().starts_with(prefix);
         });
}

// The rewriter puts a parenthesis where the kernel's name began, and the scope ends with that.
Place place_of_launch(const Unit& unit, const llvm::CallBase& call) {
  Place place = unit.place_of(call);
  const Place before{place.file, place.line, place.column - 1};
  const bool is_rewritten_here =
      call.hasStructRetAttr() && llvm::any_of(call.getArgOperand(0)->users(), [&](auto* user) {
        return unit.place_of(*llvm::cast<llvm::Instruction>(user)) == before;
      });
  return is_rewritten_here ? before : place;
}

void record_site(Unit& unit, llvm::CallBase& call, const Annotations& annotations,
                 const llvm::SetVector<llvm::Function*>& launches) {
  llvm::Function* const callee = call.getCalledFunction();
  llvm::IRBuilder<> builder(&call);
  if (callee == nullptr) return;
  if (launches.contains(callee)) {
    store_host_site(builder, unit.site(place_of_launch(unit, call), isa::kLaunchCallee));
  } else if (annotations.kernels.contains(callee)) {
    store_host_site(builder, unit.site(unit.place_of(call), source_name(*callee)));
  } else if (is_host_api(unit, *callee)) {
    store_host_site(builder, unit.site(unit.place_of(call), callee->getName()));
  } else if (!callee->isDeclaration() && !host_accesses(call).empty()) {
    call.setIsNoInline();  // or it becomes a virtual call, which says nothing
  }
}

// The addresses that the instruction uses or hands on, other than to print them.
llvm::SmallVector<llvm::Value*> addresses_in(llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call != nullptr && !call->getFunctionType()->isVarArg())
    return {call->arg_begin(), call->arg_end()};
  llvm::SmallVector<llvm::Value*> addresses;
  for (const HostAccess& access : host_accesses(instruction)) addresses.push_back(access.address());
  return addresses;
}

void check_variables(Unit& unit, llvm::Instruction& instruction, const Annotations& annotations) {
  for (llvm::Value* address : addresses_in(instruction)) {
    auto* const global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(address));
    // A constant's copy is as good as itself, and on a pointer the qualifier may be the pointee's.
    if (global == nullptr || !annotations.variables.contains(global) || global->isConstant() ||
        global->getValueType()->isPointerTy())
      continue;
    llvm::IRBuilder<> builder(&instruction);
    unit.call(builder, "twinpu_host_variable",
              {unit.site(unit.place_of(instruction), ""), unit.string(source_name(*global))});
  }
}

}  // namespace

void check_host_code(Unit& unit, const Annotations& annotations) {
  const auto launches = unit.builtins_calling({"twinpu_begin_launch"});
  for (llvm::Function& function : unit.module) {
    if (function.getSubprogram() == nullptr || function.isDeclaration() ||
        unit.is_builtin(function))
      continue;
    function.addFnAttr(kHostAttribute);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      check_variables(unit, instruction, annotations);
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        record_site(unit, *call, annotations, launches);
    }
  }
}

}  // namespace twinpu::compiler
