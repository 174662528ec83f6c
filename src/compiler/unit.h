#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <map>
#include <string>

#include "twinpu/compiler/lower.h"

namespace twinpu::compiler {

struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const Place&) const = default;
};

// Holds a builtin's name once its debug information is gone.
constexpr llvm::StringLiteral kBuiltinAttribute = "twinpu.builtin";

// A module that is being lowered, with what every step needs to ask about it and add to it.
class Unit {
 public:
  Unit(llvm::Module& lowered, const LowerOptions& lower_options);

  // Whether the function is from a dialect's headers, or one of the calls in isa/abi.h.
  [[nodiscard]] bool is_builtin(const llvm::Function& function) const;
  // The functions with these names, and the builtins that lead to them.
  [[nodiscard]] llvm::SetVector<llvm::Function*> builtins_calling(
      llvm::ArrayRef<llvm::StringRef> names) const;
  // Whether it is from the C++ library.
  [[nodiscard]] static bool is_library(const llvm::Function& function);
  // Of code that the library inlined, the user's call.
  [[nodiscard]] Place place_of(const llvm::Instruction& instruction) const;
  [[nodiscard]] Place place_of(const llvm::Function& function) const;

  [[nodiscard]] llvm::Constant* number(std::uint64_t value) const;
  llvm::Constant* string(llvm::StringRef text);
  llvm::GlobalVariable* constant(llvm::Constant* value);
  llvm::Constant* site(const Place& place, llvm::StringRef callee);
  // The function's type follows from the arguments.
  llvm::CallInst* call(llvm::IRBuilder<>& builder, llvm::StringRef name,
                       llvm::ArrayRef<llvm::Value*> arguments = {}, llvm::Type* result = nullptr);
  // The address of a field of the running core's isa::CoreState.
  llvm::Value* core_field(llvm::IRBuilder<>& builder, std::size_t offset);
  void set_site(llvm::IRBuilder<>& builder, llvm::Constant* current);

  void error(const Place& place, const std::string& message);
  static void note(const Place& place, const std::string& message);
  [[nodiscard]] bool failed() const { return !errors_.empty(); }

  llvm::Module& module;
  const LowerOptions& options;

 private:
  [[nodiscard]] std::string path_of(const llvm::DIFile& file) const;

  std::string working_folder_;
  std::vector<std::string> sdk_folders_;
  llvm::DenseSet<const llvm::DIFile*> library_files_;
  llvm::StringMap<llvm::Constant*> strings_;
  std::vector<std::pair<Place, std::string>> errors_;
};

// As the user wrote it, with template arguments.
std::string source_name(const llvm::GlobalValue& value);

// Without template arguments, as in a Site.
std::string callee_name(const llvm::Function& builtin);

// The globals that the roots use, at any remove, and the roots. It looks inside only those that
// `enters` accepts.
llvm::SetVector<llvm::GlobalValue*> reachable_from(
    llvm::ArrayRef<llvm::GlobalValue*> roots,
    llvm::function_ref<bool(const llvm::GlobalValue&)> enters = [](const llvm::GlobalValue&) {
      return true;
    });

// The functions whose code leads to one of the seeds through functions that `passes` accepts.
llvm::SetVector<llvm::Function*> leading_to(llvm::ArrayRef<llvm::Function*> seeds,
                                            llvm::function_ref<bool(const llvm::Function&)> passes);

// The functions that have such a call, and all that lead to them.
llvm::SetVector<llvm::Function*> leading_to_call(llvm::Module& module,
                                                 llvm::function_ref<bool(llvm::CallBase&)> matches);

std::vector<llvm::CallBase*> calls_in(llvm::Function& function);

// Whether the value is a call of a function with one of these names.
bool is_call_of(const llvm::Value* value, std::initializer_list<llvm::StringRef> names);

// Whether the call puts an instruction on a pipe, or lets other cores or pipes run.
bool enters_machine(const llvm::CallBase& call);

// Whether the block ends in a fault.
bool stops_kernel(const llvm::BasicBlock* block);

}  // namespace twinpu::compiler
