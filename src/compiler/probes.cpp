// The code of each kind of check.

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "twinpu/compiler/checks.h"
#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/steps.h"

namespace twinpu::compiler {
namespace {

// The fields of isa::InlineAccess.
llvm::Constant* describe(Unit& unit, const Check& check, std::uint64_t probe,
                         std::uint64_t alignment) {
  return unit.constant(llvm::ConstantStruct::getAnon(
      {unit.site(check.place, check.callee), unit.number(probe), unit.number(check.traits),
       unit.number(check.space), unit.number(alignment)}));
}

bool is_masked(const llvm::CallInst& placeholder) {
  return placeholder.getArgOperand(Operands::kLanes)->getType()->isVectorTy();
}

// As in `bins[k] += 1`.
bool is_overwritten(Checks& checks, const llvm::CallInst& load) {
  const auto* store = load.getNextNode();
  while (store != nullptr && !checks.is_probe_of_store(*store)) {
    if (llvm::isa<llvm::CallBase>(store) && checks.of(store) == nullptr) return false;
    store = store->getNextNode();
  }
  return store != nullptr &&
         checks.of(store)->traits == (checks.of(&load)->traits | isa::InlineAccess::kWrites) &&
         llvm::all_of(
             std::array{Operands::kAddress, Operands::kBytes, Operands::kLanes},
             [&](unsigned index) { return store->getOperand(index) == load.getOperand(index); });
}

class Expansion {
 public:
  Expansion(Unit& unit, const Check& check, llvm::CallInst& placeholder, llvm::Value* probes)
      : unit_(unit),
        check_(check),
        placeholder_(placeholder),
        probes_(probes),
        builder_(&placeholder),
        base_(placeholder.getArgOperand(Operands::kBase)),
        address_(placeholder.getArgOperand(Operands::kAddress)),
        bytes_(placeholder.getArgOperand(Operands::kBytes)),
        unset_(placeholder.getArgOperand(Operands::kUnset)) {}

  void emit() {
    switch (check_.kind) {
      case Check::Kind::kProbe:
        return probe();
      case Check::Kind::kSweptStore:
        if (enter_if_unset()) access();
        return;
      case Check::Kind::kVariable:
        return variable();
      case Check::Kind::kBuffer:
        return buffer();
      case Check::Kind::kDecision:
        if (enter_if_unset())
          unit_.call(builder_, "twinpu_decide", {site(), byte(builder_, check_.decision)});
        return;
    }
  }

 private:
  llvm::Constant* site() { return unit_.site(check_.place, check_.callee); }
  llvm::Value* integer(llvm::Value* pointer) {
    return builder_.CreatePtrToInt(pointer, builder_.getInt64Ty());
  }
  llvm::Value* at(llvm::Value* pointer, std::uint64_t offset) {
    return builder_.CreateInBoundsPtrAdd(pointer, unit_.number(offset));
  }

  bool enter_if_unset() {
    if (unset_ == unit_.number(0)) return false;
    enter_unlikely(builder_, builder_.CreateIsNotNull(unset_));
    return true;
  }

  llvm::Value* access() {
    return unit_.call(builder_, "twinpu_access",
                      {check_.descriptor, base_, address_, bytes_, unset_}, builder_.getInt64Ty());
  }

  void access_lanes(llvm::Value* active) {
    const unsigned lanes = active->getType()->getPrimitiveSizeInBits();
    active = builder_.CreateBitCast(active, builder_.getIntNTy(lanes));
    llvm::AllocaInst* words =
        add_local(*placeholder_.getFunction(), builder_.getIntNTy(llvm::alignTo(lanes, 64)));
    builder_.CreateStore(builder_.CreateZExt(active, words->getAllocatedType()), words);
    unit_.call(builder_, "twinpu_access_lanes",
               {check_.descriptor, check_.any_lane, base_, address_, bytes_, unset_, words,
                unit_.number(lanes)});
  }

