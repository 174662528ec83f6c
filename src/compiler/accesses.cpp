// Sorts accesses into those that need a probe, those into an array of the core's own, which need
// only its bounds, and those that need nothing.

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "twinpu/compiler/checks.h"

namespace twinpu::compiler {
namespace {

using isa::InlineAccess;

// Unlike a value's name, this survives inlining.
constexpr llvm::StringLiteral kNameMetadata = "twinpu.name";

llvm::SmallVector<const llvm::Value*> objects_of(const llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  return objects;
}

bool is_private_if(const llvm::Value* pointer, llvm::SmallPtrSetImpl<const llvm::Value*>& assumed) {
  return llvm::all_of(objects_of(pointer), [&](const llvm::Value* object) {
    if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object))
      return global->isConstant();
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(object))  // one of the core's tables
      return is_call_of(llvm::getUnderlyingObject(load->getPointerOperand()), {"twinpu_core"});
    const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
    if (argument == nullptr)
      return llvm::isa<llvm::AllocaInst>(object) || is_call_of(object, {"twinpu_core"});
    if (argument->hasByValAttr() || !assumed.insert(argument).second) return true;
    const llvm::Function& function = *argument->getParent();
    return !function.use_empty() && !function.hasAddressTaken() &&
           llvm::all_of(function.users(), [&](const llvm::User* call) {
             return is_private_if(call->getOperand(argument->getArgNo()), assumed);
           });
  });
}

// The pointer that the address was derived from.
llvm::Value* base_of(llvm::Value* address) {
  const auto objects = objects_of(address);
  auto* base = objects.size() == 1 ? const_cast<llvm::Value*>(objects.front())
                                   : llvm::getUnderlyingObject(address, 0);
  if (!is_call_of(base, {Marker::kName})) return base;
  return base_of(llvm::cast<llvm::CallBase>(base)->getArgOperand(Marker::kAddress));
}

// The name and size of a variable that is the user's.
std::optional<std::pair<std::string, std::uint64_t>> as_variable(const llvm::Value& base,
                                                                 const llvm::DataLayout& layout) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&base))
    return {{source_name(*global), layout.getTypeAllocSize(global->getValueType())}};
  const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&base);
  const llvm::MDNode* name = local != nullptr ? local->getMetadata(kNameMetadata) : nullptr;
  if (name == nullptr || !local->isStaticAlloca()) return std::nullopt;
  return {{llvm::cast<llvm::MDString>(name->getOperand(0))->getString().str(),
           layout.getTypeAllocSize(local->getAllocatedType())}};
}

class Finder {
 public:
  Finder(Checks& checks, llvm::Function& function, llvm::FunctionAnalysisManager& analyses)
      : checks_(checks), function_(function), analyses_(analyses) {}

