#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
}

namespace twinpu::compiler {

// Sees declarations before code generation, for what the IR no longer shows: it checks the
// signatures of kernels, and annotates the on-chip variables that have an initialiser, and local
// variables with their names.
std::unique_ptr<clang::ASTConsumer> make_declaration_consumer(bool has_dynamic_arrays);

}  // namespace twinpu::compiler