  // See isa::Probe.
  void probe() {
    llvm::Value* probe = at(probes_, check_.probe * sizeof(isa::Probe));
    const auto word = [&](std::size_t offset) {
      return builder_.CreateLoad(builder_.getInt64Ty(), at(probe, offset));
    };
    llvm::Value* cursor = at(probe, offsetof(isa::Probe, next));
    llvm::Value* next = builder_.CreateLoad(builder_.getPtrTy(), cursor);
    llvm::Value* address = integer(address_);
    std::vector<llvm::Value*> misses{
        builder_.CreateICmpUGE(builder_.CreateSub(address, word(offsetof(isa::Probe, begin))),
                               word(offsetof(isa::Probe, starts))),

        builder_.CreateIsNotNull(unset_),
        builder_.CreateIsNotNull(builder_.CreateAnd(address, check_.alignment - 1))};
    if (check_.logs)
      misses.push_back(builder_.CreateICmpEQ(integer(next), word(offsetof(isa::Probe, end))));
    // A probe opens only for a size that its access has had.
    if (!llvm::isa<llvm::Constant>(bytes_))
      misses.push_back(builder_.CreateICmpNE(bytes_, word(offsetof(isa::Probe, bytes))));
    llvm::Value* active = placeholder_.getArgOperand(Operands::kLanes);
    if (is_masked(placeholder_)) misses.push_back(any_false(builder_, active));

    llvm::Instruction* slow = nullptr;
    llvm::Instruction* fast = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(builder_.CreateOr(misses), &placeholder_, &slow, &fast,
                                        unlikely(builder_.getContext()));
    builder_.SetInsertPoint(fast);
    if (check_.logs) {
      builder_.SetInsertPoint(
          llvm::SplitBlockAndInsertIfThen(builder_.CreateIsNotNull(next), fast, false));
      builder_.CreateStore(address, next);
      builder_.CreateStore(at(next, sizeof(std::uintptr_t)), cursor);
    }
    builder_.SetInsertPoint(slow);
    if (is_masked(placeholder_)) return access_lanes(active);
    llvm::Value* loaded = access();

    builder_.SetInsertPoint(&placeholder_);
    llvm::PHINode* unset = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    unset->addIncoming(unit_.number(0), fast->getParent());
    unset->addIncoming(loaded, slow->getParent());
    placeholder_.replaceAllUsesWith(unset);
  }

  void variable() {
    llvm::Value* begin = integer(base_);
    llvm::Value* size =
        builder_.CreateSub(integer(placeholder_.getArgOperand(Operands::kEnd)), begin);
    llvm::Value* offset = builder_.CreateSub(integer(address_), begin);
    llvm::Value* outside =
        builder_.CreateOr(builder_.CreateICmpUGT(bytes_, size),
                          builder_.CreateICmpUGT(offset, builder_.CreateSub(size, bytes_)));
    stop_if(unit_, builder_, outside, site(), isa::Kind::kOutOfBounds,
            "%s bytes [%lld, %lld) of '%s', which has %lld bytes",
            {unit_.string(check_.writes() ? "writes" : "reads"), offset,
             builder_.CreateAdd(offset, bytes_), unit_.string(check_.variable), size});
  }

  // Buffers may overlap, so only an isa::Touch can say which one is meant.
  void buffer() {
    enter_unlikely(builder_,
                   builder_.CreateICmpUGT(builder_.CreateAdd(integer(address_), bytes_),
                                          integer(placeholder_.getArgOperand(Operands::kEnd))));
    llvm::Value* touch = make_record(
        builder_, sizeof(isa::Touch),
        {{offsetof(isa::Touch, region.start.address), address_},
         {offsetof(isa::Touch, region.start.space), builder_.getInt8(check_.space)},
         {offsetof(isa::Touch, region.start.alignment), builder_.getInt16(1)},
         {offsetof(isa::Touch, region.start.buffer), placeholder_.getArgOperand(Operands::kBuffer)},
         {offsetof(isa::Touch, region.bytes), bytes_},
         {offsetof(isa::Touch, region.inner.count), unit_.number(1)},
         {offsetof(isa::Touch, region.outer.count), unit_.number(1)},
         {offsetof(isa::Touch, writes), builder_.getInt8(check_.writes() ? 1 : 0)}});
    unit_.set_site(builder_, site());
    unit_.call(builder_, "twinpu_touch", touch);
  }

  Unit& unit_;
  const Check& check_;
  llvm::CallInst& placeholder_;
  llvm::Value* probes_;
  llvm::IRBuilder<> builder_;
  llvm::Value* base_;
  llvm::Value* address_;
  llvm::Value* bytes_;
  llvm::Value* unset_;
};

}  // namespace

std::uint64_t describe_probes(Checks& checks, llvm::Function& function, std::uint64_t first) {
  for (const llvm::CallInst* placeholder : checks.in(function)) {
    Check& check = *checks.of(placeholder);
    if (check.kind != Check::Kind::kProbe) continue;
    check.probe = first++;
    check.logs = check.writes() || !is_overwritten(checks, *placeholder);
    check.descriptor = describe(checks.unit, check, check.probe, check.alignment);
    if (is_masked(*placeholder)) check.any_lane = describe(checks.unit, check, first++, 1);
  }
  return first;
}

void expand_checks(Checks& checks, llvm::Function& function) {
  const std::vector<llvm::CallInst*> placeholders = checks.in(function);
  if (placeholders.empty()) return;
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.begin());
  builder.SetCurrentDebugLocation({});
  llvm::Value* probes = builder.CreateLoad(
      builder.getPtrTy(), checks.unit.core_field(builder, offsetof(isa::CoreState, probes)));
  for (llvm::CallInst* placeholder : placeholders) {
    Expansion(checks.unit, *checks.of(placeholder), *placeholder, probes).emit();
    placeholder->eraseFromParent();
  }
}

}  // namespace twinpu::compiler
