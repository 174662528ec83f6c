#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "twinpu/compiler/checks.h"
#include "twinpu/compiler/emit.h"

namespace twinpu::compiler {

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

const llvm::CallBase* marker_of(const llvm::Value* pointer) {
  if (!pointer->getType()->isPointerTy()) return nullptr;
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  for (const llvm::Value* object : objects) {
    if (is_call_of(object, {Marker::kName})) return llvm::cast<llvm::CallBase>(object);
  }
  return nullptr;
}

void shortcut_masked_stores(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::masked_store) continue;
    for (llvm::User* user : function.users()) {
      auto* store = llvm::cast<llvm::CallBase>(user);
      llvm::IRBuilder<> builder(store);
      llvm::Instruction* partly = nullptr;
      llvm::Instruction* wholly = nullptr;
      llvm::SplitBlockAndInsertIfThenElse(any_false(builder, store->getArgOperand(2)), store,
                                          &partly, &wholly);
      store->moveBefore(partly->getIterator());
      builder.SetInsertPoint(wholly);
      builder.CreateAlignedStore(store->getArgOperand(0), store->getArgOperand(1), llvm::Align());
    }
  }
}

void remove_markers(llvm::Module& module) {
  replace_calls(module, Marker::kName, [](llvm::CallBase& call) {
    call.replaceAllUsesWith(call.getArgOperand(Marker::kAddress));
  });
}

}  // namespace twinpu::compiler
