#pragma once

// The tables that define the builtins also list them, and the references in docs/ are made from
// that.

#include "twinpu/isa/type.h"

#ifdef TWINPU_REFERENCE  // the dialect's namespace
namespace twinpu::isa {
bool list_section(const char* title);
bool list_builtin(const char* name, const char* pipe, TypeSet types, const char* note);
}  // namespace twinpu::isa

#define TWINPU_JOIN(a, b) a##b
#define TWINPU_AT_START(id, ...)                           \
  static const bool TWINPU_JOIN(twinpu_listed_, id) = [] { \
    using namespace twinpu::TWINPU_REFERENCE;              \
    using namespace twinpu::isa;                           \
    return __VA_ARGS__;                                    \
  }();
#else
#define TWINPU_AT_START(...)
#endif

// Heads the builtins that follow.
#define TWINPU_SECTION(title) TWINPU_AT_START(__COUNTER__, list_section(title))
// `pipe` has the vendor's name for it, or for several. The last argument is the set
// of types that the chosen chip has it for, and is empty if that chip lacks it. Overloads may each
// have a line.
#define TWINPU_LIST(name, pipe, note, ...) \
  TWINPU_AT_START(__COUNTER__, list_builtin(#name, pipe, (__VA_ARGS__), note))
// A name or an overload that the vendor has and twinpu lacks.
#define TWINPU_LIST_MISSING(name, what) \
  TWINPU_AT_START(__COUNTER__, list_builtin(#name, "missing", 0, what))
