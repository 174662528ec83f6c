#include "twinpu/compiler/declarations.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include "twinpu/chip/space.h"
#include "twinpu/compiler/annotation_names.h"

namespace twinpu::compiler {
namespace {

bool is_annotated(const clang::Decl& declaration, llvm::StringRef name) {
  return llvm::any_of(
      declaration.specific_attrs<clang::AnnotateAttr>(),
      [&](const clang::AnnotateAttr* attribute) { return attribute->getAnnotation() == name; });
}

void complain(const clang::Decl& declaration, llvm::StringRef message) {
  clang::DiagnosticsEngine& engine = declaration.getASTContext().getDiagnostics();
  engine.Report(declaration.getLocation(),
                engine.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << message;
}

void check_kernel(const clang::FunctionDecl& kernel) {
  if (kernel.isDependentContext() || !kernel.doesThisDeclarationHaveABody()) return;
  if (!kernel.getReturnType()->isVoidType()) complain(kernel, "a kernel must return void");
  if (kernel.isVariadic()) complain(kernel, "a kernel cannot be variadic");
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    const clang::CXXRecordDecl* record = parameter->getType()->getAsCXXRecordDecl();
    if (parameter->getType()->isReferenceType() ||
        (record != nullptr && !record->canPassInRegisters())) {
      complain(*parameter,
               "a kernel's arguments are copied to the device byte for byte, so they cannot be "
               "references or have a copy constructor or destructor of their own");
    }
  }
}

bool has_written_initialiser(const clang::VarDecl& variable) {
  const auto* construction = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(variable.getInit());
  return variable.hasInit() &&
         (construction == nullptr || !construction->getConstructor()->isTrivial());
}

bool is_dynamic_array(const clang::VarDecl& variable) {
  const auto is_in_vector_memory = [&](const clang::AnnotateAttr* attribute) {
    return attribute->getAnnotation() == kSpaceAnnotation &&
           (*attribute->args_begin())->EvaluateKnownConstInt(variable.getASTContext()) ==
               static_cast<std::int64_t>(chip::Space::kVector);
  };
  return variable.hasExternalStorage() && variable.getType()->isIncompleteArrayType() &&
         llvm::any_of(variable.specific_attrs<clang::AnnotateAttr>(), is_in_vector_memory);
}

void annotate(clang::VarDecl& variable, const std::string& text) {
  variable.addAttr(clang::AnnotateAttr::CreateImplicit(variable.getASTContext(), text, nullptr, 0,
                                                       variable.getSourceRange()));
}

void visit_variable(clang::VarDecl& variable, bool has_dynamic_arrays) {
  if (variable.isTemplated() || variable.isInvalidDecl()) return;
  if (variable.hasLocalStorage()) {
    const clang::QualType type = variable.getType();
    if (!variable.getName().empty() && !type->isPointerType() && !type->isReferenceType())
      annotate(variable, (kNameAnnotation + variable.getName()).str());
  } else if (has_dynamic_arrays && is_dynamic_array(variable)) {
    variable.addAttr(clang::SectionAttr::CreateImplicit(variable.getASTContext(), kDynamicSection));
  } else if (is_annotated(variable, kSpaceAnnotation) && has_written_initialiser(variable)) {
    annotate(variable, kInitialisedAnnotation.str());
    // Code that initialises would run once, and not for each core's copy.
    if (!variable.hasConstantInitialization() &&
        !variable.getInit()->isConstantInitializer(variable.getASTContext(), /*ForRef=*/false)) {
      complain(variable, "the device variable '" + variable.getNameAsString() +
                             "' needs a constant initialiser");
    }
  }
}

void visit(clang::Decl& declaration, bool has_dynamic_arrays) {
  const clang::ASTContext& context = declaration.getASTContext();
  if (context.getSourceManager().isInSystemHeader(declaration.getLocation())) return;
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
    if (is_annotated(*function, kKernelAnnotation)) check_kernel(*function);
  }
  if (auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration))
    visit_variable(*variable, has_dynamic_arrays);
  if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
    for (clang::Decl* member : scope->decls()) visit(*member, has_dynamic_arrays);
  }
}

class Consumer : public clang::ASTConsumer {
 public:
  explicit Consumer(bool has_dynamic_arrays) : has_dynamic_arrays_(has_dynamic_arrays) {}

 private:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) visit(*declaration, has_dynamic_arrays_);
    return true;
  }

  // Such a body may use names that only the device's macros declare.
  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    const clang::FunctionDecl* function = declaration->getAsFunction();
    return function != nullptr && is_annotated(*function, kForDeviceAnnotation) &&
           !is_annotated(*function, kForHostAnnotation) &&
           !is_annotated(*function, kKernelAnnotation);
  }

  // Also called for variable templates.
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override {
    visit(*variable, has_dynamic_arrays_);
  }

  bool has_dynamic_arrays_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_declaration_consumer(bool has_dynamic_arrays) {
  return std::make_unique<Consumer>(has_dynamic_arrays);
}

}  // namespace twinpu::compiler