  void visit(llvm::Instruction& instruction) {
    instruction_ = &instruction;
    const std::uint64_t atomic = instruction.isAtomic() ? InlineAccess::kAtomic : 0;
    const std::uint64_t polls = atomic != 0 || instruction.isVolatile() ? InlineAccess::kPolls : 0;
    const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
    if (llvm::isa<llvm::LoadInst>(instruction)) {
      add(operand(0), size_of(instruction), atomic | polls);
    } else if (llvm::isa<llvm::StoreInst>(instruction)) {
      add(operand(1), size_of(*operand(0)), atomic | InlineAccess::kWrites);
    } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
      add(operand(0), size_of(*operand(1)), atomic | polls);
      add(operand(0), size_of(*operand(1)), atomic | InlineAccess::kWrites);
    } else if (llvm::isa<llvm::MemIntrinsic>(instruction) ||
               is_call_of(&instruction, {"memcpy", "memmove", "memset"})) {
      if (operand(1)->getType()->isPointerTy()) add(operand(1), operand(2), polls);
      add(operand(0), operand(2), InlineAccess::kWrites);
    } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      add_call(*call);
    }
  }

 private:
  void add_call(const llvm::CallBase& call) {
    if (call.getIntrinsicID() == llvm::Intrinsic::masked_store) {
      llvm::Value* lanes = call.getArgOperand(2);
      const auto* known = llvm::dyn_cast<llvm::Constant>(lanes);
      return add(call.getArgOperand(1), size_of(*call.getArgOperand(0)), InlineAccess::kWrites,
                 known != nullptr && known->isAllOnesValue() ? nullptr : lanes);
    }
    for (unsigned i = 0; i < call.arg_size(); ++i) {
      if (call.isByValArgument(i))
        add(call.getArgOperand(i), size_of(call.getParamByValType(i)), 0);
    }
  }

  [[nodiscard]] llvm::Value* size_of(llvm::Type* type) const {
    return checks_.unit.number(function_.getDataLayout().getTypeStoreSize(type));
  }
  [[nodiscard]] llvm::Value* size_of(const llvm::Value& value) const {
    return size_of(value.getType());
  }

  void add(llvm::Value* address, llvm::Value* bytes, std::uint64_t traits,
           llvm::Value* lanes = nullptr) {
    Check check{.traits = traits};
    const Operands operands{
        .base = base_of(address),
        .address = address,
        .bytes = llvm::IRBuilder<>(instruction_)
                     .CreateZExt(bytes, llvm::Type::getInt64Ty(function_.getContext())),
        .lanes = lanes};
    if (const llvm::CallBase* marker = marker_of(address)) {
      heed(*marker, check, operands);
    } else if (instruction_->hasMetadata(llvm::LLVMContext::MD_nosanitize)) {
      return;
    } else if (is_private(address)) {
      return add_bounds(check, operands);
    } else if (checks_.unit.options.toolchain.tracks_scalar_code) {
      check.traits |= InlineAccess::kTracked;
    }
    llvm::CallInst* placeholder = checks_.add(*instruction_, check, operands);
    // What a call returns is not what it reads of its arguments.
    const auto* call = llvm::dyn_cast<llvm::CallBase>(instruction_);
    if (call == nullptr || !call->hasByValArgument())
      (check.writes() ? checks_.writes : checks_.reads)[instruction_] = placeholder;
  }

  void heed(const llvm::CallBase& marker, Check& check, Operands operands) {
    const auto number = [&](Marker::Operand index) {
      return llvm::cast<llvm::ConstantInt>(marker.getArgOperand(index))->getZExtValue();
    };
    check.callee = marker.getFnAttr(kBuiltinAttribute).getValueAsString();
    check.traits |= number(Marker::kTraits);
    if (objects_of(operands.address).size() > 1) return;  // the rest may not hold of the others
    check.space = number(Marker::kSpace);
    if (operands.address == &marker) check.alignment = number(Marker::kAlignment);
    operands.end = marker.getArgOperand(Marker::kEnd);
    operands.buffer = marker.getArgOperand(Marker::kBuffer);
    if (llvm::isa<llvm::ConstantPointerNull>(operands.end)) return;
    Check bounds = check;
    bounds.kind = Check::Kind::kBuffer;
    checks_.add(*instruction_, bounds, operands);
  }

  void add_bounds(Check check, Operands operands) {
    const auto variable = as_variable(*operands.base, function_.getDataLayout());
    if (!variable || is_within(operands, variable->second)) return;
    check.kind = Check::Kind::kVariable;
    check.variable = variable->first;
    operands.end = llvm::IRBuilder<>(instruction_)
                       .CreatePtrAdd(operands.base, checks_.unit.number(variable->second));
    checks_.add(*instruction_, check, operands);
  }

  bool is_within(const Operands& operands, std::uint64_t size) {
    const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(operands.bytes);
    if (bytes == nullptr || bytes->getZExtValue() > size) return false;
    auto& evolution = analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_);
    const llvm::SCEV* offset = evolution.getMinusSCEV(evolution.getSCEV(operands.address),
                                                      evolution.getSCEV(operands.base));
    return !llvm::isa<llvm::SCEVCouldNotCompute>(offset) &&
           evolution.getUnsignedRangeMax(offset).ule(size - bytes->getZExtValue());
  }

  Checks& checks_;
  llvm::Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  llvm::Instruction* instruction_ = nullptr;
};

}  // namespace

void name_local_variables(Unit& unit, const Annotations& annotations) {
  llvm::LLVMContext& context = unit.module.getContext();
  for (llvm::Function& function : unit.module) {
    if (function.isDeclaration() || unit.is_builtin(function)) continue;
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
      const auto found = annotations.locals.find(&instruction);
      if (found == annotations.locals.end()) continue;
      instruction.setMetadata(
          kNameMetadata,
          llvm::MDNode::get(context, llvm::MDString::get(context, found->second.name)));
    }
  }
}

bool is_private(const llvm::Value* pointer) {
  llvm::SmallPtrSet<const llvm::Value*, 4> assumed;
  return is_private_if(pointer, assumed);
}

void check_accesses(Checks& checks, llvm::Function& function,
                    llvm::FunctionAnalysisManager& analyses) {
  Finder finder(checks, function, analyses);
  for (llvm::Instruction& instruction : llvm::instructions(function)) finder.visit(instruction);
}

}  // namespace twinpu::compiler
