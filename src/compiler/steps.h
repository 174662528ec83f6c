#pragma once

// The steps of lower(), in the order in which they run.

#include <llvm/Analysis/LoopInfo.h>

#include "twinpu/compiler/annotations.h"
#include "twinpu/isa/kind.h"

namespace twinpu::compiler {

// calls.cpp: with no handlers left, a fault unwinds through kernel code without running any of it.
void drop_exception_handling(llvm::Function& function);
// calls.cpp: makes calls through constant pointers to members direct, so that checks see into them.
void resolve_calls(llvm::Module& module);
// calls.cpp: redirects inline assembly, printf and assert.
void adapt_calls(Unit& unit, const Annotations& annotations);
// printing.cpp: makes a call of printf take its arguments as a card does.
void adapt_printf(Unit& unit, llvm::CallBase& call);
// calls.cpp: reports what the device cannot do, and records the site before each builtin.
void check_and_mark_calls(Unit& unit, const Annotations& annotations);
// calls.cpp: the builtins that need a running core.
llvm::SetVector<llvm::Function*> device_builtins(const Unit& unit);

constexpr llvm::StringLiteral kTaskRequirement = "twinpu_require_task";
// tasks.cpp: issues the vector functions that scalar code calls, and keeps their builtins in them.
void issue_tasks(Unit& unit, const Annotations& annotations);
// tasks.cpp: gives each call of twinpu_turn a counter of its loop.
void count_turns(Unit& unit);
// tasks.cpp: how many turns of the loop have ended, in 32 bits.
llvm::Value* add_turn_counter(const llvm::Loop& loop);

// stack_operands.cpp: moves plain local variables that instructions work on into the stack's
// memory.
void adopt_stack_operands(Unit& unit, Annotations& annotations);

// objects.cpp: lists each kernel's variables in its isa::Kernel, refusing those that do not fit.
void describe_kernels(Unit& unit, const Annotations& annotations);
// objects.cpp: completes that once the kernel has its checked version, or null if it needs none.
void describe_checked_version(Unit& unit, llvm::Function& kernel, llvm::Function* checked,
                              std::uint64_t probe_count);
// objects.cpp: these two work on the isa::Kernel as well.
void add_traits(Unit& unit, llvm::Function& kernel, std::uint64_t traits);
bool has_on_chip_variables(Unit& unit, llvm::Function& kernel);

// addresses.cpp: makes code find its variables through the running core.
void redirect_variables(Unit& unit, const Annotations& annotations);

// polling.cpp: lets loops that may be waiting for another core give way to it.
void add_yields(Unit& unit);

// threads.cpp: makes the functions that threads run start their blocks.
void start_threads(Unit& unit, const Annotations& annotations);

// checked_versions.cpp: adds the versions of kernels that check their loads and stores.
void add_checked_versions(Unit& unit, const Annotations& annotations);

// casts.cpp: makes casts from floating types to integers saturate.
void saturate_casts(Unit& unit);

// stops.cpp: gives a division by zero its line, in both versions.
void check_divisions(Unit& unit);
// stops.cpp: calls twinpu_stop at the site if the condition holds.
void stop_if(Unit& unit, llvm::IRBuilder<>& builder, llvm::Value* condition, llvm::Constant* site,
             isa::Kind kind, llvm::StringRef format, llvm::ArrayRef<llvm::Value*> values = {});

// entries.cpp: the two ends of a launch, which meet in a symbol of this name.
constexpr llvm::StringLiteral kDescriptorPrefix = "twinpu.kernel.";
std::string descriptor_name(const llvm::Function& kernel);
llvm::Function* make_entry(llvm::Function& kernel);
std::uint64_t argument_bytes(const llvm::Function& kernel);
llvm::Value* pack_arguments(llvm::IRBuilder<>& builder, const llvm::Function& kernel,
                            llvm::ArrayRef<llvm::Value*> values);
void turn_into_stub(Unit& unit, llvm::Function& kernel);
// entries.cpp: empties the host's copies of device functions, and refuses those that main uses.
void disarm_device_functions(Unit& unit, const Annotations& annotations);

// host_checks.cpp: lets the runtime see what host code does, and where.
void check_host_code(Unit& unit, const Annotations& annotations);

}  // namespace twinpu::compiler
