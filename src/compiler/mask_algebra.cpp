#include "twinpu/compiler/mask_algebra.h"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

namespace twinpu::compiler {
namespace {

constexpr int kParts = 64;

// 0 for a scalar.
int lanes_of(const llvm::Value& value) {
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(value.getType());
  return type != nullptr ? static_cast<int>(type->getNumElements()) : 0;
}

class Algebra {
 public:
  explicit Algebra(llvm::Instruction& before)
      : builder_(before.getContext(), llvm::InstSimplifyFolder(before.getDataLayout())) {
    builder_.SetInsertPoint(&before);
  }

  llvm::Value* wholly(llvm::Value* mask) {
    return everywhere(builder_.CreateICmpEQ(mask, builder_.getInt64(~0ULL)));
  }

  llvm::Value* of(llvm::Instruction& instruction,
                  llvm::function_ref<llvm::Value*(const llvm::Value*)> mask_of) {
    const auto mask = [&](unsigned index) { return mask_of(instruction.getOperand(index)); };
    switch (instruction.getOpcode()) {
      case llvm::Instruction::Select:
        return builder_.CreateOr(select(instruction.getOperand(0), mask(1), mask(2)), mask(0));
      case llvm::Instruction::ShuffleVector:
        if (const llvm::Value* lane = llvm::getSplatValue(&instruction)) return mask_of(lane);
        return shuffle(llvm::cast<llvm::ShuffleVectorInst>(instruction), mask(0), mask(1));
      case llvm::Instruction::ExtractElement:
        return everywhere(builder_.CreateIsNotNull(
            builder_.CreateAnd(mask(0), part_of_lane(instruction, instruction.getOperand(1)))));
      case llvm::Instruction::InsertElement:
        // A lane that shares its bit with others cannot make it unset.
        return blend(
            part_of_lane(instruction, instruction.getOperand(2)),
            lanes_of(instruction) > kParts ? builder_.CreateAnd(mask(0), mask(1)) : mask(1),
            mask(0));
      case llvm::Instruction::And:
        // Clang makes a select of vectors from these.
        if (lanes_of(instruction) != 0) {
          const auto passed = [&](unsigned index) {
            return builder_.CreateAnd(
                mask(index),
                parts_where(builder_.CreateIsNotNull(instruction.getOperand(1 - index))));
          };
          return builder_.CreateOr({builder_.CreateAnd(mask(0), mask(1)), passed(0), passed(1)});
        }
        if (llvm::isa<llvm::Constant>(instruction.getOperand(1))) return mask(0);
        [[fallthrough]];
      case llvm::Instruction::Or:
      case llvm::Instruction::InsertValue:
        // These put fields together, of which some may be set.
        if (lanes_of(instruction) == 0) return builder_.CreateAnd(mask(0), mask(1));
        break;
      default:
        break;
    }
    llvm::Value* any = builder_.getInt64(0);
    for (const llvm::Value* operand : instruction.operand_values()) {
      const bool narrows = lanes_of(*operand) != 0 && lanes_of(instruction) == 0;
      any = builder_.CreateOr(any, narrows ? wholly(mask_of(operand)) : mask_of(operand));
    }
    return any;
  }

 private:
  llvm::Value* everywhere(llvm::Value* truth) {
    return builder_.CreateSExt(truth, builder_.getInt64Ty());
  }

  llvm::Value* blend(llvm::Value* where, llvm::Value* inside, llvm::Value* outside) {
    return builder_.CreateOr(builder_.CreateAnd(where, inside),
                             builder_.CreateAnd(builder_.CreateNot(where), outside));
  }

  // The parts in which every lane is true.
  llvm::Value* parts_where(llvm::Value* truths) {
    const int lanes = lanes_of(*truths);
    if (lanes > kParts && lanes % kParts == 0) {
      llvm::Value* groups = builder_.CreateBitCast(
          builder_.CreateSExt(truths, llvm::FixedVectorType::get(builder_.getInt8Ty(), lanes)),
          llvm::FixedVectorType::get(builder_.getIntNTy(8 * lanes / kParts), kParts));
      truths = builder_.CreateIsNull(builder_.CreateNot(groups));
    } else if (kParts % lanes != 0) {
      return builder_.getInt64(0);
    } else if (lanes < kParts) {
      truths =
          builder_.CreateShuffleVector(truths, llvm::createReplicatedMask(kParts / lanes, lanes));
    }
    return builder_.CreateBitCast(truths, builder_.getInt64Ty());
  }

