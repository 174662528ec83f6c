#pragma once

// Assertions that may print a message. NDEBUG turns off assert, but not ascendc_assert.

#include <assert.h>
#include <stdio.h>

// The C library declares this only without NDEBUG. The compiler sends a kernel's to the machine.
// NOLINTNEXTLINE(readability-redundant-declaration, readability-named-parameter)
extern "C" void __assert_fail(const char*, const char*, unsigned, const char*) noexcept
    __attribute__((noreturn));

[[noreturn]] inline void __trap() { twinpu_stop(twinpu::isa::Kind::kAssertion, "is called"); }

#define ascendc_assert(condition, ...)                \
  ((condition) ? void()                               \
               : (__VA_OPT__(::printf(__VA_ARGS__), ) \
                      __assert_fail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__)))

#undef assert
#ifdef NDEBUG
#define assert(...) void()
#else
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif
