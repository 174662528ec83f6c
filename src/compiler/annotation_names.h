#pragma once

#include <llvm/ADT/StringRef.h>

namespace twinpu::compiler {

// All but the last two are written by the macros at the ends of the headers in isa/.
constexpr llvm::StringLiteral kKernelAnnotation = "twinpu.kernel";
constexpr llvm::StringLiteral kTaskAnnotation = "twinpu.task";
constexpr llvm::StringLiteral kThreadsAnnotation = "twinpu.threads";
constexpr llvm::StringLiteral kMostThreadsAnnotation = "twinpu.most_threads";
constexpr llvm::StringLiteral kTraitAnnotation = "twinpu.trait";
constexpr llvm::StringLiteral kSpaceAnnotation = "twinpu.space";
constexpr llvm::StringLiteral kIdAnnotation = "twinpu.id";
constexpr llvm::StringLiteral kAssemblyAnnotation = "twinpu.assembly";
constexpr llvm::StringLiteral kInitialisedAnnotation = "twinpu.initialised";
constexpr llvm::StringLiteral kNameAnnotation = "twinpu.name=";  // followed by the name

// Written by a dialect's prelude, in a parse for the host alone.
constexpr llvm::StringLiteral kForDeviceAnnotation = "twinpu.for_device";
constexpr llvm::StringLiteral kForHostAnnotation = "twinpu.for_host";

// Of `extern T array[]`, since Clang annotates no declaration.
constexpr llvm::StringLiteral kDynamicSection = "twinpu.dynamic";

}  // namespace twinpu::compiler
