#include "twinpu/compiler/invariants.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>

#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/thread_loops.h"

namespace twinpu::compiler {
namespace {

bool may_overlap(const llvm::StoreInst& store, const llvm::LoadInst& load) {
  const llvm::DataLayout& layout = load.getDataLayout();
  if (const auto gap =
          store.getPointerOperand()->getPointerOffsetFrom(load.getOperand(0), layout)) {
    llvm::Type* first = *gap < 0 ? store.getValueOperand()->getType() : load.getType();
    return static_cast<std::uint64_t>(std::abs(*gap)) < layout.getTypeStoreSize(first);
  }
  const llvm::Value* to = llvm::getUnderlyingObject(store.getPointerOperand(), 0);
  const llvm::Value* from = llvm::getUnderlyingObject(load.getPointerOperand(), 0);
  const bool is_apart =
      is_call_of(to, {"twinpu_core"}) || (llvm::isa<llvm::AllocaInst>(to) && to != from);
  return !is_apart && is_private(to);
}

}  // namespace

llvm::Value* Invariants::hoisted(llvm::Value* value) {
  if (loop_.isLoopInvariant(value)) return value;
  if (const auto [entry, is_new] = hoisted_.try_emplace(value); !is_new) return entry->second;
  auto& instruction = llvm::cast<llvm::Instruction>(*value);
  if (!can_hoist(instruction) ||
      !llvm::all_of(instruction.operand_values(), [&](llvm::Value* v) { return hoisted(v); }))
    return nullptr;

  llvm::IRBuilder<> builder(loop_.getLoopPreheader()->getTerminator());
  llvm::Instruction* copy = instruction.clone();
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata();
  for (llvm::Use& operand : copy->operands()) operand.set(hoisted(operand));
  if (copy->isIntDivRem()) {  // the loop may never get to it
    llvm::Value* divisor = copy->getOperand(1);
    copy->setOperand(1, builder.CreateSelect(builder.CreateIsNull(divisor),
                                             llvm::ConstantInt::get(copy->getType(), 1), divisor));
  }
  if (checks_.reads.contains(value)) make_safe(builder, llvm::cast<llvm::LoadInst>(*copy));
  return hoisted_[value] = builder.Insert(copy);
}

void Invariants::make_safe(llvm::IRBuilder<>& builder, llvm::LoadInst& load) {
  llvm::Function& function = *loop_.getHeader()->getParent();
  llvm::Value* address = load.getPointerOperand();
  const std::uint64_t bytes = function.getDataLayout().getTypeStoreSize(load.getType());
  llvm::CallInst* is_readable = checks_.unit.call(
      builder, "twinpu_readable", {address, builder.getInt64(bytes)}, builder.getInt1Ty());
  // So that it goes away if no plan uses it.
  is_readable->setOnlyReadsMemory();
  is_readable->setDoesNotThrow();
  is_readable->addFnAttr(llvm::Attribute::WillReturn);
  load.setOperand(0,
                  builder.CreateSelect(is_readable, address, add_local(function, load.getType())));
  load.setAlignment(llvm::Align());
  peeks.push_back({address, bytes, is_readable});
}

const llvm::SCEV* Invariants::expression(llvm::Value* value) {
  const llvm::SCEV* given = evolution_.getSCEV(value);
  llvm::ValueToSCEVMapTy known;
  llvm::SCEVExprContains(given, [&](const llvm::SCEV* part) {
    const auto* unknown = llvm::dyn_cast<llvm::SCEVUnknown>(part);
    if (llvm::Value* early = unknown != nullptr ? hoisted(unknown->getValue()) : nullptr)
      known[unknown->getValue()] = evolution_.getSCEV(early);
    return false;
  });
  return llvm::SCEVParameterRewriter::rewrite(given, evolution_, known);
}

bool Invariants::can_hoist(llvm::Instruction& instruction) const {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return is_unchanged(*load);
  return instruction.isIntDivRem() || is_call_of(&instruction, {"twinpu_core"}) ||
         llvm::isSafeToSpeculativelyExecute(&instruction);
}

bool Invariants::is_unchanged(const llvm::LoadInst& load) const {
  if (load.hasMetadata(llvm::LLVMContext::MD_invariant_load)) return true;
  const llvm::Value* object = load.getPointerOperand()->stripInBoundsConstantOffsets();
  if (is_call_of(object, {"twinpu_core"}))  // only its ids lead to addresses
    return !changes_with_thread(load);
  const bool peeks_buffer = checks_.reads.contains(&load);
  if (peeks_buffer ? !may_peek_
                   : !llvm::isa<llvm::AllocaInst, llvm::Argument>(object) || !is_private(object))
    return false;
  const auto changes = [&](const llvm::Instruction& instruction) {
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      return !peeks_buffer && may_overlap(*store, load);
    if (!instruction.mayWriteToMemory() || checks_.of(&instruction) != nullptr) return false;
    return llvm::any_of(instruction.operand_values(), [&](const llvm::Value* operand) {
      const auto* callee = llvm::dyn_cast<llvm::Function>(operand);
      return callee != nullptr ? !callee->isDeclaration()
                               : llvm::getUnderlyingObject(operand, 0) == object;
    });
  };
  return llvm::none_of(
      loop_.blocks(), [&](const llvm::BasicBlock* block) { return llvm::any_of(*block, changes); });
}

}  // namespace twinpu::compiler
