#include <llvm/Analysis/ValueTracking.h>

#include "twinpu/compiler/checks.h"

namespace twinpu::compiler {
namespace {

void replace_calls(llvm::Module& module, llvm::StringRef name,
                   llvm::function_ref<void(llvm::CallBase&)> replace) {
  llvm::Function* function = module.getFunction(name);
  if (function == nullptr) return;
  for (llvm::User* user : llvm::make_early_inc_range(function->users())) {
    auto* call = llvm::cast<llvm::CallBase>(user);
    replace(*call);
    call->eraseFromParent();
  }
  function->eraseFromParent();
}

}  // namespace

void lower_masked_stores(llvm::Module& module) {
  replace_calls(module, "twinpu_store_lanes", [](llvm::CallBase& call) {
    const auto number = [&](unsigned index) {
      return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
    };
    llvm::IRBuilder<> builder(&call);
    llvm::Type* type = llvm::FixedVectorType::get(builder.getIntNTy(8 * number(4)), number(3));
    const auto load = [&](unsigned index) {
      return builder.CreateAlignedLoad(type, call.getArgOperand(index), llvm::Align());
    };
    llvm::Value* values = load(1);
    builder.CreateMaskedStore(values, call.getArgOperand(0), llvm::Align(),
                              builder.CreateIsNotNull(load(2)));
  });
}

llvm::SetVector<llvm::Function*> marking_builtins(const Unit& unit) {
  return leading_to(unit.module.getFunction(Marker::kName),
                    [&](const llvm::Function& function) { return unit.is_builtin(function); });
}

const llvm::CallBase* marker_of(const llvm::Value* pointer) {
  if (!pointer->getType()->isPointerTy()) return nullptr;
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  for (const llvm::Value* object : objects) {
    if (is_call_of(object, {Marker::kName})) return llvm::cast<llvm::CallBase>(object);
  }
  return nullptr;
}

void remove_markers(llvm::Module& module) {
  replace_calls(module, Marker::kName, [](llvm::CallBase& call) {
    call.replaceAllUsesWith(call.getArgOperand(Marker::kAddress));
  });
}

}  // namespace twinpu::compiler