  llvm::Value* select(llvm::Value* condition, llvm::Value* if_true, llvm::Value* if_false) {
    if (lanes_of(*condition) == 0) return builder_.CreateSelect(condition, if_true, if_false);
    llvm::Value* chosen =
        builder_.CreateOr(builder_.CreateAnd(parts_where(condition), if_true),
                          builder_.CreateAnd(parts_where(builder_.CreateNot(condition)), if_false));
    return builder_.CreateOr(chosen, builder_.CreateAnd(if_true, if_false));
  }

  // The bits of a lane of the instruction's first operand.
  llvm::Value* part_of_lane(const llvm::Instruction& instruction, llvm::Value* lane) {
    const int lanes = lanes_of(*instruction.getOperand(0));
    llvm::Value* scaled = builder_.CreateMul(
        builder_.CreateZExtOrTrunc(lane, builder_.getInt64Ty()), builder_.getInt64(kParts));
    return builder_.CreateShl(
        builder_.getInt64(llvm::maskTrailingOnes<std::uint64_t>(std::max(kParts / lanes, 1))),
        builder_.CreateUDiv(scaled, builder_.getInt64(lanes)));
  }

  llvm::Value* shuffle(const llvm::ShuffleVectorInst& instruction, llvm::Value* low,
                       llvm::Value* high) {
    const int from = lanes_of(*instruction.getOperand(0));
    const int to = lanes_of(instruction);
    if (kParts % from != 0 || kParts % to != 0) return builder_.getInt64(0);
    // By shifts, since LLVM's x86 back end can loop for ever on shuffles of shuffled bits.
    std::map<std::pair<bool, int>, std::uint64_t> moves;  // by operand and distance
    const int width = kParts / from;
    for (int part = 0; part < kParts; ++part) {
      const int lane = instruction.getMaskValue(part * to / kParts);
      const int source = (lane % from * width) + (part % width);
      if (lane >= 0) moves[{lane >= from, part - source}] |= std::uint64_t{1} << part;
    }
    llvm::Value* moved = builder_.getInt64(0);
    for (const auto& [move, parts] : moves) {
      const auto [is_high, distance] = move;
      llvm::Value* mask = is_high ? high : low;
      mask =
          distance >= 0 ? builder_.CreateShl(mask, distance) : builder_.CreateLShr(mask, -distance);
      moved = builder_.CreateOr(moved, builder_.CreateAnd(mask, parts));
    }
    return moved;
  }

  llvm::IRBuilder<llvm::InstSimplifyFolder> builder_;
};

}  // namespace

bool carries_mask(const llvm::Instruction& instruction) {
  if (instruction.getType()->isVoidTy()) return false;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return !instruction.mayReadOrWriteMemory();
  // Mathematics, from LLVM or the C library.
  const llvm::Function* callee = call->getCalledFunction();
  return callee != nullptr && callee->isDeclaration() && !callee->getName().starts_with("twinpu");
}

llvm::Value* mask_of_loaded(llvm::Instruction& load, llvm::Instruction* returned) {
  // A long value that is set in part may be a structure, whose fields get no masks of their own.
  llvm::Type* type = load.getType();
  const bool is_long = !type->isVoidTy() && !type->isVectorTy() &&
                       load.getDataLayout().getTypeStoreSize(type) > sizeof(std::uint64_t);
  return is_long ? Algebra(*returned->getNextNode()).wholly(returned) : returned;
}

llvm::Value* mask_of_result(llvm::Instruction& instruction,
                            llvm::function_ref<llvm::Value*(const llvm::Value*)> mask_of) {
  return Algebra(instruction).of(instruction, mask_of);
}

}  // namespace twinpu::compiler
