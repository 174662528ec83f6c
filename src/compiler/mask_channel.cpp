#include "twinpu/compiler/mask_channel.h"

namespace twinpu::compiler {
namespace {

constexpr unsigned kSlots = 16;

}  // namespace

bool MaskChannel::open_for(const llvm::Use& use) {
  if (const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(use.getUser()))
    return open_.insert(exit->getFunction()).second;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
  llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || !functions_.contains(callee) ||
      use.getOperandNo() >= std::min<std::size_t>(callee->arg_size(), kSlots))
    return false;
  // Any other caller would leave the table as it was.
  const bool all_send = llvm::all_of(callee->users(), [&](llvm::User* user) {
    auto* other = llvm::dyn_cast<llvm::CallBase>(user);
    return other != nullptr && other->getCalledFunction() == callee &&
           functions_.contains(other->getFunction());
  });
  return all_send && open_.insert(callee->getArg(use.getOperandNo())).second;
}

bool MaskChannel::delivers(const llvm::Value& value) const {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
  return open_.contains(call != nullptr ? call->getCalledFunction() : &value);
}

llvm::Value* MaskChannel::receive(llvm::Value& value) {
  auto* argument = llvm::dyn_cast<llvm::Argument>(&value);
  llvm::IRBuilder<> builder(argument != nullptr
                                ? &argument->getParent()->getEntryBlock().front()
                                : llvm::cast<llvm::Instruction>(value).getNextNode());
  builder.SetCurrentDebugLocation({});
  llvm::Instruction* mask = builder.CreateLoad(
      builder.getInt64Ty(), slot(builder, argument != nullptr ? argument->getArgNo() : 0));
  checks_.received[mask->getFunction()].push_back(mask);
  return mask;
}

void MaskChannel::send(llvm::Instruction& instruction,
                       llvm::function_ref<llvm::Value*(const llvm::Value*)> mask_of) {
  const auto put = [&](unsigned index) {
    llvm::IRBuilder<> builder(&instruction);
    builder.CreateStore(mask_of(instruction.getOperand(index)), slot(builder, index));
  };
  if (llvm::isa<llvm::ReturnInst>(instruction) && open_.contains(instruction.getFunction())) put(0);
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || call->getCalledFunction() == nullptr) return;
  for (const llvm::Argument& argument : call->getCalledFunction()->args()) {
    if (open_.contains(&argument)) put(argument.getArgNo());
  }
}

llvm::Value* MaskChannel::slot(llvm::IRBuilder<>& builder, unsigned index) {
  if (table_ == nullptr) {
    table_ = checks_.unit.constant(
        llvm::Constant::getNullValue(llvm::ArrayType::get(builder.getInt64Ty(), kSlots)));
    table_->setConstant(false);
    table_->setThreadLocal(true);
  }
  return builder.CreateConstGEP1_32(builder.getInt64Ty(), builder.CreateThreadLocalAddress(table_),
                                    index);
}

}  // namespace twinpu::compiler
