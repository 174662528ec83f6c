#include "twinpu/compiler/assembly.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Regex.h>

#include "twinpu/base/error.h"
#include "twinpu/compiler/emit.h"

namespace twinpu::compiler {
namespace {

struct Statement {
  struct Operand {
    bool is_literal;
    std::int64_t number;  // or else that of its constraint
  };

  std::string text;
  std::string mnemonic;
  std::string form;
  std::vector<Operand> operands;
  llvm::Function* meaning = nullptr;
};

Statement parse_statement(llvm::StringRef text, const Annotations& annotations) {
  const llvm::StringRef mnemonic = text.take_until(llvm::isSpace);
  Statement statement{text.str(), mnemonic.str(), mnemonic.str()};
  llvm::StringRef rest = text.drop_front(mnemonic.size()).ltrim();
  if (!rest.empty()) statement.form += ' ';
  for (; !rest.empty(); rest = rest.ltrim()) {
    const bool is_literal = !rest.consume_front("$");
    if (std::int64_t number = 0; !rest.consumeInteger(0, number)) {
      statement.operands.push_back({is_literal, number});
      statement.form += is_literal ? '#' : '_';
    } else if (!rest.empty()) {
      const std::size_t word = std::max<std::size_t>(rest.take_while(llvm::isAlnum).size(), 1);
      statement.form += rest.take_front(word);
      rest = rest.drop_front(word);
    }
  }
  // The user's own `_` would be taken for an operand.
  if (llvm::count_if(statement.form, [](char c) { return c == '_' || c == '#'; }) !=
      std::ssize(statement.operands))
    return statement;
  for (const auto& entry : annotations.assembly) {
    if (llvm::Regex("^(" + entry.first().str() + ")$").match(statement.form))
      statement.meaning = entry.second;
  }
  return statement;
}

std::vector<Statement> statements_of(const llvm::CallBase& call, const Annotations& annotations) {
  std::vector<Statement> statements;
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand())) {
    // Clang spells the braces of a block as $( and $).
    std::string all = assembly->getAsmString().str();
    for (std::size_t i = 0; (i = all.find('$', i)) != std::string::npos; i += 2) {
      if (all[i + 1] == '(' || all[i + 1] == ')') all.replace(i, 2, "; ");
    }
    for (const llvm::StringRef text : llvm::split(all, ';')) {
      if (!text.trim().empty()) statements.push_back(parse_statement(text.trim(), annotations));
    }
  }
  return statements;
}

// The place in memory of each operand of one `asm`, in the order of its constraints.
class OperandSlots {
 public:
  OperandSlots(llvm::IRBuilder<>& builder, llvm::CallBase& call)
      : builder_(builder), result_(call.getType()) {
    const auto constraints =
        llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->ParseConstraints();
    const auto* argument = call.arg_begin();
    for (const llvm::InlineAsm::ConstraintInfo& constraint : constraints) {
      if (constraint.isIndirect) {
        slots_.push_back(*argument++);
      } else if (constraint.hasArg()) {
        slots_.push_back(holding(*argument++));
      } else if (constraint.Type == llvm::InlineAsm::isOutput) {
        llvm::Type* type =
            result_->isStructTy() ? result_->getStructElementType(outputs_.size()) : result_;
        slots_.push_back(holding(llvm::Constant::getNullValue(type)));
        outputs_.emplace_back(slots_.back(), type);
      }
    }
    for (const auto& [slot, constraint] : llvm::zip(slots_, constraints)) {
      if (!constraint.hasMatchingInput() || constraint.isIndirect) continue;
      llvm::Value*& input = slots_[constraint.MatchingInput];
      builder.CreateStore(
          builder.CreateLoad(llvm::cast<llvm::AllocaInst>(input)->getAllocatedType(), input), slot);
      input = slot;
    }
  }

  llvm::Value* of(Statement::Operand operand) {
    return operand.is_literal ? holding(builder_.getInt64(operand.number))
                              : slots_.at(operand.number);
  }

  [[nodiscard]] llvm::Value* result() const {
    llvm::Value* result = llvm::PoisonValue::get(result_);
    for (const auto& [index, output] : llvm::enumerate(outputs_)) {
      llvm::Value* value = builder_.CreateLoad(output.second, output.first);
      result = result_->isStructTy() ? builder_.CreateInsertValue(result, value, index) : value;
    }
    return result;
  }

 private:
  llvm::Value* holding(llvm::Value* value) {
    llvm::Function& function = *builder_.GetInsertBlock()->getParent();
    const bool is_short = function.getDataLayout().getTypeStoreSize(value->getType()) < 8;
    llvm::Type* type = is_short ? builder_.getInt64Ty() : value->getType();
    llvm::Value* slot = add_local(function, type);
    builder_.CreateStore(llvm::Constant::getNullValue(type), slot);
    builder_.CreateStore(value, slot);
    return slot;
  }

  llvm::IRBuilder<>& builder_;
  llvm::Type* result_;
  std::vector<llvm::Value*> slots_;
  std::vector<std::pair<llvm::Value*, llvm::Type*>> outputs_;
};

}  // namespace

std::optional<std::string> device_mnemonic(const llvm::CallBase& call,
                                           const Annotations& annotations) {
  for (const Statement& statement : statements_of(call, annotations)) {
    if (statement.meaning != nullptr) return statement.mnemonic;
  }
  return std::nullopt;
}

void replace_assembly(Unit& unit, llvm::CallBase& call, const Annotations& annotations) {
  const std::vector<Statement> statements = statements_of(call, annotations);
  if (statements.empty()) return;
  llvm::IRBuilder<> builder(&call);
  OperandSlots slots(builder, call);
  for (const Statement& statement : statements) {
    if (statement.meaning == nullptr) {
      return unit.error(
          unit.place_of(call),
          fmt::format("the inline assembly '{}' is not supported by twinpu", statement.text));
    }
    llvm::Value* list = add_local(
        *call.getFunction(), llvm::ArrayType::get(builder.getPtrTy(), statement.operands.size()));
    for (const auto& [index, operand] : llvm::enumerate(statement.operands))
      builder.CreateStore(slots.of(operand),
                          builder.CreateConstGEP1_64(builder.getPtrTy(), list, index));
    builder.CreateCall(statement.meaning, {unit.string(statement.form), list})
        ->addFnAttr(llvm::Attribute::get(call.getContext(), kBuiltinAttribute, statement.mnemonic));
  }
  if (!call.use_empty()) call.replaceAllUsesWith(slots.result());
  call.eraseFromParent();
}

}  // namespace twinpu::compiler
